#include <gmock/gmock.h>

#include "conformance/suite/plugins/reported_run.hpp"
#include "scratch_folder.hpp"

namespace samebits {
namespace {

using testing::HasSubstr;

const std::string kExample = "samebits run --backend '" EXAMPLE_PLUGIN "' ";
/// The cases of 0, 1, 5 and 4097 elements.
const std::string kFourCases =
    "--filter 'bitwise.triton.randn.n[015]' --filter bitwise.triton.randn.n4097 ";
const std::string kFive = "bitwise.triton.randn.n5";

std::string faulty(const std::string& fault) {
  return "ulimit -c 0; FAULT=" + fault + " samebits run --backend '" FAULTY_PLUGIN "' ";
}

TEST(ExamplePlugin, PassesWithinBoundsAndSkipsWhatItDoesNotDeclare) {
  const ReportedRun run(kExample);
  EXPECT_EQ(run.status, 0);
  EXPECT_EQ(run.err, "");
  for (const char* id : {"bitwise.umulhi.int32.edges", "bitwise.philox4x32.uint32.random.rounds7",
                         "bitwise.triton.rand4x.triton-3.4.offset64-across-2p32",
                         "bitwise.torch.bernoulli_tensor.offset-across-2p34",
                         "conj.flat.edges.complex64", "conj.flat.rank0.complex64"}) {
    EXPECT_EQ(run[id].at("level"), "exact") << id;
  }
  for (const char* id : {"bitwise.math.log.float32.random", "bitwise.triton.randn4x.n4097",
                         "bitwise.flaggems.cauchy.block-512"}) {
    EXPECT_EQ(run[id].at("level"), "bounded") << id;
    EXPECT_GT(run[id].at("ulp_histogram").at("1"), 0) << id;
  }
  EXPECT_EQ(run["ks.flaggems.cauchy.median-5.sigma-2"].at("status"), "pass");
  for (const auto& [id, why] : {std::pair{"bitwise.torch.normal.n5", "this recipe"},
                                {"bitwise.flaggems.cauchy.float16", "this dtype"},
                                {"bitwise.triton.rand.triton-1.1", "parameter triton"},
                                {"conj.flat.parts.complex64", "parameter planar"},
                                {"bitwise.triton.rand.slice.across-2p32", "whole tensors"},
                                {"bitwise.triton.rand.shard", "whole tensors"},
                                {"conj.tiled.transposed.complex64", "packed"}}) {
    EXPECT_EQ(run[id].at("status"), "skipped") << id;
    EXPECT_THAT(run[id].at("reason"), HasSubstr(why));
  }
}

TEST(ExamplePlugin, SaysHowManyPassedOnlyWithinBounds) {
  EXPECT_THAT(shell(kExample + "--filter 'bitwise.triton.rand*4x.n4097'").out,
              HasSubstr("1 passed only within bounds"));
}

TEST(ExamplePlugin, FailsWhereExactBitsAreRequired) {
  for (const std::string& line : {kExample + "--require exact ", faulty("nvidia")}) {
    const ReportedRun run(line + kFourCases);
    EXPECT_EQ(run.status, 1);
    const nlohmann::json& result = run["bitwise.triton.randn.n4097"];
    EXPECT_EQ(result.at("cause"), "inexact-math");
    EXPECT_EQ(result.at("level"), "bounded");
    EXPECT_EQ(shell("export FAULT=nvidia; " + result.at("command").get<std::string>()).status, 1);
  }
  EXPECT_EQ(shell(faulty("nvidia") + kFourCases + "--require bounded").status, 0);
}

TEST(ExamplePlugin, IsFoundInTheWorkingFolderByItsBareName) {
  EXPECT_EQ(shell("cd \"$(dirname '" EXAMPLE_PLUGIN "')\"; samebits run --backend example.so " +
                  kFourCases)
                .status,
            0);
}

TEST(Plugin, GetsSlicesShardsAndStridesIfItAsks) {
  const ReportedRun run(faulty("parts") + "--filter 'bitwise.triton.randint.s[lh]*'");
  EXPECT_EQ(run.count("pass"), 5) << run.out;
}

TEST(Plugin, IsAskedOnlyForItsTritonRelease) {
  const ReportedRun run(faulty("triton-3.1") + "--filter 'bitwise.triton.rand.triton-?.?'");
  EXPECT_EQ(run["bitwise.triton.rand.triton-2.2"].at("status"), "pass");
  EXPECT_EQ(run["bitwise.triton.rand.triton-3.4"].at("status"), "skipped");
}

TEST(Plugin, FailsBeyondTheBoundsOrTheOutput) {
  for (const auto& [fault, id, cause] :
       {std::tuple{"cheap-series", "bitwise.triton.randn.n4097", "unknown"},
        {"cheap-series", "bitwise.math.log.float32.random", "unknown"},
        {"last-bit", "bitwise.triton.rand.n5", "unknown"},
        {"wrong-at-first", "bitwise.triton.randn4x.recorded.n1001.c0019854", "unknown"},
        {"overrun", "bitwise.triton.randn.n5", "out-of-bounds"},
        {"write-nothing", "bitwise.triton.randn.n5", "unwritten"}}) {
    const ReportedRun run(faulty(fault) + "--filter " + id);
    EXPECT_EQ(run.status, 1) << fault;
    EXPECT_EQ(run[id].at("cause"), cause) << fault;
  }
}

TEST(Plugin, ACrashOrAHangCostsOneCase) {
  for (const auto& [fault, reason] : {std::pair{"crash", "SIGSEGV"},
                                      {"fork-and-crash", "SIGSEGV"},
                                      {"exit", "exited with status 0"},
                                      {"hang", "no answer in 2 s"},
                                      {"fail", "not five"}}) {
    const ReportedRun run(faulty(fault) + kFourCases + "--timeout 2");
    EXPECT_EQ(run.status, 2) << fault;
    EXPECT_EQ(run.count("pass"), 3) << fault;
    EXPECT_EQ(run[kFive].at("status"), "error") << fault;
    EXPECT_THAT(run[kFive].at("reason"), HasSubstr(reason));
    EXPECT_THAT(run[kFive].at("command"), HasSubstr("--timeout 2"));
  }
}

TEST(Plugin, MayDeclineARequest) {
  const ReportedRun run(faulty("decline") + kFourCases);
  EXPECT_EQ(run.status, 0);
  EXPECT_EQ(run[kFive].at("status"), "skipped");
}

const std::string kTwoRecipes =
    "--filter 'bitwise.umulhi.uint32.*' --filter 'bitwise.triton.rand.n[05]' "
    "--filter 'bitwise.triton.randn.n[05]' ";

TEST(Plugin, MustAnswerSomeCaseOfAllThatItDeclares) {
  for (const auto& [line, unanswered] :
       {std::pair{faulty("decline-all") + kTwoRecipes, "triton.rand, triton.randn"},
        {faulty("only-empty") + kTwoRecipes, "triton.rand, triton.randn"},
        {faulty("decline-one") + kTwoRecipes, "triton.rand"},
        {faulty("decline-all") + "--filter bitwise.umulhi.uint32.edges --filter audit.triton.rand",
         "triton.rand"},
        {faulty("unreached"), "triton.randn"}}) {
    const Finished finished = shell(line);
    EXPECT_EQ(finished.status, 2) << line;
    EXPECT_THAT(finished.err, HasSubstr(std::string("answered no case of ") + unanswered + " ("));
  }
  EXPECT_EQ(shell(faulty("unreached") + kTwoRecipes).status, 0);
}

TEST(Plugin, CannotHideThatInShards) {
  const ScratchFolder folder;
  const auto run_shard = [&](const std::string& index) {
    shell(faulty("decline-one") + kTwoRecipes + "--shard " + index + "/2 --report " +
          folder / index);
  };
  run_shard("1");
  run_shard("2");
  const Finished merged = shell("samebits report merge -o - " + folder / "1" + " " + folder / "2");
  EXPECT_EQ(merged.status, 2);
  EXPECT_THAT(merged.err, HasSubstr("answered no case of triton.rand ("));
}

TEST(Plugin, HasAVerdictThatSaysWhatRan) {
  EXPECT_THAT(shell(kExample + kTwoRecipes).out, testing::EndsWith("; 6 of 6 cases ran\n"));
  EXPECT_THAT(shell(faulty("unreached") + kTwoRecipes).out,
              testing::EndsWith("; 2 of 6 cases ran, but no recipe did\n"));
  EXPECT_THAT(shell(faulty("unreached") + kTwoRecipes + "--backend cpu").out,
              HasSubstr("; 8 of 12 cases ran, but no recipe did on /"));
}

TEST(Plugin, ThatAlwaysHangsIsGivenUpOn) {
  const ReportedRun run(faulty("always-hang") + "--filter 'bitwise.*.n[0-9]*' --timeout 0.1");
  int timeouts = 0;
  for (const nlohmann::json& result : run.report.at("cases")) {
    timeouts += result.value("reason", "").find("timed out") != std::string::npos ? 1 : 0;
  }
  EXPECT_EQ(timeouts, 6);
  EXPECT_GT(run.count("error"), 50);
  EXPECT_EQ(run["bitwise.torch.normal.n5"].at("status"), "skipped");
}

TEST(Plugin, MayPrintAndReadAsItLikes) {
  const ReportedRun run(faulty("chatter") + kFourCases);
  EXPECT_EQ(run.count("pass"), 4);
  EXPECT_THAT(run.err, HasSubstr("not a reply"));
  EXPECT_TRUE(run.err.ends_with("no newline") || run.err.ends_with("and more\n"));
}

// The pipe ends only when every process that can write to it has: `timeout` gives 124 otherwise.
TEST(Plugin, LeavesNoProcessBehind) {
  const std::string until_all_end = " 2>&1 | timeout 60 cat; exit ${PIPESTATUS[1]}";
  EXPECT_EQ(shell(faulty("fork-and-crash") + kFourCases + until_all_end).status, 0);

  const ScratchFolder folder;
  const std::string run_and_tell = "{ " + faulty("hang") + kFourCases + "& echo $! >" +
                                   folder / "pid" + "; echo started; wait; } 2>&1";
  const std::string kill_once_hung =
      "{ read -r; read -r; kill -KILL $(<" + folder / "pid" + "); timeout 60 cat; }";
  EXPECT_EQ(shell(run_and_tell + " | " + kill_once_hung).status, 0);
}

TEST(Plugin, ThatCannotBeLoadedIsRefusedInOneLine) {
  expect_refusal("samebits run --backend missing.so", "No such file");
  expect_refusal("samebits run --backend '" SAMEBITS_SOURCE_DIR "/CMakeLists.txt'", "cannot load");
  expect_refusal("samebits run --backend '" NO_ENTRY_PLUGIN "'", "does not export");
  expect_refusal(faulty("version"), "version 2 of samebits/plugin.h, not 1");
  expect_refusal(faulty("no-size"), "must have size");
  expect_refusal(faulty("no-device"), "returned null");
  expect_refusal(faulty("crash-on-load"), "SIGABRT");
  expect_refusal(faulty("misspelt"), "'round' is neither a dtype nor a parameter");
  expect_refusal(faulty("unknown"), "'triton.gauss' is not a recipe");
  expect_refusal(kExample + "--timeout 0", "above 0");
  expect_refusal(kExample + "--require roughly", "exact, bounded");
  expect_refusal("samebits worker example.so 3<&-", "not by hand");
}

}  // namespace
}  // namespace samebits
