#pragma once

#include "samebits/recipe.hpp"

namespace samebits::cuda {

/// `recipe`, holding copies on the GPU of the inputs that it holds in host memory.
Recipe with_inputs_on_gpu(const Recipe& recipe);

}  // namespace samebits::cuda
