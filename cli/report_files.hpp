#pragma once

#include <list>
#include <span>
#include <string>
#include <vector>

#include "samebits/reports/detail/report_file.hpp"

namespace samebits::cli {

inline constexpr const char* kReportFormats =
    "by its extension .json, .html, .xml (JUnit), .md or .txt; - is JSON on standard output";

/// Throws if standard input is named twice, since the second reading would not be what was meant.
void require_one_standard_input(std::span<const std::string> inputs);

/// Where one report goes.
class ReportFiles {
 public:
  /// Opens them all, so that a bad path does not cost a long run. Also throws if a report would
  /// replace one of `inputs`.
  ReportFiles(std::span<const std::string> paths, std::span<const std::string> inputs);

  /// Whether all were written. One that fails gets a message, and does not cost the others.
  bool write(const reports::Report& report);
  bool has_standard_output() const { return has_standard_output_; }

 private:
  std::list<reports::ReportFile> files_;
  bool has_standard_output_ = false;
};

}  // namespace samebits::cli
