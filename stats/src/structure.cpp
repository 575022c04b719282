#include "samebits/stats/detail/structure.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <boost/math/special_functions/gamma.hpp>
#include <cmath>
#include <numbers>
#include <numeric>
#include <vector>

#include "log_p.hpp"
#include "policy.hpp"

namespace samebits::stats {
namespace {

/// A weak prior finds a sharp rule in few values, and a strong one a slight bias in many.
constexpr std::array kPriorStrengths{1.0, 16.0, 256.0};
constexpr std::array<std::size_t, 2> kCellCounts{4, 16};
constexpr std::array<std::size_t, 14> kBitLags{2,  3,  4,  5,   6,   7,   8,
                                               16, 32, 64, 128, 256, 512, 1024};
/// A bit is left out if the range makes it more unfair than this.
constexpr long double kLargestBitBias = 0x1p-5;
constexpr std::array<std::size_t, 6> kCollisionWindows{4, 32, 512, 8192, 131072, SIZE_MAX};
constexpr std::array kCollisionBets{0.9, 0.5, 1.0 / 64};

TriplesResult triples_in(std::span<const double> values, const Model& model, std::size_t wanted) {
  std::vector<double> shares;
  for (std::size_t n = 1; n < wanted; ++n) {
    shares.push_back(static_cast<double>(n) / static_cast<double>(wanted));
  }
  std::vector<double> edges;
  std::vector<double> prior{1};
  for (const auto& [edge, share] : model.cuts(shares)) {
    edges.push_back(edge);
    prior.back() -= 1 - share;
    prior.push_back(1 - share);
  }
  const std::size_t cells = prior.size();
  std::vector<double> counts(cells * cells * cells);
  std::vector<double> totals(cells);
  std::array<std::size_t, 2> before{};
  std::size_t run = 0;
  for (const double value : values) {
    const auto cell = static_cast<std::size_t>(
        std::ranges::count_if(edges, [&](double edge) { return edge <= value; }));
    run = std::isnan(value) ? 0 : run + 1;
    if (run > 2) {
      ++counts[(before[0] * cells + before[1]) * cells + cell];
      ++totals[cell];
    }
    before = {before[1], cell};
  }
  const double total = std::reduce(totals.begin(), totals.end());
  double independent = 0;
  for (const double count : totals) {
    independent += count > 0 ? count * std::log(count / total) : 0;
  }
  const auto log_rising = [](double start, double count) {
    return count == 0 ? 0 : math::lgamma(start + count, Policy()) - math::lgamma(start, Policy());
  };
  double log_e = 0;
  for (const double strength : kPriorStrengths) {
    double chain = 0;
    for (std::size_t context = 0; context < counts.size(); context += cells) {
      double weight = 0;
      double seen = 0;
      for (std::size_t cell = 0; cell < cells; ++cell) {
        const double pseudo_count =
            strength * static_cast<double>(cells) * std::max(prior[cell], 1e-9);
        chain += log_rising(pseudo_count, counts[context + cell]);
        weight += pseudo_count;
        seen += counts[context + cell];
      }
      chain -= log_rising(weight, seen);
    }
    log_e = std::max(log_e, chain - independent);
  }
  return {smallest_of(kPriorStrengths.size(), from_log(-log_e)),
          log_e / std::numbers::ln2 / std::max(total, 1.0), cells};
}

/// One bit of each integer, 64 to a word.
using BitPlane = std::vector<std::uint64_t>;

BitPair compare_planes(const std::vector<BitPlane>& planes, int first, int second,
                       std::size_t lag) {
  const BitPlane& early = planes[first];
  const std::span late = std::span(planes[second]).subspan(std::min(lag / 64, early.size()));
  BitPair pair{{}, first, second, lag};
  for (std::size_t i = 0; i + 1 < late.size(); ++i) {
    const std::uint64_t shifted =
        lag % 64 == 0 ? late[i] : late[i] >> lag % 64 | late[i + 1] << (64 - lag % 64);
    pair.equal += std::popcount(~(early[i] ^ shifted));
    pair.pairs += 64;
  }
  return pair;
}

}  // namespace

TriplesResult test_triples(std::span<const double> values, const Model& model) {
  TriplesResult strongest;
  for (const std::size_t cells : kCellCounts) {
    strongest = std::ranges::min(strongest, triples_in(values, model, cells), {},
                                 [](const auto& each) { return each.p.log10; });
  }
  strongest.p = smallest_of(kCellCounts.size(), strongest.p);
  return strongest;
}

BitPair test_bits(std::span<const std::uint64_t> integers, long double range) {
  // Given the bits below it, a bit is fair but for the last incomplete period.
  const auto bias_of = [&](int bit) {
    const long double period = std::ldexp(1.0L, bit + 1);
    return std::min(std::fmod(range, period), period / 2) / range;
  };
  std::vector<BitPlane> planes;
  for (int bit = 0; bit < 64 && std::ldexp(2.0L, bit) <= range && bias_of(bit) <= kLargestBitBias;
       ++bit) {
    BitPlane& plane = planes.emplace_back(integers.size() / 64);
    for (std::size_t i = 0; i < plane.size() * 64; ++i) {
      plane[i / 64] |= (integers[i] >> bit & 1) << i % 64;
    }
  }
  BitPair worst;
  Chance worst_chance{0, 1};
  double largest = 0;
  std::size_t tests = 0;
  const auto test = [&](int first, int second, std::size_t lag) {
    const BitPair pair = compare_planes(planes, first, second, lag);
    const auto bias = static_cast<double>(bias_of(second));
    const Chance chance{0.5 - bias, 0.5 + bias};
    ++tests;
    if (const double size =
            deviance(static_cast<double>(pair.equal), static_cast<double>(pair.pairs), chance);
        size > largest) {
      largest = size;
      worst = pair;
      worst_chance = chance;
    }
  };
  for (int second = 0; second < std::ssize(planes); ++second) {
    for (int first = 0; first < std::ssize(planes); ++first) {
      if (first < second) {
        test(first, second, 0);
      }
      test(first, second, 1);
    }
    for (const std::size_t lag : kBitLags) {
      test(second, second, lag);
    }
  }
  if (largest > 0) {
    worst.p = smallest_of(tests, binomial_test(worst.equal, worst.pairs, worst_chance));
  }
  return worst;
}

namespace {

/// For each value but NaN, one more than the place of the latest equal value before it, or 0.
std::vector<std::size_t> latest_equals(std::span<const double> values) {
  std::vector<std::pair<double, std::size_t>> sorted;
  for (const double value : values) {
    if (!std::isnan(value)) {
      sorted.emplace_back(value, sorted.size());
    }
  }
  std::ranges::sort(sorted);
  std::vector<std::size_t> latest(sorted.size());
  for (std::size_t i = 1; i < sorted.size(); ++i) {
    latest[sorted[i].second] =
        sorted[i].first == sorted[i - 1].first ? sorted[i - 1].second + 1 : 0;
  }
  return latest;
}

}  // namespace

Collisions test_collisions(std::span<const double> values, double range) {
  const std::vector<std::size_t> latest = latest_equals(values);
  Collisions fewest;
  for (const std::size_t window : kCollisionWindows) {
    Collisions found{{}, std::min(window, latest.size())};
    double distinct = 0;
    for (std::size_t i = 0, start = 0; i < latest.size(); ++i) {
      if (i - start == window) {
        start = i;
        distinct = 0;
      }
      // Once half of the range has come, a collision is no news.
      const bool counts = 2 * distinct <= range;
      found.expected += counts ? distinct / range : 0;
      found.seen += counts && latest[i] > start ? 1 : 0;
      distinct += latest[i] > start ? 0 : 1;
    }
    for (const double bet : kCollisionBets) {
      found.p = from_log(std::min(
          0.0, -static_cast<double>(found.seen) * std::log(bet) - (1 - bet) * found.expected));
      fewest = found.p.log10 < fewest.p.log10 ? found : fewest;
    }
  }
  fewest.p = smallest_of(kCollisionWindows.size() * kCollisionBets.size(), fewest.p);
  return fewest;
}

Balance test_balance(const Histogram& histogram) {
  constexpr double kLeastMass = 1.0 / 65;
  constexpr double kGreatestChance = 0.4689;
  // Its bets are on a third of the standard deviation, and on two values.
  std::array<double, 2> log_gains{};
  Balance balance;
  CdfPoint start;
  for (const CdfPoint& end : histogram.cdf()) {
    const double inside = end.chance.least - start.chance.most;
    const double beyond = 1 - end.chance.most;
    if (std::min(inside, beyond) < kLeastMass) {
      continue;
    }
    const auto left = static_cast<double>(histogram.count() - start.count);
    const double sigma = std::sqrt(left * inside * beyond) / (1 - start.chance.least);
    const double error =
        static_cast<double>(end.count - start.count) - left * inside / (inside + beyond);
    const std::array widths{sigma / 3, 2.0};
    for (std::size_t n = 0; n < widths.size() && left > 0; ++n) {
      const double mean = kGreatestChance / sigma * (1 + widths[n] * std::sqrt(std::numbers::pi));
      log_gains[n] -= std::pow(error / widths[n], 2) + std::log(std::min(mean, 1.0));
    }
    balance.deviation += left > 0 ? std::pow(error / sigma, 2) : 0;
    ++balance.cells;
    start = end;
  }
  balance.deviation =
      std::sqrt(balance.deviation / std::max(static_cast<double>(balance.cells), 1.0));
  balance.p = smallest_of(log_gains.size(), from_log(std::min(0.0, -std::ranges::max(log_gains))));
  return balance;
}

}  // namespace samebits::stats
