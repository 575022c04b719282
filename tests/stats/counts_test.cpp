#include "samebits/stats/detail/counts.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <map>

#include "calibration.hpp"
#include "data_file.hpp"
#include "samebits/stats/detail/model.hpp"

namespace samebits::stats {
namespace {

ChiSquaredResult test_counts(std::span<const std::uint64_t> counts,
                             std::span<const double> probabilities) {
  std::vector<Cell> cells(counts.size());
  double rest = 0;
  for (std::size_t i = cells.size(); i-- > 0;) {
    rest += probabilities[i];
    cells[i] = {counts[i], probabilities[i], {probabilities[i] / rest, probabilities[i] / rest}};
  }
  return chi_squared_test(cells);
}

ChiSquaredResult equal_cells(std::size_t cells, std::size_t n, std::uint32_t seed, double power) {
  std::vector<std::uint64_t> counts(cells);
  const auto scale = static_cast<double>(cells);
  for (const double u : uniforms(n, seed)) {
    ++counts[static_cast<std::size_t>(scale * std::pow(u, power))];
  }
  return test_counts(counts, std::vector(cells, 1 / scale));
}

TEST(Binomial, TailsMatchSciPy) {
  for (const auto& [k, n, p, at_most, at_least] : data_rows<5>("binom.txt")) {
    const auto count = static_cast<std::uint64_t>(k);
    const auto trials = static_cast<std::uint64_t>(n);
    SCOPED_TRACE(testing::Message() << k << " of " << n << " at " << p);
    EXPECT_NEAR(binomial_at_most(count, trials, p).value, at_most, 1e-5 * at_most);
    EXPECT_NEAR(binomial_at_least(count, trials, p).value, at_least, 1e-5 * at_least);
  }
}

TEST(Binomial, LogarithmStaysFinite) {
  EXPECT_NEAR(binomial_at_most(0, 10'000, 0.5).log10, 10'000 * std::log10(0.5), 1e-6);
  EXPECT_TRUE(std::isfinite(binomial_at_least(1, 10, 0).log10));
  EXPECT_EQ(binomial_at_least(1, 10, 0).value, 0);
}

TEST(Binomial, AnyChanceWithinTheBoundsIsAccepted) {
  EXPECT_GT(binomial_test(4000, 10'000, {0.4, 0.5}).value, 0.9);
  EXPECT_LT(binomial_test(4000, 10'000, {0.45, 0.5}).value, kFails);
  EXPECT_LT(binomial_test(5500, 10'000, {0.45, 0.5}).value, kFails);
}

TEST(Counts, RefuseBadInput) {
  EXPECT_THROW(binomial_at_most(3, 2, 0.5), std::invalid_argument);
  EXPECT_THROW(binomial_at_least(1, 2, 1.5), std::invalid_argument);
  EXPECT_THROW(validate(Poisson{-1}), std::invalid_argument);
}

TEST(Poisson, ALargeRateWorksAndOneBeyondTheLimitIsRefused) {
  // Ramanujan: P(K < rate) is 1/2 - 1/(3 sqrt(2 pi rate)), to first order.
  EXPECT_NEAR(Model(Poisson{1e9}, Format::float64, {}, 64).below(1e9).most, 0.5 - 4.2052e-6, 1e-8);
  EXPECT_THROW(validate(Poisson{0x1.00001p62}), std::invalid_argument);
}

TEST(Poisson, CdfMatchesSciPy) {
  for (const auto& [rate, k, cdf] : data_rows<3>("poisson.txt")) {
    EXPECT_NEAR(Model(Poisson{rate}, Format::float64, {}, 1).below(k + 1).most, cdf, 1e-9) << rate;
  }
}

TEST(ChiSquared, MatchesSciPyAndItsBoundIsClose) {
  for (const auto& [cells, n, power, statistic, p, ratio_p] : data_rows<6>("chisquare.txt")) {
    const auto count = static_cast<std::uint32_t>(n);
    const auto result = equal_cells(static_cast<std::size_t>(cells), count, count, power);
    EXPECT_NEAR(result.statistic, statistic, 1e-9 * statistic);
    EXPECT_NEAR(result.approximate_p.value, p, 1e-8 * p);
    EXPECT_GE(result.p.value, ratio_p * (1 - 1e-9));
    if (n / cells >= 10'000) {
      EXPECT_LT(result.p.log10, 0.95 * std::log10(ratio_p) + 0.05);
    }
  }
}

TEST(ChiSquared, SoundSamplesGiveUniformPValues) {
  std::vector<double> approximate;
  std::vector<double> bounds;
  for (std::uint32_t seed = 0; seed < 2000; ++seed) {
    const ChiSquaredResult result = equal_cells(20, 400, seed, 1);
    approximate.push_back(result.approximate_p.value);
    bounds.push_back(result.p.value);
  }
  expect_uniform(approximate);
  expect_conservative(bounds);
}

// Sampling cannot reach 10^-9, so this sums the chance of every possible outcome.
TEST(ChiSquared, BoundHoldsInTheFarTailWhereTheTextbookValueDoesNot) {
  constexpr std::uint64_t kCount = 80;
  const std::vector<double> chances{0.002, 0.1, 0.898};
  std::map<double, double> mass_by_bound;
  double textbook_alarms = 0;
  for (std::uint64_t a = 0; a <= kCount; ++a) {
    for (std::uint64_t b = 0; a + b <= kCount; ++b) {
      const std::vector<std::uint64_t> counts{a, b, kCount - a - b};
      double mass = std::tgamma(kCount + 1.0);
      for (std::size_t i = 0; i < counts.size(); ++i) {
        const auto count = static_cast<double>(counts[i]);
        mass *= std::pow(chances[i], count) / std::tgamma(count + 1);
      }
      const ChiSquaredResult result = test_counts(counts, chances);
      mass_by_bound[result.p.value] += mass;
      textbook_alarms += result.approximate_p.value < 1e-9 ? mass : 0;
    }
  }
  double alarms = 0;
  for (const auto& [bound, mass] : mass_by_bound) {
    alarms += mass;
    ASSERT_LE(alarms, bound * (1 + 1e-9));
  }
  EXPECT_GT(textbook_alarms, 1e-4);
}

TEST(KsTwoSample, MatchesSciPy) {
  for (const auto& [n, m, shift, statistic, p] : data_rows<5>("ks_2samp.txt")) {
    const std::vector<double> first = uniforms(static_cast<std::size_t>(n), 1);
    const std::vector<double> second =
        draw(static_cast<std::size_t>(m), 2, [shift = shift](Draw d) { return d.u + shift; });
    const KsResult result = ks_test(std::span(first), std::span(second));
    EXPECT_NEAR(result.statistic, statistic, 1e-12);
    EXPECT_NEAR(result.p.value, p, 1e-8 * p) << n << " and " << m;
  }
}

TEST(KsTwoSample, SoundSamplesGiveUniformPValuesAndTiesConservativeOnes) {
  std::vector<double> continuous;
  std::vector<double> tied;
  const auto die = [](Draw d) { return std::floor(6 * d.u); };
  for (std::uint32_t seed = 0; seed < 4000; seed += 2) {
    const std::array samples{uniforms(101, seed), uniforms(150, seed + 1), draw(90, seed, die),
                             draw(90, seed + 1, die)};
    continuous.push_back(ks_test(std::span(samples[0]), std::span(samples[1])).p.value);
    tied.push_back(ks_test(std::span(samples[2]), std::span(samples[3])).p.value);
  }
  expect_uniform(continuous);
  expect_conservative(tied);
}

TEST(KsTwoSample, LargeUnequalSamplesUseABoundThatCanFail) {
  const std::vector<double> first = uniforms(20'000, 1);
  const std::vector<double> same = uniforms(30'000, 2);
  const std::vector<double> other = draw(30'000, 2, [](Draw d) { return d.u + 0.06; });
  EXPECT_GT(ks_test(std::span(first), std::span(same)).p.value, kPasses);
  EXPECT_LT(ks_test(std::span(first), std::span(other)).p.value, kFails);
  EXPECT_THROW(ks_test(std::span(first), std::span<const double>()), std::invalid_argument);
}

}  // namespace
}  // namespace samebits::stats
