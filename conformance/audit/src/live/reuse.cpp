// Random words that are used twice: in one call, in two calls, or under two seeds.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <set>

#include "live/probes.hpp"
#include "live/twins.hpp"

namespace samebits::conformance::live {
namespace {

/// Twins in one call are repeats. Those in two calls are `between_calls`, if that is to be
/// reported.
void check_for_twins(Examination& exam, const Script& calls, std::optional<Cause> between_calls) {
  if (exam.is_sparse()) {
    exam.driver().draw(calls);  // Their range and their bounds are still checked.
    exam.note("single shared elements went unchecked: the values hardly vary");
    return;
  }
  const double threshold = exam.next_threshold();
  const auto find = [&](const Script& some) {
    return find_twins(exam.driver(), some, exam.entropy(), threshold);
  };
  const auto shows = [&](std::optional<Counterexample> Twins::* kind) {
    return [&, kind](const Script& some) {
      const std::optional<Counterexample> counterexample = find(some).*kind;
      return counterexample ? Proof{counterexample->evidence} : std::nullopt;
    };
  };
  const Twins twins = find(calls);
  if (twins.in_one_call) {
    exam.report(Cause::repeats, *twins.in_one_call, shows(&Twins::in_one_call));
  }
  if (twins.in_two_calls && between_calls) {
    exam.report(*between_calls, *twins.in_two_calls, shows(&Twins::in_two_calls));
  }
}

/// Calls from a generator that stands still are bound to overlap.
std::optional<Cause> overlap_unless_explained(Examination& exam) {
  const Drawn drawn = exam.driver().draw(exam.call({4099}, State{exam.fresh_seed(), 0}));
  const bool is_explained = exam.found(Cause::seed_ignored) && drawn.to == drawn.from;
  return is_explained ? std::nullopt : std::optional{Cause::stream_overlap};
}

/// As many as can be drawn, at all the seeds that it takes, within the sample's size.
std::vector<std::int64_t> affordable_counts(const Examination& exam) {
  for (std::int64_t top = exam.sample_size() / 64;; top /= 2) {
    std::vector<std::int64_t> counts = awkward_counts(top);
    const std::int64_t sum = std::reduce(counts.begin(), counts.end());
    if (top <= 512 || sum * seeds_to_nominate(sum, exam.entropy()) <= exam.sample_size()) {
      return counts;
    }
  }
}

}  // namespace

std::vector<std::int64_t> awkward_counts(std::int64_t top) {
  std::vector<std::int64_t> counts(18);
  std::iota(counts.begin(), counts.end(), 1);
  for (std::int64_t power = 32; power <= top; power *= 2) {
    // The first is in the middle of a tile, and odd; the last is even but no multiple of 4.
    counts.insert(counts.end(), {power / 4 * 3 + 1, power - 1, power, power + 1, power + 2});
  }
  return counts;
}

Script awkward_layouts(const Examination& exam) {
  Script calls{exam.call({4, 5}), exam.call({3, 2, 7}), exam.call({17, 33}), exam.call({2, 515})};
  if (exam.takes_strides) {
    calls.push_back(exam.call({8, 4}, {}, {8, 2}));
    calls.push_back(exam.call({301}, {}, {3}));
    calls.push_back(exam.call({5, 7}, {}, {9, 1}));
    calls.push_back(exam.call({6, 5}, {}, {1, 6}));
    calls.push_back(exam.call({3, 4, 5}, {}, {1, 24, 4}));
  }
  return calls;
}

void probe_successive_calls(Examination& exam) {
  Script calls;
  for (const std::int64_t count : affordable_counts(exam)) {
    calls.push_back(exam.call({count}));
  }
  std::ranges::copy(awkward_layouts(exam), std::back_inserter(calls));
  calls.push_back(exam.call({64}));
  calls.front().state = State{exam.fresh_seed(), 0};
  check_for_twins(exam, calls, overlap_unless_explained(exam));
}

void probe_counter_wrap(Examination& exam) {
  if (exam.found(Cause::stream_overlap)) {
    return;
  }
  const std::optional<Cause> cause = overlap_unless_explained(exam);
  // Where a counter of 16 or 32 bits wraps, if it counts blocks or words, and where a float32 or a
  // float64 stops telling offsets apart. The first call crosses that place and the second starts
  // beyond it; either may land on the start of the stream.
  for (const int bits : {16, 18, 24, 28, 31, 32, 34, 48, 58}) {
    const std::uint64_t seed = exam.fresh_seed();
    const Script calls{exam.call({256}, State{seed, 0}), exam.call({256}),
                       exam.call({64}, State{seed, (std::uint64_t{1} << bits) - 4}),
                       exam.call({64}), exam.call({64})};
    const auto probe = [&] { check_for_twins(exam, calls, cause); };
    const auto refusal = exam.unless_refused(fmt::format("offsets from 2^{} on", bits), probe);
    if (refusal || exam.found(Cause::stream_overlap)) {
      return;
    }
  }
}

void probe_shared_streams(Examination& exam) {
  // A seed that is added to the counter, or to the offset, only shifts the stream.
  constexpr std::uint64_t kHigh = std::uint64_t{1} << 32;
  const std::uint64_t seed = exam.fresh_seed();
  Script calls{exam.call({64}, State{seed, 4})};
  // Seeds that give the very same stream are another fault, which is known by now.
  std::set<std::vector<std::byte>> streams;
  const auto is_new = [&](std::uint64_t other) {
    const Call call = exam.call({exam.telling_count()}, State{other, 0});
    return !exam.found(Cause::seed_ignored) ||
           streams.insert(exam.driver().draw(call).bytes).second;
  };
  is_new(seed);
  for (const std::uint64_t step : std::to_array<std::uint64_t>({1, 2, 4, 5, kHigh, kHigh + 1})) {
    if (is_new(seed + step)) {
      calls.push_back(exam.call({64}, State{seed + step, 0}));
    }
  }
  check_for_twins(exam, calls, Cause::correlated);
}

void probe_reuse_in(Examination& exam, const Script& calls) {
  const bool has_one_seed = std::ranges::all_of(calls, [&](const Call& call) {
    return !call.state || call.state->seed == calls.front().state->seed;
  });
  check_for_twins(exam, calls, has_one_seed ? Cause::stream_overlap : Cause::correlated);
}

}  // namespace samebits::conformance::live
