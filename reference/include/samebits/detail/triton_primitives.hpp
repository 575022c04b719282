#pragma once

#include <string_view>

#include "samebits/primitive.hpp"

namespace samebits::detail {

/// Whether the release's function gives the primitive's bits. Throws as triton_release does.
bool triton_computes(std::string_view version, const Primitive& primitive);

}  // namespace samebits::detail
