#include "live/twins.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include "elements.hpp"
#include "samebits/philox.hpp"

namespace samebits::conformance::live {
namespace {

constexpr std::int64_t kMostSeedsToNominate = 192;
constexpr std::int64_t kMostSeedsToTest = 4096;
/// How many pairs are nominated within one call, and as many between calls.
constexpr std::size_t kCandidates = 3;

std::uint64_t bits_of(double value) { return std::bit_cast<std::uint64_t>(value); }

/// Round 0 is the calls themselves. The seeds keep their differences and their lowest bits, so a
/// sampler that adds or xors them into a counter has the same twins in every round.
Script reseeded(Script calls, std::int64_t round) {
  const std::uint64_t shift = round == 0 ? 0 : unrelated_word(0, round) << 12;
  for (Call& call : calls) {
    if (call.state) {
      call.state->seed += shift;
    }
  }
  return calls;
}

struct ValueIndex {
  std::uint32_t call = 0;
  std::uint32_t index = 0;
};

/// One value of one call, through the rounds.
struct History {
  ValueIndex place;
  std::uint64_t hash = 0;
  std::uint64_t latest = 0;
  /// A history that never changes is no evidence, however many share it.
  std::uint32_t changes = 0;

  void add(std::uint64_t bits) {
    changes += static_cast<std::uint32_t>(bits != latest);
    latest = bits;
    hash = (hash ^ bits ^ (bits >> 32)) * 0x9E3779B97F4A7C15;
    hash ^= hash >> 29;
  }
};

struct Candidate {
  ValueIndex earlier;
  ValueIndex later;
  std::uint32_t changes = 0;
};

/// The likeliest pairs of one kind, and how many there are.
struct Nominees {
  std::vector<Candidate> best;
  std::size_t count = 0;

  void consider(const Candidate& candidate) {
    ++count;
    best.insert(
        std::ranges::upper_bound(best, candidate.changes, std::greater{}, &Candidate::changes),
        candidate);
    best.resize(std::min(best.size(), kCandidates));
  }
};

class TwinSearch {
 public:
  TwinSearch(Driver& driver, const Script& calls, double entropy, double threshold)
      : driver_(driver),
        calls_(calls),
        first_round_(driver.draw(calls)),
        entropy_(entropy),
        log10_tests_(std::log10(2.0 * kCandidates * kMostSeedsToTest)),
        log10_threshold_(std::log10(threshold)) {}

  Twins run() const {
    Nominees in_one;
    Nominees in_two;
    for_each_equal_pair(histories(), [&](const Candidate& pair) {
      if (pair.earlier.call == pair.later.call) {
        in_one.consider(pair);
      } else if (!were_given_the_same_counters(pair.earlier.call, pair.later.call)) {
        in_two.consider(pair);
      }
    });
    return {first_confirmed(in_one), first_confirmed(in_two)};
  }

 private:
  std::vector<History> histories() const {
    std::vector<History> all;
    for (std::uint32_t call = 0; call < first_round_.size(); ++call) {
      const std::vector<double>& values = first_round_[call].values;
      for (std::uint32_t index = 0; index < values.size(); ++index) {
        all.push_back({{call, index}, 0, bits_of(values[index])});
        all.back().add(all.back().latest);
      }
    }
    const std::int64_t rounds = seeds_to_nominate(std::ssize(all), entropy_);
    for (std::int64_t round = 1; round < rounds; ++round) {
      auto history = all.begin();
      for (const Drawn& drawn : driver_.draw(reseeded(calls_, round))) {
        for (const double value : drawn.values) {
          (history++)->add(bits_of(value));
        }
      }
    }
    return all;
  }

  /// Pairs each history with the latest equal one before it.
  template <typename Visit>
  static void for_each_equal_pair(const std::vector<History>& all, Visit visit) {
    std::vector<const History*> slots(std::bit_ceil(2 * all.size() + 1));
    for (const History& history : all) {
      std::size_t slot = history.hash % slots.size();
      while (slots[slot] != nullptr && slots[slot]->hash != history.hash) {
        slot = (slot + 1) % slots.size();
      }
      if (slots[slot] != nullptr && history.changes > 0) {
        visit(Candidate{slots[slot]->place, history.place, history.changes});
      }
      slots[slot] = &history;
    }
  }

