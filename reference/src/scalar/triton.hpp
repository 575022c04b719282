#pragma once

// The transforms of Triton and FlagGems. `output(transform, block, j)` is a block's j-th value.

#include <cstdint>
#include <type_traits>

#include "samebits/detail/transform.hpp"
#include "samebits/philox.hpp"
#include "scalar/ieee.hpp"

namespace samebits::scalar {

/// One step below 2^-31, which would round the top words up to 1.
inline constexpr float kUniformScale = 0x1.fffffep-32F;
inline constexpr float kUniformScale64 = 0x1.fffffcp-64F;
/// 10^-7 and 1 - 10^-7, the clamps that keep the logarithm and the tangent finite.
inline constexpr float kLowestUniform = float_from(0x33D6BF95);
inline constexpr float kHighestUniform = float_from(0x3F7FFFFE);

/// Maps a word and its complement to one non-negative integer.
template <typename Word>
auto fold_sign(Word word) {
  const auto as_signed = static_cast<std::make_signed_t<Word>>(word);
  return as_signed < 0 ? ~as_signed : as_signed;
}

/// cuRAND's uniform. The product is exact, so it may be fused or not.
inline float centred_word(std::uint32_t word) {
  return static_cast<float>(word) * 0x1p-32F + 0x1p-33F;
}

/// Triton's uint_to_uniform_float (1.1 to 3.6, by `rule`), in [0, 1). 0 can occur; 1 can only under
/// `folded_to_one` and `curand_complement`.
inline float uint_to_uniform_float(std::uint32_t word,
                                   detail::UniformRule rule = detail::UniformRule::folded) {
  if (rule == detail::UniformRule::mantissa) {
    return static_cast<float>(word & kFractionMask) * 0x1p-23F;
  }
  if (rule == detail::UniformRule::curand_complement) {
    return 1 - centred_word(word);
  }
  const float scale = rule == detail::UniformRule::folded ? kUniformScale : 0x1p-31F;
  return static_cast<float>(fold_sign(word)) * scale;
}

/// Triton's uniform less 1/2, where the compiler fuses the scaling with the difference.
float centred_uniform(std::uint32_t word);
/// Triton's uint_to_uniform_float (2.2 to 3.3) on a word of Philox4x64. 0 can occur; the largest
/// result is 1 - 2^-23. There is only one rule.
float uint_to_uniform_float(std::uint64_t word,
                            detail::UniformRule rule = detail::UniformRule::folded);

/// The factors of Triton's pair_uniform_to_normal (3.6, or 1.x if `approximate`), whose pair is
/// radius(u1)·cos(u2) and radius(u1)·sin(u2). No value is beyond 5.678.
float box_muller_radius(float u, bool approximate = false);
float box_muller_cos(float u, bool approximate = false);
float box_muller_sin(float u, bool approximate = false);

/// FlagGems' uniform_to_cauchy as Triton 3.6 compiles it: the quotient is a product with the
/// approximate reciprocal, and the scaling is fused.
float uniform_to_cauchy(float u, float median, float sigma);

template <typename Word>
Word output(const detail::Bits<Word>& /*bits*/, const Block<Word>& block, unsigned j) {
  return block[j];
}

template <typename Word>
float output(const detail::TritonUniform<Word>& uniform, const Block<Word>& block, unsigned j) {
  return uint_to_uniform_float(block[j], uniform.rule);
}

template <typename Word>
float output(const detail::TritonNormal<Word>& normal, const Block<Word>& block, unsigned j) {
  const float u1 = uint_to_uniform_float(block[j & 2], normal.rule);
  const float u2 = uint_to_uniform_float(block[j | 1], normal.rule);
  return box_muller_radius(u1, normal.approximate) *
         (j % 2 == 0 ? box_muller_cos : box_muller_sin)(u2, normal.approximate);
}

inline float output(const detail::FlagGemsCauchy& cauchy, const Block<std::uint32_t>& block,
                    unsigned j) {
  return uniform_to_cauchy(uint_to_uniform_float(block[j]), cauchy.median, cauchy.sigma);
}

/// FlagGems' uniform_kernel (5.0.2), whose product and sum Triton 3.6 fuses.
float output(const detail::FlagGemsUniform& uniform, const Block<std::uint32_t>& block, unsigned j);

/// The mask of FlagGems' dropout_forward_kernel (5.0.2).
inline std::uint32_t output(const detail::FlagGemsMask& mask, const Block<std::uint32_t>& block,
                            unsigned j) {
  return uint_to_uniform_float(block[j]) > mask.p ? 1 : 0;
}

}  // namespace samebits::scalar
