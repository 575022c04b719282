#pragma once

// A recipe's inputs in device memory, as a kernel takes them.

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>
#include <vector>

#include "samebits/cuda/device.hpp"
#include "samebits/detail/plan.hpp"

namespace samebits::cuda {

class Operand {
 public:
  Operand() = default;
  /// Throws std::invalid_argument if the input is misaligned, or has too many axes.
  explicit Operand(const detail::Input& input);

  /// The element that belongs to value `index` of the stream. A NaN keeps its sign and its bits.
  __device__ double at(std::uint64_t index) const {
    const bool is_packed = index < packed_;
    std::int64_t place = is_packed ? static_cast<std::int64_t>(index) : 0;
#pragma unroll 1
    for (int dim = 0; dim < rank_ && !is_packed; ++dim) {
      const detail::Axis axis = axes_[dim];
      place += static_cast<std::int64_t>(index) / axis.step % axis.extent * axis.stride;
    }
    if (dtype_ == DType::float64) {
      return static_cast<const double*>(data_)[place];
    }
    const unsigned bits = dtype_ == DType::float32
                              ? static_cast<const unsigned*>(data_)[place]
                              : widened(static_cast<const std::uint16_t*>(data_)[place]);
    const float x = __uint_as_float(bits);
    return isnan(x)
               ? __hiloint2double(static_cast<int>(bits >> 31 << 31 | 0x7FF80000 | bits << 9 >> 12),
                                  static_cast<int>(bits << 29))
               : x;
  }

 private:
  __device__ unsigned widened(std::uint16_t narrow) const {
    const unsigned bits = narrow;
    if (dtype_ == DType::bfloat16) {
      return bits << 16;
    }
    const float x = __half2float(__ushort_as_half(narrow));
    return isnan(x) ? bits >> 15 << 31 | 0x7F800000 | bits << 22 >> 9 : __float_as_uint(x);
  }

  const void* data_ = nullptr;
  DType dtype_ = DType::float32;
  int rank_ = 0;
  /// Below this index an element's place is its index, and no slow division is needed.
  std::uint64_t packed_ = 0;
  /// As many as PyTorch's kernels take. Three operands and a Box fit a kernel's 4 KiB of arguments.
  std::array<detail::Axis, 25> axes_{};
};

/// A plan's first `kCount` inputs.
template <std::size_t kCount>
class Operands {
 public:
  explicit Operands(const detail::Tensor& tensor) {
    auto input = tensor.inputs.begin();
    for (Operand& operand : operands_) {
      operand = Operand(*input++);
    }
  }

  /// Calls `use` with the elements that belong to value `index` of the stream.
  template <typename Use>
  __device__ auto apply(std::uint64_t index, Use use) const {
    return apply(index, use, std::make_index_sequence<kCount>{});
  }

 private:
  template <typename Use, std::size_t... kInput>
  __device__ auto apply([[maybe_unused]] std::uint64_t index, Use use,
                        std::index_sequence<kInput...> /*all*/) const {
    return use(operands_[kInput].at(index)...);
  }

  std::array<Operand, kCount> operands_;
};

/// Throws std::invalid_argument if an element for the regions is outside its limits. Where an input
/// has limits, this waits for the stream.
void check_inputs(const Recipe& recipe, const std::vector<detail::Region>& regions, Stream stream);

}  // namespace samebits::cuda
