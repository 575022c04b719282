// The exact statistic without sorting the whole sample. Counts in bins give the sample's CDF at
// their edges, hence a floor under D and a ceiling on the distance within each bin. Only the bins
// whose ceiling reaches the floor are sorted and searched: as a rule, a few percent of the values.

#include "samebits/stats/ks.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <numeric>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "distance_search.hpp"
#include "grid.hpp"
#include "key_bins.hpp"
#include "require.hpp"
#include "rounded_distribution.hpp"
#include "samebits/stats/detail/held_sample.hpp"
#include "samebits/stats/detail/traits.hpp"
#include "sort.hpp"

namespace samebits::stats {
namespace {

using Counts = std::vector<std::uint64_t>;
using Wanted = std::vector<std::uint8_t>;

/// Far more than a computed CDF can fall where the true one rises.
constexpr double kCdfSlack = 0x1p-40;

/// D is near 1/√n, and a bin's share must be well below that. A small sample is sorted sooner than
/// the CDF is found at so many edges.
std::size_t bin_count_for(std::uint64_t size) {
  return size < (1U << 16U) ? 1
                            : static_cast<std::size_t>(8 * std::sqrt(static_cast<double>(size)));
}

/// A sample that has been counted into bins, with at least one value that is not NaN.
class BinnedSample {
 public:
  BinnedSample(std::span<const double> edges, std::span<const std::uint64_t> counts,
               const Grid& grid)
      : grid_(grid), edges_(edges.size()), ranks_(edges.size() + 1), wanted_(edges.size()) {
    // That moves no value of the grid to another bin.
    std::ranges::transform(edges, edges_.begin(), [&](double edge) { return grid.round_up(edge); });
    std::partial_sum(counts.begin(), counts.end(), ranks_.begin() + 1);
  }

  /// Marks the bins in which D could occur, and returns a floor under it.
  double mark_candidates(const RoundedDistribution& expected) {
    std::vector<double> cdf(ranks_.size(), 1);
    double floor = 0;
    for (std::size_t bin = 0; bin < edges_.size(); ++bin) {
      if (count_of(bin) > 0 || (bin > 0 && count_of(bin - 1) > 0)) {
        cdf[bin] = expected.below(edges_[bin]);
        floor = std::max(floor, std::abs(share(bin) - cdf[bin]));
      }
    }
    floor -= kCdfSlack;
    for (std::size_t bin = 0; bin < edges_.size(); ++bin) {
      const double ceiling = std::max(share(bin + 1) - cdf[bin], cdf[bin + 1] - share(bin));
      if (count_of(bin) > 0 && ceiling >= floor) {
        if (has_one_value(bin)) {
          ties_.push_back(bin);
        } else {
          wanted_[bin] = 1;
        }
      }
    }
    return floor;
  }

  /// The marked bins whose values the counts do not tell.
  const Wanted& wanted() const { return wanted_; }

  std::uint64_t wanted_count() const {
    std::uint64_t count = 0;
    for (std::size_t bin = 0; bin < edges_.size(); ++bin) {
      count += wanted_[bin] * count_of(bin);
    }
    return count;
  }

  /// `sorted` has the values of the wanted bins.
  template <typename T>
  Distance search(std::span<const T> sorted, const RoundedDistribution& expected,
                  double floor) const {
    DistanceSearch search(expected, ranks_.back(), floor);
    for (const std::size_t bin : ties_) {
      search.add_ties(edges_[bin], ranks_[bin], count_of(bin));
    }
    for (std::size_t bin = 0; bin < edges_.size(); ++bin) {
      if (wanted_[bin] != 0) {
        search.add(sorted.first(count_of(bin)), ranks_[bin]);
        sorted = sorted.subspan(count_of(bin));
      }
    }
    return search.largest();
  }

 private:
  std::uint64_t count_of(std::size_t bin) const { return ranks_[bin + 1] - ranks_[bin]; }

  double share(std::size_t edge) const {
    return static_cast<double>(ranks_[edge]) / static_cast<double>(ranks_.back());
  }

  bool has_one_value(std::size_t bin) const {
    return bin + 1 < edges_.size() && grid_.next(edges_[bin]) == edges_[bin + 1];
  }

