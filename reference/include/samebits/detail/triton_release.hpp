#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "samebits/detail/transform.hpp"
#include "samebits/recipe.hpp"

namespace samebits::detail {

/// What a release does with a 64-bit offset.
enum class WideOffsets : std::uint8_t { refused, philox4x64, two_words };

/// The Triton releases, from `first` up to the next row's, that share one stream.
struct TritonRelease {
  std::string_view first;
  std::string_view last;
  /// A seed may have 64 bits, not just 32.
  bool wide_seed;
  /// The caller may choose Philox's rounds.
  bool any_rounds;
  UniformRule uniform;
  /// See TritonNormal.
  bool approximate;
  WideOffsets wide_offsets;
};

/// The last release that was compared with the table. "latest" means it.
inline constexpr std::string_view kNewestTriton = "3.9";

/// Oldest first.
std::span<const TritonRelease> triton_releases();

/// The row of a version such as "3.1", "2.3.1", "3.6.0+git1a2b3c" or "latest". Throws
/// std::invalid_argument for anything else, for a version from before Triton had random
/// numbers, and for one that is too new.
const TritonRelease& triton_release(std::string_view version);

/// The row that a recipe of System::triton follows.
const TritonRelease& triton_release_of(const Recipe& recipe);

/// Whether `version` is of a later release than kNewestTriton.
bool triton_is_too_new(std::string_view version);

/// Compares two versions as triton_release reads them, and throws as it does.
bool triton_is_before(std::string_view version, std::string_view other);

}  // namespace samebits::detail
