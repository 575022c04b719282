#include "inference/dependence.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace samebits::conformance::inference {
namespace {

constexpr unsigned kBins = 16;
/// Where the integers that conversions commonly take have their four leading bits.
constexpr std::array kLeadingBits{28, 20, 19, 12, 4};
/// Box-Muller's angle alone accounts for 0.6 or more.
constexpr double kLeastShareOfVariance = 0.45;
/// On 15 degrees of freedom.
constexpr double kLeastChiSquared = 57;

double comparable(double x) { return std::isnan(x) ? kUnbounded : x; }

template <typename BinOf>
bool bins_decide(std::span<const double> scores, BinOf bin_of) {
  std::array<double, kBins> sums{};
  std::array<int, kBins> counts{};
  for (std::size_t i = 0; i < scores.size(); ++i) {
    const std::uint64_t bin = bin_of(i);
    sums[bin] += scores[i];
    ++counts[bin];
  }
  double share = 0;
  for (unsigned bin = 0; bin < kBins; ++bin) {
    share += sums[bin] * sums[bin] / std::max(counts[bin], 1);
  }
  return share >= kLeastShareOfVariance &&
         share * static_cast<double>(scores.size() - 1) >= kLeastChiSquared;
}

}  // namespace

std::vector<Interval> rank_ranges(std::span<const double> values) {
  std::vector<double> sorted(values.size());
  std::ranges::transform(values, sorted.begin(), comparable);
  std::ranges::sort(sorted);
  std::vector<Interval> ranks;
  for (const double value : values) {
    const auto [first, last] = std::ranges::equal_range(sorted, comparable(value));
    ranks.push_back(
        {static_cast<double>(first - sorted.begin()), static_cast<double>(last - sorted.begin())});
  }
  return ranks;
}

std::vector<double> rank_scores(std::span<const double> values) {
  std::vector<double> scores;
  for (const auto& [below, up_to] : rank_ranges(values)) {
    scores.push_back(below + up_to - static_cast<double>(values.size()));
  }
  const double norm =
      std::sqrt(std::inner_product(scores.begin(), scores.end(), scores.begin(), 0.0));
  for (double& score : scores) {
    score /= std::max(norm, 1.0);
  }
  return scores;
}

bool depends_on_a_word(std::span<const double> scores, std::span<const Draw> draws,
                       std::uint64_t range) {
  // Each of the four words, then the value's own and the second of its pair.
  for (unsigned choice = 0; choice < 6; ++choice) {
    const auto word = [&](std::size_t i) {
      return draws[i].block[choice < 4 ? choice : draws[i].output | (choice - 4)];
    };
    const auto by_bits = [&](int shift) {
      return bins_decide(scores, [&](std::size_t i) { return (word(i) >> shift) % kBins; });
    };
    const auto by_remainder = [&](std::size_t i) { return word(i) % range * kBins / range; };
    if (std::ranges::any_of(kLeadingBits, by_bits) ||
        (range != 0 && bins_decide(scores, by_remainder))) {
      return true;
    }
  }
  return false;
}

double chatterjee_xi(std::span<const double> x, std::span<const double> y) {
  std::vector<std::pair<double, std::size_t>> by_x;
  by_x.reserve(x.size());
  for (std::size_t i = 0; i < x.size(); ++i) {
    by_x.emplace_back(comparable(x[i]), i);
  }
  std::ranges::sort(by_x);
  const std::vector<Interval> ranks = rank_ranges(y);
  const auto n = static_cast<double>(y.size());
  double steps = 0;
  double spread = 0;
  for (std::size_t i = 0; i < by_x.size(); ++i) {
    const Interval rank = ranks[by_x[i].second];
    steps += i == 0 ? 0 : std::fabs(rank.high - ranks[by_x[i - 1].second].high);
    spread += (n - rank.low) * rank.low;
  }
  return spread == 0 ? 0 : 1 - n * steps / (2 * spread);
}

}  // namespace samebits::conformance::inference
