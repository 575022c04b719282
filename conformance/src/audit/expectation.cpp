#include "audit/expectation.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <utility>

#include "elements.hpp"

namespace samebits::conformance {
namespace {

using stats::Format;

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kLargest = std::numeric_limits<double>::max();
/// A sound sampler may have only 2^23 distinct uniforms, and a GPU's fast log and sine move as much
/// mass again. That holds for float64 too, which is often made from float32's uniforms.
constexpr double kResolution = 0x1p-22;
/// A model's chances are never below 2^-50, so a smaller one than this stands for none.
constexpr double kNegligible = 0x1p-49;
/// Not even the smallest double, as a uniform, gives a normal or an exponential beyond these.
constexpr double kNormalReach = 40;
constexpr double kExponentialReach = 750;

double resolution_of(const Law& law) {
  return std::holds_alternative<stats::Randint>(law.distribution) ? 0 : kResolution;
}

/// The largest relative error of one rounding. Arithmetic in float32 is sound for float64 too.
double unit_roundoff(Format format) {
  if (format == Format::bfloat16) {
    return 0x1p-8;
  }
  return format == Format::float16 ? 0x1p-11 : 0x1p-24;
}

/// A sampler may round its parameters, a standard variate, and the product of that and the scale.
std::function<double(double)> arithmetic_error(const Law& law, Format format) {
  const bool has_location = !std::holds_alternative<stats::Exponential>(law.distribution);
  const double location = has_location ? static_cast<double>(law.first) : 0;
  const auto scale = static_cast<double>(has_location ? law.second : law.first);
  const double unit = unit_roundoff(format) * (location == 0 && scale == 1 ? 1 : 3);
  const auto narrowing = [&](double x) { return std::abs(stats::rounded(x, format) - x); };
  // Subnormals may be flushed.
  const double flushed = format == Format::float16 || format == Format::float64 ? 0 : 0x1p-126;
  if (std::holds_alternative<stats::LogNormal>(law.distribution)) {
    return [=](double x) {
      const double size = std::abs(x);
      return flushed +
             (x == 0 ? 0 : unit * size * (1 + std::abs(std::log(size)) + std::abs(location)));
    };
  }
  const bool is_uniform = std::holds_alternative<stats::Uniform>(law.distribution);
  const double fixed = flushed + narrowing(location) + (is_uniform ? narrowing(scale) : 0);
  return [=](double x) { return fixed + unit * std::abs(x - location); };
}

stats::Model model_for(const Law& law, const Precision& precision, long double origin,
                       double resolution, std::size_t bins) {
  stats::Distribution distribution = law.distribution;
  if (origin != 0) {
    distribution = stats::Randint{0, static_cast<double>(law.second - origin)};
  }
  stats::Tolerance tolerance{.resolution = resolution};
  if (!stats::is_discrete(distribution)) {
    tolerance.error = [precision, arithmetic = arithmetic_error(law, precision.format)](double x) {
      return arithmetic(x) + precision.printing_error(x) + precision.step;
    };
  } else if (precision.absolute > 0.5) {
    tolerance.error = [precision](double x) {
      return std::floor(precision.printing_error(x) + 0.5);
    };
  }
  return {distribution, precision.format, std::move(tolerance), bins};
}

/// Enough that a bin is narrow beside the distance that KS can detect.
std::size_t bins_for(double count) {
  return std::bit_ceil(static_cast<std::size_t>(std::clamp(2 * std::sqrt(count), 64.0, 65536.0)));
}

struct ValueRange {
  long double least;
  long double most;
};

/// Narrow arithmetic can leave a value anywhere between the two values of the format around `x`.
long double lowered(long double x, Format format) {
  const auto near = static_cast<double>(x);
  return stats::rounded(near, format) == near ? x : x - 2 * unit_roundoff(format) * std::abs(x);
}

ValueRange support_of(const Law& law, Format format, bool integers) {
  const auto round = [&](long double x) -> long double {
    return integers ? x : stats::rounded(static_cast<double>(x), format);
  };
  const long double first = law.first;
  const long double second = law.second;
  const auto is = [&]<typename T>(T) { return std::holds_alternative<T>(law.distribution); };
  if (is(stats::Uniform{})) {
    return {lowered(first, format), -lowered(-second, format)};
  }
  if (is(stats::Normal{})) {
    return {lowered(first - kNormalReach * second, format),
            -lowered(-first - kNormalReach * second, format)};
  }
  if (is(stats::Exponential{})) {
    return {0, round(kExponentialReach / first)};
  }
  if (is(stats::LogNormal{})) {
    // The logarithm may have been rounded too.
    const long double reach =
        kNormalReach * second + 4 * unit_roundoff(format) * (1 + std::abs(first));
    return {round(std::exp(first - reach)), round(std::exp(first + reach))};
  }
  if (is(stats::Bernoulli{})) {
    return {first == 1 ? 1.0L : 0.0L, first == 0 ? 0.0L : 1.0L};
  }
  if (is(stats::Randint{})) {
    return {round(first), round(second - 1)};
  }
  if (is(stats::Poisson{})) {
    return {0, first == 0 ? 0 : round(first + kNormalReach * std::sqrt(first) + kExponentialReach)};
  }
  return {-kLargest, kLargest};
}

}  // namespace

Expectation::Expectation(Law law, DType dtype, const Precision& precision, bool closed,
                         double count)
    : law_(std::move(law)),
      precision_(precision),
      closed_(closed),
      origin_(is_integer(dtype) && std::holds_alternative<stats::Randint>(law_.distribution)
                  ? law_.first
                  : 0),
      model_(model_for(law_, precision, origin_, resolution_of(law_), bins_for(count))),
      ideal_(model_for(law_, precision, origin_, 0, 1)),
      overflows_down_(ideal_.below(-kLargest).most > kNegligible),
      overflows_up_(1 - ideal_.below(kInfinity).least > kNegligible) {
  const ValueRange support = support_of(law_, precision.format, is_integer(dtype));
  least_ = support.least - precision.printing_error(static_cast<double>(support.least));
  most_ = support.most + precision.printing_error(static_cast<double>(support.most));
  constexpr double kSmallest = std::numeric_limits<double>::denorm_min();
  if (std::holds_alternative<stats::LogNormal>(law_.distribution)) {
    least_ =
        ideal_.below(kSmallest).most > kNegligible ? 0 : std::max<long double>(least_, kSmallest);
  }
}

double Expectation::resolution() const { return resolution_of(law_); }

std::string_view Expectation::objection_to(long double value) const {
  const auto real = static_cast<double>(value);
  if (std::isnan(real)) {
    return "NaN";
  }
  if (std::isinf(real)) {
    const bool overflows = real < 0 ? overflows_down_ : overflows_up_;
    return overflows ? "" : "infinite, which rounding does not explain";
  }
  if (value < least_) {
    return "below all that the distribution can give";
  }
  if (std::holds_alternative<stats::Randint>(law_.distribution) && value > most_ &&
      value == law_.second) {
    return "the excluded end of the range";
  }
  return value > most_ ? "above all that the distribution can give" : objection_to_real(real);
}

std::string_view Expectation::objection_to_real(double value) const {
  if (const auto* uniform = std::get_if<stats::Uniform>(&law_.distribution)) {
    // A decimal stands for the end only if it is much finer than the format.
    const bool is_end = !closed_ && value >= uniform->high &&
                        stats::rounded(value - 2 * precision_.printing_error(value),
                                       precision_.format_of_ends) >= uniform->high;
    return is_end ? "the excluded end of the range" : "";
  }
  return stats::is_discrete(law_.distribution) && value != std::floor(value) ? "no integer" : "";
}

}  // namespace samebits::conformance
