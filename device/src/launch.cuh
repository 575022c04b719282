#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <type_traits>

#include "check.hpp"

namespace samebits::cuda {

inline constexpr int kBlockThreads = 256;

/// Enough to fill the largest GPU a few times over. Kernels loop over whatever lies beyond.
inline constexpr std::int64_t kMaxBlocks = 4096;

/// With a thread for each of `count` things.
constexpr std::int64_t blocks_for(std::int64_t count) {
  return count / kBlockThreads + (count % kBlockThreads > 0 ? 1 : 0);
}

inline void launch_untyped(std::string_view name, const void* kernel, std::int64_t blocks,
                           Stream stream, std::initializer_list<const void*> arguments) {
  if (blocks > 0) {
    const dim3 grid(static_cast<unsigned>(std::min<std::int64_t>(blocks, INT32_MAX)));
    check(cudaLaunchKernel(kernel, grid, dim3(kBlockThreads), const_cast<void**>(arguments.begin()),
                           0, stream),
          name);
  }
}

/// Launches `kernel` on `blocks` blocks of kBlockThreads, or the 2^31 - 1 that a grid can have, or
/// not at all for none.
template <typename... Parameters>
void launch_grid(std::string_view name, void (*kernel)(Parameters...), std::int64_t blocks,
                 Stream stream, const std::type_identity_t<Parameters>&... arguments) {
  launch_untyped(name, reinterpret_cast<const void*>(kernel), blocks, stream,
                 {static_cast<const void*>(&arguments)...});
}

/// Launches a kernel that loops over `GridStride(count)`.
template <typename... Parameters>
void launch(std::string_view name, void (*kernel)(Parameters...), std::int64_t count, Stream stream,
            const std::type_identity_t<Parameters>&... arguments) {
  launch_untyped(name, reinterpret_cast<const void*>(kernel),
                 std::min(blocks_for(count), kMaxBlocks), stream,
                 {static_cast<const void*>(&arguments)...});
}

/// This thread's share of [0, count): `for (const std::int64_t i : GridStride(count))`.
class GridStride {
 public:
  /// Unsigned, so that the step past the last index cannot overflow.
  struct Cursor {
    std::uint64_t index;

    __device__ std::int64_t operator*() const { return static_cast<std::int64_t>(index); }
    __device__ void operator++() { index += std::uint64_t{gridDim.x} * blockDim.x; }
    __device__ bool operator!=(Cursor end) const { return index < end.index; }
  };

  __device__ explicit GridStride(std::int64_t count) : count_(count) {}

  __device__ static Cursor begin() {
    return {std::uint64_t{blockIdx.x} * blockDim.x + threadIdx.x};
  }
  __device__ Cursor end() const { return {static_cast<std::uint64_t>(count_)}; }

 private:
  std::int64_t count_;
};

}  // namespace samebits::cuda
