#pragma once

// The probability integral transform. It takes values that have laws of their own to independent
// uniforms, which every other test can judge. A value that stands for a range of shares, as an
// integer or a rounded float does, gets a random one of them.

#include <optional>
#include <span>
#include <vector>

#include "sample/element_laws.hpp"
#include "sample/statistics.hpp"

namespace samebits::conformance {

class QuantileTransform {
 public:
  QuantileTransform(Law law, const PlacementRules& rules);

  /// A call's values from `first` on, which follows the last that were given or is 0. An impossible
  /// value gives a NaN.
  std::vector<double> operator()(std::span<const double> values, stats::Place first);

  /// The first of each that it has met.
  const Strays& strays() const { return strays_; }
  const std::optional<ReachedEnd>& end() const { return end_; }

  /// Minus the logarithm of the chance of the very values that it has met, each counted once.
  double surprise() const { return surprise_; }

  /// What the quantiles of a sound sampler are. `values` are every `step`-th of a call.
  NullHypothesis hypothesis(std::span<const double> values, std::uint64_t step, double count) const;

 private:
  Law law_;
  PlacementRules rules_;
  Placer placer_;
  Strays strays_;
  std::optional<ReachedEnd> end_;
  double surprise_ = 0;
  /// The call and the index after the last value that counted.
  std::pair<std::uint64_t, std::uint64_t> counted_{};
};

}  // namespace samebits::conformance
