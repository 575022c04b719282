#pragma once

// How random words become values: each transform's parameters and traits, and no arithmetic. The
// scalar form has an overload for every one, or it does not compile.

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <variant>
#include <vector>

#include "samebits/detail/one_of.hpp"
#include "samebits/detail/triton_transforms.hpp"
#include "samebits/dtype.hpp"

namespace samebits::detail {

// Inductor, which is behind torch.compile. Its uniforms and normals are float32 in every dtype.

/// 1 where the uniform is strictly on one side of `bound`, else 0.
template <typename Value>
struct InductorMask : Maps<std::uint32_t, Value, float> {
  static constexpr TransformTraits kTraits{Variate::triton_uniform, Tolerance::none, {}};
  UniformRule rule = UniformRule::folded;
  float bound = 0;
  bool above = false;
};

enum class InductorFormula : std::uint8_t {
  /// scale·log(u), with the step below 1 in place of a logarithm nearer to 0.
  log,
  /// scale·log1p(-u)
  log1p,
  /// scale·log1p(-u), with the step below 1 in place of a u of 0.
  log1p_of_nonzero,
  /// floor(scale·log1p(-u)) + 1
  geometric,
  /// scale·tan(π(u - 1/2)) + shift
  cauchy,
};

/// A distribution's quantile at the uniform u.
template <typename Real>
struct InductorQuantile : Maps<std::uint32_t, Real> {
  static constexpr TransformTraits kTraits{Variate::triton_uniform, Tolerance::interval, {}};
  UniformRule rule = UniformRule::folded;
  InductorFormula formula = InductorFormula::log;
  Real scale = 1;
  Real shift = 0;
};

template <typename Real>
struct InductorLogNormal : Maps<std::uint32_t, Real> {
  static constexpr TransformTraits kTraits{Variate::triton_pair,
                                           Tolerance::interval,
                                           {"box_muller.radius.uint32", "box_muller.cos.uint32"}};
  static constexpr UniformRule rule = UniformRule::folded;
  Real mean = 0;
  Real std = 1;
  /// In float32, Triton's own exp in place of CUDA's.
  bool approximate = false;
};

/// low + draw mod range, where a draw is two words, the first being its low half.
struct LittleEndianRandint : Maps<std::uint32_t, std::uint64_t> {
  static constexpr TransformTraits kTraits{Variate::word, Tolerance::none, {}};
  std::uint64_t low = 0;
  /// 0 stands for 2^64.
  std::uint64_t range = 0;
};

// PyTorch's stateless API.

/// The low `digits` bits of a word, or in double of two, as a fraction that is then scaled.
template <typename Real>
struct StatelessUniform : Maps<std::uint32_t, Real> {
  static constexpr TransformTraits kTraits{Variate::word, Tolerance::none, {}};
  int digits = 24;
  Real low = 0;
  Real range = 1;
};

/// Box-Muller pairs, the cosine's value first. In float the uniforms are cuRAND's.
template <typename Real>
struct StatelessNormal : Maps<std::uint32_t, Real> {
  static constexpr TransformTraits kTraits{
      sizeof(Real) == 4 ? Variate::curand_pair : Variate::word,
      sizeof(Real) == 4 ? Tolerance::interval : Tolerance::none,
      {"sfu.lg2.float32", "sfu.sin.float32", "sfu.cos.float32"}};
  Real mean = 0;
  Real std = 1;
};

// cuRAND and PyTorch.

struct CurandUniform : Maps<std::uint32_t, float> {
  static constexpr TransformTraits kTraits{Variate::curand_uniform, Tolerance::none, {}};
};

/// cuRAND's Box-Muller pairs, which are PyTorch's normals too.
template <typename Real>
struct CurandNormal : Maps<std::uint32_t, Real> {
  static constexpr TransformTraits kTraits{
      Variate::curand_pair,
      Tolerance::interval,
      {"math.log.float32", "sfu.sin.float32", "sfu.cos.float32"}};
  Real mean = 0;
  Real std = 1;
};

/// With CUDA's accurate expf, where PyTorch has the approximate one.
struct CurandLogNormal : Maps<std::uint32_t, float> {
  static constexpr TransformTraits kTraits{
      Variate::curand_pair,
      Tolerance::interval,
      {"math.log.float32", "sfu.sin.float32", "sfu.cos.float32", "cuda.exp.float32"}};
  CurandNormal<float> normal;
};

/// (word + 1) / 2^32
struct CurandShortDouble : Maps<std::uint32_t, double> {
  static constexpr TransformTraits kTraits{Variate::word, Tolerance::none, {}};
};

/// A column of Walker's alias table. A uniform that falls in it gives `own` if it is below `limit`.
struct AliasColumn {
  double limit;
  std::uint32_t own;
  std::uint32_t alias;
};

/// The host API's Poisson count of a small rate.
struct CurandAliasPoisson : Maps<std::uint32_t, std::uint32_t> {
  static constexpr TransformTraits kTraits{Variate::word, Tolerance::none, {}};
  double rate = 1;
  std::shared_ptr<const std::vector<AliasColumn>> table;

