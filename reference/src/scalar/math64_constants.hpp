#pragma once

// The constants of CUDA's float64 functions, as its compiler emits them. The scalar and the vector
// form share them. A polynomial's highest coefficient comes first.

#include <array>
#include <cstdint>

#include "scalar/ieee.hpp"

namespace samebits::scalar::f64 {

inline constexpr std::uint64_t kSignMask = std::uint64_t{1} << 63;
inline constexpr std::uint64_t kExponentMask = std::uint64_t{0x7FF} << 52;
/// Adding it leaves the nearest integer in the lowest bits.
inline constexpr double kIntegerShift = 0x1.8p52;

/// Each is a double and what that double leaves out.
inline constexpr double kLn2 = double_from(0x3FE62E42FEFA39EF);
inline constexpr double kLn2Tail = double_from(0x3C7ABC9E3B39803F);
inline constexpr double kPi = double_from(0x400921FB54442D18);
inline constexpr double kPiTail = double_from(0x3CA1A62633145C07);

/// The logarithm's argument is reduced to lie from this, about √½, to twice this.
inline constexpr std::uint64_t kLogLowestBits = 0x3FE6A09F00000000;
/// (log(m) - s) / s³ in s², where s = 2(m - 1) / (m + 1).
inline constexpr std::array kLogPolynomial{
    double_from(0x3EB1380B3AE80F1E), double_from(0x3ED0EE258B7A8B04),
    double_from(0x3EF3B2669F02676F), double_from(0x3F1745CBA9AB0956),
    double_from(0x3F3C71C72D1B5154), double_from(0x3F624924923BE72D),
    double_from(0x3F8999999999A3C4), double_from(0x3FB5555555555554)};

/// log1p(x) is the logarithm of 1 + x from here down, and a series of its own above.
inline constexpr double kLog1pLowest = double_from(0xBFD9999900000000);
/// That series: (log1p(x) - s) / s³ in s², where s = 2x / (x + 2).
inline constexpr std::array kLog1pPolynomial{
    double_from(0x3EB372FB2FBE14B5), double_from(0x3ED087FFCEB2DC44),
    double_from(0x3EF3B9FF890F468C), double_from(0x3F17457EFD51BAF8),
    double_from(0x3F3C71C8DE3CE825), double_from(0x3F6249248FA4661F),
    double_from(0x3F899999999D70C4), double_from(0x3FB5555555555462)};

/// The series of pow's logarithm is (log(m) - s) / s³ = kPowLeading + s²·kPowLogPolynomial(s²).
inline constexpr Extended<double> kPowLeading{double_from(0x3FB5555555555555),
                                              double_from(0xBC46A4CB00B9E7B0)};
inline constexpr std::array kPowLogPolynomial{
    double_from(0x3EB0F5FF7D2CAFE2), double_from(0x3ED0F5D241AD3B5A),
    double_from(0x3EF3B20A75488A3F), double_from(0x3F1745CDE4FAECD5),
    double_from(0x3F3C71C7258A578B), double_from(0x3F6249249242B910),
    double_from(0x3F89999999999DFB)};

inline constexpr double kLog2E = double_from(0x3FF71547652B82FE);
/// From minus this down the result is 0, though the smallest subnormal is nearer at first.
inline constexpr double kExpLimit = 745;
inline constexpr std::array kExpPolynomial{
    double_from(0x3E5ADE1569CE2BDF), double_from(0x3E928AF3FCA213EA),
    double_from(0x3EC71DEE62401315), double_from(0x3EFA01997C89EB71),
    double_from(0x3F2A01A014761F65), double_from(0x3F56C16C1852B7AF),
    double_from(0x3F81111111122322), double_from(0x3FA55555555502A1),
    double_from(0x3FC5555555555511), double_from(0x3FE000000000000B),
    double_from(0x3FF0000000000000), double_from(0x3FF0000000000000)};

/// (sin(r) - r) / r and cos(r), in r².
inline constexpr std::array kSinPolynomial{
    double_from(0x3DE5DB65F9785EBA), double_from(0xBE5AE5F12CB0D246),
    double_from(0x3EC71DE369ACE392), double_from(0xBF2A01A019DB62A1),
    double_from(0x3F81111111110818), double_from(0xBFC5555555555554),
    double_from(0x0000000000000000)};
inline constexpr std::array kCosPolynomial{
    double_from(0xBDA8FF8320FD8164), double_from(0x3E21EEA7C1EF8528),
    double_from(0xBE927E4F8E06E6D9), double_from(0x3EFA01A019DDBCE9),
    double_from(0xBF56C16C16C15D47), double_from(0x3FA5555555555551),
    double_from(0xBFE0000000000000), double_from(0x3FF0000000000000)};

inline constexpr double kTwoOverPi = double_from(0x3FE45F306DC9C883);
/// -π/2 in three parts.
inline constexpr std::array kMinusHalfPi{double_from(0xBFF921FB54442D18),
                                         double_from(0xBC91A62633145C00),
                                         double_from(0xB97B839A252049C0)};
/// (tan(r) - r) / r³, in r².
inline constexpr std::array kTanPolynomial{
    double_from(0x3EE48DAC2799BCB9), double_from(0xBEF9757C5B27EBB1),
    double_from(0x3F0980E90FD91E04), double_from(0xBEFAE2B0417D7E1D),
    double_from(0x3F119F5341BFBA57), double_from(0x3F15E791A00F6919),
    double_from(0x3F2FF2E7FADEC73A), double_from(0x3F434BC1B206DA62),
    double_from(0x3F57DB18EF2F83F9), double_from(0x3F6D6D2E7AE49FBC),
    double_from(0x3F8226E3A816A776), double_from(0x3F9664F485D25660),
    double_from(0x3FABA1BA1BABF31D), double_from(0x3FC11111111105D2),
    double_from(0x3FD555555555555E)};

/// The series of erfinv's logarithm: (atanh(s) - s) / s³ in s².
inline constexpr std::array kAtanhPolynomial{
    double_from(0x3FB5C5C218C775C9), double_from(0x3FA55CF59CDC5D89),
    double_from(0x3FAEFD18CF6EBB9C), double_from(0x3FB10682EDCB8D1B),
    double_from(0x3FB3B1DD3AC7FC96), double_from(0x3FB745CB459B54A6),
    double_from(0x3FBC71C741A0669F), double_from(0x3FC249249209112E),
    double_from(0x3FC99999999A06C1), double_from(0x3FD5555555555535)};
/// erfinv(x) / x, with w = -log(1 - x²): in w - 3.125 below 6.25, in √w - 3.25 below 16, and in
/// √w - 5 from there on. The pieces are those of Giles, "Approximating the erfinv function".
inline constexpr std::array kErfinvCentralPolynomial{
    double_from(0xBBB135D2E746E627), double_from(0xBC08DDF93324D327),
    double_from(0x3C37B83EEF0B7C9F), double_from(0x3C69BA72CD589B91),
    double_from(0xBCA33689090A6B96), double_from(0x3C782E11898132E0),
    double_from(0x3CFDE4ACFD9E26BA), double_from(0xBD26D33EED66C487),
    double_from(0xBD36F2167040D8E2), double_from(0x3D872A22C2D77E20),
    double_from(0xBDAC8859C4E5C0AF), double_from(0xBDCDC583D118A561),
    double_from(0x3E120F47CCF46B3C), double_from(0xBE31A9E38DC84D60),
    double_from(0xBE5F36CD6D3D46A9), double_from(0x3E9C6B4F5D03B787),
    double_from(0xBEB6E8A5434AE8A2), double_from(0xBEED1D1F7B8736F6),
    double_from(0x3F2879C2A212F024), double_from(0xBF4845769484FCA8),
    double_from(0xBF78B6C33114F909), double_from(0x3FCEBD80D9B13E28),
    double_from(0x3FFA755E7C99AE86)};
inline constexpr std::array kErfinvMiddlePolynomial{
    double_from(0x3E23040F87DBD932), double_from(0x3E785CBE52878635),
    double_from(0xBE92777453DD3955), double_from(0x3E5395ABCD554C6C),
    double_from(0x3EB936388A3790AD), double_from(0xBED0D5DB812B5083),
    double_from(0x3EC8860CD5D652F6), double_from(0x3EEA29A0CACDFB23),
    double_from(0xBF08CEF1F80281F2), double_from(0x3F11E684D0B9188A),
    double_from(0x3EF932CD54C8A222), double_from(0xBF37448A89EF8AA3),
    double_from(0x3F4F3CC55AD40C25), double_from(0xBF5BA924132F38B1),
    double_from(0x3F6468EECA533CF8), double_from(0xBF6EBADABB891BBD),
    double_from(0x3F75FFCFE5B76AFC), double_from(0x3FF0158A6D641D39),
    double_from(0x4008ABCC380D5A48)};
inline constexpr std::array kErfinvTailPolynomial{
    double_from(0xBDBDCEC3A7785389), double_from(0xBDF18FEEC0E38727),
    double_from(0x3E19E6BF2DDA45E3), double_from(0xBE30468FB24E2F5F),
    double_from(0x3E405AC6A8FBA182), double_from(0xBE50102E495FB9C0),
    double_from(0x3E5F4C20E1334AF8), double_from(0xBE722D220FDF9C3E),
    double_from(0x3E8EBC8BB824CB54), double_from(0xBEB0A8D40EA372CC),
    double_from(0x3ED2FBD29D093D2B), double_from(0xBEF4A3497E1E0FAC),
    double_from(0x3F13EBF4EB00938F), double_from(0xBF2C2F36A8FC5D53),
    double_from(0xBF222EA5DF04047C), double_from(0x3FF02A30D1FBA0DC),
    double_from(0x4013664DDD1AD7FB)};

}  // namespace samebits::scalar::f64
