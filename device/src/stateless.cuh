#pragma once

// The transforms of PyTorch's stateless API on CUDA's own functions. `output(transform, block, j)`
// is a block's j-th value.

#include <cstdint>

#include "philox.cuh"
#include "samebits/detail/transform.hpp"

namespace samebits::cuda {

__device__ inline float output(const detail::StatelessUniform<float>& uniform,
                               const Words<std::uint32_t>& block, unsigned j) {
  const float fraction = __uint2float_rn(block[j] << (32 - uniform.digits)) * 0x1p-32F;
  return __fmaf_rn(fraction, uniform.range, uniform.low);
}

__device__ inline double output(const detail::StatelessUniform<double>& uniform,
                                const Words<std::uint32_t>& block, unsigned j) {
  const std::uint64_t draw =
      j == 0 ? std::uint64_t{block.x} << 32 | block.y : std::uint64_t{block.z} << 32 | block.w;
  return __fma_rn(__ull2double_rn(draw << 11) * 0x1p-64, uniform.range, uniform.low);
}

__device__ inline float output(const detail::StatelessNormal<float>& normal,
                               const Words<std::uint32_t>& block, unsigned j) {
  const auto uniform = [](std::uint32_t word) {
    return __fmaf_rn(__uint2float_rn(word), 0x1p-32F, 0x1p-33F);
  };
  const float radius = __fsqrt_rn(__fmul_rn(-2, __logf(uniform(j < 2 ? block.x : block.z))));
  const float angle = __fmul_rn(6.283185307179586F, uniform(j < 2 ? block.y : block.w));
  return __fmaf_rn(__fmul_rn(radius, j % 2 == 0 ? __cosf(angle) : __sinf(angle)), normal.std,
                   normal.mean);
}

__device__ inline double output(const detail::StatelessNormal<double>& normal,
                                const Words<std::uint32_t>& block, unsigned j) {
  const auto uniform = [](double high, double low) {
    return __fma_rn(high, 0x1p-32, __fma_rn(low, 0x1p-64, 0x1p-65));
  };
  const double radius = __dsqrt_rn(-2 * ::log(uniform(block.x, block.y)));
  double sine = 0;
  double cosine = 0;
  ::sincos(__dmul_rn(6.283185307179586, uniform(block.z, block.w)), &sine, &cosine);
  return __fma_rn(__dmul_rn(radius, j == 0 ? cosine : sine), normal.std, normal.mean);
}

}  // namespace samebits::cuda
