// Every recording of a real system, through `samebits generate -o -`, on every target.

#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <fstream>

#include "cli/program.hpp"
#include "reference/recordings.hpp"
#include "samebits/execution.hpp"
#include "samebits/reports/detail/text.hpp"
#include "scratch_folder.hpp"

namespace samebits {
namespace {

std::string text_of(const Json& value) {
  return value.is_string() ? value.get<std::string>() : value.dump();
}

/// As .npy, for which a header of 128 bytes has room.
void save(const std::string& path, const ConstView& doubles) {
  const std::string header = fmt::format(
      "{:<117}\n", fmt::format("{{'descr': '<f8', 'fortran_order': False, 'shape': ({},)}}",
                               fmt::join(doubles.shape(), ", ")));
  std::ofstream file(path, std::ios::binary);
  file << std::string_view("\x93NUMPY\1\0v\0", 10) << header;
  for (std::int64_t i = 0; i < doubles.count(); ++i) {
    std::int64_t place = 0;
    for (std::int64_t dim = std::ssize(doubles.shape()), rest = i; dim-- > 0;
         rest /= doubles.shape()[dim]) {
      place += rest % doubles.shape()[dim] * doubles.strides()[dim];
    }
    file.write(reinterpret_cast<const char*>(doubles.data()) + 8 * place, 8);
  }
}

std::string command_for(const Json& recording, const ScratchFolder& folder) {
  std::vector<std::string> words{"samebits", "generate", recording.at("recipe")};
  for (const auto& [name, value] : recording.at("params").items()) {
    words.insert(words.end(), {"--" + name, text_of(value)});
  }
  if (words[2].starts_with("torch.") && !recording.at("params").contains("torch")) {
    words.insert(words.end(), {"--torch", "2.11"});
  }
  const Recipe recipe = recorded_recipe(recording);
  for (const auto& [name, view] : detail::inputs_of(recipe)) {
    save(folder / (name + ".npy"), view);
    words.insert(words.end(), {"--input", name + "=" + folder / (name + ".npy")});
  }
  return reports::shell_command(words);
}

using FileAndTarget = std::tuple<std::string, Target>;

class Recordings : public testing::TestWithParam<FileAndTarget> {};

TEST_P(Recordings, MatchBySha256AndNextOffset) {
  const auto& [stem, target] = GetParam();
  const Json cases = recorded_cases("conformance/vectors/" + stem + ".json");
  const ScratchFolder folder;
  ASSERT_FALSE(cases.empty());
  constexpr std::array kThreads{1, 2, 3, 7};
  for (std::size_t i = 0; i < cases.size(); ++i) {
    if (cases[i].contains("inputs") && cases[i].at("params").at("count") == 0) {
      continue;  // A file with no values is refused.
    }
    const std::string command = command_for(cases[i], folder) + " --target " +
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
                         testing::Combine(testing::ValuesIn(files_of_streams()),
                                          testing::ValuesIn(available_targets())),
                         label_of);

}  // namespace
}  // namespace samebits
