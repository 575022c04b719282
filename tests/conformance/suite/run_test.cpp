#include <gmock/gmock.h>

#include <set>

#include "conformance/suite/wrapped_backend.hpp"

namespace samebits::conformance {
namespace {

using reports::Report;
using reports::Status;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::MatchesRegex;

const std::vector<std::string> kTwoCases{"bitwise.triton.rand.n1", "bitwise.triton.rand.n5"};

template <typename Exception>
class ThrowsAtOne : public WrappedBackend {
 public:
  using WrappedBackend::answer;
  void answer(const RecipeRequest& request, Output& out) override {
    if (request.recipe.count() == 1) {
      throw Exception("not today");
    }
    WrappedBackend::answer(request, out);
  }
};

class Absent : public WrappedBackend {
 public:
  Absent() : WrappedBackend({.description = {"broken"}, .unavailable_reason = "no such card"}) {}
};

TEST(Run, GoesOnAfterAnError) {
  ThrowsAtOne<std::runtime_error> backend;
  const Report report = run_matching(backend, kTwoCases);
  EXPECT_THAT(ids_with(Status::error, report), ElementsAre(kTwoCases[0]));
  EXPECT_THAT(ids_with(Status::pass, report), ElementsAre(kTwoCases[1]));
  EXPECT_EQ(report.cases[0].outcome.reason, "not today");
  EXPECT_THAT(report.cases[0].command, HasSubstr("--backend broken --filter " + kTwoCases[0]));
  EXPECT_EQ(verdict_of(report), Status::error);
}

TEST(Run, SkipsWhatABackendLacksUnlessToldNotTo) {
  ThrowsAtOne<Unsupported> backend;
  const Report lenient = run_matching(backend, kTwoCases);
  EXPECT_THAT(ids_with(Status::skipped, lenient), ElementsAre(kTwoCases[0]));
  EXPECT_EQ(verdict_of(lenient), Status::pass);
  EXPECT_EQ(verdict_of(run_matching(backend, kTwoCases, {.no_skips = true})), Status::fail);
}

TEST(Run, NeverPassesACaseOnAnAbsentBackend) {
  Absent backend;
  const Report report = run_matching(backend, kTwoCases, {.backends_were_named = true});
  EXPECT_EQ(ids_with(Status::skipped, report), kTwoCases);
  EXPECT_EQ(report.cases[0].outcome.reason, "no such card");
  EXPECT_THAT(report.problems, ElementsAre("backend broken ran no case: no such card"));
  EXPECT_EQ(verdict_of(report), Status::error);
}

TEST(Selection, IdsAreDistinctAndSafeAsFilters) {
  std::set<std::string> ids;
  for (const Case& each : select_cases({Level::exhaustive})) {
    EXPECT_TRUE(ids.insert(each.id).second) << each.id;
    EXPECT_THAT(each.id, MatchesRegex("(bitwise|ks|conj|sweep|audit)(\\.[a-z0-9_-]+)+"));
  }
}

TEST(Selection, ATritonVersionKeepsItsOwnStreamsAndTheOtherFamilies) {
  std::vector<std::string> ids;
  for (const Case& each :
       select_cases({Level::quick,
                     {"bitwise.triton.rand.triton-?.?", "bitwise.triton.rand.*64-negative",
                      "bitwise.flaggems.cauchy.n5", "bitwise.torch.cauchy.n5"},
                     "3.1.0"})) {
    ids.push_back(each.id);
  }
  EXPECT_THAT(ids, ElementsAre("bitwise.triton.rand.triton-2.0", "bitwise.triton.rand.triton-2.2",
                               "bitwise.triton.rand.triton-2.2.offset64-negative",
                               "bitwise.triton.rand.triton-3.4", "bitwise.flaggems.cauchy.n5",
                               "bitwise.torch.cauchy.n5"));
}

}  // namespace
}  // namespace samebits::conformance
