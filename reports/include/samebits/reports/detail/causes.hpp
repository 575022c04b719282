#pragma once

#include <string_view>
#include <vector>

namespace samebits::reports {

struct Cause {
  std::string_view name;
  /// What is wrong, as a sentence without its full stop.
  std::string_view title;
};

/// Every cause but `unknown`.
std::vector<Cause> causes();

}  // namespace samebits::reports