  /// An offset that the audit chose may fall in what another call reserved: no fault of the
  /// sampler.
  bool were_given_the_same_counters(std::size_t earlier, std::size_t later) const {
    const Drawn& a = first_round_[earlier];
    const Drawn& b = first_round_[later];
    const bool was_set = std::any_of(&calls_[earlier] + 1, &calls_[later] + 1,
                                     [](const Call& call) { return call.state.has_value(); });
    return was_set && a.from.seed == b.from.seed && a.from.offset < b.to.offset &&
           b.from.offset < a.to.offset;
  }

  /// The two calls, and those between them on which the later one's state depends.
  Script calls_of(const Candidate& pair) const {
    Script calls{calls_[pair.earlier.call]};
    calls.front().state = first_round_[pair.earlier.call].from;
    for (std::size_t i = pair.earlier.call + 1; i <= pair.later.call; ++i) {
      if (calls_[i].state) {
        calls.resize(1);
      }
      calls.push_back(calls_[i]);
    }
    return calls;
  }

  std::optional<Counterexample> confirmed(const Candidate& pair, std::size_t pairs) const {
    const Script calls = calls_of(pair);
    const double bits = (log10_tests_ - log10_threshold_) / std::log10(2.0);
    const double most_seeds = std::min(64 + 4 * bits / entropy_, double{kMostSeedsToTest});
    std::vector<double> values;
    while (static_cast<double>(values.size()) < most_seeds) {
      const std::vector<Drawn> drawn =
          driver_.draw(reseeded(calls, kMostSeedsToNominate + std::ssize(values)));
      values.push_back(drawn.front().values[pair.earlier.index]);
      if (bits_of(values.back()) != bits_of(drawn.back().values[pair.later.index])) {
        break;
      }
      const double log10_p = log10_chance_of_order(values) + log10_tests_;
      if (log10_p < log10_threshold_) {
        return Counterexample{calls, evidence(pair, pairs, values.size(), log10_p)};
      }
    }
    return std::nullopt;
  }

  std::string evidence(const Candidate& pair, std::size_t pairs, std::size_t seeds,
                       double log10_p) const {
    const std::int64_t parts = parts_of(calls_.front().dtype);
    const bool in_one = pair.earlier.call == pair.later.call;
    std::string text =
        fmt::format("element {}{} equals element {}{} at each of {} more seeds (p = 10^{:.1f})",
                    pair.later.index / parts, in_one ? "" : " of the last call",
                    pair.earlier.index / parts, in_one ? "" : " of the first", seeds, log10_p);
    return pairs == 1 ? text : fmt::format("{}, and {} more values repeat", text, pairs - 1);
  }

  std::optional<Counterexample> first_confirmed(const Nominees& nominees) const {
    for (const Candidate& pair : nominees.best) {
      if (std::optional<Counterexample> counterexample = confirmed(pair, nominees.count)) {
        return counterexample;
      }
    }
    return std::nullopt;
  }

  Driver& driver_;
  const Script& calls_;
  std::vector<Drawn> first_round_;
  double entropy_;
  double log10_tests_;
  double log10_threshold_;
};

}  // namespace

Twins find_twins(Driver& driver, const Script& calls, double entropy, double threshold) {
  return TwinSearch(driver, calls, entropy, threshold).run();
}

std::int64_t seeds_to_nominate(std::int64_t count, double entropy) {
  // Enough that chance makes a pair in about one search of a hundred. One seed more makes up for
  // the first, at which no history has changed yet.
  const double bits = 2 * std::log2(static_cast<double>(count + 1)) + 6;
  return std::min(1 + static_cast<std::int64_t>(std::ceil(bits / entropy)), kMostSeedsToNominate);
}

double log10_chance_of_order(std::span<const double> values) {
  // The number of orders is a multinomial coefficient, built up here a value at a time.
  std::map<std::uint64_t, double> tally;
  double log10_chance = 0;
  double count = 0;
  for (const double value : values) {
    log10_chance += std::log10(++tally[bits_of(value)] / ++count);
  }
  return log10_chance;
}

double collision_entropy(std::span<const double> values) {
  std::map<std::uint64_t, double> tally;
  double equal_pairs = 1;
  for (const double value : values) {
    equal_pairs += tally[bits_of(value)]++;
  }
  const auto count = static_cast<double>(values.size());
  return std::max(std::log2(count * (count - 1) / 2 / equal_pairs), kLeastEntropy);
}

std::uint64_t unrelated_word(std::uint64_t seed, std::uint64_t index) {
  return philox<std::uint64_t>({index, 0, 0, 1}, {seed, 1})[0];
}

}  // namespace samebits::conformance::live
