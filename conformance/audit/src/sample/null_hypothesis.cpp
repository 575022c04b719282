#include "sample/null_hypothesis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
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

double resolution_of(const Law& law) { return law.integers ? 0 : kResolution; }

/// Nobody computes in 8 bits. Such values are rounded from a wider type, which may be bfloat16.
Format arithmetic_of(const Precision& precision) {
  return precision.format == Format::e4m3 || precision.format == Format::e5m2 ? Format::bfloat16
                                                                              : precision.format;
}

stats::Model model_for(const Law& law, const Precision& precision, long double origin,
                       double resolution, std::size_t bins) {
  stats::Distribution distribution = law.distribution;
  if (origin != 0) {
    distribution = stats::Randint{0, static_cast<double>(law.integers->size())};
  }
  stats::Tolerance tolerance{.resolution = std::min(resolution + precision.slack, 1.0),
                             .is_rounded_once = arithmetic_of(precision) != precision.format};
  if (!stats::is_discrete(distribution)) {
    tolerance.error = [precision,
                       arithmetic = arithmetic_error(law.distribution, precision)](double x) {
      return arithmetic(x) + precision.printing_error(x) + precision.step +
             precision.relative_step * std::abs(x);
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

/// Narrow arithmetic can leave a value anywhere between the two values of the format around `x`.
long double lowered(long double x, Format format) {
  const auto near = static_cast<double>(x);
  return stats::rounded(near, format) == near
             ? x
             : x - std::max(limits_of(format).epsilon, 0x1p-23) * std::abs(x);
}

}  // namespace

// Arithmetic in float32 is sound for float64 too.
double unit_roundoff(const Precision& precision) {
  return std::max(limits_of(arithmetic_of(precision)).epsilon / 2, 0x1p-24);
}

// A sampler may round its parameters, a standard variate, and the product of that and the scale.
std::function<double(double)> arithmetic_error(const stats::Distribution& law,
                                               const Precision& precision) {
  const Format format = arithmetic_of(precision);
  const stats::Traits traits = stats::traits_of(law);
  const double location = traits.location;
  const double scale = traits.scale;
  const double unit =
      unit_roundoff(precision) * (location == 0 && scale == 1 && !traits.is_composite ? 1 : 3);
  const auto narrowing = [&](double x) { return std::abs(stats::rounded(x, format) - x); };
  // Subnormals may be flushed.
  const double flushed = format == Format::float16 || format == Format::float64 ? 0 : 0x1p-126;
  if (traits.axis == stats::Axis::logarithmic) {
    return [=](double x) {
      const double size = std::abs(x);
      return flushed +
             (x == 0 ? 0 : unit * size * (1 + std::abs(std::log(size)) + std::abs(location)));
    };
  }
  // An edge is a parameter too.
  const auto [lower, upper] = stats::support_of(law, 1);
  const auto of_edge = [&](stats::End end, long double edge) {
    return end == stats::End::edge && edge != location ? narrowing(static_cast<double>(edge)) : 0;
  };
  const double fixed = flushed + narrowing(location) + of_edge(traits.lower, lower) +
                       of_edge(traits.upper, upper) +
                       (traits.is_logarithm ? unit_roundoff(precision) * scale : 0);
  return [=](double x) { return fixed + unit * std::abs(x - location); };
}

stats::Interval range_of(const Law& law, long double depth, const Precision& precision,
                         bool integers) {
  const Format format = precision.format;
  const stats::Traits traits = stats::traits_of(law.distribution);
  const auto round = [&](long double x) -> long double {
    return integers ? x : stats::rounded(static_cast<double>(x), format);
  };
  const auto widened = [&](long double x, stats::End end, int sign) {
    if (traits.axis == stats::Axis::integers) {
      return round(x);
    }
    if (end == stats::End::edge) {
      return -sign * lowered(-sign * x, format);
    }
    // The parameters, the standard variate and their product may each have been rounded.
    const bool is_logarithmic = traits.axis == stats::Axis::logarithmic;
    x += sign * 4 * unit_roundoff(precision) *
         (std::abs(x - traits.location) + std::abs(traits.location) + (is_logarithmic ? 1 : 0));
    return round(is_logarithmic ? std::exp(x) : x);
  };
  const auto [least, most] = law.integers
                                 ? stats::Interval{law.integers->low, law.integers->high - 1}
                                 : stats::support_of(law.distribution, depth);
  return {widened(least, traits.lower, -1), widened(most, traits.upper, 1)};
}

std::vector<double> ends_of(const stats::Distribution& law, Format format) {
  const stats::Traits traits = stats::traits_of(law);
  const auto [least, most] = stats::support_of(law, 1);
  std::vector<double> ends;
  for (const auto& [end, edge] : {std::pair(traits.lower, least), std::pair(traits.upper, most)}) {
    if (traits.axis == stats::Axis::linear && end == stats::End::edge) {
      ends.push_back(stats::rounded(static_cast<double>(edge), format));
    }
  }
  return ends;
}

bool has_holes(const stats::Distribution& law) {
  return std::holds_alternative<stats::Tabulated>(law) && stats::is_discrete(law);
}

std::optional<Stray> objection_in_any_law(const Law& law, const Precision& precision,
                                          double value) {
  if (std::isnan(value)) {
    return Stray::nan;
  }
  const auto is_it = [&](double forbidden) {
    return value == forbidden || value == stats::rounded(forbidden, precision.format);
  };
  if (std::ranges::any_of(law.forbidden, is_it)) {
    return Stray::forbidden;
  }
  const bool is_outside = precision.is_stated &&
                          !(std::abs(stats::rounded(value, precision.format) - value) <=
                            precision.printing_error(value)) &&
                          stats::rounded(value, precision.format) != value;
  return is_outside ? std::optional(Stray::outside_format) : std::nullopt;
}

std::string note_on_end(double value, std::string_view where) {
  return fmt::format(
      "exactly {0:.9g}, an end of the range, occurs {1}; if it must not, forbid {0:.9g}", value,
      where);
}

std::string_view describe(Stray stray) {
  constexpr std::array kTexts{"NaN",
                              "infinite, which rounding does not explain",
                              "below all that the distribution can give",
                              "above all that the distribution can give",
                              "the excluded end of the range",
                              "no integer",
                              "further out in a tail than chance explains",
                              "forbidden",
                              "no value of the format",
                              "a value that its distribution never gives",
                              "in its permutation twice"};
  return kTexts.at(static_cast<std::size_t>(stray));
}

NullHypothesis::NullHypothesis(Law law, DType dtype, const Precision& precision, bool closed,
                               double count, double rarest)
    : law_(std::move(law)),
      precision_(precision),
      closed_(closed),
      rarest_(rarest),
      origin_(is_integer(dtype) && law_.integers ? law_.integers->low : 0),
      model_(model_for(law_, precision, origin_, resolution_of(law_), bins_for(count))),
      ideal_(model_for(law_, precision, origin_, 0, 1)),
      ends_(ends_of(law_.distribution, precision.format)),
      overflows_down_(ideal_.below(-kLargest).most > kNegligible),
      overflows_up_(1 - ideal_.below(kInfinity).least > kNegligible) {
  const auto range_at = [&](double depth) {
    const auto error = [&](long double end) {
      const auto x = static_cast<double>(std::clamp<long double>(end, -kLargest, kLargest));
      return precision.printing_error(x) + precision.relative_step * std::abs(x);
    };
    const auto [least, most] = range_of(law_, depth, precision, is_integer(dtype));
    return stats::Interval{least - error(least), most + error(most)};
  };
  support_ = range_at(kDeepestTail);
  reach_ = range_at(std::log(stats::kTailGrowth / rarest));
  constexpr double kSmallest = std::numeric_limits<double>::denorm_min();
  if (stats::traits_of(law_.distribution).axis == stats::Axis::logarithmic) {
    const bool underflows = ideal_.below(kSmallest).most > kNegligible;
    support_.least = underflows ? 0 : std::max<long double>(support_.least, kSmallest);
    reach_.least = underflows ? 0 : reach_.least;
  }
}

NullHypothesis NullHypothesis::fitted_to(std::span<const double> values) const {
  NullHypothesis fitted = *this;
  fitted.model_ = model_.fitted_to(values);
  return fitted;
}

double NullHypothesis::resolution() const { return resolution_of(law_); }

std::optional<Stray> NullHypothesis::objection_to(long double value) const {
  const auto real = static_cast<double>(value);
  if (const std::optional<Stray> stray = objection_in_any_law(law_, precision_, real)) {
    return stray;
  }
  if (std::isinf(real)) {
    const bool overflows = real < 0 ? overflows_down_ : overflows_up_;
    return overflows ? std::nullopt : std::optional(Stray::infinite);
  }
  if (value < support_.least) {
    return Stray::below;
  }
  if (value > support_.most) {
    const bool is_end = law_.integers && value == law_.integers->high;
    return is_end ? Stray::excluded_end : Stray::above;
  }
  return value < reach_.least || value > reach_.most ? Stray::outlier : objection_to_real(real);
}

bool NullHypothesis::is_end(double value) const { return std::ranges::count(ends_, value) > 0; }

bool NullHypothesis::has_gaps() const {
  return precision_.is_stated || !law_.forbidden.empty() || has_holes(law_.distribution);
}

std::pair<double, double> NullHypothesis::interior() const {
  if (stats::is_discrete(law_.distribution) || has_gaps()) {
    return {};
  }
  const auto* const uniform = std::get_if<stats::Uniform>(&law_.distribution);
  auto least = static_cast<double>(std::max(support_.least, reach_.least));
  auto most = static_cast<double>(std::min(support_.most, reach_.most));
  const stats::Traits traits = stats::traits_of(law_.distribution);
  if (!ends_.empty()) {
    least = traits.lower == stats::End::edge ? std::max(least, ends_.front()) : least;
    most = traits.upper == stats::End::edge ? std::min(most, ends_.back()) : most;
  }
  return {least, uniform != nullptr ? std::min(uniform->high, most) : most};
}

std::optional<Stray> NullHypothesis::objection_to_real(double value) const {
  if (const auto* uniform = std::get_if<stats::Uniform>(&law_.distribution)) {
    // A decimal stands for the end only if it is much finer than the format.
    const bool is_end = !closed_ && value >= uniform->high &&
                        stats::rounded(value - 2 * precision_.printing_error(value),
                                       precision_.format_of_ends) >= uniform->high;
    return is_end ? std::optional(Stray::excluded_end) : std::nullopt;
  }
  const bool is_fraction = stats::is_discrete(law_.distribution) && value != std::floor(value);
  if (is_fraction) {
    return Stray::fraction;
  }
  if (has_holes(law_.distribution)) {
    const auto [low, high] = stats::rounding_to(value, precision_.format);
    const double below = stats::probability_below(law_.distribution, low);
    // A tail's chances may be too small for a CDF to show.
    if (below == stats::probability_at_most(law_.distribution, high) && below > 0 && below < 1) {
      return Stray::no_mass;
    }
  }
  return std::nullopt;
}

}  // namespace samebits::conformance
