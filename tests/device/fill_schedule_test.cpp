#include "fill_schedule.hpp"

#include <gmock/gmock.h>

#include <array>
#include <map>

namespace samebits::cuda {
namespace {

constexpr std::uint64_t k2To32 = std::uint64_t{1} << 32;

/// The counter's low 64 bits, its third word, and the output.
using Draw = std::array<std::uint64_t, 3>;

/// As detail/plan.hpp words it.
Draw draw_of(const Layout& layout, std::uint64_t index) {
  const std::uint64_t lane = index / layout.run % layout.lanes;
  const std::uint64_t in_lane = index / layout.run / layout.lanes * layout.run + index % layout.run;
  const std::uint64_t step = in_lane / layout.outputs;
  const std::uint64_t output = in_lane % layout.outputs;
  if (layout.rule == CounterRule::subsequence) {
    return {layout.offset + step, lane, output};
  }
  const std::uint64_t carried = layout.offset + step * layout.lanes + lane;
  const std::uint64_t high = layout.rule == CounterRule::carried ? carried : layout.offset;
  return {high / k2To32 * k2To32 + carried % k2To32, 0, output};
}

template <Spread kSpread>
void note_draws(const Batch& batch, const Share<kSpread>& share, bool by_lane,
                std::multimap<std::int64_t, Draw>& draws) {
  for (std::uint32_t n = 0; n < Share<kSpread>::kQuads * kQuad; ++n) {
    const std::uint32_t index = share.start() + n / kQuad * share.spacing() + n % kQuad;
    const std::uint32_t block = kSpread == Spread::together ? n / kQuad : n % kQuad;
    const std::uint32_t output = kSpread == Spread::together ? n % kQuad : n / kQuad;
    const std::uint32_t low = batch.low + (by_lane ? share.step() : share.block(block));
    if (index >= batch.first && index < batch.last) {
      draws.emplace(batch.origin + index,
                    Draw{batch.high * k2To32 + low, by_lane ? share.lane(block) : 0, output});
    }
  }
}

template <Spread kSpread>
void expect_each_value_once(const Layout& layout, std::uint64_t first, std::uint64_t count) {
  const Source source{0, kDefaultRounds, layout, first, first + count};
  ASSERT_EQ(spread_of(source), kSpread);
  std::multimap<std::int64_t, Draw> draws;
  for (const Batch& batch : batches_of(source)) {
    for (std::uint32_t thread = 0; thread < batch.blocks / kQuad + 256; ++thread) {
      note_draws(batch, Share<kSpread>(batch, thread), layout.rule == CounterRule::subsequence,
                 draws);
    }
  }
  ASSERT_EQ(draws.size(), count);
  std::int64_t next = 0;
  for (const auto& [place, draw] : draws) {
    ASSERT_EQ(place, next++);
    ASSERT_EQ(draw, draw_of(layout, first + place)) << place;
  }
}

TEST(FillSchedule, GivesEachValueItsCounterAndOutput) {
  for (const std::uint64_t offset : {std::uint64_t{0}, 6 * k2To32 - 2, ~std::uint64_t{1}}) {
    for (const std::uint64_t first : {std::uint64_t{0}, std::uint64_t{3}, 40 * k2To32 + 77}) {
      for (const CounterRule rule : {CounterRule::low_word, CounterRule::carried}) {
        expect_each_value_once<Spread::together>({rule, offset, 1, 4, 4}, first, 1001);
        expect_each_value_once<Spread::first_only>({rule, offset, 1, 1, 1}, first, 1001);
      }
      expect_each_value_once<Spread::apart>({CounterRule::low_word, offset, 4, 1, 4}, first, 99);
      const CounterRule by_lane = CounterRule::subsequence;
      expect_each_value_once<Spread::apart>({by_lane, offset, 768, 1, 4}, first, 10001);
      expect_each_value_once<Spread::together>({by_lane, offset, 384, 4, 4}, first, 5001);
    }
  }
}

TEST(FillSchedule, LeavesOtherLayoutsToThePlainKernels) {
  EXPECT_FALSE(spread_of({0, 7, {CounterRule::low_word, 0, 1, 4, 4}, 0, 1}));
  for (const Layout& layout :
       {Layout{CounterRule::low_word, 0, 2, 1, 4}, Layout{CounterRule::carried, 0, 1024, 1, 4},
        Layout{CounterRule::subsequence, 0, 256, 1, 2},
        Layout{CounterRule::subsequence, 0, 256, 8, 4},
        Layout{CounterRule::subsequence, 0, 64, 4, 4}}) {
    EXPECT_FALSE(spread_of({0, kDefaultRounds, layout, 0, 1}));
  }
}

TEST(FillSchedule, CutsAHugeFillIntoAdjoiningBatches) {
  const Layout layout{CounterRule::subsequence, 0, 270336, 1, 4};
  std::int64_t done = 0;
  for (const Batch& batch : batches_of({0, kDefaultRounds, layout, 5, 5 + 3 * k2To32})) {
    EXPECT_EQ(batch.origin + batch.first, done);
    EXPECT_LE(batch.blocks, kBatchBlocks);
    done += batch.last - batch.first;
  }
  EXPECT_EQ(done, 3 * k2To32);
}

TEST(FillSchedule, DividesExactlyBelow2To31) {
  for (const std::uint32_t value : {1U, 3U, 7U, 1024U, 1025U, 270336U, (1U << 28) - 1}) {
    const std::uint32_t multiple = INT32_MAX / value * value;
    for (const std::uint32_t n : {0U, value - 1, value, multiple - 1, multiple, 0x7FFFFFFFU}) {
      EXPECT_EQ(Divisor(value).quotient_of(n), n / value) << n << " / " << value;
    }
  }
}

}  // namespace
}  // namespace samebits::cuda
