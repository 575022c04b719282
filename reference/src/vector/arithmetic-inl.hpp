// The special function unit and the GPU's arithmetic on every input, as scalar/sfu.cpp and
// scalar/arithmetic.cpp state them. An ordinary result is computed in each lane, then replaced
// where the operand is special.

HWY_BEFORE_NAMESPACE();
namespace samebits::vector::HWY_NAMESPACE {

using Mask32 = hn::Mask<hn::ScalableTag<float>>;

HWY_INLINE F32 infinity() { return as_f32(u32(scalar::kInfinityBits)); }
HWY_INLINE F32 sign_bit(F32 x) { return hn::And(x, as_f32(u32(scalar::kSignBit))); }
HWY_INLINE Mask32 is_zero_or_subnormal(F32 x) { return hn::Abs(x) < f32(0x1p-126F); }
HWY_INLINE F32 flush(F32 x) { return hn::IfThenElse(is_zero_or_subnormal(x), sign_bit(x), x); }

HWY_INLINE F32 nan_unless(Mask32 valid, F32 x) {
  return hn::IfThenElse(valid, x, as_f32(u32(scalar::kNanBits)));
}

HWY_INLINE Mask32 is_number(F32 x) { return hn::Abs(x) <= infinity(); }
HWY_INLINE Mask32 is_finite(F32 x) { return hn::Abs(x) < infinity(); }
HWY_INLINE F32 canonical(F32 x) { return nan_unless(is_number(x), x); }

/// Completes a function of positive numbers, given its values at zero and at infinity.
HWY_INLINE F32 on_positives(F32 x, F32 ordinary, F32 at_zero, F32 at_infinity) {
  const F32 positive = hn::IfThenElse(x == infinity(), at_infinity, ordinary);
  return hn::IfThenElse(x == f32(0), at_zero, nan_unless(x > f32(0), positive));
}

HWY_INLINE U32 umulhi(U32 a, U32 b) {
  const U32 even = as_u32(hn::MulEven(a, b));
  const U32 odd = as_u32(hn::MulEven(high_halves(a), high_halves(b)));
  return hn::OddEven(odd, high_halves(even));
}

/// The lanes of one 32-bit vector, as doubles.
struct Doubles {
  F64 lower;
  F64 upper;
};

template <typename V>
HWY_INLINE Doubles to_doubles(V v) {
  const hn::Half<hn::DFromV<V>> half;
  return {hn::PromoteTo(kF64, hn::LowerHalf(half, v)), hn::PromoteTo(kF64, hn::UpperHalf(half, v))};
}

HWY_INLINE F32 to_floats(F64 lower, F64 upper) {
  const hn::Half<hn::ScalableTag<float>> half;
  return hn::Combine(kF32, hn::DemoteTo(half, upper), hn::DemoteTo(half, lower));
}

namespace sfu {

HWY_INLINE F32 rcp(F32 x) {
  const F32 ordinary = scaled_saturating(evaluate<CutReciprocal>(x), i32(-40) - exponent_of(x));
  const F32 magnitude = hn::IfThenElse(is_zero_or_subnormal(x), infinity(), ordinary);
  return nan_unless(is_number(x), hn::Or(magnitude, sign_bit(x)));
}

HWY_INLINE F32 sqrt(F32 x) {
  return on_positives(flush(x), evaluate<Sqrt>(x), sign_bit(x), infinity());
}

HWY_INLINE F32 rsqrt(F32 x) {
  return on_positives(flush(x), evaluate<Rsqrt>(x), hn::Or(infinity(), sign_bit(x)), f32(0));
}

HWY_INLINE F32 lg2(F32 x) {
  return on_positives(flush(x), evaluate<Lg2>(x), hn::Neg(infinity()), infinity());
}

HWY_INLINE F32 ex2(F32 x) {
  return nan_unless(is_number(x), evaluate<Ex2>(fixed_power(hn::IfThenElseZero(is_number(x), x))));
}

HWY_INLINE F32 sin(F32 x) {
  const I32 phase = phase_of(hn::IfThenElseZero(is_finite(x), x));
  return nan_unless(is_finite(x), evaluate<Sine>(sine_phase(phase, x)));
}

HWY_INLINE F32 cos(F32 x) {
  const I32 phase = phase_of(hn::IfThenElseZero(is_finite(x), x));
  return nan_unless(is_finite(x), evaluate<Sine>(cosine_phase(phase)));
}

}  // namespace sfu

namespace gpu {

HWY_INLINE F32 fdiv(F32 a, F32 b) {
  const F32 scale = hn::IfThenElse(hn::Abs(b) > f32(0x1p126F), f32(0.25F),
                                   hn::IfThenElse(is_zero_or_subnormal(b), f32(0x1p24F), f32(1)));
  return canonical(sfu::rcp(b * scale) * (a * scale));
}

HWY_INLINE F32 div_rn(F32 a, F32 b) { return canonical(a / b); }
HWY_INLINE F32 sqrt_rn(F32 x) { return canonical(hn::Sqrt(x)); }

HWY_INLINE F32 div_rn_ftz(F32 a, F32 b) {
  const Mask32 tiny = hn::Abs(flush(a)) * f32(0x1p126F) < hn::Abs(flush(b));
  return hn::IfThenElse(tiny, sign_bit(hn::Xor(a, b)), div_rn(flush(a), flush(b)));
}

HWY_INLINE F32 sqrt_rn_ftz(F32 x) { return sqrt_rn(flush(x)); }
HWY_INLINE F32 fma(F32 a, F32 b, F32 c) { return canonical(hn::MulAdd(a, b, c)); }
HWY_INLINE F32 floor(F32 x) { return canonical(hn::Floor(flush(x))); }
HWY_INLINE F32 ceil(F32 x) { return canonical(hn::Ceil(flush(x))); }
HWY_INLINE F32 neg_by_subtraction(F32 x) { return canonical(f32(0) - x); }

/// What rounding a·b + c to `nearest` lost, magnified so that it cannot underflow as a float.
HWY_INLINE F64 lost_in_fma(F64 a, F64 b, F64 c, F64 nearest) {
  const F64 product = a * b;
  const F64 sum = product + c;
  const F64 part_of_c = sum - product;
  const F64 lost_from_sum = (product - (sum - part_of_c)) + (c - part_of_c);
  return ((sum - nearest) + lost_from_sum) * hn::Set(kF64, 0x1p200);
}

HWY_INLINE F32 fma_rounded_to_odd(F32 a, F32 b, F32 c) {
  const F32 nearest = hn::MulAdd(a, b, c);
  const Doubles x = to_doubles(a);
  const Doubles y = to_doubles(b);
  const Doubles z = to_doubles(c);
  const Doubles rounded = to_doubles(nearest);
  const F32 lost = to_floats(lost_in_fma(x.lower, y.lower, z.lower, rounded.lower),
                             lost_in_fma(x.upper, y.upper, z.upper, rounded.upper));
  const I32 odd = sfu::toward_zero(nearest, hn::Xor(lost, nearest)) | i32(1);
  return hn::IfThenElse(hn::Abs(lost) > f32(0), as_f32(odd), nearest);
}

}  // namespace gpu
}  // namespace samebits::vector::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
