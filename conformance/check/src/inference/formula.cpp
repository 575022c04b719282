#include "inference/formula.hpp"

#include <algorithm>
#include <cmath>

namespace samebits::conformance::inference {
namespace {

// These are a little wider than the bounds of the level `bounded`, so that a port within those is
// within these whatever else it gets wrong.

/// In epsilons, for one function or one rounded argument.
constexpr double kStepError = 4;
/// The special function unit's absolute errors.
constexpr double kApproximateLogError = 0x1p-22;
constexpr double kApproximateSineError = 0x1p-20;

constexpr double kNoNumber = std::numeric_limits<double>::quiet_NaN();

int width_of(Join join) {
  if (join == Join::one_word) {
    return 32;
  }
  return join < Join::high_first ? 53 : 64;
}

std::uint64_t joined(Join join, std::uint64_t first, std::uint64_t second) {
  switch (join) {
    case Join::one_word:
      return first;
    case Join::overlapped:
      return first ^ second << 21;
    case Join::overlapped_narrowly:
      return (first ^ second << 21) & UINT32_MAX;
    case Join::high_first:
      return first << 32 | second;
    case Join::low_first:
      break;
  }
  return second << 32 | first;
}

/// The low `bits` of `word`, as a signed integer.
std::int64_t as_signed(std::uint64_t word, int bits) {
  return static_cast<std::int64_t>(word << (64 - bits)) >> (64 - bits);
}

Interval ordered(double a, double b) { return a > b ? Interval{b, a} : Interval{a, b}; }

Interval around(Interval x, double relative, double absolute = 0) {
  const auto reach = [&](double end) {
    return std::isinf(end) ? 0 : std::fabs(end) * relative + absolute;
  };
  return {x.low - reach(x.low), x.high + reach(x.high)};
}

Interval each_end(Interval x, const auto& monotonic) {
  const double low = monotonic(x.low);
  return ordered(low, x.low == x.high ? low : monotonic(x.high));
}

double guarded(const Variate& variate, double u) {
  u = variate.reflects ? variate.conversion.of_uniform(1 - u) : u;
  u = variate.conversion.of_uniform(u + variate.added);
  return variate.of_steps(std::clamp(u, variate.lowest, variate.highest));
}

Interval minus_log(const Variate& variate, double u) {
  const double truth = -std::log(guarded(variate, u));
  Interval log = around({truth, truth}, kStepError * variate.epsilon,
                        variate.epsilon + (variate.is_approximate ? kApproximateLogError : 0));
  log.low = truth >= 0 ? std::max(log.low, 0.0) : log.low;
  return each_end(log, variate.of_steps);
}

double angle_of(const Variate& variate, double u) {
  const Rounding& round = variate.of_steps;
  return round(round(variate.angle) * round(round(u) - variate.centre));
}

/// How far the angle may be off, with the error of its sine or cosine counted in.
double angle_error(const Variate& variate, double angle) {
  return kStepError * variate.epsilon * std::fabs(angle) +
         (variate.is_approximate ? kApproximateSineError : 0);
}

Interval tangent(const Variate& variate, double u) {
  const double angle = angle_of(variate, guarded(variate, u));
  const double error = angle_error(variate, angle) + kStepError * variate.epsilon;
  const Interval ends{std::tan(angle - error), std::tan(angle + error)};
  if (ends.low > ends.high) {
    return {-kUnbounded, kUnbounded};  // The pole lies between them.
  }
  return each_end(around(ends, 3 * kStepError * variate.epsilon), variate.of_steps);
}

Interval box_muller(const Variate& variate, const Draw& draw) {
  const double relative = kStepError * variate.epsilon;
  const Interval log = minus_log(variate, uniform_of(variate, draw, 0));
  const Interval root =
      each_end(log, [&](double x) { return variate.has_root ? std::sqrt(2 * x) : 2 * x; });
  const Interval radius = each_end(around(root, relative), variate.of_steps);
  const double angle = angle_of(variate, uniform_of(variate, draw, 1));
  const double truth = variate.is_sine[draw.output % 2] ? std::sin(angle) : std::cos(angle);
  const Interval turn =
      each_end(around({truth, truth}, relative, angle_error(variate, angle)), variate.of_steps);
  const Interval product{turn.low * (turn.low < 0 ? radius.high : radius.low),
                         turn.high * (turn.high < 0 ? radius.low : radius.high)};
  return each_end(around(product, variate.epsilon), variate.of_steps);
}

std::uint64_t reduced(const Variate& variate, std::uint64_t integer) {
  const std::uint64_t range = variate.range;
  const bool is_negative =
      variate.conversion.sign == Sign::twos_complement && static_cast<std::int64_t>(integer) < 0;
  switch (variate.reduction) {
    case Reduction::remainder:
      return is_negative ? -(-integer % range) : integer % range;
    case Reduction::modulus:
      return is_negative ? range - 1 - ~integer % range : integer % range;
    case Reduction::product:
      return umulhi(integer << (64 - variate.conversion.bits()), range);
    case Reduction::mask:
      break;
  }
  return integer & (range - 1);
}

/// The number that a tensor of `dtype` holds for an integer in two's complement.
double held_as(std::uint64_t integer, DType dtype) {
  const int bits = is_integer(dtype) ? 8 * static_cast<int>(size_of(dtype)) : 64;
  const bool is_unsigned = dtype == DType::uint8 || dtype == DType::uint16 ||
                           dtype == DType::uint32 || dtype == DType::uint64;
  return is_unsigned ? static_cast<double>(integer << (64 - bits) >> (64 - bits))
                     : static_cast<double>(as_signed(integer, bits));
}

double outer_of(Outer outer, double x) {
  switch (outer) {
    case Outer::none:
      return x;
    case Outer::exp:
      return std::exp(x);
    case Outer::ceil:
      return std::ceil(x);
    case Outer::floor:
      return std::floor(x);
    case Outer::below:
      return static_cast<double>(x < 0);
    case Outer::at_most:
      return static_cast<double>(x <= 0);
    case Outer::above:
      return static_cast<double>(x > 0);
    case Outer::at_least:
      break;
  }
  return static_cast<double>(x >= 0);
}

/// A fast exponential scales its argument first, so its error grows with that.
Interval with_error_of_exp(const Formula& formula, Interval power) {
  return around(power, 2 * formula.variate.epsilon, kStepError * formula.variate.epsilon);
}

}  // namespace

int Conversion::bits() const {
  const bool loses_sign = sign == Sign::folded || sign == Sign::magnitude;
  return std::min(width_of(join) - (loses_sign ? 1 : 0) - dropped, kept);
}

std::uint64_t Conversion::integer(std::uint32_t first, std::uint32_t second) const {
  std::uint64_t whole = joined(join, first, second);
  const std::int64_t number = as_signed(whole, width_of(join));
  if (sign == Sign::twos_complement) {
    return number >> dropped;
  }
  if (sign != Sign::none && number < 0) {
    whole = static_cast<std::uint64_t>(~number) + (sign == Sign::magnitude ? 1 : 0);
  }
  return whole >> dropped & UINT64_MAX >> (64 - kept);
}

double Conversion::uniform(std::uint32_t first, std::uint32_t second) const {
  const std::uint64_t whole = integer(first, second);
  const double number = sign == Sign::twos_complement
                            ? static_cast<double>(static_cast<std::int64_t>(whole))
                            : static_cast<double>(whole);
  const double step = scale / 2 / static_cast<double>(std::uint64_t{1} << (bits() - 1));
  const double u = of_uniform(std::fma(of_integer(number), step, steps * step + shift));
  return complements ? of_uniform(1 - u) : u;
}

unsigned word_of_uniform(const Variate& variate, unsigned output, unsigned n) {
  return ((variate.shape == Shape::box_muller ? (output & 2) + n : output) * variate.stride) % 4;
}

double uniform_of(const Variate& variate, const Draw& draw, unsigned n) {
  const unsigned first = word_of_uniform(variate, draw.output, n);
  return variate.conversion.uniform(draw.block[variate.words[first]],
                                    draw.block[variate.words[(first + 1) % 4]]);
}

std::uint64_t integer_of(const Variate& variate, const Draw& draw) {
  const unsigned first = word_of_uniform(variate, draw.output, 0);
  return variate.conversion.integer(draw.block[variate.words[first]],
                                    draw.block[variate.words[(first + 1) % 4]]);
}

Interval variate_of(const Formula& formula, const Draw& draw, double exact) {
  const Variate& variate = formula.variate;
  switch (formula.is_exact ? Shape::opaque : variate.shape) {
    case Shape::opaque:
      return {exact, exact};
    case Shape::integer: {
      const std::uint64_t integer = integer_of(variate, draw);
      const double number = held_as(
          variate.low + (variate.range == 0 ? integer : reduced(variate, integer)), formula.dtype);
      return {number, number};
    }
    case Shape::linear: {
      const double u = guarded(variate, uniform_of(variate, draw, 0));
      return {u, u};
    }
    case Shape::logarithm:
      return minus_log(variate, uniform_of(variate, draw, 0));
    case Shape::tangent:
      return tangent(variate, uniform_of(variate, draw, 0));
    case Shape::box_muller:
      break;
  }
  return box_muller(variate, draw);
}

Interval value_of(const Formula& formula, Interval variate) {
  const double scale = formula.of_parameters(formula.scale);
  const double shift = formula.of_parameters(formula.shift);
  const Interval z = around(each_end(variate, formula.of_variate), formula.slack);
  Interval sum = each_end(z, [&](double x) {
    return formula.of_product ? (*formula.of_product)(x * scale) + shift
                              : std::fma(x, scale, shift);
  });
  sum = each_end(around(sum, 0, formula.slack * std::fabs(shift)), formula.of_sum);
  return each_end(formula.outer == Outer::exp ? with_error_of_exp(formula, sum) : sum,
                  [&](double x) {
                    x = formula.of_value(formula.through(outer_of(formula.outer, x)));
                    x = x == formula.excluded ? formula.of_value(shift)
                                              : std::clamp(x, formula.least, formula.greatest);
                    return formula.stray ? formula.of_value.neighbour(x, *formula.stray) : x;
                  });
}

bool allows(const Formula& formula, const Draw& draw, double exact, Interval value) {
  const Interval allowed = value_of(formula, variate_of(formula, draw, exact));
  if (std::isnan(value.low)) {
    return std::isnan(allowed.low) || std::isnan(allowed.high);
  }
  return allowed.overlaps(value) &&
         (value.low != value.high || formula.of_value(formula.through(value.low)) == value.low);
}

Interval before_storing(const Formula& formula, Interval value) {
  const auto half_step = [&](double x) {
    const bool is_nearest = formula.of_value.direction <= Direction::ties_away;
    return std::max(formula.of_value.ulp(x) / (is_nearest ? 2 : 1), formula.through.ulp(x)) +
           formula.of_sum.ulp(x) / 2;
  };
  const Interval near{value.low - half_step(value.low), value.high + half_step(value.high)};
  switch (formula.outer) {
    case Outer::none:
      return near;
    case Outer::exp:
      return with_error_of_exp(formula, {std::log(std::max(near.low, 0.0)), std::log(near.high)});
    case Outer::ceil:
      return {near.low - 1, near.high};
    case Outer::floor:
      return {near.low, near.high + 1};
    default:
      break;
  }
  if (value.contains(outer_of(formula.outer, -1))) {
    return {-kUnbounded, 0};
  }
  return value.contains(outer_of(formula.outer, 1)) ? Interval{0, kUnbounded}
                                                    : Interval{kNoNumber, kNoNumber};
}

}  // namespace samebits::conformance::inference
