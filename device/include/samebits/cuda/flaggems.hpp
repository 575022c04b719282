#pragma once

#include <cstdint>
#include <span>

#include "samebits/cuda/device.hpp"

namespace samebits::cuda::flaggems {

/// Queues samebits::flaggems::uniform for each of `offsets` on `stream`; that of offsets[i] goes to
/// out[4i] to out[4i + 3]. Both are device memory. Throws std::invalid_argument unless `out` is
/// four times as long.
void uniform(std::span<float> out, std::uint64_t seed, std::uint64_t philox_offset,
             std::span<const std::uint32_t> offsets, Stream stream = nullptr);

}  // namespace samebits::cuda::flaggems
