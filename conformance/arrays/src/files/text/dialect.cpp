#include "files/text/dialect.hpp"

#include <algorithm>

#include "elements.hpp"
#include "files/formats.hpp"
#include "files/text/number.hpp"

namespace samebits::conformance {
namespace {

constexpr std::size_t kMaxColumns = 1 << 21;
constexpr std::string_view kPunctuation = " \t,;|\"'=";

/// Whether all the words of a line look like numbers, or failing `all`, any of them.
bool is_numeric(std::string_view line, bool all) {
  bool numeric = false;
  while (!line.empty()) {
    if (const std::string_view word = take_word(line, kPunctuation); !word.empty()) {
      numeric = has_only(word, "0123456789+-.eEij()") ? has_any(word, kDigits)
                                                      : parse_scalar(word).has_value();
      if (numeric != all) {
        return numeric;
      }
    }
  }
  return numeric;
}

struct Sample {
  /// Lines of numbers, and the last other line before them.
  std::vector<std::pair<std::string, std::int64_t>> lines;
  std::string heading;
};

Sample take_sample(const File& file, bool only_numbers) {
  constexpr std::size_t kBytes = 1 << 20;
  Sample sample;
  std::size_t bytes = 0;
  for_each_line(file, [&](const Text& line) {
    const std::string_view text = line.text.substr(0, kBytes);
    if (is_numeric(text, only_numbers)) {
      sample.lines.emplace_back(text, line.line);
    } else if (sample.lines.empty() && !text.empty()) {
      sample.heading = text;
    }
    bytes += text.size() + 1;
    return sample.lines.size() < 1000 && bytes < kBytes;
  });
  return sample;
}

bool has_unquoted(const Sample& sample, char mark) {
  return std::ranges::any_of(sample.lines, [&](const auto& line) {
    bool quoted = false;
    return std::ranges::any_of(line.first, [&](char letter) {
      quoted = quoted != (letter == '"');
      return !quoted && letter == mark;
    });
  });
}

template <typename Visit>
void for_each_cell(const Sample& sample, const Dialect& dialect, Visit visit) {
  Row row;
  for (const auto& [text, line] : sample.lines) {
    for (const std::string_view cell : dialect.split({text, line}, row)) {
      visit(Text{cell, line});
    }
  }
}

[[noreturn]] void refuse_comma(const Text& cell) {
  refuse(
      "line {}: the comma in {} may part cells, decimals or thousands; write decimal points and no "
      "thousands marks, and part cells with spaces",
      cell.line, excerpt(cell.text));
}

bool wants_integers(const ReadOptions& options) {
  return is_integer(wanted_dtype(options).value_or(DType::float64));
}

/// What the words of a text with commas and no other delimiter look like.
struct CommaClues {
  bool between_cells = false;
  bool inside_numbers = false;
  bool all_grouped = true;
  std::ptrdiff_t fewest = PTRDIFF_MAX;
  std::ptrdiff_t most = 0;
  std::size_t longest_before = 0;
  std::size_t longest_after = 0;

