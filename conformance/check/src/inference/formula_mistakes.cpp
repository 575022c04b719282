// Mistakes after the uniform: in the words that a value takes, the transform and the rounding.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <numbers>
#include <set>

#include "inference/mistakes.hpp"

namespace samebits::conformance::inference {
namespace {

using Change = std::function<void(Formula&)>;

class FormulaMistakes {
 public:
  FormulaMistakes(const Formula& own, unsigned outputs)
      : own_(own), variate_(own.variate), outputs_(outputs) {}

  std::vector<FormulaMistake> all(double wrong) && {
    add_thresholds();
    add_outer_functions(wrong);
    if (variate_.shape == Shape::box_muller) {
      add_pairs();
    }
    if (variate_.shape != Shape::opaque) {
      add_other_words();
    }
    if (variate_.shape == Shape::integer) {
      add_reductions();
    } else if (!is_integer(own_.dtype) || variate_.shape != Shape::opaque) {
      add_roundings();
    }
    if (variate_.shape >= Shape::tangent) {
      add_angles();
    }
    if (variate_.shape > Shape::linear) {
      add_guards();
    }
    if (variate_.shape != Shape::opaque) {
      std::ranges::move(conversion_mistakes(variate_), std::back_inserter(mistakes_));
    }
    return std::move(mistakes_);
  }

 private:
  void add(Cause cause, std::string_view step, std::string sentence, Change make) {
    mistakes_.push_back(
        {{cause, std::move(sentence), {{"step", std::string(step)}}}, step, std::move(make)});
  }

  void add_to_transform(std::string_view step, std::string sentence, Change make) {
    add(Cause::wrong_transform, step, std::move(sentence), std::move(make));
  }

  void add_thresholds() {
    if (!is_threshold(own_.outer)) {
      return;
    }
    constexpr std::array kSigns{"<", "<=", ">", ">="};
    const int own = static_cast<int>(own_.outer) - static_cast<int>(Outer::below);
    // First the opposite test, then the one that differs only at equality.
    for (const int other : {3 - own, own ^ 1, own ^ 2}) {
      const bool inverts = other / 2 != own / 2;
      add(inverts ? Cause::wrong_parameter : Cause::wrong_transform, "comparison",
          fmt::format("{0}it is 1 where u {1} {3:.7g}, and should be where u {2} {3:.7g}",
                      inverts ? "the mask is inverted: " : "the mask differs at equality: ",
                      kSigns[other], kSigns[own], -own_.shift),
          [=](Formula& f) {
            f.outer = static_cast<Outer>(static_cast<int>(Outer::below) + other);
          });
    }
    add(Cause::wrong_parameter, "comparison",
        fmt::format("the mask is 1 where u {} {:.7g}, and should be where u {} {:.7g}: the "
                    "probability is right, but it is taken from the other end",
                    kSigns[own ^ 2], 1 + own_.shift, kSigns[own], -own_.shift),
        [=](Formula& f) {
          f.outer = static_cast<Outer>(static_cast<int>(Outer::below) + (own ^ 2));
          f.shift = -1 - f.shift;
        });
  }

  void add_outer_functions(double wrong) {
    if (own_.outer == Outer::exp) {
      add_to_transform("exp", "the exponential is missing: these are the values' logarithms",
                       [](Formula& f) { f.outer = Outer::none; });
    }
    if (own_.outer == Outer::ceil) {
      add_to_transform("ceil", "the count is rounded down, not up",
                       [](Formula& f) { f.outer = Outer::floor; });
      add_to_transform("ceil", "the count is rounded to nearest, not up",
                       [](Formula& f) { f.shift -= 0.5; });
    }
    if (!std::isnan(own_.excluded)) {
      add_to_transform(
          "upper bound",
          fmt::format(
              "a value that rounds to the upper bound {:.7g} is kept, and should become the "
              "lower bound",
              own_.excluded),
          [](Formula& f) { f.excluded = Formula{}.excluded; });
    }
    if (std::isfinite(wrong) && !is_threshold(own_.outer)) {
      for (const Interval limits : {Interval{-kUnbounded, wrong}, Interval{wrong, kUnbounded},
                                    Interval{-std::fabs(wrong), std::fabs(wrong)}}) {
        add_to_transform(
            "clamp",
            fmt::format("the values are clamped to [{:.7g}, {:.7g}]", limits.low, limits.high),
            [=](Formula& f) {
              f.excluded = Formula{}.excluded;
              f.least = limits.low;
              f.greatest = limits.high;
            });
      }
    }
  }

