#pragma once

// Triton's maths functions, as the CUDA functions and instructions that it compiles them to.

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cstdint>

namespace samebits::cuda::math {

/// Triton links CUDA's library in flush-to-zero mode. For sin, cos and erf that changes only what
/// a subnormal operand means, so they are given an operand that the GPU has flushed.
__device__ inline float flush(float x) {
  asm("mul.rn.ftz.f32 %0, %0, 0f3F800000;" : "+f"(x));
  return x;
}

__device__ inline float sin(float x) { return sinf(flush(x)); }
__device__ inline float cos(float x) { return cosf(flush(x)); }
__device__ inline float erf(float x) { return erff(flush(x)); }
__device__ inline float exp(float x) { return __expf(x); }
__device__ inline float log(float x) { return logf(x); }
__device__ inline float log2(float x) { return log2f(x); }
__device__ inline float sqrt_rn(float x) { return __fsqrt_rn(x); }
__device__ inline float div_rn(float a, float b) { return __fdiv_rn(a, b); }
__device__ inline float fma(float a, float b, float c) { return __fmaf_rn(a, b, c); }

// CUDA's own, which keep subnormals.
__device__ inline float accurate_exp(float x) { return expf(x); }
__device__ inline float log1p(float x) { return log1pf(x); }
__device__ inline float pow(float x, float y) { return powf(x, y); }
__device__ inline float erfinv(float x) { return erfinvf(x); }

__device__ inline float sqrt_rn_ftz(float x) {
  asm("sqrt.rn.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}

__device__ inline float div_rn_ftz(float a, float b) {
  asm("div.rn.ftz.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
  return a;
}

__device__ inline float fdiv(float a, float b) {
  asm("div.full.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
  return a;
}

__device__ inline float floor(float x) {
  asm("cvt.rmi.ftz.f32.f32 %0, %0;" : "+f"(x));
  return x;
}

__device__ inline float ceil(float x) {
  asm("cvt.rpi.ftz.f32.f32 %0, %0;" : "+f"(x));
  return x;
}

__device__ inline double sin(double x) { return ::sin(x); }
__device__ inline double cos(double x) { return ::cos(x); }
__device__ inline double erf(double x) { return ::erf(x); }
__device__ inline double exp(double x) { return ::exp(x); }
__device__ inline double exp2(double x) { return ::exp2(x); }
__device__ inline double log(double x) { return ::log(x); }
__device__ inline double log2(double x) { return ::log2(x); }
__device__ inline double rsqrt(double x) { return ::rsqrt(x); }
__device__ inline double sqrt_rn(double x) { return __dsqrt_rn(x); }
__device__ inline double fdiv(double a, double b) { return __ddiv_rn(a, b); }
__device__ inline double floor(double x) { return ::floor(x); }
__device__ inline double ceil(double x) { return ::ceil(x); }

/// Given several NaNs, DFMA passes on the second factor's, then the addend's, and the assembler may
/// swap the factors. Where that could matter, both are the one that wins in Triton's order.
__device__ inline double fma(double a, double b, double c) {
  if (isnan(b)) {
    a = b;
  } else if (isnan(a) && isnan(c)) {
    a = b = c;
  }
  return __fma_rn(a, b, c);
}

__device__ inline __half to_half(float x) { return __float2half_rn(x); }
__device__ inline __nv_bfloat16 to_bfloat(float x) { return __float2bfloat16_rn(x); }

__device__ inline __half fdiv(__half a, __half b) {
  return to_half(fdiv(__half2float(a), __half2float(b)));
}

__device__ inline __nv_bfloat16 fdiv(__nv_bfloat16 a, __nv_bfloat16 b) {
  return to_bfloat(fdiv(__bfloat162float(a), __bfloat162float(b)));
}

__device__ inline __half fma(__half a, __half b, __half c) { return __hfma(a, b, c); }

__device__ inline __nv_bfloat16 fma(__nv_bfloat16 a, __nv_bfloat16 b, __nv_bfloat16 c) {
#if __CUDA_ARCH__ >= 800
  return __hfma(a, b, c);
#else
  // Older cards lack the instruction. An inexact float32 is made odd, lest it pass for a tie.
  const float x = __bfloat162float(a);
  const float y = __bfloat162float(b);
  const float z = __bfloat162float(c);
  const unsigned inexact = __fmaf_rd(x, y, z) != __fmaf_ru(x, y, z) ? 1 : 0;
  return to_bfloat(__uint_as_float(__float_as_uint(__fmaf_rz(x, y, z)) | inexact));
#endif
}

__device__ inline float zero_minus(float x) { return __fsub_rn(0, x); }
__device__ inline double zero_minus(double x) { return __dsub_rn(0, x); }
__device__ inline __half zero_minus(__half x) { return __hsub(to_half(0), x); }

__device__ inline __nv_bfloat16 zero_minus(__nv_bfloat16 x) {
#if __CUDA_ARCH__ >= 800
  return __hsub(to_bfloat(0), x);
#else
  return to_bfloat(zero_minus(__bfloat162float(x)));
#endif
}

// The functions below take the bits of signed integers and of floats as unsigned integers.

template <typename Bits>
inline constexpr int kSignPlace = 8 * sizeof(Bits) - 1;

template <typename Bits>
__device__ Bits integer_neg(Bits x) {
  return static_cast<Bits>(~x + 1);
}

template <typename Bits>
__device__ Bits signed_abs(Bits x) {
  return x >> kSignPlace<Bits> != 0 ? integer_neg(x) : x;
}

template <typename Bits>
__device__ Bits unsigned_abs(Bits x) {
  return x;
}

template <typename Bits>
__device__ Bits float_abs(Bits x) {
  return static_cast<Bits>(x & ~(Bits{1} << kSignPlace<Bits>));
}

template <typename Bits>
__device__ Bits float_neg(Bits x) {
  return static_cast<Bits>(x ^ Bits{1} << kSignPlace<Bits>);
}

__device__ inline std::uint32_t umulhi(std::uint32_t a, std::uint32_t b) { return __umulhi(a, b); }
__device__ inline std::uint64_t umulhi(std::uint64_t a, std::uint64_t b) {
  return __umul64hi(a, b);
}

}  // namespace samebits::cuda::math
