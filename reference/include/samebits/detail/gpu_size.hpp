#pragma once

// How a GPU's size enters PyTorch's launches.

#include <cstdint>

#include "samebits/detail/setting.hpp"
#include "samebits/gpu.hpp"

namespace samebits::detail {

/// The block size of PyTorch's random kernels.
inline constexpr std::uint64_t kThreadsPerBlock = 256;

/// The threads that run at once, in whole blocks. PyTorch's tensors depend on nothing else of a
/// GPU.
std::uint64_t resident_threads(Gpu gpu);

/// The row of gpus() that gpu_named() finds.
const NamedGpu& gpu_row(std::string_view name);

/// The least of those among gpus(). A launch of no more threads is the same on every named GPU.
std::uint64_t fewest_resident_threads();

/// The parameters that give a GPU by its size.
Parameters figures_of(Gpu gpu);

}  // namespace samebits::detail
