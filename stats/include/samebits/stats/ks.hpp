#pragma once

#include <cstdint>

#include "samebits/stats/distribution.hpp"
#include "samebits/stats/p_value.hpp"
#include "samebits/stats/sample.hpp"

namespace samebits::stats {

struct KsResult {
  /// The values tested: all but the NaNs.
  std::uint64_t count = 0;
  /// NaNs do not enter the statistic, so a verdict must look at this as well as at `p`.
  std::uint64_t nan_count = 0;
  /// D: the largest distance between the sample's CDF and the distribution's.
  double statistic = 0;
  /// The value of the sample at which, or just below which, that distance occurs.
  double location = 0;
  /// Conservative where the distribution is discrete or the format coarse.
  PValue p;
};

/// The two-sided Kolmogorov-Smirnov test of `sample` against `distribution` as rounded to the
/// sample's format: to nearest, overflowing to infinity. A Uniform's values that would round up to
/// `high` may be folded to `low` or clamped, or all its values rounded down; the best fit counts.
///
/// D is exact. At worst the sample is copied once.
/// Nothing but NaNs gives D = 1 at the location NaN.
/// Throws std::invalid_argument for a bad parameter, an empty sample or a value that the format
/// does not hold.
KsResult ks_test(const Sample& sample, const Distribution& distribution);

/// The two-sample test, of whether both follow one distribution. Give them the same format.
///
/// p is exact for continuous values if the counts are equal or their product is at most 10^8, and
/// a proven bound otherwise. Throws std::invalid_argument if a sample has nothing but NaNs.
KsResult ks_test(const Sample& first, const Sample& second);

/// P(D >= statistic) for `count` values from a continuous distribution. For a statistic of 1 it is
/// 0, and the logarithm given is that for the double just below 1.
/// Throws std::invalid_argument unless count >= 1 and 0 <= statistic <= 1.
PValue ks_p_value(std::uint64_t count, double statistic);

}  // namespace samebits::stats
