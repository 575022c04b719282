#pragma once

// Finding that values were drawn in another type than the one that they were checked as.

#include "check_data.hpp"

namespace samebits::conformance {

/// Gives a failure the cause `wrong-dtype`, if the recipe's stream for another dtype fits.
void explain_by_dtype(reports::Outcome& outcome, const Sample& sample, const JudgeOptions& options,
                      const Reopen& reopen);

/// Whether every value is one of the narrower float type `dtype`.
bool is_exact_copy(const Data& data, DType dtype);

}  // namespace samebits::conformance
