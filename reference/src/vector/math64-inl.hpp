// CUDA's float64 maths functions, as scalar/math64.cpp states them. AVX2 cannot convert between
// doubles and 64-bit integers, so these go through the bits instead.

HWY_BEFORE_NAMESPACE();
namespace samebits::vector::HWY_NAMESPACE::math64 {

namespace constants = scalar::f64;

HWY_INLINE F64 f64(double x) { return hn::Set(kF64, x); }
HWY_INLINE U64 u64(std::uint64_t x) { return hn::Set(kU64, x); }
HWY_INLINE F64 as_f64(U64 bits) { return hn::BitCast(kF64, bits); }
HWY_INLINE U64 as_u64(F64 x) { return hn::BitCast(kU64, x); }

/// Exact for an integer from 0 to 2^52 - 1, as is the way back.
HWY_INLINE F64 to_double(U64 n) { return as_f64(n | as_u64(f64(0x1p52))) - f64(0x1p52); }
HWY_INLINE U64 to_integer(F64 n) { return as_u64(n + f64(0x1p52)) ^ as_u64(f64(0x1p52)); }

HWY_INLINE F64 power_of_two(F64 exponent) {
  return as_f64(hn::ShiftLeft<52>(to_integer(exponent + f64(1023))));
}

/// Two floats share a double's lane, and the low one does the work.
HWY_INLINE F64 rcp_approx(F64 x) {
  const U64 fraction = hn::ShiftRight<29>(as_u64(x)) & u64(scalar::kFractionMask & ~7U);
  const U64 cut =
      hn::BitCast(kU64, sfu::evaluate<sfu::CutReciprocal>(as_f32(fraction))) & u64(0xFFFFFFF8);
  // `cut` is a float and 2^40 too large. Subtracting x's sign bit sets the result's.
  const U64 rebias = u64(std::uint64_t{2 * 1023 - 127 - 40} << 52);
  return as_f64(hn::ShiftLeft<29>(cut) + rebias -
                (as_u64(x) & u64(constants::kSignMask | constants::kExponentMask)));
}

HWY_INLINE F64 reciprocal(F64 x) {
  const F64 estimate = rcp_approx(x);
  const F64 error = hn::NegMulAdd(x, estimate, f64(1));
  return hn::MulAdd(hn::MulAdd(error, error, error), estimate, estimate);
}

HWY_INLINE F64 log_of_normal(F64 x) {
  const U64 one = as_u64(f64(1));
  const U64 biased = hn::ShiftRight<52>(as_u64(x) + one - u64(constants::kLogLowestBits));
  const F64 exponent = to_double(biased) - f64(1023);
  const F64 m = as_f64(as_u64(x) + one - hn::ShiftLeft<52>(biased));

  const F64 f = m - f64(1);
  const F64 inverse = reciprocal(m + f64(1));
  const F64 s = hn::MulAdd(f, inverse, f * inverse);
  const F64 s_tail = inverse * hn::NegMulAdd(s, f, f64(2) * (f - s));
  const F64 square = s * s;
  const F64 series = hn::MulAdd(square * polynomial(constants::kLogPolynomial, square), s, s_tail);

  const F64 head = hn::MulAdd(exponent, f64(constants::kLn2), s);
  const F64 head_excess = hn::NegMulAdd(exponent, f64(constants::kLn2), head) - s;
  return head + hn::MulAdd(exponent, f64(constants::kLn2Tail), series - head_excess);
}

HWY_INLINE F64 log1p_of_negative(F64 x) {
  const F64 excess = x * (x / (x + f64(2)));
  const F64 s = x - excess;
  const F64 square = s * s;
  const F64 series = square * polynomial(constants::kLog1pPolynomial, square);
  return hn::IfThenElse(x <= f64(constants::kLog1pLowest), log_of_normal(x + f64(1)),
                        x + hn::MulSub(series, s, excess));
}

HWY_INLINE F64 exp_of_number(F64 x) {
  const F64 limit = f64(constants::kExpLimit);
  const F64 shift = f64(constants::kIntegerShift);
  const F64 bounded = hn::Clamp(x, hn::Neg(limit), limit);
  const F64 n = hn::MulAdd(bounded, f64(constants::kLog2E), shift) - shift;
  const F64 remainder =
      hn::NegMulAdd(n, f64(constants::kLn2Tail), hn::NegMulAdd(n, f64(constants::kLn2), bounded));
  const F64 half = hn::Floor(n * f64(0.5));
  const F64 result = polynomial(constants::kExpPolynomial, remainder) * power_of_two(half) *
                     power_of_two(n - half);
  return hn::IfThenElseZero(x > hn::Neg(limit), result);
}

/// `shifted` is an integer plus kIntegerShift.
HWY_INLINE auto has_bit(F64 shifted, std::uint64_t bit) {
  return hn::RebindMask(kF64, hn::TestBit(as_u64(shifted), u64(bit)));
}

/// quadrant·π/2 + remainder, where `shifted` is the quadrant plus kIntegerShift.
struct Angle {
  F64 shifted;
  F64 remainder;
};

HWY_INLINE Angle reduce_angle(F64 x) {
  const F64 shifted = x * f64(constants::kTwoOverPi) + f64(constants::kIntegerShift);
  const F64 quadrant = shifted - f64(constants::kIntegerShift);
  F64 r = x;
  for (const double part : constants::kMinusHalfPi) {
    r = hn::MulAdd(quadrant, f64(part), r);
  }
  return {shifted, r};
}

HWY_INLINE F64 tan_of_small(F64 x) {
  const auto [shifted, r] = reduce_angle(x);
  const F64 square = r * r;
  const F64 series = square * polynomial(constants::kTanPolynomial, square);
  const F64 tangent = hn::MulAdd(series, r, r);
  const F64 tail = hn::MulAdd(series, r, r - tangent);
  const F64 quotient = hn::Neg(reciprocal(tangent));
  const F64 error = hn::MulAdd(quotient, tail, hn::MulAdd(tangent, quotient, f64(1)));
  return hn::IfThenElse(has_bit(shifted, 1), hn::MulAdd(error, quotient, quotient), tangent);
}

struct SinCos {
  F64 sin;
  F64 cos;
};

HWY_INLINE SinCos sin_cos(Angle angle) {
  const auto [shifted, r] = angle;
  const F64 square = r * r;
  const F64 sin_r = hn::MulAdd(polynomial(constants::kSinPolynomial, square), r, r);
  const F64 cos_r = polynomial(constants::kCosPolynomial, square);
  const F64 sin = hn::IfThenElse(has_bit(shifted, 1), cos_r, sin_r);
  const F64 cos = hn::IfThenElse(has_bit(shifted, 1), f64(0) - sin_r, cos_r);
  return {hn::IfThenElse(has_bit(shifted, 2), f64(0) - sin, sin),
          hn::IfThenElse(has_bit(shifted, 2), f64(0) - cos, cos)};
}

HWY_INLINE SinCos sin_cos_pi(F64 x) {
  const F64 shifted = (x + x) + f64(constants::kIntegerShift);
  const F64 half_turns = hn::MulAdd(shifted - f64(constants::kIntegerShift), f64(-0.5), x);
  return sin_cos(
      {shifted, hn::MulAdd(half_turns, f64(constants::kPi), half_turns * f64(constants::kPiTail))});
}

}  // namespace samebits::vector::HWY_NAMESPACE::math64
HWY_AFTER_NAMESPACE();
