#include "bounds/bounds.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <sstream>

#include "bounds/error_filter.hpp"

namespace samebits::conformance {
namespace {

using enum DType;
using enum Measure;

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

// The figures of NVIDIA's and Khronos' documents were read in copies and quotations of them.
constexpr std::string_view kIeee = "IEEE 754";
constexpr std::string_view kPtx = "PTX ISA 9.1, Floating Point Instructions";
constexpr std::string_view kCuda = "CUDA C++ Programming Guide, Mathematical Functions";
constexpr std::string_view kOpenCl = "OpenCL 1.2, Relative Error as ULPs";
constexpr std::string_view kOpenClRelaxed = "OpenCL CTS, math_brute_force, relaxed mode";
constexpr std::string_view kDerived = "the sum of its steps' bounds, rounded up";

constexpr Tolerance flushing(Tolerance tolerance) {
  tolerance.flushes = true;
  return tolerance;
}

constexpr Tolerance cuda(double limit) { return {steps, limit, kCuda}; }
constexpr Tolerance opencl(double limit) { return {ulps, limit, kOpenCl}; }
/// OpenCL lets a device flush float32 subnormals, but not float64 ones.
constexpr Tolerance opencl32(double limit) { return flushing(opencl(limit)); }
constexpr Tolerance ptx_ftz(Measure measure, double limit) { return {measure, limit, kPtx, true}; }
/// One ULP of float32 is at most a relative 2^-23.
constexpr Tolerance derived(double epsilons) { return {relative, epsilons * 0x1p-23, kDerived}; }

constexpr Tolerance kRounded{ulps, 0.5, kIeee};
constexpr Tolerance kRoundedFtz = flushing(kRounded);
constexpr Tolerance kRcp = ptx_ftz(steps, 1);
constexpr Tolerance kSqrt = ptx_ftz(relative, 0x1p-23);
constexpr Tolerance kRsqrt = ptx_ftz(relative, 1.0717734625362931 * 0x1p-23);  // 2^-22.9
constexpr Tolerance kLg2 = ptx_ftz(absolute_below_one, 0x1p-22);
constexpr Tolerance kEx2 = ptx_ftz(steps, 2);
constexpr Tolerance kSine{absolute, std::numbers::sqrt2 * 0x1p-21, kPtx, true,
                          0,        2 * std::numbers::pi};
// PTX states the sine's bound for the cosine too, but an H200 breaks it beyond 3π/2, with errors of
// up to 2^-20.43. This is the bound that CUDA gives for __cosf, 2^-21.19.
constexpr Tolerance kCosine{absolute,        0.8766057213160351 * 0x1p-21, kCuda, true, 0,
                            std::numbers::pi};
// Triton's exp is a fast one, exp2(x * log2(e)), so the product's rounding error grows with x.
constexpr Tolerance kFastExp{steps, 2, kCuda, false, 1.173};
constexpr Tolerance kRelaxedExp{ulps, 3, kOpenClRelaxed, true, 2};
// A float32 quotient, off by 2.5 of its own ULPs at most, is rounded to 11 or 8 bits.
constexpr Tolerance kNarrowedQuotient{ulps, 0.501, kDerived};

/// Box-Muller's angle goes up to 2π as a float32, which is a little above it.
constexpr std::array<double, 2> kOneTurn{-6.2831855, 6.2831855};
/// Recipes take the logarithms of positive normal numbers alone.
constexpr std::array<double, 2> kPositiveNormal{std::numeric_limits<float>::min(),
                                                std::numeric_limits<float>::max()};

template <auto kFunction>
void on_arrays(const double* a, const double* b, const double* c, std::span<double> truths) {
  for (std::size_t i = 0; i < truths.size(); ++i) {
    truths[i] = kFunction(a[i], b[i], c[i]);
  }
}

template <auto kFunction, auto kInLongDouble = kFunction>
constexpr TrueMaths ternary() {
  return {kFunction, kInLongDouble, on_arrays<kFunction>};
}

template <auto kFunction>
constexpr TrueMaths unary() {
  return ternary<[](auto x, auto, auto) -> decltype(x) { return kFunction(x); }>();
}

constexpr TrueMaths kIdentity = unary<[](auto x) { return x; }>();
constexpr TrueMaths kAbs = unary<[](auto x) { return std::fabs(x); }>();
constexpr TrueMaths kNeg = unary<[](auto x) { return -x; }>();
constexpr TrueMaths kZeroMinus = unary<[](auto x) { return x == 0 ? 0 : -x; }>();
constexpr TrueMaths kFloor = unary<[](auto x) { return std::floor(x); }>();
constexpr TrueMaths kCeil = unary<[](auto x) { return std::ceil(x); }>();
constexpr TrueMaths kReciprocal = unary<[](auto x) { return 1 / x; }>();
constexpr TrueMaths kRoot = unary<[](auto x) { return std::sqrt(x); }>();
constexpr TrueMaths kInverseRoot = unary<[](auto x) { return 1 / std::sqrt(x); }>();
// Half of a sweep's operands are beyond these limits, where the C library is slow to say the same.
template <auto kFunction>
constexpr TrueMaths exponential() {
  constexpr auto kWithShortCut = [](auto x) {
    const double saturated = std::signbit(x) ? 0 : kInfinite;
    return std::fabs(x) > 1100 ? saturated : kFunction(x);
  };
  return unary<kWithShortCut>();
}

template <auto kFunction>
constexpr TrueMaths logarithm() {
  constexpr auto kWithShortCut = [](auto x) { return x < 0 ? kNan : kFunction(x); };
  return unary<kWithShortCut>();
}

/// The C library takes 100 ns to reduce a huge angle. A sweep's are evenly spaced, so each is the
/// last one turned by a step. Over a batch that errs by 2^-44 at most, and small values, of which
/// that is a larger part, are left to the library.
template <bool kIsSine>
void on_spaced_angles(const double* angles, const double* /*b*/, const double* /*c*/,
                      std::span<double> truths) {
  const auto from_library = [](double x) { return kIsSine ? std::sin(x) : std::cos(x); };
  const double step = truths.size() > 1 ? angles[1] - angles[0] : 0;
  const auto breaks_spacing = [&](double x, double next) { return next - x != step; };
  const double* const end = angles + truths.size();
  const bool spaced = truths.size() > 1 && std::fabs(angles[0]) > 1e8 &&
                      std::fabs(step) < std::fabs(angles[0]) / 1024 &&
                      std::adjacent_find(angles, end, breaks_spacing) == end;
  if (!spaced) {
    std::transform(angles, end, truths.begin(), from_library);
    return;
  }
  const double step_cos = std::cos(step);
  const double step_sin = std::sin(step);
  double cos = std::cos(angles[0]);
  double sin = std::sin(angles[0]);
  for (std::size_t i = 0; i < truths.size(); ++i) {
    const double value = kIsSine ? sin : cos;
    truths[i] = std::fabs(value) < 0x1p-7 ? from_library(angles[i]) : value;
    const double next_cos = cos * step_cos - sin * step_sin;
    sin = sin * step_cos + cos * step_sin;
    cos = next_cos;
  }
}

constexpr TrueMaths with_arrays(TrueMaths truth, decltype(TrueMaths::on_arrays) faster) {
  truth.on_arrays = faster;
  return truth;
}

/// Halley's method on erf, or on erfc where erf is near 1, from Winitzki's approximation.
double inverse_erf(double y) {
  constexpr double kSlope = 2 * std::numbers::inv_sqrtpi;
  const double size = std::fabs(y);
  if (size < 0x1p-27) {
    return y / kSlope;
  }
  if (!(size < 1)) {
    return size == 1 ? y * kInfinite : kNan;
  }
  const double log = std::log1p(-size * size);
  const double middle = 4.33 + log / 2;
  double x =
      size < 0.125 ? size / kSlope : std::sqrt(std::sqrt(middle * middle - log / 0.147) - middle);
  for (int step = 0; step < 3; ++step) {
    const double excess = size < 0.5 ? std::erf(x) - size : (1 - size) - std::erfc(x);
    x -= excess / (kSlope * std::exp(-x * x) + x * excess);
  }
  return std::copysign(x, y);
}

constexpr TrueMaths kExp = exponential<[](auto x) { return std::exp(x); }>();
constexpr TrueMaths kExp2 = exponential<[](auto x) { return std::exp2(x); }>();
constexpr TrueMaths kLog = logarithm<[](auto x) { return std::log(x); }>();
constexpr TrueMaths kLog2 = logarithm<[](auto x) { return std::log2(x); }>();
constexpr TrueMaths kSin =
    with_arrays(unary<[](auto x) { return std::sin(x); }>(), on_spaced_angles<true>);
constexpr TrueMaths kCos =
    with_arrays(unary<[](auto x) { return std::cos(x); }>(), on_spaced_angles<false>);
constexpr TrueMaths kErf = unary<[](auto x) { return std::erf(x); }>();
constexpr TrueMaths kErfinv = unary<[](auto x) { return inverse_erf(static_cast<double>(x)); }>();
constexpr TrueMaths kLog1p = unary<[](auto x) { return x < -1 ? kNan : std::log1p(x); }>();
constexpr TrueMaths kPower = ternary<[](auto x, auto y, auto) { return std::pow(x, y); }>();
constexpr TrueMaths kQuotient = ternary<[](auto a, auto b, auto) { return a / b; }>();
// The product of two floats is exact in double. That of two doubles is not in long double.
constexpr TrueMaths kFma = ternary<[](double a, double b, double c) { return a * b + c; },
                                   [](auto a, auto b, auto c) { return std::fma(a, b, c); }>();

/// A 32-bit word with its bits flipped if the top one is set.
double fold(double word) { return std::min(word, 0x1p32 - 1 - word); }

float triton_uniform(double word) { return static_cast<float>(fold(word)) * 0x1.fffffep-32F; }

// IEEE arithmetic fixes a transform's uniform and angle, so its true value starts from those.
double radius(float u) { return std::sqrt(-2 * std::log(double{std::max(u, 1e-7F)})); }

double angle(float u) { return u * (2 * std::numbers::pi_v<float>); }

double cauchy(float u) {
  return std::tan(
      double{(std::clamp(u, 1e-7F, 0x1.fffffcp-1F) - 0.5F) * std::numbers::pi_v<float>});
}

template <auto kFunction>
constexpr TrueMaths of_word() {
  return ternary<[](double word, double, double) { return kFunction(word); }, nullptr>();
}

/// Up to 128 words in a row share a uniform, and so a true value.
template <auto kFunction>
void on_runs(const double* words, const double* /*b*/, const double* /*c*/,
             std::span<double> truths) {
  float last = -1;
  double truth = 0;
  for (std::size_t i = 0; i < truths.size(); ++i) {
    if (const float u = triton_uniform(words[i]); u != last) {
      last = u;
      truth = kFunction(u);
    }
    truths[i] = truth;
  }
}

template <auto kFunction>
constexpr TrueMaths of_uniform() {
  return {[](double word, double, double) { return kFunction(triton_uniform(word)); }, nullptr,
          on_runs<kFunction>};
}

constexpr TrueMaths kFolded = of_word<[](double w) { return fold(w) * 0x1p-31; }>();
// A 64-bit word arrives as signed.
constexpr TrueMaths kFolded64 = of_word<[](double w) { return std::max(w, -w - 1) * 0x1p-63; }>();
constexpr TrueMaths kLowBits =
    of_word<[](double w) { return w * 0x1p-23 - std::floor(w * 0x1p-23); }>();
constexpr TrueMaths kCentred = of_word<[](double w) { return (w + 0.5) * 0x1p-32; }>();
constexpr TrueMaths kAngleCos = of_uniform<[](float u) { return std::cos(angle(u)); }>();
constexpr TrueMaths kAngleSin = of_uniform<[](float u) { return std::sin(angle(u)); }>();

constexpr std::array kBounds = std::to_array<ErrorBound>({
    // Whoever offers a PTX instruction owes PTX's bound.
    {"sfu.rcp", float32, kReciprocal, kRcp, kRcp},
    {"sfu.sqrt", float32, kRoot, kSqrt, kSqrt},
    {"sfu.rsqrt", float32, kInverseRoot, kRsqrt, kRsqrt},
    {"sfu.lg2", float32, kLog2, kLg2, kLg2},
    {"sfu.ex2", float32, kExp2, kEx2, kEx2},
    {"sfu.sin", float32, kSin, kSine, kSine},
    {"sfu.cos", float32, kCos, kCosine, kCosine},

    {"math.exp", float32, kExp, kFastExp, kRelaxedExp},
    {"math.exp2", float32, kExp2, kEx2, opencl32(3)},
    {"math.log", float32, kLog, cuda(1), opencl32(3), kPositiveNormal},
    {"math.log2", float32, kLog2, cuda(1), opencl32(3), kPositiveNormal},
    {"math.sin", float32, kSin, flushing(cuda(2)), opencl32(4), kOneTurn},
    {"math.cos", float32, kCos, flushing(cuda(2)), opencl32(4), kOneTurn},
    {"math.erf", float32, kErf, flushing(cuda(2)), opencl32(16)},
    {"math.erf_3_9", float32, kErf, flushing(cuda(2)), opencl32(16)},
    {"math.sqrt", float32, kRoot, kSqrt, opencl32(3)},
    {"math.sqrt_rn", float32, kRoot, kRounded, kRoundedFtz},
    {"math.sqrt_rn_ftz", float32, kRoot, kRoundedFtz, kRoundedFtz},
    {"math.rsqrt", float32, kInverseRoot, kRsqrt, opencl32(2)},
    {"math.fdiv", float32, kQuotient, {steps, 2, kPtx}, opencl32(2.5)},
    {"math.div_rn", float32, kQuotient, kRounded, kRoundedFtz},
    {"math.div_rn_ftz", float32, kQuotient, kRoundedFtz, kRoundedFtz},
    {"math.fma", float32, kFma, kRounded, kRoundedFtz},
    {"math.floor", float32, kFloor, kRoundedFtz, kRoundedFtz},
    {"math.ceil", float32, kCeil, kRoundedFtz, kRoundedFtz},
    {"math.abs", float32, kAbs, kRounded, kRoundedFtz},
    {"math.neg", float32, kNeg, kRounded, kRoundedFtz},
    {"math.neg_by_subtraction", float32, kZeroMinus, kRounded, kRoundedFtz},

    {"cuda.exp", float32, kExp, cuda(2), opencl32(3)},
    {"cuda.log1p", float32, kLog1p, cuda(1), opencl32(2)},
    {"cuda.pow", float32, kPower, cuda(4), opencl32(16)},
    {"cuda.erfinv", float32, kErfinv, cuda(2), flushing(cuda(2))},  // OpenCL has none.

    {"math.exp", float64, kExp, cuda(1), opencl(3)},
    {"math.exp2", float64, kExp2, cuda(1), opencl(3)},
    {"math.log", float64, kLog, cuda(1), opencl(3)},
    {"math.log2", float64, kLog2, cuda(1), opencl(3)},
    {"math.sin", float64, kSin, cuda(2), opencl(4), kOneTurn},
    {"math.cos", float64, kCos, cuda(2), opencl(4), kOneTurn},
    {"math.erf", float64, kErf, cuda(2), opencl(16)},
    {"math.sqrt", float64, kRoot, kRounded, kRounded},
    {"math.rsqrt", float64, kInverseRoot, cuda(1), opencl(2)},
    {"math.fdiv", float64, kQuotient, kRounded, kRounded},
    {"math.fma", float64, kFma, kRounded, kRounded},
    {"math.floor", float64, kFloor, kRounded, kRounded},
    {"math.ceil", float64, kCeil, kRounded, kRounded},
    {"math.abs", float64, kAbs, kRounded, kRounded},
    {"math.neg", float64, kNeg, kRounded, kRounded},
    {"math.neg_by_subtraction", float64, kZeroMinus, kRounded, kRounded},

    {"math.fdiv", float16, kQuotient, kNarrowedQuotient, kNarrowedQuotient},
    {"math.fma", float16, kFma, kRounded, kRounded},
    {"math.abs", float16, kAbs, kRounded, kRounded},
    {"math.neg", float16, kNeg, kRounded, kRounded},
    {"math.neg_by_subtraction", float16, kZeroMinus, kRounded, kRounded},
    {"narrow.float16", float32, kIdentity, kRounded, kRounded},

    {"math.fdiv", bfloat16, kQuotient, kNarrowedQuotient, flushing(kNarrowedQuotient)},
    {"math.fma", bfloat16, kFma, kRounded, kRoundedFtz},
    {"math.abs", bfloat16, kAbs, kRounded, kRoundedFtz},
    {"math.neg", bfloat16, kNeg, kRounded, kRoundedFtz},
    {"math.neg_by_subtraction", bfloat16, kZeroMinus, kRounded, kRoundedFtz},
    {"narrow.bfloat16", float32, kIdentity, kRounded, kRoundedFtz},

    // Every backend owes a uniform's exact bits. These rows say how far those are from the ideal:
    // half an epsilon for each rounding, and for each step that the scale lies below a power of 2.
    {"uniform.triton", uint32, kFolded, derived(1.5), derived(1.5)},
    {"uniform.triton64", uint64, kFolded64, derived(2), derived(2)},
    {"uniform.triton_1_1", uint32, kLowBits, kRounded, kRounded},
    {"uniform.triton_1_1_1", uint32, kFolded, kRounded, kRounded},
    {"uniform.curand", uint32, kCentred, derived(1), derived(1)},

    // Half of log's error and all of sqrt's; for Cauchy, those of sin, cos and fdiv.
    {"box_muller.radius", uint32, of_uniform<radius>(), derived(2), derived(5)},
    {"box_muller.cos", uint32, kAngleCos, cuda(2), opencl(4)},
    {"box_muller.sin", uint32, kAngleSin, cuda(2), opencl(4)},
    {"cauchy", uint32, of_uniform<cauchy>(), derived(8), derived(11)},
});

}  // namespace

std::span<const ErrorBound> error_bounds() { return kBounds; }

const ErrorBound* find_error_bound(std::string_view primitive, DType dtype) {
  const auto row = std::ranges::find_if(error_bounds(), [&](const ErrorBound& bound) {
    return bound.primitive == primitive && bound.dtype == dtype;
  });
  return row == error_bounds().end() ? nullptr : &*row;
}

std::string_view name_of(Measure measure) {
  constexpr std::array kNames = std::to_array<std::string_view>(
      {"ulps", "steps", "relative", "absolute", "absolute below 1, else relative"});
  return kNames.at(static_cast<std::size_t>(measure));
}

std::string describe(const Tolerance& tolerance) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  text.precision(4);
  text << tolerance.limit;
  if (tolerance.growth > 0) {
    text << " + floor(" << tolerance.growth << " |x|)";
  }
  text << ' ' << name_of(tolerance.measure);
  if (std::isfinite(tolerance.domain)) {
    text << " for |x| <= " << tolerance.domain;
  }
  if (tolerance.flushes) {
    text << ", subnormals may flush";
  }
  return text.str();
}

}  // namespace samebits::conformance
