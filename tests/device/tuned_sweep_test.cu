// The tuned transforms against the plain ones, which call CUDA's own functions, on all 2^32 words.

#include <cstdint>
#include <span>

#include "gpu_test.hpp"
#include "launch.cuh"
#include "tuned.cuh"

namespace samebits::cuda {
namespace {

using GpuTunedSweep = GpuTest;
/// As atomicAdd names 64 bits.
using Count = unsigned long long;

template <typename Agrees>
__global__ void sweep_kernel(Agrees agrees, Count* total) {
  Count count = 0;
  for (const std::int64_t word : GridStride(std::int64_t{1} << 32)) {
    count += agrees(static_cast<std::uint32_t>(word)) ? 1 : 0;
  }
  atomicAdd(total, count);
}

/// It counts the words that agree, so a kernel that did not run cannot pass.
template <typename Agrees>
Count disagreements(Agrees agrees) {
  Count count = 0;
  const std::span bytes = std::as_writable_bytes(std::span(&count, 1));
  const Buffer total(bytes);
  launch_grid("the sweep", sweep_kernel<Agrees>, kMaxBlocks, nullptr, agrees,
              reinterpret_cast<Count*>(total.data()));
  total.download(bytes);
  return (Count{1} << 32) - count;
}

__device__ bool same(float a, float b) { return __float_as_uint(a) == __float_as_uint(b); }

// Box-Muller's factors, each by itself, since rounding their product could hide a difference.

struct TritonRadius {
  __device__ bool operator()(std::uint32_t word) const {
    const float u = uint_to_uniform_float(word);
    return same(tuned::approximate_radius(u), box_muller_radius(u));
  }
};

struct TritonAngle {
  __device__ bool operator()(std::uint32_t word) const {
    const float u = uint_to_uniform_float(word);
    const tuned::SineCosine point = tuned::on_circle(1, u);
    return same(point.sine, box_muller_sin(u)) && same(point.cosine, box_muller_cos(u));
  }
};

struct CurandRadius {
  __device__ bool operator()(std::uint32_t word) const {
    const auto u = curand_uniform<float>({word, 0, 0, 0}, 0);
    return same(tuned::rounded_radius(u), curand_radius(u));
  }
};

TEST_F(GpuTunedSweep, FactorsAgreeOnEveryWord) {
  EXPECT_EQ(disagreements(TritonRadius{}), 0);
  EXPECT_EQ(disagreements(TritonAngle{}), 0);
  EXPECT_EQ(disagreements(CurandRadius{}), 0);
}

template <typename Transform>
struct WholeBlock {
  Transform transform;

  __device__ bool operator()(std::uint32_t word) const {
    // The factors are odd, so each of the four places sees every word.
    const Words32 block{word, word * 0x9E3779B9, word * 0x85EBCA6B, word * 0xC2B2AE35};
    const std::array<float, 4> values = tuned::outputs(transform, block);
    bool agrees = true;
    for (unsigned j = 0; j < 4; ++j) {
      agrees = agrees && same(values[j], output(transform, block, j));
    }
    return agrees;
  }
};

template <typename Transform>
Count wrong_blocks(Transform transform) {
  return disagreements(WholeBlock<Transform>{transform});
}

TEST_F(GpuTunedSweep, TransformsAgreeOnEveryWord) {
  EXPECT_EQ(wrong_blocks(detail::TritonUniform<std::uint32_t>{}), 0);
  EXPECT_EQ(wrong_blocks(detail::TritonNormal<std::uint32_t>{}), 0);
  // Adding -0 changes no bit, not even the sign of a zero.
  for (const auto& [location, scale] : {std::pair{-0.0F, 1.0F}, {-3.5F, 0.3F}}) {
    const detail::CurandNormal<float> normal{{}, location, scale};
    EXPECT_EQ(wrong_blocks(detail::FlagGemsCauchy{{}, location, scale}), 0);
    EXPECT_EQ(wrong_blocks(normal), 0);
    EXPECT_EQ(wrong_blocks(detail::TorchLogNormal<float>{{}, normal}), 0);
  }
}

/// Lacks the guard for a uniform of 1, which the top 128 words round to.
struct UnguardedRadius {
  __device__ bool operator()(std::uint32_t word) const {
    const auto u = curand_uniform<float>({word, 0, 0, 0}, 0);
    const float nan_at_one = 0 * sfu::rsqrt(tuned::minus_twice_log(u));
    return same(tuned::rounded_radius(u) + nan_at_one, curand_radius(u));
  }
};

TEST_F(GpuTunedSweep, FindsAFaultInAFewWords) {
  EXPECT_EQ(disagreements(UnguardedRadius{}), 128);
  // The tuned form has only today's scale, so it is an ulp or so from this release's.
  EXPECT_GT(
      wrong_blocks(detail::TritonUniform<std::uint32_t>{{}, detail::UniformRule::folded_to_one}),
      0);
}

}  // namespace
}  // namespace samebits::cuda
