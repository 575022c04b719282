#pragma once

// Whether the values in some places differ from those in the rest. Given all the values, a class
// of places is a draw without replacement from them, for which Hoeffding proved the binomial's
// Chernoff bound. So the test holds for any law, and a wrong law does not set it off.

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "samebits/stats/detail/model.hpp"

namespace samebits::conformance {

inline constexpr std::size_t kLongestPeriod = std::size_t{1} << 16;

/// Divides the places of calls into classes.
struct Grouping {
  std::size_t classes;
  /// For an index in a call of `count` values. It gives `classes` or more for a place in none.
  std::function<std::size_t(std::uint64_t index, std::uint64_t count)> class_of;
  /// Such as "at index 255 modulo 256".
  std::function<std::string(std::size_t)> name;
  /// If it is by a modulus, whether that one's divisors are tried too.
  bool has_divisors = false;
};

/// For calls of `count` values.
Grouping by_index(std::size_t count);
Grouping by_index_modulo(std::size_t period);
/// The usual lanes and tiles, the ends and the middle, each sixty-fourth, and the rows and the very
/// indices of calls like one of `count` values in rows of `row`.
std::vector<Grouping> usual_groupings(std::uint64_t count, std::uint64_t row, std::size_t calls);

struct OddPlace {
  stats::PValue p{};
  /// The class, and how many values it has.
  std::string where{};
  std::uint64_t values = 0;
  /// So many of those lie in [low, high), as this share of all values do.
  std::uint64_t count = 0;
  double low = 0;
  double high = 0;
  double share = 0;
};

class PositionCounts {
 public:
  /// The model only places the cells in which values are counted.
  PositionCounts(const stats::Model& model, std::vector<Grouping> groupings);

  /// Values from index `first` on, of a call of `count`. NaNs are left out.
  void add(std::span<const double> values, std::uint64_t first, std::uint64_t count);

  /// Each value counts as `weight` of an independent one, and a class's shares may be off by
  /// `slack`.
  OddPlace oddest(double weight = 1, double slack = 0) const;

 private:
  using Table = std::vector<std::uint64_t>;
  struct Search;

  std::vector<double> edges_;
  std::vector<Grouping> groupings_;
  /// For each grouping, the count of each class in each cell.
  std::vector<Table> tables_;
  Table totals_;
};

}  // namespace samebits::conformance
