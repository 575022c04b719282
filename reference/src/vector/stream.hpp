#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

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

}  // namespace samebits::vector
