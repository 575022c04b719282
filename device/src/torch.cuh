#pragma once

// The transforms of cuRAND and PyTorch on CUDA's own functions: the approximate intrinsics for
// float and the library's for double. `output(transform, block, j)` is a block's j-th value.
// Each follows the function of cuRAND 10.4 or PyTorch 2.11 that is named at it.

#include <cstdint>
#include <limits>
#include <numbers>
#include <type_traits>

#include "philox.cuh"
#include "samebits/detail/transform.hpp"

namespace samebits::cuda {

using Words32 = Words<std::uint32_t>;

template <typename Real>
inline constexpr bool kIsFloat = std::is_same_v<Real, float>;

/// curand_uniform4 or curand_uniform2_double, in (0, 1].
template <typename Real>
__device__ Real curand_uniform(const Words32& block, unsigned j) {
  if constexpr (kIsFloat<Real>) {
    return __fmaf_rn(__uint2float_rn(block[j]), 0x1p-32F, 0x1p-33F);
  } else {
    const std::uint64_t second = block[2 * j + 1];
    return __fma_rn(__ull2double_rn(second << 21 ^ block[2 * j]), 0x1p-53, 0x1p-54);
  }
}

__device__ inline float output(const detail::CurandUniform& /*uniform*/, const Words32& block,
                               unsigned j) {
  return curand_uniform<float>(block, j);
}

__device__ inline float curand_radius(float u) { return __fsqrt_rn(-2 * logf(u)); }

__device__ inline float curand_angle(std::uint32_t word) {
  constexpr float kHalfStep = std::numbers::pi_v<float> * 0x1p-32F;
  return __fmaf_rn(__uint2float_rn(word), 2 * kHalfStep, kHalfStep);
}

/// curand_normal4 or curand_normal2_double, and transformation::normal.
template <typename Real>
__device__ Real output(const detail::CurandNormal<Real>& normal, const Words32& block, unsigned j) {
  Real radius = 0;
  Real sine = 0;
  Real cosine = 0;
  if constexpr (kIsFloat<Real>) {
    radius = curand_radius(curand_uniform<float>(block, j & 2));
    __sincosf(curand_angle(block[j | 1]), &sine, &cosine);
  } else {
    radius = __dsqrt_rn(-2 * ::log(curand_uniform<double>(block, 0)));
    sincospi(2 * curand_uniform<double>(block, 1), &sine, &cosine);
  }
  return ::fma(radius * (j % 2 == 0 ? sine : cosine), normal.std, normal.mean);
}

/// transformation::log_normal.
template <typename Real>
__device__ Real output(const detail::TorchLogNormal<Real>& log_normal, const Words32& block,
                       unsigned j) {
  const Real x = output(log_normal.normal, block, j);
  if constexpr (kIsFloat<Real>) {
    return __expf(x);
  } else {
    return ::exp(x);
  }
}

/// uniform_kernel.
template <typename Real>
__device__ Real output(const detail::TorchUniform<Real>& uniform, const Words32& block,
                       unsigned j) {
  const Real x = ::fma(uniform.range, curand_uniform<Real>(block, j), uniform.low);
  return x < uniform.high_from || x > uniform.high_to ? x : uniform.low;
}

/// transformation::cauchy.
template <typename Real>
__device__ Real output(const detail::TorchCauchy<Real>& cauchy, const Words32& block, unsigned j) {
  const Real u = curand_uniform<Real>(block, j);
  Real tangent = 0;
  if constexpr (kIsFloat<Real>) {
    constexpr float kEpsilon = std::numeric_limits<float>::epsilon();
    tangent = __tanf(std::numbers::pi_v<float> * (fminf(fmaxf(u, kEpsilon), 1 - kEpsilon) - 0.5F));
  } else {
    tangent = ::tan(__dmul_rn(std::numbers::pi, u - 0.5));
  }
  return ::fma(cauchy.sigma, tangent, cauchy.median);
}

/// transformation::exponential.
template <typename Real>
__device__ Real output(const detail::TorchExponential<Real>& exponential, const Words32& block,
                       unsigned j) {
  constexpr Real kHalfEpsilon = std::numeric_limits<Real>::epsilon() / 2;
  const Real u = curand_uniform<Real>(block, j);
  const bool is_top = u >= 1 - kHalfEpsilon;
  if constexpr (kIsFloat<Real>) {
    return __fmul_rn(__fdiv_rn(-1, exponential.rate), is_top ? -kHalfEpsilon : __logf(u));
  } else {
    return __dmul_rn(__ddiv_rn(-1, exponential.rate), is_top ? -kHalfEpsilon : ::log(u));
  }
}

/// standard_exponential of PyTorch 2.16, and its scaling.
__device__ inline float output(const detail::TorchFineExponential& exponential,
                               const Words32& block, unsigned j) {
  const auto u = curand_uniform<float>(block, j);
  const float standard = u < 0x1p-8F ? __fmul_rn(u, __fmaf_rn(u, __fmaf_rn(u, 1.0F / 3, 0.5F), 1))
                                     : -__logf(curand_uniform<float>({~block[j], 0, 0, 0}, 0));
  return __fmul_rn(__frcp_rn(exponential.rate), fmaxf(standard, exponential.least));
}

/// transformation::bernoulli.
template <typename Real, typename Value>
__device__ Value output(const detail::TorchBernoulli<Real, Value>& bernoulli, const Words32& block,
                        unsigned j) {
  return static_cast<Value>(curand_uniform<Real>(block, j) < bernoulli.p);
}

/// The dropout of memory-efficient attention.
__device__ inline std::uint32_t output(const detail::EfficientAttentionMask& mask,
                                       const Words32& block, unsigned j) {
  return curand_uniform<float>(block, j) > mask.p ? 1 : 0;
}

/// transformation::geometric.
template <typename Real, typename Value>
__device__ Value output(const detail::TorchGeometric<Real, Value>& geometric, const Words32& block,
                        unsigned j) {
  const Real u = curand_uniform<Real>(block, j);
  if constexpr (!kIsFloat<Real>) {
    return ::ceil(__ddiv_rn(::log(u), ::log1p(-geometric.p)));
  } else if constexpr (const float trials = ceilf(__fdiv_rn(__logf(u), __logf(1 - geometric.p)));
                       kIsFloat<Value>) {
    return trials;
  } else {
    return static_cast<Value>(sizeof(Value) == 8 ? __float2ll_rz(trials) : __float2int_rz(trials));
  }
}

/// transformation::uniform_int_from_to.
template <typename Draw>
__device__ std::uint64_t output(const detail::TorchRandint<Draw>& randint, const Words32& block,
                                unsigned j) {
  Draw draw = block[j];
  if constexpr (sizeof(Draw) == 8) {
    draw = (Draw{block[2 * j]} << 32) + block[2 * j + 1];
  }
  return (randint.range > 0 ? draw % randint.range : draw) + randint.low;
}

template <typename Draw, typename Real>
__device__ Real output(const detail::TorchRandintAsReal<Draw, Real>& randint, const Words32& block,
                       unsigned j) {
  return static_cast<Real>(static_cast<std::int64_t>(output(randint.integers, block, j)));
}

}  // namespace samebits::cuda
