#pragma once

#include "samebits/detail/plan.hpp"

namespace samebits {

/// Whether two plans are equal in all but their inputs, and floats bit for bit.
bool same_plan(const detail::Plan& a, const detail::Plan& b);

}  // namespace samebits
