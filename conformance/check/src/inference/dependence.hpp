#pragma once

// Whether values are a function of something, whatever that function is.

#include <span>
#include <vector>

#include "inference/formula.hpp"

namespace samebits::conformance::inference {

/// For each value, how many are below it and how many are at most it.
std::vector<Interval> rank_ranges(std::span<const double> values);

/// Each value's rank, with ties averaged and NaNs last, scaled to a mean of 0 and a norm of 1.
std::vector<double> rank_scores(std::span<const double> values);

/// Whether values with these scores are largely decided by a few bits of one word of their blocks,
/// or by its remainder in `range` if that is not 0. It is an analysis of variance of the ranks over
/// the 16 values of those bits, which unrelated blocks pass about once in 10^7 times.
bool depends_on_a_word(std::span<const double> scores, std::span<const Draw> draws,
                       std::uint64_t range);

/// Chatterjee's coefficient ("A new coefficient of correlation", 2021). It tends to 1 if y is a
/// function of x, and to 0 if they are independent.
double chatterjee_xi(std::span<const double> x, std::span<const double> y);

}  // namespace samebits::conformance::inference
