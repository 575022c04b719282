#pragma once

// The values that a transform may give at the level `bounded`.
//
// Each interval starts from the right uniforms and follows the transform in true maths, widening at
// every step by that step's tolerance. So it is narrow where the transform is well conditioned and
// wide where it is not.

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "samebits/detail/uniforms.hpp"
#include "samebits/recipe.hpp"

namespace samebits::conformance {

/// Closed, and an end may be infinite. No interval holds a NaN.
struct Interval {
  double low;
  double high;

  bool contains(double x) const { return low <= x && x <= high; }
  bool overlaps(const Interval& other) const { return low <= other.high && other.low <= high; }
};

/// The stream's index of the element at `index` in row-major order.
std::uint64_t position_of(const Recipe& recipe, std::int64_t index);

/// False for the recipes of integers and uniforms, which are always exact.
bool has_bound(const Recipe& recipe);

/// For the elements at `indices` in row-major order, of a recipe that has a bound. A complex
/// element has two. Both ends are values of the dtype.
std::vector<Interval> allowed_intervals(const Recipe& recipe,
                                        std::span<const std::int64_t> indices);

/// The interval allowed to whichever value starts from these uniforms.
Interval allowed_interval(const Recipe& recipe, const detail::Uniforms& uniforms);

/// The interval allowed to a primitive that is a piece of a Triton transform, given its word's
/// uniform.
using UniformBound = Interval (*)(double uniform);

/// Null unless `primitive` is `cauchy` or one of `box_muller.*`.
UniformBound find_uniform_bound(std::string_view primitive);

}  // namespace samebits::conformance
