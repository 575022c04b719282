// curand_poisson (10.4) as poisson_cuda_kernel compiles it (PyTorch 2.11). One ULP can change a
// count, so do not reorder, fuse or split any step.

#include "scalar/math64_constants.hpp"
#include "scalar/sampler_constants.hpp"
#include "scalar/samplers.hpp"
#include "scalar/sfu.hpp"

namespace samebits::scalar {
namespace {

/// Knuth's method: how many uniforms e^rate can be multiplied by, and stay above 1.
float poisson_by_product(float rate, curand::State& state) {
  float count = 0;
  float product = accurate_exp(rate) * state.uniform();
  while (product > 1) {
    ++count;
    product *= state.uniform();
  }
  return count;
}

// cuRAND's own exp and log, which change the base in double.
float rough_exp(float x) { return sfu::ex2(static_cast<float>(x * f64::kLog2E)); }
float rough_log(float x) { return static_cast<float>(sfu::lg2(x) * f64::kLn2); }

float fitted(const RateFit& fit, float rate) {
  return fma(sfu::rsqrt(rate - fit.shift), fit.scale, fit.base);
}

/// Stirling's series, for an a above 8.
double log_gamma(double a) {
  const double series =
      fma(polynomial(kStirlingPolynomial, (1 / a) * (1 / a)), 1 / a, kHalfLogTwoPi);
  const double half_log = 0.5 * f64::log_of_normal(a);
  return fma(a - 0.5, half_log, -a) + fma(a - 0.5, half_log, series);
}

/// Inverts a fit to the CDF, and accepts by the true mass over 1.3 times the fitted one.
float poisson_by_rejection(float rate, curand::State& state) {
  const float slope = fitted(kSlopeFit, rate);
  const float intercept = fitted(kInterceptFit, rate);
  const auto fitted_cdf = [&](float x) {
    const float root = 1 + rough_exp(fma(slope, rate - x, -intercept));
    return sfu::rcp(root * root);
  };
  while (true) {
    const float t = rough_log(sfu::rsqrt(state.uniform()) - 1);
    const float k = floor(fma(intercept + t, -sfu::rcp(slope), rate));
    const float u = state.uniform();
    const float hat = (fitted_cdf(k + 1) - fitted_cdf(k)) * 1.3F;
    if (k >= kLeastCandidate && hat >= 1e-20 &&
        u * hat <
            rough_exp(fma(rough_log(rate), k, -rate) - static_cast<float>(log_gamma(k + 1)))) {
      return k;
    }
  }
}

}  // namespace

double poisson_from_normal(double rate, double z) {
  const double count = floor(fma(z, sqrt_rn(rate), rate) + 0.5);
  if (is_nan(count)) {  // A rate that overflowed its dtype, less infinity.
    return 0x1p31;
  }
  return count < UINT32_MAX ? count : UINT32_MAX;
}

template <typename Real>
Real draw(const detail::TorchPoisson<Real>& poisson, curand::State& state, double rate) {
  const Real held = narrowed(static_cast<Real>(rate), poisson.dtype);
  if (held < kLeastRejectionRate) {
    return poisson_by_product(static_cast<float>(held), state);
  }
  if (held <= kGreatestRejectionRate) {
    return poisson_by_rejection(static_cast<float>(held), state);
  }
  return static_cast<Real>(poisson_from_normal(held, state.normal_double()));
}

template float draw(const detail::TorchPoisson<float>&, curand::State&, double);
template double draw(const detail::TorchPoisson<double>&, curand::State&, double);

}  // namespace samebits::scalar
