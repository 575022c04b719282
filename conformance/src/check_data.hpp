#pragma once

// Holding a user's values to a recipe that is named by its flags, whether they are in a file or in
// memory.

#include <optional>

#include "diagnosis/recipe.hpp"
#include "samebits/conformance/check.hpp"

namespace samebits::conformance {

/// Puts some block size or GPU in place of "any". Returns whether there was one.
bool replace_any(Parameters& parameters);

bool is_sized(const Parameters& parameters);

Slice slice_of(const Recipe& recipe, const CheckOptions& options);

/// Nothing if the recipe has no such stream.
std::optional<Recipe> with_dtype(const Recipe& recipe, DType dtype, Parameters changes = {});

/// Whether values of `held` can stand for the recipe's once they are rounded.
bool can_round(DType held, const Recipe& recipe);

/// The dtype is the data's unless the recipe's parameters name one. Nothing if the data's cannot
/// stand for the recipe's.
std::optional<reports::Outcome> judge_in_any_dtype(const Recipe& recipe, bool any_launch,
                                                   const Slice& slice, const Data& data,
                                                   const JudgeOptions& options);

}  // namespace samebits::conformance
