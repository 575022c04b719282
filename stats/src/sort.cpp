#include "sort.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#if defined(SAMEBITS_HWY_VQSORT) || defined(SAMEBITS_HWY_SORTER)
#include <hwy/contrib/sort/vqsort.h>
#endif

namespace samebits::stats {
namespace {

template <typename T>
void sort_finite(std::span<T> values) {
#ifdef SAMEBITS_HWY_VQSORT
  hwy::VQSort(values.data(), values.size(), hwy::SortAscending());
#elif defined(SAMEBITS_HWY_SORTER)
  hwy::Sorter()(values.data(), values.size(), hwy::SortAscending());
#else
  std::ranges::sort(values);
#endif
}

// Infinities stay out of the sort, since Highway 1.0.3 pads its vectors with the largest finite
// value and so can lose them.
template <typename T>
void sort_in_place(std::span<T> values) {
  constexpr T kInfinity = std::numeric_limits<T>::infinity();
  const auto rest = std::ranges::partition(values, [](T value) { return value == -kInfinity; });
  const auto highest = std::ranges::partition(rest, [](T value) { return value != kInfinity; });
  sort_finite(std::span(rest.begin(), highest.begin()));
}

template <typename T>
std::vector<T> sorted_copy(std::span<const T> values) {
  std::vector<T> sorted(values.begin(), values.end());
  std::erase_if(sorted, [](T value) { return std::isnan(value); });
  sort_in_place<T>(sorted);
  return sorted;
}

}  // namespace

void sort_numbers(std::span<float> values) { sort_in_place(values); }
void sort_numbers(std::span<double> values) { sort_in_place(values); }

std::vector<float> sorted_without_nans(std::span<const float> values) {
  return sorted_copy(values);
}

std::vector<double> sorted_without_nans(std::span<const double> values) {
  return sorted_copy(values);
}

}  // namespace samebits::stats
