#pragma once

#include "samebits/recipe.hpp"

namespace samebits {

/// `parameters`, with whatever else the recipe needs to be made in `dtype`.
inline Parameters with_examples(const RecipeInfo& info, DType dtype, Parameters parameters) {
  if (info.traits.system != System::triton) {
    parameters.emplace("dtype", dtype);
  }
  if (info.traits.system == System::torch) {
    parameters.emplace("torch", "2.16");
  }
  if (info.name == "torch.random") {
    parameters.emplace("high", 2);  // Some dtypes need a bound.
  }
  for (const ParameterInfo& each : info.parameters) {
    if (!each.example.empty()) {
      parameters.emplace(each.name,
                         dtype == DType::boolean && each.name == "high" ? "2" : each.example);
    }
  }
  return parameters;
}

}  // namespace samebits
