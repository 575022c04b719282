#pragma once

// The parameters that values were drawn with, once their variates are known.

#include <optional>

#include "inference/kernel.hpp"

namespace samebits::conformance::inference {

/// `formula` with the plainest scale and shift, or range of integers, that give all the values.
std::optional<Formula> fit_parameters(const Formula& formula, const Observations& values);

/// Allows for the roundings of a tensor that was scaled after it was stored.
Formula with_room_for_rounding(Formula formula);

/// The recipe of integers on [low, high), if its parameters can say that.
std::optional<Recipe> with_range(const Recipe& recipe, std::int64_t low, std::int64_t high);

/// The recipe with the parameters that make it `fitted`, if the data is then a conversion of it.
std::optional<Recipe> with_parameters_of(const Formula& fitted, const Recipe& recipe,
                                         const Specimen& specimen);

/// What the fitted parameters are to the recipe's own, and the usual reason if there is one.
Explanation explain_parameters(const Formula& fitted, const Formula& own);

struct PassingFlags {
  /// Only those that change.
  Parameters flags;
  Fit fit;
};

/// The values for the recipe's parameters that make it `fitted`, if all the data then fits it. With
/// no formula, the recipe is tried as it is.
std::optional<PassingFlags> flags_for(const std::optional<Formula>& fitted, const Recipe& recipe,
                                      const Specimen& specimen);

}  // namespace samebits::conformance::inference
