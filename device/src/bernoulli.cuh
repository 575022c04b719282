#pragma once

#include "samebits/cuda/device.hpp"
#include "samebits/detail/region.hpp"
#include "samebits/recipe.hpp"

namespace samebits::cuda {

/// Fills the region if the recipe is a Bernoulli draw of packed float32 probabilities, all within
/// their limits. Otherwise it returns false, and has written nothing. It waits for the stream.
bool fill_bernoulli(const Recipe& recipe, const detail::Region& region, Stream stream);

}  // namespace samebits::cuda
