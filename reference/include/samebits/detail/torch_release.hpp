#pragma once

#include <array>
#include <string_view>

#include "samebits/detail/wording.hpp"

namespace samebits::detail {

/// Each stands for its patch releases too, up to the next row.
inline constexpr std::array kTorchReleases =
    std::to_array<std::string_view>({"2.1", "2.2", "2.3", "2.4", "2.5", "2.6", "2.7", "2.8", "2.9",
                                     "2.10", "2.11", "2.12", "2.13", "2.14", "2.15", "2.16"});

/// What a recording, an exported request, a plug-in or an old pickle means if it names none.
inline constexpr std::string_view kBaselineTorch = "2.11";

/// The row of a version as torch.__version__ spells it, such as "2.11.0+cu130" or
/// "2.7.0a0+git1a2b". Throws std::invalid_argument for anything else, and for a release before or
/// after the table.
std::string_view torch_release(std::string_view version);

/// Whether `version` is of a later release than the table's last.
bool torch_is_too_new(std::string_view version);

/// The release that was named does not have the call at all.
class NotInRelease : public ParameterError {
 public:
  using ParameterError::ParameterError;
};

}  // namespace samebits::detail
