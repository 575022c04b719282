// What the corpus does not show: layers, primitives from other releases, parts of tensors, and
// chance.

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "conformance/check/corpus/port.hpp"
#include "conformance/suite/wrapped_backend.hpp"
#include "samebits/detail/inputs.hpp"
#include "samebits/reports/writers.hpp"

namespace samebits::conformance {
namespace {

using reports::Status;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

const reports::Outcome& outcome_of(const reports::Report& report, const std::string& id) {
  const auto found = std::ranges::find(report.cases, id, &reports::CaseResult::id);
  if (found == report.cases.end()) {
    throw std::logic_error("no case " + id);
  }
  return found->outcome;
}

/// Answers with another primitive in place of one.
class Swapped : public WrappedBackend {
 public:
  Swapped(std::string asked, std::string given)
      : asked_(std::move(asked)), given_(std::move(given)) {}
  using WrappedBackend::answer;
  void answer(const PrimitiveRequest& request, std::span<Output> results) override {
    WrappedBackend::answer(
        {request.name == asked_ ? given_ : request.name, request.operands, request.rounds},
        results);
  }

 private:
  std::string asked_;
  std::string given_;
};

/// Answers with the recipe under other parameters.
class Misconfigured : public WrappedBackend {
 public:
  explicit Misconfigured(Parameters changes) : changes_(std::move(changes)) {}
  using WrappedBackend::answer;
  void answer(const RecipeRequest& request, Output& out) override {
    Parameters parameters = changes_;
    parameters.insert(request.recipe.parameters().begin(), request.recipe.parameters().end());
    WrappedBackend::answer(
        RecipeRequest{detail::with_parameters(request.recipe, parameters), request.start}, out);
  }

 private:
  Parameters changes_;
};

/// Stores the parts of a conjugate as packed arrays of real numbers, into cleared memory.
class PackedOutput : public WrappedBackend {
 public:
  PackedOutput(std::size_t imaginary_start, std::array<std::size_t, 2> order)
      : imaginary_start_(imaginary_start), order_(order) {}
  using WrappedBackend::answer;
  void answer(const ConjRequest& request, Output& out) override {
    WrappedBackend::answer(request, out);
    const std::span numbers(static_cast<float*>(out.view().data()), 2 * out.view().count());
    std::vector<float> stored(numbers.size());
    for (const std::size_t part : order_) {
      for (std::size_t i = 0; i < numbers.size() / 2; ++i) {
        stored[part * imaginary_start_ + i] = numbers[2 * i + part];
      }
    }
    std::ranges::copy(stored, numbers.begin());
  }

 private:
  std::size_t imaginary_start_;
  std::array<std::size_t, 2> order_;
};

/// Has `change(operand, result)` in place of each result of one float32 function.
class Miscomputed : public WrappedBackend {
 public:
  Miscomputed(std::string name, float (*change)(float, float))
      : name_(std::move(name)), change_(change) {}
  using WrappedBackend::answer;
  void answer(const PrimitiveRequest& request, std::span<Output> results) override {
    WrappedBackend::answer(request, results);
    if (request.name == name_) {
      const std::span operands(static_cast<const float*>(request.operands[0].data()),
                               request.operands[0].count());
      auto* const values = static_cast<float*>(results[0].view().data());
      std::ranges::transform(operands, std::span(values, operands.size()), values, change_);
    }
  }

