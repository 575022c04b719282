#pragma once

#include <span>
#include <vector>

namespace samebits::stats {

/// None may be NaN.
void sort_numbers(std::span<float> values);
void sort_numbers(std::span<double> values);

/// The values that are not NaN, in ascending order.
std::vector<float> sorted_without_nans(std::span<const float> values);
std::vector<double> sorted_without_nans(std::span<const double> values);

}  // namespace samebits::stats
