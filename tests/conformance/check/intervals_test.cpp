#include "bounds/intervals.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <numbers>
#include <numeric>
#include <vector>

#include "bounds/true_maths.hpp"
#include "compare.hpp"
#include "elements.hpp"
#include "samebits/conformance/detail/backend.hpp"
#include "samebits/fill.hpp"
#include "samebits/primitive.hpp"
#include "scalar/torch.hpp"
#include "scalar/triton.hpp"

namespace samebits::conformance {
namespace {

using detail::Uniforms;
using reports::Status;

constexpr int kCount = 4096;

Recipe recipe_of(std::string_view name, Parameters parameters = {}) {
  parameters.try_emplace("seed", 7);
  if (name.starts_with("torch.")) {
    parameters.try_emplace("torch", "2.11");
  }
  if (!parameters.contains("shape")) {
    parameters.try_emplace("count", kCount);
  }
  return {name, parameters};
}

std::vector<Interval> allowed_at(const Recipe& recipe, std::int64_t index) {
  return allowed_intervals(recipe, std::span(&index, 1));
}

/// The words at which a transform is worst conditioned: around each eighth of their range.
std::vector<std::uint32_t> edge_words() {
  std::vector<std::uint32_t> words;
  for (std::uint32_t eighth = 0; eighth < 8; ++eighth) {
    for (const std::uint32_t distance : {0, 1, 128, 256, 512, 768, 1024, 4096, 1 << 16}) {
      words.push_back((eighth << 29) + distance);
      words.push_back((eighth << 29) - distance - 1);
    }
  }
  return words;
}

TEST(TrueMaths, FollowsTheCLibrary) {
  for (const std::uint32_t word : edge_words()) {
    for (const double u : {(word + 0.5) * 0x1p-32, std::fmod(word * std::numbers::phi, 1)}) {
      const double angle = 2 * std::numbers::pi * u;
      EXPECT_NEAR(true_sin_cos(angle).sin, std::sin(angle), 0x1p-40) << angle;
      EXPECT_NEAR(true_sin_cos(angle).cos, std::cos(angle), 0x1p-40) << angle;
      if (u > 0) {
        EXPECT_NEAR(true_log(u), std::log(u), -0x1p-40 * std::log(u)) << u;
      }
    }
  }
  EXPECT_EQ(true_log(0.0), -INFINITY);
  EXPECT_EQ(true_log(1.0), 0);
}

TEST(Intervals, OnlyTransformsHaveThem) {
  std::vector<std::string_view> bounded;
  for (const char* name : {"triton.randint", "triton.rand", "triton.randn", "torch.uniform",
                           "torch.bernoulli", "torch.dropout", "curand.uniform", "curand.normal"}) {
    if (has_bound(recipe_of(name))) {
      bounded.emplace_back(name);
    }
  }
  EXPECT_EQ(bounded, (std::vector<std::string_view>{"triton.randn", "curand.normal"}));
  EXPECT_THROW(allowed_at(recipe_of("triton.rand"), 0), std::invalid_argument);
  EXPECT_THROW(allowed_at(recipe_of("triton.randn"), kCount), std::invalid_argument);
}

TEST(Intervals, HoldTheGpusBitsAndNotTheirNeighbours) {
  const std::vector<Recipe> tensors{
      recipe_of("triton.randn"),
      recipe_of("triton.randn4x", {{"triton", "1.1"}}),
      recipe_of("triton.randn4x", {{"triton", "3.1"}, {"offset-bits", 64}}),
      recipe_of("flaggems.cauchy", {{"median", 5}, {"sigma", 0.1}, {"block", 32}}),
      recipe_of("flaggems.cauchy", {{"sigma", 1000}, {"dtype", "float16"}}),
      recipe_of("flaggems.cauchy", {{"dtype", "float64"}}),
      recipe_of("flaggems.uniform", {{"low", -6.6}, {"high", 1.7}}),
      recipe_of("curand.normal", {{"std", -2}, {"offset", 6}}),
      recipe_of("torch.normal", {{"mean", 1e4}}),
      recipe_of("torch.normal", {{"std", 1e38}}),
      recipe_of("torch.normal", {{"dtype", "bfloat16"}}),
      recipe_of("torch.normal", {{"dtype", "complex64"}, {"gpu", "a100"}}),
      recipe_of("torch.normal", {{"dtype", "complex128"}, {"gpu", "a100"}}),
      recipe_of("torch.normal", {{"shape", Dims{3, 20, 50}}, {"strides", Dims{1, 150, 3}}}),
      recipe_of("torch.log_normal", {{"std", 40}}),
      recipe_of("torch.log_normal", {{"dtype", "float64"}, {"std", 300}}),
      recipe_of("torch.geometric", {{"p", 1e-3}}),
      recipe_of("torch.geometric", {{"p", 1e-3}, {"dtype", "int32"}}),
      recipe_of("torch.geometric", {{"p", 1e-17}, {"dtype", "float64"}}),
      recipe_of("torch.cauchy"),
      recipe_of("torch.cauchy", {{"dtype", "float64"}}),
      recipe_of("torch.exponential", {{"rate", 3}}),
      recipe_of("torch.exponential", {{"dtype", "float64"}, {"rate", 0.7}})};
  for (const Recipe& recipe : tensors) {
    const Output out(recipe.dtype(), recipe.shape());
    fill(out.view(), recipe);
    const std::vector<double> values = widened(out.view());
    const std::int64_t parts = parts_of(recipe.dtype());
    std::vector<std::int64_t> indices(recipe.count());
    std::iota(indices.begin(), indices.end(), 0);
    const std::vector<Interval> together = allowed_intervals(recipe, indices);
    int neighbours = 0;
    for (std::int64_t i = 1; i < std::ssize(values); ++i) {
      const Interval allowed = allowed_at(recipe, i / parts).at(i % parts);
      ASSERT_EQ(allowed.low, together.at(i).low) << recipe.name() << " at " << i;
      ASSERT_EQ(allowed.high, together.at(i).high) << recipe.name() << " at " << i;
      ASSERT_TRUE(allowed.contains(values[i])) << recipe.name() << " at " << i;
      neighbours += allowed.contains(values[i - 1]) ? 1 : 0;
    }
    EXPECT_LT(neighbours, kCount / 100) << recipe.name();
  }
}

template <typename Transform, typename ToUniforms>
void expect_edges_inside(const Recipe& recipe, ToUniforms uniforms_of) {
  const auto& transform = detail::block_plan_of(recipe).transform.template get<Transform>();
  for (const std::uint32_t a : edge_words()) {
    for (const std::uint32_t b : edge_words()) {
      const Block<std::uint32_t> block{a, b, b, a};
      for (const unsigned j : {0U, 1U}) {
        ASSERT_TRUE(allowed_interval(recipe, uniforms_of(block, j))
                        .contains(scalar::output(transform, block, j)))
            << recipe.name() << " output " << j << " of words " << a << ", " << b;
      }
    }
  }
}

template <typename Real>
void expect_torch_edges_inside() {
  const auto pair = [](const auto& block, unsigned j) {
    return Uniforms{scalar::curand_uniform<Real>(block, 0), scalar::curand_uniform<Real>(block, 1),
                    j == 0};
  };
  const auto single = [](const auto& block, unsigned j) {
    return Uniforms{scalar::curand_uniform<Real>(block, j)};
  };
  const Parameters dtype{{"dtype", dtype_of<Real>}};
  expect_edges_inside<detail::CurandNormal<Real>>(recipe_of("torch.normal", dtype), pair);
  expect_edges_inside<detail::TorchLogNormal<Real>>(recipe_of("torch.log_normal", dtype), pair);
  expect_edges_inside<detail::TorchCauchy<Real>>(recipe_of("torch.cauchy", dtype), single);
  expect_edges_inside<detail::TorchExponential<Real>>(recipe_of("torch.exponential", dtype),
                                                      single);
  for (const double p : {1e-6, 0.5, 0.99}) {
    const Recipe geometric = recipe_of("torch.geometric", {{"dtype", dtype_of<Real>}, {"p", p}});
    expect_edges_inside<detail::TorchGeometric<Real>>(geometric, single);
  }
}

TEST(Intervals, HoldTheGpusBitsAtPolesAndZeros) {
  using scalar::uint_to_uniform_float;
  expect_torch_edges_inside<float>();
  expect_torch_edges_inside<double>();
  expect_edges_inside<detail::FlagGemsCauchy>(
      recipe_of("flaggems.cauchy"),
      [](const auto& block, unsigned j) { return Uniforms{uint_to_uniform_float(block[j])}; });
  for (const char* release : {"1.1", "1.1.1", "3.6"}) {
    using Normal = detail::TritonNormal<std::uint32_t>;
    const Recipe recipe = recipe_of("triton.randn4x", {{"triton", release}});
    const detail::UniformRule rule =
        detail::block_plan_of(recipe).transform.template get<Normal>().rule;
    expect_edges_inside<Normal>(recipe, [&](const auto& block, unsigned j) {
      return Uniforms{uint_to_uniform_float(block[0], rule), uint_to_uniform_float(block[1], rule),
                      j == 1};
    });
  }
}

/// A port to libm, which in double does not even round its uniforms to float.
template <typename Real>
void expect_libm_inside() {
  constexpr Real kPi = std::numbers::pi_v<Real>;
  const Recipe normal = recipe_of("torch.normal", {{"mean", 0.3}, {"std", 0.1}});
  const Recipe exponential = recipe_of("torch.exponential", {{"rate", 0.3}});
  const Recipe geometric = recipe_of("torch.geometric", {{"p", 1e-5}});
  const Recipe cauchy = recipe_of("flaggems.cauchy");
  const auto uniform = [](std::uint32_t word) { return (Real(word) + Real(0.5)) * Real(0x1p-32); };
  const auto expect_inside = [](const Recipe& recipe, const Uniforms& uniforms, Real value) {
    EXPECT_TRUE(allowed_interval(recipe, uniforms).contains(static_cast<float>(value)))
        << recipe.name() << " of " << uniforms.first << ", " << uniforms.second;
  };
  for (const std::uint32_t a : edge_words()) {
    const float u = scalar::curand_uniform<float>({a}, 0);
    for (const std::uint32_t b : edge_words()) {
      const Real z = std::sqrt(-2 * std::log(uniform(a))) * std::sin(2 * kPi * uniform(b));
      const Uniforms pair{u, scalar::curand_uniform<float>({b}, 0), true};
      expect_inside(normal, pair, z * Real(0.1) + Real(0.3));
      expect_inside(normal, pair, std::fma(z, Real(0.1), Real(0.3)));
    }
    expect_inside(exponential, {u}, -std::log(uniform(a)) / Real(0.3));
    expect_inside(geometric, {u}, std::ceil(std::log(uniform(a)) / std::log1p(Real(-1e-5))));
    const Real v = Real(std::min(a, ~a)) * Real(4.6566127342e-10);
    const Real angle = kPi * (std::clamp(v, Real(1e-7), Real(1 - 1e-7)) - Real(0.5));
    expect_inside(cauchy, {scalar::uint_to_uniform_float(a)}, std::tan(angle));
  }
}

TEST(Intervals, HoldLibmInFloatAndDouble) {
  expect_libm_inside<float>();
  expect_libm_inside<double>();
}

/// PyTorch's samplers as libm would have them, in the type that PyTorch computes in.
template <typename Real>
void expect_torch_on_libm_inside(DType dtype, double (*stored)(Real)) {
  constexpr Real kPi = std::numbers::pi_v<Real>;
  const Real margin = std::is_same_v<Real, float> ? Real(0x1p-23) : 0;
  const Recipe log_normal = recipe_of("torch.log_normal", {{"dtype", dtype}, {"std", 5}});
  const Recipe cauchy = recipe_of("torch.cauchy", {{"dtype", dtype}, {"median", 3}});
  const Recipe exponential = recipe_of("torch.exponential", {{"dtype", dtype}, {"rate", 3}});
  std::vector<Block<std::uint32_t>> blocks;
  for (const std::uint32_t a : edge_words()) {
    for (const std::uint32_t b : edge_words()) {
      blocks.push_back({a, b, b, a});
      blocks.push_back(philox<std::uint32_t>({a, b}, {}));
    }
  }
  for (const Block<std::uint32_t>& block : blocks) {
    const Real u = scalar::curand_uniform<Real>(block, 0);
    const Real v = scalar::curand_uniform<Real>(block, 1);
    const Real z = std::sqrt(-2 * std::log(u)) * std::cos(2 * kPi * v);
    const Real t = std::tan(kPi * (std::clamp(u, margin, 1 - margin) - Real(0.5)));
    const Real e = -std::log(std::min(u, 1 - scalar::kLastStep<Real>)) / 3;
    ASSERT_TRUE(allowed_interval(log_normal, Uniforms{u, v}).contains(stored(std::exp(z * 5 + 1))));
    ASSERT_TRUE(allowed_interval(cauchy, Uniforms{u}).contains(stored(t + 3)));
    ASSERT_TRUE(allowed_interval(exponential, Uniforms{u}).contains(stored(e)));
  }
}

TEST(Intervals, HoldLibmInEveryDtype) {
  expect_torch_on_libm_inside<double>(DType::float64, [](double x) { return x; });
  expect_torch_on_libm_inside<float>(DType::float32, [](float x) -> double { return x; });
  expect_torch_on_libm_inside<float>(DType::float16,
                                     [](float x) -> double { return to_float(to_float16(x)); });
  expect_torch_on_libm_inside<float>(DType::bfloat16,
                                     [](float x) -> double { return to_float(to_bfloat16(x)); });
}

TEST(Intervals, AreWideOnlyWhereTheTransformIsIllConditioned) {
  const auto width = [](const Recipe& recipe, const Uniforms& uniforms) {
    const Interval allowed = allowed_interval(recipe, uniforms);
    return (allowed.high - allowed.low) / std::fabs(allowed.low);
  };
  const Recipe cauchy = recipe_of("flaggems.cauchy");
  EXPECT_LT(width(cauchy, {0.25}), 5e-6);
  EXPECT_GT(width(cauchy, {1e-5}), 1e-2);
  EXPECT_GT(allowed_interval(cauchy, Uniforms{1}).low, 1e5);
  const Recipe normal = recipe_of("triton.randn");
  EXPECT_LT(width(normal, {0.25, 0.125}), 5e-6);
  EXPECT_GT(width(normal, {0.25, 0.25001}), 1e-2);
  EXPECT_GT(width(normal, {0.99999, 0.125}), 1e-2);
  EXPECT_LT(width(recipe_of("torch.normal", {{"dtype", "float64"}}), {0.25, 0.125}), 1e-14);
}

class BoundedComparison : public testing::Test {
 protected:
  BoundedComparison() {
    fill(expected, request.recipe);
    answer = expected;
  }

