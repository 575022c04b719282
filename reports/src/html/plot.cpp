#include "html/plot.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "markup.hpp"

namespace samebits::reports::html {
namespace {

constexpr int kHeight = 232;
constexpr double kLeft = 70;
constexpr double kRight = kFigureWidth - 14;
constexpr double kTop = 8;
constexpr double kBottom = kHeight - 38;
/// About those of a tick's digits.
constexpr double kLetterWidth = 6;
constexpr double kLetterHeight = 11;

/// From 0 to 1, whatever the numbers are.
double fraction(double value, double lowest, double highest) {
  const double share = (value - lowest) / (highest - lowest);
  return share > 0 ? std::min(share, 1.0) : 0;
}

}  // namespace

std::string svg_text(Point at, std::string_view style, std::string_view text) {
  return fmt::format(R"(<text x="{:.0f}" y="{:.0f}" class="{}">{}</text>)", at.x, at.y, style,
                     escaped(text));
}

std::string svg_path(std::string_view style, const std::string& path) {
  return path.empty() ? "" : fmt::format(R"(<path class="{}" d="{}"/>)", style, path);
}

std::string markup_of(const Figure& figure, std::string_view source) {
  return fmt::format(
      R"(<figure><figcaption><b>{0}</b>{1}</figcaption>)"
      R"(<svg viewBox="0 0 {2} {3}" role="img" aria-label="{0}">{4}</svg>{5}<p>{6}</p></figure>)",
      escaped(figure.title), source.empty() ? "" : fmt::format("<span>{}</span>", escaped(source)),
      kFigureWidth, figure.height, figure.svg, figure.legend, escaped(figure.reading));
}

Plot::Plot(Point lowest, Point highest, std::string_view x_label, std::string_view y_label)
    : lowest_(lowest),
      highest_(highest),
      svg_(fmt::format(R"svg({}<g transform="rotate(-90)">{}</g>)svg",
                       svg_text({(kLeft + kRight) / 2, kHeight - 4}, "middle", x_label),
                       svg_text({-(kTop + kBottom) / 2, 10}, "middle", y_label))) {
  line(std::array{Point{lowest.x, highest.y}, lowest, Point{highest.x, lowest.y}}, "axis");
}

void Plot::x_tick(double x, std::string_view label) {
  const Point at = placed({x, lowest_.y});
  if (!claim(x_labels_, {at.x, kLetterWidth * static_cast<double>(label.size()) + 2})) {
    return;
  }
  svg_ += svg_path("grid", fmt::format("M{:.1f} {}V{}", at.x, kTop, kBottom + 4));
  svg_ += svg_text({at.x, kBottom + 16}, "tick middle", label);
}

void Plot::y_tick(double y, std::string_view label) {
  const Point at = placed({lowest_.x, y});
  if (!claim(y_labels_, {at.y, kLetterHeight})) {
    return;
  }
  svg_ += svg_path("grid", fmt::format("M{} {:.1f}H{}", kLeft - 4, at.y, kRight));
  svg_ += svg_text({kLeft - 6, at.y + 3.5}, "tick end", label);
}

void Plot::line(std::span<const Point> points, std::string_view style) {
  svg_ += svg_path(style, path_through(points));
}

void Plot::area(std::span<const Point> outline, std::string_view style) {
  if (!outline.empty()) {
    svg_ += svg_path(style, path_through(outline) + 'z');
  }
}

void Plot::dots(std::span<const Point> points, std::string_view style) {
  std::string path;
  for (const Point& point : points) {
    path += path_through({&point, 1}) + "h0";
  }
  svg_ += svg_path(style, path);
}

void Plot::label(Point at, Point shift, std::string_view style, std::string_view text) {
  const Point place = placed(at);
  svg_ += svg_text({place.x + shift.x, place.y + shift.y}, style, text);
}

Figure Plot::figure(std::string title, std::string reading) const {
  return {std::move(title), std::move(reading), kHeight, svg_};
}

bool Plot::claim(std::vector<Room>& taken, Room room) {
  const bool is_free = std::ranges::all_of(taken, [&](const Room& other) {
    return 2 * std::abs(room.middle - other.middle) >= room.size + other.size;
  });
  if (is_free) {
    taken.push_back(room);
  }
  return is_free;
}

Point Plot::placed(Point point) const {
  return {kLeft + (kRight - kLeft) * fraction(point.x, lowest_.x, highest_.x),
          kBottom - (kBottom - kTop) * fraction(point.y, lowest_.y, highest_.y)};
}

std::string Plot::path_through(std::span<const Point> points) const {
  std::string path;
  for (const Point& point : points) {
    const auto [x, y] = placed(point);
    path += fmt::format("{}{:.4g} {:.3g}", path.empty() ? 'M' : ' ', x, y);
  }
  return path;
}

}  // namespace samebits::reports::html
