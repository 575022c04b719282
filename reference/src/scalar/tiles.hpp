#pragma once

#include <cstddef>
#include <cstdint>

#include "samebits/detail/plan.hpp"

namespace samebits::scalar {

/// An element's place in a stack of matrices.
struct Cell {
  std::uint64_t head;
  std::uint64_t row;
  std::uint64_t column;
};

inline Cell cell_at(const detail::TilePlan& plan, std::uint64_t index) {
  return {index / plan.columns / plan.rows, index / plan.columns % plan.rows, index % plan.columns};
}

/// A counter's low and high 64 bits. The low ones are those of a thread, and the high of a tile.
struct TileCounter {
  std::uint64_t thread;
  std::uint64_t tile;
};

TileCounter counter_at(const detail::TilePlan& plan, Cell cell);

/// Writes elements `first` to `last - 1`, a byte each.
void fill(const detail::TilePlan& plan, std::uint64_t first, std::uint64_t last, std::byte* out);

}  // namespace samebits::scalar
