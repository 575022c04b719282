// Sound samplers raise no alarm.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "audit_samples.hpp"
#include "example_parameters.hpp"
#include "samebits/fill.hpp"

namespace samebits::conformance {
namespace {

constexpr std::array kFloats{DType::float16, DType::bfloat16, DType::float32, DType::float64};

struct Sampler {
  Distribution law;
  std::function<double(Engine&)> one;
};

template <typename Real>
std::vector<Sampler> standard_samplers() {
  using Normal = std::normal_distribution<Real>;
  using Cauchy = std::cauchy_distribution<Real>;
  using LogNormal = std::lognormal_distribution<Real>;
  return {{{"normal", {}}, Normal()},
          {{"normal", {{"mean", -3.3}, {"std", 0.7}}}, Normal(Real(-3.3), Real(0.7))},
          {{"normal", {{"mean", 1000}, {"std", 0.001}}}, Normal(1000, Real(0.001))},
          {{"normal", {{"std", 1e-6}}}, Normal(0, Real(1e-6))},
          {{"cauchy", {}}, Cauchy()},
          {{"cauchy", {{"median", 5}, {"sigma", 1000}}}, Cauchy(5, 1000)},
          {{"exponential", {{"rate", 30}}}, std::exponential_distribution<Real>(30)},
          {{"log_normal", {}}, LogNormal(1, 2)},
          {{"log_normal", {{"mean", 10}, {"std", 0.01}}}, LogNormal(10, Real(0.01))},
          {{"log_normal", {{"mean", 0}, {"std", 30}}}, LogNormal(0, 30)}};
}

std::vector<Sampler> discrete_samplers() {
  using Poisson = std::poisson_distribution<int>;
  using Randint = std::uniform_int_distribution<int>;
  return {{{"bernoulli", {}}, std::bernoulli_distribution()},
          {{"bernoulli", {{"p", 0.001}}}, std::bernoulli_distribution(0.001)},
          {{"bernoulli", {{"p", 1}}}, std::bernoulli_distribution(1)},
          {{"poisson", {{"rate", 0.05}}}, Poisson(0.05)},
          {{"poisson", {{"rate", 4}}}, Poisson(4)},
          {{"poisson", {{"rate", 5000}}}, Poisson(5000)},
          {{"randint", {{"low", 7}, {"high", 8}}}, Randint(7, 7)},
          {{"randint", {{"low", -3}, {"high", 4}}}, Randint(-3, 3)},
          {{"randint", {{"high", 50'000}}}, Randint(0, 49'999)}};
}

/// With a budget a thousand times the default, so that an unsound test shows.
void expect_sound(const Sampler& sampler, DType dtype, std::initializer_list<std::size_t> counts) {
  static std::uint64_t seed = 0;
  for (const std::size_t count : counts) {
    seed += 2;
    const AuditResult result =
        audit_of({drawn(count, seed, sampler.one), drawn(count, seed + 1, sampler.one)},
                 sampler.law, dtype, {.false_alarms = 1e-3, .dtype_is_known = true});
    std::string parameters;
    for (const auto& [name, value] : sampler.law.parameters) {
      parameters.append(" ").append(name).append(" ").append(value.text());
    }
    EXPECT_EQ(reasons_in(result), "") << sampler.law.name << parameters << ", " << name_of(dtype);
  }
}

TEST(AuditSound, TheStandardLibrarysContinuousDistributions) {
  for (const DType dtype : kFloats) {
    for (const Sampler& sampler : standard_samplers<double>()) {
      expect_sound(sampler, dtype, {1, 2, 3, 10, 100, 1000, 20'000});
    }
    for (const Sampler& sampler : standard_samplers<float>()) {
      expect_sound(sampler, dtype, {5, 50, 500, 5000});
    }
  }
}

TEST(AuditSound, TheStandardLibrarysDiscreteDistributions) {
  for (const Sampler& sampler : discrete_samplers()) {
    for (const DType dtype : kFloats) {
      expect_sound(sampler, dtype, {1, 30, 5000});
    }
    expect_sound(sampler, DType::int64, {1, 2, 30, 1000, 100'000});
  }
}

TEST(AuditSound, OurRecipesInEveryDtype) {
  for (const RecipeInfo& info : recipes()) {
    for (const DType dtype : info.traits.audited ? info.dtypes : std::vector<DType>{}) {
      if (size_of(dtype) == 2 &&
          (info.name == "flaggems.rand" || info.name == "flaggems.uniform")) {
        continue;  // These round up to 1, and the audit cases say so.
      }
      if (info.name == "flaggems.exponential") {
        continue;  // Its law is wrong, and the audit cases say so.
      }
      Parameters parameters{{"seed", 5}, {"count", 10'000}};
      if (takes(info, "gpu")) {
        parameters["gpu"] = "h100-sxm";
      }
      const Recipe recipe(info.name, with_examples(info, dtype, parameters));
      std::vector<std::byte> bytes(recipe.count() * size_of(recipe.dtype()));
      const View out(bytes.data(), recipe.dtype(), recipe.shape());
      fill(out, recipe);
      EXPECT_EQ(reasons_in(audit(std::array{CallOutput(out)}, recipe.distribution())), "")
          << info.name << ", " << name_of(dtype);
    }
  }
}

TEST(AuditSound, CoarseUniformsAndNarrowArithmetic) {
  const auto narrow = [](double x) -> double {
    return to_float(to_bfloat16(static_cast<float>(x)));
  };
  expect_sound({{"uniform", {}}, [](Engine& e) { return uniform(e, 23); }}, DType::float32,
               {1 << 19});
  expect_sound({{"uniform", {}}, [](Engine& e) { return uniform(e, 7); }}, DType::bfloat16,
               {1 << 17});
  expect_sound({{"uniform", {}}, [](Engine& e) { return uniform(e, 11); }}, DType::float16,
               {1 << 17});
  expect_sound({{"normal", {{"mean", 0.3}, {"std", 1.7}}},
                [&](Engine& e) { return narrow(narrow(normal(e)) * narrow(1.7)) + narrow(0.3); }},
               DType::bfloat16, {1 << 17});
}

TEST(AuditSound, AUniformFromItsTypesBitsWhateverItsBounds) {
  for (const auto& [low, high] : {std::pair(0.0, 1.0), {0, 10}, {-1, 1}, {-0.3, 0.7}, {-7, 0}}) {
    const Distribution law{"uniform", {{"low", low}, {"high", high}}};
    const auto from = [&, low = low, high = high](int bits) {
      return [=](Engine& e) { return std::lerp(low, high, uniform(e, bits)); };
    };
    for (const auto& [dtype, bits] : {std::pair(DType::bfloat16, 8), {DType::float16, 11}}) {
      expect_sound({law, from(bits)}, dtype, {1 << 16});
      expect_sound({law, from(bits - 1)}, dtype, {1 << 16});
      EXPECT_NE(reasons_in(audit_of({drawn(1 << 18, 1, from(bits - 4))}, law, dtype)), "");
    }
  }
  expect_sound({{"uniform", {{"low", -1}}}, [](Engine& e) { return 2 * uniform(e, 23) - 1; }},
               DType::float32, {1 << 16});
}

TEST(AuditSound, WidenedValuesAreJudgedInTheirOwnFormat) {
  const auto widened = [](Engine& e) -> double {
    return to_float(to_float16(std::cauchy_distribution<float>()(e)));
  };
  const AuditResult result = audit_of({drawn(1 << 18, 1, widened)}, {"cauchy", {}});
  EXPECT_EQ(reasons_in(result), "");
  EXPECT_THAT(result.notes, testing::Contains(testing::HasSubstr("judged as float16")));
}

TEST(AuditSound, NarrowAndWholeRangesOf64BitIntegers) {
  Engine engine(1);
  std::vector<std::uint64_t> words(20'000);
  std::ranges::generate(words, std::ref(engine));
  const std::array calls{CallOutput(words)};
  EXPECT_EQ(reasons_in(audit(calls, {"bits", {}})), "");
  EXPECT_EQ(reasons_in(audit(calls, {"randint", {{"high", "18446744073709551616"}}})), "");

  constexpr std::uint64_t kLow = (std::uint64_t{1} << 63U) + 1;
  std::ranges::transform(words, words.begin(), [](std::uint64_t word) { return kLow + word % 10; });
  EXPECT_EQ(reasons_in(audit(calls, {"randint", {{"low", kLow}, {"high", kLow + 10}}})), "");
  EXPECT_EQ(causes_in(audit(calls, {"randint", {{"low", kLow}, {"high", kLow + 9}}})),
            (Causes{"out-of-range", "wrong-distribution"}));
}

}  // namespace
}  // namespace samebits::conformance