  void add_pairs() {
    const auto name = [](bool is_sine) { return is_sine ? "sine" : "cosine"; };
    const bool first = variate_.is_sine[0];
    add_to_transform(
        "sine",
        fmt::format("Box-Muller takes the {} where it should take the {}{}", name(!first),
                    name(first), outputs_ > 1 ? ", and the reverse" : ""),
        [=](Formula& f) { f.variate.is_sine = {!first, first}; });
    for (const bool is_sine : {false, true}) {
      add_to_transform("sine",
                       fmt::format("Box-Muller takes the {} for both of a pair", name(is_sine)),
                       [=](Formula& f) { f.variate.is_sine = {is_sine, is_sine}; });
    }
    add_to_transform("words", "Box-Muller's u1 and u2 are swapped", [](Formula& f) {
      f.variate.words = f.variate.stride == 1 ? Order{1, 0, 3, 2} : Order{2, 3, 0, 1};
    });
    add_to_transform("radius", "Box-Muller's radius is -2 ln u, without the square root",
                     [](Formula& f) { f.variate.has_root = false; });
    add(Cause::wrong_uniform, "radius", "Box-Muller's radius takes 1 - u in place of u",
        [](Formula& f) { f.variate.reflects = true; });
  }

  void add_other_words() {
    const bool is_paired = variate_.shape == Shape::box_muller;
    const unsigned used = std::min(4U, std::max(outputs_, is_paired ? 2U : 1U) * variate_.stride);
    std::set<std::vector<int>> seen;
    // Each order that keeps words apart, then those that take one twice.
    std::vector<Order> orders = other_orders();
    for (std::uint8_t n = 0; n < 16; ++n) {
      orders.emplace_back(kInOrder)[n / 4] = n % 4;
      const auto [a, b] = std::pair<std::uint8_t, std::uint8_t>(n / 4, n % 4);
      orders.insert(orders.end(), {{a, a, b, b}, {a, b, a, b}});
    }
    for (const Order order : orders) {
      const std::vector<int> taken(order.begin(), order.begin() + used);
      const std::span own = std::span(kInOrder).first(used);
      if (std::ranges::equal(taken, own) || !seen.insert(taken).second) {
        continue;
      }
      Cause cause = is_paired ? Cause::wrong_transform : Cause::wrong_philox;
      if (!is_paired && std::ranges::is_permutation(taken, own)) {
        cause = variate_.stride == 1 ? Cause::wrong_order : Cause::wrong_uniform;
      }
      add(cause, "words",
          fmt::format("{} word{} {} of each block, in place of {}",
                      is_paired ? "Box-Muller's (u1, u2) come from" : "the values come from",
                      used > 1 ? "s" : "", fmt::join(taken, ", "), fmt::join(own, ", ")),
          [=](Formula& f) { f.variate.words = order; });
    }
  }

  void add_reductions() {
    if (variate_.range == 0) {
      return;
    }
    const auto add_reduction = [&](std::string_view how, Change make) {
      add_to_transform("reduction",
                       fmt::format("the range is made by {}, not as the unsigned remainder", how),
                       std::move(make));
    };
    add_reduction("the high half of word times range",
                  [](Formula& f) { f.variate.reduction = Reduction::product; });
    add_reduction("a mask of range - 1", [](Formula& f) { f.variate.reduction = Reduction::mask; });
    add_reduction("a signed modulus", [](Formula& f) {
      f.variate.reduction = Reduction::modulus;
      f.variate.conversion.sign = Sign::twos_complement;
    });
    for (const Rounding real : {Rounding{}, kToFloat32}) {
      add_reduction("scaling a uniform and rounding down", [=](Formula& f) {
        f.variate.shape = Shape::linear;
        f.variate.conversion.of_integer = f.variate.conversion.of_uniform = real;
        f.of_product = real;
        f.scale = static_cast<double>(f.variate.range);
        f.shift = static_cast<double>(static_cast<std::int64_t>(f.variate.low));
        f.outer = Outer::floor;
      });
    }
    const unsigned stride = 3 - variate_.stride;
    add(Cause::wrong_uniform, "width",
        fmt::format("each integer is made of {} bits, not {}", 32 * stride, 32 * variate_.stride),
        [=](Formula& f) {
          f.variate.stride = stride;
          f.variate.conversion.join = stride == 1 ? Join::one_word : Join::high_first;
        });
  }

