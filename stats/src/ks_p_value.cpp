// The regions are those of Simard and L'Ecuyer, "Computing the two-sided Kolmogorov-Smirnov
// distribution" (2011). The largest relative errors measured, against SciPy and Durbin's matrix:
//
//   closed forms, Durbin's matrix   under 1e-11
//   twice the one-sided tail        1.5e-6, at n·d² = 2.2
//   its asymptotic form             a further 3e-9 at p = 1e-14, and 5e-6 at p = 1e-251
//   Pelz-Good                       2.4e-5 at n = 141, 5e-7 at n = 1000, 2e-8 at n = 4000
//
// For n > 1e6 and a gross misfit log p is too close to zero: by 1% at d = 0.5 and 17% at d = 0.9.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>

#include "durbin.hpp"
#include "log_p.hpp"
#include "require.hpp"
#include "samebits/stats/ks.hpp"

namespace samebits::stats {
namespace {

constexpr std::uint64_t kSmallCount = 140;
constexpr std::uint64_t kLargestDurbinCount = 100'000;
constexpr std::uint64_t kLargestSummedCount = 1'000'000;

constexpr double kPi = std::numbers::pi;

/// Only for regions where p is above 10^-4 or so, and the subtraction loses little.
PValue from_cdf(double cdf) { return {1 - cdf, std::log10(1 - cdf)}; }

/// log(n! e^n / n^n): minus the log of the chance that a Poisson count of mean n is n.
double log_scaled_factorial(std::uint64_t count) {
  const auto n = static_cast<long double>(count);
  if (count <= kSmallCount) {
    return static_cast<double>(std::log(std::tgamma(n + 1) / std::pow(n, n)) + n);
  }
  const long double stirling = (1 / 12.0L - (1 / 360.0L - 1 / (1260 * n * n)) / (n * n)) / n;
  return static_cast<double>(std::log(2 * kPi * n) / 2 + stirling);
}

/// log P(D+ >= d) by Birnbaum and Tingey's sum, whose terms are all positive:
/// d times the sum over j < n (1 - d) of C(n, j) (d + j/n)^(j - 1) (1 - d - j/n)^(n - j).
double log_one_sided_sum(std::uint64_t count, long double d) {
  const auto n = static_cast<long double>(count);
  long double log_binomial = 0;
  long double log_largest = n * std::log1p(-d);
  double sum = 1;  // In units of the largest term so far.
  for (std::uint64_t index = 1; index < count; ++index) {
    const auto j = static_cast<long double>(index);
    const long double reached = d + j / n;
    if (reached >= 1) {
      break;
    }
    log_binomial += std::log((n - j + 1) / j);
    const long double log_term = log_binomial + std::log(d / reached) + j * std::log(reached) +
                                 (n - j) * std::log(1 - reached);
    const auto excess = static_cast<double>(log_term - log_largest);
    if (excess > 0) {
      sum = sum * std::exp(-excess) + 1;
      log_largest = log_term;
    } else {
      sum += std::exp(excess);
    }
  }
  return static_cast<double>(log_largest + std::log(sum));
}

/// log P(D+ >= d) by Maag and Dicaire's expansion. Its correction stands in the exponent, where it
/// is also the d^4 term of the large-deviation rate and cannot make p negative.
double log_one_sided_asymptotic(double n, double d) {
  const double t = (6 * n * d + 1) * (6 * n * d + 1) / (18 * n);
  return -t - (2 * t * t - 4 * t - 1) / (18 * n);
}

/// P(D < z / sqrt(n)) by Pelz and Good's expansion, to the order n^(-3/2). For z^2 < 2.2.
double pelz_good_cdf(double n, double z) {
  const double z2 = z * z;
  const double z4 = z2 * z2;
  const double z6 = z4 * z2;
  double k0 = 0;
  double k1 = 0;
  double k2 = 0;
  double k3 = 0;
  constexpr int kTerms = 8;  // The next is below 10^-60.
  for (int k = 1; k <= kTerms; ++k) {
    const double a = kPi * kPi * (k - 0.5) * (k - 0.5);
    const double a_weight = std::exp(-a / (2 * z2));
    k0 += a_weight / z;
    k1 += a_weight * (a - z2) / (6 * z4);
    k2 += a_weight * (((1 - 2 * z2) * a + 2 * z4 - 5 * z2) * a + 6 * z6 + 2 * z4) / (72 * z6 * z);
    k3 += a_weight *
          ((((5 - 30 * z2) * a + 212 * z4 - 60 * z2) * a + 135 * z4 - 96 * z6) * a - 30 * z6 -
           90 * z4 * z4) /
          (6480 * z6 * z4);

    const double b = kPi * kPi * k * k;
    const double b_weight = std::exp(-b / (2 * z2));
    k2 -= b_weight * b / (36 * z2 * z);
    k3 += b_weight * b * (3 * z2 - b) / (216 * z6);
  }
  const double root_n = std::sqrt(n);
  return std::sqrt(2 * kPi) * (k0 + (k1 + (k2 + k3 / root_n) / root_n) / root_n);
}

}  // namespace

PValue ks_p_value(std::uint64_t count, double statistic) {
  const auto n = static_cast<double>(count);
  const double d = statistic;
  require(count >= 1, "count", "at least 1", n);
  require(d >= 0 && d <= 1, "statistic", "in [0, 1]", d);

  if (n * d <= 0.5) {
    return {};
  }
  if (n * d >= n - 1) {
    const double gap = std::max(1 - d, 0x1p-53);
    return {2 * std::pow(1 - d, n), std::log10(2.0) + n * std::log10(gap)};
  }
  if (n * d <= 1) {
    return from_cdf(std::exp(log_scaled_factorial(count) + n * (std::log(2 * n * d - 1) - 1)));
  }

  const bool is_small = count <= kSmallCount;
  const double z2 = n * d * d;
  if (d >= 0.5 || (is_small ? z2 > 4 : z2 >= 2.2)) {
    // Crossing both sides of the band is impossible from d = 1/2, and negligible in the rest.
    const double log_one_sided =
        count <= kLargestSummedCount ? log_one_sided_sum(count, d) : log_one_sided_asymptotic(n, d);
    return from_log(std::numbers::ln2 + log_one_sided);
  }
  if (is_small || (count <= kLargestDurbinCount && n * d * std::sqrt(d) <= 1.4)) {
    return from_cdf(durbin_band_probability(count, d) * std::exp(log_scaled_factorial(count)));
  }
  return from_cdf(pelz_good_cdf(n, std::sqrt(z2)));
}

}  // namespace samebits::stats
