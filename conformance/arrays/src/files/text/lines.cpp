#include "files/text/lines.hpp"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <utility>

namespace samebits::conformance {
namespace {

constexpr std::int64_t kBlockBytes = 1 << 16;

/// Spreadsheets and old C libraries write these for a value, so they start no comment.
constexpr std::array kErrorValues{"#N/A",  "#NUM!",  "#NAME?", "#VALUE!", "#DIV/0!",
                                  "#REF!", "#NULL!", "#INF",   "#IND",    "#QNAN"};

/// Each comment, prompt, "sep=" and code fence has one of these.
constexpr std::string_view kMarksOfRemarks = "#>[=`";

std::string_view without_comment(std::string_view line) {
  if (line.starts_with(">>>") || line.starts_with("In [") || line.starts_with("sep=")) {
    return {};
  }
  const std::size_t start = line.find('#');
  const std::string_view rest = line.substr(std::min(start, line.size()));
  const auto is_start = [&](const char* value) { return rest.starts_with(value); };
  if (rest.empty() || std::ranges::any_of(kErrorValues, is_start)) {
    return line;
  }
  line = line.substr(0, start);
  return line.substr(0, line.find_last_not_of(" \t") + 1);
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

/// Passes the lines that end by `end`, and says whether to go on. Carriage returns, which `returns`
/// counts, end a line each unless a newline follows them: Windows can write two.
template <typename Pass>
bool pass_up_to(std::string_view text, std::size_t end, std::int64_t& returns, const Pass& pass) {
  for (; end > 0 && returns > 1; --returns) {
    if (!pass({})) {
      return false;
    }
  }
  const bool goes_on = (end == 0 && returns > 0) || pass(text.substr(0, end));
  returns = end > 0 ? 0 : returns;
  returns = text.substr(end).starts_with('\r') ? returns + 1 : 0;
  return goes_on;
}

}  // namespace

File as_utf8(const File& file) {
  const std::string mark = file.text(0, 2);
  if (mark != "\xFF\xFE" && mark != "\xFE\xFF") {
    return file;
  }
  const std::unique_ptr<void, int (*)(iconv_t)> converter(
      ::iconv_open("UTF-8", "UTF-16"), [](iconv_t opened) {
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

std::int64_t for_each_line(const File& file, const std::function<bool(const Text&)>& visit) {
  std::int64_t number = 0;
  // These hold for all of a block.
  bool is_plain = false;
  bool is_all_data = false;
  const auto pass = [&](std::string_view line) {
    ++number;
    if (is_all_data) {
      return visit({line, number, is_plain});
    }
    if (line.starts_with("```")) {
      refuse("line {} is a Markdown code fence; save only the text between the fences", number);
    }
    const std::string_view text = without_comment(line);
    return (text.empty() && !line.empty()) || visit({text, number, is_plain});
  };
  std::int64_t returns = 0;
  const auto pass_all = [&](std::string_view rest) {
    const auto is_present = std::bind_front(has, rest);
    is_plain = std::ranges::none_of(std::string_view("\"\t"), is_present);
    is_all_data = std::ranges::none_of(kMarksOfRemarks, is_present);
    const bool has_returns = is_present('\r');
    while (!rest.empty()) {
      const std::size_t end = has_returns ? line_end(rest) : std::min(rest.find('\n'), rest.size());
      if (!(has_returns || returns > 0 ? pass_up_to(rest, end, returns, pass)
                                       : pass(rest.substr(0, end)))) {
        return false;
      }
      rest.remove_prefix(std::min(end + 1, rest.size()));
    }
    return true;
  };
  for (std::int64_t position = file.text(0, 3) == "\uFEFF" ? 3 : 0;;) {
    const std::string lines = whole_lines(file, position, number + 1);
    if (lines.empty() || !pass_all(lines)) {
      return number;
    }
    position += std::ssize(lines);
  }
}

bool ends_with_newline(const File& file) { return has_any(file.text(file.size() - 1, 1), "\r\n"); }

std::string_view take_word(std::string_view& rest, std::string_view separators) {
  rest.remove_prefix(std::min(rest.find_first_not_of(separators), rest.size()));
  const std::string_view word = rest.substr(0, rest.find_first_of(separators));
  rest.remove_prefix(word.size());
  return word;
}

}  // namespace samebits::conformance
