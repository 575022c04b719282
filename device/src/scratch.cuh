#pragma once

#include <cstddef>
#include <span>

#include "check.hpp"

namespace samebits::cuda {

/// Some virtual GPUs have none.
inline bool has_memory_pools() {
  int device = 0;
  int has_pools = 0;
  check(cudaGetDevice(&device), "cudaGetDevice");
  check(cudaDeviceGetAttribute(&has_pools, cudaDevAttrMemoryPoolsSupported, device),
        "cudaDeviceGetAttribute");
  return has_pools != 0;
}

/// Device memory that lasts until the work that is queued before its end has run.
template <typename T>
class Scratch {
 public:
  Scratch(std::size_t count, Stream stream) : stream_(stream) {
    if (count > 0) {
      is_pooled_ = has_memory_pools();
      check(is_pooled_ ? cudaMallocAsync(&data_, count * sizeof(T), stream)
                       : cudaMalloc(&data_, count * sizeof(T)),
            "allocating scratch memory");
    }
  }
  /// A copy of `items`.
  Scratch(std::span<const T> items, Stream stream) : Scratch(items.size(), stream) {
    if (!items.empty()) {
      check(
          cudaMemcpyAsync(data_, items.data(), items.size_bytes(), cudaMemcpyHostToDevice, stream),
          "copying to scratch memory");
    }
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    if (is_pooled_) {
      cudaFreeAsync(data_, stream_);
    } else if (data_ != nullptr) {
      cudaFree(data_);  // It waits for the GPU's work.
    }
  }

  /// Null if there are no items.
  T* data() const { return data_; }

 private:
  Stream stream_;
  T* data_ = nullptr;
  bool is_pooled_ = false;
};

/// Items on the device, once the stream's work has run.
template <typename T>
void read_back(const T* items, std::span<T> to, Stream stream) {
  check(cudaMemcpyAsync(to.data(), items, to.size_bytes(), cudaMemcpyDeviceToHost, stream),
        "cudaMemcpyAsync from the GPU");
  synchronize(stream);
}

template <typename T>
T read_back(const T* item, Stream stream) {
  T copy{};
  read_back(item, {&copy, 1}, stream);
  return copy;
}

}  // namespace samebits::cuda
