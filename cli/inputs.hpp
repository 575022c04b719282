#pragma once

#include <string>
#include <vector>

#include "commands.hpp"

namespace samebits::cli {

/// Throws std::invalid_argument if a report would replace one of `inputs`, the waivers, or an
/// array.
void protect_inputs(const Reporting& reporting, std::vector<std::string> inputs);

}  // namespace samebits::cli
