#pragma once

// The transforms of Triton and FlagGems on CUDA's own functions, with upstream's decimal constants.
// `output(transform, block, j)` is a block's j-th value. The `_rn` intrinsics keep the compiler
// from fusing what Triton does not fuse.

#include <cstdint>

#include "math.cuh"
#include "philox.cuh"
#include "samebits/detail/transform.hpp"
#include "sfu.cuh"

namespace samebits::cuda {

/// Triton's uint_to_uniform_float (1.1 to 3.6, by `rule`), in [0, 1).
__device__ inline float uint_to_uniform_float(
    std::uint32_t word, detail::UniformRule rule = detail::UniformRule::folded) {
  if (rule == detail::UniformRule::mantissa) {
    return __fsub_rn(__uint_as_float((word & 0x7FFFFF) | 127U << 23), 1);
  }
  if (rule == detail::UniformRule::curand_complement) {
    return __fsub_rn(1, __fmaf_rn(__uint2float_rn(word), 0x1p-32F, 0x1p-33F));
  }
  const auto x = static_cast<std::int32_t>(word);
  return __fmul_rn(__int2float_rn(x < 0 ? ~x : x),
                   rule == detail::UniformRule::folded ? 4.6566127342e-10F : 4.656613e-10F);
}

__device__ inline float uint_to_uniform_float(
    std::uint64_t word, detail::UniformRule /*rule*/ = detail::UniformRule::folded) {
  const auto x = static_cast<std::int64_t>(word);
  return __fmul_rn(__ll2float_rn(x < 0 ? ~x : x), 1.0842020432385337e-19F);
}

/// The radius of Triton's pair_uniform_to_normal (3.6, or 1.x if `approximate`).
__device__ inline float box_muller_radius(float u, bool approximate = false) {
  u = fmaxf(1.0e-7F, u);
  if (approximate) {
    return __fsqrt_rn(__fmul_rn(-2, __fmul_rn(sfu::lg2(u), 0.6931471805599453F)));
  }
  return sfu::sqrt(__fmul_rn(-2, logf(u)));
}

__device__ inline float box_muller_angle(float u) { return __fmul_rn(6.283185307179586F, u); }

__device__ inline float box_muller_cos(float u, bool approximate = false) {
  return approximate ? sfu::cos(box_muller_angle(u)) : cosf(box_muller_angle(u));
}

__device__ inline float box_muller_sin(float u, bool approximate = false) {
  return approximate ? sfu::sin(box_muller_angle(u)) : sinf(box_muller_angle(u));
}

__device__ inline float cauchy_angle(float u) {
  u = fminf(static_cast<float>(1.0 - 1.0e-7), fmaxf(1.0e-7F, u));
  return __fmul_rn(3.14159265358979323846F, __fsub_rn(u, 0.5F));
}

/// FlagGems' uniform_to_cauchy, as Triton 3.6 compiles it.
__device__ inline float uniform_to_cauchy(float u, float median, float sigma) {
  const float angle = cauchy_angle(u);
  return __fmaf_rn(sigma, math::fdiv(sinf(angle), cosf(angle)), median);
}

template <typename Word>
__device__ Word output(const detail::Bits<Word>& /*bits*/, const Words<Word>& block, unsigned j) {
  return block[j];
}

template <typename Word>
__device__ float output(const detail::TritonUniform<Word>& uniform, const Words<Word>& block,
                        unsigned j) {
  return uint_to_uniform_float(block[j], uniform.rule);
}

template <typename Word>
__device__ float output(const detail::TritonNormal<Word>& normal, const Words<Word>& block,
                        unsigned j) {
  const float u1 = uint_to_uniform_float(j < 2 ? block.x : block.z, normal.rule);
  const float u2 = uint_to_uniform_float(j < 2 ? block.y : block.w, normal.rule);
  return __fmul_rn(
      box_muller_radius(u1, normal.approximate),
      j % 2 == 0 ? box_muller_cos(u2, normal.approximate) : box_muller_sin(u2, normal.approximate));
}

__device__ inline float output(const detail::FlagGemsCauchy& cauchy,
                               const Words<std::uint32_t>& block, unsigned j) {
  return uniform_to_cauchy(uint_to_uniform_float(block[j]), cauchy.median, cauchy.sigma);
}

/// FlagGems' uniform_kernel (5.0.2).
__device__ inline float output(const detail::FlagGemsUniform& uniform,
                               const Words<std::uint32_t>& block, unsigned j) {
  return __fmaf_rn(uniform.range, uint_to_uniform_float(block[j]), uniform.low);
}

/// The mask of FlagGems' dropout_forward_kernel (5.0.2).
__device__ inline std::uint32_t output(const detail::FlagGemsMask& mask,
                                       const Words<std::uint32_t>& block, unsigned j) {
  return uint_to_uniform_float(block[j]) > mask.p ? 1 : 0;
}

}  // namespace samebits::cuda
