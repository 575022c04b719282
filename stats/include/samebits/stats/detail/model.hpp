#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "samebits/stats/detail/counts.hpp"
#include "samebits/stats/detail/traits.hpp"
#include "samebits/stats/distribution.hpp"
#include "samebits/stats/sample.hpp"

namespace samebits::stats {

namespace detail {
struct Bins;
}  // namespace detail

/// Limited resolution lumps an unbounded tail into a few values, but does not carry it outwards.
/// So it multiplies the mass beyond any point by at most this.
inline constexpr double kTailGrowth = 256;

/// How far a sound sampler may be from the correctly rounded distribution.
struct Tolerance {
  /// How far from an exact draw a value near x may be, through arithmetic or printing. Empty for 0.
  std::function<double(double x)> error{};
  /// How far its CDF may be off besides: 2^-24 for a sampler that has 2^24 distinct uniforms.
  double resolution = 0;
  /// Whether `error` comes before the one rounding. Otherwise any error allows a whole step more.
  bool is_rounded_once = false;
};

/// What a sound sampler's values look like: a distribution, rounded to a format, within a
/// tolerance. The streaming tests see values through its bins, which have equal probability but
/// for finer ones in both tails. It is immutable, cheap to copy, and may be shared between threads.
class Model {
 public:
  /// Throws std::invalid_argument for a bad parameter, or unless 1 <= bins <= 2^24.
  Model(const Distribution& distribution, Format format, Tolerance tolerance = {},
        std::size_t bins = 4096);

  /// A model with these bins, for a sampler with a known fault: `distort` maps the bounds on the
  /// CDF at any point to those that the fault gives.
  Model distorted(std::function<Chance(Chance)> distort) const;
  /// For tests of independence on a sample that does not fit. Its bins have the sample's own
  /// quantiles and masses; below() and above() stay the distribution's.
  Model fitted_to(std::span<const double> values) const;

  /// That a value is below x, and that it is above x.
  Chance below(double x) const;
  Chance above(double x) const;

  /// The edges of bins nearest above these ascending shares of the mass, and on both sides of a
  /// value that has much of it, each with the share below it.
  std::vector<std::pair<double, double>> cuts(std::span<const double> shares) const;

  const detail::Bins& bins() const { return *bins_; }

 private:
  explicit Model(detail::Bins bins);

  std::shared_ptr<const detail::Bins> bins_;
};

struct FormatLimits {
  std::string_view name;
  /// The step just above 1.
  double epsilon;
  double smallest_normal;
  double largest;
  /// Whether it has no infinities, and overflows to its largest value.
  bool saturates = false;
};
FormatLimits limits_of(Format format);

/// x rounded to the nearest value of `format`, ties to even, overflowing to infinity.
double rounded(double x, Format format);
/// The numbers that round to `value`, which is one of the format's.
Interval rounding_to(double value, Format format);
/// The format's values on either side of x. Both are x if it is one.
Interval neighbours_of(double x, Format format);

}  // namespace samebits::stats
