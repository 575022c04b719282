// Rows of numbers, perhaps under titles and headings and beside an index. An empty cell is how
// pandas writes NaN, so none is passed over unless the headings or the count show it is no value.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "files/text/cells.hpp"
#include "files/text/dialect.hpp"
#include "files/text/number.hpp"
#include "files/text/spacing.hpp"

namespace samebits::conformance {
namespace {

using Cells = std::vector<std::string>;

/// Editors leave a few blank lines round a column. More are empty cells of it.
constexpr std::int64_t kMostBlankMargin = 3;

/// Such as a, b, c or col0, col1: these count columns and do not tell them apart.
bool are_mere_labels(std::span<const std::string> headings) {
  const auto stem = [](std::string_view heading) { return trimmed(heading, kDigits); };
  return std::ranges::all_of(headings, [&](const std::string& heading) {
    return heading.size() == 1 || stem(heading) == stem(headings.front());
  });
}

/// Whether the cells are 0, 1, 2 and so on.
bool is_numbered(const Row& row) {
  for (std::size_t i = 0; i < row.size(); ++i) {
    if (row[i] != std::to_string(i)) {
      return false;
    }
  }
  return true;
}

/// A column that may number the rows, as 7, "7:", 7.0 or 7.000e+00.
struct IndexColumn {
  std::size_t column = 0;
  bool all_whole = true;
  bool rises = true;
  std::optional<double> last{};
  /// The first line whose index is not one more than the last.
  std::int64_t broken_line = 0;

  void add(std::string_view cell, std::int64_t line) {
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
};

struct ColumnContents {
  bool all_empty = true;
  /// Whether every cell is a name or a remark, and none a value or its placeholder.
  bool all_words = true;
};

class Table {
 public:
  Table(const File& file, const ReadOptions& options)
      : file_(file), options_(options), dialect_(find_dialect(file, options)) {
    find_first_row();
    survey();
    settle_first_row();
    choose_columns();
    if (blank_line_ > 0 && !is_expected(begin_, end_)) {
      refuse(
          "line {} is blank, as a missing value in one column is; write nan there, or delete the "
          "blank lines",
          blank_line_);
    }
    if (dialect_.delimiter == ' ' && headings_.empty() && !is_expected(begin_, end_) &&
        spacing_.has_empty_column(begin_)) {
      refuse(
          "line {} and those below it have the same wide gap, as an empty column leaves; write nan "
          "there, or part the cells evenly",
          first_line_);
    }
  }

  TextLayout scan(const CellSink& sink) {
    std::int64_t count = 0;
    const std::int64_t lines = for_each_row([&](const Text& line, const Row& row) {
      for (std::size_t i = begin_; i < std::min(end_, row.size()); i += paired_ ? 2 : 1) {
        const bool is_pair = paired_ && i + 1 < row.size();
        if (is_pair || dialect_.decimal_comma) {
          sink({is_pair ? complex_of(row, line) : dialect_.plain(row[i]), line.line}, count++);
        } else {
          sink({row[i], line.line}, count++);
        }
      }
      if (row.size() == width_) {
        return true;
      }
      // Values may be set out so many to a line, which leaves the last line short.
      const bool may_be_short = line.line == last_line_ && headings_.empty() && begin_ == 0 &&
                                end_ == width_ && ends_with_newline(file_);
      if (row.size() > width_ || (!row.empty() && !may_be_short)) {
        refuse("line {} has {} cells, but line {} has {}; it is truncated, or a value is missing",
               line.line, row.size(), first_line_, width_);
      }
      return true;
    });
    const auto columns = static_cast<std::int64_t>(end_ - begin_);
    const bool matrix = columns > 1 && rows_ > 1 && count == rows_ * columns;
    layout_.shape = matrix ? Dims{rows_, columns} : Dims{count};
    layout_.origin.insert(0, dialect_.description());
    layout_.lines_skipped = lines - rows_;
    layout_.width = width_;
    return layout_;
  }

 private:
  /// A blank line is a row of no cells.
  template <typename Visit>
  std::int64_t for_each_row(Visit visit) const {
    Row row;
    return for_each_line(file_, [&](const Text& line) {
      return line.line < first_line_ || visit(line, dialect_.split(line, row));
    });
  }

