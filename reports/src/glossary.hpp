#pragma once

// Causes and layers in plain words, for a reader who knows neither.

#include <string_view>

#include "samebits/reports/report.hpp"

namespace samebits::reports {

struct Gloss {
  /// What is wrong, as a sentence without its full stop.
  std::string_view title;
  /// How that comes about.
  std::string_view meaning;
  std::string_view advice;
};

/// Of a case that failed, was waived or is in error. Any cause has one.
Gloss gloss_of(const Outcome& outcome);

/// Empty for a layer that it does not know.
std::string_view meaning_of_layer(std::string_view layer);

}  // namespace samebits::reports
