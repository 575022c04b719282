// Words that no recording reaches. With no rounds, Philox returns its counter, so a plan can feed a
// transform the blocks (low half of offset + step, high half, lane, 0).

#include <gmock/gmock.h>

#include <cstdint>
#include <vector>

#include "fill/range.hpp"
#include "samebits/detail/plan.hpp"
#include "samebits/recipe.hpp"

namespace samebits {
namespace {

constexpr std::uint64_t kSteps = 1024;
constexpr std::uint64_t kTop = ~std::uint64_t{0};

/// Every output of kSteps blocks, whose first two words count up from `words`.
template <typename T>
std::vector<T> values_from(std::uint64_t words, std::string_view name, Target target,
                           Parameters parameters = {}) {
  parameters.insert({{"seed", 0}, {"count", 1}});
  if (name.starts_with("torch.")) {
    parameters.emplace("torch", "2.11");
  }
  const Recipe recipe(name, parameters);
  detail::BlockPlan plan = detail::block_plan_of(recipe);
  const std::uint32_t outputs = plan.pieces[0].layout.outputs;
  plan.rounds = 0;
  plan.pieces = {
      {0, kSteps * outputs, {detail::CounterRule::subsequence, words, 1, outputs, outputs}}};
  std::vector<T> values(kSteps * outputs * size_of(plan.dtype) / sizeof(T));
  fill_range(detail::with_plan(recipe, plan), 0, kSteps * outputs,
             reinterpret_cast<std::byte*>(values.data()), {1, target});
  return values;
}

/// The smallest uniforms, those around a half, and the largest, in float and in double.
const std::vector<std::uint64_t> kEdges{0,
                                        0x800000007FFFFE00,
                                        0x8000000000000000,
                                        0x7FFFFFFF001FFE00,
                                        0xFFFFFFFF001FFC00,
                                        kTop - kSteps + 1};

TEST(TorchEdges, TheVectorFormAgreesWithTheScalar) {
  for (const std::string_view name : {"torch.uniform", "torch.normal", "torch.log_normal",
                                      "torch.cauchy", "torch.exponential", "torch.bernoulli"}) {
    for (const DType dtype : {DType::float16, DType::float32, DType::float64}) {
      for (const std::uint64_t words : kEdges) {
        const auto bits = [&](Target target) {
          return values_from<std::uint16_t>(words, name, target, {{"dtype", dtype}});
        };
        for (const Target target : available_targets()) {
          EXPECT_EQ(bits(target), bits(Target::scalar))
              << name << ' ' << name_of(dtype) << ' ' << name_of(target) << ' ' << std::hex
              << words;
        }
      }
    }
  }
}

template <typename Real>
void expect_within_support(std::uint64_t words) {
  using testing::AllOf, testing::Each, testing::Ge, testing::Gt, testing::Lt;
  const auto values = [&](std::string_view name) {
    return values_from<Real>(words, name, Target::scalar, {{"dtype", dtype_of<Real>}});
  };
  EXPECT_THAT(values("torch.uniform"), Each(AllOf(Ge(0), Lt(1))));
  EXPECT_THAT(values("torch.exponential"), Each(AllOf(Gt(0), Lt(38))));
  EXPECT_THAT(values("torch.normal"), Each(AllOf(Gt(-9), Lt(9))));
  EXPECT_THAT(values("torch.cauchy"), Each(AllOf(Gt(-1e17), Lt(1e17))));
}

TEST(TorchEdges, ValuesStayWithinTheirSupport) {
  for (const std::uint64_t words : kEdges) {
    expect_within_support<float>(words);
    expect_within_support<double>(words);
  }
}

TEST(TorchEdges, CurandsUniformReachesOneAndDropoutOfNothingStillKeeps) {
  const std::uint64_t words = kTop - kSteps + 1;
  EXPECT_THAT(values_from<float>(words, "curand.uniform", Target::scalar), testing::Contains(1.0F));
  for (const Target target : available_targets()) {
    EXPECT_THAT(values_from<std::uint8_t>(words, "torch.dropout", target, {{"p", 0}}),
                testing::Each(1));
  }
}

TEST(TorchEdges, DropoutComparesInDoubleForFloat64) {
  // The first word gives exactly a half, and the probability of keeping is a half only as a float.
  const auto kept = [](DType dtype) {
    return values_from<std::uint8_t>(0x80000000, "torch.dropout", Target::scalar,
                                     {{"p", 0.5 - 1e-12}, {"dtype", dtype}})[0];
  };
  EXPECT_EQ(kept(DType::float32), 0);
  EXPECT_EQ(kept(DType::float64), 1);
}

TEST(TorchEdges, RandintTakesTheExactRemainderOfTheLargestWords) {
  for (const std::uint32_t range : {1U, 3U, 49U, 65537U, (1U << 28) - 1}) {
    for (const Target target : available_targets()) {
      const auto values =
          values_from<std::int64_t>(kTop - kSteps + 1, "torch.randint", target, {{"high", range}});
      for (std::uint64_t step = 0; step < kSteps; ++step) {
        ASSERT_EQ(values[4 * step], ((std::uint64_t{1} << 32) - kSteps + step) % range);
      }
    }
  }
}

}  // namespace
}  // namespace samebits
