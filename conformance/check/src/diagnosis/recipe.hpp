#pragma once

#include "diagnosis/fit.hpp"
#include "diagnosis/rarity.hpp"
#include "samebits/conformance/detail/search_log.hpp"
#include "samebits/reports/report.hpp"

namespace samebits::conformance {

struct JudgeOptions {
  Requirement require = Requirement::exact;
  Execution execution{};
  /// Shared by the cases of one backend. May be null.
  SearchLog* searches = nullptr;
};

/// Compares `data` with a slice of the recipe's tensor and, if that fails, finds out why.
reports::Outcome judge_recipe(const Recipe& recipe, const Slice& slice, const Data& data,
                              const JudgeOptions& options);

}  // namespace samebits::conformance
