#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "cli/program.hpp"
#include "scratch_folder.hpp"

namespace samebits {
namespace {

using nlohmann::json;
using testing::HasSubstr;
using testing::Not;

/// Hides any GPU, so that the tests mean the same on every machine.
const std::string kRun = "CUDA_VISIBLE_DEVICES= samebits run --filter ks.flaggems.cauchy ";

TEST(RunCommand, WritesTheFixedFieldsAndSkipsCudaWithoutAGpu) {
  const ScratchFolder folder;
  const Finished finished = shell(kRun + "--report " + folder / "report.json");
  EXPECT_EQ(finished.status, 0);
  EXPECT_EQ(finished.err, "");
  EXPECT_THAT(finished.out, HasSubstr("PASS: 1 passed, 0 failed, 1 skipped"));
  EXPECT_THAT(finished.out, Not(HasSubstr("\x1b")));

  const json report = json::parse(contents_of(folder / "report.json"));
  EXPECT_EQ(report.at("format_version"), 1);
  EXPECT_THAT(report.at("environment").at("command_line"), HasSubstr("samebits run --filter"));
  EXPECT_EQ(report.at("summary").at("skipped"), 1);
  const json& cpu = report.at("cases").at(0);
  EXPECT_EQ(cpu.at("id"), "ks.flaggems.cauchy");
  EXPECT_EQ(cpu.at("backend"), "cpu");
  EXPECT_EQ(cpu.at("status"), "pass");
  EXPECT_GT(cpu.at("statistic"), 0);
  EXPECT_GT(cpu.at("p_value"), cpu.at("threshold"));
  const json& cuda = report.at("cases").at(1);
  EXPECT_EQ(cuda.at("status"), "skipped");
  EXPECT_NE(cuda.at("reason"), "");
}

TEST(RunCommand, GivesOnlyJsonWhenTheReportIsStandardOutput) {
  EXPECT_EQ(json::parse(shell(kRun + "--report -").out).at("summary").at("verdict"), "pass");
}

TEST(RunCommand, ANamedBackendThatRunsNothingIsAnError) {
  const Finished finished = shell(kRun + "--backend cuda");
  EXPECT_EQ(finished.status, 2);
  EXPECT_THAT(finished.err, HasSubstr("backend cuda ran no case"));
}

TEST(RunCommand, AFailureGivesOneAndACommandThatRepeatsIt) {
  const Finished finished = shell(kRun + "--no-skips --report -");
  EXPECT_EQ(finished.status, 1);
  const std::string command = json::parse(finished.out).at("cases").at(1).at("command");
  const Finished repeated = shell("CUDA_VISIBLE_DEVICES= " + command);
  EXPECT_EQ(repeated.status, 1);
  EXPECT_THAT(repeated.out, HasSubstr("0 passed, 1 failed"));
}

TEST(RunCommand, NamesABadFlag) {
  expect_refusal("samebits run --filter 'nothing.*'", "no case matches the filter 'nothing.*'");
  expect_refusal("samebits run --filter ks.triton.rand.large", "need level full");
  expect_refusal("samebits run --filter 'ks.*' --filter 'slip.*'", "the filter 'slip.*'");
  expect_refusal("samebits run --filter '*.erf_3_9.*' --triton 3.6", "holds for Triton 3.6");
  expect_refusal("samebits run --backend abacus", "unknown backend 'abacus'");
  expect_refusal("samebits run --level thorough", "unknown level 'thorough'");
  expect_refusal("samebits run --triton three", "triton must be a version");
  expect_refusal("samebits run --report /no/such/folder/r.json", "cannot write");
  expect_refusal("samebits run --report= --no-skips", "'--report' needs a value");
  expect_refusal("samebits run --report --no-skips", "'--report' needs a value");
  expect_refusal("samebits run --triton --no-skips", "'--triton' needs a value");
  for (const std::string flag : {"--device", "--triton", "--filter", "--backend"}) {
    expect_refusal("samebits run " + flag + " ''", "'" + flag + "' needs a value");
  }
  expect_refusal("samebits report diff a b --old-backend ''", "'--old-backend' needs a value");
  expect_refusal("samebits list", "the argument 'what' is required");
  expect_refusal("samebits rum", "unknown argument 'rum'");
  expect_refusal(
      "samebits",
      "name a command: run, generate, check, identify, audit, report, attention, list, export;");
  expect_refusal("samebits report", "name a command: show, diff, merge, convert;");
  expect_refusal("samebits run --level full --level=quick", "--level is given more than once");
}

TEST(ListCommand, ListsEachTable) {
  EXPECT_THAT(shell("samebits list recipes").out, HasSubstr("BLOCK, a power of two"));
  EXPECT_THAT(shell("samebits list cases").out, HasSubstr("\nbitwise.flaggems.cauchy.n4096\n"));
  EXPECT_THAT(shell("samebits list gpus").out, testing::ContainsRegex("h100-sxm +132 +2048"));
  EXPECT_THAT(shell("samebits list backends").out, testing::ContainsRegex("cpu .* available"));
  EXPECT_THAT(shell("samebits list targets").out, testing::StartsWith("scalar\n"));
  EXPECT_THAT(shell("samebits list causes").out, testing::ContainsRegex("wrong-block +The values"));
  EXPECT_THAT(shell("samebits list distributions").out,
              testing::ContainsRegex("randint +--high, --low .default: 0"));
  expect_refusal("samebits list gpus --filter 'a*'", "are for 'list cases'");
  expect_refusal("samebits list fruit", "unknown list 'fruit'");
}

TEST(Help, IsForTheCommandThatWasNamed) {
  const Finished finished = shell("samebits generate --help");
  EXPECT_EQ(finished.status, 0);
  EXPECT_THAT(finished.out, testing::ContainsRegex("--offset-bits VALUE +triton.\\*: the width"));
  EXPECT_THAT(finished.out, HasSubstr("torch.rrelu_noise: the least slope (default: 0.125)"));
}

}  // namespace
}  // namespace samebits
