#pragma once

#include <string>
#include <string_view>

namespace samebits {

/// The recipe that an upstream call such as `torch.randn` or `tl.rand` may mean, or else those to
/// choose from.
std::string advice_on_unknown(std::string_view name);

}  // namespace samebits
