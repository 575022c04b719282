// The dropout of FlashAttention 2 (flash::Dropout, PyTorch 2.2 to 2.16) and of cuDNN's fused
// attention on Hopper (9.19).
//
// Both follow the tensor cores' fragment of 16 rows by 8 columns, in which a warp's thread
// 4·(row mod 8) + (column mod 8) div 2 holds two neighbours in a row and the two 8 rows below them.
// Each head has 32 offsets, one for each thread, and each tile has a subsequence.

#include "scalar/tiles.hpp"

#include "scalar/stream.hpp"

namespace samebits::scalar {
namespace {

using detail::TilePlan;
using detail::TileRule;

/// The bits of its block that an element compares with the threshold.
std::uint32_t bits_at(TileRule rule, const Block<std::uint32_t>& block, Cell cell) {
  const std::uint64_t lower_half = cell.row % 16 / 8;
  switch (rule) {
    case TileRule::flash:
      return block[cell.column % 32 / 8] >> (16 * lower_half + 8 * (cell.column % 2)) & 0xFF;
    case TileRule::cudnn:
      break;
  }
  return block[2 * lower_half + cell.column % 16 / 8] >> (16 * (cell.row % 2)) & 0xFFFF;
}

}  // namespace

TileCounter counter_at(const TilePlan& plan, Cell cell) {
  const auto [head, row, column] = cell;
  const std::uint64_t first_thread = plan.offset + 32 * head;
  switch (plan.rule) {
    case TileRule::flash:
      // The offset counts words, but flash takes it for a counter as it is.
      return {first_thread + 4 * (row % 8) + column % 8 / 2, row / 16 + (column / 32 << 32)};
    case TileRule::cudnn:
      break;
  }
  // cuDNN transposes each 8 by 8. It divides by 4 after it has added the thread, so four threads
  // draw one block, and rows i, i + 2, i + 4 and i + 6 of each eight are the same.
  const std::uint64_t thread = 4 * (column % 8) + row % 8 / 2;
  return {(first_thread + thread) / 4, row / 16 + column / 16 * ((plan.rows + 15) / 16)};
}

void fill(const TilePlan& plan, std::uint64_t first, std::uint64_t last, std::byte* out) {
  for (std::uint64_t index = first; index < last; ++index) {
    const Cell cell = cell_at(plan, index);
    const auto [thread, tile] = counter_at(plan, cell);
    const auto block = philox(counter_words<std::uint32_t>({thread, tile}),
                              key_of<std::uint32_t>(plan.seed), plan.rounds);
    out[index - first] = static_cast<std::byte>(bits_at(plan.rule, block, cell) <= plan.threshold);
  }
}

}  // namespace samebits::scalar
