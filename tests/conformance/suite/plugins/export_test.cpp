#include <gmock/gmock.h>

#include <filesystem>

#include "conformance/suite/plugins/reported_run.hpp"
#include "scratch_folder.hpp"

namespace samebits {
namespace {

using nlohmann::json;
using testing::HasSubstr;

class Export : public testing::Test {
 protected:
  void export_cases(const std::string& filters) {
    filters_ = " " + filters;
    const Finished finished = shell("samebits export " + folder + filters_);
    ASSERT_EQ(finished.status, 0) << finished.err;
  }

  json manifest() const { return json::parse(contents_of(folder + "/manifest.json")); }
  std::string answer_file() const {
    return folder + "/" + manifest()["requests"][0]["outputs"][0]["file"].get<std::string>();
  }
  ReportedRun check() const { return ReportedRun("samebits run --backend " + folder + filters_); }

  ScratchFolder scratch;
  std::string folder = scratch / "suite";

 private:
  std::string filters_;
};

TEST_F(Export, IsAnsweredByAnIndependentProgram) {
  if (shell("python3 -c 'bytes | None'").status != 0) {
    GTEST_SKIP() << "no Python 3.10";
  }
  export_cases(
      "--filter 'bitwise.umulhi.*' --filter 'conj.*.complex64' "
      "--filter 'bitwise.triton.randn.[nso]*'");
  ASSERT_EQ(shell("python3 '" SAMEBITS_SOURCE_DIR "/examples/export/answer.py' " + folder).err, "");
  const ReportedRun run = check();
  EXPECT_EQ(run.status, 0) << run.out;
  for (const char* id : {"bitwise.umulhi.uint32.edges", "conj.flat.twice.complex64",
                         "conj.flat.flag-off.complex64", "bitwise.triton.randn.n0"}) {
    EXPECT_EQ(run[id].at("level"), "exact") << id;
  }
  EXPECT_EQ(run["bitwise.triton.randn.slice.across-2p32"].at("level"), "bounded");
  EXPECT_THAT(run["bitwise.umulhi.uint64.edges"].at("reason"), HasSubstr("no answer"));
  EXPECT_EQ(run["conj.tiled.transposed.complex64"].at("status"), "skipped");
}

TEST_F(Export, CarriesARecipesInputs) {
  if (shell("python3 -c 'bytes | None'").status != 0) {
    GTEST_SKIP() << "no Python 3.10";
  }
  export_cases("--filter 'bitwise.torch.bernoulli_tensor.[ns]*'");
  const json requests = manifest().at("requests");
  std::map<std::string, json> inputs;
  for (const json& request : requests) {
    inputs[request.at("cases").at(0)] = request.at("inputs").at(0);
  }
  const std::string prefix = "bitwise.torch.bernoulli_tensor.";
  EXPECT_EQ(inputs.at(prefix + "n5").at("name"), "p");
  EXPECT_EQ(inputs.at(prefix + "shard").at("shape"), json({6, 50, 70}));
  EXPECT_EQ(inputs.at(prefix + "slice.last").at("shape"), json({1}));
  ASSERT_EQ(shell("python3 '" SAMEBITS_SOURCE_DIR "/examples/export/answer.py' " + folder).err, "");
  const ReportedRun run = check();
  EXPECT_EQ(run.status, 0) << run.out;
  for (const char* id : {"n0", "n4097", "seed-64-bits"}) {
    EXPECT_EQ(run[prefix + id].at("level"), "exact") << id;
  }
}

TEST_F(Export, OfRecipesNeedsAnAnswerToOne) {
  if (shell("python3 -c 'bytes | None'").status != 0) {
    GTEST_SKIP() << "no Python 3.10";
  }
  export_cases("--filter bitwise.umulhi.uint32.edges");
  ASSERT_EQ(shell("python3 '" SAMEBITS_SOURCE_DIR "/examples/export/answer.py' " + folder).err, "");
  const std::string both = "--filter bitwise.umulhi.uint32.edges --filter bitwise.triton.rand.n5";
  EXPECT_EQ(shell("samebits run --backend " + folder + " " + both).status, 0);
  export_cases(both);
  const ReportedRun run = check();
  EXPECT_EQ(run.status, 2);
  EXPECT_THAT(run.err, HasSubstr("answered no case of any recipe"));
}

TEST_F(Export, TellsMissingWrongAndMalformedAnswersApart) {
  const std::string id = "bitwise.triton.rand.n5";
  export_cases("--filter " + id);
  EXPECT_EQ(manifest().at("format_version"), 1);
  EXPECT_EQ(manifest().at("requests").at(0).at("cases"), json({id}));
  EXPECT_EQ(check()[id].at("status"), "skipped");
  EXPECT_EQ(check().status, 2);

  for (const auto& [command, status] :
       {std::pair{"samebits generate triton.rand --seed 42 --count 5 -o ", "pass"},
        {"samebits generate triton.rand --seed 43 --count 5 -o ", "fail"},
        {"samebits generate triton.rand --seed 42 --count 6 -o ", "error"},
        {"samebits generate torch.uniform --seed 42 --count 5 --dtype float64 -o ", "error"},
        {"truncate -s 100 ", "error"},
        {"truncate -s 0 ", "error"}}) {
    ASSERT_EQ(shell(command + answer_file()).status, 0) << command;
    EXPECT_EQ(check()[id].at("status"), status) << command;
  }
}

TEST_F(Export, LeavesOutLargeCasesAndStoresEqualInputsOnce) {
  export_cases("--filter 'conj.flat.*x10*.complex64' --filter 'bitwise.philox4x32.*.random*'");
  EXPECT_EQ(manifest().at("requests").size(), 5);
  const std::filesystem::directory_iterator inputs(folder + "/inputs");
  EXPECT_EQ(std::distance(inputs, {}), 6);
}

TEST_F(Export, LetsNoAnswerHideAnother) {
  const std::string id = "bitwise.triton.rand.n5";
  export_cases("--filter " + id);
  ASSERT_EQ(shell("samebits generate triton.rand --seed 42 --count 5 -o " + answer_file()).status,
            0);
  std::ofstream(std::filesystem::path(answer_file()).replace_extension(".bin"))
      << std::string(20, 0);
  EXPECT_EQ(check()[id].at("status"), "error");
  EXPECT_THAT(check()[id].at("reason"), HasSubstr("remove the stale one"));
}

TEST_F(Export, RefusesWhatItCannotUse) {
  expect_refusal("samebits export " + folder + " --filter 'conj.tiled.output.*'", "needs strides");
  expect_refusal("samebits run --backend " + folder, "manifest.json is missing");
  std::ofstream(folder + "/manifest.json") << R"({"format_version": 2})";
  expect_refusal("samebits run --backend " + folder, "format_version 1");
  expect_refusal("samebits export " + folder + "/manifest.json", "manifest.json");
}

TEST_F(Export, LeavesTheManifestOfAnotherProgramAlone) {
  std::filesystem::create_directories(folder);
  for (const char* theirs : {R"({"name": "a web app"})", R"({"format_version": 1})", "a list"}) {
    std::ofstream(folder + "/manifest.json") << theirs;
    expect_refusal("samebits export " + folder, "is not from an earlier export");
    EXPECT_EQ(contents_of(folder + "/manifest.json"), theirs);
    EXPECT_FALSE(std::filesystem::exists(folder + "/inputs"));
  }
}

}  // namespace
}  // namespace samebits
