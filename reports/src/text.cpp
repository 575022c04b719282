#include "samebits/reports/detail/text.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "samebits/detail/names.hpp"

namespace samebits::reports {
namespace {

constexpr std::string_view kPlain =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789%+,-./:=@_";

struct Character {
  /// In bytes.
  std::size_t length = 1;
  char32_t code = 0;
  bool is_valid = true;
};

/// Bytes that are not UTF-8 are cut as Unicode recommends, and as the JSON writer cuts them.
Character first_character(std::string_view text) {
  const auto byte = [&](std::size_t n) -> char32_t { return static_cast<unsigned char>(text[n]); };
  const char32_t lead = byte(0);
  if (lead < 0xC2 || lead > 0xF4) {
    return {1, lead, lead < 0x80};
  }
  const std::size_t length = 2 + (lead >= 0xE0 ? 1 : 0) + (lead >= 0xF0 ? 1 : 0);
  char32_t code = lead & (0x7FU >> length);
  for (std::size_t n = 1; n < length; ++n) {
    if (n == text.size() || (byte(n) & 0xC0) != 0x80) {
      return {n, 0, false};
    }
    code = code << 6 | (byte(n) & 0x3F);
    // The second byte shows an overlong form, a surrogate or a code beyond the last.
    const bool is_refused = length == 3 ? code < 0x20 || (code >= 0x360 && code < 0x380)
                                        : length == 4 && (code < 0x10 || code > 0x10F);
    if (n == 1 && is_refused) {
      return {1, 0, false};
    }
  }
  return {length, code};
}

/// Controls, line breaks, what reverses the direction of text, and what XML forbids.
bool is_unprintable(char32_t code) {
  const auto within = [&](char32_t first, char32_t last) { return code >= first && code <= last; };
  return code < 0x20 || within(0x7F, 0x9F) || within(0x2028, 0x202E) || within(0x2066, 0x2069) ||
         within(0xFFFE, 0xFFFF);
}

/// In printable ASCII, so that it survives JSON, a page and a terminal.
std::string spelled_out(std::string_view word) {
  std::string format;
  std::string newlines;
  // A command substitution drops these, and only POSIX.1-2024 can write them.
  for (; word.ends_with('\n'); word.remove_suffix(1)) {
    newlines += "$'\\n'";
  }
  for (const char letter : word) {
    const bool is_literal = kPlain.find(letter) != std::string_view::npos && letter != '%' &&
                            (letter != '-' || !format.empty());
    format += is_literal ? std::string(1, letter)
                         : fmt::format("\\{:03o}", static_cast<unsigned char>(letter));
  }
  return fmt::format("\"$(printf '{}')\"{}", format, newlines);
}

std::string shell_word(std::string_view word) {
  if (!word.empty() && word.find_first_not_of(kPlain) == std::string_view::npos) {
    return std::string(word);
  }
  if (printable(word) != word) {
    return spelled_out(word);
  }
  std::string quoted = "'";
  for (const char letter : word) {
    quoted += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
  }
  return quoted + "'";
}

}  // namespace

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const auto [length, code, is_valid] = first_character(text);
    const auto number = static_cast<std::uint32_t>(code);
    if (!is_valid) {
      result += "\xEF\xBF\xBD";
    } else if (is_unprintable(code)) {
      result += code < 0x80 ? fmt::format("\\x{:02x}", number) : fmt::format("\\u{:04x}", number);
    } else {
      result += text.substr(0, length);
    }
    text.remove_prefix(length);
  }
  return result;
}

std::string shell_command(std::span<const std::string> words) {
  return joined(words, shell_word, " ");
}

std::string aligned(const std::vector<std::vector<std::string>>& rows) {
  std::vector<std::size_t> widths;
  for (const std::vector<std::string>& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t column = 0; column + 1 < row.size(); ++column) {
      widths[column] = std::max(widths[column], row[column].size());
    }
  }
  std::string text;
  for (const std::vector<std::string>& row : rows) {
    for (std::size_t column = 0; column + 1 < row.size(); ++column) {
      text += fmt::format("{:{}}  ", row[column], widths[column]);
    }
    text.append(row.empty() ? "" : row.back()).append("\n");
  }
  return text;
}

}  // namespace samebits::reports
