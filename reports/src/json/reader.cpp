#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <system_error>

#include "json/archive.hpp"
#include "samebits/reports/detail/untrusted.hpp"
#include "samebits/reports/json.hpp"

namespace samebits::reports {
namespace {

/// Not the ordered kind, in which adding a member takes time for each that is there already.
using ParsedJson = nlohmann::json;

Report report_from(const JsonField& json) {
  if (!json.json().contains("format_version") || !json.json().contains("cases")) {
    throw std::invalid_argument("it has no format_version and cases, so it is no samebits report");
  }
  if (const auto version = json.at("format_version").count(); version != kFormatVersion) {
    throw std::invalid_argument(
        fmt::format("it has format_version {}, and this samebits reads only {}{}", version,
                    kFormatVersion, version > kFormatVersion ? "; use a later release" : ""));
  }
  require_room_for_pictures(json.at("cases"));
  Report report;
  Archive::decode(json, report);
  Archive::decode(json.at("cases"), report.cases);
  return report;
}

template <typename Text>
ParsedJson parsed(const Text& text) {
  const int depth = require_json_limits(text, "it");
  try {
    return ParsedJson::parse(text);
  } catch (const ParsedJson::exception& error) {
    // Without the library's number for the error, and the text, which may be the whole file.
    std::string_view why = error.what();
    why.remove_prefix(why.find("] ") + 2);
    throw std::invalid_argument(fmt::format("it is {}: {:.200}",
                                            depth > 0 ? "cut short or damaged" : "not JSON",
                                            printable(why.substr(0, why.find("; last read")))));
  }
}

/// Windows PowerShell saves a command's output so.
std::u16string utf16_of(std::string_view bytes) {
  const std::size_t high = bytes.starts_with("\xFF") ? 1 : 0;
  std::u16string text;
  for (std::size_t i = 2; i + 1 < bytes.size(); i += 2) {
    text += static_cast<char16_t>(static_cast<unsigned char>(bytes[i + high]) << 8 |
                                  static_cast<unsigned char>(bytes[i + 1 - high]));
  }
  return text;
}

void require_size(std::uintmax_t bytes) {
  if (bytes > kMaxJsonMiB << 20) {
    throw std::invalid_argument(fmt::format("it is larger than {} MiB", kMaxJsonMiB));
  }
}

/// So that a long stream of something else is not read to its end.
void require_start_of_report(std::string_view start) {
  using namespace std::string_view_literals;
  // Spaces, byte order marks, and the other half of a UTF-16 character.
  const std::size_t first = start.find_first_not_of(" \t\r\n\xEF\xBB\xBF\xFE\xFF\0"sv);
  if (first == std::string_view::npos || start[first] != '{') {
    throw std::invalid_argument("it does not begin with {, so it is no samebits report");
  }
}

std::string contents_of(const std::string& path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> opened(
      path == "-" ? nullptr : std::fopen(path.c_str(), "rb"), std::fclose);
  std::FILE* const file = path == "-" ? stdin : opened.get();
  std::error_code has_no_size;
  if (const auto size = std::filesystem::file_size(path, has_no_size); opened && !has_no_size) {
    require_size(size);
  }
  std::string text;
  std::string block(std::size_t{1} << 16, '\0');
  while (file != nullptr && std::feof(file) == 0 && std::ferror(file) == 0) {
    const std::size_t length = std::fread(block.data(), 1, block.size(), file);
    if (text.empty() && length == block.size()) {
      require_start_of_report(block);
    }
    require_size(text.size() + length);
    text.append(block, 0, length);
  }
  if (file == nullptr || std::ferror(file) != 0) {
    throw std::invalid_argument(std::generic_category().message(errno));
  }
  return text;
}

}  // namespace

Report report_from_json(std::string_view text) {
  if (text.empty()) {
    throw std::invalid_argument("it is empty");
  }
  const bool is_utf16 = text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF");
  const ParsedJson json = is_utf16 ? parsed(utf16_of(text)) : parsed(text);
  Report report = report_from(JsonField(json));
  // A shard's share may be empty.
  if (report.cases.empty() && !report.shard && verdict_of(report) == Status::pass) {
    report.problems.emplace_back("the report has no case");
  }
  return report;
}

Report read_report(const std::string& path) {
  try {
    return report_from_json(contents_of(path));
  } catch (const std::invalid_argument& error) {
    throw std::invalid_argument(
        fmt::format("cannot read the report {}: {}",
                    path == "-" ? "on standard input" : fmt::format("'{}'", path), error.what()));
  }
}

}  // namespace samebits::reports
