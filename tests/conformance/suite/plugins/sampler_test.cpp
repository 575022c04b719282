#include <gmock/gmock.h>

#include <fstream>

#include "conformance/suite/plugins/reported_run.hpp"
#include "scratch_folder.hpp"

namespace samebits {
namespace {

using testing::HasSubstr;

const std::string kExample = "samebits audit --backend '" SAMPLER_PLUGIN "' --sample-size 16384 ";
const std::string kTransform = "audit.transform64.float32";

std::string faulty(const std::string& fault) {
  return "ulimit -c 0; FAULT=" + fault +
         " samebits audit --backend '" FAULTY_SAMPLER_PLUGIN
         "' --distribution exponential --sample-size 16384";
}

TEST(SamplerPlugin, PassesWithItsTransformAndSaysWhatWentUnchecked) {
  const ReportedRun run(kExample + "--distribution exponential --rate 2");
  EXPECT_EQ(run.status, 0);
  EXPECT_EQ(run["audit.sample"].at("status"), "pass");
  EXPECT_EQ(run[kTransform].at("status"), "pass");
  EXPECT_THAT(run.out, HasSubstr("strided outputs went unchecked"));
}

TEST(SamplerPlugin, HasEachFaultNamed) {
  for (const auto& [fault, id] :
       {std::pair<std::string, std::string>{"overlap", "audit.sample.stream-overlap"},
        {"strides", "audit.sample.out-of-bounds"},
        {"default", "audit.sample.seed-ignored"},
        {"block", "audit.sample.not-reproducible"},
        {"clamp", kTransform + ".truncated-tail"}}) {
    const ReportedRun run(faulty(fault));
    EXPECT_EQ(run.status, 1) << fault;
    EXPECT_EQ(run.count("fail"), 1) << fault;
    EXPECT_EQ(run[id].at("status"), "fail");
  }
}

TEST(SamplerPlugin, MayHaveAFindingWaived) {
  const ReportedRun run(faulty("overlap") + " --waive stream-overlap");
  EXPECT_EQ(run.status, 0);
  EXPECT_EQ(run["audit.sample.stream-overlap"].at("status"), "waived");
}

TEST(SamplerPlugin, ThatLeavesGapsPassesUnderNoWaiverFile) {
  const ScratchFolder folder;
  std::ofstream(folder / "waivers.toml") << R"([[waiver]]
cases = "audit.sample.*"
backend = "*"
cause = "unwritten"
reason = "known"
link = "https://example.org")";
  const std::string waivers = " --waiver-file '" + std::string(folder / "waivers.toml") + "'";
  const ReportedRun negative(faulty("first-only") + waivers);
  EXPECT_EQ(negative.status, 1);
  EXPECT_EQ(negative["audit.sample.unwritten"].at("status"), "waived");
  EXPECT_EQ(negative["audit.sample.out-of-range"].at("status"), "fail");
  EXPECT_EQ(shell(faulty("idle") + waivers).status, 2);
}

TEST(SamplerPlugin, ThatCrashesOrHangsIsAnErrorThatNamesTheCall) {
  for (const std::string& line : {faulty("crash"), faulty("hang") + " --timeout 2"}) {
    const ReportedRun run(line);
    EXPECT_EQ(run.status, 2);
    EXPECT_EQ(run["audit.sample"].at("status"), "error");
    EXPECT_THAT(run["audit.sample"].at("reason"), HasSubstr("float32[5]"));
    EXPECT_EQ(run[kTransform].at("status"), "pass");
  }
}

TEST(SamplerPlugin, DoesNotPassOnItsTransformAlone) {
  const ReportedRun run(faulty("no-rate") + " --rate 2");
  EXPECT_EQ(run.status, 2);
  EXPECT_THAT(run["audit.sample"].at("reason"), HasSubstr("does not declare the parameter rate"));
  EXPECT_EQ(run[kTransform].at("status"), "pass");
}

TEST(SamplerPlugin, MustHaveTheDistribution) {
  const Finished run = shell(kExample + "--distribution normal");
  EXPECT_EQ(run.status, 2);
  EXPECT_THAT(run.err, HasSubstr("no sampler or transform that gives normal"));
  expect_refusal(kExample + "--distribution gauss", "gauss");
  expect_refusal(kExample + "--distribution normal values.npy", "--backend");
}

}  // namespace
}  // namespace samebits
