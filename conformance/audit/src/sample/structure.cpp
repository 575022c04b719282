// The tests of places, of triples and of integers' bits.

#include "samebits/stats/detail/structure.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "sample/tests.hpp"

namespace samebits::conformance {

std::string describe(const OddPlace& odd, const NullHypothesis& hypothesis) {
  const auto shown = [&](double x) {
    return fmt::format("{:.{}g}", x + hypothesis.origin(),
                       stats::is_discrete(hypothesis.law().distribution) ? 20 : 4);
  };
  std::string range = fmt::format("in [{}, {})", shown(odd.low), shown(odd.high));
  if (std::isinf(odd.low) || std::isinf(odd.high)) {
    range = std::isinf(odd.low) ? "below " + shown(odd.high) : "at or above " + shown(odd.low);
  }
  return fmt::format("{}, {} of {} values are {}, as {:.3g}% of all are", odd.where, odd.count,
                     odd.values, range, 100 * odd.share);
}

Finding judge_position(const TestContext& context, double weight) {
  const OddPlace odd =
      context.observed.positions.oddest(weight, context.expected.precision().slack_of_one);
  const double values = std::max(static_cast<double>(odd.values), 1.0);
  return {odd.p, describe(odd, context.expected),
          std::abs(static_cast<double>(odd.count) / values - odd.share)};
}

Finding judge_triples(const TestContext& context, std::span<const double> values) {
  const stats::TriplesResult triples = stats::test_triples(values, context.expected.model());
  return {triples.p,
          fmt::format("two values tell {:.2g} bits of which of {} cells the next lies in, as when "
                      "each is a linear function of those before",
                      triples.bits, triples.cells),
          triples.bits};
}

Finding judge_balance(const TestContext& context) {
  const stats::Histogram& histogram = context.observed.histogram;
  const stats::Balance balance =
      histogram.count() > 0 ? stats::test_balance(histogram) : stats::Balance{};
  return {balance.p,
          fmt::format("the values come too evenly, as from a shuffled list: the counts of {} cells "
                      "stray {:.2g} times as far as chance would have them",
                      balance.cells + 1, balance.deviation),
          std::max(1 - balance.deviation, 0.0)};
}

Finding judge_bits(const TestContext& context, bool are_uniform) {
  const SampleStatistics& observed = context.observed;
  const long double range = context.expected.law().integers.value().size();
  const stats::BitPair pair =
      are_uniform ? stats::test_bits(observed.integers, range) : stats::BitPair{};
  const std::span<const double> values = observed.excerpt.values();
  const stats::Collisions collisions = stats::test_collisions(
      values.first(std::min(values.size(), kMostIntegersKept)), static_cast<double>(range));
  const double share =
      static_cast<double>(pair.equal) / std::max(static_cast<double>(pair.pairs), 1.0);
  const std::string other =
      pair.lag == 0 ? "the same value" : fmt::format("the value {} later", pair.lag);
  return least_likely(
      {{pair.p,
        fmt::format("bit {} of value - low equals bit {} of {} in {:.3g}% of {} cases, not in half",
                    pair.first, pair.second, other, 100 * share, pair.pairs),
        std::abs(share - 0.5)},
       {collisions.p,
        fmt::format("the values avoid each other, as in a permutation: {} equal an earlier one of "
                    "the same {}, where chance gives about {:.0f}",
                    collisions.seen, collisions.window, collisions.expected),
        1 - static_cast<double>(collisions.seen) / std::max(collisions.expected, 1.0)}});
}

}  // namespace samebits::conformance
