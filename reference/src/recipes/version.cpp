#include "recipes/version.hpp"

#include <charconv>
#include <memory>

namespace samebits {

std::optional<Version> parse_version(std::string_view text) {
  text.remove_prefix(text.starts_with('v') ? 1 : 0);
  const char* at = std::to_address(text.begin());
  const char* const end = std::to_address(text.end());
  Version version{};
  std::size_t numbers = 0;
  while (numbers < 3) {
    const auto [stop, error] = std::from_chars(at, end, version[numbers]);
    if (error != std::errc{}) {
      break;
    }
    ++numbers;
    if (stop == end || *stop != '.') {
      break;
    }
    at = stop + 1;
  }
  return numbers >= 2 ? std::optional(version) : std::nullopt;
}

}  // namespace samebits