  Grid grid_;
  std::vector<double> edges_;
  /// The number of values below each edge, and then all of them.
  Counts ranks_;
  Wanted wanted_;
  std::vector<std::size_t> ties_;
};

/// `fetch(wanted, count)` gives the values of the wanted bins.
template <typename Fetch>
KsResult test_binned(std::uint64_t size, std::span<const double> edges,
                     std::span<const std::uint64_t> counts, const Grid& grid,
                     const Distribution& distribution, Fetch fetch) {
  if (size == 0) {
    throw std::invalid_argument("the sample is empty");
  }
  const std::uint64_t count = std::reduce(counts.begin(), counts.end());
  if (count == 0) {
    return {.count = 0,
            .nan_count = size,
            .statistic = 1,
            .location = std::numeric_limits<double>::quiet_NaN(),
            .p = ks_p_value(size, 1)};
  }

  BinnedSample sample(edges, counts, grid);
  const auto roundings = RoundedDistribution::all_sound(distribution, grid);
  std::vector<double> floors(roundings.size());
  std::ranges::transform(roundings, floors.begin(),
                         [&](const auto& expected) { return sample.mark_candidates(expected); });
  auto values = fetch(sample.wanted(), sample.wanted_count());
  sort_numbers(values);

  Distance best_fit{.size = kInfinity};
  for (std::size_t n = 0; n < roundings.size(); ++n) {
    const Distance fit = sample.search(std::span(std::as_const(values)), roundings[n], floors[n]);
    best_fit = std::ranges::min(best_fit, fit, {}, &Distance::size);
  }
  return {.count = count,
          .nan_count = size - count,
          .statistic = best_fit.size,
          .location = best_fit.location,
          .p = ks_p_value(count, best_fit.size)};
}

template <typename T>
void require_on_grid(std::span<const T> values, const Grid& grid) {
  const std::string rule = "a " + std::string(grid.name());
  for (const double value : values) {
    if (!std::isnan(value) && grid.round_down(value) != value) {
      require(false, "each value of the sample", rule, value);
    }
  }
}

template <typename T>
KsResult test(std::span<const T> values, Format format, const Distribution& distribution) {
  const Grid grid(format);
  if (format != Sample(values).format && format != Format::float64) {
    require_on_grid(values, grid);
  }
  const KeyBins<T> bins(values, bin_count_for(values.size()));
  const std::size_t nan_bin = bins.edges().size();
  Counts counts(nan_bin + 1);
  bins.for_each(values, [&](T /*value*/, std::uint32_t bin) { ++counts[bin]; });
  const auto fetch = [&](Wanted wanted, std::uint64_t count) {
    wanted.resize(nan_bin + 1);
    std::vector<T> fetched;
    fetched.reserve(count);
    bins.for_each(values, [&](T value, std::uint32_t bin) {
      if (wanted[bin] != 0) {
        fetched.push_back(value);
      }
    });
    return fetched;
  };
  return test_binned(values.size(), bins.edges(), std::span(counts).first(nan_bin), grid,
                     distribution, fetch);
}

/// The edges of bins that a sound sample fills evenly. A value that would fill several has one to
/// itself.
std::vector<double> quantile_edges(const Distribution& distribution, const Grid& grid,
                                   std::size_t count) {
  std::vector<double> edges{-kInfinity};
  double previous = -kInfinity;
  for (std::size_t i = 1; i < count; ++i) {
    const double edge = grid.round_to_nearest(
        quantile(distribution, static_cast<double>(i) / static_cast<double>(count)));
    const double next = edge == previous ? grid.next(edge) : edge;
    if (next > edges.back()) {
      edges.push_back(next);
    }
    previous = edge;
  }
  return edges;
}

}  // namespace

KsResult ks_test(const Sample& sample, const Distribution& distribution) {
  validate(distribution);
  return std::visit([&](auto values) { return test(values, sample.format, distribution); },
                    sample.values);
}

KsResult detail::ks_test(const HeldSample& sample, Format format,
                         const Distribution& distribution) {
  validate(distribution);
  const Grid grid(format);
  const std::vector<double> edges =
      quantile_edges(distribution, grid, bin_count_for(sample.size()));
  return test_binned(sample.size(), edges, sample.tally(edges).counts, grid, distribution,
                     [&](const Wanted& wanted, std::uint64_t count) {
                       return sample.fetch(edges, wanted, count);
                     });
}

}  // namespace samebits::stats
