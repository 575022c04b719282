#pragma once

// Skipping ahead in XORWOW. A step is a linear map T on 160 bits. So T^n is (x^n mod its minimal
// polynomial) at T, and any n takes at most 160 steps and sums.

#include <array>
#include <cstdint>

namespace samebits::detail {

inline constexpr int kXorwowBits = 160;
/// A subsequence is 2^67 steps.
inline constexpr int kSubsequencePower = 67;

/// Entry k has the coefficients of x^(2^k), the constant term in the lowest bit.
using XorwowJumps = std::array<std::array<std::uint32_t, kXorwowBits / 32>, kSubsequencePower + 64>;

const XorwowJumps& xorwow_jumps();

}  // namespace samebits::detail
