#pragma once

// Which values a call wants and where they go, checked and simplified. No memory is touched, so
// the pointers may be a GPU's.

#include <cstddef>
#include <cstdint>
#include <vector>

#include "samebits/recipe.hpp"
#include "samebits/view.hpp"

namespace samebits::detail {

/// All three count values, not elements.
struct Axis {
  std::int64_t extent;
  /// In the stream.
  std::int64_t step;
  /// In memory.
  std::int64_t stride;
};

/// With the largest step first, without the axes of one value unless there is no other, and with
/// neighbours merged where they can be.
std::vector<Axis> simplified(std::vector<Axis> axes);

/// A non-empty box of values. It has at least one axis, and the largest step comes first.
struct Region {
  std::int64_t first;
  std::byte* out;
  std::vector<Axis> axes;

  /// Whether it is one range of the stream going to one range of memory.
  bool is_packed() const { return axes.size() == 1 && axes[0].step == 1 && axes[0].stride == 1; }
};

// These throw what the calls of the same names in fill.hpp throw.
std::vector<Region> whole_regions(const View& out, const Recipe& recipe);
std::vector<Region> slice_regions(const View& out, const Recipe& recipe, std::int64_t first);
std::vector<Region> shard_regions(const View& out, const Recipe& recipe, const Dims& origin);

}  // namespace samebits::detail
