#include "samebits/reports/detail/report_file.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <initializer_list>
#include <sstream>
#include <stdexcept>

#include "samebits/reports/detail/untrusted.hpp"
#include "samebits/reports/writers.hpp"

namespace samebits::reports {
namespace {

struct Format {
  std::string_view extension;
  std::string (*text_of)(const Report&);
};

constexpr std::array kFormats = std::to_array<Format>({
    {"", json_text},
    {".json", json_text},
    {".html", html_text},
    {".htm", html_text},
    {".xml", junit_text},
    {".md", markdown_text},
    {".txt", [](const Report& report) { return terminal_text(report, false); }},
});

const Format& format_for(const std::string& path) {
  const std::string extension = extension_of(path);
  for (const Format& format : kFormats) {
    if (format.extension == extension) {
      return format;
    }
  }
  // The ten characters that end a name from mktemp are no extension.
  constexpr std::string_view kOfMktemp = ".XXXXXXXXXX";
  if (std::error_code missing;
      extension.size() == kOfMktemp.size() || std::filesystem::is_other(path, missing)) {
    return kFormats.front();
  }
  throw std::invalid_argument(fmt::format(
      "'{}' names no format of report; end it with .json, .html, .xml (JUnit), .md or .txt", path));
}

/// Texts that a format always has, in order. The first begins the file, and the last ends it.
using Landmarks = std::array<std::string_view, 4>;

/// Reports of every release must be recognised, so a row here may be added but never changed.
constexpr std::array kLandmarks = std::to_array<Landmarks>({
    {"<!DOCTYPE html>\n", " - samebits</title>\n", "<b>samebits</b>", "</html>\n"},
    {"<?xml ", "?>\n<testsuites name=\"samebits\" ", ">\n", "</testsuites>\n"},
    {"## samebits ", ": ", "<summary>About this run</summary>", "</details>\n"},
    {"samebits ", "\nPASS: ", " skipped", "\n"},
    {"samebits ", "\nFAIL: ", " skipped", "\n"},
    {"samebits ", "\nERROR: ", " skipped", "\n"},
});

/// A log of several reports, or one with anything after it, does not have them.
bool has_landmarks(std::string_view text, const Landmarks& landmarks) {
  if (!text.starts_with(landmarks.front()) ||
      text.find(std::string("\n").append(landmarks.front())) != std::string_view::npos) {
    return false;
  }
  for (const std::string_view landmark : landmarks) {
    const std::size_t at = text.find(landmark);
    if (at == std::string_view::npos) {
      return false;
    }
    text.remove_prefix(at + landmark.size());
  }
  return text.empty();
}

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [&](std::string_view each) { return text.starts_with(each); });
}

/// The terminal's text for one saved array, which has no heading and no counts.
bool is_text_of_check(std::string_view text) {
  if (!starts_with_any(text, {"PASS ", "FAIL ", "ERROR ", "WAIVED ", "waived: "}) ||
      !starts_with_any(text.substr(text.find(' ') + 1), {"bitwise.", "conj"})) {
    return false;
  }
  std::istringstream lines{std::string(text)};
  std::string line;
  std::getline(lines, line);
  while (std::getline(lines, line)) {
    if (!starts_with_any(line, {"  ", "waived: ", "note: ", "problem: "})) {
      return false;
    }
  }
  return true;
}

/// Whether a regular file is one report of any release, in any format, and nothing else.
bool is_report(const std::filesystem::path& file) {
  std::error_code unreadable;
  const std::uintmax_t size = std::filesystem::file_size(file, unreadable);
  if (unreadable || size > kMaxJsonMiB << 20) {
    return false;
  }
  std::string text(size, '\0');
  std::ifstream(file, std::ios::binary).read(text.data(), std::ssize(text));
  if (is_text_of_check(text) || std::ranges::any_of(kLandmarks, [&](const Landmarks& landmarks) {
        return has_landmarks(text, landmarks);
      })) {
    return true;
  }
  try {
    report_from_json(text);
    return true;
  } catch (const std::invalid_argument&) {
    return false;
  }
}

void require_replaceable(const std::string& path) {
  const std::optional<std::filesystem::path> file = file_replaced_by(path);
  if (file && !std::filesystem::is_empty(*file) && !is_report(*file)) {
    throw std::invalid_argument(fmt::format(
        "the report would overwrite '{}', which is not an earlier report; name another file",
        path));
  }
}

}  // namespace

ReportFile::ReportFile(const std::string& path)
    : path_(path), text_of_(format_for(path).text_of), file_(path) {
  require_replaceable(path_);
}

void ReportFile::commit(const Report& report) {
  file_.write(text_of_(report));
  require_replaceable(path_);  // A run may take hours.
  file_.commit();
}

void withdraw_report(const std::string& path) {
  const std::optional<std::filesystem::path> file = file_replaced_by(path);
  if (file && ::access(file->c_str(), W_OK) == 0 && is_report(*file)) {
    ::unlink(file->c_str());
  }
}

}  // namespace samebits::reports
