#pragma once

// The exact Kolmogorov distance of billions of floats from a distribution, in little memory.
//
// The floats are cut into windows of adjacent bit patterns, and each window is counted by itself
// from the pieces that reach into it. That is right for values in any order, and costs about one
// pass over them when each piece has a narrow range, as those of a nearly monotone map have.

#include <cstdint>
#include <functional>
#include <limits>
#include <span>
#include <string_view>

#include "samebits/view.hpp"

namespace samebits::reports {
class Archive;
}

namespace samebits::conformance {

/// The lowest and highest of some floats, in IEEE 754's total order. It starts empty.
class Range {
 public:
  Range() = default;
  /// The range of packed float32 values.
  explicit Range(const ConstView& values);

  void merge(const Range& other);
  float lowest() const;
  float highest() const;
  /// Places in the total order.
  std::int32_t lowest_place() const { return lowest_; }
  std::int32_t highest_place() const { return highest_; }

 private:
  friend void fields(const reports::Archive& json, Range& x);

  std::int32_t lowest_ = std::numeric_limits<std::int32_t>::max();
  std::int32_t highest_ = std::numeric_limits<std::int32_t>::min();
};

/// What a primitive would make of uniform words if it had unlimited precision.
struct Ideal {
  std::string_view name;
  double (*cdf)(double);
};

/// Null unless the primitive is a uniform conversion or a transform.
const Ideal* ideal_of(std::string_view primitive);

/// Values in pieces of one size, which can be computed again at will and on any thread.
struct Pieces {
  /// One for each piece.
  std::span<const Range> ranges;
  std::size_t size;
  std::function<void(std::size_t piece, std::span<float> values)> compute;
};

/// The largest gap between the ideal CDF and that of the values, which are numbers.
double kolmogorov_distance(const Pieces& pieces, const Ideal& ideal, unsigned threads,
                           const std::function<void(double)>& progress);

}  // namespace samebits::conformance
