#pragma once

// The pictures, as <figure> elements with SVG inside. page.css styles them.

#include <string>
#include <string_view>
#include <vector>

#include "samebits/reports/pictures.hpp"

namespace samebits::reports::html {

struct Figure {
  /// These two are plain text.
  std::string title;
  /// What it shows of this data, in a sentence.
  std::string reading;
  int height = 0;
  std::string svg{};
  /// Markup that follows the drawing.
  std::string legend{};
};

/// Every drawing has this width, which fits a telephone at its natural size.
inline constexpr int kFigureWidth = 340;

/// The whole tensor, and close-ups at the scales that show more.
std::vector<Figure> figures_of(const ElementMap& map);
/// The distance between the CDFs, and a Q-Q plot.
std::vector<Figure> figures_of(const SampleShape& shape);
std::vector<Figure> figures_of(const ErrorProfile& profile);

/// `source` says which case it is of, where that is not plain.
std::string markup_of(const Figure& figure, std::string_view source = {});

}  // namespace samebits::reports::html
