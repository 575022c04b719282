#pragma once

// Finding the recipe, the seed, the offset and the parameters behind a tensor.

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "samebits/conformance/array_reader.hpp"
#include "samebits/execution.hpp"
#include "samebits/recipe.hpp"
#include "samebits/reports/report.hpp"

namespace samebits::conformance {

struct IdentifyOptions {
  /// Shell patterns for the recipes to try. Empty tries all that have no inputs.
  std::vector<std::string> recipes{};
  /// Whatever is known, such as the seed, the shape or a bound. It is not searched for.
  Parameters known{};
  /// Leaves out the passes that take more than a few seconds.
  bool is_quick = false;
  ReadOptions read{};
  Execution execution{};
  /// For the report.
  std::string command_line{};
  /// Is told the share of the search that is done, and what is being tried.
  std::function<void(double, std::string_view)> progress = [](double, std::string_view) {};
};

// Both give a report of one case, which passes if the stream was found. Its diagnosis then has the
// particulars, and its notes say what was searched. They throw as check_recipe does.

reports::Report identify(const std::string& path, const IdentifyOptions& options = {});
reports::Report identify(const ConstView& values, const IdentifyOptions& options = {});

}  // namespace samebits::conformance
