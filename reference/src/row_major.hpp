#pragma once

#include <cstddef>
#include <cstdint>

#include "samebits/view.hpp"

namespace samebits {

/// Whether the strides are those of a packed row-major array, wherever an extent is above 1.
inline bool is_row_major(const Dims& shape, const Dims& strides) {
  std::int64_t packed = 1;
  for (std::size_t dim = shape.size(); dim-- > 0; packed *= shape[dim]) {
    if (shape[dim] > 1 && strides[dim] != packed) {
      return false;
    }
  }
  return true;
}

}  // namespace samebits
