// Mistakes in what Philox is given: the key that a seed makes, and the counter that an offset and
// an index make.

#include <fmt/format.h>

#include <bit>
#include <set>

#include "diagnosis/candidates.hpp"
#include "diagnosis/signed_multiply.hpp"
#include "inference/mistakes.hpp"

namespace samebits::conformance::inference {
namespace {

using detail::high_half;
using detail::low_half;

/// A shift of the offset up to this is found even beside a mistake in another layer.
constexpr std::int64_t kNearShifts = 1024;
constexpr std::uint64_t kMostTileStrides = std::uint64_t{1} << 14;

/// The counter's four words, then the key's two.
constexpr std::array<std::string_view, 6> kPlaces{"counter word 0", "counter word 1",
                                                  "counter word 2", "counter word 3",
                                                  "the seed",       "the key's high word"};
constexpr std::size_t kSeedPlace = 4;

/// Adds in 64 bits from an even place on, and in 32 at an odd one.
void add_at(PhiloxCall& call, std::size_t place, std::uint64_t amount) {
  std::uint32_t* const word = place < kSeedPlace ? &call.counter[place] : &call.key[place % 2];
  if (place % 2 == 1) {
    *word += low_half(amount);
    return;
  }
  const std::uint64_t sum = (std::uint64_t{word[1]} << 32 | word[0]) + amount;
  word[0] = low_half(sum);
  word[1] = high_half(sum);
}

/// One of the three numbers that make a counter.
struct Term {
  std::string_view name;
  std::uint64_t PhiloxCall::* value;
  std::size_t place;

