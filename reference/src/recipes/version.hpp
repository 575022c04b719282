#pragma once

// Python packages' version numbers.

#include <array>
#include <optional>
#include <string_view>

namespace samebits {

/// Major, minor, patch, and 1 for the sources between two releases.
using Version = std::array<unsigned, 4>;

/// Drops what follows the numbers, such as "rc1", ".post17" or "+git1a2b3c".
std::optional<Version> parse_version(std::string_view text);

/// Whether `version` is of a later minor release than `newest`.
inline bool is_past(const Version& version, const Version& newest) {
  return Version{version[0], version[1]} > newest;
}

}  // namespace samebits
