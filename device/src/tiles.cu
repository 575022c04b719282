// The dropout masks of flash's and cuDNN's attention, with a thread for each element. It finds the
// element's place in the accumulator of a 16 by 8 matrix product, as their kernels hold it.

#include "tiles.cuh"

#include "box.cuh"
#include "launch.cuh"
#include "philox.cuh"

namespace samebits::cuda {
namespace {

/// A plan, less what only the host can hold.
struct Tiles {
  std::uint64_t seed;
  std::uint64_t offset;
  int rounds;
  detail::TileRule rule;
  std::uint64_t rows;
  std::uint64_t columns;
  std::uint32_t threshold;
};

/// The thread of a warp that holds an element of an accumulator.
__device__ unsigned lane_of(std::uint64_t down, std::uint64_t across) {
  return (down & 7) << 2 | (across & 7) >> 1;
}

/// Field `number` of a block that is cut into fields of `bits` bits, lowest first.
__device__ std::uint32_t field_of(const Tiles& tiles, std::uint64_t position,
                                  std::uint64_t subsequence, unsigned bits, unsigned number) {
  const auto low = [](std::uint64_t x) { return static_cast<std::uint32_t>(x); };
  const auto block = philox_block(Words<std::uint32_t>{low(position), low(position >> 32),
                                                       low(subsequence), low(subsequence >> 32)},
                                  low(tiles.seed), low(tiles.seed >> 32), tiles.rounds);
  return block[number * bits / 32] >> (number * bits % 32) & ((1U << bits) - 1);
}

__device__ bool is_kept(const Tiles& tiles, std::uint64_t index) {
  const std::uint64_t column = index % tiles.columns;
  const std::uint64_t row = index / tiles.columns % tiles.rows;
  const std::uint64_t warp = tiles.offset + (index / tiles.columns / tiles.rows << 5);
  const unsigned is_below = row >> 3 & 1;
  switch (tiles.rule) {
    case detail::TileRule::flash: {
      const unsigned byte = (column >> 3 & 3) << 2 | is_below << 1 | (column & 1);
      return field_of(tiles, warp + lane_of(row, column), (row >> 4) + (column >> 5 << 32), 8,
                      byte) <= tiles.threshold;
    }
    case detail::TileRule::cudnn:
      break;
  }
  const unsigned half_word = is_below << 2 | (column >> 3 & 1) << 1 | (row & 1);
  const std::uint64_t tile = (column >> 4) * ((tiles.rows + 15) >> 4) + (row >> 4);
  return field_of(tiles, (warp + lane_of(column, row)) >> 2, tile, 16, half_word) <=
         tiles.threshold;
}

__global__ void fill_tiles(Tiles tiles, std::byte* out, Box box, std::uint64_t corner) {
  for (const std::int64_t i : GridStride(box.count)) {
    const Box::Distance distance = box.distance_of(i);
    out[distance.in_memory] = static_cast<std::byte>(is_kept(tiles, corner + distance.in_stream));
  }
}

}  // namespace

void fill_region(const detail::TilePlan& plan, const detail::Region& region, Stream stream) {
  const Tiles tiles{plan.seed, plan.offset,  plan.rounds,   plan.rule,
                    plan.rows, plan.columns, plan.threshold};
  const Box box(region);
  launch("fill_tiles", fill_tiles, box.count, stream, tiles, region.out, box, region.first);
}

}  // namespace samebits::cuda
