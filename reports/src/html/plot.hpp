#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "html/figures.hpp"

namespace samebits::reports::html {

struct Point {
  double x = 0;
  double y = 0;
};

/// SVG text at a place in the drawing's own units. `style` is a list of page.css's classes.
std::string svg_text(Point at, std::string_view style, std::string_view text);
/// Nothing if `path` is empty.
std::string svg_path(std::string_view style, const std::string& path);

/// A drawing with two linear axes. Points beyond them are moved to the edge.
class Plot {
 public:
  Plot(Point lowest, Point highest, std::string_view x_label, std::string_view y_label);

  /// A tick is left out if its label would run into an earlier one.
  void x_tick(double x, std::string_view label);
  void y_tick(double y, std::string_view label);
  void line(std::span<const Point> points, std::string_view style);
  void area(std::span<const Point> outline, std::string_view style);
  void dots(std::span<const Point> points, std::string_view style);
  /// `shift` is in the drawing's units, with y downwards.
  void label(Point at, Point shift, std::string_view style, std::string_view text);

  Figure figure(std::string title, std::string reading) const;

 private:
  /// The room that a label takes along its axis.
  struct Room {
    double middle;
    double size;
  };

  static bool claim(std::vector<Room>& taken, Room room);
  Point placed(Point point) const;
  std::string path_through(std::span<const Point> points) const;

  Point lowest_;
  Point highest_;
  std::string svg_;
  std::vector<Room> x_labels_;
  std::vector<Room> y_labels_;
};

}  // namespace samebits::reports::html
