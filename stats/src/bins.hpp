#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "grid.hpp"
#include "rounded_distribution.hpp"
#include "samebits/stats/detail/model.hpp"
#include "samebits/stats/detail/traits.hpp"

namespace samebits::stats::detail {

/// Bin i holds the values from edges[i] up to, but not including, the next edge.
struct Bins {
  /// The chance of a value below each edge, and then 1.
  using Cdf = std::vector<Chance>;

  Grid grid;
  Traits traits;
  Tolerance tolerance;
  std::vector<RoundedDistribution> roundings;
  std::vector<std::function<Chance(Chance)>> distortions{};

  /// Values of the grid, from minus infinity.
  std::vector<double> edges{};
  /// One for each of `roundings`.
  std::vector<Cdf> cdfs{};
  /// Holds all of them.
  Cdf envelope{};
  /// For each bin, a bound on the chance of any one value in it.
  std::vector<double> masses{};

  bool discrete() const { return traits.axis == Axis::integers; }
  std::size_t size() const { return edges.size(); }
  /// The mass of the bins from `first` up to `end`, in the middle of the envelope.
  double probability(std::size_t first, std::size_t end) const {
    return middle(envelope[end]) - middle(envelope[first]);
  }
  /// The largest value of a bin that is not the last.
  double last_of(std::size_t bin) const;
  /// The bin of each value; that of a NaN is 0.
  std::vector<std::uint32_t> locate(std::span<const double> values) const;
};

/// The chance of a value between two points, from the chances of one below each.
Chance between(Chance first, Chance last);

/// Throws std::invalid_argument unless the two have the same bins.
void require_same_bins(const Model& first, const Model& second);

}  // namespace samebits::stats::detail
