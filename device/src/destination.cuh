#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "samebits/dtype.hpp"

namespace samebits::cuda {

/// Four neighbours in memory, which one or two instructions move.
template <typename T>
struct alignas(std::min<std::size_t>(4 * sizeof(T), 16)) Quad {
  T x, y, z, w;
};

template <typename T>
__device__ bool starts_a_quad(const T* first) {
  return reinterpret_cast<std::uintptr_t>(first) % alignof(Quad<T>) == 0;
}

/// Device memory for values of one dtype.
struct Destination {
  std::byte* data;
  DType dtype;
  int size;

  /// This memory, counting from value `index`.
  Destination from(std::int64_t index) const { return {data + index * size, dtype, size}; }

  /// Calls `use` with `data` as a pointer to what a Value is stored as. A cast to that type rounds
  /// a float to nearest, and keeps an integer's low bytes.
  template <typename Value, typename Use>
  __device__ void visit(Use use) const {
    if constexpr (std::is_same_v<Value, double>) {
      use(as<double>());
    } else if constexpr (std::is_same_v<Value, float>) {
      visit_floats(use);
    } else {
      visit_integers(use);
    }
  }

  template <typename Value>
  __device__ void store(std::int64_t index, Value value) const {
    if (size == sizeof value) {
      as<Value>()[index] = value;
    } else {
      store_converted(*this, index, value);
    }
  }

 private:
  /// A NaN keeps its sign and its leading bits, which a cast to 16 bits would lose. It is out of
  /// line, or it would be compiled again for every transform.
  template <typename Value>
  __device__ __noinline__ static void store_converted(Destination out, std::int64_t index,
                                                      Value value) {
    if constexpr (std::is_same_v<Value, float>) {
      if (out.size == 2 && isnan(value)) {
        const unsigned bits = __float_as_uint(value);
        out.as<std::uint16_t>()[index] =
            out.dtype == DType::float16 ? (bits >> 31 << 15) | (bits << 4 >> 17) : bits >> 16;
        return;
      }
    }
    out.visit<Value>([&]<typename T>(T* elements) { elements[index] = static_cast<T>(value); });
  }

  template <typename T>
  __device__ T* as() const {
    return reinterpret_cast<T*>(data);
  }

  template <typename Use>
  __device__ void visit_floats(Use use) const {
    if (size == 4) {
      use(as<float>());
    } else if (size == 8) {
      use(as<double>());
    } else if (dtype == DType::float16) {
      use(as<__half>());
    } else {
      use(as<__nv_bfloat16>());
    }
  }

  template <typename Use>
  __device__ void visit_integers(Use use) const {
    if (size == 4) {
      use(as<std::uint32_t>());
    } else if (size == 8) {
      use(as<std::uint64_t>());
    } else if (size == 2) {
      use(as<std::uint16_t>());
    } else {
      use(as<std::uint8_t>());
    }
  }
};

}  // namespace samebits::cuda
