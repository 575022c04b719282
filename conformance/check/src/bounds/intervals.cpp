#include "bounds/intervals.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <stdexcept>

#include "bounds/bounds.hpp"
#include "samebits/detail/interruption.hpp"

namespace samebits::conformance {
namespace {

using detail::Uniforms;

/// A step may give x(1 ± relative) ± absolute in place of x.
struct StepError {
  double relative = 0;
  double absolute = 0;
};

/// The tolerance of every step that a transform has. Those of functions come from bounds.cpp.
struct StepErrors {
  /// `epsilon` is the largest relative size of a ULP. With `approximate`, the logarithm, sine and
  /// cosine are the special function unit's on the GPU, so they have its absolute errors too.
  StepErrors(DType dtype, double epsilon, bool approximate) {
    const auto row = [](std::string_view name, DType of) {
      return find_error_bound(name, of)->other;
    };
    const auto ulps = [&](std::string_view name) { return row(name, dtype).limit * epsilon; };
    const auto sfu = [&](std::string_view name) {
      return approximate ? row(name, DType::float32).limit : 0;
    };
    rounding = epsilon / 2;
    // Code in a wider type does not round the uniform, and so uses a point this near to it.
    uniform = {row("uniform.triton64", DType::uint64).limit * 0x1p23 * epsilon};
    log = {ulps("math.log"), sfu("sfu.lg2") * std::numbers::ln2};
    sqrt = {ulps("math.sqrt")};
    sine = {ulps("math.sin"), sfu("sfu.sin")};
    divide = {ulps("math.fdiv")};
    exp = {ulps("math.exp")};
    exp_growth = row("math.exp", dtype).growth * epsilon;
  }

  double rounding;
  StepError uniform, log, sqrt, sine, divide, exp;
  /// Added to exp's relative error for each unit of its operand.
  double exp_growth;
};

/// Interval arithmetic for code that computes in `Real`, carried out in a wider type.
template <typename Real>
class Steps {
 public:
  using Wide = std::conditional_t<std::is_same_v<Real, float>, double, long double>;
  struct Range {
    Wide low;
    Wide high;
  };

  static const Steps& precise() {
    // A static would be made under a lock, which a fork could leave taken.
    thread_local const Steps steps(false);
    return steps;
  }

  /// The special function unit has no double forms.
  static const Steps& approximate() {
    thread_local const Steps steps(std::is_same_v<Real, float>);
    return steps;
  }

  /// -ln(u)
  Range minus_log(Wide u) const {
    const Wide truth = -std::log(u);
    const Wide moved = errors_.uniform.relative;
    const Range range = widened({truth - moved, truth + moved}, errors_.log);
    return {std::max<Wide>(range.low, 0), range.high};
  }

  /// ceil(x / -ln(1 - p)). Code in float32 may round 1 - p, and code in float64 has log1p.
  Range trials(Range x, Wide p) const {
    const Wide truth = -std::log1p(-p);
    const Range each =
        std::is_same_v<Real, float> ? minus_log(1 - p) : widened({truth, truth}, errors_.log);
    const Range quotient = widened({x.low / each.high, x.high / each.low}, errors_.divide);
    return {std::ceil(quotient.low), std::ceil(quotient.high)};
  }

  /// sqrt(-2 ln(u))
  Range radius(Wide u) const {
    const Range log = minus_log(u);
    return widened({std::sqrt(2 * log.low), std::sqrt(2 * log.high)}, errors_.sqrt);
  }

  /// sin(2πu) or cos(2πu). The constant, the product and cuRAND's half step are each rounded.
  Range turn(Wide u, bool sine) const {
    const Wide angle = 2 * kPi * u;
    const auto [sin, cos] = sin_cos(angle, angle * (errors_.uniform.relative + roundings(3)));
    return sine ? sin : cos;
  }

  /// As turn(), by six terms of Taylor's series about the nearest whole turn.
  Range taylor_turn(Wide u, bool sine) const {
    const auto series = [&](Wide x) {
      Wide sum = 0;
      for (int power = sine ? 11 : 10; power >= 0; power -= 2) {
        sum = 1 - sum * x * x / ((power + 1) * (power + 2));
      }
      return sine ? x * sum : sum;
    };
    // The terms add up to at most e^π / 2, and each step's rounding is relative to them.
    const Wide error = 2 * kPi * u * (errors_.uniform.relative + roundings(3)) + 12 * roundings(3);
    // At half a turn, rounding decides which way the angle is reduced.
    const auto [low, high] = std::minmax({series(2 * kPi * (u - std::round(u - roundings(4)))),
                                          series(2 * kPi * (u - std::round(u + roundings(4))))});
    return {low - error, high + error};
  }

