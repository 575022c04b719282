#pragma once

// Interval arithmetic for the steps of a transform. That for float32 has no branch or call, so that
// a loop over elements becomes vector code.

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "bounds/bounds.hpp"
#include "bounds/intervals.hpp"
#include "bounds/true_maths.hpp"

namespace samebits::conformance {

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

  /// The special function unit has no double forms.
  explicit Steps(bool approximate)
      : errors_(dtype_of<Real>, std::numeric_limits<Real>::epsilon(),
                approximate && std::is_same_v<Real, float>) {}

  /// -ln(u)
  Range minus_log(Wide u) const {
    const Wide truth = -true_log(u);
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
    return {sine ? sin.low : cos.low, sine ? sin.high : cos.high};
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

  /// What may be stored, before it is narrowed. Subnormals may flush.
  Interval stored(Range x) const {
    x = widened(x, {roundings(1), std::numeric_limits<Real>::min()});
    return {static_cast<double>(x.low), static_cast<double>(x.high)};
  }

 private:
  static constexpr Wide kPi = std::numbers::pi_v<Wide>;
  static constexpr Wide kInfinity = std::numeric_limits<Wide>::infinity();

  double roundings(int count) const { return count * errors_.rounding; }

  /// What `Real` cannot hold may become infinite.
  static Range widened(Range x, StepError error) {
    const auto raised = [&](Wide end) {
      end = std::max(end * (1 - Wide{error.relative}), end * (1 + Wide{error.relative})) +
            error.absolute;
      return end > std::numeric_limits<Real>::max() ? kInfinity : end;
    };
    return {-raised(-x.low), raised(x.high)};
  }

  static Range product(Range a, Range b) {
    const Wide p = a.low * b.low;
    const Wide q = a.low * b.high;
    const Wide r = a.high * b.low;
    const Wide s = a.high * b.high;
    return {std::min(std::min(p, q), std::min(r, s)), std::max(std::max(p, q), std::max(r, s))};
  }

  /// The sine and cosine of any angle within `moved` of `angle`, by Taylor's theorem.
  std::pair<Range, Range> sin_cos(Wide angle, Wide moved) const {
    const auto around = [&](Wide truth, Wide slope) {
      const Wide reach = moved * (std::fabs(slope) + moved / 2);
      return widened({truth - reach, truth + reach}, errors_.sine);
    };
    const auto [sin, cos] = true_sin_cos(angle);
    return {around(sin, cos), around(cos, sin)};
  }

  StepErrors errors_;
};

}  // namespace samebits::conformance
