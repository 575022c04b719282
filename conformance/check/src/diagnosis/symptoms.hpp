#pragma once

// What can be said of a failure that has no cause.

#include <span>
#include <string>

#include "diagnosis/fit.hpp"
#include "samebits/reports/report.hpp"

namespace samebits::conformance {

/// `values` is not empty, and has no NaN.
double quantile_of(std::vector<double> values, double share);

/// How far off the stretch's `wrong` elements are, and in which direction.
std::string describe_errors(const Stretch& stretch, std::span<const std::int64_t> wrong);

/// Whether the values are distributed as those of `sample` are.
std::string describe_law(const ConstView& values, const ConstView& sample);

/// Adds the counter, the key, the words and the uniforms behind an element of a block plan.
void describe_source(reports::Diagnosis& diagnosis, const Recipe& recipe, std::int64_t element);

}  // namespace samebits::conformance
