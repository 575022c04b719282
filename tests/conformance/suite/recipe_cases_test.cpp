// Each kind of recipe case fails on a backend that is broken on purpose.

#include <gmock/gmock.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <functional>
#include <limits>

#include "conformance/suite/wrapped_backend.hpp"
#include "samebits/detail/inputs.hpp"

namespace samebits::conformance {
namespace {

using reports::Outcome;
using reports::Status;
using testing::Contains;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Not;

/// Spoils the right answer, which is packed float32.
class SpoiledBackend : public WrappedBackend {
 public:
  explicit SpoiledBackend(std::function<void(std::span<float>)> spoil) : spoil_(std::move(spoil)) {}

  using WrappedBackend::answer;
  void answer(const RecipeRequest& request, Output& out) override {
    WrappedBackend::answer(request, out);
    spoil_({static_cast<float*>(out.view().data()), static_cast<std::size_t>(out.view().count())});
  }

 private:
  std::function<void(std::span<float>)> spoil_;
};

/// Answers for other parameters than those asked for.
class MisreadingBackend : public WrappedBackend {
 public:
  explicit MisreadingBackend(std::function<void(Parameters&)> misread)
      : misread_(std::move(misread)) {}

  using WrappedBackend::answer;
  void answer(const RecipeRequest& request, Output& out) override {
    Parameters parameters = request.recipe.parameters();
    misread_(parameters);
    WrappedBackend::answer({detail::with_parameters(request.recipe, parameters), request.start},
                           out);
  }

