#pragma once

// What the cases of recipes have in common.

#include <functional>
#include <string_view>
#include <vector>

#include "diagnosis/recipe.hpp"
#include "samebits/conformance/detail/case.hpp"

namespace samebits::conformance {

/// The count of a case that is about something else.
inline constexpr std::int64_t kOrdinaryCount = 9001;

/// How long an input's rows are in the cases, if it has rows of its own; else 1.
std::int64_t columns_read(const RecipeInfo& info);

/// `parameters`, and ordinary values for the others that the recipe needs: a seed, a count, the
/// examples of the row and of its settings. It holds inputs made of the row's examples too.
Recipe recipe_for_case(const RecipeInfo& info, Parameters parameters);

/// With the backend's own GPU in place of the one that it names, if both have one.
Recipe on_gpu(const Recipe& recipe, const Backend& backend);

/// The parameter that names a release of PyTorch.
Parameters in_release(std::string_view torch);

/// On the backend's GPU, and in its release of PyTorch unless the case is about another. Throws
/// Unsupported if that release does not take the call.
Recipe as_run_by(const Recipe& recipe, const Backend& backend);

/// A case whose Triton releases follow from its recipe.
Case recipe_case(std::string id, Layer layer, const Recipe& recipe,
                 std::function<reports::Outcome(const Trial&)> run);

/// Gives a case's outcome a diagnosis, if it is a failure that the elements can explain.
reports::Outcome diagnosed(reports::Outcome outcome, const RecipeRequest& request,
                           const Dims& shape, const Data& answer, const Trial& trial);

}  // namespace samebits::conformance
