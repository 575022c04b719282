#pragma once

#include <string>

#include "samebits/reports/json.hpp"
#include "samebits/reports/report.hpp"

namespace samebits::reports {

/// A table by layer and backend, a failure of each cause, and the verdict. For one saved array,
/// the verdict alone.
std::string terminal_text(const Report& report, bool colour);

/// A failure's cause and diagnosis, as the terminal shows them.
std::string outcome_text(const Outcome& outcome);

/// A page with pictures, which needs no other file.
std::string html_text(const Report& report);

/// It has a failure or an error unless the verdict is a pass.
std::string junit_text(const Report& report);

/// A job's summary, which is short whatever the report.
std::string markdown_text(const Report& report);

}  // namespace samebits::reports
