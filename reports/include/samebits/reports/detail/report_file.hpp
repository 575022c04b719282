#pragma once

#include <string>

#include "samebits/reports/detail/output_file.hpp"
#include "samebits/reports/report.hpp"

namespace samebits::reports {

/// An OutputFile in the format that its extension names: .json, .html or .htm, .xml, .md, or .txt
/// for the terminal's text. A name with no extension gets JSON, as does any other pipe or device.
class ReportFile {
 public:
  /// Throws std::invalid_argument for a file with another extension.
  explicit ReportFile(const std::string& path);

  void commit(const Report& report);

 private:
  std::string (*text_of_)(const Report&);
  OutputFile file_;
};

}  // namespace samebits::reports