  /// As minus_log(), by four terms of the series in the significand.
  Range taylor_minus_log(Wide u) const {
    int exponent = 0;
    const Wide x =
        2 * std::frexp(std::max<Wide>(u, std::numeric_limits<Real>::min()), &exponent) - 1;
    const Wide whole = (1 - exponent) * std::numbers::ln2_v<Wide>;
    const Wide truth = whole - x * (1 - x * (Wide{1} / 2 - x * (Wide{1} / 3 - x / 4)));
    return widened({truth, truth}, {0, static_cast<double>(whole + x) * roundings(4)});
  }

  /// tan(π(u - 1/2)), as a quotient. The difference, the constant and the product are each rounded.
  Range tangent(Wide u) const {
    const Wide angle = kPi * (u - Wide{0.5});
    const auto [sin, cos] =
        sin_cos(angle, kPi * u * errors_.uniform.relative + std::fabs(angle) * roundings(3));
    // The angle may come near the pole but not pass it, so a tail keeps its sign.
    const Range secant{1 / cos.high, cos.low > 0 ? 1 / cos.low : kInfinity};
    return widened(product(sin, secant), errors_.divide);
  }

  /// As tangent(), where nothing keeps the rounded angle from passing the pole.
  Range unclamped_tangent(Wide u) const {
    const Range range = tangent(u);
    return std::isinf(range.high - range.low) ? Range{-kInfinity, kInfinity} : range;
  }

  Range times(Range a, Range b) const { return widened(product(a, b), {roundings(1)}); }

  /// The parameter, its reciprocal and the product may each be rounded.
  Range over(Range x, Wide rate) const {
    return widened({x.low / rate, x.high / rate}, {errors_.divide.relative + roundings(2)});
  }

  /// x·scale + shift, fused or not, with the parameters rounded to `Real` or not.
  Range affine(Range x, Wide scale, Wide shift) const {
    const Range scaled = widened(product(x, {scale, scale}), {roundings(2)});
    const Range shifted = widened({shift, shift}, {roundings(1)});
    return widened({scaled.low + shifted.low, scaled.high + shifted.high}, {roundings(1)});
  }

  Range exp(Range x) const {
    // Beyond this, every result is 0 or infinite whatever the tolerance.
    constexpr Wide kSaturated = 1000;
    const Wide size = std::min(std::max(-x.low, x.high), kSaturated);
    return widened({std::exp(x.low), std::exp(x.high)},
                   {errors_.exp.relative + errors_.exp_growth * static_cast<double>(size)});
  }

  /// Rounding is monotonic, so the ends' roundings enclose that of every value between them.
  /// Subnormals may flush, and a 16-bit result may be rounded once or twice.
  Interval stored(Range x, DType dtype) const {
    const auto narrowed = [&](Wide end) -> double {
      if (dtype == DType::float64) {
        return static_cast<double>(end);
      }
      const auto single = static_cast<float>(end);
      if (dtype == DType::float16) {
        return to_float(to_float16(single));
      }
      return dtype == DType::bfloat16 ? to_float(to_bfloat16(single)) : single;
    };
    x = widened(x, {roundings(1), std::numeric_limits<Real>::min()});
    return {narrowed(x.low), narrowed(x.high)};
  }

 private:
  static constexpr Wide kPi = std::numbers::pi_v<Wide>;
  static constexpr Wide kInfinity = std::numeric_limits<Wide>::infinity();

  explicit Steps(bool approximate)
      : errors_(dtype_of<Real>, std::numeric_limits<Real>::epsilon(), approximate) {}

  double roundings(int count) const { return count * errors_.rounding; }

  /// What `Real` cannot hold may become infinite.
  static Range widened(Range x, StepError error) {
    const auto raised = [&](Wide end) {
      end = end * (end < 0 ? 1 - Wide{error.relative} : 1 + Wide{error.relative}) + error.absolute;
      return end > std::numeric_limits<Real>::max() ? kInfinity : end;
    };
    return {-raised(-x.low), raised(x.high)};
  }

  static Range product(Range a, Range b) {
    const auto [low, high] =
        std::minmax({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high});
    return {low, high};
  }

