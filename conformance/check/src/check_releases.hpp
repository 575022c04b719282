#pragma once

// Holding values to a claim that leaves its release open.

#include "check_data.hpp"

namespace samebits::conformance {

/// As judge_launches, in whichever releases fit. Where releases differ, the outcome names them.
reports::Outcome judge_releases(const Sample& sample, const JudgeOptions& options);

/// The best fit in any release and at any launch. No cause is sought.
Fit fit_of_releases(const Sample& sample, Execution execution);

}  // namespace samebits::conformance