  std::string complex_of(const Row& row, const Text& line) const {
    if (row[begin_].empty() || row[begin_ + 1].empty()) {
      refuse_as_no_number({"", line.line});
    }
    const std::string imaginary = dialect_.plain(row[begin_ + 1]);
    return fmt::format("{}{}{}j", dialect_.plain(row[begin_]),
                       has_any(imaginary.substr(0, 1), "+-") ? "" : "+", imaginary);
  }

  bool is_expected(std::size_t begin, std::size_t end) const {
    return options_.expected_count == rows_ * static_cast<std::int64_t>(end - begin);
  }

  /// Short hex words such as "f32" or "a" are headings unless the table ends in one like them.
  bool is_number(std::string_view cell) const {
    const std::string text = dialect_.plain(cell);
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
    for_each_row([&](const Text& line, const Row& row) {
      const auto numeric = [&](auto cell) {
        return parse_scalar(dialect_.plain(cell)).has_value();
      };
      const auto numbers = std::ranges::count_if(row, numeric);
      if (2 * numbers > std::ssize(row) && std::ranges::count(row, "...") > 0) {
        refuse_as_no_number({"...", line.line});
      }
      if (numbers > 0) {
        model_.assign(row.begin(), row.end());
      } else if (!row.empty()) {
        last = {std::string(row.back())};
        last_line_ = line.line;
      }
      return ++seen < 100 || model_.empty();
    });
    if (model_.empty()) {
      refuse_as_no_number({last.empty() ? "" : last.front(), last_line_},
                          "the text holds no numbers");
    }
  }

