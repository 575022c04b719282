// Floats as storer_of() narrows them, with each result in the low half of its lane. Highway's own
// conversions differ between its targets and releases in how they round.

HWY_BEFORE_NAMESPACE();
namespace samebits::vector::HWY_NAMESPACE {

template <int kShift>
HWY_INLINE U32 shift_to_nearest_even(U32 value) {
  const U32 odd = hn::ShiftRight<kShift>(value) & u32(1);
  return hn::ShiftRight<kShift>(value + u32((1U << (kShift - 1)) - 1) + odd);
}

HWY_INLINE I32 bfloat16_bits(F32 x) {
  return as_i32(hn::IfThenElse(hn::RebindMask(kU32, hn::IsNaN(x)), hn::ShiftRight<16>(as_u32(x)),
                               shift_to_nearest_even<16>(as_u32(x))));
}

HWY_INLINE I32 float16_bits(F32 x) {
  const F32 magnitude = hn::Abs(x);
  const I32 normal = as_i32(shift_to_nearest_even<13>(as_u32(magnitude) - u32((127 - 15) << 23)));
  // Beside 0.5 a float's step is 2^-24, a subnormal float16's, so the addition does the rounding.
  const I32 subnormal = as_i32(magnitude + f32(0.5F)) - as_i32(f32(0.5F));
  const I32 unsigned_bits = hn::IfThenElse(as_i32(magnitude) < as_i32(f32(0x1p-14F)), subnormal,
                                           hn::Min(normal, i32(0x7C00)));
  const I32 nan = hn::ShiftRight<13>(as_i32(x)) & i32(0x7FFF);
  return hn::IfThenElse(hn::RebindMask(kI32, hn::IsNaN(x)), nan, unsigned_bits) |
         as_i32(hn::ShiftRight<16>(as_u32(x)) & u32(0x8000));
}

/// scalar::narrowed, for any x but a NaN.
HWY_INLINE F32 rounded_to(DType dtype, F32 x) {
  if (dtype == DType::bfloat16) {
    return as_f32(hn::ShiftLeft<16>(shift_to_nearest_even<16>(as_u32(x))));
  }
  if (dtype != DType::float16) {
    return x;
  }
  // Beside 2^13 times x's binade a float's step is float16's, so the addition does the rounding.
  const F32 magnitude = hn::Abs(x);
  const F32 binade = as_f32(as_u32(hn::Max(magnitude, f32(0x1p-14F))) & u32(scalar::kInfinityBits));
  const F32 shift = binade * f32(0x1p13F);
  const F32 rounded = hn::IfThenElse(magnitude < f32(65520), (magnitude + shift) - shift,
                                     as_f32(u32(scalar::kInfinityBits)));
  return hn::CopySignToAbs(rounded, x);
}

HWY_INLINE F64 rounded_to(DType /*dtype*/, F64 x) { return x; }

/// scalar::held. It also quiets a float's NaN, as the scalar form's conversion to double does.
HWY_INLINE F32 held(DType dtype, F32 x) {
  return hn::IfThenElse(hn::IsNaN(x), as_f32(as_u32(x) | u32(1 << 22)), rounded_to(dtype, x));
}

HWY_INLINE F64 held(DType /*dtype*/, F64 x) { return x; }

HWY_INLINE F32 widen_float16(I32 bits) {
  const I32 magnitude = bits & i32(0x7FFF);
  const I32 rebias = hn::IfThenElse(magnitude < i32(0x7C00), i32(127 - 15), i32(255 - 31));
  const F32 size = hn::IfThenElse(hn::RebindMask(kF32, magnitude < i32(0x400)),
                                  hn::ConvertTo(kF32, magnitude) * f32(0x1p-24F),
                                  as_f32(hn::ShiftLeft<13>(magnitude) + hn::ShiftLeft<23>(rebias)));
  return hn::Or(size, as_f32(hn::ShiftLeft<16>(bits & i32(0x8000))));
}

}  // namespace samebits::vector::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
