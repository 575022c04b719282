// Every recording of a real system, through `samebits generate -o -`, on every target.

#include <gtest/gtest.h>

#include <filesystem>
#include <nlohmann/json.hpp>

#include "cli/program.hpp"
#include "samebits/execution.hpp"
#include "samebits/reports/detail/text.hpp"
#include "scratch_folder.hpp"

namespace samebits {
namespace {

using nlohmann::json;

const std::filesystem::path kVectors = SAMEBITS_SOURCE_DIR "/conformance/vectors";

std::vector<std::string> stream_files() {
  std::vector<std::string> stems;
  for (const auto& file : std::filesystem::directory_iterator(kVectors)) {
    if (contents_of(file.path()).find("\"recipe\"") != std::string::npos) {
      stems.push_back(file.path().stem());
    }
  }
  return stems;
}

std::string text_of(const json& value) {
  return value.is_string() ? value.get<std::string>() : value.dump();
}

std::string command_for(const json& recording) {
  std::vector<std::string> words{"samebits", "generate", recording.at("recipe")};
  for (const auto& [name, value] : recording.at("params").items()) {
    words.insert(words.end(), {"--" + name, text_of(value)});
  }
  return reports::shell_command(words);
}

using FileAndTarget = std::tuple<std::string, Target>;

class Recordings : public testing::TestWithParam<FileAndTarget> {};

TEST_P(Recordings, MatchBySha256AndNextOffset) {
  const auto& [stem, target] = GetParam();
  const json cases = json::parse(contents_of(kVectors / (stem + ".json"))).at("cases");
  ASSERT_FALSE(cases.empty());
  constexpr std::array kThreads{1, 2, 3, 7};
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const std::string command = command_for(cases[i]) + " --target " +
                                std::string(name_of(target)) + " --threads " +
                                std::to_string(kThreads.at(i % kThreads.size()));
    const Finished finished = shell(command + " -o - | openssl dgst -sha256 -r");
    EXPECT_EQ(finished.out.substr(0, 64), text_of(cases[i].at("sha256"))) << command << '\n'
                                                                          << finished.err;
    if (target == Target::scalar && cases[i].contains("next_offset")) {
      EXPECT_EQ(shell(command + " --next-offset").out, text_of(cases[i].at("next_offset")) + "\n")
          << command;
    }
  }
}

std::string label_of(const testing::TestParamInfo<FileAndTarget>& info) {
  std::string label = std::get<std::string>(info.param);
  std::ranges::replace(label, '-', '_');
  return label.append("_").append(name_of(std::get<Target>(info.param)));
}

INSTANTIATE_TEST_SUITE_P(Generate, Recordings,
                         testing::Combine(testing::ValuesIn(stream_files()),
                                          testing::ValuesIn(available_targets())),
                         label_of);

}  // namespace
}  // namespace samebits
