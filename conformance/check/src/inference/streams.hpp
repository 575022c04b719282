#pragma once

// The recipes that a tensor may have come from, when the one that was named is not it or none was.

#include <vector>

#include "samebits/recipe.hpp"

namespace samebits::conformance::inference {

/// Those of `given` that the recipe takes, and its examples for the others that it needs.
Parameters parameters_for(const RecipeInfo& info, const Parameters& given);

/// Every stream without inputs whose values a tensor of `dtype` could hold, as they are or
/// converted. Each has those of the parameters `given` that it takes, which include the seed and
/// the shape. There is one for each release that draws otherwise, on the first GPU with a name.
std::vector<Recipe> streams_for(DType dtype, const Parameters& given,
                                std::span<const RecipeInfo> among);

/// The parameters that a user would give for the recipe: none that has its default, and no GPU
/// or release that makes no difference.
Parameters stated_parameters(const Recipe& recipe);

}  // namespace samebits::conformance::inference
