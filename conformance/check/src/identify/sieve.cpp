#include "identify/sieve.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "diagnosis/candidates.hpp"
#include "samebits/detail/philox_columns.hpp"

namespace samebits::conformance::inference {
namespace {

using detail::high_half;
using detail::low_half;

/// The vector form takes so many at a time, and leaves the rest to the scalar one.
constexpr std::size_t kWholeVectors = 16;

}  // namespace

/// Guesses, by their numbers in the batch, with Philox's operands and results.
struct alignas(64) Sieve::Columns {
  using Column = std::array<std::uint32_t, kBatch>;

  std::array<Column, 6> operands{};
  std::array<Column, 4> words{};
  Column guesses{};
  std::size_t count = kBatch;

  Columns() { std::iota(guesses.begin(), guesses.end(), 0U); }

  void set(std::size_t column, std::uint32_t word) {
    std::fill_n(operands[column].begin(), count, word);
  }

  void run_philox(int rounds, Target target) {
    const auto& in = operands;
    detail::philox_columns(
        {in[0].data(), in[1].data(), in[2].data(), in[3].data(), in[4].data(), in[5].data()},
        {words[0].data(), words[1].data(), words[2].data(), words[3].data()},
        (count + kWholeVectors - 1) / kWholeVectors * kWholeVectors, rounds, target);
  }

