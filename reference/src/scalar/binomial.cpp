// sample_binomial as binomial_cuda_kernel compiles it (PyTorch 2.11). What depends on the inputs
// alone is rounded to the dtype, and an expression with one of Hörmann's constants is in double.
// One ULP can change a count, so do not reorder, fuse or split any step.

#include "scalar/sampler_constants.hpp"
#include "scalar/samplers.hpp"

namespace samebits::scalar {
namespace {

/// The successes in `n` trials, each of a probability `p` above 0 and up to 1/2.
template <typename Real>
class Successes {
 public:
  Successes(const detail::TorchBinomial<Real>& sampler, curand::State& state, Real n, Real p)
      : sampler_(sampler), cursor_(state), n_(n), p_(p) {}

  Real draw() { return held(n_ * p_) >= kLeastRejectionMean ? by_rejection() : by_gaps(); }

 private:
  Real held(Real x) const { return narrowed(x, sampler_.dtype); }

  /// In [0, 1), with 24 bits in every dtype.
  Real uniform() { return static_cast<Real>(cursor_.word() & 0xFFFFFF) * 0x1p-24F; }

  /// How many of the geometric gaps between successes fit into the trials.
  Real by_gaps() {
    const Real log_q = log1p(-p_);
    Real trials = 0;
    for (Real count = 0;; ++count) {
      trials += ceil(log(uniform()) / log_q);
      if (trials > n_) {
        return count;
      }
    }
  }

  /// BTRS, from Hörmann's "The generation of binomial random variates", with its names.
  Real by_rejection() {
    const Real spq = sqrt_rn(held(held(n_ * p_) * held(1 - p_)));
    const auto b = static_cast<Real>(fma(double{spq}, 2.53, 1.15));
    const auto a = static_cast<Real>(fma(double{p_}, 0.01, fma(double{b}, 0.0248, -0.0873)));
    const Real c = size_of(sampler_.dtype) == 2 ? held(n_ * p_) + 0.5F : fma(n_, p_, Real{0.5});
    const auto v_r = static_cast<Real>(0.92 - 4.2 / b);
    const auto alpha = static_cast<Real>((2.83 + 5.1 / b) * spq);
    while (true) {
      const Real u = uniform() - 0.5F;
      const Real v = uniform();
      const Real us = 0.5F - abs(u);
      const Real k = held(floor(fma(2 * a / us + b, u, c)));
      if (k < 0 || k > n_) {
        continue;
      }
      if ((us >= 0.07 && v <= v_r) || log(v * alpha / (a / (us * us) + b)) <= log_mass_ratio(k)) {
        return k;
      }
    }
  }

  /// log(P(k) / P(m)), where m is the mode.
  Real log_mass_ratio(Real k) const {
    const Real r = held(p_ / held(1 - p_));
    const Real m = floor(held(held(n_ + 1) * p_));
    const Real past_m = n_ - m + 1;
    const Real past_k = held(held(n_ - k) + 1);
    double sum = held(n_ + 1) * log(past_m / past_k);
    sum = fma(m + 0.5, double{log((m + 1) / (r * past_m))}, sum);
    sum = fma(k + 0.5, double{log(r * past_k / held(k + 1))}, sum);
    return static_cast<Real>(sum + stirling_remainder(m) + stirling_remainder(n_ - m) -
                             stirling_remainder(k) - stirling_remainder(held(n_ - k)));
  }

  /// What Stirling's formula leaves out of log k!.
  Real stirling_remainder(Real k) const {
    if (sampler_.tabulates_below_10 ? k < 10 : k <= 9) {
      return static_cast<Real>(kStirlingRemainders[static_cast<std::size_t>(k)]);
    }
    const Real square = (k + 1) * (k + 1);
    return static_cast<Real>((1.0 / 12 - (1.0 / 360 - 1.0 / 1260 / square) / square) / (k + 1));
  }

  const detail::TorchBinomial<Real>& sampler_;
  curand::State& cursor_;
  Real n_;
  Real p_;
};

}  // namespace

template <typename Real>
Real draw(const detail::TorchBinomial<Real>& binomial, curand::State& state, double count,
          double prob) {
  const Real n = narrowed(static_cast<Real>(count), binomial.dtype);
  const Real p = narrowed(static_cast<Real>(prob), binomial.dtype);
  if (!(n > 0 && p > 0)) {
    return 0;
  }
  if (p >= 1) {
    return n;
  }
  const Real rarer = Successes(binomial, state, n, p > 0.5F ? 1 - p : p).draw();
  const Real successes = p > 0.5F ? n - rarer : rarer;
  // A count that overflowed its dtype can give a NaN.
  return is_nan(successes) ? float_from(kNanBits) : successes;
}

template float draw(const detail::TorchBinomial<float>&, curand::State&, double, double);
template double draw(const detail::TorchBinomial<double>&, curand::State&, double, double);

}  // namespace samebits::scalar
