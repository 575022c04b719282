// Rows of numbers, perhaps under titles and headings and beside an index. An empty cell is how
// pandas writes NaN, so none is passed over unless the headings or the count show it is no value.

#include <fmt/format.h>

#include <algorithm>

#include "files/text/number.hpp"
#include "files/text/table_survey.hpp"

namespace samebits::conformance {
namespace {

/// Chooses the columns that hold the array, and reads them.
class Table {
 public:
  Table(const File& file, const ReadOptions& options)
      : file_(file), options_(options), table_(survey_table(file, options)) {
    choose_columns();
    if (table_.blank_line > 0 && !is_expected(begin_, end_)) {
      refuse(
          "line {} is blank, as a missing value in one column is; write nan there, or delete the "
          "blank lines",
          table_.blank_line);
    }
    if (table_.dialect.delimiter == ' ' && table_.headings.empty() && !is_expected(begin_, end_) &&
        table_.spacing.has_empty_column(begin_)) {
      refuse(
          "line {} and those below it have the same wide gap, as an empty column leaves; write nan "
          "there, or part the cells evenly",
          table_.first_line);
    }
  }

  TextLayout scan(const CellSink& sink) {
    std::int64_t count = 0;
    const std::int64_t lines = table_.for_each_row(file_, [&](const Text& line, const Row& row) {
      for (std::size_t i = begin_; i < std::min(end_, row.size()); i += paired_ ? 2 : 1) {
        const bool is_pair = paired_ && i + 1 < row.size();
        if (is_pair || table_.dialect.decimal_comma) {
          sink({is_pair ? complex_of(row, line) : table_.dialect.plain(row[i]), line.line},
               count++);
        } else {
          sink({row[i], line.line}, count++);
        }
      }
      if (row.size() == table_.width) {
        return true;
      }
      // Values may be set out so many to a line, which leaves the last line short.
      const bool may_be_short = line.line == table_.last_line && table_.headings.empty() &&
                                begin_ == 0 && end_ == table_.width && ends_with_newline(file_);
      if (row.size() > table_.width || (!row.empty() && !may_be_short)) {
        refuse("line {} has {} cells, but line {} has {}; it is truncated, or a value is missing",
               line.line, row.size(), table_.first_line, table_.width);
      }
      return true;
    });
    const auto columns = static_cast<std::int64_t>(end_ - begin_);
    const bool matrix = columns > 1 && table_.rows > 1 && count == table_.rows * columns;
    table_.layout.shape = matrix ? Dims{table_.rows, columns} : Dims{count};
    table_.layout.origin.insert(0, table_.dialect.description());
    table_.layout.lines_skipped = lines - table_.rows;
    table_.layout.width = table_.width;
    return table_.layout;
  }

 private:
  std::string complex_of(const Row& row, const Text& line) const {
    if (row[begin_].empty() || row[begin_ + 1].empty()) {
      refuse_as_no_number({"", line.line});
    }
    const std::string imaginary = table_.dialect.plain(row[begin_ + 1]);
    return fmt::format("{}{}{}j", table_.dialect.plain(row[begin_]),
                       has_any(imaginary.substr(0, 1), "+-") ? "" : "+", imaginary);
  }

  bool is_expected(std::size_t begin, std::size_t end) const {
    return options_.expected_count == table_.rows * static_cast<std::int64_t>(end - begin);
  }

  /// A title's line may be padded with empty cells to the table's width.
  void settle_headings() {
    // pandas' print-outs and R give the index no heading.
    if (table_.index.all_whole && table_.index.rises && table_.width > 1 &&
        table_.headings.size() + 1 == table_.width) {
      table_.headings.insert(table_.headings.begin(), "");
    }
    for (std::size_t i = 0; i < table_.headings.size(); ++i) {
      if (table_.headings.size() != table_.width ||
          (table_.headings[i].empty() && i != table_.index.column &&
           !table_.columns[i].all_empty)) {
        table_.headings.clear();
      }
    }
  }

  void choose_columns() {
    settle_headings();
    end_ = table_.width;
    leave_out_margins();
    const bool is_indexed = end_ - begin_ > 1 && !is_expected(begin_, end_) && has_index();
    if (is_indexed && table_.index.broken_line > 0 && options_.expected_count != table_.rows) {
      refuse("line {}: the index does not count on by one, so rows are missing or out of order",
             table_.index.broken_line);
    }
    if (!options_.column.empty()) {
      begin_ = column_named(options_.column);
      end_ = begin_ + 1;
      table_.layout.origin += fmt::format(", column {}", excerpt(options_.column));
      return;
    }
    if (is_indexed && (table_.index.column == begin_ || table_.index.column + 1 == end_)) {
      table_.index.column == begin_ ? ++begin_ : --end_;
      table_.layout.origin += ", without its index column";
    }
    if (table_.headings.empty() || are_mere_labels(names())) {
      return;
    }
    leave_out([&](std::size_t column) { return table_.columns[column].all_words; });
    const Cells names(this->names().begin(), this->names().end());
    paired_ = names == Cells{"real", "imag"} || names == Cells{"re", "im"};
    if (!paired_ && !are_mere_labels(names) && !is_expected(begin_, end_)) {
      refuse(
          "the table has several columns under the headings above line {} ({}); {}, or remove the "
          "headings",
          table_.first_line, listed(names), how_to_choose(options_.column_flag));
    }
  }

  std::span<const std::string> names() const {
    return std::span(table_.headings).subspan(begin_, end_ - begin_);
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
      return table_.columns[column].all_empty &&
             (table_.headings.empty() || table_.headings[column].empty());
    });
    if (table_.headings.empty() && !is_expected(begin_, end_)) {
      begin_ = 0;
      end_ = table_.width;
    }
  }

  bool has_index() const {
    if (!table_.index.all_whole) {
      return false;
    }
    if (!table_.headings.empty() && (table_.headings[table_.index.column].empty() ||
                                     table_.headings[table_.index.column] == "index")) {
      return true;
    }
    return table_.index.rises && ((table_.rows > 2 && table_.has_long_values) ||
                                  (table_.rows >= 8 && table_.index.broken_line == 0));
  }

  std::size_t column_named(const std::string& name) const {
    const auto named = std::ranges::find(table_.headings, name);
    const std::size_t column = named != table_.headings.end()
                                   ? named - table_.headings.begin()
                                   : parse_unsigned(name).value_or(table_.width);
    if (column >= table_.width) {
      refuse("the table has no column {}; choose from {}{}0 to {}", excerpt(name),
             listed(table_.headings), table_.headings.empty() ? "" : " or ", table_.width - 1);
    }
    return column;
  }

  const File& file_;
  const ReadOptions& options_;
  TableSurvey table_;
  /// The columns that hold the array.
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  bool paired_ = false;
};

}  // namespace

TextLayout scan_table(const File& file, const ReadOptions& options, const CellSink& sink) {
  return Table(file, options).scan(sink);
}

}  // namespace samebits::conformance
