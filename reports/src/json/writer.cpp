#include "samebits/reports/json.hpp"

#include <fmt/format.h>

#include "json/archive.hpp"
#include "samebits/detail/names.hpp"

namespace samebits::reports {
namespace {

/// Bytes that are not UTF-8, as a file name may have, become U+FFFD.
std::string dumped(const Archive::Json& json, int indent) {
  return json.dump(indent, ' ', false, Archive::Json::error_handler_t::replace);
}

}  // namespace

std::string json_text(const Report& report) {
  std::string text = fmt::format("{{\"format_version\": {},\n", kFormatVersion);
  const Archive::Json head = Archive::encoded(report);
  for (const auto& member : head.items()) {
    text += fmt::format("\"{}\": {},\n", member.key(), dumped(member.value(), 2));
  }
  // A case a line keeps a report of thousands of cases easy to grep and to diff.
  const auto line = [](const CaseResult& each) {
    return '\n' + dumped(Archive::encoded(each), -1);
  };
  return text + "\"cases\": [" + joined(report.cases, line, ",") + "\n]}\n";
}

}  // namespace samebits::reports
