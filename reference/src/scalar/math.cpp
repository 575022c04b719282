#include "scalar/math.hpp"

#include "scalar/math_constants.hpp"
#include "scalar/sfu.hpp"

namespace samebits::scalar {
namespace {

/// An angle of quadrant·π/2 + remainder.
struct ReducedAngle {
  int quadrant;
  float remainder;
};

ReducedAngle reduce_small(float x) {
  const float quadrant = nearest_integer(x * kTwoOverPi);
  float remainder = x;
  for (const float part : kMinusHalfPi) {
    remainder = fma(quadrant, part, remainder);
  }
  return {static_cast<int>(quadrant), remainder};
}

float sine(ReducedAngle angle) {
  const float r = angle.remainder;
  const float square = r * r;
  const float value = (angle.quadrant & 1) != 0
                          ? polynomial(kCosPolynomial, square)
                          : fma(polynomial(kSinPolynomial, square), fma(square, r, 0.0F), r);
  return (angle.quadrant & 2) != 0 ? 0 - value : value;
}

float cosine(ReducedAngle angle) { return sine({angle.quadrant + 1, angle.remainder}); }

/// Payne and Hanek's reduction: abs(x)·2/π modulo 4, with 62 bits after the point.
std::uint64_t quarter_turns(float x) {
  const std::uint64_t significand = ((bits_of(x) & kFractionMask) | kSmallestNormalBits) << 8;
  std::array<std::uint64_t, kTwoOverPiWords.size() + 1> product{};  // 32 bits each, highest first.
  for (std::size_t i = kTwoOverPiWords.size(); i > 0; --i) {
    const std::uint64_t sum = significand * kTwoOverPiWords[i - 1] + product[i];
    product[i] = sum & 0xFFFFFFFF;
    product[i - 1] = sum >> 32;
  }
  const std::uint32_t whole_turn_bits = (bits_of(abs(x)) >> 23) - 128;
  const std::uint32_t word = whole_turn_bits / 32;
  const std::uint32_t shift = whole_turn_bits % 32;
  return (product[word] << 32 | product[word + 1]) << shift | product[word + 2] >> (32 - shift);
}

ReducedAngle reduce_large(float x) {
  const std::uint64_t turns = quarter_turns(x);
  const auto fraction = static_cast<std::int64_t>(turns << 2);
  const int quadrant = static_cast<int>(turns >> 62) + (fraction < 0 ? 1 : 0);
  const auto size = static_cast<double>(fraction < 0 ? ~fraction : fraction);
  const auto remainder = static_cast<float>(size * kRadiansPerUnit);
  return {x < 0 ? -quadrant : quadrant, (fraction < 0) != (x < 0) ? -remainder : remainder};
}

ReducedAngle reduce(float x) {
  return abs(x) < kTrigLimit ? reduce_small(flush(x)) : reduce_large(x);
}

/// A number 2^exponent·(1 + f).
struct Factored {
  float exponent;
  float f;
};

/// Factors a positive, normal, finite x so that 1 + f lies in the binade from `lowest_bits` up.
Factored factor(float x, std::uint32_t lowest_bits) {
  const std::uint32_t exponent_bits = (bits_of(x) - lowest_bits) & ~kFractionMask;
  return {static_cast<float>(static_cast<std::int32_t>(exponent_bits) >> 23),
          float_from(bits_of(x) - exponent_bits) - 1};
}

/// As factor, for a subnormal x too.
Factored factor_positive(float x, std::uint32_t lowest_bits) {
  if (bits_of(x) >= kSmallestNormalBits) {
    return factor(x, lowest_bits);
  }
  const Factored scaled = factor(x * 0x1p23F, lowest_bits);
  return {scaled.exponent - 23, scaled.f};
}

float natural_log_with(const std::array<float, 9>& series, Factored x) {
  return fma(x.exponent, kLn2, fma(polynomial(series, x.f) * x.f, x.f, x.f));
}

float natural_log(Factored x) { return natural_log_with(kLogPolynomial, x); }

float binary_log(Factored x) {
  return x.exponent + fma(x.f, kLog2E, polynomial(kLog2Polynomial, x.f) * x.f * x.f);
}

float logarithm(float x, std::uint32_t lowest_bits, float (*of_factored)(Factored)) {
  if (is_nan(x) || x < 0) {
    return float_from(kNanBits);
  }
  if (x == 0 || !is_finite(x)) {
    return x == 0 ? -float_from(kInfinityBits) : x;
  }
  return of_factored(factor_positive(x, lowest_bits));
}

/// The logarithm inside powf, of a positive, finite x.
Extended<float> extended_log2(float x) {
  const auto [exponent, f] = factor_positive(x, kRootHalfBits);
  // log2(m) = s·log2(e) + s³·P(s²), where m = 1 + f and s = 2f / (m + 1).
  const float inverse = sfu::rcp(f + 2);
  const float s = 2 * f * inverse;
  const float s_tail = inverse * fma(-s, f, 2 * (f - s));
  const float series = polynomial(kPowLog2Polynomial, s * s) * (s * s);
  const float head = fma(s, kLog2E, exponent);
  float tail = fma(s, kLog2E, exponent - head);
  tail = fma(s_tail, kLog2E, tail);
  tail = fma(s, kLog2ETail, tail);
  tail = fma(3 * series, s_tail, tail);
  return fast_two_sum(head, fma(series, s, tail));
}

float power_of_two(int exponent) {
  return float_from(static_cast<std::uint32_t>(exponent + 127) << 23);
}

/// x^y = 2^n·2^r for x ≥ 0, where n is the integer nearest to y·log2(x). y is neither 0 nor a NaN.
float pow_of_magnitude(float x, float y) {
  constexpr float kInfinity = float_from(kInfinityBits);
  if (x == 1) {
    return 1;
  }
  const bool is_ordinary = x != 0 && is_finite(x);
  const Extended<float> log2 =
      is_ordinary ? extended_log2(x) : Extended<float>{x == 0 ? -kInfinity : kInfinity, 0};
  const float product = log2.head * y;
  if (abs(product) > 152) {
    return product < 0 ? 0 : kInfinity;
  }
  const float n = nearest_integer(product);
  const float r = fma(log2.tail, y, fma(log2.head, y, -product)) + (product - n);
  // 2^n may not be a float. The first product is exact, so a subnormal result is rounded once.
  const int half = static_cast<int>(n) / 2;
  return polynomial(kPowExp2Polynomial, r) * power_of_two(half) *
         power_of_two(static_cast<int>(n) - half);
}

float erf_with(const std::array<float, 7>& tail_polynomial, float x) {
  const float size = abs(x);
  if (size >= kErfLimit) {
    const float tail = sfu::ex2(fma(polynomial(tail_polynomial, size), -size, -size));
    return x < 0 ? tail - 1 : 1 - tail;
  }
  return canonical(fma(polynomial(kErfPolynomial, x * x), flush(x), flush(x)));
}

}  // namespace

float log_of_normal(float x) { return natural_log(factor(x, kTwoThirdsBits)); }

float sin_of_small(float x) { return sine(reduce_small(x)); }

float cos_of_small(float x) { return cosine(reduce_small(x)); }

float tan_of_small(float x) {
  const auto [quadrant, r] = reduce_small(x);
  const float square = r * r;
  const float tangent =
      abs(r) == kTanFixedPoint ? r : fma(polynomial(kTanPolynomial, square), square * r, r);
  return (quadrant & 1) != 0 ? sfu::rcp(-tangent) : tangent;
}

float log(float x) { return logarithm(x, kTwoThirdsBits, natural_log); }

float log2(float x) { return logarithm(x, kRootHalfBits, binary_log); }

float sin(float x) { return is_finite(x) ? sine(reduce(x)) : float_from(kNanBits); }

float cos(float x) { return is_finite(x) ? cosine(reduce(x)) : float_from(kNanBits); }

float erf(float x) { return erf_with(kErfTailPolynomial, x); }

float erf_3_9(float x) { return erf_with(kNewErfTailPolynomial, x); }

float exp(float x) {
  const float power = x * kLog2E;
  if (power < -126) {  // The unit would flush the result, so its root is squared.
    const float root = sfu::ex2(power * 0.5F);
    return root * root;
  }
  return sfu::ex2(power);
}

// e^x = 2^n·2^r, where n is about x·log2(e) and 2^n is a normal number.
float accurate_exp(float x) {
  if (is_nan(x)) {
    return float_from(kNanBits);
  }
  const double share = min(max(fma(x, kExpScale, 0.5F), 0), 1);
  const int n = static_cast<int>(252 * share) - 126;
  const float r = fma(x, kExpLog2ETail, fma(x, kLog2E, static_cast<float>(-n)));
  return sfu::ex2(r) * power_of_two(n);
}

float log1p(float x) {
  if (is_nan(x) || x < -1) {
    return float_from(kNanBits);
  }
  if (x == -1) {
    return -float_from(kInfinityBits);
  }
  if (x == 0 || !is_finite(x)) {
    return x;
  }
  // 1 + x = 2^e·(1 + f), where f = (2^-e - 1) + 2^-e·x. The GPU takes e from the sum rounded toward
  // zero, and a double's sum lies in the same range.
  const auto e = static_cast<std::int64_t>(bits_of(x + 1.0) - bits_of(0.75)) >> 52;
  const auto scaled = [e](float y) {
    return float_from(bits_of(y) - (static_cast<std::uint32_t>(e) << 23));
  };
  const float f = fma(0.25F, scaled(4), -1.0F) + scaled(x);
  return natural_log_with(kLog1pPolynomial, {static_cast<float>(e), f});
}

float pow(float x, float y) {
  if (x == 1 || y == 0) {
    return 1;
  }
  if (is_nan(x) || is_nan(y) || (x < 0 && is_finite(x) && floor(y) != y)) {
    return float_from(kNanBits);
  }
  const float magnitude = pow_of_magnitude(abs(x), y);
  const bool is_odd = floor(y) == y && 2 * floor(y / 2) != y;
  return is_odd && (bits_of(x) & kSignBit) != 0 ? -magnitude : magnitude;
}

float erfinv(float x) {
  const float t = -sfu::lg2(fma(x, -x, 1.0F));
  if (is_nan(t) || t <= kErfinvLimit) {
    return canonical(x * polynomial(kErfinvPolynomial, t));
  }
  const float r = sfu::rsqrt(t);
  const float size = is_finite(t) ? r * t * polynomial(kErfinvTailPolynomial, r) : t;
  return x < 0 ? -size : size;
}

}  // namespace samebits::scalar
