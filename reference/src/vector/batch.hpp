#pragma once

#include <array>
#include <cstddef>

namespace samebits::vector {

/// Blocks drawn at a time. Each stage is a short loop over a batch that stays in L1, which keeps
/// many independent vectors in flight without running out of registers.
inline constexpr std::size_t kBatchBlocks = 384;

/// A batch by columns: planes[j][i] is word or value j of block i.
template <typename T>
struct alignas(64) Planes : std::array<std::array<T, kBatchBlocks>, 4> {};

/// The part of a batch that is wanted. A stage may round both up.
struct Extent {
  std::size_t blocks;
  unsigned outputs;
};

/// The memory that a batch's values go to: `rows` ranges, in each of which a block takes
/// `block_bytes`.
struct Destination {
  std::byte* start = nullptr;
  std::size_t block_bytes = 0;
  std::size_t rows = 0;
  std::size_t row_bytes = 0;
};

}  // namespace samebits::vector