  bool operator==(const CurandAliasPoisson& other) const { return rate == other.rate; }
};

/// The Poisson count of a large rate: a normal, rounded. The host API's is a float, and the device
/// API's a double.
template <typename Real>
struct CurandNormalPoisson : Maps<std::uint32_t, std::uint32_t, Real> {
  static constexpr TransformTraits kTraits{Variate::curand_pair, Tolerance::none, {}};
  double rate = 1;
};

template <typename Real>
struct TorchLogNormal : Maps<std::uint32_t, Real> {
  static constexpr TransformTraits kTraits{
      Variate::curand_pair,
      Tolerance::interval,
      {"math.log.float32", "sfu.sin.float32", "sfu.cos.float32", "math.exp.float32"}};
  CurandNormal<Real> normal;
};

template <typename Real>
struct TorchUniform : Maps<std::uint32_t, Real> {
  static constexpr TransformTraits kTraits{Variate::curand_uniform, Tolerance::none, {}};
  Real low = 0;
  Real range = 1;
  /// The least and the greatest value that the dtype rounds to the upper bound. They become `low`.
  Real high_from = 1;
  Real high_to = 1;
};

template <typename Real>
struct TorchCauchy : Maps<std::uint32_t, Real> {
  static constexpr TransformTraits kTraits{
      Variate::curand_uniform,
      Tolerance::interval,
      {"sfu.sin.float32", "sfu.cos.float32", "sfu.rcp.float32"}};
  Real median = 0;
  Real sigma = 1;
};

template <typename Real>
struct TorchExponential : Maps<std::uint32_t, Real> {
  static constexpr TransformTraits kTraits{
      Variate::curand_uniform, Tolerance::interval, {"sfu.lg2.float32"}};
  Real rate = 1;
};

/// -log(1 - u) / rate, with a series in place of the logarithm for a u below 2^-8.
struct TorchFineExponential : Maps<std::uint32_t, float> {
  static constexpr TransformTraits kTraits{
      Variate::curand_complement, Tolerance::interval, {"sfu.lg2.float32"}};
  /// The words below it take the series.
  static constexpr std::uint32_t kSeriesLimit = 0xFFFFFF;
  float rate = 1;
  /// The least standard value, which keeps a float16 from 0.
  float least = 0;
};

/// 1 where the uniform is below `p`, else 0.
template <typename Real, typename Value = Real>
struct TorchBernoulli : Maps<std::uint32_t, Value, Real> {
  static constexpr TransformTraits kTraits{Variate::curand_uniform, Tolerance::none, {}};
  Real p = 0;
};

/// Bernoulli values as integers, which is also what dropout keeps.
using TorchMask = TorchBernoulli<float, std::uint32_t>;

/// What memory-efficient attention keeps: 1 where the uniform is above `p`, else 0.
struct EfficientAttentionMask : Maps<std::uint32_t, std::uint32_t, float> {
  static constexpr TransformTraits kTraits{Variate::curand_uniform, Tolerance::none, {}};
  float p = 0;
};

/// 1 where a float32 uniform is at most the element's own probability, else 0.
template <typename Value>
struct TorchBernoulliTensor : Maps<std::uint32_t, Value, float> {
  static constexpr TransformTraits kTraits{Variate::curand_uniform, Tolerance::none, {}};
  static constexpr std::size_t kInputs = 1;
  static constexpr CurandUniform variates{};
};

/// A normal plus the element's own mean. With a second input it is first scaled by that.
template <typename Real, std::size_t kTensors>
struct TorchNormalTensor : Maps<std::uint32_t, Real> {
  static constexpr TransformTraits kTraits{Variate::curand_pair, Tolerance::none,
                                           CurandNormal<Real>::kTraits.primitives};
  static constexpr std::size_t kInputs = kTensors;
  CurandNormal<Real> variates;
  /// The inputs and every step are rounded to it, here and in the transforms below.
  DType dtype = dtype_of<Real>;
};

/// A leaky ReLU whose slope is uniform.
template <typename Real>
struct TorchRrelu : Maps<std::uint32_t, Real> {
  static constexpr TransformTraits kTraits{Variate::curand_uniform, Tolerance::none, {}};
  static constexpr std::size_t kInputs = 1;
  /// cuRAND's uniforms as they are, since none is 2.
  static constexpr TorchUniform<Real> variates{{}, 0, 1, 2, 2};
  double lower = 0;
  double range = 0;
  /// Gives the slopes in place of the output.
  bool is_noise = false;
  DType dtype = dtype_of<Real>;
};

/// What a dropout does with an element.
enum class DropoutRule : std::uint8_t {
  /// x·factor + shift.
  affine,
  /// It passes unchanged, even if it is a NaN.
  copy,
  /// It becomes +0, even if it is a NaN.
  zero,
};

/// Every dropout's output and gradient. `Uniform` is the type in which the mask is drawn.
template <typename Real, typename Uniform = Real>
struct TorchDropout : Maps<std::uint32_t, Real, Uniform> {
  static constexpr TransformTraits kTraits{Variate::curand_uniform, Tolerance::none, {}};
  static constexpr std::size_t kInputs = 1;
  DType dtype = dtype_of<Real>;
  /// 1 where an element is kept.
  TorchBernoulli<Uniform> variates;
  /// A kept element's. That of a dropped one is 0.
  Real factor = 1;
  DropoutRule rule = DropoutRule::affine;
  /// Adding -0 changes nothing, not even a zero's sign.
  Real kept_shift = -Real{0};
  Real dropped_shift = -Real{0};
};

/// erfinv(uniform)·scale + mean, clamped to [low, high].
template <typename Real>
struct TorchTruncNormal : Maps<std::uint32_t, Real> {
  static constexpr TransformTraits kTraits{
      Variate::curand_uniform, Tolerance::none, {"sfu.lg2.float32", "sfu.rsqrt.float32"}};
  TorchUniform<Real> uniform;
  Real scale = 1;
  Real mean = 0;
  Real low = 0;
  Real high = 0;
  DType dtype = dtype_of<Real>;
};

/// The trials up to the first success, as a float or as the bits of a signed integer.
template <typename Real, typename Value = Real>
struct TorchGeometric : Maps<std::uint32_t, Value, Real> {
  static constexpr TransformTraits kTraits{
      Variate::curand_uniform, Tolerance::interval, {"sfu.lg2.float32"}};
  Real p = 0;
};

/// low + draw mod range, where a draw is one word (four to a block) or two (two to a block).
template <typename Draw>
struct TorchRandint : Maps<std::uint32_t, std::uint64_t> {
  static constexpr TransformTraits kTraits{Variate::word, Tolerance::none, {}};
  std::uint64_t low = 0;
  /// 0 stands for all of a `Draw`'s values.
  Draw range = 1;
};

/// Those integers, read as signed and rounded to a float.
template <typename Draw, typename Real>
struct TorchRandintAsReal : Maps<std::uint32_t, Real, std::uint64_t> {
  static constexpr TransformTraits kTraits{Variate::word, Tolerance::none, {}};
  TorchRandint<Draw> integers;
};

// clang-format off
using Transform = OneOf<
    Bits<std::uint32_t>, Bits<std::uint64_t>,
    TritonUniform<std::uint32_t>, TritonUniform<std::uint64_t>,
    TritonNormal<std::uint32_t>, TritonNormal<std::uint64_t>,
    FlagGemsCauchy, FlagGemsUniform, FlagGemsMask, FlagGemsBernoulliTensor,
    FlagGemsDropout<float>, FlagGemsDropout<double>,
    FlagGemsRandn, FlagGemsNormal<float>, FlagGemsNormal<double>,
    FlagGemsNormalTensor<float>, FlagGemsNormalTensor<double>,
    FlagGemsLogNormal, FlagGemsExponential, FlagGemsGeometric,
    FlagGemsRandintLike<std::uint32_t>, FlagGemsRandintLike<float>,
    InductorMask<float>, InductorMask<std::uint32_t>,
    InductorQuantile<float>, InductorQuantile<double>,
    InductorLogNormal<float>, InductorLogNormal<double>,
    LittleEndianRandint,
    StatelessUniform<float>, StatelessUniform<double>,
    StatelessNormal<float>, StatelessNormal<double>,
    CurandUniform, CurandLogNormal, CurandAliasPoisson, CurandNormalPoisson<float>,
    CurandNormal<float>, CurandNormal<double>,
    TorchLogNormal<float>, TorchLogNormal<double>,
    TorchUniform<float>, TorchUniform<double>,
    TorchCauchy<float>, TorchCauchy<double>,
    TorchExponential<float>, TorchExponential<double>, TorchFineExponential,
    TorchBernoulli<float>, TorchBernoulli<double>, TorchMask,
    EfficientAttentionMask,
    TorchBernoulliTensor<float>, TorchBernoulliTensor<double>, TorchBernoulliTensor<std::uint32_t>,
    TorchNormalTensor<float, 1>, TorchNormalTensor<double, 1>,
    TorchNormalTensor<float, 2>, TorchNormalTensor<double, 2>,
    TorchRrelu<float>, TorchRrelu<double>,
    TorchDropout<float>, TorchDropout<double>, TorchDropout<double, float>,
    TorchTruncNormal<float>, TorchTruncNormal<double>,
    TorchRandintAsReal<std::uint32_t, float>, TorchRandintAsReal<std::uint32_t, double>,
    TorchRandintAsReal<std::uint64_t, float>, TorchRandintAsReal<std::uint64_t, double>,
    TorchGeometric<float>, TorchGeometric<double>,
    TorchGeometric<float, std::uint32_t>, TorchGeometric<float, std::uint64_t>,
    TorchRandint<std::uint32_t>, TorchRandint<std::uint64_t>>;
// clang-format on

}  // namespace samebits::detail
