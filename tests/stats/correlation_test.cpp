#include "samebits/stats/detail/correlation.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "calibration.hpp"
#include "data_file.hpp"

namespace samebits::stats {
namespace {

std::vector<double> cauchys(std::size_t count, std::uint32_t seed) {
  return draw(count, seed, [](Draw d) { return d.cauchy(); });
}

TEST(Correlation, MatchesSciPy) {
  const Model model(Uniform{}, Format::float64);
  for (const auto& [n, share, coefficient, p] : data_rows<4>("pearsonr.txt")) {
    const auto count = static_cast<std::uint32_t>(n);
    Correlations correlations(model, {0});
    correlations.add(uniforms(count, count), draw(count, count, [share = share](Draw d) {
                       return (d.v + share * d.u) / (1 + share);
                     }));
    const CorrelationResult result = correlations.at(0);
    EXPECT_NEAR(result.coefficient, coefficient, 3e-5);
    EXPECT_NEAR(result.approximate_p.value, p, 0.01 * p);
    EXPECT_GE(result.p.value, p);
  }
}

TEST(Correlation, SoundSamplesGiveUniformOrConservativePValues) {
  const Model cauchy(Cauchy{}, Format::float64);
  const Correlations continuous(cauchy, {1});
  const Correlations rare(Model(Bernoulli{0.01}, Format::float64), {1});
  std::vector<double> approximate;
  std::vector<double> bounds;
  for (std::uint32_t seed = 0; seed < 2000; ++seed) {
    Correlations first = continuous;
    first.add(cauchys(400, seed));
    Correlations second = rare;
    second.add(draw(400, seed, [](Draw d) { return d.v < 0.01 ? 1.0 : 0.0; }));
    approximate.push_back(first.at(1).approximate_p.value);
    bounds.push_back(first.strongest().p.value);
    bounds.push_back(second.strongest().p.value);
  }
  expect_uniform(approximate);
  expect_conservative(bounds);
}

TEST(Correlation, FindsTheLagInOneStreamAndBetweenTwo) {
  const Model model(Cauchy{}, Format::float64);
  std::vector<double> values = cauchys(20'000, 1);
  std::vector<double> other = cauchys(20'000, 2);
  for (std::size_t i = 1000; i < values.size(); i += 10) {
    values[i] = -values[i - 7];
  }
  for (std::size_t i = 0; i + 333 < values.size(); i += 5) {
    other[i] = 2 * values[i + 333];
  }
  Correlations serial(model, {1, 7, 8});
  serial.add(values);
  EXPECT_EQ(serial.strongest().lag, 7);
  EXPECT_LT(serial.at(7).coefficient, -serial.detectable(kFails));
  EXPECT_LT(serial.at(7).p.value, kFails);
  EXPECT_EQ(likeliest_lag(model, values, values, 1), 7);

  EXPECT_EQ(likeliest_lag(model, values, other, -20'000), -333);
  Correlations cross(model, {-333, 333});
  cross.add(values, other);
  EXPECT_LT(cross.at(-333).p.value, kFails);
  EXPECT_GT(cross.at(333).p.value, kPasses);
  EXPECT_THROW(cross.add(values), std::invalid_argument);
}

TEST(Correlation, MagnitudesShowNormalsThatShareARadius) {
  Correlations correlations(Model(Normal{}, Format::float64), {0});
  const std::vector<double> angles = uniforms(5000, 2);
  std::size_t next = 0;
  correlations.add(draw(5000, 1, [](Draw d) { return d.normal(); }),
                   draw(5000, 1, [&](Draw d) { return Draw{d.u, angles[next++]}.normal(); }));
  EXPECT_GT(correlations.at(0).p.value, kPasses);
  EXPECT_EQ(correlations.strongest().first_score, Score::magnitude);
  EXPECT_LT(correlations.strongest().p.value, kFails);
}

TEST(Correlation, AWrongDistributionIsNoCorrelation) {
  Correlations correlations(Model(Normal{}, Format::float64), {1});
  correlations.add(draw(50'000, 1, [](Draw d) { return d.normal() + 1; }));
  EXPECT_GT(correlations.strongest().p.value, kPasses);
}

TEST(Correlation, Merges) {
  const Correlations empty(Model(Cauchy{}, Format::float64), {2});
  Correlations together = empty;
  std::array apart{empty, empty};
  for (const std::uint32_t seed : {0U, 1U}) {
    together.add(cauchys(3000, seed));
    apart.at(seed).add(cauchys(3000, seed));
  }
  apart[0].merge(apart[1]);
  EXPECT_EQ(apart[0].at(2).pairs, 2 * 2998);
  EXPECT_NEAR(apart[0].at(2).coefficient, together.at(2).coefficient, 1e-14);
}

}  // namespace
}  // namespace samebits::stats
