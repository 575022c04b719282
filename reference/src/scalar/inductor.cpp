#include "scalar/inductor.hpp"

#include <limits>
#include <type_traits>

#include "scalar/math.hpp"
#include "scalar/math64.hpp"
#include "scalar/math64_constants.hpp"
#include "scalar/math_constants.hpp"
#include "scalar/torch.hpp"

namespace samebits::scalar {
namespace {

template <typename Real>
Real log_of_uniform(Real u) {
  if (u == 0) {
    return -std::numeric_limits<Real>::infinity();
  }
  if constexpr (std::is_same_v<Real, float>) {
    return log_of_normal(u);
  } else {
    return f64::log_of_normal(u);
  }
}

/// log1p(-u). Triton negates by subtracting from 0, so a u of 0 gives +0.
template <typename Real>
Real log_of_complement(Real u) {
  if constexpr (std::is_same_v<Real, float>) {
    return log1p(0 - u);
  } else {
    return u == 1 ? log_of_uniform(0.0) : f64::log1p_of_negative(0 - u);
  }
}

template <typename Real>
Real standard_cauchy(std::uint32_t word, detail::UniformRule rule) {
  const Real u = uint_to_uniform_float(word, rule);
  if constexpr (std::is_same_v<Real, float>) {
    return tan_of_small(kPi *
                        (rule == detail::UniformRule::folded ? centred_uniform(word) : u - 0.5F));
  } else {
    return f64::tan_of_small(f64::kPi * (u - 0.5));
  }
}

}  // namespace

template <typename Real>
Real output(const detail::InductorQuantile<Real>& quantile, const Block<std::uint32_t>& block,
            unsigned j) {
  using detail::InductorFormula;
  constexpr Real kStep = kLastStep<Real>;
  const Real u = uint_to_uniform_float(block[j], quantile.rule);
  switch (quantile.formula) {
    case InductorFormula::log:
      return quantile.scale * (u >= 1 - kStep ? -kStep : log_of_uniform(u));
    case InductorFormula::log1p:
      return quantile.scale * log_of_complement(u);
    case InductorFormula::log1p_of_nonzero:
      return quantile.scale * (u == 0 ? -kStep : log_of_complement(u));
    case InductorFormula::geometric:
      return floor(quantile.scale * log_of_complement(u)) + 1;
    case InductorFormula::cauchy:
      break;
  }
  return fma(standard_cauchy<Real>(block[j], quantile.rule), quantile.scale, quantile.shift);
}

template <typename Real>
Real output(const detail::InductorLogNormal<Real>& log_normal, const Block<std::uint32_t>& block,
            unsigned j) {
  const float radius = box_muller_radius(uint_to_uniform_float(block[j & 2]));
  const float direction =
      (j % 2 == 0 ? box_muller_cos : box_muller_sin)(uint_to_uniform_float(block[j | 1]), false);
  const Real scaled = fma(Real{radius * direction}, log_normal.std, log_normal.mean);
  if constexpr (std::is_same_v<Real, float>) {
    // The compiler drops a factor of 1, and then fuses the normal's own product with the sum.
    const float power = log_normal.std == 1 ? fma(radius, direction, log_normal.mean) : scaled;
    return log_normal.approximate ? exp(power) : accurate_exp(power);
  } else {
    return f64::exp_of_number(scaled);
  }
}

template float output(const detail::InductorQuantile<float>&, const Block<std::uint32_t>&,
                      unsigned);
template double output(const detail::InductorQuantile<double>&, const Block<std::uint32_t>&,
                       unsigned);
template float output(const detail::InductorLogNormal<float>&, const Block<std::uint32_t>&,
                      unsigned);
template double output(const detail::InductorLogNormal<double>&, const Block<std::uint32_t>&,
                       unsigned);

}  // namespace samebits::scalar
