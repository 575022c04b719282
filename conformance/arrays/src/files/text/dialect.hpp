#pragma once

// What a table's punctuation means. A comma may part cells or decimals.

#include <string>
#include <vector>

#include "files/text/lines.hpp"
#include "samebits/conformance/array_reader.hpp"

namespace samebits::conformance {

using Row = std::vector<std::string_view>;

struct Dialect {
  /// A space stands for any run of spaces and tabs.
  char delimiter = ' ';
  bool decimal_comma = false;
  /// Whether rows end as in "1, 2, 3,". pandas puts no space there, so it ends no empty cell.
  bool terminated = false;

  bool is_blank(std::string_view line) const {
    return trimmed(line).empty() && (delimiter != '\t' || !has(line, '\t'));
  }
  /// Puts in `row` the cells without quotes and margins. A blank line has none.
  const Row& split(const Text& line, Row& row) const;
  /// With a decimal point.
  std::string plain(std::string_view cell) const;
  std::string description() const;
};

/// Judges by the first thousand lines, and refuses what can be read in two ways.
Dialect find_dialect(const File& file, const ReadOptions& options);

}  // namespace samebits::conformance
