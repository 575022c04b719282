// What lane plans and whole plans promise, and the operators that are built on them.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <future>
#include <numeric>

#include "samebits/detail/inputs.hpp"
#include "samebits/detail/plan.hpp"
#include "samebits/fill.hpp"

namespace samebits {
namespace {

template <typename T>
std::vector<T> slice_of(const Recipe& recipe, std::int64_t first, std::int64_t count) {
  std::vector<T> values(count);
  fill_slice(values, recipe, first);
  return values;
}

/// Binomials of one law, from lanes of another shape than PyTorch's.
Recipe binomials(std::uint64_t width, std::uint64_t depth) {
  static constexpr double kCount = 1e7;
  static constexpr double kProbability = 0.3;
  const Recipe recipe =
      detail::with_inputs({"torch.binomial", {{"seed", 9}, {"count", 100}, {"torch", "2.11"}}},
                          {{"count", {&kCount, Dims{}}}, {"prob", {&kProbability, Dims{}}}});
  auto plan = std::get<detail::LanePlan>(detail::plan_of(recipe));
  plan.width = width;
  plan.depth = depth;
  return detail::with_plan(recipe, plan);
}

TEST(LanePlan, DealsEachLanesValuesDownAColumnOfItsTile) {
  const auto firsts = slice_of<float>(binomials(1, 1), 0, 100);
  const auto in_rows = slice_of<float>(binomials(1, 4), 0, 100);
  const auto in_columns = slice_of<float>(binomials(5, 4), 0, 100);
  for (std::size_t lane = 0; lane < 25; ++lane) {
    EXPECT_EQ(in_rows[4 * lane], firsts[lane]);
    EXPECT_NE(in_rows[4 * lane + 1], firsts[lane]);
    for (std::size_t turn = 0; turn < 4; ++turn) {
      EXPECT_EQ(in_columns[lane / 5 * 20 + 5 * turn + lane % 5], in_rows[4 * lane + turn]);
    }
  }
}

TEST(LanePlan, GivesASliceThatStartsAnywhereInALane) {
  const Recipe recipe = binomials(5, 4);
  const auto all = slice_of<float>(recipe, 0, 100);
  for (std::int64_t first = 0; first < 45; ++first) {
    for (const std::int64_t count : {1, 3, 7, 30}) {
      EXPECT_EQ(slice_of<float>(recipe, first, count),
                std::vector(all.begin() + first, all.begin() + first + count));
    }
  }
}

TEST(LanePlan, PassesOverBadInputsBetweenTheWantedElements) {
  const Recipe recipe("torch.gamma", {{"seed", 9}, {"shape", Dims{3, 2}}});
  const auto column = [&](const std::vector<float>& concentrations) {
    std::vector<float> values(3);
    fill_shard({values.data(), {3, 1}}, recipe, {0, 0}, {{"concentration", concentrations}});
    return values;
  };
  EXPECT_EQ(column({2, NAN, 3, -0.9F, 4, INFINITY}), column({2, 1, 3, 1, 4, 1}));
  EXPECT_THROW(column({2, 1, -3, 1, 4, 1}), std::invalid_argument);
}

TEST(WholePlan, GivesThreadsThatShareARecipeTheSamePermutation) {
  const Recipe recipe("torch.randperm", {{"seed", 3}, {"count", 50000}, {"gpu", "t4"}});
  const auto all = [&] { return slice_of<std::int64_t>(recipe, 0, 50000); };
  auto other = std::async(std::launch::async, all);
  std::vector<std::int64_t> values = all();
  EXPECT_EQ(other.get(), values);
  std::vector<std::int64_t> indices(50000);
  std::iota(indices.begin(), indices.end(), 0);
  EXPECT_NE(values, indices);
  std::ranges::sort(values);
  EXPECT_EQ(values, indices);
}

TEST(WholePlan, DoesNotHandItsValuesOnToAChangedCopy) {
  const Recipe one("torch.randperm", {{"seed", 1}, {"count", 100}, {"torch", "2.11"}});
  const Recipe two("torch.randperm", {{"seed", 2}, {"count", 100}, {"torch", "2.11"}});
  const auto first = slice_of<std::int64_t>(one, 0, 100);
  auto plan = std::get<detail::WholePlan>(detail::plan_of(one));
  plan.sources = std::get<detail::WholePlan>(detail::plan_of(two)).sources;
  EXPECT_NE(slice_of<std::int64_t>(detail::with_plan(one, plan), 0, 100), first);
}

// The expected values are from separate models of PyTorch's kernels, in NumPy.
TEST(Operators, AgreeWithModelsOfTheirKernels) {
  const auto recipe = [](const char* name, std::int64_t count, Parameters parameters = {}) {
    parameters.insert({{"seed", 5}, {"offset", 8}, {"count", count}});
    return Recipe(name, parameters);
  };
  using Floats = std::vector<float>;
  EXPECT_EQ(slice_of<float>(recipe("torch.geometric", 8, {{"p", 0.2}}), 0, 8),
            (Floats{1, 2, 2, 11, 6, 2, 2, 7}));

  Floats values(16);
  fill(values, recipe("torch.bernoulli_tensor", 16), {{"p", Floats{0.5}}});
  EXPECT_EQ(values, (Floats{0, 0, 1, 1, 0, 1, 1, 0, 0, 0, 1, 1, 1, 1, 1, 0}));

  // NumPy's maths is not the GPU's, so this shows the words and the branches, not the last bits.
  const Floats expected{3.07977388e-3F, 3.62696394F, 0.272043363F, 0.362319285F, 22.6101549F};
  values.resize(5);
  fill(values, recipe("torch.gamma", 5), {{"concentration", Floats{0.5, 2.5, 1, 0.1F, 30}}});
  for (std::size_t i = 0; i < values.size(); ++i) {
    EXPECT_NEAR(values[i] / expected[i], 1, 1e-5) << i;
  }

  // The first has three equal keys, and the second two pairs.
  for (const auto& [seed, order] :
       {std::pair{2962, Dims{4, 0, 3, 2, 1}}, {1242, {4, 3, 1, 2, 0}}}) {
    const Recipe randperm("torch.randperm", {{"seed", seed}, {"count", 5}, {"torch", "2.11"}});
    EXPECT_EQ(slice_of<std::int64_t>(randperm, 0, 5), order);
    EXPECT_EQ(randperm.next_offset(), 12);
  }
}

TEST(Operators, RefuseWhatPyTorchRefuses) {
  for (const auto& [dtype, most] : {std::pair{"int8", 128}, {"uint8", 256}, {"float16", 2049}}) {
    Parameters parameters{{"seed", 0}, {"dtype", dtype}, {"count", most}, {"torch", "2.11"}};
    EXPECT_NO_THROW(Recipe("torch.randperm", parameters));
    parameters["count"] = most + 1;
    EXPECT_THROW(Recipe("torch.randperm", parameters), std::invalid_argument);
  }
  for (const double p : {0.0, 1.0}) {
    EXPECT_THROW(Recipe("torch.geometric", {{"seed", 0}, {"count", 1}, {"p", p}}),
                 std::invalid_argument);
  }
}

TEST(Operators, RandpermNeedsAGpuOnceItsKeysDo) {
  EXPECT_NO_THROW(Recipe("torch.randperm", {{"seed", 0}, {"count", 6144}, {"torch", "2.11"}}));
  EXPECT_THROW(Recipe("torch.randperm", {{"seed", 0}, {"count", 6145}, {"torch", "2.11"}}),
               std::invalid_argument);
}

}  // namespace
}  // namespace samebits