  void add(std::string_view word) {
    const std::ptrdiff_t commas = std::ranges::count(word, ',');
    fewest = std::min(fewest, commas);
    most = std::max(most, commas);
    if (commas == 0) {
      return;
    }
    const std::string_view before = word.substr(0, word.find(','));
    const std::string_view after = word.substr(before.size() + 1);
    const bool grouped = is_grouped(word.substr(0, word.find('.')), ',');
    all_grouped &= grouped;
    const bool whole_before = has_only(before, "+-0123456789") || is_grouped(before, '.');
    between_cells |=
        !grouped && (commas > 1 || !whole_before || !has_only(after.substr(0, 1), kDigits) ||
                     !has_only(after, "0123456789eE+-ij"));
    inside_numbers |=
        before == "-0" || has_any(after, "eE") || (after.starts_with('0') && after.size() > 1);
    longest_before = std::max(longest_before, before.size());
    longest_after = std::max(longest_after, after.size());
  }
};

bool commas_part_cells(const File& file, const Sample& sample, const ReadOptions& options) {
  CommaClues clues;
  for_each_cell(sample, {}, [&](const Text& word) { clues.add(word.text); });
  const auto& [first, line] = sample.lines.front();
  if (clues.between_cells || first.find('"') != std::string::npos) {
    return true;
  }
  if (clues.inside_numbers || clues.fewest != clues.most || has_any(trimmed(first), " ")) {
    return false;
  }
  if (options.expected_count) {
    std::int64_t rows = 0;
    for_each_line(file, [&](const Text& row) {
      rows += is_numeric(row.text, true) ? 1 : 0;
      return true;
    });
    if (rows == options.expected_count || rows * (clues.most + 1) == options.expected_count) {
      return rows != options.expected_count;
    }
  }
  if (std::ranges::count(sample.heading, ',') == clues.most ||
      (wants_integers(options) && !clues.all_grouped)) {
    return true;
  }
  // Two columns of one array have numbers of much the same length.
  if (clues.all_grouped || clues.longest_after < clues.longest_before + 2) {
    refuse_comma({first, line});
  }
  return false;
}

bool has_decimal_commas(const Sample& sample, const Dialect& dialect) {
  bool comma = false;
  bool point = false;
  std::optional<Text> undecided;
  for_each_cell(sample, dialect, [&](const Text& cell) {
    const std::size_t last = cell.text.find_last_of(".,");
    if (last == std::string_view::npos || !starts_like_a_number(cell.text)) {
      return;
    }
    const char mark = cell.text[last];
    if (!is_grouped(cell.text, mark)) {
      (mark == ',' ? comma : point) = true;
    } else if (mark == ',' && !undecided) {
      undecided = cell;
    }
  });
  if (undecided && !comma && !point) {
    refuse_comma(*undecided);
  }
  return comma && !point;
}

/// The next delimiter outside quotes, or the end of the line.
std::size_t end_of_cell(std::string_view line, std::size_t start, char delimiter) {
  bool quoted = false;
  const auto* const end = std::find_if(line.begin() + start, line.end(), [&](char letter) {
    quoted = quoted != (letter == '"');
    return !quoted && (letter == delimiter || (delimiter == ' ' && letter == '\t'));
  });
  return end - line.begin();
}

}  // namespace

[[gnu::flatten]] const Row& Dialect::split(const Text& line, Row& row) const {
  row.clear();
  if (is_blank(line.text)) {
    return row;
  }
  const auto add = [&](std::string_view cell) {
    if (row.size() == kMaxColumns) {
      refuse("line {} has more than {} cells; save the array as .npy", line.line, kMaxColumns);
    }
    if (delimiter != ' ' || !cell.empty()) {
      cell = trimmed(cell, " \t\"'=");
      row.emplace_back(cell.data(), cell.size());
    }
  };
  std::size_t start = 0;
  const auto next_end = [&] {
    return line.is_plain ? line.text.find(delimiter, start)
                         : end_of_cell(line.text, start, delimiter);
  };
  for (std::size_t end = next_end(); end < line.text.size(); end = next_end()) {
    add(line.text.substr(start, end - start));
    start = end + 1;
  }
  add(line.text.substr(start));
  if (terminated && row.size() > 1 && row.back().empty()) {
    row.pop_back();
  }
  return row;
}

std::string Dialect::plain(std::string_view cell) const {
  std::string text(cell);
  if (decimal_comma) {
    // The two change places, so that 1.234 is refused for its thousands mark.
    for (char& letter : text) {
      letter = has_any({&letter, 1}, ",.") ? static_cast<char>(',' + '.' - letter) : letter;
    }
  }
  return text;
}

std::string Dialect::description() const {
  const std::string_view delimited = delimiter == '\t' ? "TSV" : "CSV";
  return fmt::format("{}{}", delimiter == ' ' ? "text" : delimited,
                     decimal_comma ? " with decimal commas" : "");
}

Dialect find_dialect(const File& file, const ReadOptions& options) {
  Sample sample = take_sample(file, true);
  if (sample.lines.size() < 2) {
    if (Sample labelled = take_sample(file, false);
        labelled.lines.size() > 2 * sample.lines.size()) {
      sample = std::move(labelled);
    }
  }
  Dialect dialect;
  for (const char delimiter : {'\t', '|', ';'}) {
    dialect.delimiter = has_unquoted(sample, delimiter) ? delimiter : dialect.delimiter;
  }
  if (dialect.delimiter == ' ' && has_unquoted(sample, ',') &&
      commas_part_cells(file, sample, options)) {
    dialect.delimiter = ',';
  }
  dialect.decimal_comma = has_decimal_commas(sample, dialect);
  const std::string_view first = sample.lines.empty() ? std::string_view() : sample.lines[0].first;
  dialect.terminated = trimmed(first).ends_with(dialect.delimiter) &&
                       first.find(std::string{dialect.delimiter, ' '}) != std::string_view::npos;
  return dialect;
}

}  // namespace samebits::conformance
