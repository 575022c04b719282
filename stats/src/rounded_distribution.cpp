#include "rounded_distribution.hpp"

#include <algorithm>
#include <cmath>
#include <variant>

#include "samebits/stats/detail/traits.hpp"

namespace samebits::stats {

std::vector<RoundedDistribution> RoundedDistribution::all_sound(const Distribution& distribution,
                                                                const Grid& grid) {
  if (!std::holds_alternative<Uniform>(distribution)) {
    return {{distribution, grid, Rounding::nearest}};
  }
  return {{distribution, grid, Rounding::nearest_end_folded},
          {distribution, grid, Rounding::nearest_end_clamped},
          {distribution, grid, Rounding::down}};
}

double RoundedDistribution::below(double value) const {
  if (std::isinf(value) && value < 0) {
    return 0;
  }
  if (grid_.saturates() && (value <= -grid_.largest() || value > grid_.largest())) {
    return value < 0 ? 0 : 1;
  }
  if (rounding_ == Rounding::nearest) {
    return below_when_nearest(value);
  }
  if (rounding_ == Rounding::down) {
    return probability_below(distribution_, value);
  }
  if (value >= std::get<Uniform>(distribution_).high) {
    return 1;
  }
  return rounding_ == Rounding::nearest_end_folded ? below_when_folded(value)
                                                   : below_when_nearest(value);
}

double RoundedDistribution::at_most(double value) const {
  return std::isinf(value) && value > 0 ? 1 : below(grid_.next(value));
}

Chance RoundedDistribution::below(double value, double error) const {
  const double exact = below(value);
  const long double boundary = grid_.boundary_below(value);
  const auto gain = [&](double shift) {
    return probability_at_most(distribution_, boundary + shift) -
           probability_at_most(distribution_, boundary);
  };
  return {std::max(exact + gain(-error), 0.0), std::min(exact + gain(error), 1.0)};
}

double RoundedDistribution::below_when_nearest(double value) const {
  const long double boundary = grid_.boundary_below(value);
  // Ties have mass when integers are rounded: half of those between 2^53 and 2^54 are ties.
  return grid_.is_even(value) ? probability_below(distribution_, boundary)
                              : probability_at_most(distribution_, boundary);
}

double RoundedDistribution::below_when_folded(double value) const {
  const auto [low, high] = std::get<Uniform>(distribution_);
  if (value <= grid_.round_to_nearest(low)) {
    return 0;
  }
  const double folded = 1 - below_when_nearest(grid_.round_up(high));
  return std::min(folded + below_when_nearest(value), 1.0);
}

}  // namespace samebits::stats
