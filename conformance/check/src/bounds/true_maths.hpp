#pragma once

// Functions that are true as far as a float32 can tell, within 2^-40, and that a compiler can turn
// into vector code, as it cannot the C library's. Those for float64 are the library's.

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>

namespace samebits::conformance {

template <typename Wide>
struct SinCos {
  Wide sin;
  Wide cos;
};

inline long double true_log(long double x) { return std::log(x); }

/// For 0 or a positive normal number.
inline double true_log(double x) {
  // x is m·2^exponent, with m from √½ to √2.
  constexpr auto kOne = std::bit_cast<std::uint64_t>(1.0);
  constexpr auto kLeast = std::bit_cast<std::uint64_t>(std::numbers::sqrt2 / 2);
  const auto bits = std::bit_cast<std::uint64_t>(x);
  const std::uint64_t biased = (bits + (kOne - kLeast)) >> 52;
  const auto m = std::bit_cast<double>(bits - (biased << 52) + kOne);
  const double exponent =
      std::bit_cast<double>(std::bit_cast<std::uint64_t>(0x1p52) | biased) - (0x1p52 + 1023);

  // ln(m) is 2 artanh(s).
  const double s = (m - 1) / (m + 1);
  double series = 0;
#pragma GCC unroll 8
  for (int power = 15; power > 0; power -= 2) {
    series = series * (s * s) + 2.0 / power;
  }
  const double log = exponent * std::numbers::ln2 + s * series;
  return x == 0 ? -std::numeric_limits<double>::infinity() : log;
}

inline SinCos<long double> true_sin_cos(long double angle) {
  return {std::sin(angle), std::cos(angle)};
}

/// For an angle of up to a turn. Taylor's series give a sixteenth of it, which is then doubled.
inline SinCos<double> true_sin_cos(double angle) {
  const double x = angle / 16;
  const double y = -x * x;
  const auto terms = [y](double a, double b, double c, double d, double e) {
    return y * (1 / a + y * (1 / b + y * (1 / c + y * (1 / d + y * (1 / e)))));
  };
  SinCos<double> at{x + x * terms(6, 120, 5040, 362880, 39916800),
                    1 + terms(2, 24, 720, 40320, 3628800)};
#pragma GCC unroll 4
  for (int doubling = 0; doubling < 4; ++doubling) {
    const double twice = at.sin + at.sin;
    at = {twice * at.cos, 1 - twice * at.sin};
  }
  return at;
}

}  // namespace samebits::conformance