  void add_angles() {
    const double own = variate_.angle;
    const std::string_view name = variate_.shape == Shape::tangent ? "pi" : "2 pi";
    std::vector<double> angles{own / 2,
                               own * 2,
                               1,
                               own / std::numbers::pi * 180,
                               own / std::numbers::pi,
                               own * std::numbers::pi,
                               own / std::numbers::pi * 22 / 7,
                               kToFloat16(own),
                               kToFloat32(own)};
    for (int digits = 1; digits <= 15; ++digits) {
      for (const double constant : {std::numbers::pi, 2 * std::numbers::pi}) {
        const double unit = std::pow(10, digits - 1);
        angles.insert(angles.end(), {to_digits(constant, digits) * (own / constant),
                                     std::trunc(constant * unit) / unit * (own / constant)});
      }
    }
    std::set<double> seen{own};
    for (const double angle : angles) {
      if (seen.insert(angle).second) {
        add_to_transform("angle", fmt::format("the angle has {:.15g} in place of {}", angle, name),
                         [=](Formula& f) { f.variate.angle = angle; });
      }
    }
    if (variate_.shape == Shape::tangent) {
      add_to_transform("centre", "the tangent is that of pi u, without the 1/2 taken from u",
                       [](Formula& f) { f.variate.centre = 0; });
    }
  }

  /// What keeps the logarithm or the tangent finite.
  void add_guards() {
    const bool is_symmetric = variate_.shape == Shape::tangent;
    const std::string own = std::isinf(variate_.lowest) && std::isinf(variate_.highest)
                                ? "none"
                                : fmt::format("[{:.8g}, {:.8g}]", std::max(variate_.lowest, 0.0),
                                              std::min(variate_.highest, 1.0));
    add_to_transform("guard", fmt::format("the uniform's clamp to {} is missing", own),
                     [](Formula& f) {
                       f.variate.lowest = -kUnbounded;
                       f.variate.highest = kUnbounded;
                     });
    for (const double margin : {1e-7, 1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 1e-8, 1e-9, 1e-10, 1e-12, 1e-20,
                                0x1p-23, 0x1p-24, 0x1p-14, 0x1p-10, 0x1p-7, 0x1p-126}) {
      const auto add_clamp = [&](double lowest, double highest) {
        add_to_transform(
            "guard",
            fmt::format(
                "the uniform is clamped to [{:.8g}, {:.8g}], where the recipe's clamp is {}",
                lowest, highest, own),
            [=](Formula& f) {
              f.variate.lowest = f.variate.conversion.of_uniform(lowest);
              f.variate.highest = f.variate.conversion.of_uniform(highest);
            });
      };
      add_clamp(margin, is_symmetric ? 1 - margin : 1);
      if (variate_.shape == Shape::logarithm) {
        add_clamp(0, 1 - margin);
        add_clamp(margin, 1 - margin);
      }
      if (!is_symmetric) {
        add_to_transform("guard", fmt::format("{:.8g} is added to u before the logarithm", margin),
                         [=](Formula& f) {
                           f.variate.added = margin;
                           f.variate.lowest = -kUnbounded;
                         });
      }
    }
  }

  void add_rounding(std::string_view step, std::string sentence, Change make) {
    add(Cause::wrong_rounding, step, std::move(sentence), std::move(make));
  }

