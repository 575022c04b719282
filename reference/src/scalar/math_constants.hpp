#pragma once

// The constants of CUDA's float32 functions, as its compiler emits them. The scalar and the vector
// form share them. A polynomial's highest coefficient comes first.

#include <array>
#include <cstdint>

#include "scalar/ieee.hpp"

namespace samebits::scalar {

inline constexpr float kLn2 = float_from(0x3F317218);
inline constexpr float kLog2E = float_from(0x3FB8AA3B);
inline constexpr float kPi = float_from(0x40490FDB);
inline constexpr float kTwoPi = float_from(0x40C90FDB);

/// The logarithm's argument is reduced to [2/3, 4/3).
inline constexpr std::uint32_t kTwoThirdsBits = 0x3F2AAAAB;
/// (log(1 + f) - f) / f²
inline constexpr std::array kLogPolynomial{
    float_from(0xBE055027), float_from(0x3E1039F6), float_from(0xBDF8CDCC),
    float_from(0x3E0F2955), float_from(0xBE2AD8B9), float_from(0x3E4CED0B),
    float_from(0xBE7FFF22), float_from(0x3EAAAA78), float_from(0xBF000000)};

/// The argument of log2 is reduced to [√½, √2).
inline constexpr std::uint32_t kRootHalfBits = 0x3F3504F3;
/// (log2(1 + f) - f·log2(e)) / f²
inline constexpr std::array kLog2Polynomial{
    float_from(0x3DC6B27F), float_from(0xBE2C7F30), float_from(0x3E2FCF2A), float_from(0xBE374E43),
    float_from(0x3E520BF4), float_from(0xBE763C8B), float_from(0x3E93BF99), float_from(0xBEB8AA49),
    float_from(0x3EF6384A), float_from(0xBF38AA3B)};

/// What kLog2E leaves out.
inline constexpr float kLog2ETail = float_from(0x32A55E34);
/// (log2(m) - s·log2(e)) / s³ in s², where s = 2(m - 1) / (m + 1).
inline constexpr std::array kPowLog2Polynomial{float_from(0x3A2C32E4), float_from(0x3B52E7DB),
                                               float_from(0x3C93BB73), float_from(0x3DF6384F)};
/// 2^r, for r from -1/2 to 1/2.
inline constexpr std::array kPowExp2Polynomial{float_from(0x391FCB8E),
                                               float_from(0x3AAF85ED),
                                               float_from(0x3C1D9856),
                                               float_from(0x3D6357BB),
                                               float_from(0x3E75FDEC),
                                               kLn2,
                                               1.0F};

/// expf takes its power of two from x/(252 ln 2) + 1/2, clamped to [0, 1].
inline constexpr float kExpScale = float_from(0x3BBB989D);
/// What kLog2E leaves out, as expf has it.
inline constexpr float kExpLog2ETail = float_from(0x32A57060);

/// (log(1 + f) - f) / f², where 1 + f lies in [3/4, 3/2).
inline constexpr std::array kLog1pPolynomial{
    float_from(0xBD39BF78), float_from(0x3DD80012), float_from(0xBE0778E0),
    float_from(0x3E146475), float_from(0xBE2A68DD), float_from(0x3E4CAF9E),
    float_from(0xBE800042), float_from(0x3EAAAAE6), float_from(0xBF000000)};

inline constexpr float kTwoOverPi = float_from(0x3F22F983);
/// -π/2 in three parts, enough for arguments below kTrigLimit.
inline constexpr std::array kMinusHalfPi{float_from(0xBFC90FDA), float_from(0xB3A22168),
                                         float_from(0xA7C234C5)};
inline constexpr float kTrigLimit = 105615;
/// (sin(r) - r) / r³ and cos(r), in r².
inline constexpr std::array kSinPolynomial{float_from(0xB94D4153), float_from(0x3C0885E4),
                                           float_from(0xBE2AAAA8)};
inline constexpr std::array kCosPolynomial{float_from(0x37CBAC00), float_from(0xBAB607ED),
                                           float_from(0x3D2AAABB), float_from(0xBEFFFFFF), 1.0F};
/// (tan(r) - r) / r³, in r².
inline constexpr std::array kTanPolynomial{float_from(0x3C190000), float_from(0x3B560000),
                                           float_from(0x3CC70000), float_from(0x3D5B0000),
                                           float_from(0x3E089438), float_from(0x3EAAAA88)};
/// The one remainder for which tanf skips its polynomial.
inline constexpr float kTanFixedPoint = float_from(0x3A00B43C);

/// The first 192 bits of 2/π after the point, for the arguments from kTrigLimit on.
inline constexpr std::array<std::uint32_t, 6> kTwoOverPiWords{0xA2F9836E, 0x4E441529, 0xFC2757D1,
                                                              0xF534DDC0, 0xDB629599, 0x3C439041};
/// π/2 in units of 2^-64. CUDA's is one step above the nearest double.
inline constexpr double kRadiansPerUnit = double_from(0x3BF921FB54442D19);

inline constexpr float kErfLimit = float_from(0x3F8060FE);
/// (erf(x) - x) / x in x², below kErfLimit.
inline constexpr std::array kErfPolynomial{
    float_from(0x38B1E96A), float_from(0xBA574D20), float_from(0x3BAAD5EA), float_from(0xBCDC1BE7),
    float_from(0x3DE718AF), float_from(0xBEC093AC), float_from(0x3E0375D3)};
/// (-log2(1 - erf(x)) - x) / x in x, from kErfLimit on.
inline constexpr std::array kErfTailPolynomial{
    float_from(0x3789CA3C), float_from(0xB9F560B9), float_from(0x3BAC840B), float_from(0xBD0C8162),
    float_from(0x3E1CF906), float_from(0x3F6A937E), float_from(0x3F20D842)};
/// What replaces kErfTailPolynomial in CUDA from 12.1 on and Triton 3.9.
inline constexpr std::array kNewErfTailPolynomial{
    float_from(0x38EB4C3A), float_from(0xBAAE005B), float_from(0x3C09919F), float_from(0xBD24D99A),
    float_from(0x3E235519), float_from(0x3F69B4F9), float_from(0x3F210A14)};

/// The t = -log2(1 - x²) beyond which erfinv takes its tail's polynomial.
inline constexpr float kErfinvLimit = float_from(0x41033333);
/// erfinv(x) / x in t.
inline constexpr std::array kErfinvPolynomial{
    float_from(0xAF8A6370), float_from(0x3221F645), float_from(0xB4016FDA), float_from(0x3468F846),
    float_from(0x370742AA), float_from(0xB804DB4D), float_from(0xBA4AFEA1), float_from(0x3BB5C027),
    float_from(0x3E24AE0F), float_from(0x3F62DFC4)};
/// erfinv(x) / √t in 1/√t.
inline constexpr std::array kErfinvTailPolynomial{float_from(0xBF1704A1), float_from(0xBF29BAA5),
                                                  float_from(0x3FCC6ADC), float_from(0xBF2CDAED),
                                                  float_from(0xBDC30537), float_from(0x3F55D9B9)};

}  // namespace samebits::scalar
