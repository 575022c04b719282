// Other ways from words to a uniform: each way to read an integer, with each way to scale it.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "inference/mistakes.hpp"

namespace samebits::conformance::inference {
namespace {

using Conversions = std::vector<Conversion>;

std::string integer_text(const Conversion& conversion) {
  constexpr std::array kJoins{"the word", "w0 ^ (w1 << 21)", "w0 ^ (w1 << 21) cut to 32 bits",
                              "(w0 << 32 | w1)", "(w1 << 32 | w0)"};
  constexpr std::array kSigns{"{}", "{} as a signed integer", "{} folded (-x - 1 if negative)",
                              "the absolute value of {}"};
  std::string whole = fmt::format(fmt::runtime(kSigns[static_cast<int>(conversion.sign)]),
                                  kJoins[static_cast<int>(conversion.join)]);
  if (conversion.dropped == 0 && conversion.kept == 64) {
    return whole;
  }
  return fmt::format("the {} {} bits of {}", conversion.dropped > 0 ? "top" : "low",
                     conversion.bits(), whole);
}

std::string uniform_text(const Conversion& conversion) {
  std::string text = integer_text(conversion);
  text += conversion.steps != 0 ? fmt::format(", plus {}", conversion.steps) : "";
  const double step = std::ldexp(conversion.scale, -conversion.bits());
  const int power = std::ilogb(step);
  text += step == std::ldexp(1, power) ? fmt::format(", times 2^{}", power)
                                       : fmt::format(", times {:.9g}", step);
  text += conversion.shift != 0 ? fmt::format(", plus {}", conversion.shift) : "";
  return text;
}

std::string sentence_for(const Conversion& other, const Conversion& own) {
  Conversion plain = other;
  plain.complements = own.complements;
  if (plain == own) {
    return "1 - u takes the place of the uniform u";
  }
  const auto text = [](const Conversion& conversion) {
    std::string_view owner = conversion == kTritonConversion ? " (Triton's conversion)" : "";
    owner = conversion == kCurandConversion ? " (cuRAND's conversion)" : owner;
    return fmt::format("{}{}{}", conversion.complements ? "1 - u for u = " : "",
                       uniform_text(conversion), owner);
  };
  return fmt::format("the uniform is {}; it should be {}", text(other), text(own));
}

/// The recipe's own first.
Conversions readings_beside(const Variate& variate) {
  const Conversion& own = variate.conversion;
  Conversions readings{own};
  const auto add = [&](Join join, Sign sign, int dropped, int kept) {
    readings.push_back({join, sign, dropped, kept, 1, 0, 0, false, own.of_integer, own.of_uniform});
  };
  for (const Sign sign : {Sign::none, Sign::folded, Sign::magnitude, Sign::twos_complement}) {
    for (const int dropped : {0, 8, 9, 7, 1}) {
      add(Join::one_word, sign, dropped, 64);
    }
  }
  for (const int bits : {31, 24, 23, 16, 11, 10, 8, 7}) {
    add(Join::one_word, Sign::none, 32 - bits, 64);
    add(Join::one_word, Sign::none, 0, bits);
  }
  if (variate.stride == 2) {
    add(Join::overlapped, Sign::none, 0, 64);
    add(Join::overlapped_narrowly, Sign::none, 0, 64);
    for (const Join join : {Join::high_first, Join::low_first}) {
      add(join, Sign::twos_complement, 0, 64);
      for (const int bits : {64, 63, 53, 52}) {
        add(join, Sign::none, 64 - bits, 64);
        add(join, Sign::none, 0, bits);
      }
    }
  }
  return readings;
}

/// The plainest first, so that they are named where a transform hides the difference.
Conversions scalings_of(const Conversions& readings) {
  const Conversion& own = readings.front();
  Conversions conversions;
  if (own.of_uniform == kToFloat32) {
    conversions = {kTritonConversion, kCurandConversion};
  }
  const auto add = [&](const auto& change) {
    for (Conversion conversion : readings) {
      change(conversion);
      conversions.push_back(conversion);
    }
  };
  add([](Conversion&) {});
  for (const double scale : {own.scale, 1.0, 2.0, 0.5, 2 * own.scale, own.scale / 2}) {
    for (const double steps : {own.steps, 0.0, 0.5, 1.0}) {
      add([&](Conversion& conversion) {
        conversion.scale = scale;
        conversion.steps = steps;
      });
    }
  }
  add([](Conversion& each) { each.scale = 1 / (1 - std::ldexp(1, -each.bits())); });
  add([](Conversion& each) { each.shift = each.sign == Sign::twos_complement ? 0.5 : 0; });
  return conversions;
}

void add_other_roundings(std::vector<FormulaMistake>& mistakes, const Conversion& own) {
  const auto add = [&](std::string_view words, Rounding of_integer, Rounding of_uniform) {
    if (of_integer != own.of_integer || of_uniform != own.of_uniform) {
      mistakes.push_back({{Cause::wrong_uniform, fmt::format("the uniform is {}", words)},
                          "uniform's rounding",
                          [=](Formula& formula) {
                            formula.variate.conversion.of_integer = of_integer;
                            formula.variate.conversion.of_uniform = of_uniform;
                          }});
    }
  };
  constexpr Rounding kTruncation{24, 127, Direction::toward_zero};
  add("computed in float64 and then rounded, where the word should be rounded to float32 first", {},
      kToFloat32);
  add("kept in float64, where the word should be rounded to float32 first", {}, {});
  add("computed in float32", kToFloat32, kToFloat32);
  add("made of a word that is truncated to float32, not rounded to nearest", kTruncation,
      kToFloat32);
  add("computed with rounding toward zero", kTruncation, kTruncation);
  add("rounded to float16 before it is used", own.of_integer, kToFloat16);
  add("rounded to bfloat16 before it is used", own.of_integer, kToBFloat16);
}

}  // namespace

std::vector<FormulaMistake> conversion_mistakes(const Variate& variate) {
  const Conversion& own = variate.conversion;
  const bool is_integer = variate.shape == Shape::integer;
  std::vector<FormulaMistake> mistakes;
  Conversions seen{own};
  const auto add = [&](const Conversion& other) {
    if (std::ranges::count(seen, other) > 0) {
      return;
    }
    seen.push_back(other);
    const std::string text = is_integer ? integer_text(other) : uniform_text(other);
    mistakes.push_back(
        {{Cause::wrong_uniform,
          is_integer ? fmt::format("the integer is {}; it should be {}", text, integer_text(own))
                     : sentence_for(other, own),
          {{"conversion", other.complements ? "1 - u for u = " + text : text}}},
         "conversion",
         [=](Formula& formula) {
           // The rounding is a step of its own.
           const Conversion before = std::exchange(formula.variate.conversion, other);
           formula.variate.conversion.of_integer = before.of_integer;
           formula.variate.conversion.of_uniform = before.of_uniform;
         },
         true});
  };
  const Conversions readings = readings_beside(variate);
  if (is_integer) {
    std::ranges::for_each(readings, add);
    return mistakes;
  }
  Conversion complement = own;
  complement.complements = !own.complements;
  add(complement);
  add_other_roundings(mistakes, own);
  const Conversions conversions = scalings_of(readings);
  std::ranges::for_each(conversions, add);
  for (Conversion other : conversions) {
    other.complements = !other.complements;
    if (other.scale == 1 || other.scale == kTritonScale) {
      add(other);
    }
  }
  return mistakes;
}

}  // namespace samebits::conformance::inference
