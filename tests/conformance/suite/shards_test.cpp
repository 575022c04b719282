// Shards and waivers on backends that are broken on purpose. tests/python has the command's side.

#include <gmock/gmock.h>

#include <algorithm>
#include <map>

#include "conformance/suite/wrapped_backend.hpp"
#include "samebits/conformance/detail/merge.hpp"
#include "samebits/reports/json.hpp"
#include "shards/share.hpp"
#include "waivers/waivers.hpp"

namespace samebits::conformance {
namespace {

using reports::Outcome;
using reports::Report;
using reports::Status;
using testing::ElementsAre;
using testing::HasSubstr;

/// Its faults are rare, in several chunks, below other layers, and beyond a short search.
class Faulty : public WrappedBackend {
 public:
  using WrappedBackend::answer;
  void answer(const PrimitiveRequest& request, std::span<Output> results) override {
    WrappedBackend::answer(request, results);
    const auto* const operands = static_cast<const std::uint32_t*>(request.operands[0].data());
    auto* const out = static_cast<std::uint32_t*>(results[0].view().data());
    const std::int64_t count = request.operands[0].count();
    if (request.name == "math.log") {
      out[0] ^= 0x00400000;
    } else if (request.name == "uniform.triton_1_1" || request.name == "math.sqrt_rn") {
      for (std::int64_t i = 0; i < count; ++i) {
        const std::uint32_t chunk = operands[i] >> 24;
        const bool is_wrong = (chunk == 0x3F || chunk == 0x7F) && operands[i] % (3 << 20) == 77;
        out[i] += is_wrong ? chunk << 18 : 0;
      }
    } else if (request.name == "umulhi") {
      throw Unsupported("not this one");
    }
  }

