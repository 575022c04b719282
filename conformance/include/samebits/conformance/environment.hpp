#pragma once

#include <string>

#include "samebits/execution.hpp"
#include "samebits/reports/report.hpp"

namespace samebits::conformance {

/// This machine and this build, now, with no backends yet.
reports::Environment describe_environment(Execution execution, std::string command_line);

}  // namespace samebits::conformance
