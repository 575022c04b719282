#pragma once

#include <cstdint>
#include <vector>

#include "grid.hpp"
#include "samebits/stats/distribution.hpp"

namespace samebits::stats {

/// The discrete distribution that a draw has once it is rounded to a grid.
class RoundedDistribution {
 public:
  /// One for each sound way to round: three for a Uniform, which must not reach its end, else one.
  static std::vector<RoundedDistribution> all_sound(const Distribution& distribution,
                                                    const Grid& grid);

  const Distribution& distribution() const { return distribution_; }

  /// P(rounded draw < value), for a value of the grid.
  double below(double value) const;
  /// P(rounded draw < value), if the draw may be off by `error` before it is rounded.
  Chance below(double value, double error) const;
  /// P(rounded draw <= value), for a value of the grid.
  double at_most(double value) const;

 private:
  enum class Rounding : std::uint8_t { nearest, nearest_end_folded, nearest_end_clamped, down };

  RoundedDistribution(Distribution distribution, const Grid& grid, Rounding rounding)
      : distribution_(std::move(distribution)), grid_(grid), rounding_(rounding) {}

  double below_when_nearest(double value) const;
  double below_when_folded(double value) const;

  Distribution distribution_;
  Grid grid_;
  Rounding rounding_;
};

}  // namespace samebits::stats
