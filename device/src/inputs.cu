#include "inputs.cuh"

#include <algorithm>
#include <array>
#include <stdexcept>
#include <string>

#include "box.cuh"
#include "launch.cuh"
#include "samebits/detail/inputs.hpp"
#include "scratch.cuh"

namespace samebits::cuda {
namespace {

/// The least index whose element is outside the limits, and that element.
struct Outlier {
  unsigned long long index = UINT64_MAX;
  double element = 0;
};

__global__ void find_outlier(Operand input, detail::Limits limits, Box box, std::uint64_t first,
                             Outlier* outlier) {
  for (const std::int64_t number : GridStride(box.count)) {
    const std::uint64_t index = first + box.distance_of(number).in_stream;
    if (!limits.admit(input.at(index))) {
      atomicMin(&outlier->index, index);
    }
  }
}

/// Loads that a thread has in flight, which it takes to reach the speed of the memory.
constexpr int kLoads = 8;

__global__ void find_packed_outlier(const float* elements, detail::Limits limits,
                                    std::uint64_t first, std::uint64_t last, Outlier* outlier) {
  const std::uint64_t start =
      first + std::uint64_t{blockIdx.x} * kLoads * kBlockThreads + threadIdx.x;
  unsigned long long least = UINT64_MAX;
#pragma unroll
  for (std::uint64_t k = kLoads; k-- > 0;) {
    const std::uint64_t index = std::min(start + k * kBlockThreads, last - 1);
    least = limits.admit(elements[index]) ? least : index;
  }
  if (least != UINT64_MAX) {
    atomicMin(&outlier->index, least);
  }
}

__global__ void read_outlier(Operand input, Outlier* outlier) {
  if (threadIdx.x == 0 && outlier->index != UINT64_MAX) {
    outlier->element = input.at(outlier->index);
  }
}

Outlier outlier_of(const detail::Input& input, const std::vector<detail::Region>& regions,
                   Stream stream) {
  const Scratch<Outlier> outlier(std::array<Outlier, 1>{}, stream);
  Outlier* const on_gpu = outlier.data();
  const Operand operand(input);
  for (const detail::Region& region : regions) {
    const Box box(region);
    const auto first = static_cast<std::uint64_t>(region.first);
    const std::uint64_t last = first + box.count;
    if (const float* const floats = region.is_packed() ? input.packed<float>(last) : nullptr) {
      launch_grid("find_outlier", find_packed_outlier,
                  blocks_for((box.count + kLoads - 1) / kLoads), stream, floats, *input.limits,
                  first, last, on_gpu);
    } else {
      launch("find_outlier", find_outlier, box.count, stream, operand, *input.limits, box, first,
             on_gpu);
    }
  }
  launch("read_outlier", read_outlier, 1, stream, operand, on_gpu);
  return read_back(on_gpu, stream);
}

}  // namespace

Operand::Operand(const detail::Input& input)
    : data_(input.view.data()),
      dtype_(input.view.dtype()),
      rank_(static_cast<int>(input.axes.size())),
      packed_(input.packed_count()) {
  if (reinterpret_cast<std::uintptr_t>(data_) % size_of(dtype_) != 0) {
    throw std::invalid_argument("an input must be aligned to its " +
                                std::to_string(size_of(dtype_)) + " bytes");
  }
  if (input.axes.size() > axes_.size()) {
    throw std::invalid_argument("an input on the GPU may have at most " +
                                std::to_string(axes_.size()) +
                                " dimensions that its strides keep apart");
  }
  std::ranges::copy(input.axes, axes_.begin());
}

void check_inputs(const Recipe& recipe, const std::vector<detail::Region>& regions, Stream stream) {
  const std::vector<detail::Input>& inputs = detail::tensor_of(recipe).inputs;
  for (std::size_t n = 0; n < inputs.size(); ++n) {
    if (inputs[n].limits && !regions.empty()) {
      if (const Outlier outlier = outlier_of(inputs[n], regions, stream);
          outlier.index != UINT64_MAX) {
        detail::refuse_element(recipe, n, outlier.index, outlier.element);
      }
    }
  }
}

}  // namespace samebits::cuda