  /// `left` may be these.
  template <typename Predicate>
  void keep_in(Columns& left, Predicate passes) const {
    std::size_t kept = 0;
    for (std::size_t i = 0, end = count; i < end; ++i) {
      left.guesses[kept] = guesses[i];
      kept += passes(i);
    }
    left.count = kept;
  }
};

bool Sieve::suits(const Recipe& stream) {
  return model_of(stream).formula.variate.shape != Shape::opaque &&
         offsets_per_counter(stream) != 0 &&
         detail::block_plan_of(stream).seed == word_of(stream, "seed");
}

Sieve::Sieve(Recipe stream, const Formula& formula, const std::vector<Clue>& clues)
    : stream_(std::move(stream)),
      formula_(formula),
      own_offset_(word_of(stream_, "offset")),
      slides_(stream_.traits().system == System::curand),
      offset_step_(slides_ ? 1 : offsets_per_counter(stream_)) {
  const auto range = static_cast<double>(formula.variate.range);
  for (unsigned output = 0; output < 4 && range == 0; ++output) {
    cells_.emplace_back(formula, output);
  }
  for (const Clue& clue : clues) {
    Test& test = tests_.emplace_back(
        Test{clue, call_of(stream_, clue.value.element, clue.value.part),
             cells_.empty() ? 1 / range : cells_.front().chance_of(clue.variate)});
    for (std::size_t output = 0; output < cells_.size(); ++output) {
      if (slides_ || output == clue.value.draw.output) {
        test.meets[output] = cells_[output].that_meet(clue.variate);
      }
    }
    // A value that no cell gives is not this stream's.
    bits_ += test.chance > 0 ? -std::log2(test.chance) : -kUnbounded;
  }
  std::ranges::stable_sort(tests_, {}, &Test::chance);
}

PhiloxCall Sieve::call_at(const Test& test, std::uint64_t offset) const {
  const Observation& value = test.clue.value;
  if (slides_) {
    const detail::Layout& layout = detail::block_plan_of(stream_).pieces.front().layout;
    const std::uint64_t block = (layout.skip + value.element + offset - own_offset_) / 4;
    const std::uint64_t step = layout.offset + block / layout.lanes;
    return {{low_half(step), high_half(step), low_half(block % layout.lanes), 0},
            {},
            static_cast<unsigned>((value.element + offset) % 4)};
  }
  PhiloxCall call = test.call;
  call.counter[0] += low_half((offset - own_offset_) / offset_step_);
  return call;
}

void Sieve::keep_passing(const Test& test, unsigned output, Columns& columns, Columns& left,
                         Target target) const {
  columns.run_philox(detail::block_plan_of(stream_).rounds, target);
  const auto& words = columns.words;
  if (!cells_.empty()) {
    const Cells& cells = cells_[output];
    const std::uint32_t* const first = words[cells.words()[0]].data();
    const std::uint32_t* const second = words[cells.words()[1]].data();
    const std::uint8_t* const meets = test.meets[output].data();
    columns.keep_in(left, [=, cell_of = cells.indexer()](std::size_t i) {
      return meets[cell_of(first[i], second[i])];
    });
    return;
  }
  const Variate& variate = formula_.variate;
  const std::uint64_t residue = std::llround(test.clue.value.value.low) - variate.low;
  const unsigned word = word_of_uniform(variate, output, 0);
  if (variate.stride == 1 && variate.range <= UINT32_MAX) {
    columns.keep_in(left, [&, range = low_half(variate.range)](std::size_t i) {
      return words[word][i] % range == residue;
    });
  } else {
    columns.keep_in(left, [&](std::size_t i) {
      return variate.conversion.integer(words[word][i], words[(word + 1) % 4][i]) % variate.range ==
             residue;
    });
  }
}

/// `all` has the whole batch's operands for the first test, and keeps them, since most serve the
/// next batch too. `fill(left, n)` sets those of test n, and returns which output its value is.
template <typename Fill>
std::span<const std::uint32_t> Sieve::sift(Columns& all, unsigned output, Columns& left, Fill fill,
                                           Target target) const {
  keep_passing(tests_.front(), output, all, left, target);
  for (std::size_t n = 1; n < tests_.size() && left.count > 0; ++n) {
    keep_passing(tests_[n], fill(left, n), left, left, target);
  }
  return std::span(left.guesses).first(left.count);
}

bool Sieve::fits(SeedAndOffset guess) const {
  return std::ranges::all_of(tests_, [&](const Test& test) {
    PhiloxCall call = call_at(test, guess.offset);
    call.key = {low_half(guess.seed), high_half(guess.seed)};
    return variate_of(formula_, draw_of(call), 0).overlaps(test.clue.variate);
  });
}

std::vector<SeedAndOffset> Sieve::sift_seeds(std::uint64_t first, std::uint64_t last,
                                             Target target) const {
  std::vector<PhiloxCall> calls;
  calls.reserve(tests_.size());
  for (const Test& test : tests_) {
    calls.push_back(call_at(test, own_offset_));
  }
  const auto fill_keys = [&](Columns& columns) {
    std::transform(columns.guesses.begin(), columns.guesses.begin() + columns.count,
                   columns.operands[4].begin(),
                   [low = low_half(first)](std::uint32_t guess) { return low + guess; });
  };
  const auto fill = [&](Columns& columns, std::size_t n) {
    for (std::size_t word = 0; word < 4; ++word) {
      columns.set(word, calls[n].counter[word]);
    }
    fill_keys(columns);
    return calls[n].output;
  };
  std::vector<Columns> columns(2);
  const unsigned output = fill(columns[0], 0);
  std::vector<SeedAndOffset> found;
  for (; first < last; first += kBatch) {
    fill_keys(columns[0]);
    for (const std::uint32_t guess : sift(columns[0], output, columns[1], fill, target)) {
      if (fits({first + guess, own_offset_})) {
        found.push_back({first + guess, own_offset_});
      }
    }
  }
  return found;
}

std::vector<SeedAndOffset> Sieve::sift_offsets(std::span<const std::uint64_t> seeds,
                                               std::uint64_t batch, Target target) const {
  // Where the offset counts values, a batch takes every fourth, which leaves each output the same.
  const std::uint64_t start =
      slides_ ? batch / 4 * 4 * kBatch + batch % 4 : batch * kBatch * offset_step_;
  const auto offset_of = [&](std::uint32_t guess) {
    return own_offset_ + start + guess * (slides_ ? 4 : offset_step_);
  };
  std::uint64_t seed = 0;
  const auto fill_keys = [&](Columns& columns) {
    columns.set(4, low_half(seed));
    columns.set(5, high_half(seed));
  };
  // Each test's calls are made once, when a seed first gets that far.
  std::vector<std::vector<Block<std::uint32_t>>> counters(tests_.size());
  std::vector<unsigned> outputs(tests_.size());
  const auto fill = [&](Columns& columns, std::size_t n) {
    for (std::uint32_t guess = 0; counters[n].size() < kBatch; ++guess) {
      const PhiloxCall call = call_at(tests_[n], offset_of(guess));
      counters[n].push_back(call.counter);
      outputs[n] = call.output;
    }
    for (std::size_t i = 0; i < columns.count; ++i) {
      const Block<std::uint32_t>& counter = counters[n][columns.guesses[i]];
      for (std::size_t word = 0; word < 4; ++word) {
        columns.operands[word][i] = counter[word];
      }
    }
    fill_keys(columns);
    return outputs[n];
  };
  std::vector<Columns> columns(2);
  const unsigned output = fill(columns[0], 0);
  std::vector<SeedAndOffset> found;
  for (const std::uint64_t next : seeds) {
    seed = next;
    fill_keys(columns[0]);
    for (const std::uint32_t guess : sift(columns[0], output, columns[1], fill, target)) {
      if (fits({seed, offset_of(guess)})) {
        found.push_back({seed, offset_of(guess)});
      }
    }
  }
  return found;
}

}  // namespace samebits::conformance::inference
