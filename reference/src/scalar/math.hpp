#pragma once

// The float32 maths functions of CUDA's libdevice, as Triton 3.6 and PyTorch 2.11 link it. Each
// rounding is the GPU's: do not reorder, fuse or split any.

#include <array>
#include <cstddef>

#include "scalar/ieee.hpp"

namespace samebits::scalar {

/// Horner's rule, each step fused.
template <typename Float, std::size_t kTerms>
Float polynomial(const std::array<Float, kTerms>& coefficients, Float x) {
  Float sum = coefficients[0];
  for (std::size_t term = 1; term < kTerms; ++term) {
    sum = fma(sum, x, coefficients[term]);
  }
  return sum;
}

/// logf of a positive, normal, finite x.
float log_of_normal(float x);

/// sinf and cosf for abs(x) < kTrigLimit.
float sin_of_small(float x);
float cos_of_small(float x);
/// tanf for abs(x) < kTrigLimit, of 0 or a normal number.
float tan_of_small(float x);

/// A subnormal becomes a zero of its sign.
constexpr float flush(float x) {
  return (bits_of(x) & kInfinityBits) == 0 ? float_from(bits_of(x) & kSignBit) : x;
}

/// Any NaN becomes the GPU's. CPUs differ in the NaNs that they make and pass on.
constexpr float canonical(float x) { return is_nan(x) ? float_from(kNanBits) : x; }

/// libdevice's functions on every input, as Triton 3.6 compiles them. It links CUDA's
/// library in flush-to-zero mode, which the logarithms get round by scaling.
float log(float x);
float log2(float x);
float sin(float x);
float cos(float x);
float erf(float x);
/// The newer library of Triton 3.9 has another polynomial from kErfLimit on.
float erf_3_9(float x);
/// Not expf but ex2.approx of x·log2(e). Its results can be subnormal.
float exp(float x);

/// CUDA 13.0's expf, log1pf, powf and erfinvf on every input, as PyTorch links them. They keep
/// subnormals.
float accurate_exp(float x);
float log1p(float x);
float pow(float x, float y);
float erfinv(float x);

}  // namespace samebits::scalar
