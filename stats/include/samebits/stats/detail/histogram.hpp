#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "samebits/stats/detail/counts.hpp"
#include "samebits/stats/detail/model.hpp"

namespace samebits::stats {

namespace detail {
class HeldSample;
}  // namespace detail

struct KsBound {
  /// D is at least this, beyond the model's tolerance.
  double lower = 0;
  /// The edge of a bin at which `lower` occurs.
  double location = 0;
  /// The p-value of `lower`, and so conservative.
  PValue p{};
};

/// The values from `low` up to, but not including, `high`. A tail includes its infinity.
struct RangeCount {
  double low = 0;
  double high = 0;
  std::uint64_t count = 0;
  double expected = 0;
  /// An exact binomial tail, corrected for the number of ranges that were tried.
  PValue p{};
};

/// The sample's CDF and the model's, just below the edge of a bin.
struct CdfPoint {
  double edge = 0;
  std::uint64_t count = 0;
  Chance chance{};
};

/// Tests a sample of any size in constant memory. The order of the values does not matter.
/// Its tests throw std::invalid_argument if it holds no value.
class Histogram {
 public:
  explicit Histogram(Model model);

  void add(std::span<const double> values);
  void add(const detail::HeldSample& sample);
  /// Throws std::invalid_argument if `other` has another model.
  void merge(const Histogram& other);

  /// These counts under another model with the same bins.
  Histogram under(Model model) const;
  /// With each value counted as `weight` of an independent one: Rao and Scott's correction.
  Histogram weighted(double weight) const;

  const Model& model() const { return model_; }
  /// All but the NaNs, which enter no test.
  std::uint64_t count() const { return count_; }
  double min() const { return min_; }
  double max() const { return max_; }

  /// At every edge between two bins, ascending.
  std::vector<CdfPoint> cdf() const;
  KsBound ks() const;
  /// On at most about `cells` cells: neighbouring bins are joined until each expects 32 values.
  ChiSquaredResult chi_squared(std::size_t cells) const;
  /// Among all the tails that end at a bin's edge, the one whose count is least likely.
  RangeCount worst_tail() const;
  /// The bin whose count is least likely, which finds a spike or a gap.
  RangeCount worst_bin() const;

 private:
  /// The number of values below each edge, and then all of them.
  std::vector<std::uint64_t> running_counts() const;

  Model model_;
  std::vector<std::uint64_t> counts_;
  std::uint64_t count_ = 0;
  double min_ = std::numeric_limits<double>::infinity();
  double max_ = -std::numeric_limits<double>::infinity();
};

}  // namespace samebits::stats
