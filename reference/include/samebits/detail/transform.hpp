#pragma once

// How random words become values: each transform's parameters and traits, and no arithmetic. The
// scalar form has an overload for every one, or it does not compile.

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <variant>

#include "samebits/dtype.hpp"

namespace samebits::detail {

/// What a value is computed from.
enum class Variate : std::uint8_t {
  word,
  /// Triton's uniform, in [0, 1).
  triton_uniform,
  /// Two of Triton's uniforms, for Box-Muller. The cosine's value comes first.
  triton_pair,
  /// cuRAND's uniform, in (0, 1]. A block has four in float, or two in double.
  curand_uniform,
  /// Two of cuRAND's uniforms, for Box-Muller. The sine's value comes first.
  curand_pair,
  /// 1 less cuRAND's uniform, from the word's complement where that keeps more of its bits.
  curand_complement,
};

/// What the level `bounded` allows of another vendor's values.
enum class Tolerance : std::uint8_t {
  /// Only the same bits.
  none,
  /// The interval that conformance's `range_of` gives. Without an overload, that does not compile.
  interval,
};

/// It has no default, so a transform that states none does not compile.
struct TransformTraits {
  using Names = std::array<std::string_view, 4>;

  constexpr TransformTraits(Variate from, Tolerance allowed, Names used)
      : variate(from), tolerance(allowed), primitives(used) {}

  Variate variate;
  Tolerance tolerance;
  /// Those applied to a float32 variate, whose own cases then explain a failure of the recipe's.
  Names primitives;
};

/// The base of whatever turns `WordType`s into `ValueType`s, by way of variates of `RealType`. A
/// block's transform gives up to four. A float is then narrowed or widened to the dtype, and an
/// integer keeps its low bytes.
template <typename WordType, typename ValueType, typename RealType = ValueType>
struct Maps {
  using Word = WordType;
  using Value = ValueType;
  using Real = RealType;
  /// How many of the recipe's inputs a value depends on. A block's transform that has some also
  /// has `variates`: the transform without inputs whose values it combines with them.
  static constexpr std::size_t kInputs = 0;
};

template <typename Word>
struct Bits : Maps<Word, Word> {
  static constexpr TransformTraits kTraits{Variate::word, Tolerance::none, {}};
};

// Triton and FlagGems.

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
using Transform = std::variant<
    Bits<std::uint32_t>, Bits<std::uint64_t>,
    TritonUniform<std::uint32_t>, TritonUniform<std::uint64_t>,
    TritonNormal<std::uint32_t>, TritonNormal<std::uint64_t>,
    FlagGemsCauchy, FlagGemsUniform, FlagGemsMask,
    InductorMask<float>, InductorMask<std::uint32_t>,
    InductorQuantile<float>, InductorQuantile<double>,
    InductorLogNormal<float>, InductorLogNormal<double>,
    LittleEndianRandint,
    StatelessUniform<float>, StatelessUniform<double>,
    StatelessNormal<float>, StatelessNormal<double>,
    CurandUniform,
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

// The samplers of lane plans, which read as many words as they need.

/// Marsaglia and Tsang's gamma of scale 1, whose concentration is the input.
template <typename Real>
struct TorchGamma : Maps<std::uint32_t, Real, float> {
  static constexpr TransformTraits kTraits{
      Variate::curand_pair,
      Tolerance::none,
      {"math.log.float32", "sfu.sin.float32", "sfu.cos.float32", "cuda.pow.float32"}};
  static constexpr std::size_t kInputs = 1;
  /// The kernel holds the concentration in it, and gives no less than its least normal number.
  DType dtype = dtype_of<Real>;
};

/// cuRAND's Poisson count, whose rate is the input.
template <typename Real>
struct TorchPoisson : Maps<std::uint32_t, Real, float> {
  static constexpr TransformTraits kTraits{
      Variate::curand_uniform,
      Tolerance::none,
      {"cuda.exp.float32", "sfu.lg2.float32", "sfu.rsqrt.float32", "sfu.rcp.float32"}};
  static constexpr std::size_t kInputs = 1;
  /// The kernel holds the rate in it.
  DType dtype = dtype_of<Real>;
};

/// The successes in a number of trials. The inputs are that number and each one's probability.
template <typename Real>
struct TorchBinomial : Maps<std::uint32_t, Real> {
  static constexpr TransformTraits kTraits{
      Variate::word, Tolerance::none, {"math.log.float32", "cuda.log1p.float32"}};
  static constexpr std::size_t kInputs = 2;
  /// The kernel holds the inputs in it, and whatever it computes from them alone.
  DType dtype = dtype_of<Real>;
  /// Stirling's remainder comes from a table up to 9, or with this below 10. Only a number of
  /// trials that is no integer can tell.
  bool tabulates_below_10 = true;
};

// clang-format off
using LaneSampler = std::variant<
    TorchGamma<float>, TorchGamma<double>,
    TorchPoisson<float>, TorchPoisson<double>,
    TorchBinomial<float>, TorchBinomial<double>>;
// clang-format on

// The functions of whole plans.

/// Sorts the indices by the low `key_bits` bits of one source, and shuffles those that tie.
struct TorchRandperm {
  int key_bits = 64;
  /// The generator's state once the keys are drawn.
  std::uint64_t seed = 0;
  std::uint64_t offset = 0;
};

/// Draws again until each element is accepted. With one source, its normals must be within the
/// bounds. With two, each candidate of the first must have a density above the second's uniform.
struct TorchRejection {
  double low = 0;
  double high = 0;
  double mean = 0;
  double inverse_std = 1;
  /// The logarithm of the greatest density between the bounds, over that at the mean.
  double log_peak = 0;
};

/// multinomial without replacement: the categories whose weights over the source's exponentials
/// are the greatest, in falling order.
struct TorchRace {
  /// The weights are rounded to it, and the scores to the source's.
  DType weights = DType::float32;
  /// Whether the order of equal scores depends on timing, so that any tie is refused.
  bool ties_are_open = false;
};

/// multinomial with replacement: a search for each sample's uniform in the cumulative weights.
struct TorchInversion {
  /// The grid's height. Each of its threads serves every so many rows.
  static constexpr std::uint64_t kRowsAtOnce = 65535;
  DType weights = DType::float32;
  /// The weights are added in it.
  DType dtype = DType::float32;
  std::uint64_t seed = 0;
  std::uint64_t offset = 0;
  /// For each row.
  std::uint64_t threads = 0;
  /// The weights that are summed at a time, or 0 for the single row that CUB sums.
  std::uint32_t chunk = 0;
  /// Whether a uniform is a double of two words. Otherwise it is a float in any dtype.
  bool draws_doubles = false;
};

/// How PyTorch shares out the sum of a row.
struct Reduction {
  /// The elements that a thread loads at once.
  std::uint32_t vector = 1;
  /// A row has `blocks` blocks of `height` lines of `width` threads.
  std::uint32_t width = 1;
  std::uint32_t height = 1;
  std::uint32_t blocks = 1;
  /// Whether lines are added up before columns, and a warp by halves in place of neighbours.
  bool lines_first = true;
};

/// Each row of one source over its sum.
struct TorchDirichlet {
  Reduction sum;
};

using WholeFunction =
    std::variant<TorchRandperm, TorchRejection, TorchRace, TorchInversion, TorchDirichlet>;

}  // namespace samebits::detail
