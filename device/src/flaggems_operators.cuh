#pragma once

// FlagGems' operators (5.3.4) on CUDA's own functions, fused just where Triton 3.6 fuses.

#include <cstdint>

#include "torch_operators.cuh"
#include "triton.cuh"

namespace samebits::cuda {

/// The sine or cosine of 2πu, by six terms of its Taylor series.
__device__ inline float taylor_turn(float u, bool is_sine) {
  constexpr float kTurn = 6.283185307179586F;
  const float angle = box_muller_angle(u);
  const float x = __fmaf_rn(floorf(__fmaf_rn(angle, 1 / kTurn, 0.5F)), -kTurn, angle);
  const float square = __fmul_rn(x, x);
  float factorial = is_sine ? -39916800.0F : -3628800.0F;
  float sum = 0;
#pragma unroll
  for (int power = is_sine ? 11 : 10; power >= 0; power -= 2) {
    sum = __fmaf_rn(sum, square, __frcp_rn(factorial));
    factorial = __fdiv_rn(factorial, static_cast<float>(power * (1 - power)));
  }
  return is_sine ? __fmul_rn(x, sum) : sum;
}

__device__ inline float output(const detail::FlagGemsRandn& /*randn*/, const Words32& block,
                               unsigned j) {
  return __fmul_rn(box_muller_radius(uint_to_uniform_float(j < 2 ? block.x : block.z)),
                   taylor_turn(uint_to_uniform_float(j < 2 ? block.y : block.w), j % 2 == 1));
}

template <typename Real>
__device__ Real output(const detail::FlagGemsNormal<Real>& normal, const Words32& block,
                       unsigned j) {
  const Real z = InDType<Real>{normal.dtype}.round(output(detail::FlagGemsRandn{}, block, j));
  return ::fma(z, Real{normal.std}, Real{normal.mean});
}

template <typename Real>
__device__ Real output(const detail::FlagGemsNormalTensor<Real>& /*normal*/, const Words32& block,
                       unsigned j, double mean, double std) {
  const Real z = output(detail::FlagGemsRandn{}, block, j);
  return ::fma(z, static_cast<Real>(std), static_cast<Real>(mean));
}

__device__ inline float output(const detail::FlagGemsLogNormal& log_normal, const Words32& block,
                               unsigned j) {
  return math::exp(
      __fmaf_rn(output(detail::FlagGemsRandn{}, block, j), log_normal.std, log_normal.mean));
}

__device__ inline float output(const detail::FlagGemsExponential& exponential, const Words32& block,
                               unsigned j) {
  const float u = uint_to_uniform_float(block[j]);
  int exponent = 0;
  const float x = __fmaf_rn(frexpf(fmaxf(u, 0x1p-126F), &exponent), 2, -1);
  const float series = __fmaf_rn(__fmaf_rn(__fmaf_rn(-0.25F, x, 1.0F / 3), x, -0.5F), x, 1);
  const float logarithm =
      __fmaf_rn(static_cast<float>(exponent - 1), 0.6931471805599453F, __fmul_rn(x, series));
  return __fmul_rn(exponential.scale, u >= 1 - exponential.least ? exponential.least : -logarithm);
}

__device__ inline float output(const detail::FlagGemsGeometric& geometric, const Words32& block,
                               unsigned j) {
  return math::ceil(math::fdiv(logf(uint_to_uniform_float(block[j])), logf(1 - geometric.p)));
}

template <typename Value>
__device__ Value output(const detail::FlagGemsRandintLike<Value>& randint, const Words32& block,
                        unsigned j) {
  return static_cast<Value>(
      __float2int_rz(__fmul_rn(uint_to_uniform_float(block[j]), randint.high)));
}

__device__ inline float output(const detail::FlagGemsBernoulliTensor& bernoulli,
                               const Words32& block, unsigned j, double p) {
  return uint_to_uniform_float(block[j]) < InDType<float>{bernoulli.dtype}.load(p) ? 1 : 0;
}

template <typename Real>
__device__ Real output(const detail::FlagGemsDropout<Real>& dropout, const Words32& block,
                       unsigned j, double element) {
  const bool is_kept = output(dropout.variates, block, j) == 1;
  if (!is_kept && dropout.is_alpha) {
    return dropout.dropped;
  }
  return ::fma(InDType<Real>{dropout.dtype}.load(element), Real{is_kept ? dropout.factor : 0},
               Real{dropout.shift});
}

}  // namespace samebits::cuda
