#include "samebits/stats/detail/counts.hpp"

#include <algorithm>
#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <cmath>

#include "log_p.hpp"
#include "policy.hpp"
#include "require.hpp"

namespace samebits::stats {
namespace {

/// Below e^-690 a tail is near to underflow, and Chernoff's bound stands in for it.
constexpr double kSmallestExactLog = -690;
/// A tail that holds the mean, with this deviance at its end, is 1 to double precision.
constexpr double kCertainDeviance = 100;

void require_binomial(std::uint64_t count, std::uint64_t trials, double chance) {
  require(count <= trials, "count", "at most the number of trials", static_cast<double>(count));
  require(chance >= 0 && chance <= 1, "chance", "in [0, 1]", chance);
}

template <typename Exact>
PValue tail(double log_bound, Exact exact) {
  return from_log(log_bound < kSmallestExactLog ? log_bound : std::log(exact()));
}

PValue chi_squared_tail(double x, std::size_t degrees_of_freedom) {
  const auto k = static_cast<double>(degrees_of_freedom);
  if (k == 0 || x == 0 || (k > 200 && x < k / 4)) {
    return {};
  }
  const double finite = std::min(x, 1e300);
  return tail(x > k ? (k * std::log(finite / k) + k - finite) / 2 : 0,
              [&] { return math::gamma_q(k / 2, x / 2, Policy()); });
}

/// Zubkov and Serov (2013) prove that a binomial count's deviance, once the count is moved one
/// step towards its mean, is stochastically smaller than the square of a standard normal.
double corrected_deviance(double count, double trials, Chance chance) {
  if (count - 1 > trials * chance.most) {
    return deviance(count - 1, trials, chance);
  }
  return count + 1 < trials * chance.least ? deviance(count + 1, trials, chance) : 0;
}

}  // namespace

double deviance(double count, double trials, Chance chance) {
  const double expected = std::max(trials * chance.least, std::min(count, trials * chance.most));
  const auto term = [](double seen, double mean, double excess) {
    if (seen <= 0) {
      return 0.0;
    }
    return seen * (std::abs(excess) < mean / 2 ? std::log1p(excess / mean) : std::log(seen / mean));
  };
  const double excess = count - expected;
  return std::max(
      0.0, 2 * (term(count, expected, excess) + term(trials - count, trials - expected, -excess)));
}

PValue binomial_at_most(std::uint64_t count, std::uint64_t trials, double chance) {
  require_binomial(count, trials, chance);
  if (count == trials || chance == 0) {
    return {};
  }
  const auto k = static_cast<double>(count);
  const auto n = static_cast<double>(trials);
  if (deviance(k + 1, n, {0, chance}) > kCertainDeviance) {
    return {};
  }
  return tail(-deviance(k, n, {chance, 1}) / 2,
              [&] { return math::ibetac(k + 1, n - k, chance, Policy()); });
}

PValue binomial_at_least(std::uint64_t count, std::uint64_t trials, double chance) {
  require_binomial(count, trials, chance);
  if (count == 0 || chance == 1) {
    return {};
  }
  const auto k = static_cast<double>(count);
  const auto n = static_cast<double>(trials);
  if (deviance(k - 1, n, {chance, 1}) > kCertainDeviance) {
    return {};
  }
  return tail(-deviance(k, n, {0, chance}) / 2,
              [&] { return math::ibeta(k, n - k + 1, chance, Policy()); });
}

PValue binomial_test(std::uint64_t count, std::uint64_t trials, Chance chance) {
  return smallest_of(
      2, std::ranges::min(binomial_at_most(count, trials, chance.least),
                          binomial_at_least(count, trials, chance.most), {}, &PValue::log10));
}

// Each cell's count, given the earlier ones, is binomial. So the sum of their corrected deviances
// is stochastically smaller than a chi-squared variable, whatever the counts.
ChiSquaredResult chi_squared_test(std::span<const Cell> cells) {
  double total = 0;
  for (const Cell& cell : cells) {
    total += static_cast<double>(cell.count);
  }
  double pearson = 0;
  double corrected = 0;
  double left = total;
  for (const Cell& cell : cells) {
    const auto count = static_cast<double>(cell.count);
    const double expected = total * cell.probability;
    pearson += count == expected ? 0 : (count - expected) * (count - expected) / expected;
    corrected += corrected_deviance(count, left, cell.conditional);
    left -= count;
  }
  const std::size_t freedom = std::max<std::size_t>(cells.size(), 1) - 1;
  return {pearson, freedom, chi_squared_tail(pearson, freedom),
          chi_squared_tail(corrected, freedom)};
}

}  // namespace samebits::stats
