#pragma once

#include <cstddef>
#include <cstdint>

#include "samebits/detail/plan.hpp"
#include "samebits/execution.hpp"

namespace samebits::vector {

/// The values whose inputs are read at once.
inline constexpr std::size_t kLaneSpan = 1024;

/// Whether the lanes of a vector have neighbouring values, and a span is whole tiles.
inline bool fits_vectors(const detail::LanePlan& plan) {
  const std::uint64_t tile = plan.width * plan.depth;
  return tile == 1 || (plan.width % 16 == 0 && kLaneSpan % tile == 0);
}

/// Writes values `first` to `last - 1` of the stream, running every lane of their tiles. The plan
/// must fit vectors.
void fill(Target target, const detail::LanePlan& plan, std::uint64_t first, std::uint64_t last,
          std::byte* out);

}  // namespace samebits::vector
