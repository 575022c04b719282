#include "inference/unlisted.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "diagnosis/symptoms.hpp"
#include "inference/dependence.hpp"

namespace samebits::conformance::inference {
namespace {

constexpr std::int64_t kStretches = 8;
constexpr std::int64_t kStretchLength = 2048;
/// Of independent values, 128 give 0 ± 0.06.
constexpr std::size_t kFewestValues = 128;
constexpr std::ptrdiff_t kFewestWrong = 24;
constexpr double kLeastXi = 0.65;
/// Errors that agree in so many bits count as equal, or their own roundings would hide a step.
constexpr Rounding kToFewBits{7, 1023};

/// One value, beside what it should be made of.
struct Point {
  double got;
  double expected;
  /// 0 where the value is allowed.
  double error;
  double u1;
  double u2;
  Block<std::uint32_t> words;
};

using Points = std::vector<Point>;
using Coordinate = std::function<double(const Point&)>;

Points points_of(const Kernel& kernel, const Specimen& specimen, std::int64_t first_wrong) {
  const Variate& variate = kernel.formula.variate;
  const std::int64_t length = std::max(specimen.data.count / kStretches + 1, kStretchLength);
  Points points;
  for (std::int64_t first = 0; first < specimen.data.count; first += length) {
    const bool has_first_wrong = first <= first_wrong && first_wrong < first + length;
    const std::int64_t start =
        has_first_wrong ? std::min(first_wrong, first + length - kStretchLength) : first;
    for (const Observation& each : specimen.observe(kernel, start, kStretchLength)) {
      const Interval allowed = each.predicted(kernel.formula);
      const double got = std::midpoint(each.value.low, each.value.high);
      const double expected = std::midpoint(allowed.low, allowed.high);
      Block<std::uint32_t> words = each.draw.block;
      std::ranges::rotate(words, words.begin() + word_of_uniform(variate, each.draw.output, 0));
      points.push_back({got, expected, each.fits(kernel.formula) ? 0 : got - expected,
                        uniform_of(variate, each.draw, 0), uniform_of(variate, each.draw, 1),
                        words});
    }
  }
  return points;
}

/// The wrong values at the lowest, the middle and the highest operand.
std::string examples(Points points, std::string_view name, const Coordinate& operand) {
  std::erase_if(points, [](const Point& point) { return point.error == 0; });
  std::ranges::sort(points, {}, operand);
  std::string text;
  for (const std::size_t at : {std::size_t{0}, points.size() / 2, points.size() - 1}) {
    const Point& point = points[at];
    text += fmt::format("{} {:.7g} for {:.7g}", at == 0 ? ":" : ",", point.got, point.expected);
    text += name.empty() ? "" : fmt::format(" at {} = {:.6g}", name, operand(point));
  }
  return text;
}

double quantile_over(const Points& points, double share, const Coordinate& coordinate) {
  std::vector<double> values;
  std::ranges::transform(points, std::back_inserter(values), coordinate);
  return quantile_of(std::move(values), share);
}

/// A line, by Theil and Sen's medians, that leaves a thousandth of the error in most of the values.
std::optional<Explanation> find_line(Points points) {
  std::erase_if(points, [](const Point& p) { return !std::isfinite(p.got - p.expected); });
  std::vector<double> slopes;
  for (std::size_t i = 1; i < points.size(); ++i) {
    if (const double run = points[i].expected - points[i - 1].expected; run != 0) {
      slopes.push_back((points[i].got - points[i - 1].got) / run);
    }
  }
  if (2 * slopes.size() < kFewestValues) {
    return std::nullopt;
  }
  const double scale = quantile_of(slopes, 0.5);
  const auto rest = [&](const Point& p) { return p.got - scale * p.expected; };
  const double shift = quantile_over(points, 0.5, rest);
  const double left =
      quantile_over(points, 0.99, [&](const Point& p) { return std::fabs(rest(p) - shift); });
  const double error =
      quantile_over(points, 0.5, [](const Point& p) { return std::fabs(p.error); });
  if (scale == 0 || !(left < error / 1000)) {
    return std::nullopt;
  }
  return Explanation{Cause::wrong_parameter,
                     fmt::format("got is about {:.4g} * expected {} {:.4g}, but not exactly "
                                 "everywhere, so there is another fault",
                                 scale, shift < -left ? '-' : '+',
                                 std::fabs(shift) > left ? std::fabs(shift) : 0)};
}

/// A step in which the error may arise.
struct Suspect {
  Cause cause;
  std::string_view sentence;
  std::string_view name;
  Coordinate operand;
  /// What the step gave, if a point has this value.
  std::function<double(const Point&, double value)> result = [](const Point&, double value) {
    return value;
  };
  /// Whether the right result is a function of the operand too.
  bool is_in_recipe = true;

