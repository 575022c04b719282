#pragma once

#include <array>
#include <cstdint>

#include "samebits/detail/region.hpp"

namespace samebits::cuda {

/// A region's axes as a kernel takes them, for one with a thread for each value.
struct Box {
  explicit Box(const detail::Region& region) {
    for (const detail::Axis& axis : region.axes) {
      axes.at(region.axes.size() - ++rank) = axis;
      count *= axis.extent;
      reach += (axis.extent - 1) * axis.step;
    }
  }

  /// How far a value is from the corner.
  struct Distance {
    std::uint64_t in_stream = 0;
    std::int64_t in_memory = 0;
  };

  /// For a number from 0 to `count - 1`.
  __device__ Distance distance_of(std::int64_t number) const {
    Distance distance;
#pragma unroll 1
    for (int dim = 0; dim < rank; ++dim) {
      const detail::Axis axis = axes[dim];
      // A GPU divides slowly, and the outermost axis needs no division.
      const std::int64_t outer = number < axis.extent ? 0 : number / axis.extent;
      distance.in_stream += (number - outer * axis.extent) * axis.step;
      distance.in_memory += (number - outer * axis.extent) * axis.stride;
      number = outer;
    }
    return distance;
  }

  /// Innermost first. A complex element's parts add one to the rank.
  std::array<detail::Axis, kMaxRank + 1> axes{};
  int rank = 0;
  std::int64_t count = 1;
  /// The last value's distance in the stream.
  std::int64_t reach = 0;
};

}  // namespace samebits::cuda
