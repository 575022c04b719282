#pragma once

#include <string>

#include "samebits/reports/json.hpp"
#include "samebits/reports/report.hpp"

namespace samebits::reports {

/// For a person: a table by layer and backend, the failures, and the verdict.
std::string terminal_text(const Report& report, bool colour);

/// For a report of one comparison.
std::string verdict_text(const Report& report, bool colour);

}  // namespace samebits::reports