  /// The sine and cosine of any angle within `moved` of `angle`, by Taylor's theorem.
  std::pair<Range, Range> sin_cos(Wide angle, Wide moved) const {
    const auto around = [&](Wide truth, Wide slope) {
      const Wide reach = moved * (std::fabs(slope) + moved / 2);
      return widened({truth - reach, truth + reach}, errors_.sine);
    };
    const Wide sin = std::sin(angle);
    const Wide cos = std::cos(angle);
    return {around(sin, cos), around(cos, sin)};
  }

  StepErrors errors_;
};

// The transforms. Each has the steps that it has on the GPU.

constexpr double kTritonLowest = 1e-7F;

auto triton_radius(const Steps<float>& steps, double u) {
  return steps.radius(std::max(u, kTritonLowest));
}

auto flaggems_tangent(double u) {
  return Steps<float>::precise().tangent(std::clamp(u, kTritonLowest, 1 - 0x1p-23));
}

template <typename Word>
auto range_of(const detail::TritonNormal<Word>& normal, const Uniforms& u) {
  const auto& steps = normal.approximate ? Steps<float>::approximate() : Steps<float>::precise();
  return steps.times(triton_radius(steps, u.first), steps.turn(u.second, u.sine));
}

auto range_of(const detail::FlagGemsCauchy& cauchy, const Uniforms& u) {
  return Steps<float>::precise().affine(flaggems_tangent(u.first), cauchy.sigma, cauchy.median);
}

/// The source has a product and a sum. Fusing them is the compiler's choice.
auto range_of(const detail::FlagGemsUniform& uniform, const Uniforms& u) {
  return Steps<float>::precise().affine({u.first, u.first}, uniform.range, uniform.low);
}

auto range_of(const detail::FlagGemsRandn& /*randn*/, const Uniforms& u) {
  const auto& steps = Steps<float>::precise();
  return steps.times(triton_radius(steps, u.first), steps.taylor_turn(u.second, u.sine));
}

template <typename Real>
auto range_of(const detail::FlagGemsNormal<Real>& normal, const Uniforms& u) {
  const Interval z =
      Steps<float>::precise().stored(range_of(detail::FlagGemsRandn{}, u), normal.dtype);
  return Steps<Real>::precise().affine({z.low, z.high}, normal.std, normal.mean);
}

auto range_of(const detail::FlagGemsLogNormal& log_normal, const Uniforms& u) {
  const auto& steps = Steps<float>::precise();
  return steps.exp(
      steps.affine(range_of(detail::FlagGemsRandn{}, u), log_normal.std, log_normal.mean));
}

auto range_of(const detail::FlagGemsExponential& exponential, const Uniforms& u) {
  const auto& steps = Steps<float>::precise();
  const double least = exponential.least;
  return steps.affine(
      u.first >= 1 - least ? Steps<float>::Range{least, least} : steps.taylor_minus_log(u.first),
      exponential.scale, 0);
}

auto range_of(const detail::FlagGemsGeometric& geometric, const Uniforms& u) {
  const auto& steps = Steps<float>::precise();
  return steps.trials(steps.minus_log(u.first), geometric.p);
}

template <typename Real>
auto range_of(const detail::InductorQuantile<Real>& quantile, const Uniforms& u) {
  using detail::InductorFormula;
  const auto& steps = Steps<Real>::precise();
  if (quantile.formula == InductorFormula::cauchy) {
    return steps.affine(steps.unclamped_tangent(u.first), quantile.scale, quantile.shift);
  }
  const double argument = quantile.formula == InductorFormula::log ? u.first : 1 - u.first;
  auto range = steps.affine(steps.minus_log(argument), -quantile.scale, 0);
  if (quantile.formula == InductorFormula::geometric) {
    range = {std::floor(range.low) + 1, std::floor(range.high) + 1};
  }
  return range;
}

template <typename Real>
auto range_of(const detail::InductorLogNormal<Real>& log_normal, const Uniforms& u) {
  const auto normal = range_of(detail::TritonNormal<std::uint32_t>{}, u);
  const auto& steps = Steps<Real>::precise();
  return steps.exp(steps.affine({normal.low, normal.high}, log_normal.std, log_normal.mean));
}

/// Its pairs are in the other order than cuRAND's.
auto range_of(const detail::StatelessNormal<float>& normal, const Uniforms& u) {
  const auto& steps = Steps<float>::approximate();
  return steps.affine(steps.times(steps.radius(u.first), steps.turn(u.second, !u.sine)), normal.std,
                      normal.mean);
}

template <typename Real>
auto range_of(const detail::CurandNormal<Real>& normal, const Uniforms& u) {
  const auto& steps = Steps<Real>::precise();
  const auto turn = Steps<Real>::approximate().turn(u.second, u.sine);
  return steps.affine(steps.times(steps.radius(u.first), turn), normal.std, normal.mean);
}

auto range_of(const detail::CurandLogNormal& log_normal, const Uniforms& u) {
  return Steps<float>::precise().exp(range_of(log_normal.normal, u));
}

template <typename Real>
auto range_of(const detail::TorchLogNormal<Real>& log_normal, const Uniforms& u) {
  return Steps<Real>::precise().exp(range_of(log_normal.normal, u));
}

template <typename Real>
auto range_of(const detail::TorchCauchy<Real>& cauchy, const Uniforms& u) {
  const double margin = std::is_same_v<Real, float> ? 0x1p-23 : 0;
  const auto& steps = Steps<Real>::approximate();
  return steps.affine(steps.tangent(std::clamp(u.first, margin, 1 - margin)), cauchy.sigma,
                      cauchy.median);
}

template <typename Real>
auto range_of(const detail::TorchExponential<Real>& exponential, const Uniforms& u) {
  const double highest = 1 - double{std::numeric_limits<Real>::epsilon()} / 2;
  const auto& steps = Steps<Real>::approximate();
  return steps.over(steps.minus_log(std::min(u.first, highest)), exponential.rate);
}

auto range_of(const detail::TorchFineExponential& exponential, const Uniforms& u) {
  const auto& steps = Steps<float>::approximate();
  return steps.over(steps.minus_log(u.first), exponential.rate);
}

template <typename Real, typename Value>
auto range_of(const detail::TorchGeometric<Real, Value>& geometric, const Uniforms& u) {
  const auto& steps = Steps<Real>::approximate();
  return steps.trials(steps.minus_log(u.first), geometric.p);
}

template <typename Transform>
concept Bounded = Transform::kTraits.tolerance == detail::Tolerance::interval;

Interval as_float32(Steps<float>::Range range) {
  return Steps<float>::precise().stored(range, DType::float32);
}

}  // namespace

std::uint64_t position_of(const Recipe& recipe, std::int64_t index) {
  const Dims& shape = recipe.shape();
  std::uint64_t position = 0;
  for (std::size_t dim = shape.size(); dim-- > 0; index /= shape[dim]) {
    position += index % shape[dim] * detail::tensor_of(recipe).steps[dim];
  }
  return position;
}

bool has_bound(const Recipe& recipe) {
  return detail::has_block_plan(recipe) &&
         detail::block_plan_of(recipe).transform.visit(
             []<typename Transform>(const Transform&) { return Bounded<Transform>; });
}

Interval allowed_interval(const Recipe& recipe, std::int64_t index, int part) {
  if (index < 0 || index >= recipe.count()) {
    throw std::invalid_argument("index " + std::to_string(index) + " is outside the tensor");
  }
  constexpr std::uint64_t kDrawsPerBound = 100;
  detail::interruption_point(kDrawsPerBound);
  const detail::BlockPlan& plan = detail::block_plan_of(recipe);
  return allowed_interval(recipe,
                          uniforms_at(plan, position_of(recipe, index) * plan.parts + part));
}

Interval allowed_interval(const Recipe& recipe, const Uniforms& uniforms) {
  const detail::BlockPlan& plan = detail::block_plan_of(recipe);
  return plan.transform.visit([&]<typename Transform>(const Transform& transform) -> Interval {
    if constexpr (Bounded<Transform>) {
      return Steps<typename Transform::Real>::precise().stored(range_of(transform, uniforms),
                                                               plan.dtype);
    } else {
      throw std::invalid_argument(std::string(recipe.name()) + " is always exact");
    }
  });
}

UniformBound find_uniform_bound(std::string_view primitive) {
  if (primitive == "box_muller.radius") {
    return [](double u) { return as_float32(triton_radius(Steps<float>::precise(), u)); };
  }
  if (primitive == "box_muller.cos") {
    return [](double u) { return as_float32(Steps<float>::precise().turn(u, false)); };
  }
  if (primitive == "box_muller.sin") {
    return [](double u) { return as_float32(Steps<float>::precise().turn(u, true)); };
  }
  if (primitive == "cauchy") {
    return [](double u) { return as_float32(flaggems_tangent(u)); };
  }
  return nullptr;
}

}  // namespace samebits::conformance
