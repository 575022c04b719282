#pragma once

// A table's first reading: where its rows start, under which headings, and what each column is
// like.

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "files/text/cells.hpp"
#include "files/text/dialect.hpp"
#include "files/text/spacing.hpp"

namespace samebits::conformance {

using Cells = std::vector<std::string>;

/// A column that may number the rows, as 7, "7:", 7.0 or 7.000e+00.
struct IndexColumn {
  std::size_t column = 0;
  bool all_whole = true;
  bool rises = true;
  std::optional<double> last{};
  /// The first line whose index is not one more than the last.
  std::int64_t broken_line = 0;

  void add(std::string_view cell, std::int64_t line);
};

struct ColumnContents {
  bool all_empty = true;
  /// Whether every cell is a name or a remark, and none a value or its placeholder.
  bool all_words = true;
};

struct TableSurvey {
  Dialect dialect;
  /// Its first line and its doubtful row are set.
  TextLayout layout{};
  Cells headings{};
  std::vector<ColumnContents> columns{};
  IndexColumn index{};
  Spacing spacing{};
  std::int64_t first_line = 0;
  std::int64_t last_line = 0;
  /// The first that may be an empty cell of a single column.
  std::int64_t blank_line = 0;
  std::int64_t rows = 0;
  std::size_t width = 0;
  /// Whether the other columns have fractions or whole words, which no index is.
  bool has_long_values = false;

  /// A blank line is a row of no cells.
  template <typename Visit>
  std::int64_t for_each_row(const File& file, Visit visit) const {
    Row row;
    return for_each_line(file, [&](const Text& line) {
      return line.line < first_line || visit(line, dialect.split(line, row));
    });
  }
};

TableSurvey survey_table(const File& file, const ReadOptions& options);

/// Such as a, b, c or col0, col1: these count columns and do not tell them apart.
bool are_mere_labels(std::span<const std::string> headings);

}  // namespace samebits::conformance
