#pragma once

// Inductor's transforms on CUDA's own functions. `output(transform, block, j)` is a block's j-th
// value.

#include <cstdint>
#include <limits>
#include <type_traits>

#include "triton.cuh"

namespace samebits::cuda {

template <typename Value>
__device__ Value output(const detail::InductorMask<Value>& mask, const Words<std::uint32_t>& block,
                        unsigned j) {
  const float u = uint_to_uniform_float(block[j], mask.rule);
  const bool is_set = mask.above ? u > mask.bound : u < mask.bound;
  return is_set ? 1 : 0;
}

/// u - 1/2. In float32, Triton fuses its uniform's scaling with the difference.
template <typename Real>
__device__ Real centred_uniform(std::uint32_t word, detail::UniformRule rule) {
  if (std::is_same_v<Real, float> && rule == detail::UniformRule::folded) {
    const auto x = static_cast<std::int32_t>(word);
    return __fmaf_rn(__int2float_rn(x < 0 ? ~x : x), 4.6566127342e-10F, -0.5F);
  }
  return Real{uint_to_uniform_float(word, rule)} - Real{0.5};
}

template <typename Real>
__device__ Real output(const detail::InductorQuantile<Real>& quantile,
                       const Words<std::uint32_t>& block, unsigned j) {
  using detail::InductorFormula;
  constexpr Real kHalfEpsilon = sizeof(Real) == 4 ? 0x1p-24 : 0x1p-53;
  if (quantile.formula == InductorFormula::cauchy) {
    const Real angle =
        Real(3.14159265358979323846) * centred_uniform<Real>(block[j], quantile.rule);
    return ::fma(::tan(angle), quantile.scale, quantile.shift);
  }
  const Real u = uint_to_uniform_float(block[j], quantile.rule);
  if (quantile.formula == InductorFormula::log) {
    return quantile.scale * (u >= 1 - kHalfEpsilon ? -kHalfEpsilon : ::log(u));
  }
  const Real at_zero = quantile.formula == InductorFormula::log1p_of_nonzero ? -kHalfEpsilon : 0;
  const Real scaled = quantile.scale * (u == 0 ? at_zero : ::log1p(-u));
  return quantile.formula == InductorFormula::geometric ? ::floor(scaled) + 1 : scaled;
}

__device__ inline float output(const detail::InductorLogNormal<float>& log_normal,
                               const Words<std::uint32_t>& block, unsigned j) {
  const float radius = box_muller_radius(uint_to_uniform_float(j < 2 ? block.x : block.z));
  const float u = uint_to_uniform_float(j < 2 ? block.y : block.w);
  const float direction = j % 2 == 0 ? box_muller_cos(u) : box_muller_sin(u);
  const float power = log_normal.std == 1 ? __fmaf_rn(radius, direction, log_normal.mean)
                                          : __fmaf_rn(__fmul_rn(radius, direction), log_normal.std,
                                                      log_normal.mean);
  return log_normal.approximate ? math::exp(power) : expf(power);
}

__device__ inline double output(const detail::InductorLogNormal<double>& log_normal,
                                const Words<std::uint32_t>& block, unsigned j) {
  const double normal = output(detail::TritonNormal<std::uint32_t>{}, block, j);
  return ::exp(__fma_rn(normal, log_normal.std, log_normal.mean));
}

__device__ inline std::uint64_t output(const detail::LittleEndianRandint& randint,
                                       const Words<std::uint32_t>& block, unsigned j) {
  const std::uint64_t draw =
      j == 0 ? std::uint64_t{block.y} << 32 | block.x : std::uint64_t{block.w} << 32 | block.z;
  return randint.low + (randint.range == 0 ? draw : draw % randint.range);
}

}  // namespace samebits::cuda
