// Each element of a call, taken across seeds, must have the law of the others.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "live/probes.hpp"
#include "sample/tests.hpp"

namespace samebits::conformance::live {
namespace {

/// Even and odd, whole tiles and partial ones, and last a call of many tiles.
constexpr std::array<std::int64_t, 8> kCounts{10, 33, 100, 256, 1001, 1026, 4096, 20002};
/// An element that is stuck, or keeps to one half of its law, shows in so many bits' worth of
/// seeds.
constexpr double kBitsOfSeeds = 72;
constexpr std::int64_t kMostSeeds = 1024;
constexpr std::size_t kFewestCalls = 8;

Shows odd_position(Examination& exam, double threshold) {
  return [&exam, threshold](const Script& calls) -> Proof {
    const std::vector<Drawn> drawn = exam.driver().draw_for_tests(calls);
    const std::size_t count = drawn.front().values.size();
    if (calls.size() < kFewestCalls || count < 2 || count > kLongestPeriod) {
      return std::nullopt;
    }
    PositionCounts counts(exam.model(), {by_index(count)});
    for (const Drawn& each : drawn) {
      if (each.values.size() == count) {
        counts.add(each.values, 0, count);
      }
    }
    const OddPlace odd = counts.oddest(1, exam.hypothesis().precision().slack_of_one);
    if (odd.p.value >= threshold) {
      return std::nullopt;
    }
    return fmt::format("{}{} (p = 10^{:.1f})", exam.subject().law.each ? "as quantiles: " : "",
                       describe(odd, exam.hypothesis()), odd.p.log10);
  };
}

/// Calls whose seeds give related values are no sample of anything.
bool are_seeds_independent(const Examination& exam) {
  return !exam.found(Cause::seed_ignored) && !exam.found(Cause::correlated);
}

}  // namespace

void probe_positions(Examination& exam) {
  const Shows shows = odd_position(exam, exam.next_threshold() / kCounts.size());
  // The commonest value is no likelier than the root of the chance of a collision, and for a mask
  // about as likely as that says.
  const auto seeds = std::min(
      static_cast<std::int64_t>(kBitsOfSeeds / std::min(exam.entropy() / 2, 0.75)), kMostSeeds);
  for (const std::int64_t count : kCounts) {
    if (!are_seeds_independent(exam) || exam.found(Cause::wrong_distribution) ||
        count * seeds > exam.sample_size() * (exam.subject().law.each ? 1 : 2)) {
      return;
    }
    Script calls;
    for (std::int64_t n = 0; n < seeds; ++n) {
      calls.push_back(exam.call({count}, State{exam.fresh_seed(), 0}));
    }
    exam.check(Cause::wrong_distribution, calls, shows, Effort::rough);
  }
}

void probe_positions_in(Examination& exam, const Script& calls) {
  const auto has_own_seed = [&](const Call& call) {
    return call.state && call.state->seed != calls.front().state->seed;
  };
  if (std::all_of(calls.begin() + 1, calls.end(), has_own_seed) && are_seeds_independent(exam)) {
    exam.check(Cause::wrong_distribution, calls, odd_position(exam, exam.next_threshold()),
               Effort::rough);
  }
}

}  // namespace samebits::conformance::live
