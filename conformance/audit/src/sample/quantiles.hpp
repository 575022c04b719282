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

  /// What the quantiles of a sound sampler are. `values` are the first of a call.
  NullHypothesis hypothesis(std::span<const double> values, double count) const;

 private:
  Law law_;
  PlacementRules rules_;
  Placer placer_;
  Strays strays_;
  std::optional<ReachedEnd> end_;
};

}  // namespace samebits::conformance
