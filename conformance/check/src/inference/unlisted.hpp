#pragma once

#include <optional>

#include "inference/kernel.hpp"

namespace samebits::conformance::inference {

/// For values that have the kernel's words and fit no formula: the step in which they go wrong, if
/// their error is a function of that step's operand. Noise is a function of nothing.
std::optional<Explanation> find_wrong_step(const Kernel& kernel, const Specimen& specimen,
                                           std::int64_t first_wrong);

}  // namespace samebits::conformance::inference