  reports::Outcome outcome(Requirement require) {
    BitComparison comparison;
    comparison.add(expected, ConstView(answer), 0, {}, bound_for(request.recipe, request.start));
    return comparison.outcome(require);
  }

  RecipeRequest request{recipe_of("triton.randn")};
  std::vector<float> expected = std::vector<float>(kCount);
  std::vector<float> answer;
};

TEST_F(BoundedComparison, SaysWhichLevelWasReached) {
  EXPECT_EQ(outcome(Requirement::bounded).comparison->level(), "exact");
  answer[3] = std::nextafter(answer[3], 9.0F);
  answer[5] = std::bit_cast<float>(std::bit_cast<std::uint32_t>(answer[5]) + 3);
  const reports::Outcome bounded = outcome(Requirement::bounded);
  EXPECT_EQ(bounded.status, Status::pass);
  EXPECT_EQ(bounded.comparison->level(), "bounded");
  EXPECT_EQ(bounded.comparison->ulp_histogram, (std::vector<std::uint64_t>{1, 0, 1}));
  const reports::Outcome exact = outcome(Requirement::exact);
  EXPECT_EQ(exact.cause, "inexact-math");
  EXPECT_EQ(exact.comparison->first_mismatches.at(0).index, 3);
}

TEST_F(BoundedComparison, GivesANanNoDistance) {
  answer[3] = std::nextafter(answer[3], 9.0F);
  answer[4] = NAN;
  expected[5] = NAN;
  answer[5] = -NAN;
  const reports::Outcome judged = outcome(Requirement::bounded);
  EXPECT_EQ(judged.comparison->mismatches, 3);
  EXPECT_EQ(judged.comparison->ulp_histogram, std::vector<std::uint64_t>{1});
}

TEST_F(BoundedComparison, FailsOnOneElementBeyondItsBound) {
  answer[3] = std::nextafter(answer[3], 9.0F);
  for (const float wrong : {answer[9] + 1e-4F, NAN, INFINITY}) {
    answer[9] = wrong;
    const reports::Outcome bounded = outcome(Requirement::bounded);
    EXPECT_EQ(bounded.cause, "unknown");
    EXPECT_EQ(bounded.comparison->level(), "none");
    EXPECT_EQ(bounded.comparison->first_mismatches.at(0).index, 9);
  }
}

TEST_F(BoundedComparison, HoldsUniformsToTheirBits) {
  request.recipe = recipe_of("triton.rand");
  fill(expected, request.recipe);
  answer = expected;
  answer[3] = std::nextafter(answer[3], 9.0F);
  EXPECT_EQ(outcome(Requirement::bounded).status, Status::fail);
  const std::vector<std::uint32_t> words(4);
  EXPECT_FALSE(bound_for("uniform.triton", {words}));
  EXPECT_FALSE(bound_for("umulhi", {words, words}));
}

TEST(PrimitiveBound, LeavesExactlyTheViolations) {
  const std::vector<float> x{0.5F, 2, 3, 4, 5};
  const std::vector<float> logs{std::log(0.5F), 0.6931F, std::log(3.0F), std::log(4.0F), 1.6094F};
  std::vector<std::int64_t> suspects{0, 1, 3, 4};
  bound_for("math.log", {x})(logs, suspects);
  EXPECT_EQ(suspects, (std::vector<std::int64_t>{1, 4}));

  const std::vector<std::uint32_t> quarters(2, 1U << 29);
  const std::vector<float> cosines{0, 1e-5F};
  suspects = {0, 1};
  bound_for("box_muller.cos", {quarters})(cosines, suspects);
  EXPECT_EQ(suspects, (std::vector<std::int64_t>{1}));
}

}  // namespace
}  // namespace samebits::conformance
