#pragma once

#include <limits>
#include <string_view>

#include "samebits/stats/detail/model.hpp"

namespace samebits::stats {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// The values of a format, the two infinities included, as doubles. No argument may be NaN.
class Grid {
 public:
  explicit Grid(Format format) : limits_(limits_of(format)) {}

  std::string_view name() const { return limits_.name; }
  double largest() const { return limits_.largest; }
  bool saturates() const { return limits_.saturates; }

  /// The largest value that is not above x.
  double round_down(double x) const;
  double round_up(double x) const { return -round_down(-x); }
  /// To nearest, ties to even.
  double round_to_nearest(double x) const;

  double previous(double value) const;
  double next(double value) const { return -previous(-value); }

  /// Where rounding to nearest passes from previous(value) to `value`.
  long double boundary_below(double value) const;
  /// Whether `value` takes the ties at its two boundaries.
  bool is_even(double value) const;

 private:
  /// The distance between neighbours in the binade of a finite x.
  double spacing(double x) const;

  FormatLimits limits_;
};

}  // namespace samebits::stats
