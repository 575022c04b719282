#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <string_view>

#include "files/file.hpp"

namespace samebits::conformance {

inline constexpr std::size_t kMaxLineMiB = 64;

/// A line or a cell, and the number of the line it is on.
struct Text {
  std::string_view text;
  std::int64_t line;
};

/// The file itself, or a copy in UTF-8 if it starts with UTF-16's byte order mark.
File as_utf8(const File& file);

/// Where the first line ends, which may be at the end of `text`.
std::size_t line_end(std::string_view text);

/// Calls `visit` until it returns false, with each line, blank or not, that is more than a comment,
/// Python's prompt or Excel's "sep=". Returns how many lines it has passed.
std::int64_t for_each_line(const File& file, const std::function<bool(const Text&)>& visit);

bool ends_with_newline(const File& file);

/// The standard's find_first_of calls memchr for each letter, which took a quarter of the time.
constexpr auto is_in(std::string_view characters) {
  return [characters](char letter) { return std::ranges::count(characters, letter) > 0; };
}

inline std::string_view trimmed(std::string_view text, std::string_view margin = " \t") {
  const auto* const first = std::ranges::find_if_not(text, is_in(margin));
  const auto last = std::find_if_not(text.rbegin(), std::reverse_iterator(first), is_in(margin));
  return {first, last.base()};
}

/// The first stretch of `rest` that has none of `separators`, which is taken off `rest`.
std::string_view take_word(std::string_view& rest, std::string_view separators);

inline bool has_any(std::string_view text, std::string_view characters) {
  return std::ranges::any_of(text, is_in(characters));
}

inline bool has_only(std::string_view text, std::string_view characters) {
  return !text.empty() && std::ranges::all_of(text, is_in(characters));
}

}  // namespace samebits::conformance
