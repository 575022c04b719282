#pragma once

#include <string_view>

namespace samebits {

/// Such as "1.0.0".
std::string_view version();

}  // namespace samebits
