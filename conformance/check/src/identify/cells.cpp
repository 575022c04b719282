#include "identify/cells.hpp"

#include <algorithm>
#include <cmath>

#include "inference/affine_fit.hpp"
#include "inference/dependence.hpp"

namespace samebits::conformance::inference {
namespace {

/// A rank's share is so many standard deviations from its quantile about once in 10^7 times.
constexpr double kRankDeviations = 5.5;
/// A sparse mask has few of its rare value at its start, so later ones are taken too.
constexpr std::size_t kFewestTelling = 16;

/// The word with the most significant bits of a uniform, and how many of its bits count.
std::pair<unsigned, int> leading_word(const Variate& variate, unsigned output, unsigned n) {
  const Conversion& conversion = variate.conversion;
  const unsigned first = word_of_uniform(variate, output, n);
  if (conversion.join == Join::one_word) {
    return {first, std::min(conversion.kept, 32)};
  }
  return {conversion.join == Join::high_first ? first : first + 1, conversion.kept - 32};
}

/// The shares of a distribution between which the values of these ranks lie, of `count`.
Interval shares_of(Interval ranks, double count) {
  const auto margin = [&](double share) {
    return kRankDeviations * std::sqrt(share * (1 - share) / count) + 3 * kRankDeviations / count;
  };
  const Interval shares{ranks.low / count, ranks.high / count};
  return {shares.low - margin(shares.low), shares.high + margin(shares.high)};
}

}  // namespace

Cells::Cells(const Formula& formula, unsigned output) {
  const bool is_pair = formula.variate.shape == Shape::box_muller;
  for (const unsigned n : {0U, 1U}) {
    const auto [word, bits] = leading_word(formula.variate, output, is_pair ? n : 0);
    words_[n] = word;
    shifts_[n] = std::max(bits, kBits) - (is_pair || n == 0 ? kHalfBits : kBits);
  }
  // The variate is monotonic in each word within a cell, so the corners enclose it.
  for (std::uint32_t cell = 0; cell < 1U << kBits; ++cell) {
    Interval hull{kUnbounded, -kUnbounded};
    for (const unsigned corner : {0U, 3U, 1U, 2U}) {
      const auto rest = [&](unsigned n) {
        return (corner >> n & 1) * ((1U << shifts_[is_pair ? n : 1]) - 1);
      };
      Draw draw{{}, output};
      draw.block[words_[0]] |= cell >> kHalfBits << shifts_[0] | rest(0);
      draw.block[words_[1]] |= (cell & kHalfMask) << shifts_[1] | rest(1);
      const auto [low, high] = variate_of(formula, draw, 0);
      hull = {std::min(hull.low, low), std::max(hull.high, high)};
    }
    // A double's second word moves it by a little more.
    const double margin = std::isfinite(hull.high - hull.low) ? (hull.high - hull.low) / 64 : 0;
    variates_.push_back({hull.low - margin, hull.high + margin});
    sorted_lows_.push_back(variates_.back().low);
    sorted_highs_.push_back(variates_.back().high);
  }
  std::ranges::sort(sorted_lows_);
  std::ranges::sort(sorted_highs_);
}

std::vector<std::uint8_t> Cells::that_meet(Interval wanted) const {
  std::vector<std::uint8_t> meets(variates_.size());
  std::ranges::transform(variates_, meets.begin(),
                         [&](Interval each) { return each.overlaps(wanted); });
  return meets;
}

double Cells::chance_of(Interval wanted) const {
  double cells = 0;
  for (const Interval each : variates_) {
    if (each.overlaps(wanted)) {
      const double share = (std::min(each.high, wanted.high) - std::max(each.low, wanted.low)) /
                           (each.high - each.low);
      cells += share >= 0 ? share : 1;
    }
  }
  return cells / static_cast<double>(variates_.size());
}

Interval Cells::quantiles(Interval shares) const {
  const auto at = [&](const std::vector<double>& sorted, double share) {
    const auto size = static_cast<double>(sorted.size());
    return sorted[static_cast<std::size_t>(std::clamp(share * size, 0.0, size - 1))];
  };
  return {at(sorted_lows_, shares.low), at(sorted_highs_, shares.high)};
}

std::vector<Clue> clues_by_value(const Formula& formula, const Observations& values) {
  const double scale = formula.scale;
  std::vector<Clue> clues;
  for (const Observation& each : std::span(values).first(std::min(values.size(), kMostClues))) {
    const Interval sum = before_storing(formula, each.value);
    const double slack = 4 * formula.slack * std::fabs(formula.shift / scale);
    const auto [low, high] =
        std::minmax({(sum.low - formula.shift) / scale, (sum.high - formula.shift) / scale});
    if (!(low <= high)) {
      return {};
    }
    // The upper bound may have become the lower.
    if (std::isnan(formula.excluded) || !each.value.contains(formula.of_value(formula.shift))) {
      clues.push_back({each,
                       {low - slack - 2 * formula.slack * std::fabs(std::max(low, -1e300)),
                        high + slack + 2 * formula.slack * std::fabs(std::min(high, 1e300))}});
    }
  }
  return clues;
}

std::vector<Clue> clues_by_rank(const Formula& formula, const Observations& values) {
  const bool falls = formula.outer == Outer::below || formula.outer == Outer::at_most;
  std::vector<double> numbers;
  for (const Observation& each : values) {
    numbers.push_back(falls ? -each.value.low : each.value.low);
  }
  const Cells cells(formula, 0);
  const std::vector<Interval> ranks = rank_ranges(numbers);
  std::vector<Clue> clues;
  AffineFit distribution;
  const auto count = static_cast<double>(values.size());
  std::size_t telling = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Interval variate = cells.quantiles(shares_of(ranks[i], count));
    const bool may_be_folded = !std::isnan(formula.excluded) && ranks[i].low == 0;
    const bool is_telling = 2 * (ranks[i].high - ranks[i].low) < count;
    if (!may_be_folded && (i < kMostClues || (is_telling && telling < kFewestTelling))) {
      clues.push_back({values[i], variate});
      telling += is_telling ? 1 : 0;
    }
    if (i < kFewestToRank) {
      distribution.add(variate, before_storing(formula, values[i].value));
    }
  }
  return distribution.is_feasible() ? clues : std::vector<Clue>{};
}

}  // namespace samebits::conformance::inference
