#pragma once

#include <cstdint>

#include "samebits/dtype.hpp"

namespace samebits::conformance::inference {

enum class Direction : std::uint8_t {
  ties_to_even,
  ties_away,
  toward_zero,
  away_from_zero,
  down,
  up,
};

/// Rounds to a binary floating-point format. The default is double's, and so changes nothing.
struct Rounding {
  /// The significand's bits, with the leading one.
  int digits = 53;
  /// The exponent of the greatest finite number.
  int max_exponent = 1023;
  Direction direction = Direction::ties_to_even;
  /// Whether subnormal results become 0.
  bool flushes = false;

  double operator()(double x) const { return digits == 53 ? x : narrowed(x); }
  /// The unit in the last place at `x`.
  double ulp(double x) const;
  /// The next number of the format. The direction is not one to nearest.
  double neighbour(double x, Direction toward) const;
  bool operator==(const Rounding&) const = default;

 private:
  double narrowed(double x) const;
};

inline constexpr Rounding kToFloat32{24, 127};
inline constexpr Rounding kToFloat16{11, 15};
inline constexpr Rounding kToBFloat16{8, 127};
inline constexpr Rounding kToTf32{11, 127};

/// That of a float type or of a complex one's parts. An integer is not rounded.
Rounding rounding_of(DType dtype);

/// `x` to so many significant decimal digits.
double to_digits(double x, int digits);

}  // namespace samebits::conformance::inference
