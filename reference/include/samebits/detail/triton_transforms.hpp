#pragma once

// The parameters of Triton's and FlagGems' transforms.

#include <cstdint>

#include "samebits/detail/transform_traits.hpp"
#include "samebits/dtype.hpp"

namespace samebits::detail {

/// How a Triton release turns a word into a float.
enum class UniformRule : std::uint8_t {
  /// The low 23 bits as a fraction.
  mantissa,
  /// The folded word times 2^-31, which can round to 1.
  folded_to_one,
  /// The folded word times a scale that keeps it below 1. The only rule for 64-bit words.
  folded,
  /// 1 less cuRAND's uniform, as in Inductor's align_random_eager. Both 0 and 1 can occur.
  curand_complement,
};

template <typename Word>
struct TritonUniform : Maps<Word, float> {
  static constexpr TransformTraits kTraits{Variate::triton_uniform, Tolerance::none, {}};
  UniformRule rule = UniformRule::folded;
};

template <typename Word>
struct TritonNormal : Maps<Word, float> {
  static constexpr TransformTraits kTraits{
      Variate::triton_pair,
      Tolerance::interval,
      {"box_muller.radius.uint32", "box_muller.cos.uint32", "box_muller.sin.uint32"}};
  UniformRule rule = UniformRule::folded;
  /// As in Triton 1.x: the special function unit's logarithm, sine and cosine, and the IEEE root.
  bool approximate = false;
};

struct FlagGemsCauchy : Maps<std::uint32_t, float> {
  static constexpr TransformTraits kTraits{
      Variate::triton_uniform, Tolerance::interval, {"cauchy.uint32"}};
  static constexpr UniformRule rule = UniformRule::folded;
  float median = 0;
  float sigma = 1;
};

/// Triton's uniform, scaled. Nothing keeps it from rounding up to `low + range`.
struct FlagGemsUniform : Maps<std::uint32_t, float> {
  static constexpr TransformTraits kTraits{Variate::triton_uniform, Tolerance::interval, {}};
  static constexpr UniformRule rule = UniformRule::folded;
  float low = 0;
  float range = 1;
};

/// What dropout keeps: 1 where Triton's uniform is above `p`, else 0.
struct FlagGemsMask : Maps<std::uint32_t, std::uint32_t, float> {
  static constexpr TransformTraits kTraits{Variate::triton_uniform, Tolerance::none, {}};
  static constexpr UniformRule rule = UniformRule::folded;
  float p = 0;
};

/// 1 where Triton's uniform is below the element's own probability, else 0.
struct FlagGemsBernoulliTensor : Maps<std::uint32_t, float> {
  static constexpr TransformTraits kTraits{Variate::triton_uniform, Tolerance::none, {}};
  static constexpr UniformRule rule = UniformRule::folded;
  static constexpr std::size_t kInputs = 1;
  static constexpr TritonUniform<std::uint32_t> variates{};
  DType dtype = DType::float32;
};

/// x·factor + shift where the mask keeps an element.
template <typename Real>
struct FlagGemsDropout : Maps<std::uint32_t, Real, float> {
  static constexpr TransformTraits kTraits{Variate::triton_uniform, Tolerance::none, {}};
  static constexpr UniformRule rule = UniformRule::folded;
  static constexpr std::size_t kInputs = 1;
  DType dtype = dtype_of<Real>;
  FlagGemsMask variates;
  float factor = 1;
  /// Adding -0 changes nothing, not even a zero's sign.
  float shift = -0.0F;
  /// Alpha dropout gives `dropped` in place of x·0.
  bool is_alpha = false;
  float dropped = 0;
};

/// Box-Muller pairs whose sine and cosine are Taylor polynomials, which are up to 0.002 off.
struct FlagGemsRandn : Maps<std::uint32_t, float> {
  static constexpr TransformTraits kTraits{
      Variate::triton_pair, Tolerance::interval, {"box_muller.radius.uint32"}};
  static constexpr UniformRule rule = UniformRule::folded;
};

/// Those, rounded to the dtype and then scaled. The parameters are float32 in every dtype.
template <typename Real>
struct FlagGemsNormal : Maps<std::uint32_t, Real> {
  static constexpr TransformTraits kTraits = FlagGemsRandn::kTraits;
  static constexpr UniformRule rule = UniformRule::folded;
  float mean = 0;
  float std = 1;
  DType dtype = dtype_of<Real>;
};

/// The inputs are each element's mean and standard deviation.
template <typename Real>
struct FlagGemsNormalTensor : Maps<std::uint32_t, Real, float> {
  static constexpr TransformTraits kTraits{Variate::triton_pair, Tolerance::none,
                                           FlagGemsRandn::kTraits.primitives};
  static constexpr UniformRule rule = UniformRule::folded;
  static constexpr std::size_t kInputs = 2;
  static constexpr FlagGemsRandn variates{};
};

struct FlagGemsLogNormal : Maps<std::uint32_t, float> {
  static constexpr TransformTraits kTraits{
      Variate::triton_pair, Tolerance::interval, {"box_muller.radius.uint32", "math.exp.float32"}};
  static constexpr UniformRule rule = UniformRule::folded;
  float mean = 0;
  float std = 1;
};

/// -scale·log(u), where the logarithm is four terms of its series, and up to 0.11 off.
struct FlagGemsExponential : Maps<std::uint32_t, float> {
  static constexpr TransformTraits kTraits{Variate::triton_uniform, Tolerance::interval, {}};
  static constexpr UniformRule rule = UniformRule::folded;
  float scale = 1;
  /// Half the dtype's epsilon. It stands for -log(u) of any u so near to 1.
  float least = 0x1p-24F;
};

/// ceil(log(u) / log(1 - p)), which is infinite at u = 0.
struct FlagGemsGeometric : Maps<std::uint32_t, float> {
  static constexpr TransformTraits kTraits{
      Variate::triton_uniform, Tolerance::interval, {"math.log.float32", "math.fdiv.float32"}};
  static constexpr UniformRule rule = UniformRule::folded;
  float p = 0;
};

/// u·high, cut to an int32.
template <typename Value>
struct FlagGemsRandintLike : Maps<std::uint32_t, Value, float> {
  static constexpr TransformTraits kTraits{Variate::triton_uniform, Tolerance::none, {}};
  static constexpr UniformRule rule = UniformRule::folded;
  float high = 1;
};

}  // namespace samebits::detail
