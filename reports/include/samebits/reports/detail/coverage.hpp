#pragma once

// What a case shows of its backend, whether or not it passed.

#include "samebits/reports/detail/causes.hpp"

namespace samebits::reports {

/// The particular of a maths function that passes on the operands that recipes use, and not beyond.
inline constexpr const char* kWithinBoundsUpTo = "within_bounds_up_to";

/// The particular of a skipped case that names the failed primitive on which it builds.
inline constexpr const char* kFailedPrerequisite = "failed_prerequisite";

/// Also true of the failure that --no-skips makes of a skip.
inline bool was_skipped(const Outcome& outcome) {
  return outcome.status == Status::skipped || outcome.cause == Cause::skipped;
}

inline bool has_gone_wrong(const Outcome& outcome) {
  return outcome.status == Status::fail || outcome.status == Status::error;
}

/// Whether the backend's answer was judged.
inline bool has_run(const Outcome& outcome) {
  return !was_skipped(outcome) && outcome.status != Status::error;
}

/// An empty tensor is right whatever the backend computes.
inline bool is_of_empty_tensor(const Outcome& outcome) {
  return outcome.status == Status::pass && outcome.comparison && outcome.comparison->compared == 0;
}

inline bool is_of_recipe(const CaseResult& result) {
  return result.layer == "recipe" || result.layer == "distribution";
}

}  // namespace samebits::reports
