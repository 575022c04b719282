#include "scalar/math64.hpp"

#include "scalar/math.hpp"
#include "scalar/math64_constants.hpp"
#include "scalar/sfu.hpp"

namespace samebits::scalar::f64 {
namespace {

double nearest_integer(double x) { return (x + kIntegerShift) - kIntegerShift; }

double power_of_two(int exponent) {
  return double_from(static_cast<std::uint64_t>(exponent + 1023) << 52);
}

/// One cubic step from the estimate, as CUDA takes it: nothing promises the bits of 1 / x.
double reciprocal(double x) {
  const double estimate = rcp_approx(x);
  const double error = fma(-x, estimate, 1.0);
  return fma(fma(error, error, error), estimate, estimate);
}

/// A number 2^exponent·m, with m near 1, as its logarithm takes it: s = 2(m - 1) / (m + 1).
struct Reduced {
  double exponent;
  double s;
  double s_tail;
};

Reduced reduce(double x) {
  const std::uint64_t exponent_bits = (bits_of(x) - kLogLowestBits) & (kSignMask | kExponentMask);
  const double m = double_from(bits_of(x) - exponent_bits);
  const double f = m - 1;
  const double inverse = reciprocal(m + 1);
  const double s = fma(f, inverse, f * inverse);
  return {static_cast<double>(static_cast<std::int64_t>(exponent_bits) >> 52), s,
          inverse * fma(-s, f, 2 * (f - s))};
}

/// exponent·ln 2 + log
Extended<double> plus_binades(double exponent, Extended<double> log) {
  const double head = fma(exponent, kLn2, log.head);
  const double head_excess = fma(-exponent, kLn2, head) - log.head;
  return fast_two_sum(head, fma(exponent, kLn2Tail, log.tail - head_excess));
}

Extended<double> product(Extended<double> a, Extended<double> b) {
  const double head = a.head * b.head;
  return {head, fma(a.tail, b.head, fma(a.head, b.tail, fma(a.head, b.head, -head)))};
}

/// The logarithm inside pow, of a positive normal x.
Extended<double> extended_log(double x) {
  const auto [exponent, s, s_tail] = reduce(x);
  const double square = s * s;
  const double rest = polynomial(kPowLogPolynomial, square);
  const double rounded = fma(square, rest, kPowLeading.head);
  const Extended<double> series =
      fast_two_sum(rounded, fma(square, rest, kPowLeading.head - rounded) + kPowLeading.tail);
  const Extended<double> cube =
      product({square, fma(s, 2 * s_tail, fma(s, s, -square))}, {s, s_tail});
  // log(m) = s + s³·series
  const auto [head, tail] = product(series, cube);
  const Extended<double> correction = fast_two_sum(head, tail);
  const Extended<double> sum = fast_two_sum(s, correction.head);
  return plus_binades(exponent, fast_two_sum(sum.head, s_tail + (correction.tail + sum.tail)));
}

/// The logarithm inside erfinv, of a normal x up to 1. With x = 4^k·m and m in [1/2, 2), it is
/// 2k·ln 2 + 2·atanh(s), where s = (m - 1) / (m + 1).
double log_by_atanh(double x) {
  const int exponent = static_cast<int>((bits_of(x) >> 52) & ~1U) - 1022;
  const double m = x * power_of_two(-exponent);
  const double f = m - 1;
  const double inverse = reciprocal(m + 1);
  const double estimate = f * inverse;
  const double s = fma(fma(-estimate, f, fma(-2.0, estimate, f)), inverse, estimate);
  const double square = s * s;
  const double atanh = fma(square * polynomial(kAtanhPolynomial, square), s, s);
  return fma(static_cast<double>(exponent), kLn2, 2 * atanh);
}

/// quadrant·π/2 + remainder
struct Angle {
  double quadrant;
  double remainder;
};

Angle reduce_angle(double x) {
  Angle angle{nearest_integer(x * kTwoOverPi), x};
  for (const double part : kMinusHalfPi) {
    angle.remainder = fma(angle.quadrant, part, angle.remainder);
  }
  return angle;
}

SinCos sin_cos_of(Angle angle) {
  const double r = angle.remainder;
  const double square = r * r;
  SinCos both{fma(polynomial(kSinPolynomial, square), r, r), polynomial(kCosPolynomial, square)};
  for (int turned = 0; turned < static_cast<int>(angle.quadrant); ++turned) {
    both = {both.cos, 0 - both.sin};  // A zero comes out positive.
  }
  return both;
}

}  // namespace

// The float32 reciprocal, reading and writing only the 20 fraction bits of a double's high word.
double rcp_approx(double x) {
  const auto fraction = static_cast<std::uint32_t>(bits_of(x) >> 32 << 3) & kFractionMask;
  const float leading = float_from(bits_of(sfu::rcp(float_from(bits_of(1.0F) | fraction))) & ~7U);
  return leading / double_from(bits_of(x) & (kSignMask | kExponentMask));
}

double log_of_normal(double x) {
  const auto [exponent, s, s_tail] = reduce(x);
  const double square = s * s;
  // log(m) = s + s³·P(s²)
  const double series = fma(square * polynomial(kLogPolynomial, square), s, s_tail);
  return plus_binades(exponent, {s, series}).head;
}

double log1p_of_negative(double x) {
  if (x <= kLog1pLowest) {
    return log_of_normal(x + 1);
  }
  // s = 2x / (x + 2) = x - excess
  const double excess = x * (x / (x + 2));
  const double s = x - excess;
  const double square = s * s;
  return x + fma(square * polynomial(kLog1pPolynomial, square), s, -excess);
}

// exp(head + tail) = exp(head)·(1 + tail), where head + tail = y·log(x).
double pow_of_fraction(double x, double y) {
  if (x == 0 || x == 1) {
    return x;
  }
  const Extended<double> log = extended_log(x);
  const double rounded = log.head * y;
  if (rounded < -2 * kExpLimit) {  // It may be infinite, and then has no tail.
    return 0;
  }
  const auto [head, tail] = fast_two_sum(rounded, fma(log.tail, y, fma(log.head, y, -rounded)));
  const double power = exp_of_number(head);
  return fma(power, tail, power);
}

double exp_of_number(double x) {
  if (x <= -kExpLimit || x >= kExpLimit) {
    return x < 0 ? 0 : double_from(kExponentMask);
  }
  const double n = fma(x, kLog2E, kIntegerShift) - kIntegerShift;
  const double remainder = fma(n, -kLn2Tail, fma(n, -kLn2, x));
  // 2^n may not be a double. The first product is exact, so a subnormal result is rounded once.
  const int half = static_cast<int>(n) / 2;
  return polynomial(kExpPolynomial, remainder) * power_of_two(half) *
         power_of_two(static_cast<int>(n) - half);
}

double tan_of_small(double x) {
  const auto [quadrant, r] = reduce_angle(x);
  const double square = r * r;
  const double series = square * polynomial(kTanPolynomial, square);
  const double tangent = fma(series, r, r);
  if (static_cast<int>(quadrant) % 2 == 0) {
    return tangent;
  }
  // -1 / (tangent + tail)
  const double tail = fma(series, r, r - tangent);
  const double quotient = -reciprocal(tangent);
  return fma(fma(quotient, tail, fma(tangent, quotient, 1.0)), quotient, quotient);
}

double erfinv(double x) {
  constexpr std::uint64_t kQuietBit = std::uint64_t{1} << 51;
  if (is_nan(x)) {
    return double_from(bits_of(x) | kQuietBit);
  }
  if (abs(x) >= 1) {
    return abs(x) == 1 ? x * double_from(kExponentMask)
                       : double_from(kSignMask | kExponentMask | kQuietBit);
  }
  const double w = -log_by_atanh(fma(x, -x, 1.0));
  if (w < 6.25) {
    return x * polynomial(kErfinvCentralPolynomial, w - 3.125);
  }
  const double root = sqrt_rn(w);
  return x * (root < 4 ? polynomial(kErfinvMiddlePolynomial, root - 3.25)
                       : polynomial(kErfinvTailPolynomial, root - 5));
}

SinCos sin_cos_pi(double x) {
  const double quadrant = nearest_integer(2 * x);
  const double half_turns = fma(quadrant, -0.5, x);
  return sin_cos_of({quadrant, fma(half_turns, kPi, half_turns * kPiTail)});
}

SinCos sin_cos(double x) { return sin_cos_of(reduce_angle(x)); }

}  // namespace samebits::scalar::f64
