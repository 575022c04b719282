#include <nlohmann/json.hpp>

#include "conformance/suite/wrapped_backend.hpp"
#include "gpu_test.hpp"
#include "samebits/reports/json.hpp"

namespace samebits::conformance {
namespace {

using GpuHeldValues = cuda::GpuTest;

/// The cases as a report gives them, less what names the backend or the time.
nlohmann::json ks_cases_on(Backend& backend) {
  nlohmann::json cases =
      nlohmann::json::parse(reports::json_text(run_matching(backend, {"ks.*"}))).at("cases");
  for (nlohmann::json& each : cases) {
    each.erase("backend");
    each.erase("command");
    each.erase("seconds");
  }
  return cases;
}

TEST_F(GpuHeldValues, GiveTheFiguresPicturesAndDigestsOfTheCpu) {
  const auto gpu = make_backend("cuda");
  ASSERT_NE(gpu->hold({Recipe("triton.rand", {{"seed", 0}, {"count", 1}})}), nullptr);
  const nlohmann::json actual = ks_cases_on(*gpu);
  const nlohmann::json expected = ks_cases_on(*make_backend("cpu"));
  ASSERT_GT(expected.size(), 50);
  ASSERT_EQ(actual.size(), expected.size());
  for (std::size_t n = 0; n < expected.size(); ++n) {
    EXPECT_TRUE(expected[n].contains("statistic") && expected[n].contains("digest"));
    EXPECT_EQ(nlohmann::json::diff(expected[n], actual[n]).dump(), "[]") << expected[n].at("id");
  }
}

}  // namespace
}  // namespace samebits::conformance
