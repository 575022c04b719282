// Values that the law does not have: in any call that a probe made, and at the few states where
// Philox gives a word that no sample would meet.

#include <fmt/format.h>

#include "live/edge_states.hpp"
#include "live/probes.hpp"

namespace samebits::conformance::live {
namespace {

/// Enough for a block at each of the four counters from a multiple of 4.
constexpr std::int64_t kEdgeCall = 16;
constexpr std::uint64_t kSeedsToTry = 2048;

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

}  // namespace

void probe_range(Examination& exam) {
  // The offset counts blocks, as FlagGems' does, or words, as PyTorch's does.
  for (const std::uint64_t per_block : {1, 4}) {
    exam.unless_refused("Philox's edge words", [&] {
      for (const EdgeState& edge : kEdgeStates) {
        const State state{edge.seed, edge.counter * per_block / 4 * 4};
        exam.driver().draw(Script{exam.call({kEdgeCall}, state)});
      }
    });
  }
  if (const Law& law = exam.subject().law; !law.forbidden.empty()) {
    // A uniform of 24 bits then reaches its end four times over.
    const std::int64_t calls = law.each ? 0 : 64;
    for (std::int64_t n = 0; n < calls && !exam.driver().left_range(); ++n) {
      exam.driver().draw(exam.call({exam.sample_size()}, State{exam.fresh_seed(), 0}));
    }
    exam.note(fmt::format("a forbidden value that is rarer than 1 in {} may have been missed",
                          std::max<std::int64_t>(calls * 2, 1) * exam.sample_size() / 8));
  }
  if (exam.driver().left_range() && !exam.found(Cause::out_of_range)) {
    report(exam, *exam.driver().left_range());
  }
  if (const std::string& note = exam.driver().note_on_ends(); !note.empty()) {
    exam.note(note);
  }
}

}  // namespace samebits::conformance::live