  void answer(const RecipeRequest& request, Output& out) override {
    Parameters parameters = request.recipe.parameters();
    if (request.recipe.name().starts_with("triton.randint")) {
      parameters["offset"] = 70'000;
    }
    WrappedBackend::answer(RecipeRequest{Recipe(request.recipe.name(), parameters)}, out);
  }
};

Report run_selection(Backend& backend, const RunOptions& options) {
  return run(select_cases(options.selection), std::array{&backend}, options);
}

/// Each shard goes through JSON, as it would between machines.
Report run_in_shards(Backend& backend, RunOptions options, unsigned count) {
  std::vector<ShardReport> shards;
  for (unsigned index = count; index > 0; --index) {
    options.shard = {index, count};
    shards.push_back({"", reports::report_from_json(json_text(run_selection(backend, options)))});
  }
  return merge_shards(shards);
}

std::string without_times(Report report) {
  report.environment.started.clear();
  report.seconds = 0;
  for (reports::CaseResult& result : report.cases) {
    result.seconds = 0;
  }
  return json_text(report);
}

Outcome outcome_of(const Report& report, std::string_view id) {
  const auto found = std::ranges::find(report.cases, id, &reports::CaseResult::id);
  return report.cases.at(found - report.cases.begin()).outcome;
}

reports::WaiverFile waiving(std::string cases, std::string cause = "") {
  return {"known.toml",
          {{.cases = {std::move(cases)}, .cause = std::move(cause), .reason = "known"}}};
}

TEST(Shards, OfSweepsMergeIntoTheWhole) {
  Faulty backend;
  const RunOptions options{
      .selection = {Level::full,
                    {"sweep.uniform.triton_1_1.uint32.sample", "sweep.math.sqrt_rn.float32.sample",
                     "sweep.umulhi.uint32.sample"}},
      .waiver_file = waiving("sweep.uniform.*")};
  const Report whole = run_selection(backend, options);
  EXPECT_EQ(without_times(run_in_shards(backend, options, 3)), without_times(whole));

  EXPECT_THAT(ids_with(Status::waived, whole), ElementsAre(options.selection.filters[0]));
  EXPECT_THAT(ids_with(Status::fail, whole), ElementsAre(options.selection.filters[1]));
  EXPECT_THAT(ids_with(Status::skipped, whole), ElementsAre(options.selection.filters[2]));
  // More than a report lists, and from chunks that two shards have.
  const reports::Comparison found =
      outcome_of(whole, options.selection.filters[1]).comparison.value_or(reports::Comparison{});
  EXPECT_GT(found.mismatches, found.first_mismatches.size());
  EXPECT_NE(found.first_mismatches.at(0).index >> 24, found.first_mismatches.at(7).index >> 24);
}

TEST(Shards, SkipAndDiagnoseAsTheWholeDoes) {
  Faulty backend;
  for (const bool no_skips : {false, true}) {
    const RunOptions options{.no_skips = no_skips,
                             .selection = {Level::quick,
                                           {"bitwise.math.log.float32.*", "bitwise.box_muller.*",
                                            "bitwise.*.n[15]", "bitwise.triton.randint*.n1023"}}};
    const Report whole = run_selection(backend, options);
    EXPECT_THAT(outcome_of(whole, "bitwise.triton.randn.n5").reason,
                HasSubstr("math layer failed"));
    EXPECT_EQ(outcome_of(whole, "bitwise.triton.randint.n1023").cause, "wrong-offset");
    for (const unsigned count : {2, 7}) {
      EXPECT_EQ(without_times(run_in_shards(backend, options, count)), without_times(whole));
    }
  }
}

TEST(Shards, HoldEachChunkOnceAndCostTheSame) {
  const std::vector<Case> cases = select_cases({Level::exhaustive});
  constexpr unsigned kCount = 12;
  std::map<std::string, std::uint64_t> chunks;
  std::vector<double> costs(kCount);
  for (unsigned index = 1; index <= kCount; ++index) {
    for (const auto& [which, part, is_reported] : share_of(cases, {index, kCount})) {
      chunks[which.id] += is_reported ? part.value_or(reports::Part{0, which.chunks}).chunks : 0;
      costs[index - 1] += which.cost + which.shared_cost;
    }
  }
  for (const Case& which : cases) {
    EXPECT_EQ(chunks[which.id], which.chunks) << which.id;
  }
  EXPECT_LT(std::ranges::max(costs), 1.01 * std::ranges::min(costs));
  EXPECT_EQ(chunks["sweep.math.log.float32"], 256);
  EXPECT_EQ(chunks["sweep.cauchy.uint32"], 1) << "its exact distance takes all chunks at once";
}

TEST(Waivers, OfALowLayerLeaveThoseAboveToBeTested) {
  Faulty backend;
  RunOptions options{
      .selection = {Level::quick, {"bitwise.math.log.float32.*", "*.triton.randn.n5"}},
      .waiver_file = waiving("bitwise.math.log.float32.*")};
  const Report report = run_selection(backend, options);
  EXPECT_THAT(ids_with(Status::pass, report), ElementsAre("bitwise.triton.randn.n5"));
  EXPECT_EQ(verdict_of(report), Status::pass);

  options.waiver_file = waiving("bitwise.math.log.float32.*", "wrong-rounds");
  EXPECT_THAT(ids_with(Status::skipped, run_selection(backend, options)),
              ElementsAre("bitwise.triton.randn.n5"));
}

TEST(Cases, HaveTheSubjectThatTheirIdsName) {
  for (const Case& which : select_cases({Level::exhaustive})) {
    EXPECT_THAT('.' + which.id + '.', HasSubstr('.' + which.subject + '.'));
  }
}

TEST(Waivers, MustCoverEveryFault) {
  const Outcome found{.status = Status::fail,
                      .cause = "repeats",
                      .reason = "twice",
                      .other_faults = {{"unwritten", "a gap"}}};
  Outcome partly = found;
  waive("audit.x", partly, waiving("audit.*", "repeats").waivers);
  EXPECT_EQ(partly.status, Status::fail);
  EXPECT_EQ(partly.cause, "unwritten");
  EXPECT_EQ(partly.reason, "a gap");
  EXPECT_EQ(partly.other_faults.at(0).cause, "repeats");

  Outcome wholly = found;
  waive("audit.x", wholly, waiving("audit.*").waivers);
  EXPECT_EQ(wholly.status, Status::waived);
  EXPECT_EQ(wholly.waivers.size(), 2);
}

}  // namespace
}  // namespace samebits::conformance
