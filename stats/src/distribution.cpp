// The distributions, each with its check, traits, CDF, quantile and support. One that lacks any of
// them does not compile.
//
// Each x is standardised before it is narrowed to double, so that a large location does not swallow
// its low bits.

#include "samebits/stats/distribution.hpp"

#include <algorithm>
#include <bit>
#include <boost/math/distributions/cauchy.hpp>
#include <boost/math/distributions/exponential.hpp>
#include <boost/math/distributions/extreme_value.hpp>
#include <boost/math/distributions/laplace.hpp>
#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/uniform.hpp>
#include <cmath>
#include <limits>
#include <string_view>

#include "incomplete.hpp"
#include "policy.hpp"
#include "require.hpp"
#include "samebits/stats/detail/traits.hpp"

namespace samebits::stats {
namespace {

void require_finite(std::string_view name, double value) {
  require(std::isfinite(value), name, "finite", value);
}

void require_positive(std::string_view name, double value) {
  require(std::isfinite(value) && value > 0, name, "positive and finite", value);
}

/// The CDF at z of a Boost.Math distribution with its default parameters.
template <template <typename, typename> class Standard>
double standard_cdf(long double z) {
  // Some of them refuse an infinite argument.
  constexpr long double kLargest = std::numeric_limits<double>::max();
  return math::cdf(Standard<double, Policy>(),
                   static_cast<double>(std::clamp(z, -kLargest, kLargest)));
}

template <template <typename, typename> class Standard>
double standard_quantile(double p) {
  return math::quantile(Standard<double, Policy>(), p);
}

Interval around(long double centre, long double reach) { return {centre - reach, centre + reach}; }

/// The quantile of a continuous law that has no closed one, by bisection on the bits of x - low.
template <typename CdfAt>
double bisected(CdfAt cdf_at, double low, double high, double p) {
  const double tolerance = std::min(2e-6, std::min(p, 1 - p) / 64);
  std::uint64_t below = 0;
  for (auto above = std::bit_cast<std::uint64_t>(high - low);;) {
    const std::uint64_t middle = below + (above - below + 1) / 2;
    const double x = low + std::bit_cast<double>(middle);
    const double excess = cdf_at(x) - p;
    if (middle == above || std::abs(excess) <= tolerance) {
      return x;
    }
    (excess < 0 ? below : above) = middle;
  }
}

/// Cornish and Fisher's quantile of a count: a search for the exact one is too slow for large ones.
double count_quantile(double mean, double variance, double skew, double p) {
  const double z = standard_quantile<math::normal_distribution>(p);
  const double root = std::sqrt(variance);
  // Beyond its turning point the expansion runs the wrong way.
  return z * skew < -3 * root ? mean + z * root : mean + root * z + skew * (z * z - 1) / 6;
}

// Uniform

void check(const Uniform& law) {
  require_finite("low", law.low);
  require_finite("high", law.high);
  require(law.high > law.low, "high", "above low", law.high);
}
Traits traits(const Uniform& law) {
  return {Axis::linear, End::edge, End::edge, law.low, law.high - law.low};
}
double cdf(const Uniform& law, long double x) {
  const long double low = law.low;
  return standard_cdf<math::uniform_distribution>((x - low) / (law.high - low));
}
double inverse(const Uniform& law, double p) { return std::lerp(law.low, law.high, p); }
Interval support(const Uniform& law, long double /*depth*/) { return {law.low, law.high}; }

// Normal

void check(const Normal& law) {
  require_finite("mean", law.mean);
  require_positive("std", law.std);
}
Traits traits(const Normal& law) { return {Axis::linear, End::tail, End::tail, law.mean, law.std}; }
double cdf(const Normal& law, long double x) {
  return standard_cdf<math::normal_distribution>((x - law.mean) / law.std);
}
double inverse(const Normal& law, double p) {
  return law.mean + law.std * standard_quantile<math::normal_distribution>(p);
}
Interval support(const Normal& law, long double depth) {
  return around(law.mean, law.std * std::sqrt(2 * depth));
}

// Cauchy

void check(const Cauchy& law) {
  require_finite("median", law.median);
  require_positive("sigma", law.sigma);
}
Traits traits(const Cauchy& law) {
  return {Axis::linear, End::tail, End::tail, law.median, law.sigma};
}
double cdf(const Cauchy& law, long double x) {
  return standard_cdf<math::cauchy_distribution>((x - law.median) / law.sigma);
}
double inverse(const Cauchy& law, double p) {
  return law.median + law.sigma * standard_quantile<math::cauchy_distribution>(p);
}
Interval support(const Cauchy& law, long double depth) {
  return around(law.median, law.sigma * std::exp(depth));
}

// Exponential

void check(const Exponential& law) { require_positive("rate", law.rate); }
Traits traits(const Exponential& law) {
  return {Axis::linear, End::edge, End::tail, 0, 1 / law.rate};
}
double cdf(const Exponential& law, long double x) {
  return x <= 0 ? 0 : standard_cdf<math::exponential_distribution>(x * law.rate);
}
double inverse(const Exponential& law, double p) {
  return standard_quantile<math::exponential_distribution>(p) / law.rate;
}
Interval support(const Exponential& law, long double depth) { return {0, depth / law.rate}; }

// Log-normal

Normal logarithm_of(const LogNormal& law) { return {law.mean, law.std}; }
void check(const LogNormal& law) { check(logarithm_of(law)); }
Traits traits(const LogNormal& law) {
  return {Axis::logarithmic, End::tail, End::tail, law.mean, law.std};
}
double cdf(const LogNormal& law, long double x) {
  return x <= 0 ? 0 : cdf(logarithm_of(law), std::log(x));
}
double inverse(const LogNormal& law, double p) { return std::exp(inverse(logarithm_of(law), p)); }
Interval support(const LogNormal& law, long double depth) {
  return support(logarithm_of(law), depth);
}

// Bernoulli

void check(const Bernoulli& law) { require(law.p >= 0 && law.p <= 1, "p", "in [0, 1]", law.p); }
Traits traits(const Bernoulli& /*law*/) { return {Axis::integers, End::edge, End::edge, 0, 1}; }
double cdf(const Bernoulli& law, long double x) {
  if (x < 0) {
    return 0;
  }
  return x < 1 ? 1 - law.p : 1;
}
double inverse(const Bernoulli& law, double p) { return p <= 1 - law.p ? 0 : 1; }
Interval support(const Bernoulli& law, long double /*depth*/) {
  return {std::floor(law.p), std::ceil(law.p)};
}

// Randint

void check(const Randint& law) {
  check(Uniform{law.low, law.high});
  require(std::floor(law.low) == law.low, "low", "an integer", law.low);
  require(std::floor(law.high) == law.high, "high", "an integer", law.high);
}
Traits traits(const Randint& law) { return {Axis::integers, End::edge, End::edge, law.low, 1}; }
double cdf(const Randint& law, long double x) {
  return cdf(Uniform{law.low, law.high}, std::floor(x) + 1);
}
double inverse(const Randint& law, double p) {
  return std::floor(inverse(Uniform{law.low, law.high}, p));
}
Interval support(const Randint& law, long double /*depth*/) { return {law.low, law.high - 1.0L}; }

// Poisson

void check(const Poisson& law) {
  require(law.rate >= 0 && law.rate <= 0x1p62, "rate", "in [0, 2^62]", law.rate);
}
Traits traits(const Poisson& /*law*/) { return {Axis::integers, End::tail, End::tail, 0, 1}; }
double cdf(const Poisson& law, long double x) {
  // Bernstein's inequality leaves less than e^-750, which is no double, beyond this far from
  // `rate`.
  const double reach = 40 * std::sqrt(law.rate) + 500;
  if (x < std::max(0.0, law.rate - reach)) {
    return 0;
  }
  if (law.rate == 0 || x > law.rate + reach) {
    return 1;
  }
  return incomplete_gamma(std::floor(x) + 1, law.rate).upper;
}
double inverse(const Poisson& law, double p) {
  return std::max(0.0, std::round(count_quantile(law.rate, law.rate, 1, p)));
}
/// Chernoff's bound. Newton's steps on its convex exponent stay outside the root.
Interval support(const Poisson& law, long double depth) {
  const long double rate = law.rate;
  if (rate == 0) {
    return {0, 0};
  }
  const long double spread = std::sqrt(2 * rate * depth);
  long double most = rate + spread + depth;
  for (int step = 0; step < 4 && rate < 1e9; ++step) {
    most -= (most * std::log(most / rate) - most + rate - depth) / std::log(most / rate);
  }
  return {std::max(0.0L, std::floor(rate - spread)), std::ceil(most)};
}

// Gamma

void check(const Gamma& law) {
  require_positive("concentration", law.concentration);
  require_positive("rate", law.rate);
}
Traits traits(const Gamma& law) {
  return {Axis::linear, End::edge, End::tail, 0, 1 / law.rate, true};
}
double cdf(const Gamma& law, long double x) {
  return x <= 0 ? 0 : incomplete_gamma(law.concentration, x * law.rate).lower;
}
/// The bound on a sub-gamma tail.
Interval support(const Gamma& law, long double depth) {
  return {0, (law.concentration + std::sqrt(2 * law.concentration * depth) + depth) / law.rate};
}
double inverse(const Gamma& law, double p) {
  return bisected([&](double x) { return cdf(law, x); }, 0,
                  static_cast<double>(support(law, 40).most), p);
}

// Beta

void check(const Beta& law) {
  require_positive("alpha", law.alpha);
  require_positive("beta", law.beta);
}
Traits traits(const Beta& /*law*/) { return {Axis::linear, End::edge, End::edge, 0, 1, true}; }
double cdf(const Beta& law, long double x) {
  return incomplete_beta(law.alpha, law.beta, std::clamp(x, 0.0L, 1.0L)).lower;
}
double inverse(const Beta& law, double p) {
  return bisected([&](double x) { return cdf(law, x); }, 0, 1, p);
}
Interval support(const Beta& /*law*/, long double /*depth*/) { return {0, 1}; }

// Binomial

void check(const Binomial& law) {
  require(law.trials >= 0 && law.trials <= 0x1p53 && std::floor(law.trials) == law.trials, "trials",
          "an integer from 0 to 2^53", law.trials);
  check(Bernoulli{law.p});
}
Traits traits(const Binomial& /*law*/) { return {Axis::integers, End::tail, End::tail, 0, 1}; }
/// Bernstein's inequality.
Interval support(const Binomial& law, long double depth) {
  const long double mean = static_cast<long double>(law.trials) * law.p;
  const long double variance = mean * (1 - law.p);
  const auto [least, most] =
      around(mean, variance == 0 ? 0 : std::sqrt(2 * variance * depth) + depth);
  return {std::max(std::floor(least), 0.0L), std::min<long double>(std::ceil(most), law.trials)};
}
double cdf(const Binomial& law, long double x) {
  const auto [least, most] = support(law, 750);
  if (x < least || x >= most) {
    return x < least ? 0 : 1;
  }
  return incomplete_beta(std::floor(x) + 1, law.trials - std::floor(x), law.p).upper;
}
double inverse(const Binomial& law, double p) {
  const double mean = law.trials * law.p;
  return std::clamp(std::round(count_quantile(mean, mean * (1 - law.p), 1 - 2 * law.p, p)), 0.0,
                    law.trials);
}

// Geometric

void check(const Geometric& law) {
  require(law.p > 0 && law.p <= 1, "p", "in (0, 1]", law.p);
  require(law.low == 0 || law.low == 1, "low", "0 or 1", law.low);
}
Traits traits(const Geometric& /*law*/) { return {Axis::integers, End::edge, End::tail, 0, 1}; }
double cdf(const Geometric& law, long double x) {
  return x < law.low
             ? 0
             : -math::expm1(static_cast<double>(std::floor(x) - law.low + 1) * std::log1p(-law.p),
                            Policy());
}
double inverse(const Geometric& law, double p) {
  return law.low + std::floor(std::log1p(-p) / std::log1p(-law.p));
}
Interval support(const Geometric& law, long double depth) {
  return {law.low, law.low + std::ceil(depth / -std::log1p(-law.p))};
}

// Gumbel

void check(const Gumbel& law) {
  require_finite("location", law.location);
  require_positive("scale", law.scale);
}
Traits traits(const Gumbel& law) {
  return {Axis::linear, End::tail, End::tail, law.location, law.scale, true, true};
}
double cdf(const Gumbel& law, long double x) {
  return standard_cdf<math::extreme_value_distribution>((x - law.location) / law.scale);
}
double inverse(const Gumbel& law, double p) {
  return law.location + law.scale * standard_quantile<math::extreme_value_distribution>(p);
}
Interval support(const Gumbel& law, long double depth) {
  return {law.location - law.scale * std::log(std::max(depth, 1.0L)),
          law.location + law.scale * depth};
}

// Laplace

void check(const Laplace& law) { check(Gumbel{law.location, law.scale}); }
Traits traits(const Laplace& law) {
  return {Axis::linear, End::tail, End::tail, law.location, law.scale, true, true};
}
double cdf(const Laplace& law, long double x) {
  return standard_cdf<math::laplace_distribution>((x - law.location) / law.scale);
}
double inverse(const Laplace& law, double p) {
  return law.location + law.scale * standard_quantile<math::laplace_distribution>(p);
}
Interval support(const Laplace& law, long double depth) {
  return around(law.location, law.scale * depth);
}

// Truncated normal

/// The normal's mass from `low` to x, taken in the nearer tail so that little cancels.
double mass_up_to(const TruncatedNormal& law, long double x) {
  const double sign = law.low > law.mean ? -1 : 1;
  const auto tail = [&](long double y) {
    return standard_cdf<math::normal_distribution>(sign * (y - law.mean) / law.std);
  };
  return sign * (tail(x) - tail(law.low));
}
void check(const TruncatedNormal& law) {
  check(Normal{law.mean, law.std});
  require(law.high > law.low, "high", "above low", law.high);
  require(mass_up_to(law, law.high) > 1e-280, "low", "within 35 std of the mean, or high", law.low);
}
Traits traits(const TruncatedNormal& law) {
  const auto end = [](double bound) { return std::isinf(bound) ? End::tail : End::edge; };
  return {Axis::linear, end(law.low), end(law.high), law.mean, law.std, true};
}
double cdf(const TruncatedNormal& law, long double x) {
  return mass_up_to(law, std::clamp<long double>(x, law.low, law.high)) / mass_up_to(law, law.high);
}
Interval support(const TruncatedNormal& law, long double depth) {
  const auto [least, most] =
      around(std::clamp(law.mean, law.low, law.high), law.std * std::sqrt(2 * depth));
  return {std::isinf(law.low) ? least : law.low, std::isinf(law.high) ? most : law.high};
}
double inverse(const TruncatedNormal& law, double p) {
  const double sign = law.low > law.mean ? -1 : 1;
  const double start =
      standard_cdf<math::normal_distribution>(sign * (law.low - law.mean) / law.std);
  const double share =
      std::clamp(start + sign * p * mass_up_to(law, law.high), 1e-300, 1 - 0x1p-53);
  return law.mean + sign * law.std * standard_quantile<math::normal_distribution>(share);
}

// Tabulated

void check(const Tabulated& law) { require(law.knots != nullptr, "a table's size", "positive", 0); }
Traits traits(const Tabulated& law) {
  const auto end = [](double bound) { return std::isinf(bound) ? End::tail : End::edge; };
  return {law.knots->is_discrete ? Axis::integers : Axis::linear,
          end(law.knots->low),
          end(law.knots->high),
          0,
          1,
          true};
}
double cdf(const Tabulated& law, long double x) {
  const auto& [xs, cdfs, is_discrete, low, high] = *law.knots;
  x = is_discrete ? std::floor(x) : x;
  const auto next = static_cast<std::size_t>(std::ranges::upper_bound(xs, x) - xs.begin());
  if (next == 0 || next == xs.size()) {
    return next == 0 ? 0 : 1;
  }
  if (law.knots->jumps_at(next)) {
    return cdfs[next - 1];
  }
  return std::lerp(cdfs[next - 1], cdfs[next],
                   static_cast<double>((x - xs[next - 1]) / (xs[next] - xs[next - 1])));
}
double inverse(const Tabulated& law, double p) {
  const auto& [xs, cdfs, is_discrete, low, high] = *law.knots;
  const auto next = static_cast<std::size_t>(std::ranges::lower_bound(cdfs, p) - cdfs.begin());
  const double x =
      std::lerp(xs[next - 1], xs[next], (p - cdfs[next - 1]) / (cdfs[next] - cdfs[next - 1]));
  return is_discrete ? std::ceil(x) : x;
}
/// A double's CDF shows no tail beyond 2^-53. From there on, it is taken to go on as it did.
Interval support(const Tabulated& law, long double depth) {
  constexpr double kLastShown = 0x1p-52;
  constexpr double kWellShown = 0x1p-30;
  const long double more = std::max(depth - 20, 0.0L) / 8;
  const auto beyond = [&](double last, double inner) {
    const double end = inverse(law, last);
    return end + more * (end - inverse(law, inner)) +
           (law.knots->is_discrete ? std::copysign(more, last - inner) : 0);
  };
  return {std::isinf(law.knots->low) ? beyond(kLastShown, kWellShown) : law.knots->low,
          std::isinf(law.knots->high) ? beyond(1 - kLastShown, 1 - kWellShown) : law.knots->high};
}

}  // namespace

void validate(const Distribution& distribution) {
  std::visit([](const auto& law) { check(law); }, distribution);
}

bool has_pole(const Distribution& distribution) {
  return [&]<typename... Law>(const Law&...) {
    return (std::holds_alternative<Law>(distribution) || ...);
  }(Normal{}, LogNormal{}, Exponential{}, Gumbel{}, Laplace{}, Geometric{});
}

Traits traits_of(const Distribution& distribution) {
  return std::visit([](const auto& law) { return traits(law); }, distribution);
}

bool is_discrete(const Distribution& distribution) {
  return traits_of(distribution).axis == Axis::integers;
}

double probability_at_most(const Distribution& distribution, long double x) {
  return std::visit([x](const auto& law) { return cdf(law, x); }, distribution);
}

double probability_below(const Distribution& distribution, long double x) {
  return probability_at_most(distribution, is_discrete(distribution) ? std::ceil(x) - 1 : x);
}

double quantile(const Distribution& distribution, double p) {
  return std::visit([p](const auto& law) { return inverse(law, p); }, distribution);
}

Interval support_of(const Distribution& distribution, long double depth) {
  return std::visit([depth](const auto& law) { return support(law, depth); }, distribution);
}

}  // namespace samebits::stats
