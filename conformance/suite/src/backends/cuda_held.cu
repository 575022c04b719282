// A recipe's values, made, digested and counted on the GPU.

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <algorithm>
#include <limits>
#include <span>
#include <vector>

#include "backends/cuda_sweep.hpp"
#include "backends/held_values.hpp"
#include "elements.hpp"
#include "launch.cuh"
#include "samebits/cuda/fill.hpp"

namespace samebits::conformance {
namespace {

using cuda::GridStride;
/// As the atomic functions name 64 bits.
using Count = unsigned long long;

/// Values of one dtype, in device memory.
struct Parts {
  const std::byte* data;
  DType dtype;
  std::int64_t count;

  __device__ double operator[](std::int64_t i) const {
    switch (dtype) {
      case DType::int8:
        return at<std::int8_t>(i);
      case DType::boolean:
      case DType::uint8:
        return at<std::uint8_t>(i);
      case DType::int16:
        return at<std::int16_t>(i);
      case DType::uint16:
        return at<std::uint16_t>(i);
      case DType::int32:
        return at<std::int32_t>(i);
      case DType::uint32:
        return at<std::uint32_t>(i);
      case DType::int64:
        return static_cast<double>(at<std::int64_t>(i));
      case DType::uint64:
        return static_cast<double>(at<std::uint64_t>(i));
      case DType::float16:
        return __half2float(at<__half>(i));
      case DType::bfloat16:
        return __bfloat162float(at<__nv_bfloat16>(i));
      case DType::float32:
        return at<float>(i);
      default:
        return at<double>(i);
    }
  }

  template <typename T>
  __device__ T at(std::int64_t i) const {
    return reinterpret_cast<const T*>(data)[i];
  }
};

__device__ std::size_t bin_of(double value, std::span<const double> edges) {
  std::size_t bin = 0;
  for (std::size_t length = edges.size(); length > 1; length -= length / 2) {
    bin += edges[bin + length / 2] <= value ? length / 2 : 0;
  }
  return bin;
}

/// Replaces `*shared` with `value` unless it is at least as far in the direction of `sign`.
__device__ void push_out(double* shared, double value, double sign) {
  auto* const bits = reinterpret_cast<Count*>(shared);
  for (Count seen = *bits;
       sign * value > sign * __longlong_as_double(static_cast<long long>(seen));) {
    seen = atomicCAS(bits, seen, static_cast<Count>(__double_as_longlong(value)));
  }
}

__global__ void tally_kernel(Parts parts, std::span<const double> edges, Count* counts,
                             double* extremes) {
  double least = std::numeric_limits<double>::infinity();
  double most = -least;
  for (const std::int64_t i : GridStride(parts.count)) {
    const double value = parts[i];
    if (!isnan(value)) {
      // A warp adds once for each bin, or a mask's two bins would keep every thread waiting.
      const std::size_t bin = bin_of(value, edges);
      const unsigned peers = __match_any_sync(__activemask(), bin);
      if (threadIdx.x % warpSize == __ffs(static_cast<int>(peers)) - 1) {
        atomicAdd(counts + bin, __popc(peers));
      }
      least = fmin(least, value);
      most = fmax(most, value);
    }
  }
  push_out(extremes, least, -1);
  push_out(extremes + 1, most, 1);
}

__global__ void fetch_kernel(Parts parts, std::span<const double> edges, const std::uint8_t* wanted,
                             double* fetched, Count* end) {
  for (const std::int64_t i : GridStride(parts.count)) {
    const double value = parts[i];
    if (!isnan(value) && wanted[bin_of(value, edges)] != 0) {
      fetched[atomicAdd(end, 1)] = value;
    }
  }
}

/// A copy on the GPU of an array.
template <typename T>
class OnGpu {
 public:
  explicit OnGpu(std::size_t size) : buffer_(size * sizeof(T)) {}
  explicit OnGpu(std::span<const T> values) : buffer_(std::as_bytes(values)) {}

  T* data() const { return reinterpret_cast<T*>(buffer_.data()); }
  std::span<const T> span() const { return {data(), buffer_.size() / sizeof(T)}; }

  std::vector<T> download() const {
    std::vector<T> values(span().size());
    buffer_.download(std::as_writable_bytes(std::span(values)));
    return values;
  }

 private:
  cuda::Buffer buffer_;
};

class GpuValues final : public HeldValues {
 public:
  explicit GpuValues(const Recipe& recipe)
      : dtype_(recipe.dtype()),
        buffer_(recipe.count() * size_of(dtype_)),
        parts_{buffer_.data(), part_dtype(dtype_), recipe.count() * parts_of(dtype_)} {
    cuda::check(
        cudaMemsetAsync(buffer_.data(), std::to_integer<int>(Output::kPoison), buffer_.size()),
        "cudaMemsetAsync");
    cuda::fill(View(buffer_.data(), dtype_, recipe.shape()), recipe, nullptr);
  }

  std::uint64_t size() const override { return parts_.count; }

  std::uint64_t digest() const override {
    const std::size_t word_size = std::min(size_of(dtype_), sizeof(std::uint64_t));
    const OnGpu<Count> sum(std::vector<Count>{0});
    add_digest(buffer_.data(), word_size, 0, buffer_.size() / word_size,
               reinterpret_cast<std::byte*>(sum.data()));
    return sum.download()[0];
  }

  stats::detail::Tally tally(std::span<const double> edges) const override {
    constexpr double kInfinity = std::numeric_limits<double>::infinity();
    const OnGpu<double> own_edges(edges);
    const OnGpu<Count> counts(std::vector<Count>(edges.size(), 0));
    const OnGpu<double> extremes(std::vector{kInfinity, -kInfinity});
    cuda::launch("tally", tally_kernel, parts_.count, nullptr, parts_, own_edges.span(),
                 counts.data(), extremes.data());
    const std::vector<Count> found = counts.download();
    const std::vector<double> ends = extremes.download();
    return {{found.begin(), found.end()}, ends[0], ends[1]};
  }

  std::vector<double> fetch(std::span<const double> edges, std::span<const std::uint8_t> wanted,
                            std::uint64_t count) const override {
    const OnGpu<double> own_edges(edges);
    const OnGpu<std::uint8_t> own_wanted(wanted);
    const OnGpu<double> fetched(count);
    const OnGpu<Count> end(std::vector<Count>{0});
    cuda::launch("fetch", fetch_kernel, parts_.count, nullptr, parts_, own_edges.span(),
                 own_wanted.data(), fetched.data(), end.data());
    return fetched.download();
  }

 private:
  DType dtype_;
  cuda::Buffer buffer_;
  Parts parts_;
};

}  // namespace

std::shared_ptr<const HeldValues> hold_on_gpu(const Recipe& recipe) {
  return std::make_shared<GpuValues>(recipe);
}

}  // namespace samebits::conformance
