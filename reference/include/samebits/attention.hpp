#pragma once

// PyTorch's scaled_dot_product_attention on a GPU. Each of its backends has another dropout mask,
// which is the recipe "torch.attention_" + the backend's name.

#include <string_view>

#include "samebits/dtype.hpp"
#include "samebits/recipe.hpp"

namespace samebits {

/// The backend that PyTorch picks: "math", "efficient", "flash" or "cudnn". `call` has the
/// parameters of the recipe torch.attention, and needs no seed. Throws std::invalid_argument if the
/// answer depends on a GPU or a release that is not named, or if no backend takes the call.
std::string_view attention_backend(const Parameters& call);

/// What `backend` multiplies the kept weights by, for a `p` below 1 and inputs of `dtype`.
double attention_scale(std::string_view backend, double p, DType dtype);

}  // namespace samebits
