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
    } else if (!releases.contains(n + 1)) {
      runs.back() += fmt::format(" to {}", names[n].text());
    }
  }
  return fmt::format("{}", fmt::join(runs, " or "));
}

}  // namespace samebits::conformance
