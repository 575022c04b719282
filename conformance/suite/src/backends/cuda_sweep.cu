// Three kernels that meet only in memory, so that the one under test is the very one that
// cuda::evaluate gives every caller.

#include "backends/cuda_sweep.hpp"

#include <span>
#include <vector>

#include "launch.cuh"
#include "samebits/cuda/primitive.hpp"
#include "sweep/inputs.hpp"

namespace samebits::conformance {
namespace {

using cuda::GridStride;
/// As atomicAdd names 64 bits.
using Sum = unsigned long long;

/// Operand n of all elements lies before operand n + 1.
template <typename Bits>
__global__ void operands_kernel(Bits* operands, Draw draw, int arity, std::uint64_t first,
                                std::int64_t count) {
  for (const std::int64_t i : GridStride(count)) {
    const Tuple tuple = sweep_tuple(draw, 8 * sizeof(Bits), arity, first + i);
    for (int n = 0; n < arity; ++n) {
      const std::uint64_t later = n == 1 ? tuple.b : tuple.c;
      operands[n * count + i] = static_cast<Bits>(n == 0 ? tuple.a : later);
    }
  }
}

template <typename Bits>
__global__ void digest_kernel(const Bits* results, std::uint64_t first, std::int64_t count,
                              Sum* digest) {
  Sum sum = 0;
  for (const std::int64_t i : GridStride(count)) {
    sum += digest_term(first + i, results[i]);
  }
  for (int distance = warpSize / 2; distance > 0; distance /= 2) {
    sum += __shfl_down_sync(~0U, sum, distance);
  }
  if (threadIdx.x % warpSize == 0) {
    atomicAdd(digest, sum);
  }
}

const cuda::Buffer& with_room(std::optional<cuda::Buffer>& buffer, std::size_t size) {
  return buffer && buffer->size() >= size ? *buffer : buffer.emplace(size);
}

}  // namespace

void add_digest(const std::byte* words, std::size_t word_size, std::uint64_t first,
                std::uint64_t count, std::byte* sum) {
  const auto signed_count = static_cast<std::int64_t>(count);
  detail::visit_bits(word_size, [&](auto bits) {
    using Bits = decltype(bits);
    cuda::launch("digest", digest_kernel<Bits>, signed_count, nullptr,
                 reinterpret_cast<const Bits*>(words), first, signed_count,
                 reinterpret_cast<Sum*>(sum));
  });
}

std::uint64_t GpuSweeper::digest(const DigestRequest& request) {
  const Primitive& primitive = request.primitive;
  const Draw draw = draw_of(primitive);
  const auto count = static_cast<std::int64_t>(request.count);
  const std::size_t operand_bytes = request.count * size_of(primitive.operand_dtype);
  const std::size_t result_bytes = request.count * size_of(primitive.result_dtype);

  const std::scoped_lock lock(mutex_);
  std::byte* const operands = with_room(operands_, primitive.operands * operand_bytes).data();
  // The sum lies before the results, and starts as 0. They start as poison.
  const cuda::Buffer& answer = with_room(answer_, sizeof(Sum) + result_bytes);
  std::byte* const sum = answer.data();
  std::byte* const results = sum + sizeof(Sum);
  cuda::check(cudaMemsetAsync(sum, 0, sizeof(Sum)), "cudaMemsetAsync");
  cuda::check(cudaMemsetAsync(results, std::to_integer<int>(Output::kPoison), result_bytes),
              "cudaMemsetAsync");

  detail::visit_bits(size_of(primitive.operand_dtype), [&](auto bits) {
    using Bits = decltype(bits);
    cuda::launch("sweep operands", operands_kernel<Bits>, count, nullptr,
                 reinterpret_cast<Bits*>(operands), draw, static_cast<int>(primitive.operands),
                 request.first, count);
  });
  std::vector<ConstView> views;
  views.reserve(primitive.operands);
  for (std::size_t n = 0; n < primitive.operands; ++n) {
    views.emplace_back(operands + n * operand_bytes, primitive.operand_dtype, Dims{count});
  }
  cuda::evaluate(primitive.name, views, {View(results, primitive.result_dtype, Dims{count})},
                 nullptr);
  add_digest(results, size_of(primitive.result_dtype), request.first, request.count, sum);
  std::uint64_t digest = 0;
  answer.download(std::as_writable_bytes(std::span(&digest, 1)));
  return digest;
}

}  // namespace samebits::conformance
