#include "samebits/detail/triton_release.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <optional>

#include "recipes/parameter.hpp"
#include "recipes/version.hpp"

namespace samebits::detail {
namespace {

using enum UniformRule;
using enum WideOffsets;

constexpr std::array kTritonReleases = std::to_array<TritonRelease>({
    {"1.1", "1.1", false, false, mantissa, true, refused},
    {"1.1-dev", "1.1-dev", true, false, mantissa, true, refused},
    {"1.1.1", "1.1.1", true, false, folded_to_one, true, refused},
    {"2.0", "2.1", true, true, folded, false, refused},
    {"2.2", "3.3", true, true, folded, false, philox4x64},
    {"3.4", kNewestTriton, true, true, folded, false, two_words},
});

/// "1.1-dev" is the sources between 1.1 and 1.1.1.
std::optional<Version> triton_version(std::string_view text) {
  return text == "1.1-dev" ? Version{1, 1, 0, 1} : parse_version(text);
}

Version checked_version(std::string_view text) {
  if (text == "latest") {
    return {std::numeric_limits<unsigned>::max()};
  }
  const std::optional<Version> version = triton_version(text);
  if (!version || version < parse_version(kTritonReleases.front().first) ||
      triton_is_too_new(text)) {
    reject("triton",
           "a version from 1.1 to " + std::string(kNewestTriton) +
               ", such as 3.6 or 2.3.1, or 'latest'",
           text);
  }
  return *version;
}

}  // namespace

std::span<const TritonRelease> triton_releases() { return kTritonReleases; }

const TritonRelease& triton_release(std::string_view version) {
  const auto is_reached = [&](const TritonRelease& release) {
    return !triton_is_before(version, release.first);
  };
  return *std::prev(std::ranges::partition_point(kTritonReleases, is_reached));
}

const TritonRelease& triton_release_of(const Recipe& recipe) {
  return triton_release(recipe.parameters().at("triton").text());
}

bool triton_is_too_new(std::string_view version) {
  const std::optional<Version> parsed = parse_version(version);
  return parsed && is_past(*parsed, parse_version(kNewestTriton).value());
}

bool triton_is_before(std::string_view version, std::string_view other) {
  return checked_version(version) < checked_version(other);
}

}  // namespace samebits::detail
