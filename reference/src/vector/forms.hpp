#pragma once

// The vector form of each kind of plan, and of the primitives. A `target` is a resolved vector
// target.

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "primitives/kernel.hpp"
#include "samebits/detail/plan.hpp"
#include "samebits/execution.hpp"
#include "vector/batch.hpp"

namespace samebits::vector {

/// The values that are dealt for a window, which are fewer than its own if they repeat.
inline detail::Window dealt_for(const detail::Window& window) {
  const std::uint64_t repeat = window.layout->repeat;
  return {window.layout, window.first / repeat, (window.last - 1) / repeat + 1, window.position};
}

/// Draws blocks `first_block` to `last_block - 1`, numbered as in layout-inl.hpp, and writes those
/// of their values that lie in `window`, whose first value goes to `out`.
void fill(Target target, const detail::BlockPlan& plan, const detail::Window& window,
          std::uint64_t first_block, std::uint64_t last_block, std::byte* out);

/// Writes the stream's values at 1 to kBatchBlocks `indices`, each from a block of its own. The
/// plan has no inputs.
void gather(Target target, const detail::BlockPlan& plan, std::span<const std::uint64_t> indices,
            std::byte* out);

/// Fills `values`, which are Planes of the function's own type. False if it has no form there.
bool transform(Target target, const detail::StateFunction& function,
               const Planes<std::uint32_t>& words, void* values, Extent extent);

/// Writes elements `first` to `last - 1`, a byte each.
void fill(Target target, const detail::TilePlan& plan, std::uint64_t first, std::uint64_t last,
          std::byte* out);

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

/// A vector kernel takes a multiple of this many elements.
inline constexpr std::size_t kMostLanes = 16;

/// Null where the scalar form serves every target: on 64-bit elements, for Philox with a key per
/// element, and for masks and integer negation, which compilers vectorize unaided.
Kernel* kernel_for(Target target, std::string_view name, DType dtype);

}  // namespace samebits::vector
