#pragma once

// Reading the cases that tools/record writes, and holding a recipe to one.

#include <gtest/gtest.h>
#include <openssl/sha.h>

#include <array>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <map>
#include <memory>
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>
#include <string>
#include <vector>

#include "samebits/detail/inputs.hpp"
#include "samebits/fill.hpp"

namespace samebits {

using Json = nlohmann::json;
using Bytes = std::vector<std::uint8_t>;

/// `path` starts at the project's root.
inline Json recorded_cases(const std::string& path) {
  return Json::parse(std::ifstream(SAMEBITS_SOURCE_DIR "/" + path)).at("cases");
}

/// The stems of the files in conformance/vectors that record recipes.
inline std::set<std::string> files_of_streams() {
  std::set<std::string> stems;
  for (const auto& file :
       std::filesystem::directory_iterator(SAMEBITS_SOURCE_DIR "/conformance/vectors")) {
    const Json cases = Json::parse(std::ifstream(file.path())).value("cases", Json::array());
    if (!cases.empty() && cases[0].contains("recipe")) {
      stems.insert(file.path().stem().string());
    }
  }
  return stems;
}

inline Parameters recorded_parameters(const Json& recorded) {
  Parameters parameters;
  for (const auto& [name, value] : recorded.at("params").items()) {
    parameters[name] = value.is_string() ? value.get<std::string>() : value.dump();
  }
  parameters.erase("slice");
  if (recorded.value("recipe", "").starts_with("torch.")) {
    parameters.emplace("torch", "2.11");
  }
  return parameters;
}

inline detail::InputLists recorded_inputs(const Json& recorded) {
  detail::InputLists lists;
  for (const auto& [name, list] : recorded.value("inputs", Json::object_t{})) {
    for (const Json& element : list) {
      lists[name].push_back(element.is_string() ? std::stod(element.get<std::string>())
                                                : element.get<double>());
    }
  }
  return lists;
}

inline Recipe recorded_recipe(const Json& recorded) {
  return detail::with_repeated_inputs(
      {recorded.at("recipe").get<std::string>(), recorded_parameters(recorded)},
      recorded_inputs(recorded));
}

template <typename Range>
std::string hex_of(const Range& bytes) {
  std::ostringstream text;
  for (const std::uint8_t byte : bytes) {
    text << std::hex << std::setw(2) << std::setfill('0') << int{byte};
  }
  return text.str();
}

inline std::string sha256_of(const Bytes& bytes) {
  std::array<std::uint8_t, SHA256_DIGEST_LENGTH> digest{};
  SHA256(bytes.data(), bytes.size(), digest.data());
  return hex_of(digest);
}

inline Bytes bytes_of(const Recipe& recipe, std::int64_t first, std::int64_t last,
                      Execution execution = {}) {
  Bytes bytes((last - first) * size_of(recipe.dtype()));
  fill_slice(View(bytes.data(), recipe.dtype(), {last - first}), recipe, first, execution);
  return bytes;
}

inline Bytes bytes_of(const Recipe& recipe) { return bytes_of(recipe, 0, recipe.count()); }

inline void expect_as_recorded(const Recipe& recipe, const Json& recorded,
                               Execution execution = {}) {
  SCOPED_TRACE(std::string(recipe.name()) + " " + recorded.at("params").dump());
  const std::string slice =
      recorded.at("params").value("slice", "0:" + std::to_string(recipe.count()));
  const Bytes bytes =
      bytes_of(recipe, std::stoll(slice), std::stoll(slice.substr(slice.find(':') + 1)), execution);
  EXPECT_EQ(sha256_of(bytes), recorded.at("sha256").get<std::string>());
  EXPECT_EQ(name_of(recipe.dtype()), recorded.at("type").get<std::string>());
  EXPECT_EQ(recipe.next_offset() ? std::to_string(*recipe.next_offset()) : "",
            recorded.value("next_offset", ""));
}

}  // namespace samebits
