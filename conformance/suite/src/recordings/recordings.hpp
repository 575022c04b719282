#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "samebits/recipe.hpp"

namespace samebits::conformance {

/// What a real system drew.
struct Recording {
  std::string recipe;
  Parameters parameters;
  /// As on the command line. Empty when the whole tensor was recorded.
  std::string slice;
  std::string dtype;
  /// The hash of all elements as little-endian bytes.
  std::string sha256;
  std::optional<std::uint64_t> next_offset;
  /// Each is broadcast along the tensor's last dimension.
  std::map<std::string, std::vector<double>> inputs{};
};

/// The recipe that was recorded, without its inputs.
Recipe call_of(const Recording& recording);

/// The recipe that was recorded, holding its inputs.
Recipe recipe_of(const Recording& recording);

/// Those of every vector file that has any.
std::vector<Recording> recordings();

}  // namespace samebits::conformance
