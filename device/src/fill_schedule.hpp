// Which fills the tuned kernel takes, and which blocks and values each of its threads has. Plain
// C++, so that it is tested without a GPU; the kernel calls the constexpr functions.

#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>
#include <vector>

#include "samebits/detail/plan.hpp"

namespace samebits::cuda {

using samebits::detail::CounterRule;
using samebits::detail::Layout;

/// Values `first` to `last - 1` of one layout.
struct Source {
  std::uint64_t seed;
  int rounds;
  Layout layout;
  std::uint64_t first;
  std::uint64_t last;
};

/// A thread draws four blocks, and stores their outputs as quads: four neighbours in memory.
inline constexpr std::uint32_t kQuad = 4;
inline constexpr std::uint32_t kWarpThreads = 32;
inline constexpr std::uint32_t kWarpBlocks = kQuad * kWarpThreads;

/// Where a block's outputs go.
enum class Spread : std::uint8_t {
  /// Side by side, so that a block is a quad.
  together,
  /// `lanes` apart, so that quad j has output j of four neighbouring blocks.
  apart,
  /// A quad has output 0 of four neighbouring blocks, whose other outputs are not used.
  first_only,
};

/// A batch has at most this many blocks, so that 32 bits index its values.
inline constexpr std::uint64_t kBatchBlocks = std::uint64_t{1} << 28;

/// None if the tuned kernel does not take the source.
inline std::optional<Spread> spread_of(const Source& source) {
  const Layout& layout = source.layout;
  const bool by_lane = layout.rule == CounterRule::subsequence;
  if (source.rounds != kDefaultRounds || layout.lanes > kBatchBlocks ||
      repeats_blocks(layout.rule)) {
    return std::nullopt;
  }
  if (layout.run == 1 && layout.outputs == 1 && layout.lanes == 1 && !by_lane) {
    return Spread::first_only;
  }
  // A thread's blocks must lie in one step where the counter or the index depends on the lane.
  if (layout.run == 4 && layout.outputs == 4 &&
      (by_lane ? layout.lanes % kWarpBlocks == 0 : layout.lanes == 1)) {
    return Spread::together;
  }
  if (layout.run == 1 && layout.outputs == 4 && layout.lanes % kQuad == 0 &&
      layout.rule != CounterRule::carried) {
    return Spread::apart;
  }
  return std::nullopt;
}

/// Divides numbers below 2^31 with a multiplication and a shift (Granlund and Montgomery, 1994).
class Divisor {
 public:
  explicit Divisor(std::uint32_t value)
      : value_(value),
        shift_(31 + std::bit_width(value - 1)),
        factor_(static_cast<std::uint32_t>(((std::uint64_t{1} << shift_) + value - 1) / value)) {}

  constexpr std::uint32_t value() const { return value_; }
  constexpr std::uint32_t quotient_of(std::uint32_t n) const {
    return static_cast<std::uint32_t>(std::uint64_t{n} * factor_ >> shift_);
  }

 private:
  std::uint32_t value_;
  std::uint32_t shift_;
  std::uint32_t factor_;
};

/// Whole steps for one launch, within which the counter's second word does not change. Blocks and
/// values count from the first of those steps.
struct Batch {
  /// The first two words of block 0's counter.
  std::uint32_t low;
  std::uint32_t high;
  Divisor lanes;
  std::uint32_t blocks;
  /// The values to store are `first` to `last - 1`.
  std::uint32_t first;
  std::uint32_t last;
  /// Where value 0 would go, counting from the source's first. Negative if that comes later.
  std::int64_t origin;
};

/// For a source that has a spread.
inline std::vector<Batch> batches_of(const Source& source) {
  constexpr std::uint64_t kWordRange = std::uint64_t{1} << 32;
  const Layout& layout = source.layout;
  const bool carries = layout.rule != CounterRule::low_word;
  const std::uint64_t step_values = layout.lanes * layout.outputs;
  const std::uint64_t last_step = (source.last - 1) / step_values + 1;
  std::vector<Batch> batches;
  for (std::uint64_t step = source.first / step_values; step < last_step;) {
    const std::uint64_t counter = layout.offset + step * (carries ? 1 : layout.lanes);
    const std::uint64_t steps = std::min({last_step - step, kBatchBlocks / layout.lanes,
                                          kWordRange - (carries ? counter % kWordRange : 0)});
    const std::uint64_t start = step * step_values;
    batches.push_back(
        {.low = static_cast<std::uint32_t>(counter),
         .high = static_cast<std::uint32_t>((carries ? counter : layout.offset) >> 32),
         .lanes = Divisor(static_cast<std::uint32_t>(layout.lanes)),
         .blocks = static_cast<std::uint32_t>(steps * layout.lanes),
         .first = static_cast<std::uint32_t>(std::max(source.first, start) - start),
         .last = static_cast<std::uint32_t>(std::min(source.last - start, steps * step_values)),
         .origin = static_cast<std::int64_t>(start - source.first)});
    step += steps;
  }
  return batches;
}

/// One thread's part of a batch. Each store of a warp covers one range of memory.
template <Spread kSpread>
class Share {
 public:
  static constexpr std::uint32_t kQuads = kSpread == Spread::first_only ? 1 : kQuad;

  constexpr Share(const Batch& batch, std::uint32_t thread)
      : block_(kTogether ? thread / kWarpThreads * kWarpBlocks + thread % kWarpThreads
                         : thread * kQuad),
        lanes_(batch.lanes.value()),
        step_(batch.lanes.quotient_of(block_)) {}

  /// The number of the thread's b-th block, step·lanes + lane. The subsequence rule needs the two.
  constexpr std::uint32_t block(std::uint32_t b) const {
    return block_ + b * (kTogether ? kWarpThreads : 1);
  }
  constexpr std::uint32_t step() const { return step_; }
  constexpr std::uint32_t lane(std::uint32_t b) const { return block(b) - step_ * lanes_; }

  /// The index of its first quad's first value, and how far each further quad is from the last.
  constexpr std::uint32_t start() const {
    if constexpr (kSpread == Spread::apart) {
      return block_ + 3 * step_ * lanes_;
    } else {
      return kTogether ? kQuad * block_ : block_;
    }
  }
  constexpr std::uint32_t spacing() const { return kTogether ? kQuad * kWarpThreads : lanes_; }

 private:
  static constexpr bool kTogether = kSpread == Spread::together;

  std::uint32_t block_;
  std::uint32_t lanes_;
  std::uint32_t step_;
};

}  // namespace samebits::cuda