  void set(PhiloxCall& call, std::uint64_t to) const {
    add_at(call, place, to - call.*value);
    call.*value = to;
  }
};

constexpr Term kOffsetTerm{"the offset", &PhiloxCall::start, 0};
constexpr Term kIndexTerm{"the block's index", &PhiloxCall::step, 0};
constexpr Term kLaneTerm{"the thread's subsequence", &PhiloxCall::lane, 2};

void add_in_counter(std::vector<PhiloxMistake>& mistakes, const Term& term, Cause cause,
                    std::string sentence, std::function<void(PhiloxCall&)> make) {
  mistakes.push_back(
      {{cause, std::move(sentence), {{"step", "counter"}}}, term.name, std::move(make)});
}

void add_moves(std::vector<PhiloxMistake>& mistakes, const Term& term, std::uint64_t unit) {
  for (std::size_t place = 0; place < kPlaces.size(); ++place) {
    for (const std::uint64_t factor : std::set<std::uint64_t>{1, unit}) {
      if (place != term.place) {
        add_in_counter(mistakes, term, Cause::wrong_philox,
                       fmt::format("{} is added to {}, not to {}", term.name, kPlaces[place],
                                   kPlaces[term.place]),
                       [=](PhiloxCall& call) {
                         const std::uint64_t amount = call.*term.value * factor;
                         term.set(call, 0);
                         add_at(call, place, amount);
                       });
      }
    }
    add_in_counter(mistakes, term, Cause::wrong_philox,
                   fmt::format("{} is also added to {}", term.name, kPlaces[place]),
                   [=](PhiloxCall& call) { add_at(call, place, call.*term.value * unit); });
  }
}

void add_strides(std::vector<PhiloxMistake>& mistakes, const Term& term) {
  for (const std::uint64_t stride : {2, 3, 4, 8, 16}) {
    add_in_counter(mistakes, term, Cause::wrong_philox,
                   fmt::format("{} goes up by {} in place of 1", term.name, stride),
                   [=](PhiloxCall& call) { term.set(call, call.*term.value * stride); });
    add_in_counter(
        mistakes, term, Cause::repeats,
        fmt::format("{} is divided by {}, so neighbours share a block", term.name, stride),
        [=](PhiloxCall& call) { term.set(call, call.*term.value / stride); });
  }
  add_in_counter(mistakes, term, Cause::repeats,
                 fmt::format("{} does not reach the counter", term.name),
                 [=](PhiloxCall& call) { term.set(call, 0); });
}

void add_wrong_offsets(std::vector<PhiloxMistake>& mistakes, const Recipe& recipe,
                       std::uint64_t unit) {
  const auto add = [&](std::string sentence, void (*make)(PhiloxCall&)) {
    add_in_counter(mistakes, kOffsetTerm, Cause::wrong_philox, std::move(sentence), make);
  };
  add("the offset's halves are swapped in the counter",
      [](PhiloxCall& call) { kOffsetTerm.set(call, std::rotl(call.start, 32)); });
  add("the offset and the index are joined with xor",
      [](PhiloxCall& call) { call.counter[0] = low_half(call.start ^ call.step); });
  add("the offset and the index are joined with or",
      [](PhiloxCall& call) { call.counter[0] = low_half(call.start | call.step); });
  add("the offset is xored into the seed", [](PhiloxCall& call) {
    call.key = {call.key[0] ^ low_half(call.start), call.key[1] ^ high_half(call.start)};
    kOffsetTerm.set(call, 0);
  });
  add("the counter's low word passes through a float32", [](PhiloxCall& call) {
    call.counter[0] = low_half(static_cast<std::uint64_t>(static_cast<float>(call.counter[0])));
  });
  const std::uint64_t offset = word_of(recipe, "offset");
  for (std::int64_t size = 1; size <= kNearShifts; ++size) {
    for (const std::int64_t shift : {size, -size}) {
      const auto by = shift * static_cast<std::int64_t>(unit);
      mistakes.push_back({wrong_offset(recipe, offset + by), kOffsetTerm.name,
                          [=](PhiloxCall& call) { kOffsetTerm.set(call, call.start + shift); },
                          size > 4});
    }
  }
}

void set_key(PhiloxCall& call, std::uint64_t key) { call.key = {low_half(key), high_half(key)}; }

void add_wrong_keys(std::vector<PhiloxMistake>& mistakes, const Recipe& recipe) {
  const std::uint64_t seed = detail::block_plan_of(recipe).seed;
  if (seed != word_of(recipe, "seed")) {
    return;  // The key is drawn from the seed.
  }
  std::set<std::uint64_t> keys{seed};
  const auto add = [&](Explanation explanation, std::uint64_t key) {
    if (keys.insert(key).second) {
      mistakes.push_back(
          {std::move(explanation), "key", [=](PhiloxCall& call) { set_key(call, key); }});
    }
  };
  const auto add_key = [&](Cause cause, std::string_view how, std::uint64_t key) {
    add({cause,
         fmt::format("{}, so the key is {:#x}, not {:#x}", how, key, seed),
         {{"seed", std::to_string(key)}},
         {{"seed", key}}},
        key);
  };
  Candidates truncated;
  add_truncated_seeds(truncated, recipe);
  for (const Candidate& each : truncated) {
    add(each.explanation, word_of(each.recipe, "seed"));
  }
  const std::uint64_t low = low_half(seed);
  const std::uint64_t high = high_half(seed);
  const auto with_high = [&](std::uint64_t word) { return word << 32 | low; };
  const auto rounded_by = [&](const Rounding& round) {
    return static_cast<std::uint64_t>(std::min(round(static_cast<double>(seed)), 0x1.fffffp63));
  };
  add_key(Cause::seed_ignored, "the seed does not reach the key", 0);
  for (const auto& [how, key] : std::to_array<std::pair<std::string_view, std::uint64_t>>({
           {"the key's halves are swapped", std::rotl(seed, 32)},
           {"the seed's low half is in both words", with_high(low)},
           {"the seed's high half is in both words", high << 32 | high},
           {"only the seed's high half is used", high},
           {"the seed's halves are xored into one word", low ^ high},
           {"the low half's sign spreads over the high half", seed | (low >> 31) * (~0ULL << 32)},
           {"the seed is shifted by 31 for its high half", with_high(seed >> 31)},
           {"the seed is shifted by 33 for its high half", with_high(seed >> 33)},
           {"the seed is shifted by 16 for its high half", with_high(seed >> 16)},
           {"the seed loses its top bit", seed & INT64_MAX},
           {"each half of the seed loses its top bit", seed & 0x7FFFFFFF7FFFFFFF},
           {"the seed keeps 31 bits", seed & INT32_MAX},
           {"the seed is negated", -seed},
           {"the seed passes through a float64", rounded_by({})},
           {"the seed passes through a float32", rounded_by(kToFloat32)},
           {"the seed is off by one", seed + 1},
           {"the seed is off by one", seed - 1},
       })) {
    add_key(Cause::wrong_philox, how, key);
  }
}

template <std::size_t kWhich>
void add_signed_multiply(std::vector<PhiloxMistake>& mistakes) {
  mistakes.push_back({signed_multiply(32, kSignedOperands[kWhich]), "umulhi", [](PhiloxCall& call) {
                        call.high = [](std::uint32_t a, std::uint32_t b) {
                          return signed_umulhi(a, b, kSignedOperands[kWhich]);
                        };
                      }});
}

void add_tilings_of(std::vector<PhiloxMistake>& mistakes, const Term& term, std::uint64_t tile) {
  std::set<std::uint64_t> strides{2 * tile, 4 * tile, 8 * tile, 16 * tile, tile / 2, tile / 4};
  for (std::uint64_t stride = 0; stride < kMostTileStrides; ++stride) {
    strides.insert(stride <= 8 * tile || tile == 1 ? stride : std::bit_floor(stride));
  }
  strides.erase(tile);
  for (const std::uint64_t stride : strides) {
    add_in_counter(
        mistakes, term, stride < tile ? Cause::repeats : Cause::wrong_philox,
        fmt::format("from one tile of {0} blocks to the next, {1} goes up by {2} in place of {0}",
                    tile, term.name, stride),
        [=](PhiloxCall& call) {
          term.set(call, call.*term.value / tile * stride + call.*term.value % tile);
        });
    mistakes.back().is_numerous = stride > 1 && (stride * 4) % tile != 0;
  }
  for (std::size_t place = 1; place < kPlaces.size(); ++place) {
    for (const bool restarts : {true, false}) {
      add_in_counter(mistakes, term, Cause::wrong_philox,
                     fmt::format("the number of each tile of {} blocks is added to {}{}", tile,
                                 kPlaces[place], restarts ? ", and the count restarts" : ""),
                     [=](PhiloxCall& call) {
                       const std::uint64_t count = call.*term.value;
                       term.set(call, restarts ? count % tile : count);
                       add_at(call, place, count / tile);
                     });
    }
  }
}

}  // namespace

std::vector<PhiloxMistake> philox_mistakes(const Recipe& recipe) {
  std::vector<PhiloxMistake> mistakes;
  add_wrong_keys(mistakes, recipe);
  add_signed_multiply<0>(mistakes);
  add_signed_multiply<1>(mistakes);
  add_signed_multiply<2>(mistakes);
  const detail::BlockPlan& plan = detail::block_plan_of(recipe);
  for (int rounds = 0; rounds <= kMostRounds; ++rounds) {
    mistakes.push_back({wrong_rounds(recipe, rounds, plan.rounds), "rounds",
                        [=](PhiloxCall& call) { call.rounds = rounds; }, rounds > 12});
  }
  const bool has_lanes = plan.pieces.front().layout.rule == detail::CounterRule::subsequence;
  for (const Term& term :
       has_lanes ? std::vector{kLaneTerm, kIndexTerm} : std::vector{kIndexTerm}) {
    add_moves(mistakes, term, 1);
    add_strides(mistakes, term);
  }
  if (has_lanes) {
    add_in_counter(mistakes, kLaneTerm, Cause::wrong_philox,
                   "the subsequence and the offset have changed places in the counter",
                   [](PhiloxCall& call) { std::ranges::rotate(call.counter, &call.counter[2]); });
    add_in_counter(mistakes, kLaneTerm, Cause::wrong_philox, "the subsequences are numbered from 1",
                   [](PhiloxCall& call) { kLaneTerm.set(call, call.lane + 1); });
    add_in_counter(mistakes, kIndexTerm, Cause::wrong_philox,
                   "a thread's bumped key is kept for its next block", [](PhiloxCall& call) {
                     const std::uint32_t bumps = low_half(call.step) * call.rounds;
                     call.key = {call.key[0] + bumps * call.key_step[0],
                                 call.key[1] + bumps * call.key_step[1]};
                   });
  }
  if (const std::uint64_t unit = offsets_per_counter(recipe); unit > 0) {
    add_moves(mistakes, kOffsetTerm, unit);
    add_wrong_offsets(mistakes, recipe, unit);
  }
  add_in_counter(mistakes, kIndexTerm, Cause::wrong_philox,
                 "the key and the counter's low words have changed places", [](PhiloxCall& call) {
                   std::swap_ranges(call.key.begin(), call.key.end(), call.counter.begin());
                 });
  add_in_counter(mistakes, kIndexTerm, Cause::wrong_philox, "counter word 0 is in all four words",
                 [](PhiloxCall& call) { call.counter.fill(call.counter[0]); });
  std::ranges::move(round_mistakes(), std::back_inserter(mistakes));
  return mistakes;
}

std::vector<PhiloxMistake> tile_mistakes(const PhiloxCall& call) {
  std::vector<PhiloxMistake> mistakes;
  for (const Term& term : {kIndexTerm, kLaneTerm}) {
    // A mask can be right by chance for a few elements into the second tile.
    const std::uint64_t count = call.*term.value;
    for (const std::uint64_t tile : std::set{std::bit_floor(count), count}) {
      if (tile > 0) {
        add_tilings_of(mistakes, term, tile);
      }
    }
  }
  return mistakes;
}

}  // namespace samebits::conformance::inference
