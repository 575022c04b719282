// The functions of CUDA's that PyTorch calls, on every input, as scalar/math.cpp states them.

HWY_BEFORE_NAMESPACE();
namespace samebits::vector::HWY_NAMESPACE {

HWY_INLINE F32 power_of_two(I32 exponent) { return as_f32(hn::ShiftLeft<23>(exponent + i32(127))); }

HWY_INLINE F32 accurate_exp(F32 x) {
  const F32 unclamped = hn::MulAdd(x, f32(scalar::kExpScale), f32(0.5F));
  const F32 share = hn::IfThenElseZero(unclamped > f32(0), hn::Min(unclamped, f32(1)));
  const F32 nearest = share * f32(252);
  const F32 product = as_f32(sfu::toward_zero(nearest, hn::MulSub(share, f32(252), nearest)));
  const I32 n = hn::ConvertTo(kI32, product) - i32(126);
  const F32 r = hn::MulAdd(x, f32(scalar::kExpLog2ETail),
                           hn::MulSub(x, f32(scalar::kLog2E), hn::ConvertTo(kF32, n)));
  return canonical(sfu::ex2(r) * power_of_two(n));
}

HWY_INLINE F32 log1p(F32 x) {
  const F32 nearest = x + f32(1);
  const F32 excess = hn::Min(x, f32(1)) - (nearest - hn::Max(x, f32(1)));
  const I32 e = hn::ShiftRight<23>(sfu::toward_zero(nearest, excess) - as_i32(f32(0.75F)));
  const F32 f = hn::MulSub(f32(0.25F), sfu::scaled(as_i32(f32(4)), hn::Neg(e)), f32(1)) +
                sfu::scaled(as_i32(x), hn::Neg(e));
  const F32 ordinary = hn::MulAdd(hn::ConvertTo(kF32, e), f32(scalar::kLn2),
                                  hn::MulAdd(polynomial(scalar::kLog1pPolynomial, f) * f, f, f));
  return hn::IfThenElse(x == f32(0), x,
                        on_positives(nearest, ordinary, hn::Neg(infinity()), infinity()));
}

/// x^y for x ≥ 0, where x is not 1 and y is not 0.
HWY_INLINE F32 pow_of_magnitude(F32 x, F32 y) {
  const F32 log2e = f32(scalar::kLog2E);
  const auto [exponent, f] = factor_positive(x, scalar::kRootHalfBits);
  const F32 inverse = sfu::evaluate<sfu::Rcp>(f + f32(2));
  const F32 s = (f + f) * inverse;
  const F32 s_tail = inverse * hn::NegMulAdd(s, f, f32(2) * (f - s));
  const F32 series = polynomial(scalar::kPowLog2Polynomial, s * s) * (s * s);
  const F32 head = hn::MulAdd(s, log2e, exponent);
  F32 tail = hn::MulAdd(s_tail, log2e, hn::MulAdd(s, log2e, exponent - head));
  tail = hn::MulAdd(f32(3) * series, s_tail, hn::MulAdd(s, f32(scalar::kLog2ETail), tail));
  tail = hn::MulAdd(series, s, tail);
  const F32 log2 = on_positives(x, head + tail, hn::Neg(infinity()), infinity());

  const F32 product = log2 * y;
  const Mask32 in_range = hn::Abs(product) <= f32(152);
  const F32 n = hn::Round(hn::IfThenElseZero(in_range, product));
  const F32 r = hn::MulAdd(tail + (head - log2), y, hn::MulSub(log2, y, product)) + (product - n);
  const I32 half = hn::ShiftRight<1>(hn::ConvertTo(kI32, n));
  const F32 power = polynomial(scalar::kPowExp2Polynomial, r) * power_of_two(half) *
                    power_of_two(hn::ConvertTo(kI32, n) - half);
  return hn::IfThenElse(in_range, power, hn::IfThenZeroElse(product < f32(0), infinity()));
}

HWY_INLINE F32 pow(F32 x, F32 y) {
  const F32 size = hn::IfThenElse(hn::Abs(x) == f32(1), f32(1), pow_of_magnitude(hn::Abs(x), y));
  const Mask32 is_integer = hn::Floor(y) == y;
  const Mask32 is_odd = hn::AndNot(f32(2) * hn::Floor(y * f32(0.5F)) == y, is_integer);
  const Mask32 is_complex = hn::AndNot(is_integer, hn::And(x < f32(0), is_finite(x)));
  const F32 power = nan_unless(hn::AndNot(is_complex, hn::And(is_number(x), is_number(y))),
                               hn::Or(size, hn::IfThenElseZero(is_odd, sign_bit(x))));
  return hn::IfThenElse(hn::Or(x == f32(1), y == f32(0)), f32(1), power);
}

HWY_INLINE F32 erfinv(F32 x) {
  const F32 t = hn::Neg(sfu::lg2(hn::NegMulAdd(x, x, f32(1))));
  const F32 central = canonical(x * polynomial(scalar::kErfinvPolynomial, t));
  const Mask32 in_tail = t > f32(scalar::kErfinvLimit);
  if (hn::AllFalse(kF32, in_tail)) {
    return central;
  }
  const F32 r = sfu::rsqrt(t);
  const F32 size =
      hn::IfThenElse(is_finite(t), r * t * polynomial(scalar::kErfinvTailPolynomial, r), t);
  return hn::IfThenElse(in_tail, hn::Or(size, sign_bit(x)), central);
}

}  // namespace samebits::vector::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
