#pragma once

// What the cases of recipes have in common.

#include <functional>
#include <string_view>
#include <vector>

#include "samebits/conformance/detail/case.hpp"

namespace samebits::conformance {

bool uses_philox4x64(const detail::Plan& plan);

bool takes(const RecipeInfo& info, std::string_view parameter);

/// `parameters`, and ordinary values for the others that the recipe needs: a seed, a count, the
/// ends of an integer range, and a GPU so small that a few thousand elements pass its thread limit.
Recipe recipe_for_case(const RecipeInfo& info, Parameters parameters);

/// With the backend's own GPU in place of the one that it names, if both have one.
Recipe on_gpu(const Recipe& recipe, const Backend& backend);

/// A case whose Triton releases follow from its recipe.
Case recipe_case(std::string id, Layer layer, const Recipe& recipe,
                 std::function<reports::Outcome(const Trial&)> run);

}  // namespace samebits::conformance
