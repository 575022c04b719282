// Rows of numbers, perhaps under titles and headings and beside an index.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "files/text/cells.hpp"
#include "files/text/dialect.hpp"
#include "files/text/number.hpp"

namespace samebits::conformance {
namespace {

using Cells = std::vector<std::string>;

/// Such as a, b, c or col0, col1: these count columns and do not tell them apart.
bool are_mere_labels(const Cells& headings) {
  const auto stem = [](std::string_view heading) { return trimmed(heading, kDigits); };
  return std::ranges::all_of(headings, [&](const std::string& heading) {
    return heading.size() == 1 || stem(heading) == stem(headings.front());
  });
}

/// Whether the cells from `begin` on are 0, 1, 2 and so on.
bool is_numbered(const Row& row, std::size_t begin) {
  for (std::size_t i = begin; i < row.size(); ++i) {
    if (row[i] != std::to_string(i - begin)) {
      return false;
    }
  }
  return true;
}

/// 7, "7:", 7.0 or 7.000e+00
std::optional<std::uint64_t> parse_index(std::string_view cell) {
  if (!has_any(cell, ".")) {
    return parse_unsigned(trimmed(cell, ":"));
  }
  const std::optional<Scalar> scalar = parse_scalar(cell);
  if (!scalar || scalar->imaginary) {
    return std::nullopt;
  }
  const double value = scalar->real.value;
  return value >= 0 && value <= 0x1p53 && value == std::trunc(value)
             ? std::optional(static_cast<std::uint64_t>(value))
             : std::nullopt;
}

bool are_complex_parts(const Cells& headings) {
  return headings == Cells{"real", "imag"} || headings == Cells{"re", "im"};
}

/// Whether a line above a single column is more like a value of it than like a title.
bool is_like_a_value(std::string_view line) {
  constexpr std::size_t kLongest = 64;
  constexpr std::string_view kFullWidth = "０１２３４５６７８９．－＋.-+";
  line = trimmed(line, " \t\"'");
  if (line.size() > kLongest || has_only(line, ".-+")) {
    return false;
  }
  if (has_only(line, kFullWidth)) {
    return true;
  }
  // A title with so many decimal places is a sentence or a time, or has a label.
  const std::size_t point = line.rfind('.');
  if (point != std::string_view::npos && line.size() - point > 5 &&
      has_only(line.substr(point + 1, 5), kDigits) && std::ranges::count(line, ' ') < 2 &&
      !has_any(line.substr(1), ":=")) {
    return true;
  }
  // A number with one stray character, unless it is a heading such as n4096 or 2026-12.
  for (std::size_t stray = 0; stray < line.size(); ++stray) {
    const std::string mended = std::string(line).erase(stray, 1);
    const std::optional<Scalar> scalar = parse_scalar(mended);
    const bool is_heading = (stray == 0 || line[stray] == '-') && has_only(mended, kDigits);
    if (scalar && scalar->real.digits >= 4 && !is_heading) {
      return true;
    }
  }
  return false;
}

class Table {
 public:
  Table(const File& file, const ReadOptions& options)
      : file_(file), options_(options), dialect_(find_dialect(file, options)) {
    find_first_row();
    survey();
    settle_numbered_headings();
    choose_columns();
  }

  TextLayout scan(const CellSink& sink) const {
    std::int64_t count = 0;
    for_each_row([&](const Text& line, const Row& row) {
      require_unabridged(line);
      // Values may be set out so many to a line, which leaves the last line short.
      const bool may_be_short = line.line == last_line_ && headings_.empty() && ends_in_newline();
      if (row.size() > width_ || (row.size() < width_ && !may_be_short)) {
        refuse("line {} has {} cells, but line {} has {}; it is truncated, or a value is missing",
               line.line, row.size(), first_line_, width_);
      }
      if (paired_) {
        const std::string imaginary = dialect_.plain(row[begin_ + 1]);
        sink({fmt::format("{}{}{}j", dialect_.plain(row[begin_]),
                          has_any(imaginary.substr(0, 1), "+-") ? "" : "+", imaginary),
              line.line});
        ++count;
      }
      for (std::size_t i = begin_; !paired_ && i < std::min(end_, row.size()); ++i, ++count) {
        sink({dialect_.plain(row[i]), line.line});
      }
      return true;
    });
    const auto columns = static_cast<std::int64_t>(end_ - begin_);
    const bool matrix = columns > 1 && rows_ > 1 && count == rows_ * columns;
    return {matrix ? Dims{rows_, columns} : Dims{count}, dialect_.description() + notes_};
  }

