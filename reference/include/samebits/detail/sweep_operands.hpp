#pragma once

// What a sweep is: the operands that belong to each index.
//
// Operands that fit in 32 bits together are enumerated: they are the index's digits, the first
// operand highest. Wider ones are 2^32 tuples drawn from SplitMix64 and shaped by their chunk.
// tools/record/sweeps/inputs.py says the same in Triton, and vectors/sweeps.json rests on both.
// It is all constexpr integer code, so a CUDA kernel can call it too.

#include <cstdint>

#include "samebits/detail/digest.hpp"

namespace samebits::detail::sweep {

inline constexpr int kChunkBits = 24;

/// How an index becomes operands.
enum class Draw : std::uint8_t {
  digits,
  integers,
  float32_quotient,
  float32_power,
  float32_multiply_add,
  float16_multiply_add,
  bfloat16_multiply_add,
};

/// The bits of up to three operands. Bits above the type's width mean nothing.
struct Tuple {
  std::uint64_t a;
  std::uint64_t b;
  std::uint64_t c;
};

/// Two integers of 32 or 64 bits. Bits 0 and 1 of the chunk give a and b a leading run of zeros or
/// ones, which makes long carries. Bit 2 gives a trailing zeros, but for the last bit half of the
/// time, which makes ties and near ties when it is converted to float.
constexpr Tuple integer_tuple(std::uint64_t index, int width) {
  auto a = static_cast<std::int64_t>(mix((2 * index + 1) * kGoldenGamma)) >> (64 - width);
  auto b = static_cast<std::int64_t>(mix((2 * index + 2) * kGoldenGamma)) >> (64 - width);
  const std::uint64_t chunk = index >> kChunkBits;
  const std::uint64_t s = index & (width - 1);
  const std::uint64_t t = (index >> 6) & (width - 1);
  a = (chunk & 1) != 0 ? a >> s : a;
  b = (chunk & 2) != 0 ? b >> t : b;
  a = (chunk & 4) != 0 ? (a >> t << t) | static_cast<std::int64_t>((index >> 12) & 1) : a;
  return {static_cast<std::uint64_t>(a), static_cast<std::uint64_t>(b), 0};
}

/// Tuples of floats with E exponent bits and M fraction bits. Exponent fields wrap around, so a
/// result that is aimed just below the normal range as often lands just above it.
template <int E, int M>
class FloatTuples {
 public:
  /// Operands of a / b, shaped by the chunk modulo 8.
  static constexpr Tuple quotient(std::uint64_t index) { return draw(index, true); }
  /// Operands of a * b + c. The chunk's next two bits shape c.
  static constexpr Tuple multiply_add(std::uint64_t index) { return draw(index, false); }

 private:
  enum Shape {
    any_bits,
    result_at_limits,
    subnormal_a_and_c,
    subnormal_b,
    short_fractions,  // Exact results and ties.
    short_fractions_at_limits,
    huge_b,
    result_near_one,
  };
  enum Addend { any_addend, same_size_as_product, overlaps_product, cancels_product };

  static constexpr std::uint64_t kSign = std::uint64_t{1} << (E + M);
  static constexpr std::uint64_t kTop = (1U << E) - 1;
  static constexpr std::uint64_t kBias = kTop / 2;
  static constexpr std::uint64_t kFraction = (1U << M) - 1;

  static constexpr std::uint64_t with_exponent(std::uint64_t x, std::uint64_t field) {
    return (x & ~(kTop << M)) | (field & kTop) << M;
  }

  static constexpr std::uint64_t subnormal(std::uint64_t x, std::uint64_t dice) {
    return (x & kSign) | (x & kFraction) >> ((dice & 31) * M >> 5);
  }

