// The special function unit, as scalar/sfu.cpp states it, without the special cases: most
// transforms cannot reach them, and arithmetic-inl.hpp adds them.

HWY_BEFORE_NAMESPACE();
namespace samebits::vector::HWY_NAMESPACE::sfu {

HWY_INLINE I32 fraction_of(I32 bits) { return bits & i32(scalar::kFractionMask); }
HWY_INLINE I32 sign_of(I32 bits) { return bits & as_i32(u32(scalar::kSignBit)); }
HWY_INLINE I32 exponent_of(F32 x) { return hn::ShiftRight<23>(as_i32(hn::Abs(x))) - i32(127); }

/// x's bits, with an exponent field of 252 + x's exponent, whose last bit is then the parity.
HWY_INLINE I32 rebiased(F32 x) { return as_i32(x) + i32(125 << 23); }

/// The exponent's parity and the fraction, which place x in [1, 4).
HWY_INLINE I32 in_two_binades(F32 x) { return rebiased(x) & i32(0xFFFFFF); }

HWY_INLINE I32 exponent_field(I32 bits) { return bits & i32(scalar::kInfinityBits); }

/// cut·2^scale, if that is a normal number.
HWY_INLINE F32 scaled(I32 cut, I32 scale) { return as_f32(cut + hn::ShiftLeft<23>(scale)); }

/// cut·2^scale for any scale: too small a result is 0, and too large a one infinite.
HWY_INLINE F32 scaled_saturating(I32 cut, I32 scale) {
  const I32 exponent = hn::ShiftRight<23>(cut) + scale;
  const I32 normal = hn::IfThenZeroElse(exponent < i32(1), as_i32(scaled(cut, scale)));
  return as_f32(hn::IfThenElse(exponent > i32(254), i32(scalar::kInfinityBits), normal));
}

/// The bits of 2^40 over the operand's significand.
struct CutReciprocal {
  static constexpr const auto& kTable = kRcpRows;
  static HWY_INLINE I32 argument(F32 x) { return hn::ShiftLeft<1>(fraction_of(as_i32(x))); }
  static HWY_INLINE I32 result(Sum sum, F32 /*x*/) { return cut_in_binade<39>(sum); }
};

/// For a positive, normal x below 2^126.
struct Rcp : CutReciprocal {
  static HWY_INLINE F32 result(Sum sum, F32 x) {
    return as_f32(significand_in_binade<39>(sum) + (i32(252 << 23) - exponent_field(as_i32(x))));
  }
};

/// For a positive, normal, finite x, as are the next two.
struct Sqrt {
  static constexpr const auto& kTable = kSqrtRows;
  static HWY_INLINE I32 argument(F32 x) { return in_two_binades(x); }
  static HWY_INLINE F32 result(Sum sum, F32 x) {
    const I32 halved = as_i32(hn::ShiftRight<1>(as_u32(rebiased(x))));
    return as_f32(significand_in_binade<40>(sum) + exponent_field(halved));
  }
};

struct Rsqrt {
  static constexpr const auto& kTable = kRsqrtRows;
  static HWY_INLINE I32 argument(F32 x) { return in_two_binades(x); }
  static HWY_INLINE F32 result(Sum sum, F32 x) {
    const I32 root =
        hn::IfThenElse(argument(x) == i32(0), as_i32(f32(0x1p40F)), cut_in_binade<39>(sum));
    return scaled(root, i32(-40) - hn::ShiftRight<1>(exponent_of(x)));
  }
};

struct Lg2 {
  static constexpr const auto& kTable = kLg2Rows;
  static HWY_INLINE I32 argument(F32 x) { return fraction_of(as_i32(x)); }
  static HWY_INLINE F32 result(Sum sum, F32 x) {
    // In units of 2^-39, whose three lowest bits the unit drops.
    const SplitSum fraction = split(sum);
    const I32 exponent = hn::ShiftRight<7>(exponent_field(as_i32(x))) - i32(127 << 16);
    const I32 upper = fraction.upper + exponent;
    const I32 negative = hn::BroadcastSignBit(upper);
    const F32 magnitude =
        cut(SplitSum{upper ^ negative, (fraction.lower ^ negative) & i32(kLowerMask & ~7)});
    return hn::IfThenZeroElse(x == f32(1),
                              magnitude * hn::CopySignToAbs(f32(0x1p-39F), as_f32(upper)));
  }
};

/// -2^39 times Lg2, for a normal x below 1. A negative logarithm is held as its complement.
struct ScaledLg2BelowOne : Lg2 {
  static HWY_INLINE F32 result(Sum sum, F32 x) {
    const I32 binades = i32((127 << 16) - 1) - hn::ShiftRight<7>(exponent_field(as_i32(x)));
    const SplitSum fraction = split(sum);
    return cut(
        SplitSum{binades - fraction.upper, hn::AndNot(fraction.lower, i32(kLowerMask & ~7))});
  }
};

/// Ex2's operand, with 23 bits after the point. x is not a NaN.
HWY_INLINE I32 fixed_power(F32 x) {
  const I32 magnitude = integer_part(hn::Min(hn::Abs(x), f32(255)) * f32(0x1p23F));
  const I32 negated =
      hn::IfThenElse(fraction_of(magnitude) == i32(0), hn::Neg(magnitude), hn::Not(magnitude));
  return hn::IfThenElse(as_i32(x) < i32(0), negated, magnitude);
}

struct Ex2 {
  static constexpr const auto& kTable = kEx2Rows;
  static HWY_INLINE I32 argument(I32 power) { return fraction_of(power); }
  static HWY_INLINE F32 result(Sum sum, I32 power) {
    return scaled_saturating(cut_in_binade<39>(sum), hn::ShiftRight<23>(power) - i32(39));
  }
};

inline constexpr std::int32_t kQuarterTurn = 1 << 23;

/// radians/2π, rounded toward zero. Below 2^-40 the product's error could underflow.
HWY_INLINE F32 turns_of(F32 radians) {
  const F32 factor = f32(scalar::sfu::kTurnsPerRadian);
#if HWY_TARGET == HWY_AVX3
  return F32{_mm512_mul_round_ps(radians.raw, factor.raw, _MM_FROUND_TO_ZERO | _MM_FROUND_NO_EXC)};
#else
  const F32 nearest = radians * factor;
  return as_f32(toward_zero(nearest, hn::MulSub(radians, factor, nearest)));
#endif
}

/// The angle with 2^25 to the turn, for radians of 0, or from 2^-40 to 400.
HWY_INLINE I32 phase_of_small(F32 radians) {
  return integer_part(turns_of(radians) * f32(0x1p25F));
}

/// The phase of abs(x), for any finite x.
HWY_INLINE I32 phase_of(F32 x) {
  const F32 turns = turns_of(hn::Max(hn::Abs(x), f32(0x1p-40F)));  // All less have phase 0.
  return integer_part((turns - hn::Floor(turns)) * f32(0x1p25F));
}

/// The phase whose sine is that of x, from the phase of abs(x). Half a turn flips the sign.
HWY_INLINE I32 sine_phase(I32 phase, F32 x) {
  return phase ^ hn::ShiftRight<7>(sign_of(as_i32(x)));
}

HWY_INLINE I32 cosine_phase(I32 phase) { return phase + i32(kQuarterTurn); }

/// The sine of a phase. The table holds a quarter turn, which the second and fourth read backwards.
struct Sine {
  static constexpr const auto& kTable = kSinRows;
  static HWY_INLINE I32 argument(I32 phase) {
    return fraction_of(phase ^ hn::BroadcastSignBit(hn::ShiftLeft<8>(phase)));
  }
  static HWY_INLINE F32 result(Sum sum, I32 phase) {
    return cut(sum) * hn::CopySignToAbs(f32(0x1p-38F), as_f32(hn::ShiftLeft<7>(phase)));
  }
};

}  // namespace samebits::vector::HWY_NAMESPACE::sfu
HWY_AFTER_NAMESPACE();
