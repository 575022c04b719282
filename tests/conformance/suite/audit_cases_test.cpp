// The audit cases of `samebits run`, and their built-in waivers.

#include <fnmatch.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "conformance/audit/toy_samplers.hpp"
#include "live/edge_states.hpp"
#include "samebits/detail/plan.hpp"
#include "samebits/generator.hpp"
#include "waivers/built_in.hpp"
#include "wrapped_backend.hpp"

namespace samebits::conformance {
namespace {

using reports::Status;
using testing::ElementsAre;

TEST(AuditCases, PassOrAreWaived) {
  WrappedBackend backend;
  const reports::Report report = run_matching(backend, {"audit.*"});
  for (const reports::CaseResult& result : report.cases) {
    EXPECT_THAT(result.outcome.status, testing::AnyOf(Status::pass, Status::waived))
        << result.id << ": " << result.outcome.reason;
  }
  EXPECT_THAT(ids_with(Status::pass, report), testing::Contains("audit.samebits.cauchy"));
}

TEST(AuditCases, NeedEveryWaiver) {
  WrappedBackend backend;
  for (const BuiltInWaiver& waiver : built_in_waivers()) {
    if (!waiver.backend.empty() || !waiver.end_triton.empty()) {
      continue;  // Only that backend has the fault.
    }
    const std::string pattern(waiver.cases);
    // The first case will do: the others differ in their dtype.
    const std::vector<Case> cases = select_cases({Level::full, {pattern}});
    const reports::Outcome outcome =
        run(std::span(cases).first(1), std::array<Backend*, 1>{&backend}).cases.at(0).outcome;
    EXPECT_EQ(outcome.status, Status::waived) << cases.front().id;
    EXPECT_THAT(outcome.waivers,
                testing::Contains(testing::Field(&reports::AppliedWaiver::reason, waiver.reason)))
        << cases.front().id;
    EXPECT_NE(::fnmatch(pattern.c_str(), "audit.samebits.cauchy", 0), 0);
  }
}

TEST(AuditCases, AreNoMoreThanShareTheBudget) {
  EXPECT_LE(select_cases({Level::exhaustive, {"audit.*"}}).size(), 256);
}

TEST(AuditCases, FailForAFaultThatTheirWaiversDoNotName) {
  struct NarrowSeeds : WrappedBackend {
    using WrappedBackend::answer;
    void answer(const RecipeRequest& request, Output& out) override {
      Parameters parameters = request.recipe.parameters();
      parameters["seed"] = detail::block_plan_of(request.recipe).seed & 0xFFFFFFFF;
      WrappedBackend::answer(RecipeRequest{Recipe(request.recipe.name(), parameters)}, out);
    }
  } backend;
  const reports::Report report = run_matching(backend, {"audit.*s.cauchy"});
  EXPECT_THAT(ids_with(Status::fail, report),
              ElementsAre("audit.flaggems.cauchy", "audit.samebits.cauchy"));
  for (const reports::CaseResult& result : report.cases) {
    EXPECT_EQ(result.outcome.cause, "seed-ignored");
  }
}

/// Read from the plans, with no statistics: the first call's last step is the second call's first.
TEST(DropoutOverlap, IsInTheCounters) {
  Generator generator(1, "h200", "2.11");
  constexpr std::uint64_t kThreads = std::uint64_t{132} * 2048;
  const auto next = [&] {
    return detail::block_plan_of(generator.next("torch.dropout", {{"count", 2 * kThreads + 2}}))
        .pieces.front();
  };
  const detail::Piece first = next();
  const std::uint64_t last_step = (first.count - 1) / first.layout.outputs / first.layout.lanes;
  EXPECT_EQ(first.layout.offset + last_step, next().layout.offset);
}

TEST(EdgeStates, GiveTheirWords) {
  for (const live::EdgeState& edge : live::kEdgeStates) {
    EXPECT_EQ(toy::block(edge.seed, edge.counter)[0], edge.word);
  }
}

}  // namespace
}  // namespace samebits::conformance
