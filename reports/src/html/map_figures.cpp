#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <optional>

#include "account.hpp"
#include "html/plot.hpp"

namespace samebits::reports::html {
namespace {

/// A power of two, so that a stride makes stripes and a block makes bands.
constexpr std::uint64_t kColumns = 32;
constexpr std::uint64_t kLongestRow = 64;

enum class Shade : std::uint8_t { none, few, most, all };

/// Up to kCells cells of one level.
class Panel {
 public:
  Panel(const ElementMap& map, std::size_t level, bool is_whole)
      : map_(map), shift_(ElementMap::kZoomBits * level), start_(map.begin >> shift_) {
    const std::uint64_t first = map.first >> shift_;
    // A close-up starts at least a row before the first mark.
    if (!is_whole && first - start_ >= kColumns) {
      start_ += ((first - start_) / kColumns - 1) * kColumns;
    }
    counts_.resize(
        std::min<std::uint64_t>(((map.end - 1) >> shift_) - start_ + 1, ElementMap::kCells));
    const std::vector<std::uint64_t>& known = map.levels[level];
    std::copy_n(known.begin(), std::min(known.size(), size() - (first - start_)),
                counts_.begin() + static_cast<std::ptrdiff_t>(first - start_));
  }

  std::size_t size() const { return counts_.size(); }
  std::uint64_t cell_size() const { return std::uint64_t{1} << shift_; }
  /// For a cell of size(), the end of the last.
  std::uint64_t index_of(std::size_t cell) const {
    return start_ + cell > (map_.end - 1) >> shift_
               ? map_.end
               : std::max((start_ + cell) << shift_, map_.begin);
  }
  std::uint64_t marks_in(std::size_t begin, std::size_t end) const {
    const auto cells = std::span(counts_).subspan(begin, end - begin);
    return std::min(std::accumulate(cells.begin(), cells.end(), std::uint64_t{0}),
                    index_of(end) - index_of(begin));
  }
  Shade shade_of(std::size_t cell) const {
    const std::uint64_t elements = index_of(cell + 1) - index_of(cell);
    if (counts_[cell] == 0 || counts_[cell] >= elements) {
      return counts_[cell] == 0 ? Shade::none : Shade::all;
    }
    return counts_[cell] < elements / 2 ? Shade::few : Shade::most;
  }

  std::size_t mixed_cells() const {
    std::size_t count = 0;
    for (std::size_t cell = 0; cell < size(); ++cell) {
      count += shade_of(cell) == Shade::few || shade_of(cell) == Shade::most ? 1 : 0;
    }
    return count;
  }

  /// The number of runs of cells that have marks.
  std::size_t stretches() const {
    std::size_t count = 0;
    for (std::size_t cell = 0; cell < size(); ++cell) {
      count += counts_[cell] > 0 && (cell == 0 || counts_[cell - 1] == 0) ? 1 : 0;
    }
    return count;
  }

  std::size_t first_marked() const { return (map_.first >> shift_) - start_; }
  bool is_marked_to_the_end() const { return counts_.back() > 0; }

  /// The least number of cells after which those from `first` on repeat, twice over at least.
  std::optional<std::size_t> period_from(std::size_t first) const {
    // The tensor's last cell may be short.
    const auto cells = std::span(counts_).first(size() - (shift_ > 0 ? 1 : 0)).subspan(first);
    for (std::size_t period = 2; 2 * period <= size() - first; ++period) {
      if (std::ranges::equal(cells.subspan(period), cells.first(cells.size() - period))) {
        return period;
      }
    }
    return std::nullopt;
  }

