#include "diagnosis/releases.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace samebits::conformance {

std::string in_words(const detail::Setting& setting, const Releases& releases) {
  const std::vector<Value> names = setting.candidates();
  std::vector<std::string> runs;
  for (const std::size_t n : releases) {
    if (!releases.contains(n - 1)) {
      runs.push_back(names[n].text());
    }
    const std::string last = setting.last_like(names[n]).text();
    if (!releases.contains(n + 1) && last != runs.back()) {
      runs.back() += " to " + last;
    }
  }
  return fmt::format("{}", fmt::join(runs, " or "));
}

}  // namespace samebits::conformance
