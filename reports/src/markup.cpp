#include "markup.hpp"

#include <algorithm>
#include <array>

#include "samebits/reports/detail/text.hpp"

namespace samebits::reports {

std::string escaped(std::string_view text) {
  constexpr std::string_view kMarks = "&<>\"";
  constexpr std::array<std::string_view, kMarks.size()> kEntities{"&amp;", "&lt;", "&gt;",
                                                                  "&quot;"};
  std::string result;
  for (const char letter : printable(text)) {
    const std::size_t mark = kMarks.find(letter);
    result += mark < kEntities.size() ? kEntities.at(mark) : std::string_view(&letter, 1);
  }
  return result;
}

std::string markdown_escaped(std::string_view text) {
  constexpr std::size_t kLongest = 600;
  // With those of GitHub's tables, maths, emoji, mentions and bare addresses.
  constexpr std::string_view kMarks = "\\`*_[]<>#!|~&$:@";
  std::string result;
  for (const char letter : printable(text)) {
    const bool starts_character = (static_cast<unsigned char>(letter) & 0xC0U) != 0x80;
    if (result.size() >= kLongest && starts_character) {
      return result + "...";
    }
    if (letter == ' ' && result.ends_with("\\:")) {
      result.erase(result.size() - 2, 1);  // This colon starts nothing.
    }
    if (kMarks.find(letter) != std::string_view::npos ||
        (letter == '.' && result.ends_with("www"))) {
      result += '\\';
    }
    result += letter;
  }
  return result;
}

bool is_web_address(std::string_view text) {
  constexpr std::string_view kBarred = "\"<>\\^`{|}";
  return (text.starts_with("https://") || text.starts_with("http://")) &&
         std::ranges::all_of(text, [&](unsigned char byte) {
           return byte > ' ' && byte < 0x7F &&
                  kBarred.find(static_cast<char>(byte)) == std::string_view::npos;
         });
}

}  // namespace samebits::reports