 private:
  const ElementMap& map_;
  std::size_t shift_;
  std::uint64_t start_;
  std::vector<std::uint64_t> counts_;
};

std::string reading_of(const Panel& panel, std::string_view are_marked) {
  const std::uint64_t marks = panel.marks_in(0, panel.size());
  const std::uint64_t elements = panel.index_of(panel.size()) - panel.index_of(0);
  if (marks == elements) {
    return fmt::format("All of them {}.", are_marked);
  }
  for (const std::size_t first : {std::size_t{0}, panel.first_marked()}) {
    const auto period = panel.stretches() > 1 ? panel.period_from(first) : std::nullopt;
    if (period) {
      return fmt::format("A regular pattern: {} in every {} {}.",
                         grouped(panel.marks_in(first, first + *period)),
                         grouped(*period * panel.cell_size()), are_marked);
    }
  }
  const bool is_unbroken =
      panel.stretches() == 1 && panel.mixed_cells() <= 2 && marks >= 2 * panel.cell_size();
  if (is_unbroken) {
    return fmt::format("One stretch: {} of {} {}{}.", grouped(marks), grouped(elements), are_marked,
                       panel.is_marked_to_the_end() ? ", up to the end" : "");
  }
  return fmt::format("{} of these {} {}.", grouped(marks), grouped(elements), are_marked);
}

std::string legend_of(const Panel& panel, std::string_view marked) {
  return fmt::format(
      R"(<div class="legend"><span class="all">{0}</span>{1}<span>not {0}</span></div>)", marked,
      panel.mixed_cells() > 0 ? R"(<span class="few">partly</span>)" : "");
}

/// Labels that are too long for the margin count from the panel's first index.
Figure drawing_of(const Panel& panel, std::uint64_t columns) {
  constexpr double kLeft = 66;
  constexpr double kTop = 34;
  const std::uint64_t origin = panel.index_of(panel.size()) > 99'999'999 ? panel.index_of(0) : 0;
  const auto label = [](std::uint64_t number) {
    return number > 99'999'999 ? figure(static_cast<double>(number)) : grouped(number);
  };
  const std::size_t rows = (panel.size() + columns - 1) / columns;
  const double width = std::min(44.0, (kFigureWidth - kLeft - 2) / static_cast<double>(columns));
  const double height =
      std::clamp(140 / static_cast<double>(rows), std::min(width, 9.0), std::max(width, 22.0));
  const double gap = std::min(width, height) > 16 ? 2 : 0.8;
  const auto corner = [&](std::size_t column, std::size_t row) {
    return Point{kLeft + static_cast<double>(column) * width,
                 kTop + static_cast<double>(row) * height};
  };

  // A run of equal cells is one rectangle, and the gaps are drawn over them.
  std::array<std::string, 4> shapes;
  for (std::size_t cell = 0, end = 1; cell < panel.size(); cell = end++) {
    for (; end < panel.size() && end % columns > 0 && panel.shade_of(end) == panel.shade_of(cell);
         ++end) {
    }
    const Point at = corner(cell % columns, cell / columns);
    shapes.at(static_cast<std::size_t>(panel.shade_of(cell))) +=
        fmt::format("M{:.4g} {:.4g}h{:.4g}v{:.4g}H{:.4g}z", at.x, at.y,
                    static_cast<double>(end - cell) * width, height, at.x);
  }
  Figure drawing{.title = "", .reading = "", .height = static_cast<int>(corner(0, rows).y) + 4};
  constexpr std::array kStyles{"none", "few", "most", "all"};
  for (std::size_t n = 0; n < shapes.size(); ++n) {
    drawing.svg += svg_path(kStyles.at(n), shapes.at(n));
  }
  std::string gaps;
  const auto rows_apart = static_cast<std::size_t>(std::exp2(std::ceil(std::log2(18 / height))));
  for (std::size_t row = 0; row < rows; ++row) {
    gaps += fmt::format("M{} {:.4g}H{}", kLeft, corner(0, row).y, kFigureWidth);
    if (row % std::max<std::size_t>(rows_apart, 1) == 0) {
      drawing.svg += svg_text({kLeft - 6, corner(0, row).y + height / 2 + 3.5}, "tick end",
                              label(panel.index_of(row * columns) - origin));
    }
  }
  for (std::size_t column = 0; column < columns; ++column) {
    gaps += fmt::format("M{:.4g} {}V{}", corner(column, 0).x, kTop, drawing.height);
    if (column % (columns > 8 ? (columns + 3) / 4 : 1) == 0) {
      drawing.svg += svg_text({corner(column, 0).x + 1, kTop - 5}, "tick",
                              fmt::format("+{}", label(column * panel.cell_size())));
    }
  }
  drawing.svg += fmt::format(R"(<path class="gaps" stroke-width="{}" d="{}"/>)", gap, gaps) +
                 svg_text({kLeft - 6, kTop - 5}, "end", "Index") +
                 svg_text({kLeft + 1, 11}, "",
                          fmt::format("A cell is {}{}", amount(panel.cell_size(), "element"),
                                      origin > 0 ? "; indices count from the first" : ""));
  return drawing;
}

Figure figure_of(const ElementMap& map, std::size_t level, bool is_whole) {
  const Panel panel(map, level, is_whole);
  const bool by_rows = is_whole && level == 0 && map.row_length > 1 &&
                       map.row_length <= kLongestRow && panel.size() / map.row_length <= kColumns;
  const std::uint64_t flat = panel.size() <= 128 ? kColumns / 2 : kColumns;
  Figure figure =
      drawing_of(panel, by_rows ? map.row_length : std::min<std::uint64_t>(flat, panel.size()));
  const std::string_view marked = map.of_repeats ? "repeated" : "wrong";
  figure.title = is_whole ? fmt::format("Where the {} elements are", marked)
                          : fmt::format("Close-up of {} to {}", grouped(panel.index_of(0)),
                                        grouped(panel.index_of(panel.size()) - 1));
  figure.reading = reading_of(panel, map.of_repeats ? "were returned before" : "are wrong");
  figure.legend = legend_of(panel, marked);
  return figure;
}

}  // namespace

std::vector<Figure> figures_of(const ElementMap& map) {
  ElementMap all = map;
  const auto fits = [&](std::size_t level) {
    const std::size_t shift = ElementMap::kZoomBits * level;
    return ((map.end - 1) >> shift) - (map.begin >> shift) < ElementMap::kCells;
  };
  while (!fits(all.levels.size() - 1)) {
    all.zoom_out();
  }
  std::size_t shown = all.levels.size() - 1;
  std::vector figures{figure_of(all, shown, true)};
  // Go on while cells hide something, past the scales at which the marks merge into one stretch.
  for (std::size_t level = shown; level-- > 0 && Panel(all, shown, false).mixed_cells() > 0;) {
    if (level == 0 || (figures.size() == 1 && Panel(all, level, false).stretches() > 2)) {
      figures.push_back(figure_of(all, shown = level, false));
    }
  }
  return figures;
}

}  // namespace samebits::reports::html
