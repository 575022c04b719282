#pragma once

// The releases that a backend is held to, which are the newest known ones where its own are newer.

#include <string>
#include <string_view>

#include "samebits/conformance/detail/backend.hpp"

namespace samebits::conformance {

/// Each returns the release to hold it to, and adds a note to the traits if that is not
/// `version`'s. Throws std::invalid_argument if `version` names no release.
std::string followed_triton(std::string_view version, BackendTraits& traits);
std::string followed_torch(std::string_view version, BackendTraits& traits);

}  // namespace samebits::conformance
