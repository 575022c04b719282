#include "incomplete.hpp"

#include <algorithm>
#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <boost/math/special_functions/log1p.hpp>
#include <cmath>
#include <limits>
#include <numbers>

#include "policy.hpp"

namespace samebits::stats {
namespace {

/// From here on Boost's series take thousands of terms, and the expansion is within 10^-10.
constexpr long double kLargeParameter = 1e5;

/// Temme's uniform expansion to first order (Lugannani and Rice's formula). `excess` is x - a for
/// the gamma function, where b is infinite, and (a + b) x - a for the beta function.
Tails asymptotic(long double excess, long double a, long double b) {
  const long double spread = std::sqrt(1 / (1 / a + 1 / b));
  const auto signed_root = [&](long double d) {
    const auto term = [](long double size, long double move) {
      return std::isinf(size)
                 ? 0
                 : size * math::log1pmx(std::max(move / size, -1 + 0x1p-62L), Policy());
    };
    return std::copysign(std::sqrt(-2 * (term(a, d) + term(b, -d))), d);
  };
  // The correction is smooth at the centre, where its two terms cancel.
  const long double apart = std::abs(excess) < spread / 1024 ? spread / 1024 : excess;
  const auto w = static_cast<double>(signed_root(excess));
  const double correction = static_cast<double>(1 / signed_root(apart) - spread / apart) *
                            std::exp(-w * w / 2) * std::numbers::inv_sqrtpi / std::numbers::sqrt2;
  return {std::max(std::erfc(-w / std::numbers::sqrt2) / 2 + correction, 0.0),
          std::max(std::erfc(w / std::numbers::sqrt2) / 2 - correction, 0.0)};
}

}  // namespace

Tails incomplete_gamma(long double a, long double x) {
  const auto [near_a, near_x] = std::pair<double, double>(a, std::min(x, 1e300L));
  if (a >= kLargeParameter) {
    return asymptotic(std::min(x, 1e300L) - a, a, std::numeric_limits<long double>::infinity());
  }
  if (x < a) {
    const double lower = math::gamma_p(near_a, near_x, Policy());
    return {lower, 1 - lower};
  }
  const double upper = math::gamma_q(near_a, near_x, Policy());
  return {1 - upper, upper};
}

Tails incomplete_beta(long double a, long double b, long double x) {
  if (std::min(a, b) >= kLargeParameter) {
    return asymptotic((a + b) * x - a, a, b);
  }
  const auto [near_a, near_b] = std::pair<double, double>(a, b);
  if (x * (a + b) < a) {
    const double lower = math::ibeta(near_a, near_b, static_cast<double>(x), Policy());
    return {lower, 1 - lower};
  }
  // Near 1, the distance from 1 has more digits than x has as a double.
  const double upper = x > 0.5 ? math::ibeta(near_b, near_a, static_cast<double>(1 - x), Policy())
                               : math::ibetac(near_a, near_b, static_cast<double>(x), Policy());
  return {1 - upper, upper};
}

}  // namespace samebits::stats
