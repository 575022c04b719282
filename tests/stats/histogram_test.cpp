#include "samebits/stats/detail/histogram.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "calibration.hpp"

namespace samebits::stats {
namespace {

constexpr std::size_t kCount = 1 << 18;

Histogram of(const Model& model, const std::vector<double>& values) {
  Histogram histogram(model);
  histogram.add(values);
  return histogram;
}

Histogram of_normals(double (*spoil)(Draw)) {
  return of(Model(Normal{}, Format::float64), draw(kCount, 1, spoil));
}

TEST(Histogram, BracketsTheExactStatisticInEveryFormat) {
  for (const Format format :
       {Format::float16, Format::bfloat16, Format::float32, Format::float64}) {
    const std::vector<std::pair<Distribution, double (*)(Draw)>> laws{
        {Cauchy{}, [](Draw d) { return d.cauchy(); }},
        {Exponential{}, [](Draw d) { return 1.05 * d.exponential(); }},
        {Uniform{}, [](Draw d) { return 0.99 * d.u; }},
        {Randint{-3, 4}, [](Draw d) { return std::floor(7 * d.u) - 3; }}};
    for (const auto& [law, sampler] : laws) {
      const std::vector<double> values =
          draw(5000, 3, [&, sampler = sampler](Draw d) { return rounded(sampler(d), format); });
      const double lower = of(Model(law, format, {}, 1024), values).ks().lower;
      const double exact = ks_test({std::span(values), format}, law).statistic;
      EXPECT_LE(lower, exact + 1e-14);
      EXPECT_GE(lower, exact - 2.0 / 1024 - 1e-14);
    }
  }
}

TEST(Histogram, MergesAndCountsBeyond32Bits) {
  const Model model(Uniform{}, Format::float64);
  const std::vector<double> values = uniforms(1000, 1);
  Histogram merged = of(model, {values.begin(), values.begin() + 300});
  merged.merge(of(model, {values.begin() + 300, values.end()}));
  const KsBound whole = of(model, values).ks();
  EXPECT_EQ(merged.ks().lower, whole.lower);

  for (int doubling = 0; doubling < 34; ++doubling) {
    merged.merge(Histogram(merged));
  }
  EXPECT_EQ(merged.count(), std::uint64_t{1000} << 34U);
  EXPECT_EQ(merged.ks().lower, whole.lower);
  EXPECT_LT(merged.ks().p.log10, -1e6);
  EXPECT_THROW(merged.merge(Histogram(Model(Normal{}, Format::float64))), std::invalid_argument);
}

TEST(Histogram, LeavesOutNansAndRefusesToTestNothing) {
  const Histogram histogram = of(Model(Normal{}, Format::float32), {std::nan("")});
  EXPECT_EQ(histogram.count(), 0);
  EXPECT_THROW(histogram.ks(), std::invalid_argument);
}

TEST(Histogram, SoundSamplesGiveUniformOrConservativePValues) {
  const Model continuous(Exponential{}, Format::float64);
  const Model discrete(Poisson{3.5}, Format::float64);
  std::vector<double> ks;
  std::array<std::vector<double>, 4> bounds;
  std::mt19937 engine(1);
  std::poisson_distribution<int> poisson(3.5);
  for (std::uint32_t seed = 0; seed < 2000; ++seed) {
    const Histogram counts =
        of(discrete, draw(300, 0, [&](Draw) { return 1.0 * poisson(engine); }));
    ks.push_back(
        of(continuous, draw(100, seed, [](Draw d) { return d.exponential(); })).ks().p.value);
    bounds[0].push_back(counts.ks().p.value);
    bounds[1].push_back(counts.chi_squared(100).p.value);
    bounds[2].push_back(counts.worst_tail().p.value);
    bounds[3].push_back(counts.worst_bin().p.value);
  }
  expect_uniform(ks);
  std::ranges::for_each(bounds, expect_conservative);
}

TEST(Histogram, TailCountsSeeWhatKsCannot) {
  const Histogram cut = of_normals([](Draw d) { return std::clamp(d.normal(), -9.0, 3.3); });
  EXPECT_GT(cut.ks().p.value, kPasses);
  const RangeCount tail = cut.worst_tail();
  EXPECT_LT(tail.p.value, kFails);
  EXPECT_EQ(tail.count, 0);
  EXPECT_GT(tail.low, 3.3);
}

TEST(Histogram, BinCountsFindASpike) {
  const Histogram spiked = of_normals([](Draw d) { return d.v < 0.001 ? 0 : d.normal(); });
  EXPECT_GT(spiked.ks().p.value, kPasses);
  EXPECT_LT(spiked.worst_bin().p.value, kFails);
  EXPECT_EQ(spiked.worst_bin().low, 0);
}

TEST(Histogram, ChiSquaredFindsARipple) {
  const Histogram rippled =
      of(Model(Randint{0, 100}, Format::float64),
         draw(kCount, 1, [](Draw d) { return 2 * std::floor(50 * d.u) + (d.v < 0.48 ? 1 : 0); }));
  EXPECT_GT(rippled.ks().p.value, kPasses);
  EXPECT_LT(rippled.chi_squared(100).p.value, kFails);
  EXPECT_EQ(rippled.chi_squared(100).degrees_of_freedom, 99);
}

TEST(Histogram, ToleranceCoversPrintingAndResolutionAndNoMore) {
  const auto coarse = draw(kCount, 1, [](Draw d) { return std::floor(d.u * 64) / 64; });
  const auto p_with = [&](const Tolerance& tolerance) {
    return of(Model(Uniform{}, Format::float64, tolerance), coarse).ks().p.value;
  };
  EXPECT_GT(p_with({.resolution = 1.0 / 64}), kPasses);
  EXPECT_GT(p_with({.error = [](double) { return 1.0 / 64; }}), kPasses);
  EXPECT_LT(p_with({.resolution = 1.0 / 256}), kFails);
}

}  // namespace
}  // namespace samebits::stats
