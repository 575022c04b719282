#pragma once

// Which bound, if any, a request's answer is held to where its bits differ from the reference's.

#include <cstdint>
#include <functional>
#include <vector>

#include "samebits/conformance/detail/backend.hpp"

namespace samebits::conformance {

/// Takes out of `suspects`, which are indices into a packed answer, those within their bounds.
/// Empty where only the exact bits will do.
using Bound = std::function<void(const ConstView& answer, std::vector<std::int64_t>& suspects)>;

/// `threads` is as in Execution.
Bound bound_for(const RecipeRequest& request, unsigned threads = 1);

/// The bound refers to the request's operands.
Bound bound_for(const PrimitiveRequest& request);

}  // namespace samebits::conformance
