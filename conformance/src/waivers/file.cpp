// The user's file of waivers, which is TOML.

#include <toml++/toml.h>

#include <algorithm>
#include <array>

#include "files/text/lines.hpp"
#include "samebits/conformance/detail/waivers.hpp"
#include "samebits/detail/names.hpp"

namespace samebits::conformance {
namespace {

constexpr std::int64_t kMostMiB = 1;
constexpr std::array<std::string_view, 7> kKeys{"cases", "backend", "device", "versions",
                                                "cause", "reason",  "link"};

[[noreturn]] void refuse_at(const toml::source_region& place, std::string_view complaint) {
  refuse("line {}: {}", place.begin.line, complaint);
}

std::string text_of(const toml::node& node, std::string_view key) {
  const std::string text = node.value_exact<std::string>().value_or("");
  if (trimmed(text, " \t\r\n").empty()) {
    refuse_at(node.source(), fmt::format("{} must be a text in quotes, and not empty", key));
  }
  return std::string(trimmed(text, " \t\r\n"));
}

std::vector<std::string> patterns_of(const toml::node& node) {
  const toml::array* const array = node.as_array();
  if (array == nullptr || array->empty()) {
    return {text_of(node, "cases")};
  }
  std::vector<std::string> patterns;
  for (const toml::node& item : *array) {
    patterns.push_back(text_of(item, "each of cases"));
  }
  return patterns;
}

std::map<std::string, std::string> versions_of(const toml::node& node) {
  const toml::table* const table = node.as_table();
  if (table == nullptr) {
    refuse_at(node.source(), R"(versions must be a table, such as { triton = "3.6.*" })");
  }
  std::map<std::string, std::string> versions;
  for (const auto& [name, version] : *table) {
    versions.emplace(name.str(), text_of(version, "a version"));
  }
  return versions;
}

reports::Waiver waiver_of(const toml::table& table) {
  for (const auto& [key, value] : table) {
    if (std::ranges::count(kKeys, key.str()) == 0) {
      refuse_at(value.source(), fmt::format("unknown key {}; choose from {}", excerpt(key.str()),
                                            joined(kKeys, std::identity{})));
    }
  }
  for (const std::string_view key : {"cases", "reason", "link"}) {
    if (!table.contains(key)) {
      refuse_at(table.source(), fmt::format("this waiver has no {}", key));
    }
  }
  if (!table.contains("backend") && !table.contains("device")) {
    refuse_at(table.source(), R"(this waiver has no backend or device; backend = "*" means all)");
  }
  const auto text_at = [&](std::string_view key) {
    return table.contains(key) ? text_of(table.at(key), key) : std::string();
  };
  reports::Waiver waiver{.cases = patterns_of(table.at("cases")),
                         .backend = text_at("backend"),
                         .device = text_at("device"),
                         .cause = text_at("cause"),
                         .reason = text_at("reason"),
                         .link = text_at("link")};
  if (table.contains("versions")) {
    waiver.versions = versions_of(table.at("versions"));
  }
  return waiver;
}

std::vector<reports::Waiver> waivers_in(const File& file) {
  if (file.size() > kMostMiB << 20) {
    refuse("it is larger than {} MiB", kMostMiB);
  }
  const File utf8 = as_utf8(file);
  toml::table document;
  try {
    document = toml::parse(utf8.text(0, utf8.size()));
  } catch (const toml::parse_error& error) {
    refuse_at(error.source(), fmt::format("this is not TOML: {}", error.description()));
  }
  std::vector<reports::Waiver> waivers;
  for (const auto& [key, value] : document) {
    if (key.str() != "waiver" || !value.is_array_of_tables()) {
      refuse_at(value.source(), "each waiver must begin with the line [[waiver]]");
    }
    for (const toml::node& entry : *value.as_array()) {
      waivers.push_back(waiver_of(*entry.as_table()));
    }
  }
  return waivers;
}

}  // namespace

reports::WaiverFile read_waivers(const std::string& path) {
  const File file = File::open(path);
  try {
    return {path, waivers_in(file)};
  } catch (const std::invalid_argument& error) {
    refuse("cannot read the waivers in {}: {}", name_for_messages(path), error.what());
  }
}

}  // namespace samebits::conformance
