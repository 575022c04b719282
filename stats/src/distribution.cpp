// The distributions, each with its check, traits, CDF, quantile and support. One that lacks any of
// them does not compile.
//
// Each x is standardised before it is narrowed to double, so that a large location does not swallow
// its low bits.

#include "samebits/stats/distribution.hpp"

#include <algorithm>
#include <boost/math/distributions/cauchy.hpp>
#include <boost/math/distributions/exponential.hpp>
#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/poisson.hpp>
#include <boost/math/distributions/uniform.hpp>
#include <cmath>
#include <limits>
#include <string_view>

#include "require.hpp"
#include "samebits/stats/detail/traits.hpp"

namespace samebits::stats {
namespace {

namespace math = boost::math;
using Policy = math::policies::policy<math::policies::promote_double<false>>;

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
  // Boost's incomplete gamma function stops converging at about 10^11.
  require(law.rate >= 0 && law.rate <= 1e9, "rate", "in [0, 10^9]", law.rate);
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
  return math::cdf(math::poisson_distribution<double, Policy>(law.rate),
                   static_cast<double>(std::floor(x)));
}
/// Cornish and Fisher's expansion: Boost's search for the exact one is too slow for large rates.
double inverse(const Poisson& law, double p) {
  const double z = standard_quantile<math::normal_distribution>(p);
  const double root = std::sqrt(law.rate);
  return z < -3 * root ? 0 : std::max(0.0, std::round(law.rate + root * z + (z * z - 1) / 6));
}
/// Chernoff's bound. Newton's steps on its convex exponent stay outside the root.
Interval support(const Poisson& law, long double depth) {
  const long double rate = law.rate;
  if (rate == 0) {
    return {0, 0};
  }
  const long double spread = std::sqrt(2 * rate * depth);
  long double most = rate + spread + depth;
  for (int step = 0; step < 4; ++step) {
    most -= (most * std::log(most / rate) - most + rate - depth) / std::log(most / rate);
  }
  return {std::max(0.0L, std::floor(rate - spread)), std::ceil(most)};
}

}  // namespace

void validate(const Distribution& distribution) {
  std::visit([](const auto& law) { check(law); }, distribution);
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
