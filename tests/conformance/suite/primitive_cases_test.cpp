#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <cstring>
#include <functional>

#include "conformance/suite/wrapped_backend.hpp"
#include "recordings/primitive_recordings.hpp"
#include "samebits/reports/writers.hpp"
#include "sweep/sweep.hpp"

namespace samebits::conformance {
namespace {

using reports::Outcome;
using reports::Status;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

/// Calls `fault(operands, result)` on each element of one primitive's first result.
template <typename Operand, typename Result = Operand>
class Faulty : public WrappedBackend {
 public:
  using Fault = std::function<void(Operand first, Operand last, Result& result)>;
  Faulty(std::string name, Fault fault) : name_(std::move(name)), fault_(std::move(fault)) {}

  using WrappedBackend::answer;
  void answer(const PrimitiveRequest& request, std::span<Output> results) override {
    WrappedBackend::answer(request, results);
    if (request.name != name_ || request.operands[0].dtype() != dtype_of<Operand>) {
      return;
    }
    const auto* const first = static_cast<const Operand*>(request.operands.front().data());
    const auto* const last = static_cast<const Operand*>(request.operands.back().data());
    auto* const out = static_cast<Result*>(results[0].view().data());
    for (std::int64_t i = request.operands[0].count(); i-- > 0;) {
      fault_(first[i], last[i], out[i]);
    }
  }

