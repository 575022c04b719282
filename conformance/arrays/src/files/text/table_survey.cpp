#include "files/text/table_survey.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "files/text/number.hpp"

namespace samebits::conformance {
namespace {

/// Editors leave a few blank lines round a column. More are empty cells of it.
constexpr std::int64_t kMostBlankMargin = 3;

/// Whether the cells are 0, 1, 2 and so on.
bool is_numbered(const Row& row) {
  for (std::size_t i = 0; i < row.size(); ++i) {
    if (row[i] != std::to_string(i)) {
      return false;
    }
  }
  return true;
}

class TableSurveyor {
 public:
  TableSurveyor(const File& file, const ReadOptions& options)
      : file_(file), options_(options), table_{find_dialect(file, options)} {}

  TableSurvey result() && {
    find_first_row();
    survey();
    settle_first_row();
    return std::move(table_);
  }

 private:
  /// Short hex words such as "f32" or "a" are headings unless the table ends in one like them.
  bool is_number(std::string_view cell) const {
    const std::string text = table_.dialect.plain(cell);
    const std::optional<Scalar> scalar = parse_scalar(text);
    if (scalar && scalar->real.bare_hex && scalar->real.spelling == Spelling::word) {
      return text.size() > 4 || starts_like_a_number(text) ||
             (has_only(model_.back(), kHexDigits) && text.size() == model_.back().size() &&
              text.size() > 1);
    }
    return scalar.has_value();
  }

  void find_model() {
    std::int64_t seen = 0;
    Cells last;
    table_.for_each_row(file_, [&](const Text& line, const Row& row) {
      const auto numeric = [&](auto cell) {
        return parse_scalar(table_.dialect.plain(cell)).has_value();
      };
      const auto numbers = std::ranges::count_if(row, numeric);
      if (2 * numbers > std::ssize(row) && std::ranges::count(row, "...") > 0) {
        refuse_as_no_number({"...", line.line});
      }
      if (numbers > 0) {
        model_.assign(row.begin(), row.end());
      } else if (!row.empty()) {
        last = {std::string(row.back())};
        table_.last_line = line.line;
      }
      return ++seen < 100 || model_.empty();
    });
    if (model_.empty()) {
      refuse_as_no_number({last.empty() ? "" : last.front(), table_.last_line},
                          "the text holds no numbers");
    }
  }

  /// pandas numbers the columns of a table, and gives its index no heading.
  bool numbers_the_columns(const Row& row) const {
    if (table_.dialect.delimiter == ' ') {
      return row.size() + 1 == model_.size() && is_numbered(row);
    }
    const auto is_whole = [](std::string_view cell) { return has_only(cell, kDigits); };
    const bool is_padded = row.back().empty() && model_.back().empty();
    return row.size() > 1 && row.front().empty() && is_whole(model_.front()) &&
           std::all_of(row.begin() + 1, row.end() - (is_padded ? 1 : 0), is_whole);
  }

  /// Whether it has numbers wherever a row further down has them, or is such a row with a flaw.
  bool is_data(const Row& row) const {
    const bool same_width = row.size() == model_.size();
    std::size_t numbers = 0;
    std::size_t flaws = 0;
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (is_number(row[i])) {
        ++numbers;
      } else if (!row[i].empty() && (!same_width || is_number(model_[i]))) {
        ++flaws;
      }
    }
    return flaws == 0 ? numbers > 0 : same_width && (numbers > flaws || is_number(row.front()));
  }

  void find_first_row() {
    find_model();
    std::int64_t first = 0;
    std::int64_t numbered_line = 0;
    std::size_t heading_cells = 0;
    std::int64_t blank_lines = 0;
    table_.for_each_row(file_, [&](const Text& line, const Row& row) {
      const auto filled = std::ranges::find_if_not(row, &std::string_view::empty);
      if (row.empty()) {
        ++blank_lines;
        require_no_empty_cells(line, row, model_.size());
      } else if (filled == row.end()) {
        first = first > 0 ? first : line.line;  // Unless headings follow.
      } else if (numbered_line == 0 && numbers_the_columns(row)) {
        table_.headings.assign(row.begin(), row.end());
        numbered_line = line.line;
        first = blank_lines = 0;
      } else if (!is_data(row)) {
        table_.headings.assign(row.begin(), row.end());
        heading_cells = row.size() + (line.text.starts_with(' ') ? 1 : 0);
        numbered_line = first = blank_lines = 0;
      } else {
        first = first > 0 ? first : line.line;
        table_.width = row.size();
        require_no_empty_cells(line, row, are_mere_labels(table_.headings) ? heading_cells : 0);
        table_.index.column = filled - row.begin();
      }
      return table_.width == 0;
    });
    if (table_.width == 0) {
      refuse("the text holds no numbers");
    }
    table_.first_line = first;
    table_.layout.first_line = numbered_line > 0 ? numbered_line : first;
    table_.blank_line = table_.width == 1 && blank_lines > kMostBlankMargin ? first - 1 : 0;
    if (const auto named = std::ranges::find(table_.headings, "index");
        named != table_.headings.end() && table_.headings.size() == table_.width) {
      table_.index.column = named - table_.headings.begin();
    }
  }

  /// Where single spaces part `width` cells, an empty one leaves a row with too few numbers for its
  /// spaces.
  void require_no_empty_cells(const Text& line, const Row& row, std::size_t width) const {
    if (table_.dialect.delimiter == ' ' && width > 1 && row.size() < width &&
        !options_.expected_count && std::cmp_equal(std::ranges::count(line.text, ' '), width - 1)) {
      refuse_as_no_number({"", line.line});
    }
  }

