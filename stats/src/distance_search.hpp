#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "rounded_distribution.hpp"

namespace samebits::stats {

struct Distance {
  double size = -1;
  double location = 0;
};

/// Finds the largest of (i + 1)/n - P(X <= x[i]) and P(X < x[i]) - i/n over parts of a sorted
/// sample. In a run of ties the last wins the one and the first the other, so the run counts as one
/// jump. Of equal distances the lowest location wins, whatever the order of the search.
///
/// Both CDFs are monotone, so the two ends of a range bound every distance inside it. A range is
/// halved only if that bound reaches the largest distance seen.
class DistanceSearch {
 public:
  /// `floor` is known not to be above the result.
  DistanceSearch(const RoundedDistribution& expected, std::uint64_t count, double floor)
      : expected_(expected), count_(static_cast<double>(count)), floor_(floor) {}

  Distance largest() const { return largest_; }

  /// x[rank] and the `count - 1` after it are all `value`.
  void add_ties(double value, std::uint64_t rank, std::uint64_t count) {
    measure(value, rank);
    measure(value, rank + count - 1);
  }

  /// `sorted` is x[rank] and those after it.
  template <typename T>
  void add(std::span<const T> sorted, std::uint64_t rank) {
    const auto point = [&](std::uint64_t at) { return measure(sorted[at - rank], at); };
    // Depth first, so that even a sample with no range to skip needs no memory.
    std::vector<Range> ranges{{point(rank), point(rank + sorted.size() - 1)}};
    while (!ranges.empty()) {
      const Range range = ranges.back();
      ranges.pop_back();
      if (range.last.rank - range.first.rank > 1 &&
          bound(range) >= std::max(largest_.size, floor_)) {
        const Point middle = point((range.first.rank + range.last.rank) / 2);
        Range sooner{range.first, middle};
        Range later{middle, range.last};
        if (bound(sooner) < bound(later)) {
          std::swap(sooner, later);
        }
        ranges.push_back(later);
        ranges.push_back(sooner);
      }
    }
  }

 private:
  struct Point {
    std::uint64_t rank;
    double below;
    double at_most;
  };

  /// The values strictly between two measured points.
  struct Range {
    Point first;
    Point last;
  };

  double share(std::uint64_t count) const { return static_cast<double>(count) / count_; }

  double bound(const Range& range) const {
    return std::max(share(range.last.rank) - range.first.at_most,
                    range.last.below - share(range.first.rank + 1));
  }

  Point measure(double value, std::uint64_t rank) {
    const Point point{rank, expected_.below(value), expected_.at_most(value)};
    const double size = std::max(share(rank + 1) - point.at_most, point.below - share(rank));
    if (size > largest_.size || (size == largest_.size && value < largest_.location)) {
      largest_ = {size, value == 0 ? 0 : value};  // Either zero may have been sorted here.
    }
    return point;
  }

  const RoundedDistribution& expected_;
  double count_;
  double floor_;
  Distance largest_;
};

}  // namespace samebits::stats