 private:
  std::string name_;
  float (*change_)(float, float);
};

/// Gives Philox its key's words in the other order.
class SwappedKey : public WrappedBackend {
 public:
  using WrappedBackend::answer;
  void answer(const PrimitiveRequest& request, std::span<Output> results) override {
    PrimitiveRequest swapped = request;
    std::swap(swapped.operands[4], swapped.operands[5]);
    WrappedBackend::answer(swapped, results);
  }
};

std::vector<std::string> causes_in(const reports::Report& report) {
  std::vector<std::string> causes;
  causes.reserve(report.cases.size());
  for (const reports::CaseResult& result : report.cases) {
    causes.push_back(result.outcome.cause);
  }
  return causes;
}

const std::vector<std::string> kSomeOfEachLayer{"bitwise.umulhi.u*.random",
                                                "bitwise.philox*.random",
                                                "bitwise.math.[el][ro][fg].float32.random",
                                                "bitwise.*.n5",
                                                "bitwise.triton.rand.triton-2.2.offset64-negative",
                                                "ks.triton.randn",
                                                "conj.flat.3x4.*"};

TEST(Layers, AFailedMultiplySkipsWhatIsBuiltOnItAndNamesIt) {
  corpus::Port port({.signed_multiply32 = true});
  const reports::Report report = run_matching(port, kSomeOfEachLayer);
  EXPECT_THAT(ids_with(Status::fail, report), ElementsAre("bitwise.umulhi.uint32.random"));
  for (const char* id :
       {"bitwise.philox4x32.uint32.random", "bitwise.triton.randint.n5", "ks.triton.randn"}) {
    EXPECT_EQ(outcome_of(report, id).status, Status::skipped);
    EXPECT_THAT(outcome_of(report, id).reason, HasSubstr("the umulhi layer failed"));
  }
  for (const char* id : {"bitwise.philox4x64.uint64.random", "conj.flat.3x4.complex64",
                         "bitwise.triton.rand.triton-2.2.offset64-negative"}) {
    EXPECT_EQ(outcome_of(report, id).status, Status::pass) << id;
  }
}

TEST(Layers, AFailedLogarithmSkipsOnlyTheRecipesThatTakeOne) {
  Swapped backend("math.log", "math.log2");
  EXPECT_THAT(
      ids_with(Status::skipped, run_matching(backend, kSomeOfEachLayer)),
      testing::UnorderedElementsAre(
          "bitwise.triton.randn.n5", "bitwise.triton.randn4x.n5", "bitwise.torch.normal.n5",
          "bitwise.torch.normal_tensor.n5", "bitwise.torch.normal_mean.n5",
          "bitwise.torch.log_normal.n5", "bitwise.torch.gamma.n5", "bitwise.torch.binomial.n5",
          "bitwise.torch.dirichlet.n5", "bitwise.torch.compile.randn.n5",
          "bitwise.torch.compile.log_normal.n5", "bitwise.curand.normal.n5",
          "bitwise.curand.log_normal.n5", "bitwise.curand.device.normal.n5",
          "bitwise.curand.device.log_normal.n5", "bitwise.flaggems.randn.n5",
          "bitwise.flaggems.normal.n5", "bitwise.flaggems.normal_tensor.n5",
          "bitwise.flaggems.log_normal.n5", "bitwise.flaggems.geometric.n5", "ks.triton.randn"));
}

reports::Report with_sine(float (*change)(float, float), Requirement require) {
  Miscomputed backend("math.sin", change);
  return run_matching(backend, {"bitwise.math.sin.float32.*", "bitwise.triton.randn4x.n5"},
                      {.require = require});
}

float unreduced(float x, float sine) { return std::fabs(x) > 200 ? 0 : sine; }

TEST(Layers, ASineIsJudgedOnTheRangeThatRecipesUse) {
  const reports::Report report = with_sine(unreduced, Requirement::bounded);
  EXPECT_EQ(tally_of(report)[Status::pass], 3);
  const reports::Outcome& outcome = outcome_of(report, "bitwise.math.sin.float32.random");
  EXPECT_NEAR(std::fabs(std::stod(outcome.diagnosis.particulars.at("within_bounds_up_to"))), 202,
              2);
  EXPECT_THAT(reports::terminal_text(report, false), HasSubstr("the range that recipes use"));
}

TEST(Layers, ASineFailsWithinThatRangeOrIfEveryBitIsRequired) {
  const auto off_at_five = [](float x, float sine) { return x > 5 && x < 6 ? sine + 1e-5F : sine; };
  for (const reports::Report& report :
       {with_sine(off_at_five, Requirement::bounded), with_sine(unreduced, Requirement::exact)}) {
    EXPECT_EQ(verdict_of(report), Status::fail);
    EXPECT_EQ(outcome_of(report, "bitwise.triton.randn4x.n5").status, Status::skipped);
  }
}

TEST(Diagnosis, NamesMistakesInThePrimitivesOfPhiloxAndTheUniform) {
  SwappedKey swapped;
  EXPECT_THAT(causes_in(run_matching(swapped, {"bitwise.philox4x32.uint32.random"})),
              ElementsAre("wrong-philox"));
  Swapped curands("uniform.triton", "uniform.curand");
  EXPECT_THAT(causes_in(run_matching(curands, {"bitwise.uniform.triton.uint32.random"})),
              ElementsAre("wrong-uniform"));
}

TEST(Layers, AFailedErfSkipsNothing) {
  Swapped backend("math.erf", "math.sin");
  const reports::Tally tally = tally_of(run_matching(backend, kSomeOfEachLayer));
  EXPECT_EQ(tally[Status::fail], 1);
  EXPECT_EQ(tally[Status::skipped], 0);
}

TEST(Layers, OneBackendsFailureSkipsNothingOfTheNext) {
  corpus::Port faulty({.signed_multiply32 = true});
  WrappedBackend sound;
  const reports::Report report =
      run(select_cases({Level::quick, {"bitwise.umulhi.uint32.random", "bitwise.triton.rand.n5"}}),
          std::array<Backend*, 2>{&faulty, &sound});
  EXPECT_EQ(report.cases.back().outcome.status, Status::pass);
}

TEST(Diagnosis, NamesTheLayerOfTheCauseRatherThanOfTheCase) {
  corpus::Port port({.signed_multiply32 = true});
  EXPECT_EQ(run_matching(port, {"bitwise.triton.rand.n5"}).cases.at(0).outcome.diagnosis.layer,
            "umulhi");
}

TEST(Diagnosis, KnowsThePrimitivesOfOtherReleases) {
  Swapped subtracting("math.neg", "math.neg_by_subtraction");
  EXPECT_THAT(causes_in(run_matching(subtracting, {"bitwise.math.neg.float32.edges"})),
              ElementsAre("signed-zero"));
  Swapped old("uniform.triton", "uniform.triton_1_1_1");
  EXPECT_THAT(causes_in(run_matching(old, {"bitwise.uniform.triton.uint32.random"})),
              ElementsAre("other-release"));
}

/// Keeps the recipes of block plans, since no other's offsets and unnamed GPUs are searched. Under
/// torch.compile the offset makes the key, and the GPU's size does not matter.
reports::Report of_block_plans(reports::Report report) {
  std::erase_if(report.cases, [](const reports::CaseResult& each) {
    return testing::Value(each.id, testing::ContainsRegex(
                                       "^bitwise.(torch|flaggems|curand).(gamma|poisson|binomial|"
                                       "dirichlet|randperm|multinomial|attention|compile|device)"));
  });
  return report;
}

TEST(Diagnosis, FindsTheOffsetOfSlicesShardsAndEveryDtype) {
  Misconfigured backend({{"offset", 4000}});
  EXPECT_THAT(
      causes_in(of_block_plans(run_matching(
          backend, {"bitwise.*.shard*", "bitwise.*.slice.[as][ct]*", "bitwise.*.channels-last",
                    "bitwise.torch.*.*float*", "bitwise.torch.*.complex*"}))),
      Each("wrong-offset"));
}

TEST(Diagnosis, FindsTheGpuOfEveryRecipeOfPyTorch) {
  Misconfigured backend({{"sm-count", 3}, {"threads-per-sm", 256}});
  reports::Report report = of_block_plans(run_matching(
      backend, {"bitwise.torch.*.seed-2p32", "bitwise.torch.*.shard", "bitwise.torch.*.float64"}));
  // These are the same on every GPU.
  std::erase_if(report.cases, [](const auto& each) {
    return each.id.starts_with("bitwise.torch.bernoulli_tensor.") ||
           each.id.starts_with("bitwise.torch.func.");
  });
  EXPECT_THAT(causes_in(report), Each("other-gpu"));
}

TEST(Diagnosis, KnowsPartsThatAreWrittenAsPackedArrays) {
  const auto layout_of = [](PackedOutput backend) {
    const reports::Report report = run_matching(backend, {"conj.flat.3x4.complex64"});
    EXPECT_THAT(causes_in(report), ElementsAre("wrong-stride"));
    return report.cases.at(0).outcome.diagnosis.particulars.at("output");
  };
  EXPECT_EQ(layout_of({12, {0, 1}}), "planar");
  EXPECT_EQ(layout_of({1, {0, 1}}), "packed");
  EXPECT_EQ(layout_of({1, {1, 0}}), "packed");
}

TEST(Diagnosis, StatesTheRangeOfAWrongTailThatItCannotExplain) {
  corpus::Port port({.finish = [](float x, std::uint64_t i) { return i < 501 ? x : x + 2; }});
  EXPECT_THAT(run_matching(port, {"bitwise.triton.rand.n1023"}).cases.at(0).outcome.reason,
              HasSubstr("(all of 501 to 1022)"));
}

TEST(Diagnosis, NamesNoCauseForTinySamplesOfOtherSeeds) {
  for (int seed = 100; seed < 110; ++seed) {
    Misconfigured backend({{"seed", seed}});
    EXPECT_THAT(causes_in(run_matching(backend, {"bitwise.*.n1", "bitwise.torch.[bd]*.n5"})),
                Each(testing::AnyOf("", "unknown")));
  }
}

TEST(Diagnosis, ShortensARecipesSearchesOnceOneHasFoundNothing) {
  Misconfigured backend({{"seed", 1}});
  const reports::Report report = of_block_plans(run_matching(backend, {"bitwise.torch.*.n102?"}));
  EXPECT_THAT(causes_in(report), Each("unknown"));
  EXPECT_EQ(report.cases.front().outcome.diagnosis.offset_reach, 1 << 24);
  EXPECT_EQ(report.cases.back().outcome.diagnosis.offset_reach, 1 << 12);
}

}  // namespace
}  // namespace samebits::conformance
