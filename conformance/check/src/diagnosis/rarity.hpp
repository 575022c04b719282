#pragma once

// How unlikely it is that data fits an explanation by chance, in bits.

#include <cstdint>
#include <vector>

#include "bounds/intervals.hpp"
#include "diagnosis/fit.hpp"

namespace samebits::conformance {

/// A cause is named only if unrelated data would fit it less than once in 2^16 times.
inline constexpr double kEvidenceBits = 16;

/// Judges elements by their first parts, against a sample of the values that can occur.
class Rarity {
 public:
  explicit Rarity(const ConstView& sample);

  /// The values that element `index` stands for. With Fit::bounded, also those from which inexact
  /// maths commonly leads to it; this guides searches and decides no verdict.
  Interval reach(const ArrayChunk& chunk, std::int64_t index, Fit fit) const;
  /// Minus the logarithm of the chance that a value falls in that reach.
  double bits(const ArrayChunk& chunk, std::int64_t index, Fit fit) const;
  /// The share of the values that are below `x`.
  double share_below(double x) const;

 private:
  std::vector<double> sorted_;
  /// 1 for counts, which are no rarer for being held in a float.
  double least_spacing_ = 0;
};

/// A sample of a stream that has the recipe's transform and nothing else of it.
Output values_like(const Recipe& recipe);
Rarity rarity_of(const Recipe& recipe);

/// Whether unrelated data would fit a prediction as `data` does less than once in 2^`bits` times.
bool has_evidence(const Data& data, const Rarity& rarity, Fit fit, double bits);

/// Whether decimals show too little of their values to tell one stream from another. So that a few
/// values can pass, half of what their every bit would show is enough.
bool is_too_coarse(const Data& data, const Rarity& rarity);

/// From `x` to the next value of the dtype, or to the next float32 if that is further.
double spacing_at(double x, DType dtype);

}  // namespace samebits::conformance