  static constexpr Tuple shaped(Tuple x, Shape shape, std::uint64_t dice, bool divide) {
    if (shape == subnormal_a_and_c) {
      return {subnormal(x.a, dice >> 8), x.b, subnormal(x.c, dice >> 13)};
    }
    if (shape == subnormal_b) {
      return {x.a, subnormal(x.b, dice >> 8), x.c};
    }
    if (shape == huge_b) {
      return {x.a, with_exponent(x.b, kTop - (dice & 3)), x.c};
    }
    if (shape == short_fractions || shape == short_fractions_at_limits) {
      const std::uint64_t kept = ~(kFraction >> (((dice >> 8) & 15) * M >> 4));
      x = {x.a & kept, x.b & kept, x.c & kept};
    }
    if (shape != any_bits && shape != short_fractions) {
      const std::uint64_t aim = shape == result_near_one ? kBias + 3 - (dice & 7) : 7 - (dice & 31);
      const std::uint64_t gap = aim - (x.a >> M);
      x.b = with_exponent(x.b, divide ? kBias - gap : kBias + gap);
    }
    return x;
  }

  static constexpr std::uint64_t addend(Tuple x, Addend kind, std::uint64_t dice) {
    const std::uint64_t product =
        ((x.a & kFraction) + kFraction + 1) * ((x.b & kFraction) + kFraction + 1);
    const std::uint64_t carry = product >> (2 * M + 1);
    const std::uint64_t field = (x.a >> M) + (x.b >> M) - kBias + carry;
    const std::uint64_t leading = ((product >> (M + carry)) ^ (dice & 3)) & kFraction;
    switch (kind) {
      case same_size_as_product:
        return with_exponent(x.c, field + 1 - (dice & 3));
      case overlaps_product:
        return with_exponent(x.c, field + 31 - (dice & 63));
      case cancels_product:
        return with_exponent((~(x.a ^ x.b) & kSign) | leading, field);
      default:
        return x.c;
    }
  }

  static constexpr Tuple draw(std::uint64_t index, bool divide) {
    const std::uint64_t first = mix((2 * index + 1) * kGoldenGamma);
    const std::uint64_t second = mix((2 * index + 2) * kGoldenGamma);
    const std::uint64_t chunk = index >> kChunkBits;
    const std::uint64_t dice = second >> 32;
    Tuple x = shaped({first, first >> 32, second}, static_cast<Shape>(chunk & 7), dice, divide);
    x.c = addend(x, static_cast<Addend>((chunk >> 3) & 3), dice >> 18);
    return x;
  }
};

using Float16Tuples = FloatTuples<5, 10>;
using BFloat16Tuples = FloatTuples<8, 7>;
using Float32Tuples = FloatTuples<8, 23>;

/// Operands of pow. The base is the index, so each float32 has its turn. Half of the exponents are
/// 2^-8 to 2^8 in size, for any base, and most others 1 to 2^32, for those near 1. A quarter have
/// so few digits that many are integers, as a negative base needs.
constexpr Tuple power_tuple(std::uint64_t index) {
  const std::uint64_t bits = mix((2 * index + 1) * kGoldenGamma);
  const std::uint64_t dice = bits >> 32;
  const std::uint64_t field = (dice & 4) == 0 ? 119 + ((dice >> 3) & 15) : 127 + ((dice >> 3) & 31);
  const std::uint64_t sized = (dice & 7) == 7 ? bits : (bits & 0x807FFFFF) | field << 23;
  const std::uint64_t dropped = ((dice >> 8) & 3) == 0 ? 23 - ((dice >> 10) & 7) : 0;
  return {index, sized >> dropped << dropped, 0};
}

/// The `arity` operands of `width` bits that belong to an index.
constexpr Tuple sweep_tuple(Draw draw, int width, int arity, std::uint64_t index) {
  switch (draw) {
    case Draw::integers:
      return integer_tuple(index, width);
    case Draw::float32_quotient:
      return Float32Tuples::quotient(index);
    case Draw::float32_power:
      return power_tuple(index);
    case Draw::float32_multiply_add:
      return Float32Tuples::multiply_add(index);
    case Draw::float16_multiply_add:
      return Float16Tuples::multiply_add(index);
    case Draw::bfloat16_multiply_add:
      return BFloat16Tuples::multiply_add(index);
    default:
      return {index >> width * (arity - 1), index, 0};
  }
}

}  // namespace samebits::detail::sweep
