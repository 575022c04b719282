#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "files/file.hpp"
#include "files/text/characters.hpp"

namespace samebits::conformance {

inline constexpr std::size_t kMaxLineMiB = 64;

/// A line or a cell, and the number of the line it is on.
struct Text {
  std::string_view text;
  std::int64_t line;
  /// Set if it is known to have no quotation mark or tab, which spares a search of each line.
  bool is_plain = false;
};

/// The file itself, or a copy in UTF-8 if it starts with UTF-16's byte order mark.
File as_utf8(const File& file);

/// Where the first line ends, which may be at the end of `text`.
std::size_t line_end(std::string_view text);

/// Calls `visit` until it returns false, with each line, blank or not, that is more than a comment,
/// Python's prompt or Excel's "sep=". Returns how many lines it has passed.
std::int64_t for_each_line(const File& file, const std::function<bool(const Text&)>& visit);

bool ends_with_newline(const File& file);

/// The first stretch of `rest` that has none of `separators`, which is taken off `rest`.
std::string_view take_word(std::string_view& rest, std::string_view separators);

}  // namespace samebits::conformance
