// Values that the law does not have: in any call that a probe made, and at the few states where
// Philox gives a word that no sample would meet.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "live/edge_states.hpp"
#include "live/probes.hpp"

namespace samebits::conformance::live {
namespace {

/// Enough for a block at each of the four counters from a multiple of 4.
constexpr std::int64_t kEdgeCall = 16;
constexpr std::uint64_t kSeedsToTry = 2048;
/// One of the edge states' values has a chance of 1 in 500 to come this near a landmark, and two of
/// 1 in 150 to come within the second.
constexpr double kAtLandmark = 0x1p-18;
constexpr double kNearLandmark = 0x1p-12;
/// In 64 samples of this size, a uniform of 24 bits reaches its end four times.
constexpr std::int64_t kTellingSample = std::int64_t{1} << 20;
constexpr std::int64_t kSweptSamples = 64;
/// It stays in the cache.
constexpr std::int64_t kSweptCall = std::int64_t{1} << 15;

Shows value_out_of_range(Examination& exam) {
  return [&](const Script& calls) -> Proof {
    const std::optional<Objection> found = exam.driver().draw(calls).front().out_of_range;
    return found ? Proof{found->sentence} : std::nullopt;
  };
}

/// Short calls that may give the element at `index` of `call` again, or another like it.
Script short_calls(const Examination& exam, const Call& call, std::uint64_t index) {
  Script calls;
  // An element takes from a quarter of a unit of offset, as one word of a block, to four.
  for (const std::uint64_t quarters : {1, 2, 4, 8, 16}) {
    const std::uint64_t offset = call.state->offset + index * quarters / 16 * 4;
    calls.push_back(exam.call({kEdgeCall}, State{call.state->seed, offset}));
  }
  for (std::uint64_t seed = 0; seed < kSeedsToTry; ++seed) {
    calls.push_back(exam.call({kEdgeCall}, State{seed, 0}));
  }
  return calls;
}

void report(Examination& exam, const Call& call) {
  const Shows shows = value_out_of_range(exam);
  const std::optional<Objection> found = exam.driver().draw(call).out_of_range;
  if (found && element_count(call.shape) > kEdgeCall) {
    exam.unless_refused("other offsets", [&] {
      for (const Call& shorter : short_calls(exam, call, found->element)) {
        if (exam.check(Cause::out_of_range, {shorter}, shows)) {
          return;
        }
      }
    });
  }
  exam.report(Cause::out_of_range,
              {{call}, found ? found->sentence : "it once gave a value out of range"}, shows);
}

std::vector<double> draw_edge_words(Examination& exam) {
  std::vector<double> values;
  // The offset counts blocks, as FlagGems' does, or words, as PyTorch's does.
  for (const std::uint64_t per_block : {1, 4}) {
    exam.unless_refused("Philox's edge words", [&] {
      for (const EdgeState& edge : kEdgeStates) {
        const State state{edge.seed, edge.counter * per_block / 4 * 4};
        const Drawn drawn = exam.driver().draw(Script{exam.call({kEdgeCall}, state)}).front();
        values.insert(values.end(), drawn.values.begin(), drawn.values.end());
      }
    });
  }
  return values;
}

/// Whether the edge words got to the sampler. They give landmarks of the law: its ends, or the
/// median where Box-Muller's radius is 0.
bool show_edge_words(const Examination& exam, std::span<const double> values) {
  const stats::Distribution& law = exam.subject().law.distribution;
  std::vector<double> distances{1, 1};
  for (const double value : values) {
    if (std::isfinite(value)) {
      const auto [low, high] = stats::rounding_to(value, exam.hypothesis().precision().format);
      const double below = stats::probability_below(law, low);
      const double up_to = stats::probability_at_most(law, high);
      distances.push_back(std::min({up_to, 1 - below, std::max(0.5 - below, up_to - 0.5)}));
    }
  }
  std::ranges::sort(distances);
  return distances[0] < kAtLandmark || distances[1] < kNearLandmark;
}

/// Whether only a long sample could show a logarithm of 0. A float64 is seldom made from 24 bits,
/// and a narrower format costs too much to check in every value.
bool needs_sweep(const Examination& exam, std::span<const double> edge_values) {
  const Law& law = exam.subject().law;
  return !law.each && stats::has_pole(law.distribution) && !exam.has_wrong_law &&
         exam.dtype() != DType::float64 && exam.subject().options.format.empty() &&
         exam.sample_size() >= kTellingSample && !exam.traits().uses_philox &&
         !show_edge_words(exam, edge_values);
}

/// Draws until a value is out of range.
void sweep(Examination& exam, std::int64_t values) {
  const std::int64_t size = std::min(exam.sample_size(), kSweptCall);
  for (; values > 0 && !exam.driver().left_range(); values -= size) {
    exam.driver().draw(exam.call({size}, State{exam.fresh_seed(), 0}));
  }
}

}  // namespace

void probe_range(Examination& exam) {
  const Law& law = exam.subject().law;
  const std::vector<double> edge_values = draw_edge_words(exam);
  if (!law.forbidden.empty()) {
    const std::int64_t samples = law.each ? 0 : kSweptSamples;
    sweep(exam, samples * exam.sample_size());
    exam.note(fmt::format("a forbidden value that is rarer than 1 in {} may have been missed",
                          std::max<std::int64_t>(samples * 2, 1) * exam.sample_size() / 8));
  } else if (needs_sweep(exam, edge_values)) {
    sweep(exam, kSweptSamples * kTellingSample);
  }
  if (exam.driver().left_range() && !exam.found(Cause::out_of_range)) {
    report(exam, *exam.driver().left_range());
  }
  if (const std::string& note = exam.driver().note_on_ends(); !note.empty()) {
    exam.note(note);
  }
}

}  // namespace samebits::conformance::live
