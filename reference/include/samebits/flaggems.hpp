#pragma once

// The helpers of FlagGems' utils/random_utils.py, for checking kernels that are built on them.

#include <array>
#include <cstdint>

namespace samebits::flaggems {

/// `uniform(seed, philox_offset, offset)`: the four uniforms of one block, in [0, 1). `offset` is
/// added to the low half of `philox_offset`, and the sum does not carry into the high half.
std::array<float, 4> uniform(std::uint64_t seed, std::uint64_t philox_offset, std::uint32_t offset);

/// `per_thread_offset`: the most elements that a thread gets when a grid shares out `count`.
/// Throws std::invalid_argument for a negative count or an empty grid.
std::int64_t per_thread_offset(std::int64_t count, std::int64_t blocks, int warps,
                               int warp_threads = 32);

}  // namespace samebits::flaggems