 private:
  std::function<void(Parameters&)> misread_;
};

Outcome outcome_of(const std::string& id, std::function<void(std::span<float>)> spoil) {
  SpoiledBackend backend(std::move(spoil));
  return run_matching(backend, {id}).cases.at(0).outcome;
}

void flip_last_bit(std::span<float> values) {
  values.back() = std::bit_cast<float>(std::bit_cast<std::uint32_t>(values.back()) ^ 1);
}

TEST(BitwiseCases, PassWhenNothingIsSpoiled) {
  const Outcome outcome = outcome_of("bitwise.flaggems.cauchy.n4097", [](std::span<float>) {});
  EXPECT_EQ(outcome.status, Status::pass);
  EXPECT_EQ(outcome.comparison->compared, 4097);
}

TEST(BitwiseCases, FindOneWrongBit) {
  const Outcome outcome = outcome_of("bitwise.flaggems.cauchy.n4097", flip_last_bit);
  EXPECT_EQ(outcome.status, Status::fail);
  EXPECT_EQ(outcome.comparison->mismatches, 1);
  EXPECT_EQ(outcome.comparison->first_mismatches.at(0).index, 4096);
}

TEST(BitwiseCases, FindAnUnwrittenTail) {
  const Outcome outcome = outcome_of("bitwise.triton.rand4x.n5", [](std::span<float> values) {
    std::ranges::fill(std::as_writable_bytes(values.subspan(4)), Output::kPoison);
  });
  EXPECT_EQ(outcome.status, Status::fail);
  EXPECT_EQ(outcome.cause, "unwritten");
}

TEST(BitwiseCases, FindAWriteOnEitherSideOfTheOutput) {
  for (const char* id : {"bitwise.triton.rand4x.n0", "bitwise.triton.rand4x.recorded.n16.*"}) {
    EXPECT_EQ(
        outcome_of(id, [](std::span<float> values) { *std::to_address(values.end()) = 0; }).cause,
        "out-of-bounds");
    EXPECT_EQ(outcome_of(id, [](std::span<float> values) { *(values.data() - 1) = 0; }).cause,
              "out-of-bounds");
  }
}

TEST(BitwiseCases, FindAWriteBetweenStridedElements) {
  const Outcome outcome = outcome_of("bitwise.triton.rand.slice.strided",
                                     [](std::span<float> values) { *(values.data() - 1) = 0; });
  EXPECT_EQ(outcome.cause, "out-of-bounds");
}

TEST(BitwiseCases, FindATruncatedSeedOnlyWhereItMatters) {
  MisreadingBackend backend([](Parameters& parameters) {
    parameters["seed"] = static_cast<std::uint32_t>(std::stoull(parameters["seed"].text()));
  });
  EXPECT_THAT(ids_with(Status::fail, run_matching(backend, {"bitwise.triton.rand.seed-*",
                                                            "bitwise.triton.rand.n*"})),
              ElementsAre("bitwise.triton.rand.seed-negative", "bitwise.triton.rand.seed-2p32",
                          "bitwise.triton.rand.seed-64-bits"));
}

TEST(BitwiseCases, FindACounterThatDoesNotCarry) {
  MisreadingBackend backend([](Parameters& parameters) { parameters["offset-bits"] = 32; });
  const auto failed =
      ids_with(Status::fail, run_matching(backend, {"bitwise.triton.rand.*across*"}));
  EXPECT_THAT(failed, Contains("bitwise.triton.rand.triton-3.4.offset64-across-2p32"));
  EXPECT_THAT(failed, Not(Contains("bitwise.triton.rand.offset-across-2p32")));
}

std::string cause_of(const std::string& id, std::function<void(Parameters&)> misread) {
  MisreadingBackend backend(std::move(misread));
  return run_matching(backend, {id}).cases.at(0).outcome.cause;
}

TEST(BitwiseCases, ExplainAWrongSeedOrOffsetInEveryKindOfPlan) {
  for (const std::string recipe :
       {"geometric", "bernoulli_tensor", "gamma", "poisson", "binomial", "randperm"}) {
    SCOPED_TRACE(recipe);
    const std::string prefix = "bitwise.torch." + recipe;
    EXPECT_EQ(cause_of(prefix + ".seed-2p32", [](Parameters& given) { given["seed"] = 0; }),
              "seed-truncated");
    EXPECT_EQ(
        cause_of(prefix + ".offset-across-2p32", [](Parameters& given) { given["offset"] = 0; }),
        "wrong-offset");
    // Two permutations have the same values, which shows nothing about their order.
    EXPECT_EQ(cause_of(prefix + ".n4097", [](Parameters& given) { given["seed"] = 1234567; }),
              "unknown");
  }
}

TEST(BitwiseCases, NameTheGpuOfAWholePlan) {
  EXPECT_EQ(cause_of("bitwise.torch.randperm.past-thread-limit",
                     [](Parameters& given) {
                       given["sm-count"] = 132;
                       given["threads-per-sm"] = 2048;
                     }),
            "other-gpu");
}

TEST(BitwiseCases, FindALanesUnwrittenTail) {
  const Outcome outcome = outcome_of("bitwise.torch.gamma.n1025", [](std::span<float> values) {
    std::ranges::fill(std::as_writable_bytes(values.subspan(1000)), Output::kPoison);
  });
  EXPECT_EQ(outcome.cause, "unwritten");
}

TEST(RecordedCases, FindAndLocateOneWrongBit) {
  const Outcome outcome = outcome_of("bitwise.triton.rand.recorded.n1001.*", flip_last_bit);
  EXPECT_EQ(outcome.status, Status::fail);
  ASSERT_EQ(outcome.comparison->first_mismatches.size(), 1);
  EXPECT_EQ(outcome.comparison->first_mismatches[0].index, 1000);
}

TEST(KsCases, FindAScaleThatIsFivePercentOff) {
  for (const char* id : {"ks.flaggems.cauchy", "ks.triton.randn", "ks.triton.rand4x"}) {
    const Outcome outcome = outcome_of(id, [](std::span<float> values) {
      for (float& value : values) {
        value *= 0.95F;
      }
    });
    EXPECT_EQ(outcome.cause, "wrong-distribution") << id;
    EXPECT_LT(outcome.ks->p_value, outcome.ks->threshold) << id;
  }
}

TEST(KsCases, FindOneNan) {
  const Outcome outcome = outcome_of("ks.triton.randn", [](std::span<float> values) {
    values[7] = std::numeric_limits<float>::quiet_NaN();
  });
  EXPECT_EQ(outcome.status, Status::fail);
  EXPECT_EQ(outcome.ks->nan_count, 1);
}

TEST(KsCases, PassASoundBackendWithOtherBits) {
  MisreadingBackend backend([](Parameters& parameters) { parameters["seed"] = 99; });
  const reports::Report report = run_matching(backend, {"ks.flaggems.*"});
  EXPECT_THAT(ids_with(Status::fail, report), IsEmpty());
  const std::vector<std::string> waived = ids_with(Status::waived, report);
  EXPECT_THAT(waived, testing::Each(testing::StartsWith("ks.flaggems.exponential")));
  EXPECT_EQ(ids_with(Status::pass, report).size() + waived.size(), report.cases.size());
}

TEST(KsCases, ShareOneBudgetWhateverIsSelected) {
  const double alone = outcome_of("ks.triton.rand", [](std::span<float>) {}).ks->threshold;
  const auto all = static_cast<double>(select_cases({Level::exhaustive, {"ks.*"}}).size());
  EXPECT_DOUBLE_EQ(alone * all, 1e-6);
}

}  // namespace
}  // namespace samebits::conformance
