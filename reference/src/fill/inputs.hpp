#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include "samebits/detail/plan.hpp"

namespace samebits {

/// Element `place` of an array of one of the real float dtypes.
double element_at(const void* data, DType dtype, std::int64_t place);

/// The element of `input` that belongs to value `index` of the stream. A double holds it exactly.
double input_at(const detail::Input& input, std::uint64_t index);

/// The elements that belong to the values from `first` on, as floats or doubles. It is much faster
/// than input_at() for each.
template <typename Real>
void read_input(const detail::Input& input, std::uint64_t first, std::span<Real> elements);

/// Where those elements are, if they are `Real`s that lie side by side. Otherwise null.
template <typename Real>
const Real* packed_input(const detail::Input& input, std::uint64_t first, std::size_t count) {
  const Real* const data = input.packed<Real>(first + count);
  return data != nullptr ? data + first : nullptr;
}

/// Calls `use` with the elements of the first `kCount` inputs that belong to value `index`.
template <std::size_t kCount, typename Use>
auto with_inputs_at(const detail::Tensor& tensor, std::uint64_t index, Use use) {
  return [&]<std::size_t... kInput>(std::index_sequence<kInput...>) {
    return use(input_at(tensor.inputs[kInput], index)...);
  }(std::make_index_sequence<kCount>{});
}

/// Throws std::invalid_argument for the first of the values `first` to `last - 1` that has an
/// element outside its limits.
void check_inputs(const Recipe& recipe, std::uint64_t first, std::uint64_t last);

}  // namespace samebits
