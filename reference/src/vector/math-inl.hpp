// CUDA's float32 maths functions, as scalar/math.cpp states them.

HWY_BEFORE_NAMESPACE();
namespace samebits::vector::HWY_NAMESPACE {

/// A number 2^exponent·(1 + f).
struct Factored {
  F32 exponent;
  F32 f;
};

HWY_INLINE Factored factor(F32 x, std::uint32_t lowest_bits) {
  const U32 exponent_bits = (as_u32(x) - u32(lowest_bits)) & u32(~scalar::kFractionMask);
  return {hn::ConvertTo(kF32, hn::ShiftRight<23>(as_i32(exponent_bits))),
          as_f32(as_u32(x) - exponent_bits) - f32(1)};
}

HWY_INLINE F32 natural_log(Factored x) {
  const F32 log_of_reduced = hn::MulAdd(polynomial(scalar::kLogPolynomial, x.f) * x.f, x.f, x.f);
  return hn::MulAdd(x.exponent, f32(scalar::kLn2), log_of_reduced);
}

HWY_INLINE F32 log_of_normal(F32 x) { return natural_log(factor(x, scalar::kTwoThirdsBits)); }

HWY_INLINE F32 exp_of_number(F32 x) {
  const F32 power = x * f32(scalar::kLog2E);
  const auto halved = power < f32(-126);
  const F32 root =
      sfu::evaluate<sfu::Ex2>(sfu::fixed_power(hn::IfThenElse(halved, power * f32(0.5F), power)));
  return root * hn::IfThenElse(halved, root, f32(1));
}

/// An angle of quadrant·π/2 + remainder. Only the quadrant's two lowest bits count.
struct ReducedAngle {
  I32 quadrant;
  F32 remainder;
};

struct SinCos {
  F32 sin;
  F32 cos;
};

HWY_INLINE ReducedAngle reduce_small(F32 x) {
  const F32 shift = f32(0x1.8p23F);  // Adding it leaves the nearest integer in the lowest bits.
  const F32 shifted = x * f32(scalar::kTwoOverPi) + shift;
  const F32 quadrant = shifted - shift;
  F32 remainder = x;
  for (const float part : scalar::kMinusHalfPi) {
    remainder = hn::MulAdd(quadrant, f32(part), remainder);
  }
  return {as_i32(shifted), remainder};
}

/// Both polynomials serve both results. Flipping the sign bit equals the scalar form's 0 - v,
/// since v is 0 only in quadrant 0.
HWY_INLINE SinCos sin_cos(ReducedAngle angle) {
  const F32 r = angle.remainder;
  const F32 square = r * r;
  const F32 sin_r =
      hn::MulAdd(polynomial(scalar::kSinPolynomial, square), hn::MulAdd(square, r, f32(0)), r);
  const F32 cos_r = polynomial(scalar::kCosPolynomial, square);
  const auto odd = hn::RebindMask(kF32, hn::TestBit(angle.quadrant, i32(1)));
  // Bit 1 of the quadrant is the sine's sign, and of the next quadrant the cosine's.
  const auto flipped = [](F32 v, I32 turned)
                           HWY_ATTR { return as_f32(as_i32(v) ^ sfu::sign_of(turned)); };
  const I32 turned = hn::ShiftLeft<30>(angle.quadrant);
  return {flipped(hn::IfThenElse(odd, cos_r, sin_r), turned),
          flipped(hn::IfThenElse(odd, sin_r, cos_r), turned + i32(1 << 30))};
}

/// For abs(x) < kTrigLimit.
HWY_INLINE F32 tan_of_small(F32 x) {
  const auto [quadrant, r] = reduce_small(x);
  const F32 square = r * r;
  const F32 tangent =
      hn::IfThenElse(hn::Abs(r) == f32(scalar::kTanFixedPoint), r,
                     hn::MulAdd(polynomial(scalar::kTanPolynomial, square), square * r, r));
  const F32 inverse = hn::CopySign(sfu::evaluate<sfu::Rcp>(hn::Abs(tangent)), hn::Neg(tangent));
  return hn::IfThenElse(hn::RebindMask(kF32, hn::TestBit(quadrant, i32(1))), inverse, tangent);
}

/// For abs(x) < kTrigLimit.
HWY_INLINE SinCos sin_cos_of_small(F32 x) { return sin_cos(reduce_small(x)); }

}  // namespace samebits::vector::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
