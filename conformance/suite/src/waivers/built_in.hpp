#pragma once

// The faults of the upstream systems, which those systems have and a faithful recipe shares.

#include <span>
#include <string_view>

#include "samebits/reports/detail/causes.hpp"

namespace samebits::conformance {

using reports::Cause;

/// As reports::Waiver, but a run does not fail for not needing one: a backend may have the repair.
struct BuiltInWaiver {
  std::string_view cases;
  Cause cause;
  std::string_view reason;
  std::string_view link{};
  /// With neither this nor any of the following, `cpu` has the fault too.
  std::string_view backend{};
  /// Only for a backend that is Triton before this release.
  std::string_view end_triton{};
  bool only_on_nvidia = false;
};

std::span<const BuiltInWaiver> built_in_waivers();

}  // namespace samebits::conformance
