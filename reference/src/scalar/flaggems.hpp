#pragma once

// The transforms of FlagGems' operators (5.3.4), as Triton 3.6 compiles them. Each rounding is the
// GPU's: do not reorder, fuse or split any.

#include <array>
#include <cstdint>

#include "samebits/detail/plan.hpp"
#include "scalar/arithmetic.hpp"
#include "scalar/math_constants.hpp"
#include "scalar/sfu.hpp"
#include "scalar/stream.hpp"
#include "scalar/torch_operators.hpp"
#include "scalar/triton.hpp"

namespace samebits::scalar {

/// Taylor's series in x², highest first: of sin(x) / x, and of cos(x).
inline constexpr std::array kTaylorSine{-1.0F / 39916800.0F, 1.0F / 362880, -1.0F / 5040,
                                        1.0F / 120,          -1.0F / 6,     1.0F};
inline constexpr std::array kTaylorCosine{-1.0F / 3628800, 1.0F / 40320, -1.0F / 720,
                                          1.0F / 24,       -0.5F,        1.0F};
/// Taylor's series of log(1 + x) / x.
inline constexpr std::array kTaylorLog{-0.25F, 1.0F / 3, -0.5F, 1.0F};

/// The counter of a block, by a rule that repeats them.
inline std::uint64_t repeated_counter(const detail::Layout& layout, std::uint64_t block) {
  const std::uint64_t lane = block & (layout.lanes - 1);  // A power of two.
  const std::uint64_t paired = ((block + layout.lanes) >> 1 & ~(layout.lanes - 1)) + lane;
  return layout.offset + (layout.rule == detail::CounterRule::one_step ? lane : 4 * paired);
}

/// The block of a counter whose high words are 0.
inline Block<std::uint32_t> flaggems_block(std::uint64_t seed, std::uint32_t low,
                                           std::uint32_t high) {
  return philox<std::uint32_t>({low, high, 0, 0}, key_of<std::uint32_t>(seed));
}

/// high_precision_fast_sin_cos of 2πu.
inline float taylor_turn(float u, bool is_sine) {
  const float angle = u * kTwoPi;
  const float x = fma(floor(fma(angle, sfu::kTurnsPerRadian, 0.5F)), -kTwoPi, angle);
  return is_sine ? x * polynomial(kTaylorSine, x * x) : polynomial(kTaylorCosine, x * x);
}

/// pair_uniform_to_normal_fast.
inline float output(const detail::FlagGemsRandn& /*randn*/, const Block<std::uint32_t>& block,
                    unsigned j) {
  return box_muller_radius(uint_to_uniform_float(block[j & 2])) *
         taylor_turn(uint_to_uniform_float(block[j | 1]), j % 2 == 1);
}

/// normal_, which is two kernels.
template <typename Real>
Real output(const detail::FlagGemsNormal<Real>& normal, const Block<std::uint32_t>& block,
            unsigned j) {
  const Real z = narrowed(output(detail::FlagGemsRandn{}, block, j), normal.dtype);
  return fma(z, Real{normal.std}, Real{normal.mean});
}

/// normal_tensor_tensor: a normal, then transform_func_tensor_tensor.
template <typename Real>
Real output(const detail::FlagGemsNormalTensor<Real>& normal, const Block<std::uint32_t>& block,
            unsigned j, double mean, double std) {
  const Real z = output(normal.variates, block, j);
  const auto shift = static_cast<Real>(mean);
  return with_gpu_nan(fma(z, static_cast<Real>(std), shift), shift);
}

/// log_normal_kernel.
inline float output(const detail::FlagGemsLogNormal& log_normal, const Block<std::uint32_t>& block,
                    unsigned j) {
  return scalar::exp(
      fma(output(detail::FlagGemsRandn{}, block, j), log_normal.std, log_normal.mean));
}

/// transform_exponential_f32_fast.
inline float output(const detail::FlagGemsExponential& exponential,
                    const Block<std::uint32_t>& block, unsigned j) {
  const float u = uint_to_uniform_float(block[j]);
  const std::uint32_t bits = bits_of(max(u, 0x1p-126F));
  const float fraction = static_cast<float>(bits & kFractionMask) * 0x1p-23F;
  const float logarithm =
      fma(static_cast<float>(bits >> 23) - 127, kLn2, fraction * polynomial(kTaylorLog, fraction));
  return exponential.scale * (u >= 1 - exponential.least ? exponential.least : -logarithm);
}

/// geometric_kernel.
inline float output(const detail::FlagGemsGeometric& geometric, const Block<std::uint32_t>& block,
                    unsigned j) {
  return gpu::ceil(
      gpu::fdiv(scalar::log(uint_to_uniform_float(block[j])), scalar::log(1 - geometric.p)));
}

/// randint_like's kernel. The GPU's conversion saturates.
template <typename Value>
Value output(const detail::FlagGemsRandintLike<Value>& randint, const Block<std::uint32_t>& block,
             unsigned j) {
  const float scaled = uint_to_uniform_float(block[j]) * randint.high;
  return static_cast<Value>(scaled < 0x1p31F ? static_cast<std::int32_t>(scaled) : INT32_MAX);
}

/// bernoulli_kernel of ops/bernoulli.py.
inline float output(const detail::FlagGemsBernoulliTensor& bernoulli,
                    const Block<std::uint32_t>& block, unsigned j, double p) {
  return uint_to_uniform_float(block[j]) < held<float>(p, bernoulli.dtype) ? 1 : 0;
}

/// alpha_dropout_forward_kernel and apply_feature_mask_kernel.
template <typename Real>
Real output(const detail::FlagGemsDropout<Real>& dropout, const Block<std::uint32_t>& block,
            unsigned j, double element) {
  const bool is_kept = output(dropout.variates, block, j) == 1;
  if (!is_kept && dropout.is_alpha) {
    return dropout.dropped;
  }
  const Real x = held<Real>(element, dropout.dtype);
  return with_gpu_nan(fma(x, Real{is_kept ? dropout.factor : 0}, Real{dropout.shift}), x);
}

}  // namespace samebits::scalar
