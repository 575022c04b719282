#pragma once

// Telling padding from the empty columns of a table whose cells are parted by single spaces.

#include <algorithm>
#include <cstddef>
#include <string_view>
#include <vector>

namespace samebits::conformance {

/// The runs of spaces in a table's rows. Those that align columns change with the cells' widths.
class Spacing {
 public:
  void add(std::string_view row) {
    if (!is_fixed_) {
      return;
    }
    std::vector<std::size_t> gaps;
    for (std::size_t cell = row.find_first_not_of(' '); cell < row.size();) {
      const std::size_t end = std::min(row.find(' ', cell), row.size());
      cell = std::min(row.find_first_not_of(' ', end), row.size());
      gaps.push_back(cell - end);
    }
    is_fixed_ = gaps_.empty() || gaps == gaps_;
    widths_vary_ |= !gaps_.empty() && row.size() != length_;
    gaps_ = std::move(gaps);
    length_ = row.size();
  }

  bool is_fixed() const { return is_fixed_; }

  /// Whether every row has the same wider gap among single spaces, after its first `skipped` cells.
  bool has_empty_column(std::size_t skipped) const {
    if (!is_fixed_ || !widths_vary_ || skipped >= gaps_.size()) {
      return false;
    }
    const auto is_wide = [](std::size_t gap) { return gap > 1; };
    const auto first = gaps_.begin() + static_cast<std::ptrdiff_t>(skipped);
    return std::any_of(first, gaps_.end(), is_wide) && std::count(first, gaps_.end() - 1, 1) > 0;
  }

 private:
  /// After each cell of the last row.
  std::vector<std::size_t> gaps_;
  std::size_t length_ = 0;
  bool is_fixed_ = true;
  bool widths_vary_ = false;
};

}  // namespace samebits::conformance
