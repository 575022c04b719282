// Gamma, Poisson and binomial over all their regimes. The recordings hold them to the GPU's bits.

#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "samebits/fill.hpp"

namespace samebits {
namespace {

using Reals = std::vector<double>;

constexpr std::int64_t kLaneValues = 30'011;

/// Each element's logarithm is uniform between one of the pairs of `decades`.
Reals spread_over(const std::vector<std::pair<double, double>>& decades) {
  std::mt19937_64 random(decades.size());
  Reals values(kLaneValues);
  for (double& value : values) {
    const auto [low, high] = decades[random() % decades.size()];
    value = std::pow(10, low + (high - low) * static_cast<double>(random() >> 11) * 0x1p-53);
  }
  return values;
}

void expect_every_target_alike(const char* name, const Inputs& inputs, Parameters parameters = {}) {
  parameters.insert({{"seed", 11},
                     {"offset", (std::int64_t{1} << 34) - 8},
                     {"count", kLaneValues},
                     {"torch", "2.11"}});
  for (const DType dtype : {DType::float32, DType::float16, DType::bfloat16, DType::float64}) {
    parameters["dtype"] = dtype;
    const auto bytes_on = [&](Target target) {
      constexpr std::int64_t kFirst = 333;
      std::vector<std::byte> bytes((kLaneValues - kFirst) * size_of(dtype));
      fill_slice({bytes.data(), dtype, {kLaneValues - kFirst}}, {name, parameters}, kFirst, inputs,
                 {.target = target});
      return bytes;
    };
    const auto expected = bytes_on(Target::scalar);
    for (const Target target : available_targets()) {
      EXPECT_TRUE(bytes_on(target) == expected)
          << name << ' ' << name_of(dtype) << ' ' << name_of(target);
    }
  }
}

TEST(LaneSamplers, GiveTheScalarBitsOnEveryTarget) {
  const Reals shapes = spread_over({{-2, 2}, {-1, 0.3}, {-46, 40}});
  expect_every_target_alike("torch.gamma", {{"concentration", shapes}});
  const Reals rates = spread_over({{-1, 1.9}, {1.7, 3.7}, {3.5, 11}, {-46, 40}});
  expect_every_target_alike("torch.poisson", {{"rate", rates}});
  const Reals counts = spread_over({{0, 2}, {1.3, 1.5}, {1, 5}, {4, 18}, {-46, 40}});
  const Reals chances = spread_over({{-0.5, 0}, {-0.4, -0.2}, {-5, 0.1}, {-46, 0}});
  expect_every_target_alike("torch.binomial", {{"count", counts}, {"prob", chances}});
}

void expect_moments(const Recipe& recipe, const Inputs& inputs, double mean, double variance) {
  Reals values(kLaneValues);
  fill(values, recipe, inputs);
  double sum = 0;
  double squares = 0;
  for (const double value : values) {
    sum += value - mean;
    squares += (value - mean) * (value - mean);
  }
  // Five standard errors, the second for a kurtosis of up to 5.
  EXPECT_NEAR(sum / kLaneValues, 0, 5 * std::sqrt(variance / kLaneValues)) << mean;
  EXPECT_NEAR(squares / kLaneValues, variance, 10 * variance / std::sqrt(kLaneValues)) << mean;
}

TEST(LaneSamplers, HaveTheTextbooksMomentsInEveryRegime) {
  const Parameters parameters{
      {"seed", 3}, {"count", kLaneValues}, {"dtype", "float64"}, {"torch", "2.11"}};
  for (const double rate : {0.0, 0.5, 63.0, 64.0, 4000.0, 1e6}) {
    expect_moments({"torch.poisson", parameters}, {{"rate", Reals{rate}}}, rate, rate);
  }
  for (const double n : {0.0, 15.0, 50.0, 1e6}) {
    for (const double p : {0.0, 0.1, 0.5, 0.8, 1.0}) {
      expect_moments({"torch.binomial", parameters}, {{"count", Reals{n}}, {"prob", Reals{p}}},
                     n * p, n * p * (1 - p));
    }
  }
}

TEST(LaneSamplers, ReturnFromBadInputsThatAreNotWanted) {
  constexpr std::int64_t kRows = 300;
  const Parameters parameters{{"seed", 9}, {"shape", Dims{kRows, 2}}, {"torch", "2.11"}};
  for (const Target target : available_targets()) {
    const auto column = [&](const char* name, const Inputs& inputs) {
      std::vector<float> values(kRows);
      fill_shard({values.data(), {kRows, 1}}, {name, parameters}, {0, 0}, inputs,
                 {.target = target});
      return values;
    };
    for (const float bad : {NAN, INFINITY, -INFINITY, -1.0F}) {
      EXPECT_EQ(column("torch.poisson", {{"rate", Reals{70, bad}}}),
                column("torch.poisson", {{"rate", Reals{70, 1}}}));
      const auto sound = column("torch.binomial", {{"count", Reals{9}}, {"prob", Reals{0.4}}});
      EXPECT_EQ(column("torch.binomial", {{"count", Reals{9, bad}}, {"prob", Reals{0.4}}}), sound);
      EXPECT_EQ(column("torch.binomial", {{"count", Reals{9}}, {"prob", Reals{0.4, bad}}}), sound);
    }
  }
}

TEST(LaneSamplers, RefuseANegativeRateAndABinomialThatPyTorchSplits) {
  const auto refuses = [](const char* reason) {
    return testing::ThrowsMessage<std::invalid_argument>(testing::HasSubstr(reason));
  };
  Reals values(2);
  EXPECT_THAT([&] { fill(values, "torch.poisson", {{"seed", 0}}, {{"rate", Reals{1, -1}}}); },
              refuses("the input rate at"));
  EXPECT_THAT([] { Recipe("torch.binomial", {{"seed", 0}, {"count", (1 << 29) + 1}}); },
              refuses("536870912"));
}

}  // namespace
}  // namespace samebits