 private:
  std::string name_;
  Fault fault_;
};

std::vector<std::string> ids_for(const std::string& triton) {
  std::vector<std::string> ids;
  for (const Case& each : select_cases({Level::quick, {"*.edges"}, triton})) {
    ids.push_back(each.id);
  }
  return ids;
}

SweepRecording recording_of(std::string_view name) {
  const std::vector<SweepRecording> all = sweep_recordings();
  return *std::ranges::find(all, name, [](const auto& each) { return each.primitive.name; });
}

TEST(PrimitiveCases, EveryPrimitiveHasThem) {
  const std::vector<std::string> ids = ids_for("");
  for (const Primitive& primitive : primitives()) {
    std::string id = "bitwise.";
    id.append(primitive.name).append(".").append(name_of(primitive.operand_dtype));
    EXPECT_THAT(ids, Contains(id.append(".edges")));
  }
}

TEST(PrimitiveCases, EachHoldsFromOrUpToItsRelease) {
  const auto expect_change = [](const char* before, const char* after, const char* old_one,
                                const char* new_one) {
    const auto id = [](const char* name) {
      return std::string("bitwise.math.").append(name).append(".float32.edges");
    };
    EXPECT_THAT(ids_for(before), testing::AllOf(Contains(id(old_one)), Not(Contains(id(new_one)))));
    EXPECT_THAT(ids_for(after), testing::AllOf(Contains(id(new_one)), Not(Contains(id(old_one)))));
  };
  expect_change("3.5.1", "3.6.0+git1a2b3c", "div_rn_ftz", "div_rn");
  EXPECT_THAT(ids_for("3.7.1"), Contains("bitwise.math.neg_by_subtraction.float32.edges"));
  EXPECT_THAT(ids_for("3.8"), Not(Contains("bitwise.math.neg_by_subtraction.float32.edges")));
  expect_change("3.8.0", "3.9", "erf", "erf_3_9");
  expect_change("2.0", "latest", "sqrt_rn_ftz", "sqrt_rn");
}

TEST(PrimitiveCases, ASignedUmulhiFailsOnlyItsOwn) {
  Faulty<std::int32_t> backend("umulhi", [](std::int64_t a, std::int64_t b, std::int32_t& high) {
    high = static_cast<std::int32_t>((a * b) >> 32);
  });
  const reports::Report report = run_matching(backend, {"*.edges", "*.random*"});
  EXPECT_THAT(ids_with(Status::fail, report),
              ElementsAre("bitwise.umulhi.int32.edges", "bitwise.umulhi.int32.random"));
  const reports::Mismatch first =
      report.cases[0].outcome.comparison.value_or(reports::Comparison{}).first_mismatches.at(0);
  EXPECT_EQ(first.operands.at(0).hex, "00000001");
  EXPECT_EQ(first.operands.at(1).hex, "80000000");
  EXPECT_EQ(first.expected.hex, "00000000");
  EXPECT_EQ(first.actual.hex, "ffffffff");
}

TEST(PrimitiveCases, APhiloxThatIgnoresItsRoundsFails) {
  struct TenRounds : WrappedBackend {
    using WrappedBackend::answer;
    void answer(const PrimitiveRequest& request, std::span<Output> results) override {
      WrappedBackend::answer({request.name, request.operands}, results);
    }
  } backend;
  EXPECT_THAT(ids_with(Status::pass, run_matching(backend, {"bitwise.philox4x32.*"})),
              ElementsAre("bitwise.philox4x32.uint32.edges", "bitwise.philox4x32.uint32.random"));
}

TEST(PrimitiveCases, AFloat64ExpDoneInFloat32BreaksItsBound) {
  Faulty<double> backend("math.exp", [](double, double, double& y) { y = static_cast<float>(y); });
  const reports::Report report = run_matching(backend, {"bitwise.math.exp*.float64.*"});
  EXPECT_THAT(ids_with(Status::fail, report),
              ElementsAre("bitwise.math.exp.float64.edges", "bitwise.math.exp.float64.random"));
  EXPECT_THAT(report.cases[0].outcome.reason, HasSubstr("bound of 3 ulps, first math.exp(1.0"));
}

TEST(PrimitiveCases, ACorrectlyRoundedLogPassesOnlyWithinBounds) {
  Faulty<float> backend("math.log", [](double x, double, float& y) {
    y = x > 0 ? static_cast<float>(std::log(x)) : y;
  });
  const std::vector<std::string> filter{"bitwise.math.log.float32.random"};
  EXPECT_EQ(run_matching(backend, filter).cases[0].outcome.cause, "inexact-math");
  EXPECT_EQ(
      run_matching(backend, filter, {.require = Requirement::bounded}).cases[0].outcome.status,
      Status::pass);
}

TEST(Sweep, OneWrongResultIsFoundAndLocated) {
  Sweep sweep(recording_of("math.sqrt_rn"), {0x3F, 0x40});
  const auto sound = make_backend("cpu");
  const Outcome good = sweep.run({*sound});
  EXPECT_EQ(good.status, Status::pass);
  EXPECT_THAT(reports::json_text({{}, {{"", "", "", good, "", 0}}}),
              testing::AllOf(HasSubstr(R"("sweep":{"chunks":2,"all_chunks":256,"mismatches":0)"),
                             HasSubstr(R"("largest_error":{"error":0.49999)"),
                             HasSubstr(R"("beyond_bound":0)")));

  Faulty<float> backend("math.sqrt_rn",
                        [](float x, float, float& y) { y = x == 6.25F ? 2.5F + 3 * 0x1p-22F : y; });
  const Outcome bad = sweep.run({backend});
  EXPECT_EQ(bad.status, Status::fail);
  const reports::Comparison comparison = bad.comparison.value_or(reports::Comparison{});
  EXPECT_EQ(comparison.compared, 2 << 24);
  EXPECT_EQ(comparison.mismatches, 1);
  EXPECT_EQ(comparison.first_mismatches.at(0).index, 0x40C80000);
  EXPECT_EQ(comparison.first_mismatches.at(0).operands.at(0).decimal, "6.25");
  EXPECT_THAT(
      reports::json_text({{}, {{"", "", "", bad, "", 0}}}),
      HasSubstr(R"({"error":3.0,"unit":"ulps","bound":"0.5 ulps","operands":[{"hex":"40c80000")"));
}

TEST(Sweep, AWrongDigestFailsEvenIfTheElementsAreRight) {
  struct WrongDigest : WrappedBackend {
    std::uint64_t digest(const DigestRequest& /*request*/) override { return 0; }
  } backend;
  const Outcome outcome =
      run_matching(backend, {"sweep.math.abs.int16"}, {}, Level::full).cases[0].outcome;
  EXPECT_EQ(outcome.status, Status::fail);
  EXPECT_THAT(outcome.reason, HasSubstr("digests differ"));
}

TEST(Sweep, TheSummaryHasOneRowForBackendsThatAgree) {
  Outcome outcome;
  outcome.sweep = {256, 256, 0, reports::SweepAccuracy{2, "steps", {{"3f800000", "1"}}, 2, "", 0}};
  const reports::Report report{
      {}, {{"sweep.x", "cpu", "", outcome, "", 0}, {"sweep.x", "cuda", "", outcome, "", 0}}};
  EXPECT_THAT(reports::terminal_text(report, false),
              testing::ContainsRegex("sweep.x +cpu, cuda +0 +2 steps +3f800000\n"));
}

/// Sorts everything, as the definition does.
double distance_by_sorting(std::vector<float> values, const Ideal& ideal) {
  std::ranges::sort(values);
  const auto count = static_cast<double>(values.size());
  double distance = 0;
  double below = 0;
  for (const float value : values) {
    distance = std::max(distance, ideal.cdf(value) - below / count);
    distance = std::max(distance, ++below / count - ideal.cdf(value));
  }
  return distance;
}

TEST(Distance, EqualsThatOfTheSortedValuesWhateverTheirOrder) {
  constexpr std::size_t kSize = 100;
  // Ties, pieces whose ranges overlap, and both signs. One shift puts the largest gap on each side.
  for (const float shift : {0.0F, 0.3F, -0.3F}) {
    std::vector<float> values;
    std::vector<Range> ranges;
    for (int i = 0; i < 1000; ++i) {
      const auto size = static_cast<float>(0.5 + (i * 37 % 101) / 128.0);
      values.push_back(i < 500 ? size + shift : shift - size);
    }
    for (std::size_t first = 0; first < values.size(); first += kSize) {
      ranges.emplace_back(std::span(values).subspan(first, kSize));
    }
    const auto compute = [&](std::size_t piece, std::span<float> out) {
      std::memcpy(out.data(), &values[piece * kSize], out.size_bytes());
    };
    const Ideal& ideal = *ideal_of("cauchy");
    EXPECT_NEAR(kolmogorov_distance({ranges, kSize, compute}, ideal, 2, [](double) {}),
                distance_by_sorting(values, ideal), 1e-15);
  }
}

TEST(Distance, EachIdealHasItsKnownQuantile) {
  EXPECT_DOUBLE_EQ(ideal_of("uniform.curand")->cdf(0.25), 0.25);
  EXPECT_DOUBLE_EQ(ideal_of("box_muller.radius")->cdf(std::sqrt(std::log(4.0))), 0.5);
  EXPECT_DOUBLE_EQ(ideal_of("box_muller.sin")->cdf(0.5), 2.0 / 3);
  EXPECT_DOUBLE_EQ(ideal_of("cauchy")->cdf(1), 0.75);
  EXPECT_EQ(ideal_of("math.sin"), nullptr);
}

}  // namespace
}  // namespace samebits::conformance
