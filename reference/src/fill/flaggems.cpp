#include "samebits/flaggems.hpp"

#include <algorithm>
#include <stdexcept>

#include "samebits/philox.hpp"
#include "scalar/flaggems.hpp"
#include "scalar/float_mode.hpp"
#include "scalar/triton.hpp"

namespace samebits::flaggems {

std::array<float, 4> uniform(std::uint64_t seed, std::uint64_t philox_offset,
                             std::uint32_t offset) {
  const DefaultFloatMode mode;
  const Block<std::uint32_t> words = scalar::flaggems_block(
      seed, detail::low_half(philox_offset) + offset, detail::high_half(philox_offset));
  std::array<float, 4> uniforms{};
  std::ranges::transform(words, uniforms.begin(),
                         [](std::uint32_t word) { return scalar::uint_to_uniform_float(word); });
  return uniforms;
}

std::int64_t per_thread_offset(std::int64_t count, std::int64_t blocks, int warps,
                               int warp_threads) {
  if (count < 0) {
    throw std::invalid_argument("count must not be negative");
  }
  if (blocks < 1 || warps < 1 || warp_threads < 1) {
    throw std::invalid_argument("blocks, warps and warp_threads must each be at least 1");
  }
  // Dividing by each in turn cannot overflow, as their product could.
  return count == 0 ? 0 : (count - 1) / blocks / warps / warp_threads + 1;
}

}  // namespace samebits::flaggems
