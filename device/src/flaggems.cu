#include "samebits/cuda/flaggems.hpp"

#include <stdexcept>

#include "launch.cuh"
#include "triton.cuh"

namespace samebits::cuda::flaggems {
namespace {

__global__ void uniform_kernel(float* out, std::uint64_t seed, std::uint64_t philox_offset,
                               const std::uint32_t* offsets, std::int64_t count) {
  for (const std::int64_t i : GridStride(count)) {
    const Words<std::uint32_t> counter{static_cast<std::uint32_t>(philox_offset) + offsets[i],
                                       static_cast<std::uint32_t>(philox_offset >> 32), 0, 0};
    const Words<std::uint32_t> block = philox_block(counter, static_cast<std::uint32_t>(seed),
                                                    static_cast<std::uint32_t>(seed >> 32), 10);
    for (unsigned j = 0; j < 4; ++j) {
      out[4 * i + j] = uint_to_uniform_float(block[j]);
    }
  }
}

}  // namespace

void uniform(std::span<float> out, std::uint64_t seed, std::uint64_t philox_offset,
             std::span<const std::uint32_t> offsets, Stream stream) {
  if (out.size() != 4 * offsets.size()) {
    throw std::invalid_argument("out must hold four elements for each offset");
  }
  const auto count = static_cast<std::int64_t>(offsets.size());
  launch("flaggems::uniform", uniform_kernel, count, stream, out.data(), seed, philox_offset,
         offsets.data(), count);
}

}  // namespace samebits::cuda::flaggems
