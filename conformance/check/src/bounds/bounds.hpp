#pragma once

// The one table of error bounds, and the measurement of results against true maths.
//
// A bound serves where bits cannot be required: float64's transcendental functions, and the
// backends of other vendors. Integer primitives have no row, since they are exact everywhere.

#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "samebits/dtype.hpp"
#include "samebits/view.hpp"

namespace samebits::conformance {

enum class Vendor : std::uint8_t { nvidia, other };

/// The unit in which a source states its bound.
enum class Measure : std::uint8_t {
  /// Units in the last place, from the true value. 0.5 means correctly rounded.
  ulps,
  /// Representable values, from the correctly rounded result. NVIDIA calls these ULPs.
  steps,
  relative,
  absolute,
  /// Absolute where the true value is below 1 in magnitude, and relative elsewhere.
  absolute_below_one,
};

struct Tolerance {
  Measure measure;
  double limit;
  std::string_view source;
  /// Whether a subnormal operand or result may be taken as zero.
  bool flushes = false;
  /// At the operand x, floor(growth * abs(x)) is added to the limit.
  double growth = 0;
  /// Nothing is promised, or measured, for a finite operand of larger magnitude.
  double domain = std::numeric_limits<double>::infinity();
};

/// A primitive's true value, in double for results of up to 32 bits and in long double for float64.
/// Operands that it does not have are 0.
struct TrueMaths {
  double (*in_double)(double, double, double);
  long double (*in_long_double)(long double, long double, long double);
  /// `in_double` on arrays, which is much faster.
  void (*on_arrays)(const double*, const double*, const double*, std::span<double> truths);
};

struct ErrorBound {
  std::string_view primitive;
  /// The type of the operands.
  DType dtype;
  TrueMaths truth;
  Tolerance nvidia;
  Tolerance other;
  /// The operands that recipes give it, from the least to the greatest. Unset if they may be any.
  std::optional<std::array<double, 2>> used{};

  const Tolerance& tolerance(Vendor vendor) const {
    return vendor == Vendor::nvidia ? nvidia : other;
  }
};

std::span<const ErrorBound> error_bounds();

/// Null for a primitive that has no row.
const ErrorBound* find_error_bound(std::string_view primitive, DType dtype);

std::string_view name_of(Measure measure);

/// For people: "2 + floor(1.173 |x|) steps".
std::string describe(const Tolerance& tolerance);

/// An error, and the first index at which it occurs.
struct LargestError {
  double error = 0;
  std::uint64_t index = 0;
};

/// What a range of results shows. It is an infinite error to miss a true NaN or infinity, to give a
/// NaN for a number, or to give a zero the wrong sign. Any NaN stands for any other.
struct Accuracy {
  /// In the tolerance's measure.
  LargestError largest;
  /// In ULPs from the true value, whatever the measure.
  LargestError largest_ulps;
  std::uint64_t violations = 0;
  /// The lowest index that breaks the bound, if any does.
  std::uint64_t first_violation = std::numeric_limits<std::uint64_t>::max();

  /// Takes in another range. The order of merging makes no difference.
  void merge(const Accuracy& other);
};

/// Measures packed `results` against the true values at packed `operands`. The first element has
/// the index `first`. With the accuracy of `earlier` indices, gives that of both, and faster than a
/// merge. Throws std::invalid_argument if the arrays do not suit `bound`.
Accuracy measure_accuracy(const ErrorBound& bound, Vendor vendor,
                          std::span<const ConstView> operands, const ConstView& results,
                          std::uint64_t first = 0, const std::optional<Accuracy>& earlier = {});

}  // namespace samebits::conformance
