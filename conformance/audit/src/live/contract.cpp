// What a call owes its caller, whatever the values: to write its elements and nothing else, to move
// its generator and no other, and to depend on that generator and nothing else.

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <utility>

#include "elements.hpp"
#include "live/probes.hpp"
#include "live/twins.hpp"

namespace samebits::conformance::live {
namespace {

/// Above any tile, so that a sampler that reserves only whole tiles still moves its generator.
constexpr std::int64_t kManyTiles = 33001;

Shows stray_writes(Examination& exam) {
  return [&](const Script& calls) -> Proof {
    const std::size_t stray = exam.driver().draw(calls.front()).stray_bytes;
    return stray == 0 ? Proof{} : fmt::format("it writes {} bytes outside its elements", stray);
  };
}

Shows unwritten_elements(Examination& exam) {
  return [&](const Script& calls) -> Proof {
    const Drawn first = exam.driver().draw(calls.front());
    const Drawn second = exam.driver().draw(calls.front(), Prefill::other);
    for (std::size_t i = 0; i < first.values.size(); ++i) {
      if (is_filled_with(first, i, Output::kPoison) && is_filled_with(second, i, kOtherPrefill)) {
        return fmt::format("element {} is never written", i / parts_of(exam.dtype()));
      }
    }
    return std::nullopt;
  };
}

struct Writes {
  bool are_within_bounds = true;
  bool are_complete = true;
};

Writes check_writes(Examination& exam, const Script& calls) {
  Writes writes;
  for (Call call : calls) {
    call.state = State{exam.fresh_seed(), 0};
    const bool strays = exam.check(Cause::out_of_bounds, {call}, stray_writes(exam));
    // Strides that are ignored leave gaps too, by the same fault.
    const bool has_gaps = strays && !call.strides.empty()
                              ? unwritten_elements(exam)({call}).has_value()
                              : exam.check(Cause::unwritten, {call}, unwritten_elements(exam));
    writes.are_within_bounds &= !strays;
    writes.are_complete &= !has_gaps;
  }
  return writes;
}

/// Configurations with equal values may still differ in what else they write.
Script under_each_configuration(const Examination& exam, const Script& calls) {
  Script all = calls;
  for (const std::string& configuration : exam.traits().configurations) {
    for (Call call : calls) {
      if (std::exchange(call.configuration, configuration) != configuration) {
        all.push_back(call);
      }
    }
  }
  return all;
}

Proof difference(const Drawn& first, const Drawn& second, DType dtype) {
  const auto differs = std::ranges::mismatch(first.bytes, second.bytes).in1;
  if (differs != first.bytes.end()) {
    const auto index = static_cast<std::int64_t>((differs - first.bytes.begin()) / size_of(dtype));
    const auto shown = [&](const Drawn& drawn) {
      return element_at({drawn.bytes.data(), dtype, {index + 1}}, index).decimal;
    };
    return fmt::format("from one state, element {} is {} and then {}", index, shown(first),
                       shown(second));
  }
  if (first.to != second.to) {
    return fmt::format("from one state, it leaves the offset at {} and then at {}", first.to.offset,
                       second.to.offset);
  }
  return std::nullopt;
}

/// Tests whether two calls with the same state and size give different results.
Shows two_results(Examination& exam) {
  return [&](const Script& calls) -> Proof {
    if (calls.size() != 2 || calls[0].shape != calls[1].shape) {
      return std::nullopt;
    }
    const Drawn first = exam.driver().draw(calls[0]);
    return difference(first, exam.driver().draw(calls[1], Prefill::other), exam.dtype());
  };
}

Script calls_to_repeat(Examination& exam) {
  Script calls = awkward_layouts(exam);
  for (const std::int64_t count : {1, 3, 6, 257, 1000, 4099}) {
    calls.push_back(exam.call({count}));
  }
  calls.push_back(exam.call({exam.sample_size() / 8 + 7}));
  for (Call& call : calls) {
    call.state = State{exam.fresh_seed(), 4 * static_cast<std::uint64_t>(call.shape.back() % 5)};
  }
  // These are the seeds that get taken to mean "no seed".
  calls.push_back(exam.call({257}, State{0, 0}));
  calls.push_back(exam.call({257}, State{UINT64_MAX, 0}));
  return calls;
}

void check_repetition(Examination& exam, const Script& calls, const std::string& configuration) {
  const std::vector<Drawn> first = exam.driver().draw(calls);
  // Backwards, so that each call follows another than it did before.
  for (std::size_t i = calls.size(); i-- > 0 && !exam.found(Cause::not_reproducible);) {
    Call again = calls[i];
    again.configuration = configuration;
    const Drawn second = exam.driver().draw(again, Prefill::other);
    if (const Proof evidence = difference(first[i], second, exam.dtype())) {
      if (!exam.check(Cause::unwritten, {again}, unwritten_elements(exam))) {
        exam.report(Cause::not_reproducible, {{calls[i], again}, *evidence}, two_results(exam));
      }
    }
  }
}

std::string relation_of(std::uint64_t first, std::uint64_t second) {
  const std::uint64_t changed = first ^ second;
  if (std::has_single_bit(changed)) {
    return fmt::format("that differ in bit {}", std::countr_zero(changed));
  }
  return first + second == 0 ? "that differ in sign" : "that differ";
}

/// Tests whether two calls that differ in their seeds alone give one result.
Shows one_result(Examination& exam, double threshold) {
  return [&exam, threshold](const Script& calls) -> Proof {
    if (calls.size() != 2) {
      return std::nullopt;
    }
    const std::vector<Drawn> drawn = exam.driver().draw(calls);
    const double log10_p = exam.log10_chance_of_equal(drawn[0].values);
    if (drawn[0].bytes != drawn[1].bytes || log10_p >= std::log10(threshold)) {
      return std::nullopt;
    }
    return fmt::format("seeds {} give the same values (p = 10^{:.1f})",
                       relation_of(calls[0].state->seed, calls[1].state->seed), log10_p);
  };
}

Shows misuse(Examination& exam) {
  return [&](const Script& calls) -> Proof {
    const auto& default_state = exam.traits().default_generator;
    const State before = default_state ? default_state() : State{};
    const Drawn drawn = exam.driver().draw(calls.front());
    if (default_state && default_state() != before) {
      return "it is given a private generator and moves the default one";
    }
    // A law with one value needs no random words.
    return drawn.to == drawn.from && exam.varies() ? Proof{"it does not advance its generator"}
                                                   : std::nullopt;
  };
}

/// `base`, its negative, and each seed one bit from it.
void check_seeds_around(Examination& exam, std::uint64_t base) {
  std::vector<std::uint64_t> seeds{base};
  for (int bit = 0; bit < 64; ++bit) {
    seeds.push_back(base ^ std::uint64_t{1} << bit);
  }
  if (std::ranges::find(seeds, -base) == seeds.end()) {
    seeds.push_back(-base);
  }
  const auto pairs = static_cast<double>(seeds.size() * seeds.size()) / 2;
  const Shows shows = one_result(exam, exam.next_threshold() / pairs);
  std::map<std::string, Call> seen;
  for (const std::uint64_t seed : seeds) {
    const Call call = exam.call({exam.telling_count()}, State{seed, 0});
    const std::vector<std::byte> bytes = exam.driver().draw(call).bytes;
    const auto [earlier, is_new] =
        seen.emplace(std::string(reinterpret_cast<const char*>(bytes.data()), bytes.size()), call);
    if (!is_new && exam.check(Cause::seed_ignored, {earlier->second, call}, shows)) {
      return;
    }
  }
}

}  // namespace

void probe_bounds(Examination& exam) {
  exam.driver().use_wide_guards(true);
  const auto writes_of = [&](const Script& calls) {
    return check_writes(exam, under_each_configuration(exam, calls));
  };
  Script packed;
  for (const std::int64_t count : {1, 2, 3, 5, 31, 257, 1025, 4099}) {
    packed.push_back(exam.call({count}));
  }
  Script strided;
  std::ranges::partition_copy(awkward_layouts(exam), std::back_inserter(packed),
                              std::back_inserter(strided),
                              [](const Call& call) { return call.strides.empty(); });
  Writes writes = writes_of(packed);
  exam.writes_all = writes.are_complete;
  exam.unless_refused("empty outputs", [&] {
    writes.are_within_bounds &= writes_of({exam.call({0})}).are_within_bounds;
  });
  exam.takes_strides = false;
  exam.unless_refused("strided outputs",
                      [&] { exam.takes_strides = writes_of(strided).are_complete; });
  exam.driver().use_wide_guards(!writes.are_within_bounds ||
                                (exam.takes_strides && exam.found(Cause::out_of_bounds)));
}

void report_stray_writes(Examination& exam) {
  if (exam.driver().strayed()) {
    exam.driver().use_wide_guards(true);
    const Counterexample counterexample{{*exam.driver().strayed()},
                                        "it writes outside its elements"};
    exam.report(Cause::out_of_bounds, counterexample, stray_writes(exam));
  }
}

void probe_generator(Examination& exam) {
  exam.check(Cause::seed_ignored, {exam.call({kManyTiles}, State{exam.fresh_seed(), 0})},
             misuse(exam));
}

void probe_reproducibility(Examination& exam) {
  // A sampler that draws from another generator is bound to give other values the second time.
  if (exam.found(Cause::seed_ignored)) {
    const Call call = exam.call({exam.telling_count()}, State{exam.fresh_seed(), 0});
    if (two_results(exam)({call, call})) {
      return;
    }
  }
  const Script calls = calls_to_repeat(exam);
  check_repetition(exam, calls, calls.front().configuration);
  for (const std::string& configuration : exam.traits().configurations) {
    if (configuration != calls.front().configuration) {
      check_repetition(exam, calls, configuration);
    }
  }
}

void probe_seeds(Examination& exam) {
  // A large seed loses its low bits on a way through a double.
  for (const std::uint64_t base : {std::uint64_t{0}, exam.fresh_seed() | std::uint64_t{1} << 62}) {
    if (!exam.found(Cause::seed_ignored)) {
      check_seeds_around(exam, base);
    }
  }
}

void probe_contract_of(Examination& exam, const Script& calls) {
  const std::vector<Drawn> drawn = exam.driver().draw(calls);
  Script drawing;
  for (std::size_t i = 0; i < calls.size(); ++i) {
    Call call = calls[i];
    call.state = drawn[i].from;
    exam.check(Cause::out_of_bounds, {call}, stray_writes(exam));
    exam.writes_all &= !exam.check(Cause::unwritten, {call}, unwritten_elements(exam));
    if (!drawn[i].values.empty()) {
      drawing.push_back(call);
    }
    if (drawn[i].out_of_range) {
      exam.report(Cause::out_of_range, {{call}, drawn[i].out_of_range->sentence},
                  [](const Script&) { return std::nullopt; });
    }
  }
  // A reservation that is too small can round to nothing, and is an overlap all the same.
  if (exam.writes_all && calls.size() > 1 && !calls[1].state && drawn[0].to == drawn[0].from) {
    probe_reuse_in(exam, calls);
    if (exam.found(Cause::stream_overlap)) {
      return;
    }
  }
  for (const Call& call : drawing) {
    exam.check(Cause::seed_ignored, {call}, misuse(exam));
  }
  if (calls.size() != 2 || !calls[1].state) {
    return;
  }
  if (calls[0].state == calls[1].state) {
    exam.check(Cause::not_reproducible, calls, two_results(exam));
  } else if (calls[0].state->seed != calls[1].state->seed) {
    exam.check(Cause::seed_ignored, calls, one_result(exam, exam.next_threshold()));
  }
}

}  // namespace samebits::conformance::live
