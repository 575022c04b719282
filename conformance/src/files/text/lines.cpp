#include "files/text/lines.hpp"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <utility>

namespace samebits::conformance {
namespace {

constexpr std::int64_t kBlockBytes = 1 << 16;

/// Without byte order marks, and with a plain minus sign and spaces in typeset numbers. The result
/// is `line` or `plain`.
std::string_view without_typography(std::string_view line, std::string& plain) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 4> kPlainForms{
      {{"\uFEFF", ""}, {"\u2212", "-"}, {"\u00A0", " "}, {"\u202F", " "}}};
  if (std::ranges::all_of(line, [](unsigned char byte) { return byte < 0x80; })) {
    return line;
  }
  plain.clear();
  for (std::string_view rest = line; !rest.empty();) {
    const auto* form = std::ranges::find_if(
        kPlainForms, [&](const auto& pair) { return rest.starts_with(pair.first); });
    plain += form == kPlainForms.end() ? rest.substr(0, 1) : form->second;
    rest.remove_prefix(form == kPlainForms.end() ? 1 : form->first.size());
  }
  return plain;
}

/// A spreadsheet's #N/A or #NUM! stands for a value, so it is no comment.
std::string_view without_comment(std::string_view line) {
  const std::size_t start = line.find('#');
  if (start == std::string_view::npos) {
    return line;
  }
  const std::string_view rest = line.substr(start);
  const bool is_value = std::ranges::any_of(
      std::array{"#N/A", "#NUM!", "#NAME?", "#VALUE!", "#DIV/0!", "#REF!", "#INF", "#IND", "#QNAN"},
      [&](const char* name) { return rest.starts_with(name); });
  return is_value ? line : line.substr(0, start);
}

/// The lines that lie wholly in the next block, or else one longer line. That is measured before it
/// is read, so refusing it takes no memory.
std::string whole_lines(const File& file, std::int64_t position, std::int64_t number) {
  std::string block = file.text(position, kBlockBytes);
  if (const std::size_t end = block.find_last_of("\r\n"); end != std::string::npos) {
    block.resize(end + 1);
    return block;
  }
  std::int64_t length = std::ssize(block);
  while (line_end(block) == kBlockBytes) {
    block = file.text(position + length, kBlockBytes);
    length += static_cast<std::int64_t>(line_end(block));
    if (std::cmp_greater(length, kMaxLineMiB << 20)) {
      refuse("line {} is longer than {} MiB; save the array as .npy", number, kMaxLineMiB);
    }
  }
  return file.text(position, length + 1);
}

}  // namespace

File as_utf8(const File& file) {
  const std::string mark = file.text(0, 2);
  if (mark != "\xFF\xFE" && mark != "\xFE\xFF") {
    return file;
  }
  const std::unique_ptr<void, int (*)(iconv_t)> converter(
      ::iconv_open("UTF-8", mark == "\xFF\xFE" ? "UTF-16LE" : "UTF-16BE"), [](iconv_t opened) {
        return reinterpret_cast<std::intptr_t>(opened) == -1 ? 0 : ::iconv_close(opened);
      });
  File copy = File::temporary();
  std::string utf8(2 * kBlockBytes, '\0');
  for (std::int64_t position = 0; position < file.size();) {
    std::string block = file.text(position, kBlockBytes);
    char* in = block.data();
    char* out = utf8.data();
    std::size_t in_left = block.size();
    std::size_t out_left = utf8.size();
    ::iconv(converter.get(), &in, &in_left, &out, &out_left);
    if (in == block.data()) {
      refuse("the UTF-16 text is truncated or damaged at byte {}; save it as UTF-8", position);
    }
    copy.append({utf8.data(), out});
    position += in - block.data();
  }
  return copy;
}

std::size_t line_end(std::string_view text) {
  return std::ranges::find_if(text, [](char byte) { return byte == '\n' || byte == '\r'; }) -
         text.begin();
}

void for_each_line(const File& file, const std::function<bool(const Text&)>& visit) {
  std::string plain;
  std::int64_t number = 1;
  bool after_return = false;
  for (std::int64_t position = 0;;) {
    const std::string lines = whole_lines(file, position, number);
    if (lines.empty()) {
      return;
    }
    position += std::ssize(lines);
    for (std::string_view rest = lines; !rest.empty();) {
      const std::size_t end = line_end(rest);
      const std::string_view text = without_comment(without_typography(rest.substr(0, end), plain));
      if (!trimmed(text).empty() && !text.starts_with("```") && !visit({text, number})) {
        return;
      }
      number += after_return && rest.starts_with('\n') ? 0 : 1;
      after_return = rest.substr(end).starts_with('\r');
      rest.remove_prefix(std::min(end + 1, rest.size()));
    }
  }
}

std::string_view trimmed(std::string_view text, std::string_view margin) {
  text.remove_prefix(std::min(text.find_first_not_of(margin), text.size()));
  return text.substr(0, text.find_last_not_of(margin) + 1);
}

std::string_view take_word(std::string_view& rest, std::string_view separators) {
  rest.remove_prefix(std::min(rest.find_first_not_of(separators), rest.size()));
  const std::string_view word = rest.substr(0, rest.find_first_of(separators));
  rest.remove_prefix(word.size());
  return word;
}

}  // namespace samebits::conformance
