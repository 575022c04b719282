#pragma once

// Triton's random functions on operands of your own, where a recipe's offsets count up.
//
// The views are as samebits::evaluate takes them: packed, with equal counts, and overlapping only
// where a result is written exactly over an operand. Each call throws std::invalid_argument, having
// written nothing, if they do not fit.

#include <string_view>
#include <vector>

#include "samebits/execution.hpp"
#include "samebits/recipe.hpp"
#include "samebits/view.hpp"

namespace samebits::triton {

/// What the function of a `triton.*` recipe gives at each of `offsets`, which stand in for the
/// recipe's own offset and count. They are integers of its `offset-bits`. There is one result of
/// its dtype, or four for the `4x` forms.
void random(const Recipe& recipe, const ConstView& offsets, const std::vector<View>& results,
            Execution execution = {});

/// Box-Muller: two float32 results from float32 uniforms, which must be from 0 to 1.
void pair_uniform_to_normal(const ConstView& u1, const ConstView& u2,
                            const std::vector<View>& results, std::string_view release = "latest",
                            Execution execution = {});

}  // namespace samebits::triton
