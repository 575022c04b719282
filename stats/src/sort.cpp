#include "sort.hpp"

#include <algorithm>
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

}  // namespace

void sort_numbers(std::span<float> values) { sort_in_place(values); }
void sort_numbers(std::span<double> values) { sort_in_place(values); }

}  // namespace samebits::stats
