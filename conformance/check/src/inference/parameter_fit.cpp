#include "inference/parameter_fit.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <numeric>
#include <set>

#include "diagnosis/candidates.hpp"
#include "inference/affine_fit.hpp"

namespace samebits::conformance::inference {
namespace {

constexpr int kMostDigits = 17;
constexpr int kMostFlagsVerified = 8;

/// A value that a parameter has after some usual mistake.
struct Reason {
  double value;
  std::string_view words;
  Cause cause = Cause::wrong_parameter;
};

std::vector<Reason> reasons_for_scale(const Formula& own) {
  using std::numbers::ln10;
  using std::numbers::ln2;
  const double scale = own.scale;
  std::vector<Reason> reasons{
      {1, "the scale is not applied"},
      {-scale, "the sign is flipped"},
      {scale * scale, "the scale is squared, as with a variance for a std"},
      {std::sqrt(scale), "the scale's root is taken, as if it were a variance"},
      {1 / scale, "the scale is inverted, as with a rate for a scale"},
      {own.shift, "the location is taken as the scale"},
      {scale + own.shift, "the upper bound is taken as the width"}};
  const bool has_root = own.variate.shape == Shape::box_muller;
  const auto add_factor = [&](double of_log, std::string_view words) {
    reasons.push_back(
        {scale * (has_root ? std::sqrt(of_log) : of_log), words, Cause::wrong_transform});
  };
  if (has_root || own.variate.shape == Shape::logarithm) {
    add_factor(1 / ln2, "log2 takes the place of the natural logarithm");
    add_factor(1 / ln10, "log10 takes the place of the natural logarithm");
    add_factor(1 / (ln2 * ln2), "log2 is divided by ln 2, not multiplied");
  }
  if (has_root) {
    add_factor(0.5, "the radius is sqrt(-ln u), without the factor 2");
  }
  if (own.outer == Outer::exp) {
    reasons.push_back({scale * ln2, "exp2 takes the place of exp", Cause::wrong_transform});
  }
  if (own.outer == Outer::ceil) {
    reasons.push_back({-1 / std::log(-std::expm1(-1 / scale)), "p takes the place of 1 - p"});
  }
  return reasons;
}

std::vector<Reason> reasons_for_shift(const Formula& own) {
  if (is_threshold(own.outer)) {
    return {{-1 - own.shift, "p and 1 - p have changed places"}};
  }
  if (own.shift == 0) {
    return {};
  }
  return {{0, "the shift is not applied"},
          {own.shift * own.scale, "the shift is added before the scale is applied"},
          {own.scale, "the scale is taken as the location"},
          {-own.shift, "the shift is subtracted"}};
}

/// For sign·variate. It stops at the first value that leaves no scale.
AffineFit affine_fit_of(const Formula& formula, const Observations& values, double sign) {
  // A product that is rounded has an error of its own.
  const double slack = formula.slack + (formula.of_product ? formula.of_product->ulp(1) / 2 : 0);
  AffineFit fit;
  for (auto each = values.begin(); each != values.end() && fit.is_feasible(); ++each) {
    const auto [low, high] = variate_of(formula, each->draw, each->exact);
    const double from = formula.of_variate(sign > 0 ? low : -high);
    const double to = formula.of_variate(sign > 0 ? high : -low);
    const Interval sum = before_storing(formula, each->value);
    // The shift's own error, which is no larger than the sum's and the product's together.
    const double reach = formula.slack * std::min(std::fabs(sum.low), std::fabs(sum.high));
    fit.add({from - slack * std::fabs(from), to + slack * std::fabs(to)},
            {sum.low - reach, sum.high + reach});
  }
  return fit;
}

/// The numbers of `range`, plainest first: those `preferred`, then its middle to ever more digits.
std::vector<double> plainest_in(Interval range, std::vector<double> preferred,
                                const Rounding& round) {
  for (int digits = 1; digits <= kMostDigits && std::isfinite(range.high - range.low); ++digits) {
    const double number = to_digits(std::midpoint(range.low, range.high), digits);
    if (round(number) != round(preferred.back())) {
      preferred.push_back(number);
    }
  }
  std::erase_if(preferred, [&](double x) { return !range.contains(round(x)); });
  return preferred;
}

std::vector<double> plainest_scales(const Formula& own, Interval range, double sign) {
  std::vector<double> preferred{std::fabs(own.scale), 1};
  if (range.high < 1.01 * range.low) {
    for (const Reason& reason : reasons_for_scale(own)) {
      preferred.push_back(sign * reason.value);
    }
  }
  return plainest_in(range, preferred, own.of_parameters);
}

std::optional<Formula> fit_affine(const Formula& own, const Observations& values, double sign) {
  const AffineFit free = affine_fit_of(own, values, sign);
  if (!free.is_feasible()) {
    return std::nullopt;
  }
  const Rounding& round = own.of_parameters;
  AffineFit unshifted = free;
  if (!is_threshold(own.outer)) {  // A threshold has one parameter, and that is the shift.
    unshifted.add({0, 0}, {round(own.shift), round(own.shift)});
  }
  Formula formula = own;
  for (const AffineFit& fit : {unshifted, free}) {
    for (const double scale : plainest_scales(own, fit.scales(), sign)) {
      for (const double shift : plainest_in(fit.shifts_at(round(scale)), {own.shift, 0}, round)) {
        formula.scale = sign * scale;
        formula.shift = shift;
        if (!std::isnan(own.excluded)) {
          formula.excluded = own.of_value(own.of_sum(round(formula.scale) + round(shift)));
        }
        if (scale > 0 && fit_all(values, formula)) {
          return formula;
        }
      }
    }
  }
  return std::nullopt;
}

/// Each integer, less its value, is the same modulo the range.
std::optional<Formula> fit_range(Formula formula, const Observations& values) {
  const double least =
      std::ranges::min(values, {}, [](const auto& each) { return each.value.low; }).value.low;
  const auto multiple_at = [&](const Observation& each) {
    const double above = std::min(each.value.low - least, 0x1p63);
    return integer_of(formula.variate, each.draw) - static_cast<std::uint64_t>(above);
  };
  if (std::ranges::any_of(values,
                          [](auto& each) { return !(std::fabs(each.value.low) < 0x1p53); })) {
    return std::nullopt;
  }
  const std::uint64_t first = multiple_at(values.front());
  std::uint64_t range = 0;
  for (auto each = values.begin(); each != values.end() && range != 1; ++each) {
    const std::uint64_t multiple = multiple_at(*each);
    range = std::gcd(range, std::max(multiple, first) - std::min(multiple, first));
  }
  if (range < 2) {
    return std::nullopt;
  }
  formula.variate.range = range;
  formula.variate.low = std::llround(values.front().value.low) -
                        integer_of(formula.variate, values.front().draw) % range;
  return fit_all(values, formula) ? std::optional(formula) : std::nullopt;
}

bool is_near(double a, double b, double share) { return std::fabs(a - b) <= share * std::fabs(b); }

/// b in got = a·expected + b, without what is only the fit's uncertainty.
double added_by(const Formula& fitted, const Formula& own) {
  const double scaled_shift = fitted.scale / own.scale * own.shift;
  return is_near(fitted.shift, scaled_shift, 1e-5) ? 0 : fitted.shift - scaled_shift;
}

std::string fit_sentence(const Formula& fitted, const Formula& own) {
  if (own.variate.shape == Shape::integer && fitted.scale == own.scale &&
      fitted.shift == own.shift) {
    const auto low = static_cast<std::int64_t>(fitted.variate.low);
    return fmt::format("the integers are those of [{}, {})", low,
                       static_cast<std::int64_t>(fitted.variate.low + fitted.variate.range));
  }
  if (is_threshold(own.outer)) {
    return fmt::format("{}u is compared with {:.8g}, not with {:.7g}",
                       fitted.scale < 0 ? "the mask is inverted, and " : "",
                       -fitted.shift / fitted.scale, -own.shift);
  }
  const double factor = fitted.scale / own.scale;
  const double added = added_by(fitted, own);
  std::string_view where = own.outer == Outer::exp ? "in their logarithms, " : "";
  where =
      own.outer == Outer::ceil || own.outer == Outer::floor ? "before they are rounded, " : where;
  return fmt::format("{}got = {:.7g} * expected {} {:.7g}", where, factor, added < 0 ? '-' : '+',
                     std::fabs(added));
}

/// The values that a distribution's parameters have in the formula, by one convention or another.
std::vector<Value> parameter_values(const Formula& fitted, int digits) {
  if (fitted.variate.shape == Shape::integer) {
    return {static_cast<std::int64_t>(fitted.variate.low),
            static_cast<std::int64_t>(fitted.variate.low + fitted.variate.range)};
  }
  const double a = fitted.scale;
  const double b = fitted.shift;
  std::vector<Value> values;
  for (const double x :
       {a, b, a + b, 1 / a, 0 - b, 1 + b, -std::expm1(-1 / a), a * std::numbers::sqrt2}) {
    values.emplace_back(to_digits(x, digits));
  }
  return values;
}

/// Every way to give those values to the parameters that the recipe shares with its distribution.
std::vector<Parameters> assignments(const Recipe& recipe, const std::vector<Value>& values) {
  const RecipeInfo info = recipe_info(recipe.name());
  std::vector<Parameters> all{{}};
  for (const auto& [name, own] : recipe.distribution().parameters) {
    std::vector<Parameters> longer = all;
    for (const Value& value : takes(info, name) ? values : std::vector<Value>{}) {
      for (Parameters flags : all) {
        flags[name] = value;
        longer.push_back(std::move(flags));
      }
    }
    all = std::move(longer);
  }
  return all;
}

/// The recipe under the parameters that `fitted` may have, with the fewest digits first.
Candidates recipes_like(const std::optional<Formula>& fitted, const Recipe& recipe) {
  std::set<std::string> tried;
  Candidates all;
  for (int digits = 1; digits <= kMostDigits; ++digits) {
    for (const Parameters& flags :
         assignments(recipe, fitted ? parameter_values(*fitted, digits) : std::vector<Value>{})) {
      if (tried.insert(flags_text(flags)).second) {
        add_with_flags(all, recipe, {Cause::wrong_parameter, "", {}, flags});
      }
    }
  }
  return all;
}

}  // namespace

std::optional<Formula> fit_parameters(const Formula& formula, const Observations& values) {
  std::optional<Formula> fitted;
  if (formula.variate.shape == Shape::integer && formula.variate.range != 0 &&
      formula.variate.reduction == Reduction::remainder) {
    fitted = fit_range(formula, values);
  }
  for (const double sign : {1, -1}) {
    fitted = fitted ? fitted : fit_affine(formula, values, sign);
  }
  return fitted;
}

Formula with_room_for_rounding(Formula formula) {
  formula.slack += 2 * std::max(formula.of_value.ulp(1), formula.of_sum.ulp(1));
  return formula;
}

std::optional<Recipe> with_range(const Recipe& recipe, std::int64_t low, std::int64_t high) {
  for (const Parameters& flags : assignments(recipe, {low, high})) {
    Candidates changed;
    add_with_flags(changed, recipe, {Cause::wrong_parameter, "", {}, flags});
    const Variate variate =
        changed.empty() ? Variate{} : model_of(changed.front().recipe).formula.variate;
    if (variate.low == std::bit_cast<std::uint64_t>(low) &&
        std::cmp_equal(variate.range, high - low)) {
      return changed.front().recipe;
    }
  }
  return std::nullopt;
}

std::optional<Recipe> with_parameters_of(const Formula& fitted, const Recipe& recipe,
                                         const Specimen& specimen) {
  for (const Candidate& each : recipes_like(fitted, recipe)) {
    const Formula formula = stored_as(model_of(each.recipe).formula, specimen.data.dtype);
    if (specimen.counterexamples({{each.recipe}, formula}).empty()) {
      return each.recipe;
    }
  }
  return std::nullopt;
}

Explanation explain_parameters(const Formula& fitted, const Formula& own) {
  Explanation explanation{Cause::wrong_parameter,
                          fit_sentence(fitted, own),
                          {{"scale", fmt::format("{:.9g}", fitted.scale / own.scale)},
                           {"shift", fmt::format("{:.9g}", added_by(fitted, own))}}};
  const auto add_reason = [&](double value, double right, const std::vector<Reason>& reasons) {
    constexpr double kNear = 3e-4;
    const auto reason = std::ranges::find_if(
        reasons, [&](const Reason& each) { return is_near(value, each.value, kNear); });
    if (!is_near(value, right, kNear) && reason != reasons.end()) {
      explanation.sentence += fmt::format("; {}", reason->words);
      explanation.cause = std::min(explanation.cause, reason->cause);
    }
  };
  add_reason(fitted.scale, own.scale, reasons_for_scale(own));
  add_reason(fitted.shift, own.shift, reasons_for_shift(own));
  const double change =
      std::max(std::fabs(fitted.scale - own.scale), std::fabs(fitted.shift - own.shift));
  const bool is_plain_uniform = own.variate.shape == Shape::linear && own.outer == Outer::none &&
                                own.scale == 1 && own.shift == 0;
  if (is_plain_uniform && change < 0x1p-8) {
    explanation.cause = Cause::wrong_uniform;
    explanation.sentence += "; the conversion's constant is a little off";
  } else if (own.outer == Outer::none && own.variate.shape != Shape::integer &&
             change <= 2 * own.of_value.ulp(std::fabs(own.scale) + std::fabs(own.shift)) &&
             is_near(fitted.scale, own.scale, 0x1p-6)) {
    explanation.cause = Cause::wrong_rounding;
    explanation.sentence = fmt::format(
        "the parameters are rounded otherwise: the scale is {:.9g} and the shift {:.9g}, not "
        "{:.9g} and {:.9g}",
        fitted.scale, fitted.shift, own.scale, own.shift);
  }
  return explanation;
}

std::optional<PassingFlags> flags_for(const std::optional<Formula>& fitted, const Recipe& recipe,
                                      const Specimen& specimen) {
  if (recipe.dtype() != specimen.data.dtype) {
    return std::nullopt;
  }
  Screen screen(specimen.data);
  std::optional<PassingFlags> best;
  int verified = 0;
  for (const Candidate& each : recipes_like(fitted, recipe)) {
    const Prediction prediction = prediction_of(each.recipe, specimen.slice, specimen.execution);
    const Fit so_far = best ? best->fit : Fit::none;
    if (screen.fit(prediction) <= so_far || ++verified > kMostFlagsVerified) {
      continue;
    }
    if (const Fit fit = screen.verify({&prediction, 1}).front(); fit > so_far) {
      best = {each.explanation.flags, fit};
    }
    if (best && best->fit == Fit::exact) {
      break;
    }
  }
  return best;
}

}  // namespace samebits::conformance::inference