  /// pandas numbers the columns of a table, and gives its index no heading.
  bool numbers_the_columns(const Row& row) const {
    if (dialect_.delimiter == ' ') {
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
    for_each_row([&](const Text& line, const Row& row) {
      const auto filled = std::ranges::find_if_not(row, &std::string_view::empty);
      if (row.empty()) {
        ++blank_lines;
        require_no_empty_cells(line, row, model_.size());
      } else if (filled == row.end()) {
        first = first > 0 ? first : line.line;  // Unless headings follow.
      } else if (numbered_line == 0 && numbers_the_columns(row)) {
        headings_.assign(row.begin(), row.end());
        numbered_line = line.line;
        first = blank_lines = 0;
      } else if (!is_data(row)) {
        headings_.assign(row.begin(), row.end());
        heading_cells = row.size() + (line.text.starts_with(' ') ? 1 : 0);
        numbered_line = first = blank_lines = 0;
      } else {
        first = first > 0 ? first : line.line;
        width_ = row.size();
        require_no_empty_cells(line, row, are_mere_labels(headings_) ? heading_cells : 0);
        index_.column = filled - row.begin();
      }
      return width_ == 0;
    });
    if (width_ == 0) {
      refuse("the text holds no numbers");
    }
    first_line_ = first;
    layout_.first_line = numbered_line > 0 ? numbered_line : first;
    blank_line_ = width_ == 1 && blank_lines > kMostBlankMargin ? first - 1 : 0;
    if (const auto named = std::ranges::find(headings_, "index");
        named != headings_.end() && headings_.size() == width_) {
      index_.column = named - headings_.begin();
    }
  }

  /// Where single spaces part `width` cells, an empty one leaves a row with too few numbers for its
  /// spaces.
  void require_no_empty_cells(const Text& line, const Row& row, std::size_t width) const {
    if (dialect_.delimiter == ' ' && width > 1 && row.size() < width && !options_.expected_count &&
        std::cmp_equal(std::ranges::count(line.text, ' '), width - 1)) {
      refuse_as_no_number({"", line.line});
    }
  }

  void survey() {
    columns_.resize(width_);
    std::int64_t blank_lines = 0;
    std::int64_t first_blank = 0;
    const auto note_blank = [&](std::int64_t allowed) {
      if (width_ == 1 && blank_lines > allowed && blank_line_ == 0) {
        blank_line_ = first_blank;
      }
      blank_lines = 0;
    };
    Row row;
    bool is_settled = false;
    for_each_line(file_, [&](const Text& line) {
      if (line.line < first_line_) {
        return true;
      }
      if (!is_settled) {
        require_no_empty_cells(line, dialect_.split(line, row), width_);
      }
      if (dialect_.is_blank(line.text)) {
        first_blank = blank_lines++ == 0 ? line.line : first_blank;
        return true;
      }
      note_blank(0);
      if (!is_settled) {
        survey_row(line, row);
        is_settled = rows_ % 1024 == 1023 && needs_only_count();
      }
      last_line_ = line.line;
      ++rows_;
      return true;
    });
    note_blank(kMostBlankMargin);
  }

  /// Whether no further row's cells can change what the survey has found.
  bool needs_only_count() const {
    const auto is_open = [](ColumnContents each) { return each.all_empty || each.all_words; };
    const bool spaces_tell = width_ > 1 && dialect_.delimiter == ' ' &&
                             (spacing_.is_fixed() || !options_.expected_count);
    return !index_.all_whole && !may_be_no_data_ && !spaces_tell &&
           std::ranges::none_of(columns_, is_open);
  }

  void survey_row(const Text& line, const Row& row) {
    if (index_.all_whole) {
      index_.add(index_.column < row.size() ? dialect_.plain(row[index_.column]) : "", line.line);
    }
    if (width_ > 1) {
      spacing_.add(line.text);
    }
    if (rows_ == 0) {
      is_numbered_ = is_numbered(row);
      first_cell_ = row.front();
      may_be_no_data_ = has_only(first_cell_, kDigits);
    }
    for (std::size_t i = 0; i < std::min(row.size(), width_); ++i) {
      const std::string_view cell = row[i];
      ColumnContents& column = columns_[i];
      column.all_empty &= cell.empty();
      column.all_words = column.all_words && !cell.empty() && !is_placeholder(cell) &&
                         !starts_like_a_number(cell.substr(cell.find('(') + 1)) && !is_number(cell);
      if (rows_ > 0 && may_be_no_data_ && has_only(cell, "-0123456789")) {
        longest_integer_ = std::max(longest_integer_, cell.size());
        has_zero_ |= cell == "0";
      }
      has_long_values_ =
          has_long_values_ || (i != index_.column && (cell.size() > 8 || has_any(cell, ".,")));
    }
  }

  /// pandas heads unnamed columns 0, 1, 2, and programs print a count first. Either may be data.
  void settle_first_row() {
    if (rows_ == 1 || is_expected(0, width_)) {
      return;
    }
    // Small integers are out of place above numbers that all have a point, or above whole words.
    const bool out_of_place = longest_integer_ == 0 || longest_integer_ > 8;
    const auto columns = static_cast<std::int64_t>(width_);
    const std::int64_t below = (rows_ - 1) * columns;
    if (width_ == 1 && out_of_place && first_cell_ == std::to_string(below)) {
      refuse("line {} may be data or the count of the values; start it with # if it is the count",
             first_line_);
    }
    if (!is_numbered_ || headings_.size() == width_) {
      return;
    }
    const bool is_settled = options_.expected_count == below;
    const bool is_headings = is_settled || (out_of_place && (below >= 4 || columns > 1));
    if (!is_headings && (out_of_place || columns > 2 || (!has_zero_ && below >= 64))) {
      refuse(
          "line {} may be data or pandas' column numbers; save with header=False, or put a line of "
          "headings above it",
          first_line_);
    }
    if (!is_settled) {
      layout_.doubtful_row = {first_line_, is_headings ? below + columns : below};
    }
    if (is_headings) {
      headings_.clear();
      for (std::size_t i = 0; i < width_; ++i) {
        headings_.push_back(std::to_string(i));
      }
      index_.all_whole = false;
      ++first_line_;
      --rows_;
    }
  }

  /// A title's line may be padded with empty cells to the table's width.
  void settle_headings() {
    // pandas' print-outs and R give the index no heading.
    if (index_.all_whole && index_.rises && width_ > 1 && headings_.size() + 1 == width_) {
      headings_.insert(headings_.begin(), "");
    }
    for (std::size_t i = 0; i < headings_.size(); ++i) {
      if (headings_.size() != width_ ||
          (headings_[i].empty() && i != index_.column && !columns_[i].all_empty)) {
        headings_.clear();
      }
    }
  }

  void choose_columns() {
    settle_headings();
    end_ = width_;
    leave_out_margins();
    const bool is_indexed = end_ - begin_ > 1 && !is_expected(begin_, end_) && has_index();
    if (is_indexed && index_.broken_line > 0 && options_.expected_count != rows_) {
      refuse("line {}: the index does not count on by one, so rows are missing or out of order",
             index_.broken_line);
    }
    if (!options_.column.empty()) {
      begin_ = column_named(options_.column);
      end_ = begin_ + 1;
      layout_.origin += fmt::format(", column {}", excerpt(options_.column));
      return;
    }
    if (is_indexed && (index_.column == begin_ || index_.column + 1 == end_)) {
      index_.column == begin_ ? ++begin_ : --end_;
      layout_.origin += ", without its index column";
    }
    if (headings_.empty() || are_mere_labels(names())) {
      return;
    }
    leave_out([&](std::size_t column) { return columns_[column].all_words; });
    const Cells names(this->names().begin(), this->names().end());
    paired_ = names == Cells{"real", "imag"} || names == Cells{"re", "im"};
    if (!paired_ && !are_mere_labels(names) && !is_expected(begin_, end_)) {
      refuse(
          "the table has several columns under the headings above line {} ({}); {}, or remove the "
          "headings",
          first_line_, listed(names), how_to_choose(options_.column_flag));
    }
  }

  std::span<const std::string> names() const {
    return std::span(headings_).subspan(begin_, end_ - begin_);
  }

  /// Takes such columns off both sides.
  template <typename Predicate>
  void leave_out(Predicate is_spare) {
    while (end_ - begin_ > 1 && is_spare(end_ - 1)) {
      --end_;
    }
    while (end_ - begin_ > 1 && is_spare(begin_)) {
      ++begin_;
    }
  }

  void leave_out_margins() {
    leave_out([&](std::size_t column) {
      return columns_[column].all_empty && (headings_.empty() || headings_[column].empty());
    });
    if (headings_.empty() && !is_expected(begin_, end_)) {
      begin_ = 0;
      end_ = width_;
    }
  }

  bool has_index() const {
    if (!index_.all_whole) {
      return false;
    }
    if (!headings_.empty() &&
        (headings_[index_.column].empty() || headings_[index_.column] == "index")) {
      return true;
    }
    return index_.rises &&
           ((rows_ > 2 && has_long_values_) || (rows_ >= 8 && index_.broken_line == 0));
  }

  std::size_t column_named(const std::string& name) const {
    const auto named = std::ranges::find(headings_, name);
    const std::size_t column = named != headings_.end() ? named - headings_.begin()
                                                        : parse_unsigned(name).value_or(width_);
    if (column >= width_) {
      refuse("the table has no column {}; choose from {}{}0 to {}", excerpt(name),
             listed(headings_), headings_.empty() ? "" : " or ", width_ - 1);
    }
    return column;
  }

  const File& file_;
  const ReadOptions& options_;
  Dialect dialect_;
  TextLayout layout_;
  /// A row from well inside the table.
  Cells model_;
  Cells headings_;
  std::vector<ColumnContents> columns_;
  IndexColumn index_;
  Spacing spacing_;
  std::int64_t first_line_ = 0;
  std::int64_t last_line_ = 0;
  /// The first that may be an empty cell of a single column.
  std::int64_t blank_line_ = 0;
  std::int64_t rows_ = 0;
  std::size_t width_ = 0;
  /// The columns that hold the array.
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  bool paired_ = false;
  /// The first row, and what the integers below it are like.
  std::string first_cell_;
  bool may_be_no_data_ = false;
  bool is_numbered_ = false;
  std::size_t longest_integer_ = 0;
  bool has_zero_ = false;
  /// Whether the other columns have fractions or whole words, which no index is.
  bool has_long_values_ = false;
};

}  // namespace

TextLayout scan_table(const File& file, const ReadOptions& options, const CellSink& sink) {
  return Table(file, options).scan(sink);
}

}  // namespace samebits::conformance
