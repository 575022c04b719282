#pragma once

#include <vector>

#include "samebits/detail/transform.hpp"

namespace samebits {

/// The table that cuRAND's host API (10.4) makes for a rate above 0 and below 2,000.
std::vector<detail::AliasColumn> poisson_table(double rate);

}  // namespace samebits
