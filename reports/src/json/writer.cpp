#include "samebits/reports/json.hpp"

#include <fmt/format.h>

#include "json/archive.hpp"
#include "samebits/detail/names.hpp"
#include "samebits/reports/detail/json_text.hpp"

namespace samebits::reports {

std::string json_text(const Report& report) {
  std::string text = fmt::format("{{\"format_version\": {},\n", kFormatVersion);
  const Archive::Json head = Archive::encoded(report);
  for (const auto& member : head.items()) {
    text += fmt::format("\"{}\": {},\n", member.key(), dump_json(member.value(), 2));
  }
  // A case a line keeps a report of thousands of cases easy to grep and to diff.
  const auto line = [](const CaseResult& each) { return '\n' + dump_json(Archive::encoded(each)); };
  return text + "\"cases\": [" + joined(report.cases, line, ",") + "\n]}\n";
}

}  // namespace samebits::reports