  /// The result alone would be a function under small noise, and its error alone under large.
  bool fits(const Points& points) const {
    std::vector<double> operands;
    std::vector<double> results;
    std::vector<double> errors;
    for (const Point& point : points) {
      operands.push_back(operand(point));
      results.push_back(result(point, point.got));
      errors.push_back(
          point.error == 0 ? 0 : kToFewBits(results.back() - result(point, point.expected)));
    }
    return chatterjee_xi(operands, results) >= kLeastXi &&
           (!is_in_recipe || chatterjee_xi(operands, errors) >= kLeastXi);
  }
};

std::vector<Suspect> suspects_in(const Formula& formula) {
  const Variate& variate = formula.variate;
  std::vector<Suspect> suspects;
  if (variate.shape == Shape::opaque || variate.shape == Shape::box_muller ||
      variate.shape == Shape::integer) {
    suspects.push_back({Cause::wrong_transform,
                        "each value is a function of the right one, but another", "",
                        &Point::expected});
  } else if (variate.shape == Shape::linear) {
    suspects.push_back(
        {Cause::wrong_uniform,
         "each value is a function of the right word, but another than the recipe's conversion",
         "u", &Point::u1});
  } else {
    suspects.push_back(
        {Cause::wrong_transform,
         "each value is a function of the right uniform, but another than the recipe's", "u",
         &Point::u1});
  }
  if (variate.shape == Shape::box_muller) {
    const auto variate_at = [&](double value) {
      return ((formula.outer == Outer::exp ? std::log(value) : value) - formula.shift) /
             formula.scale;
    };
    const auto radius_at = [](const Point& p) { return std::sqrt(-2 * std::log(p.u1)); };
    suspects.push_back({Cause::wrong_transform,
                        "Box-Muller's angle is right, but its radius is another function of u1, as "
                        "from a rough logarithm or root",
                        "u1", &Point::u1, [=](const Point& p, double value) {
                          return variate_at(value) / variate_at(p.expected) * radius_at(p);
                        }});
    suspects.push_back(
        {Cause::wrong_transform,
         "Box-Muller's radius is right, but its sine or cosine is another function of u2", "u2",
         &Point::u2,
         [=](const Point& p, double value) { return variate_at(value) / radius_at(p); }});
    suspects.push_back({.cause = Cause::wrong_transform,
                        .sentence = "each value is a function of u1 alone, as from a quantile "
                                    "function in place of Box-Muller",
                        .name = "u1",
                        .operand = &Point::u1,
                        .is_in_recipe = false});
  } else if (variate.shape != Shape::opaque) {
    // Triton's uniform forgets a word's sign, so these need not be functions of it.
    for (const unsigned n : {0, 1}) {
      suspects.push_back(
          {Cause::wrong_uniform,
           "each value is a function of the right words, but not of the recipe's uniform",
           "the word / 2^32",
           [=](const Point& p) { return p.words[n % variate.stride] * 0x1p-32; }});
    }
  }
  return suspects;
}

}  // namespace

std::optional<Explanation> find_wrong_step(const Kernel& kernel, const Specimen& specimen,
                                           std::int64_t first_wrong) {
  const Formula& formula = kernel.formula;
  const Points points = points_of(kernel, specimen, first_wrong);
  const auto is_wrong = [](const Point& point) { return point.error != 0; };
  const auto is_like_the_first = [&](const Point& point) {
    return point.got == points.front().got;
  };
  // A constant is a function of anything.
  if (points.size() < kFewestValues || std::ranges::count_if(points, is_wrong) < kFewestWrong ||
      std::ssize(points) - std::ranges::count_if(points, is_like_the_first) < kFewestWrong) {
    return std::nullopt;
  }
  if (std::optional<Explanation> line = find_line(points)) {
    return line;
  }
  const bool is_last_bit =
      !is_integer(formula.dtype) && formula.outer < Outer::ceil &&
      std::ranges::all_of(
          points,
          [&](const Point& point) {
            return std::fabs(point.error) <= 2 * formula.of_value.ulp(point.expected);
          });
  for (const Suspect& suspect : suspects_in(formula)) {
    if (suspect.fits(points)) {
      const std::string shown = examples(points, suspect.name, suspect.operand);
      return is_last_bit ? Explanation{Cause::wrong_rounding,
                                       "each value is off in its last bit, by a rule" + shown}
                         : Explanation{suspect.cause, std::string(suspect.sentence) + shown};
    }
  }
  return std::nullopt;
}

}  // namespace samebits::conformance::inference
