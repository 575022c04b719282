#pragma once

#include <nlohmann/json.hpp>
#include <stdexcept>
#include <string>

#include "cli/program.hpp"

namespace samebits {

/// A `samebits run` and its report.
struct ReportedRun : Finished {
  explicit ReportedRun(const std::string& line)
      : Finished(shell(line + " --report -")), report(nlohmann::json::parse(out)) {}

  const nlohmann::json& operator[](const std::string& id) const {
    for (const nlohmann::json& result : report.at("cases")) {
      if (result.at("id") == id) {
        return result;
      }
    }
    throw std::out_of_range("the report has no case " + id);
  }

  int count(const std::string& field) const { return report.at("summary").at(field); }

  nlohmann::json report;
};

}  // namespace samebits
