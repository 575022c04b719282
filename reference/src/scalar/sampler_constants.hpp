#pragma once

// The constants of the Poisson and binomial samplers. The scalar and the vector form share them.

#include <array>

#include "scalar/ieee.hpp"

namespace samebits::scalar {

/// cuRAND multiplies uniforms below the first rate, and rounds a normal above the second.
inline constexpr float kLeastRejectionRate = 64;
inline constexpr float kGreatestRejectionRate = 4000;

/// scale / √(rate - shift) + base
struct RateFit {
  float scale;
  float shift;
  float base;
};

/// cuRAND's fit to the Poisson CDF at x is 1 / (1 + e^t)², where t = slope·(rate - x) - intercept.
inline constexpr RateFit kSlopeFit{float_from(0x3FB75B84), float_from(0x3DFDF8D9),
                                   float_from(0x3984F70F)};
inline constexpr RateFit kInterceptFit{float_from(0x3E5807D3), float_from(0x3FFCA5DC),
                                       float_from(0x3F71280C)};

/// No lesser candidate is ever accepted, at any rate or by any pair of words.
inline constexpr float kLeastCandidate = 8;

/// log Γ(a) = (a - 1/2)·log a - a + kHalfLogTwoPi + P(1/a²)/a. P is approximation 5404 of Hart and
/// others, "Computer Approximations".
inline constexpr std::array kStirlingPolynomial{
    -0.1633436431e-2,     0.83645878922e-3,         -0.5951896861197e-3,
    0.793650576493454e-3, -0.277777777735865004e-2, 0.833333333333331018375e-1};
inline constexpr double kHalfLogTwoPi = 0.918938533204672;

/// The mean from which PyTorch's binomial rejects, rather than adding up geometric gaps.
inline constexpr float kLeastRejectionMean = 10;

/// What Stirling's formula leaves out of log k!, with as many digits as PyTorch has.
inline constexpr std::array kStirlingRemainders{
    0.0810614667953272,  0.0413406959554092, 0.0276779256849983, 0.02079067210376509,
    0.0166446911898211,  0.0138761288230707, 0.0118967099458917, 0.0104112652619720,
    0.00925546218271273, 0.00833056343336287};

}  // namespace samebits::scalar
