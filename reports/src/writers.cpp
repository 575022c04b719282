#include "samebits/reports/writers.hpp"

#include <algorithm>

namespace samebits::reports {

std::string text_for_path(const Report& report, std::string_view path) {
  std::string name(path);
  std::ranges::transform(name, name.begin(), [](char letter) {
    return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  });
  if (name.ends_with(".html") || name.ends_with(".htm")) {
    return html_text(report);
  }
  if (name.ends_with(".xml")) {
    return junit_text(report);
  }
  if (name.ends_with(".md")) {
    return markdown_text(report);
  }
  return name.ends_with(".txt") ? terminal_text(report, false) : json_text(report);
}

}  // namespace samebits::reports
