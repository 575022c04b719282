// Attention's masks in their vector form: a batch of tiles at a time, along one row.

HWY_BEFORE_NAMESPACE();
namespace samebits::vector::HWY_NAMESPACE {

using detail::TilePlan;
using scalar::Cell;

/// One row of a tile. It is kGroups groups of 8 columns, each from another word of the blocks that
/// kThreads threads draw. A thread has one Kept of each group, a byte to a column.
template <typename Kept, std::size_t kGroups>
struct TileRow {
  static constexpr std::size_t kThreads = 8 / sizeof(Kept);
  static constexpr std::size_t kColumns = 8 * kGroups;
  static constexpr std::size_t kBatchTiles = kBatchBlocks / kThreads;

  /// The blocks of `tiles` tiles, from the one whose first column is `start`.
  static void draw(const TilePlan& plan, Cell start, std::size_t tiles,
                   Planes<std::uint32_t>& words) {
    const auto counter = [&](std::uint64_t columns_on) {
      return scalar::counter_at(plan, {start.head, start.row, start.column + columns_on});
    };
    std::array<std::uint64_t, kThreads> threads{};
    for (std::size_t t = 0; t < kThreads; ++t) {
      threads[t] = counter(t * sizeof(Kept)).thread;
    }
    std::uint64_t tile = counter(0).tile;
    const std::uint64_t tile_step = counter(kColumns).tile - tile;
    const std::size_t blocks = hwy::RoundUpTo(tiles * kThreads, kLanes);
    for (std::size_t i = 0; i < blocks; i += kThreads, tile += tile_step) {
      for (std::size_t t = 0; t < kThreads; ++t) {
        words[0][i + t] = detail::low_half(threads[t]);
        words[1][i + t] = detail::high_half(threads[t]);
        words[2][i + t] = detail::low_half(tile);
        words[3][i + t] = detail::high_half(tile);
      }
    }
    philox_batch(words, blocks, scalar::key_of<std::uint32_t>(plan.seed), plan.rounds);
  }

  /// Writes `count` elements of one row. `keep(words, group, i)` gives a vector of threads' Kept.
  template <typename Keep>
  static void fill(const TilePlan& plan, Cell start, std::uint64_t count, std::byte* out,
                   Keep keep) {
    const hn::Rebind<Kept, hn::DFromV<I32>> narrow;
    Planes<std::uint32_t> words;
    std::array<Kept, kBatchBlocks> kept;
    std::array<std::byte, kBatchTiles * kColumns> row;
    while (count > 0) {
      const std::size_t skip = start.column % kColumns;
      const std::size_t length = std::min<std::uint64_t>(count, row.size() - skip);
      const std::size_t tiles = (skip + length + kColumns - 1) / kColumns;
      draw(plan, {start.head, start.row, start.column - skip}, tiles, words);
      for (std::size_t group = 0; group < kGroups; ++group) {
        for (std::size_t i = 0; i < tiles * kThreads; i += kLanes) {
          hn::StoreU(hn::DemoteTo(narrow, keep(words, group, i)), narrow, &kept[i]);
        }
        for (std::size_t tile = 0; tile < tiles; ++tile) {
          std::memcpy(&row[tile * kColumns + 8 * group], &kept[tile * kThreads], 8);
        }
      }
      out = std::copy_n(&row[skip], length, out);
      start.column += length;
      count -= length;
    }
  }
};

inline void fill_row(const TilePlan& plan, Cell start, std::uint64_t count, std::byte* out) {
  const std::size_t lower_half = start.row % 16 / 8;
  const auto bit = [most = static_cast<std::int32_t>(plan.threshold)](U32 word, std::size_t shift,
                                                                      std::uint32_t mask) HWY_ATTR {
    const I32 bits = as_i32(hn::ShiftRightSame(word, static_cast<int>(shift)) & u32(mask));
    return hn::IfThenZeroElse(bits > i32(most), i32(1));
  };
  switch (plan.rule) {
    case detail::TileRule::flash:
      return TileRow<std::uint16_t, 4>::fill(
          plan, start, count, out,
          [&](const auto& words, std::size_t group, std::size_t i) HWY_ATTR {
            const U32 word = hn::Load(kU32, &words[group][i]);
            return bit(word, 16 * lower_half, 0xFF) |
                   hn::ShiftLeft<8>(bit(word, 16 * lower_half + 8, 0xFF));
          });
    case detail::TileRule::cudnn:
      return TileRow<std::uint8_t, 2>::fill(
          plan, start, count, out,
          [&](const auto& words, std::size_t group, std::size_t i) HWY_ATTR {
            return bit(hn::Load(kU32, &words[2 * lower_half + group][i]), 16 * (start.row % 2),
                       0xFFFF);
          });
  }
}

inline void fill_rows(const TilePlan& plan, std::uint64_t first, std::uint64_t last,
                      std::byte* out) {
  while (first < last) {
    const Cell start = scalar::cell_at(plan, first);
    const std::uint64_t count = std::min(last - first, plan.columns - start.column);
    fill_row(plan, start, count, out);
    first += count;
    out += count;
  }
}

}  // namespace samebits::vector::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
