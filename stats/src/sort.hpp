#pragma once

#include <span>

namespace samebits::stats {

/// None may be NaN.
void sort_numbers(std::span<float> values);
void sort_numbers(std::span<double> values);

}  // namespace samebits::stats
