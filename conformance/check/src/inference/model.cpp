// Each transform as a formula. One without an overload here is opaque: its values can still be
// found scaled, shifted or rounded otherwise.

#include <cmath>
#include <numbers>

#include "elements.hpp"
#include "inference/formula.hpp"

namespace samebits::conformance::inference {
namespace {

using detail::UniformRule;
using std::numbers::pi;

/// A transform's formula. If that has a maths function, also the transform that gives its variate.
struct Description {
  Formula formula;
  std::optional<detail::Transform> standard{};
};

template <typename Real>
Formula scaled(Variate variate, double scale, double shift, Outer outer = Outer::none) {
  constexpr Rounding kToReal = sizeof(Real) == 4 ? kToFloat32 : Rounding{};
  variate.epsilon = std::numeric_limits<Real>::epsilon();
  variate.is_approximate = variate.is_approximate && sizeof(Real) == 4;
  return {.variate = variate,
          .scale = scale,
          .shift = shift,
          .slack = variate.shape > Shape::linear ? 2 * variate.epsilon : 0,
          .of_parameters = kToReal,
          .of_sum = kToReal,
          .outer = outer};
}

Variate of_triton(Shape shape, UniformRule rule) {
  switch (rule) {
    case UniformRule::mantissa:
      return {shape, {.kept = 23}};
    case UniformRule::folded_to_one:
      return {shape, {.sign = Sign::folded}};
    case UniformRule::curand_complement:
      return {shape, {.steps = 0.5, .complements = true}};
    case UniformRule::folded:
      break;
  }
  return {shape, kTritonConversion};
}

template <typename Real>
Variate of_curand(Shape shape) {
  constexpr Conversion kDouble{
      .join = Join::overlapped, .steps = 0.5, .of_integer = {}, .of_uniform = {}};
  Variate variate{shape, sizeof(Real) == 4 ? kCurandConversion : kDouble, sizeof(Real) / 4};
  variate.is_approximate = true;
  return variate;
}

Variate as_box_muller(Variate variate, bool is_sine_first) {
  variate.angle = 2 * pi;
  variate.is_sine = {is_sine_first, !is_sine_first};
  return variate;
}

Variate tritons_normal(UniformRule rule, bool is_approximate) {
  Variate variate = as_box_muller(of_triton(Shape::box_muller, rule), false);
  variate.lowest = 1e-7F;
  variate.is_approximate = is_approximate;
  return variate;
}

Variate as_cauchy(Variate variate, double lowest, double highest) {
  variate.angle = pi;
  variate.centre = 0.5;
  variate.lowest = lowest;
  variate.highest = highest;
  return variate;
}

/// Keeps the logarithm from 0.
template <typename Real>
Variate below_one(Variate variate) {
  variate.highest = 1 - double{std::numeric_limits<Real>::epsilon()} / 2;
  return variate;
}

Description integers(Join join, std::uint64_t low, std::uint64_t range) {
  Variate variate{Shape::integer, {.join = join, .steps = 0.5}, join == Join::one_word ? 1U : 2U};
  variate.low = low;
  variate.range = range;
  return {scaled<double>(variate, 1, 0)};
}

Description describe_transform(const auto& /*transform*/) { return {}; }

Description describe_transform(const detail::Bits<std::uint32_t>& /*bits*/) {
  return integers(Join::one_word, 0, 0);
}

Description describe_transform(const detail::LittleEndianRandint& randint) {
  return integers(Join::low_first, randint.low, randint.range);
}

template <typename Integer>
Description describe_transform(const detail::TorchRandint<Integer>& randint) {
  return integers(sizeof(Integer) == 4 ? Join::one_word : Join::high_first, randint.low,
                  randint.range);
}

template <typename Integer, typename Real>
Description describe_transform(const detail::TorchRandintAsReal<Integer, Real>& randint) {
  return describe_transform(randint.integers);
}

Description describe_transform(const detail::TritonUniform<std::uint32_t>& uniform) {
  return {scaled<float>(of_triton(Shape::linear, uniform.rule), 1, 0)};
}

Description describe_transform(const detail::FlagGemsUniform& uniform) {
  return {scaled<float>({Shape::linear, kTritonConversion}, uniform.range, uniform.low)};
}

Description describe_transform(const detail::CurandUniform& /*uniform*/) {
  return {scaled<float>(of_curand<float>(Shape::linear), 1, 0)};
}

template <typename Real>
Description describe_transform(const detail::TorchUniform<Real>& uniform) {
  Formula formula = scaled<Real>(of_curand<Real>(Shape::linear), uniform.range, uniform.low);
  formula.excluded = uniform.high_from;
  return {formula};
}

template <typename Real>
Description describe_transform(const detail::StatelessUniform<Real>& uniform) {
  Variate variate = of_curand<Real>(Shape::linear);
  variate.conversion.join = sizeof(Real) == 4 ? Join::one_word : Join::high_first;
  variate.conversion.kept = sizeof(Real) == 4 ? uniform.digits : 53;
  variate.conversion.steps = 0;
  return {scaled<Real>(variate, uniform.range, uniform.low)};
}

Description describe_transform(const detail::FlagGemsMask& mask) {
  return {scaled<float>({Shape::linear, kTritonConversion}, 1, -mask.p, Outer::above)};
}

template <typename Value>
Description describe_transform(const detail::InductorMask<Value>& mask) {
  return {scaled<float>(of_triton(Shape::linear, mask.rule), 1, -mask.bound,
                        mask.above ? Outer::above : Outer::below)};
}

template <typename Real, typename Value>
Description describe_transform(const detail::TorchBernoulli<Real, Value>& bernoulli) {
  return {scaled<Real>(of_curand<Real>(Shape::linear), 1, -bernoulli.p, Outer::below)};
}

Description describe_transform(const detail::EfficientAttentionMask& mask) {
  return {scaled<float>(of_curand<float>(Shape::linear), 1, -mask.p, Outer::above)};
}

Description describe_transform(const detail::TritonNormal<std::uint32_t>& normal) {
  return {scaled<float>(tritons_normal(normal.rule, normal.approximate), 1, 0), normal};
}

template <typename Real>
Description describe_transform(const detail::CurandNormal<Real>& normal) {
  return {scaled<Real>(as_box_muller(of_curand<Real>(Shape::box_muller), true), normal.std,
                       normal.mean),
          detail::CurandNormal<Real>{}};
}

Description describe_transform(const detail::StatelessNormal<float>& normal) {
  return {scaled<float>(as_box_muller(of_curand<float>(Shape::box_muller), false), normal.std,
                        normal.mean),
          detail::StatelessNormal<float>{}};
}

template <typename Real>
Description describe_transform(const detail::TorchLogNormal<Real>& log_normal) {
  Description description = describe_transform(log_normal.normal);
  description.formula.outer = Outer::exp;
  return description;
}

Description describe_transform(const detail::InductorLogNormal<float>& log_normal) {
  return {scaled<float>(tritons_normal(UniformRule::folded, false), log_normal.std, log_normal.mean,
                        Outer::exp)};
}

Description describe_transform(const detail::FlagGemsCauchy& cauchy) {
  return {scaled<float>(as_cauchy({Shape::tangent, kTritonConversion}, 1e-7F, 1 - 0x1p-23),
                        cauchy.sigma, cauchy.median),
          detail::FlagGemsCauchy{}};
}

template <typename Real>
Description describe_transform(const detail::TorchCauchy<Real>& cauchy) {
  const double margin = sizeof(Real) == 4 ? 0x1p-23 : 0;
  return {scaled<Real>(as_cauchy(of_curand<Real>(Shape::tangent), margin, 1 - margin), cauchy.sigma,
                       cauchy.median),
          detail::TorchCauchy<Real>{}};
}

template <typename Real>
Description describe_transform(const detail::TorchExponential<Real>& exponential) {
  return {scaled<Real>(below_one<Real>(of_curand<Real>(Shape::logarithm)), 1 / exponential.rate, 0),
          detail::TorchExponential<Real>{}};
}

Description describe_transform(const detail::TorchFineExponential& exponential) {
  Variate variate = of_curand<float>(Shape::logarithm);
  variate.conversion.of_integer = variate.conversion.of_uniform = {};
  variate.reflects = true;
  return {scaled<float>(variate, 1 / exponential.rate, 0),
          detail::TorchFineExponential{{}, 1, exponential.least}};
}

template <typename Real, typename Value>
Description describe_transform(const detail::TorchGeometric<Real, Value>& geometric) {
  const double log = -std::log(double{1 - geometric.p});
  Formula formula = scaled<Real>(of_curand<Real>(Shape::logarithm), 1 / log, 0, Outer::ceil);
  formula.slack *= 3 + 1 / log;  // The divisor is an inexact logarithm too.
  return {formula};
}

template <typename Real>
Description describe_transform(const detail::InductorQuantile<Real>& quantile) {
  using detail::InductorFormula;
  Variate variate = of_triton(Shape::logarithm, quantile.rule);
  if (quantile.formula == InductorFormula::cauchy) {
    variate.shape = Shape::tangent;
    Formula formula = scaled<Real>(as_cauchy(variate, 0, 1), quantile.scale, quantile.shift);
    return {formula};
  }
  variate.reflects = quantile.formula != InductorFormula::log;
  const bool counts = quantile.formula == InductorFormula::geometric;
  Formula formula = scaled<Real>(below_one<Real>(variate), -quantile.scale, counts ? 1 : 0,
                                 counts ? Outer::floor : Outer::none);
  formula.variate.epsilon = 0x1p-23;  // 1 - u is rounded here, but not in log1p.
  return {formula};
}

}  // namespace

Formula stored_as(Formula formula, DType dtype) {
  if (part_dtype(dtype) != formula.dtype) {
    formula.dtype = part_dtype(dtype);
    formula.of_value = rounding_of(dtype);
    formula.excluded = Formula{}.excluded;
  }
  return formula;
}

Model model_of(const Recipe& recipe) {
  const DType dtype = detail::tensor_of(recipe).dtype;
  const DType real = dtype == DType::float64 ? dtype : DType::float32;
  Description description;
  if (detail::has_block_plan(recipe)) {
    description = detail::block_plan_of(recipe).transform.visit(
        [](const auto& transform) { return describe_transform(transform); });
  }
  Model model{description.formula, recipe};
  if (description.standard) {
    detail::BlockPlan plan = detail::block_plan_of(recipe);
    plan.transform = *description.standard;
    plan.dtype = real;
    model.variates = detail::with_plan(recipe, plan);
    model.has_variates = true;
  } else if (model.formula.variate.shape == Shape::opaque) {
    model.formula = is_integer(dtype) || real == DType::float64 ? scaled<double>({}, 1, 0)
                                                                : scaled<float>({}, 1, 0);
  }
  model.formula.dtype = dtype;
  model.formula.of_value = rounding_of(dtype);
  model.formula.excluded = model.formula.of_value(model.formula.excluded);
  return model;
}

}  // namespace samebits::conformance::inference