 private:
  template <typename Visit>
  void for_each_row(Visit visit) const {
    for_each_line(file_, [&](const Text& line) {
      if (line.line < first_line_) {
        return true;
      }
      if (line.text == "\"\"" && model_.size() == 1) {
        refuse("line {} is an empty cell, as pandas writes NaN; pass it na_rep='nan'", line.line);
      }
      const Row row = dialect_.split(line);
      return row.empty() || visit(line, row);
    });
  }

  bool ends_in_newline() const { return has_any(file_.text(file_.size() - 1, 1), "\r\n"); }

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

  /// The first row with numbers wherever a row further down has them.
  void find_first_row() {
    std::int64_t seen = 0;
    for_each_row([&](const Text& /*line*/, const Row& row) {
      const auto numeric = [&](std::string_view cell) {
        return parse_scalar(dialect_.plain(cell)).has_value();
      };
      if (std::ranges::any_of(row, numeric)) {
        model_.assign(row.begin(), row.end());
      }
      return ++seen < 100 || model_.empty();
    });
    std::optional<std::int64_t> first;
    for_each_row([&](const Text& line, const Row& row) {
      if (is_data(row)) {
        first = line.line;
        width_ = row.size();
        begin_ = std::ranges::find_if_not(row, &std::string_view::empty) - row.begin();
      } else {
        require_heading(line, row);
        headings_.assign(row.begin(), row.end());
      }
      return !first;
    });
    if (!first) {
      refuse("the text holds no numbers");
    }
    first_line_ = *first;
    if (!headings_.empty()) {
      notes_ += fmt::format(", from line {}", first_line_);
    }
  }

  bool is_data(const Row& row) const {
    if (dialect_.delimiter == ' ' && row.size() + 1 == model_.size() && is_numbered(row, 0)) {
      return false;  // As pandas prints a table.
    }
    bool any = false;
    for (std::size_t i = 0; i < row.size() && !model_.empty(); ++i) {
      if (is_number(row[i])) {
        any = true;
      } else if (i >= model_.size() || is_number(model_[i]) || row.size() != model_.size() ||
                 row[i].empty() != model_[i].empty()) {
        return false;
      }
    }
    return any;
  }

  /// A damaged first row must not pass for a title.
  void require_heading(const Text& line, const Row& row) const {
    const auto is_damaged = [&](std::string_view cell) {
      return cell.starts_with('#') || cell == "NA" || cell == "N/A" || cell == "n/a" ||
             (starts_like_a_number(cell) && has_any(cell, ".,") && !has_any(cell, " "));
    };
    const bool like_data = row.size() == model_.size() || model_.empty();
    const bool indexed = row.size() > 1 && (row.front() == "0" || row.front() == "1");
    if ((like_data && (indexed || is_damaged(row.front()) || is_damaged(row.back()))) ||
        (model_.size() == 1 && row.front() != options_.column && is_like_a_value(line.text))) {
      require_unabridged(line);
      refuse("line {}: {} is neither numbers nor headings; correct it, or start it with #",
             line.line, excerpt(line.text));
    }
  }

  void survey() {
    std::uint64_t next_index = 0;
    for_each_row([&](const Text& line, const Row& row) {
      const std::optional<std::uint64_t> index = all_indices_ && begin_ < row.size()
                                                     ? parse_index(dialect_.plain(row[begin_]))
                                                     : std::nullopt;
      all_indices_ &= index.has_value();
      counts_up_ &= index && (rows_ == 0 || index == next_index);
      next_index = index.value_or(0) + 1;
      numbered_ &= rows_ > 0 || is_numbered(row, begin_);
      for (std::size_t i = begin_; i < row.size(); ++i) {
        if (rows_ > 0 && has_only(row[i], "-0123456789")) {
          longest_integer_ = std::max(longest_integer_, row[i].size());
        }
        has_fractions_ |= i > begin_ && has_any(row[i], ".,");
      }
      last_line_ = line.line;
      ++rows_;
      return true;
    });
  }

