#pragma once

// What the recipes that work on rows share, in PyTorch and in FlagGems.

#include <algorithm>
#include <array>
#include <string>

#include "recipes/row.hpp"

namespace samebits {

inline constexpr Parameter kCategories{
    "categories", "the weights in each row", Kind::integer, "", 1, 1 << 24, "77"};
inline constexpr Parameter kReplacement{
    "replacement", "1 if a category may be drawn again", Kind::integer, "0", 0, 1};

inline constexpr std::array kSomeWeights{0.3, 0.0, 1.0, 0.5, 0.07, 1e-3, 0.75};
inline constexpr std::array kCategoryWeights{
    InputRow{{"weights", "each category's weight, in each row", Kind::non_negative},
             kSomeWeights,
             "categories"}};

/// At least 1, so that it can divide.
inline std::uint64_t row_length_of(const Arguments& arguments) {
  return arguments.shape.empty() ? 1 : std::max<std::int64_t>(arguments.shape.back(), 1);
}

/// Those of `names` that were given, for a recipe that this one draws from.
inline Parameters passed_on(const Arguments& arguments,
                            std::initializer_list<std::string_view> names) {
  Parameters parameters{{"dtype", arguments.dtype}};
  for (const std::string_view name : names) {
    if (arguments.has(name)) {
      parameters.emplace(name, arguments.value(name));
    }
  }
  return parameters;
}

/// One sample is drawn as if without. Refuses too few categories for that.
inline bool draws_with_replacement(const Arguments& arguments) {
  const std::uint64_t samples = row_length_of(arguments);
  const std::uint64_t categories = arguments.word("categories");
  if (arguments.integer("replacement") == 1 && samples > 1) {
    return true;
  }
  if (categories < samples) {
    arguments.reject("categories", "at least the " + std::to_string(samples) +
                                       " samples in a row, without replacement");
  }
  return false;
}

}  // namespace samebits
