// The user's file of waivers, which is TOML.

// Some of the library's assertions fail on malformed text, which it goes on to refuse if let be.
#undef NDEBUG
#define TOML_ASSERT(condition) static_assert(true)
#include <toml++/toml.h>

#include <algorithm>
#include <array>
#include <bit>

#include "files/text/lines.hpp"
#include "samebits/conformance/detail/waivers.hpp"
#include "samebits/detail/names.hpp"
#include "samebits/reports/detail/causes.hpp"

namespace samebits::conformance {
namespace {

constexpr std::size_t kMaxMiB = 1;
constexpr int kMaxDepth = 32;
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

std::string on_one_line(std::string_view text) {
  std::string line(take_word(text, " \t\r\n"));
  while (!text.empty()) {
    line.append(" ").append(take_word(text, " \t\r\n"));
  }
  return line;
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

std::string cause_of(const toml::node& node) {
  std::string cause = text_of(node, "cause");
  try {
    return cause == reports::Cause::unknown ? cause
                                            : std::string(name_of(reports::cause_named(cause)));
  } catch (const std::invalid_argument& error) {
    refuse_at(node.source(), error.what());
  }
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
                         .cause = table.contains("cause") ? cause_of(table.at("cause")) : "",
                         .reason = on_one_line(text_at("reason")),
                         .link = text_at("link")};
  if (table.contains("versions")) {
    waiver.versions = versions_of(table.at("versions"));
  }
  return waiver;
}

[[noreturn]] void refuse_after(std::string_view before, std::string_view complaint) {
  refuse("line {}: {}", 1 + std::ranges::count(before, '\n'), complaint);
}

/// The length of the comment or the string at the start of `text`, or else 1.
std::size_t token_length(std::string_view text) {
  const char quote = text.front();
  if (quote != '"' && quote != '\'') {
    return quote == '#' ? line_end(text) : 1;
  }
  const std::string closing(text.starts_with(std::string(3, quote)) ? 3 : 1, quote);
  std::size_t at = closing.size();
  while (at < text.size() && !text.substr(at).starts_with(closing)) {
    at += quote == '"' && text[at] == '\\' ? 2 : 1;
  }
  // A string of several lines may end in quotes of its own.
  return std::min(closing.size() == 1 ? at + 1 : text.find_first_not_of(quote, at), text.size());
}

/// The parser takes stack for each part of a dotted key, and sets no limit to them.
void require_shallow(std::string_view text) {
  int brackets = 0;
  int parts = 1;
  for (std::string_view rest = text; !rest.empty(); rest.remove_prefix(token_length(rest))) {
    const std::string_view mark = rest.substr(0, 1);
    brackets += (has_any(mark, "[{") ? 1 : 0) - (has_any(mark, "]}") ? 1 : 0);
    parts = has_any(mark, "=,\n") ? 1 : parts + (mark == "." ? 1 : 0);
    if (brackets > kMaxDepth || parts > kMaxDepth) {
      refuse_after(text.substr(0, text.size() - rest.size()),
                   fmt::format("this is nested more than {} levels deep", kMaxDepth));
    }
  }
}

toml::table parsed(std::string_view text, std::string_view hint = "") {
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    refuse_at(error.source(),
              fmt::format("this is not TOML: {}{}", printable(error.description(), 200), hint));
  }
}

/// With the UTF-8 sequences of a string as escapes. The library refuses any that is malformed.
std::string escaped(std::string_view string) {
  std::string result;
  while (!string.empty()) {
    const auto lead = static_cast<unsigned char>(string.front());
    const auto size = static_cast<std::size_t>(std::countl_one(lead));
    const std::string_view tail = string.substr(1, size - 1);
    const auto continues = [](unsigned char byte) { return std::countl_one(byte) == 1; };
    if (size < 2 || size > 4 || tail.size() != size - 1 || !std::ranges::all_of(tail, continues)) {
      result += string.front();
      string.remove_prefix(1);
      continue;
    }
    std::uint32_t code = lead & (0x7FU >> size);
    for (const unsigned char byte : tail) {
      code = code << 6 | (byte & 0x3FU);
    }
    result += fmt::format("\\U{:08X}", code);
    string.remove_prefix(size);
  }
  return result;
}

/// The library's test for a space is undefined for many letters beyond ASCII, so none may reach it.
/// Valid TOML has them tested only after a backslash that continues a line of a string.
toml::table safely_parsed(std::string_view text) {
  std::string plain(text);
  std::ranges::replace_if(plain, [](unsigned char byte) { return byte >= 0x80; }, '?');
  parsed(plain, plain == text ? "" : " (spaces, quotes and keys must be plain ASCII)");
  std::string safe;
  for (; !text.empty(); text.remove_prefix(token_length(text))) {
    const std::string_view token = text.substr(0, token_length(text));
    safe += token.starts_with(R"(""")") ? escaped(token) : std::string(token);
  }
  return parsed(safe);
}

std::vector<reports::Waiver> waivers_in(const File& file) {
  const File utf8 = as_utf8(file);
  const std::string text = utf8.text(utf8.text(0, 3) == "\uFEFF" ? 3 : 0, utf8.size());
  require_shallow(text);
  const toml::table document = safely_parsed(text);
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
  try {
    return {path, waivers_in(File::open(path, kMaxMiB))};
  } catch (const std::invalid_argument& error) {
    refuse("cannot read the waivers in {}: {}", name_for_messages(path), error.what());
  }
}

}  // namespace samebits::conformance