  void add_roundings() {
    const bool is_float = !is_integer(own_.dtype) && !is_threshold(own_.outer);
    if (is_float && own_.dtype != DType::float64) {
      add_directions();
    }
    if (is_float) {
      add_rounding("sum", "the multiply-add is not fused: the product is rounded before the sum",
                   [](Formula& f) { f.of_product = f.of_sum; });
    }
    for (const auto& [name, format] :
         std::to_array<std::pair<std::string_view, Rounding>>({{"float16", kToFloat16},
                                                               {"bfloat16", kToBFloat16},
                                                               {"TF32", kToTf32},
                                                               {"float32", kToFloat32}})) {
      if (format.digits < own_.of_sum.digits) {
        add_narrower_steps(name, format);
      }
    }
  }

  void add_directions() {
    constexpr std::array kDirections{"",
                                     "to nearest with ties away from zero",
                                     "toward zero, as by truncation",
                                     "away from zero",
                                     "down",
                                     "up"};
    const bool is_narrow = own_.of_value != own_.of_sum;
    for (int n = 1; n < std::ssize(kDirections); ++n) {
      add_rounding("store",
                   fmt::format("the values are rounded to {} {}, not to nearest even",
                               name_of(own_.dtype), kDirections[n]),
                   [=](Formula& f) {
                     (is_narrow ? f.of_value : f.of_sum).direction = static_cast<Direction>(n);
                   });
    }
    // In float32, a maths function that is one ULP off is only inexact.
    for (int n = 2; n < std::ssize(kDirections) && (is_narrow || variate_.shape == Shape::linear);
         ++n) {
      constexpr std::array kStrays{"too near to zero", "too far from zero", "too low", "too high"};
      add_rounding("store", fmt::format("each value is one ULP {}", kStrays[n - 2]),
                   [=](Formula& f) { f.stray = static_cast<Direction>(n); });
    }
    add_rounding("store",
                 fmt::format("subnormal {} values are flushed to zero", name_of(own_.dtype)),
                 [](Formula& f) { f.of_value.flushes = true; });
  }

  void add_narrower_steps(std::string_view name, Rounding format) {
    const auto add_steps = [&](std::string_view what, Change make) {
      add_rounding("precision", fmt::format(fmt::runtime(what), name), std::move(make));
    };
    const auto scale_in_it = [=](Formula& f) {
      f.of_product = f.of_variate = f.of_parameters = f.through = format;
    };
    add_steps("the values pass through {}", [=](Formula& f) { f.through = format; });
    add_steps("the values are truncated to {} on the way", [=](Formula& f) {
      f.through = {format.digits, format.max_exponent, Direction::toward_zero};
    });
    add_steps("the parameters are rounded to {}", [=](Formula& f) { f.of_parameters = format; });
    add_steps("the variate is rounded to {} before the parameters are applied",
              [=](Formula& f) { f.of_variate = format; });
    add_steps("the scale and the shift are applied in {}", scale_in_it);
    add_steps(
        "the scale and the shift are applied to a {0} variate, and each step is rounded to {0}",
        [=](Formula& f) { f.of_product = f.of_variate = f.through = format; });
    add_steps("a {0} variate is scaled, and then shifted in {0}", [=](Formula& f) {
      f.of_product = f.of_variate = f.through = format;
      f.shift = format(f.shift);
    });
    add_steps("the scale and the shift are applied in {}, with a fused multiply-add",
              [=](Formula& f) { f.of_variate = f.of_parameters = f.through = format; });
    if (own_.outer == Outer::exp) {
      add_steps("the exponential's argument is rounded to {}",
                [=](Formula& f) { f.of_sum = format; });
    }
    if (variate_.shape > Shape::linear) {
      const auto transform_in_it = [=](Formula& f) {
        f.variate.of_steps = format;
        f.variate.epsilon = std::max(f.variate.epsilon, 0x1p-23);
      };
      add_steps("the transform is computed in {}", transform_in_it);
      add_steps("the transform, the scale and the shift are computed in {}", [=](Formula& f) {
        transform_in_it(f);
        scale_in_it(f);
      });
    }
  }

  const Formula& own_;
  const Variate& variate_;
  unsigned outputs_;
  std::vector<FormulaMistake> mistakes_;
};

}  // namespace

std::vector<FormulaMistake> formula_mistakes(const Formula& own, double wrong, unsigned outputs) {
  return FormulaMistakes(own, outputs).all(wrong);
}

}  // namespace samebits::conformance::inference
