#pragma once

// The quick test that spares nearly all results the full measurement of accuracy.cpp.

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

#include "bounds/bounds.hpp"

namespace samebits::conformance {

inline constexpr double kInfinite = std::numeric_limits<double>::infinity();

/// A float type, described in a wider one.
template <typename Real>
struct FloatType {
  FloatType(int fraction_bits, int largest_exponent)
      : epsilon(std::ldexp(Real{1}, -fraction_bits)),
        smallest_normal(std::ldexp(Real{1}, 1 - largest_exponent)),
        overflow(std::ldexp(Real{2}, largest_exponent)) {}

  Real epsilon;
  Real smallest_normal;
  /// The power of two for which infinity stands when distances are taken.
  Real overflow;
};

/// The largest power of two below a positive `x`. At a power of two, the ULP is thus the gap below.
inline double power_below(double x) {
  return std::bit_cast<double>((std::bit_cast<std::uint64_t>(x) - 1) >> 52 << 52);
}

inline long double power_below(long double x) {
  return std::ldexp(1.0L, std::ilogb(std::nextafter(x, 0.0L)));
}

/// Passes the errors that break no bound and set no record. The test has no branches, so that a
/// loop over it becomes vector code, and it may doubt such an error but never passes another.
class ErrorFilter {
 public:
  ErrorFilter(const Tolerance& tolerance, const FloatType<double>& format, const Accuracy& so_far)
      : format_(format),
        flushed_below_(tolerance.flushes ? format.smallest_normal : 0),
        ulps_(so_far.largest_ulps.error) {
    const double error = std::min(so_far.largest.error, tolerance.limit);
    const Measure measure = tolerance.measure;
    if (measure == Measure::ulps) {
      ulps_ = std::min(ulps_, error);
    } else if (measure == Measure::steps) {
      steps_ = error;
    } else {
      absolute_ = measure == Measure::relative ? 0 : error;
      relative_ = measure == Measure::absolute ? 0 : error;
    }
  }

  double doubt_about(double result, double truth) const {
    const double size = lesser(format_.overflow, std::fabs(truth));
    const double result_size = lesser(format_.overflow, std::fabs(result));
    const double distance = std::fabs(result_size - size);
    const double ulp = ulp_at(size);
    const double in_steps = (steps_ + 0.49) * lesser(ulp, ulp_at(result_size));
    const double allowed =
        lesser(lesser(ulps_ * ulp, in_steps), greater(absolute_, relative_ * size));
    const double flushed = result == 0 ? flushed_below_ : 0;
    const double excess = distance - (std::fabs(truth) < kInfinite ? allowed : 0);
    double doubt = excess <= 0 ? 0 : 1.0;
    doubt = size < flushed ? 0 : doubt;
    doubt += std::fabs(std::copysign(1.0, result) - std::copysign(1.0, truth));
    const double if_nan = std::isnan(result) ? 0 : 1.0;
    return std::isnan(truth) ? if_nan : doubt;
  }

 private:
  // std::min and std::max return references, which become branches. These give a NaN in b.
  static double lesser(double a, double b) { return a < b ? a : b; }
  static double greater(double a, double b) { return a > b ? a : b; }

  double ulp_at(double size) const {
    return format_.epsilon * power_below(greater(1.5 * format_.smallest_normal, size));
  }

  FloatType<double> format_;
  double flushed_below_;
  double ulps_;
  double steps_ = kInfinite;
  double absolute_ = kInfinite;
  double relative_ = 0;
};

}  // namespace samebits::conformance