  void survey() {
    table_.columns.resize(table_.width);
    std::int64_t blank_lines = 0;
    std::int64_t first_blank = 0;
    const auto note_blank = [&](std::int64_t allowed) {
      if (table_.width == 1 && blank_lines > allowed && table_.blank_line == 0) {
        table_.blank_line = first_blank;
      }
      blank_lines = 0;
    };
    Row row;
    bool is_settled = false;
    for_each_line(file_, [&](const Text& line) {
      if (line.line < table_.first_line) {
        return true;
      }
      if (!is_settled) {
        require_no_empty_cells(line, table_.dialect.split(line, row), table_.width);
      }
      if (table_.dialect.is_blank(line.text)) {
        first_blank = blank_lines++ == 0 ? line.line : first_blank;
        return true;
      }
      note_blank(0);
      if (!is_settled) {
        survey_row(line, row);
        is_settled = table_.rows % 1024 == 1023 && needs_only_count();
      }
      table_.last_line = line.line;
      ++table_.rows;
      return true;
    });
    note_blank(kMostBlankMargin);
  }

  /// Whether no further row's cells can change what the survey has found.
  bool needs_only_count() const {
    const auto is_open = [](ColumnContents each) { return each.all_empty || each.all_words; };
    const bool spaces_tell = table_.width > 1 && table_.dialect.delimiter == ' ' &&
                             (table_.spacing.is_fixed() || !options_.expected_count);
    return !table_.index.all_whole && !may_be_no_data_ && !spaces_tell &&
           std::ranges::none_of(table_.columns, is_open);
  }

  void survey_row(const Text& line, const Row& row) {
    if (table_.index.all_whole) {
      table_.index.add(
          table_.index.column < row.size() ? table_.dialect.plain(row[table_.index.column]) : "",
          line.line);
    }
    if (table_.width > 1) {
      table_.spacing.add(line.text);
    }
    if (table_.rows == 0) {
      is_numbered_ = is_numbered(row);
      first_cell_ = row.front();
      may_be_no_data_ = has_only(first_cell_, kDigits);
    }
    for (std::size_t i = 0; i < std::min(row.size(), table_.width); ++i) {
      const std::string_view cell = row[i];
      ColumnContents& column = table_.columns[i];
      column.all_empty &= cell.empty();
      column.all_words = column.all_words && !cell.empty() && !is_placeholder(cell) &&
                         !starts_like_a_number(cell.substr(cell.find('(') + 1)) && !is_number(cell);
      if (table_.rows > 0 && may_be_no_data_ && has_only(cell, "-0123456789")) {
        longest_integer_ = std::max(longest_integer_, cell.size());
        has_zero_ |= cell == "0";
      }
      table_.has_long_values = table_.has_long_values || (i != table_.index.column &&
                                                          (cell.size() > 8 || has_any(cell, ".,")));
    }
  }

  /// pandas heads unnamed columns 0, 1, 2, and programs print a count first. Either may be data.
  void settle_first_row() {
    if (table_.rows == 1 ||
        options_.expected_count == table_.rows * static_cast<std::int64_t>(table_.width)) {
      return;
    }
    // Small integers are out of place above numbers that all have a point, or above whole words.
    const bool out_of_place = longest_integer_ == 0 || longest_integer_ > 8;
    const auto columns = static_cast<std::int64_t>(table_.width);
    const std::int64_t below = (table_.rows - 1) * columns;
    if (table_.width == 1 && out_of_place && first_cell_ == std::to_string(below)) {
      refuse("line {} may be data or the count of the values; start it with # if it is the count",
             table_.first_line);
    }
    if (!is_numbered_ || table_.headings.size() == table_.width) {
      return;
    }
    const bool is_settled = options_.expected_count == below;
    const bool is_headings = is_settled || (out_of_place && (below >= 4 || columns > 1));
    if (!is_headings && (out_of_place || columns > 2 || (!has_zero_ && below >= 64))) {
      refuse(
          "line {} may be data or pandas' column numbers; save with header=False, or put a line of "
          "headings above it",
          table_.first_line);
    }
    if (!is_settled) {
      table_.layout.doubtful_row = {table_.first_line, is_headings ? below + columns : below};
    }
    if (is_headings) {
      table_.headings.clear();
      for (std::size_t i = 0; i < table_.width; ++i) {
        table_.headings.push_back(std::to_string(i));
      }
      table_.index.all_whole = false;
      ++table_.first_line;
      --table_.rows;
    }
  }

  const File& file_;
  const ReadOptions& options_;
  TableSurvey table_;
  /// A row from well inside the table.
  Cells model_;
  /// The first row, and what the integers below it are like.
  std::string first_cell_;
  bool may_be_no_data_ = false;
  bool is_numbered_ = false;
  std::size_t longest_integer_ = 0;
  bool has_zero_ = false;
};

}  // namespace

void IndexColumn::add(std::string_view cell, std::int64_t line) {
  const std::optional<Scalar> scalar = parse_scalar(trimmed(cell, ":"));
  const double index = scalar && !scalar->imaginary ? scalar->real.value : -1;
  all_whole = index >= 0 && index <= 0x1p53 && index == std::trunc(index) &&
              scalar->real.spelling != Spelling::word;
  rises &= index > last.value_or(-1);
  if (last && index != *last + 1 && broken_line == 0) {
    broken_line = line;
  }
  last = index;
}

bool are_mere_labels(std::span<const std::string> headings) {
  const auto stem = [](std::string_view heading) { return trimmed(heading, kDigits); };
  return std::ranges::all_of(headings, [&](const std::string& heading) {
    return heading.size() == 1 || stem(heading) == stem(headings.front());
  });
}

TableSurvey survey_table(const File& file, const ReadOptions& options) {
  return TableSurveyor(file, options).result();
}

}  // namespace samebits::conformance
