#include "samebits/cuda/detail/resident.hpp"

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <array>
#include <limits>

#include "launch.cuh"
#include "samebits/detail/visit_bits.hpp"
#include "scratch.cuh"

namespace samebits::cuda {
namespace {

using Count = unsigned long long;

template <typename Bits>
__global__ void operands_kernel(Bits* operands, detail::sweep::Draw draw, int arity,
                                std::uint64_t first, std::int64_t count) {
  for (const std::int64_t i : GridStride(count)) {
    const auto tuple = sweep_tuple(draw, 8 * sizeof(Bits), arity, first + i);
    for (int n = 0; n < arity; ++n) {
      const std::uint64_t later = n == 1 ? tuple.b : tuple.c;
      operands[n * count + i] = static_cast<Bits>(n == 0 ? tuple.a : later);
    }
  }
}

template <typename Bits>
__global__ void digest_kernel(const Bits* results, std::uint64_t first, std::int64_t count,
                              Count* digest) {
  Count sum = 0;
  for (const std::int64_t i : GridStride(count)) {
    sum += detail::digest_term(first + i, results[i]);
  }
  for (int distance = warpSize / 2; distance > 0; distance /= 2) {
    sum += __shfl_down_sync(~0U, sum, distance);
  }
  if (threadIdx.x % warpSize == 0) {
    atomicAdd(digest, sum);
  }
}

template <typename T>
__device__ T stored_at(const Resident& values, std::int64_t i) {
  return reinterpret_cast<const T*>(values.data)[i];
}

__device__ double number_at(const Resident& values, std::int64_t i) {
  switch (values.dtype) {
    case DType::int8:
      return stored_at<std::int8_t>(values, i);
    case DType::boolean:
    case DType::uint8:
      return stored_at<std::uint8_t>(values, i);
    case DType::int16:
      return stored_at<std::int16_t>(values, i);
    case DType::uint16:
      return stored_at<std::uint16_t>(values, i);
    case DType::int32:
      return stored_at<std::int32_t>(values, i);
    case DType::uint32:
      return stored_at<std::uint32_t>(values, i);
    case DType::int64:
      return static_cast<double>(stored_at<std::int64_t>(values, i));
    case DType::uint64:
      return static_cast<double>(stored_at<std::uint64_t>(values, i));
    case DType::float16:
      return __half2float(stored_at<__half>(values, i));
    case DType::bfloat16:
      return __bfloat162float(stored_at<__nv_bfloat16>(values, i));
    case DType::float32:
      return stored_at<float>(values, i);
    default:
      return stored_at<double>(values, i);
  }
}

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

__global__ void tally_kernel(Resident values, std::span<const double> edges, Count* counts,
                             double* extremes) {
  double least = std::numeric_limits<double>::infinity();
  double most = -least;
  for (const std::int64_t i : GridStride(values.count)) {
    const double value = number_at(values, i);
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

__global__ void fetch_kernel(Resident values, std::span<const double> edges,
                             const std::uint8_t* wanted, double* fetched, Count* end) {
  for (const std::int64_t i : GridStride(values.count)) {
    const double value = number_at(values, i);
    if (!isnan(value) && wanted[bin_of(value, edges)] != 0) {
      fetched[atomicAdd(end, 1)] = value;
    }
  }
}

/// A copy on the GPU of an array.
template <typename T>
std::vector<T> all_of(const Scratch<T>& scratch, std::size_t count) {
  std::vector<T> items(count);
  read_back<T>(scratch.data(), items, nullptr);
  return items;
}

}  // namespace

void set_bytes(std::byte* first, std::size_t count, std::byte value) {
  check(cudaMemsetAsync(first, std::to_integer<int>(value), count), "cudaMemsetAsync");
}

void write_operands(std::byte* words, std::size_t word_size, detail::sweep::Draw draw, int arity,
                    std::uint64_t first, std::int64_t count) {
  detail::visit_bits(word_size, [&]<typename Bits>(Bits) {
    launch("sweep operands", operands_kernel<Bits>, count, nullptr, reinterpret_cast<Bits*>(words),
           draw, arity, first, count);
  });
}

void add_digest(const std::byte* words, std::size_t word_size, std::uint64_t first,
                std::int64_t count, std::byte* sum) {
  detail::visit_bits(word_size, [&]<typename Bits>(Bits) {
    launch("digest", digest_kernel<Bits>, count, nullptr, reinterpret_cast<const Bits*>(words),
           first, count, reinterpret_cast<Count*>(sum));
  });
}

Tally tally(const Resident& values, std::span<const double> edges) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const Scratch<double> own_edges(edges, nullptr);
  const Scratch<Count> counts(std::vector<Count>(edges.size(), 0), nullptr);
  const Scratch<double> extremes(std::array{kInfinity, -kInfinity}, nullptr);
  launch("tally", tally_kernel, values.count, nullptr, values, {own_edges.data(), edges.size()},
         counts.data(), extremes.data());
  const std::vector<Count> found = all_of(counts, edges.size());
  const std::vector<double> ends = all_of(extremes, 2);
  return {{found.begin(), found.end()}, ends[0], ends[1]};
}

std::vector<double> fetch(const Resident& values, std::span<const double> edges,
                          std::span<const std::uint8_t> wanted, std::uint64_t count) {
  const Scratch<double> own_edges(edges, nullptr);
  const Scratch<std::uint8_t> own_wanted(wanted, nullptr);
  const Scratch<double> fetched(count, nullptr);
  const Scratch<Count> end(std::array<Count, 1>{}, nullptr);
  launch("fetch", fetch_kernel, values.count, nullptr, values, {own_edges.data(), edges.size()},
         own_wanted.data(), fetched.data(), end.data());
  return all_of(fetched, count);
}

}  // namespace samebits::cuda
