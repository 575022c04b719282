#pragma once

// A report as JSON, which schema/report.schema.json describes.

#include <cstddef>
#include <string>
#include <string_view>

#include "samebits/reports/report.hpp"

namespace samebits::reports {

inline constexpr std::size_t kMaxReportMiB = 256;
inline constexpr int kMaxReportDepth = 32;

/// The whole report, one case a line. It is valid JSON whatever the report's texts and numbers.
std::string json_text(const Report& report);

/// Reads UTF-8, or UTF-16 with its byte order mark. Unknown fields are ignored, and so are those
/// that follow from the cases. Throws std::invalid_argument, saying where, if the text is damaged,
/// nested deeper than kMaxReportDepth, or of a later format.
Report report_from_json(std::string_view text);

/// The same for a file of at most kMaxReportMiB, which the errors name. "-" is standard input.
Report read_report(const std::string& path);

}  // namespace samebits::reports
