#include "recordings/primitive_recordings.hpp"

#include <charconv>
#include <map>

#include "recordings/vectors.hpp"
#include "samebits/reports/detail/json_text.hpp"

namespace samebits::conformance {
namespace {

using Words = std::vector<std::uint64_t>;

Words parse_words(const std::string& text) {
  Words words;
  const char* const end = text.data() + text.size();
  for (const char* at = text.data(); at != end;) {
    const auto [stop, error] = std::from_chars(at, end, words.emplace_back(), 16);
    if (error != std::errc{}) {
      throw std::logic_error("a vector file has a word that is not hex");
    }
    at = stop == end ? end : stop + 1;
  }
  return words;
}

/// Calls `visit(document, entry)` for the entries of `section` in each file that has `key`.
template <typename Visit>
void for_each_entry(std::string_view key, const char* section, Visit visit) {
  for (const VectorFile& file : vector_files()) {
    if (file.json.find(key) == std::string_view::npos) {
      continue;
    }
    const nlohmann::json document = reports::parse_json(file.json);
    for (const nlohmann::json& entry : document.at(section)) {
      if (!entry.at("dtype").get<std::string>().starts_with("float8")) {
        visit(document, entry);
      }
    }
  }
}

DType dtype_at(const nlohmann::json& entry, const char* key) {
  return dtype_named(entry.at(key).get<std::string>());
}

Words members_of(const nlohmann::json& document, const nlohmann::json& name) {
  for (const nlohmann::json& list : document.at("operands")) {
    if (list.at("name") == name) {
      return parse_words(list.at("bits"));
    }
  }
  throw std::logic_error("a vector file lacks the operands " + reports::dump_json(name));
}

/// All tuples of `members`, by operand, with the last one varying fastest.
std::vector<Words> all_tuples(const Words& members, std::size_t arity) {
  std::size_t count = 1;
  for (std::size_t n = 0; n < arity; ++n) {
    count *= members.size();
  }
  std::vector<Words> operands(arity);
  for (std::size_t tuple = 0; tuple < count; ++tuple) {
    for (std::size_t n = arity, rest = tuple; n-- > 0; rest /= members.size()) {
      operands[n].push_back(members[rest % members.size()]);
    }
  }
  return operands;
}

/// The file has each tuple's results side by side.
std::vector<Words> by_result(const Words& words, std::size_t tuples) {
  std::vector<Words> results(words.size() / tuples);
  for (std::size_t i = 0; i < words.size(); ++i) {
    results[i % results.size()].push_back(words[i]);
  }
  return results;
}

}  // namespace

std::vector<EdgeRecording> edge_recordings() {
  std::vector<EdgeRecording> all;
  for_each_entry("\"arity\"", "cases",
                 [&](const nlohmann::json& document, const nlohmann::json& entry) {
                   const auto operands =
                       all_tuples(members_of(document, entry.at("operands")), entry.at("arity"));
                   all.push_back({entry.at("primitive"), dtype_at(entry, "dtype"),
                                  dtype_at(entry, "result_dtype"), operands,
                                  by_result(parse_words(entry.at("results")), operands[0].size())});
                 });
  return all;
}

std::vector<SweepRecording> sweep_recordings() {
  std::vector<SweepRecording> all;
  for_each_entry("\"digests\"", "sweeps",
                 [&](const nlohmann::json& /*document*/, const nlohmann::json& entry) {
                   all.push_back({primitive_named(entry.at("primitive").get<std::string>(),
                                                  dtype_at(entry, "dtype")),
                                  parse_words(entry.at("digests"))});
                 });
  return all;
}

}  // namespace samebits::conformance
