#pragma once

// The IEEE operations that the scalar form is written in.
//
// They stand in for <cmath>'s inline overloads, of which the linker keeps one copy for the whole
// program: possibly one that a parent project compiled with -ffast-math.

#include <bit>
#include <cfloat>
#include <cmath>
#include <cstdint>

#if defined(__MINGW32__) && defined(__SSE2__)
#include <emmintrin.h>
#endif

#include "scalar/software_fma.hpp"

#if defined(__FAST_MATH__) || (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__)
#error "samebits' own sources must be compiled without -ffast-math"
#endif
static_assert(FLT_EVAL_METHOD == 0, "excess precision changes bits: on x86, use -mfpmath=sse");

namespace samebits::scalar {

inline constexpr std::uint32_t kSignBit = 0x80000000;
inline constexpr std::uint32_t kFractionMask = 0x007FFFFF;
inline constexpr std::uint32_t kSmallestNormalBits = 0x00800000;
inline constexpr std::uint32_t kInfinityBits = 0x7F800000;
/// The only NaN that the GPU's float32 arithmetic produces.
inline constexpr std::uint32_t kNanBits = 0x7FFFFFFF;

constexpr std::uint32_t bits_of(float x) { return std::bit_cast<std::uint32_t>(x); }
constexpr std::uint64_t bits_of(double x) { return std::bit_cast<std::uint64_t>(x); }
constexpr float float_from(std::uint32_t bits) { return std::bit_cast<float>(bits); }
constexpr double double_from(std::uint64_t bits) { return std::bit_cast<double>(bits); }

constexpr bool is_nan(float x) { return (bits_of(x) & ~kSignBit) > kInfinityBits; }
constexpr bool is_finite(float x) { return (bits_of(x) & ~kSignBit) < kInfinityBits; }
constexpr bool is_nan(double x) { return bits_of(x) << 1 > std::uint64_t{0x7FF} << 53; }
constexpr bool is_finite(double x) { return bits_of(x) << 1 < std::uint64_t{0x7FF} << 53; }

constexpr float abs(float x) { return float_from(bits_of(x) & ~kSignBit); }
constexpr double abs(double x) { return double_from(bits_of(x) << 1 >> 1); }
constexpr float max(float a, float b) { return a < b ? b : a; }
constexpr float min(float a, float b) { return b < a ? b : a; }

#ifdef _WIN32
// MinGW's fma and fmaf miss the correct result for about one operand triple in four.
inline float fma(float a, float b, float c) { return software_fma(a, b, c); }
inline double fma(double a, double b, double c) { return software_fma(a, b, c); }
#else
inline float fma(float a, float b, float c) { return ::fmaf(a, b, c); }
inline double fma(double a, double b, double c) { return ::fma(a, b, c); }
#endif
inline float sqrt_rn(float x) { return ::sqrtf(x); }
inline float floor(float x) { return ::floorf(x); }
inline double floor(double x) { return ::floor(x); }
inline float ceil(float x) { return ::ceilf(x); }
inline double ceil(double x) { return ::ceil(x); }
#if defined(__MINGW32__) && defined(__SSE2__)
// MinGW's sqrt rounds twice, first to the x87's 64 bits.
inline double sqrt_rn(double x) { return _mm_cvtsd_f64(_mm_sqrt_pd(_mm_set1_pd(x))); }
#else
inline double sqrt_rn(double x) { return ::sqrt(x); }
#endif

/// A number in twice the precision: a rounded value, and what the rounding left out.
template <typename Real>
struct Extended {
  Real head;
  Real tail;
};

/// Dekker's Fast2Sum, which is exact if abs(a) >= abs(b).
template <typename Real>
Extended<Real> fast_two_sum(Real a, Real b) {
  const Real sum = a + b;
  return {sum, b + (a - sum)};
}

/// To the nearest integer, ties to even, for abs(x) < 2^22.
inline float nearest_integer(float x) {
  constexpr float kShift = 0x1.8p23F;  // Adding it pushes the fraction out of the significand.
  return (x + kShift) - kShift;
}

}  // namespace samebits::scalar