  /// pandas heads unnamed columns 0, 1, 2, which may as well be data.
  void settle_numbered_headings() {
    if (!numbered_ || rows_ == 1 || headings_.size() == width_) {
      return;
    }
    const auto columns = static_cast<std::int64_t>(width_ - begin_);
    const std::int64_t below = (rows_ - 1) * columns;
    if (options_.expected_count == below + columns) {
      return;
    }
    // Small integers are out of place above numbers that all have a point, or above whole words.
    const bool out_of_place = longest_integer_ == 0 || longest_integer_ > 8;
    if (options_.expected_count == below || (out_of_place && (below >= 4 || columns > 1))) {
      notes_ += fmt::format(", line {} as headings", first_line_);
      headings_.assign(width_, "");
      ++first_line_;
      --rows_;
    } else if (out_of_place || columns > 2) {
      refuse(
          "line {} may be data or pandas' column numbers; save with header=False, or put a line of "
          "headings above it",
          first_line_);
    }
  }

  void choose_columns() {
    // pandas' print-outs and R give the index no heading.
    if (counts_up_ && width_ > 1 && headings_.size() + 1 == width_) {
      headings_.insert(headings_.begin(), "");
    }
    if (headings_.size() != width_) {
      headings_.clear();
    }
    end_ = width_;
    if (!options_.column.empty()) {
      begin_ = column_named(options_.column);
      end_ = begin_ + 1;
      notes_ += fmt::format(", column {}", excerpt(options_.column));
      return;
    }
    const auto all_cells = [&] { return rows_ * static_cast<std::int64_t>(end_ - begin_); };
    if (end_ - begin_ > 1 && options_.expected_count != all_cells() && has_index()) {
      ++begin_;
      notes_ += ", without its index column";
    }
    if (headings_.empty()) {
      return;
    }
    leave_out_labels();
    const Cells names(&headings_[begin_], &headings_[end_ - 1] + 1);
    paired_ = are_complex_parts(names);
    if (!paired_ && !are_mere_labels(names) && options_.expected_count != all_cells()) {
      refuse("the table has several columns ({}); choose one with --column, or remove the headings",
             listed(names));
    }
  }

  void leave_out_labels() {
    const auto is_label = [&](std::size_t column) {
      return headings_[column] == "index" ||
             (column < model_.size() && !parse_scalar(dialect_.plain(model_[column])));
    };
    while (end_ - begin_ > 1 && is_label(end_ - 1)) {
      --end_;
    }
    while (end_ - begin_ > 1 && headings_[begin_] != "index" && is_label(begin_)) {
      ++begin_;
    }
  }

  bool has_index() const {
    const bool headed_so = !headings_.empty() && !headings_.back().empty() &&
                           (headings_[begin_].empty() || headings_[begin_] == "index");
    return (headed_so && all_indices_) ||
           (counts_up_ && (rows_ >= 8 || (rows_ > 2 && has_fractions_)));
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
  /// A row from well inside the table.
  Cells model_;
  Cells headings_;
  std::string notes_;
  std::int64_t first_line_ = 0;
  std::int64_t last_line_ = 0;
  std::int64_t rows_ = 0;
  std::size_t width_ = 0;
  /// The columns that hold the array.
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  bool paired_ = false;
  /// Whether the first column counts up in ones, and the first row from 0.
  bool counts_up_ = true;
  bool numbered_ = true;
  bool all_indices_ = true;
  bool has_fractions_ = false;
  std::size_t longest_integer_ = 0;
};

}  // namespace

TextLayout scan_table(const File& file, const ReadOptions& options, const CellSink& sink) {
  return Table(file, options).scan(sink);
}

}  // namespace samebits::conformance
