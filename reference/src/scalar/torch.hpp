#pragma once

// The transforms of cuRAND and PyTorch. `output(transform, block, j)` is a block's j-th value.

#include <cstdint>
#include <type_traits>

#include "samebits/detail/transform.hpp"
#include "samebits/philox.hpp"
#include "scalar/ieee.hpp"
#include "scalar/math.hpp"
#include "scalar/math64.hpp"
#include "scalar/triton.hpp"

namespace samebits::scalar {

/// 2π / 2^32
inline constexpr float kRadiansPerWord = 0x1.921fb6p-30F;
/// Keeps the float32 tangent finite.
inline constexpr float kCauchyMargin = 0x1p-23F;
/// The step below 1. The exponential takes it for the logarithm of 1, so that it never gives 0.
template <typename Real>
inline constexpr Real kLastStep = sizeof(Real) == 4 ? 0x1p-24 : 0x1p-53;

/// Output `j` of cuRAND's curand_uniform4 or curand_uniform2_double (10.4), in (0, 1]: 1 can occur
/// and 0 cannot.
template <typename Real>
Real curand_uniform(const Block<std::uint32_t>& block, unsigned j);
template <>
inline float curand_uniform(const Block<std::uint32_t>& block, unsigned j) {
  return centred_word(block[j]);
}
template <>
double curand_uniform(const Block<std::uint32_t>& block, unsigned j);

/// Standard normal `j` of a block, as cuRAND's _curand_box_muller (10.4) gives it. The sine comes
/// first, whereas Triton has the cosine first. No value is beyond 6.77.
float curand_box_muller(const Block<std::uint32_t>& block, unsigned j);

/// `x` as a tensor of `dtype` holds it, which is narrower only for the 16-bit floats.
float narrowed(float x, DType dtype);
inline double narrowed(double x, DType /*dtype*/) { return x; }

inline float output(const detail::CurandUniform& /*uniform*/, const Block<std::uint32_t>& block,
                    unsigned j) {
  return curand_uniform<float>(block, j);
}

/// cuRAND's curand_normal4 (10.4), scaled with one fma by PyTorch's transformation::normal (2.11).
float output(const detail::CurandNormal<float>& normal, const Block<std::uint32_t>& block,
             unsigned j);
/// cuRAND's curand_normal2_double (10.4), which takes a whole block for a pair, scaled with one
/// fma.
double output(const detail::CurandNormal<double>& normal, const Block<std::uint32_t>& block,
              unsigned j);
/// transformation::log_normal (PyTorch 2.11): the approximate __expf in float, and exp in double.
float output(const detail::TorchLogNormal<float>& log_normal, const Block<std::uint32_t>& block,
             unsigned j);
double output(const detail::TorchLogNormal<double>& log_normal, const Block<std::uint32_t>& block,
              unsigned j);
/// transformation::cauchy (PyTorch 2.11). In float it clamps the uniform and takes the approximate
/// __tanf, and in double it does neither.
float output(const detail::TorchCauchy<float>& cauchy, const Block<std::uint32_t>& block,
             unsigned j);
double output(const detail::TorchCauchy<double>& cauchy, const Block<std::uint32_t>& block,
              unsigned j);

/// at::log (PyTorch 2.11), which in float is the approximate __logf.
float sampler_log(float u);
double sampler_log(double u);

/// transformation::exponential (PyTorch 2.11). It multiplies by -1/rate: do not make that a
/// division.
template <typename Real>
Real output(const detail::TorchExponential<Real>& exponential, const Block<std::uint32_t>& block,
            unsigned j) {
  const Real u = curand_uniform<Real>(block, j);
  return -1 / exponential.rate * (u >= 1 - kLastStep<Real> ? -kLastStep<Real> : sampler_log(u));
}

/// The uniform that standard_exponential (PyTorch 2.16) starts from: u for the series, else 1 - u.
inline float nearer_end(std::uint32_t word) {
  return curand_uniform<float>({word < detail::TorchFineExponential::kSeriesLimit ? word : ~word},
                               0);
}

/// exponential_kernel (PyTorch 2.16). It multiplies by 1/rate: do not make that a division.
inline float output(const detail::TorchFineExponential& exponential,
                    const Block<std::uint32_t>& block, unsigned j) {
  const float v = nearer_end(block[j]);
  const float standard = block[j] < detail::TorchFineExponential::kSeriesLimit
                             ? v * fma(v, fma(v, 1.0F / 3, 0.5F), 1.0F)
                             : -sampler_log(v);
  return 1 / exponential.rate * max(standard, exponential.least);
}

/// uniform_kernel (PyTorch 2.11), in [low, high): a value that rounds to `high` becomes `low`.
template <typename Real>
Real output(const detail::TorchUniform<Real>& uniform, const Block<std::uint32_t>& block,
            unsigned j) {
  const Real x = fma(curand_uniform<Real>(block, j), uniform.range, uniform.low);
  return uniform.high_from <= x && x <= uniform.high_to ? uniform.low : x;
}

/// transformation::bernoulli (PyTorch 2.11), which is also fused dropout's test. A uniform of 1
/// gives 0 even at p = 1.
template <typename Real, typename Value>
Value output(const detail::TorchBernoulli<Real, Value>& bernoulli,
             const Block<std::uint32_t>& block, unsigned j) {
  return curand_uniform<Real>(block, j) < bernoulli.p ? 1 : 0;
}

/// AttentionKernel::attention_kernel (PyTorch 2.11), the memory-efficient backend.
inline std::uint32_t output(const detail::EfficientAttentionMask& mask,
                            const Block<std::uint32_t>& block, unsigned j) {
  return curand_uniform<float>(block, j) > mask.p ? 1 : 0;
}

/// transformation::geometric (PyTorch 2.11): ceil(ln u / ln(1 - p)). A uniform of 1 gives -0. In
/// float32, 1 - p is rounded first, so up to p = 2^-25 the divisor is 0 and the value is -∞ or NaN.
template <typename Real, typename Value>
Value output(const detail::TorchGeometric<Real, Value>& geometric,
             const Block<std::uint32_t>& block, unsigned j) {
  const Real log = sampler_log(curand_uniform<Real>(block, j));
  if constexpr (std::is_same_v<Real, double>) {
    return ceil(log / f64::log1p_of_negative(-geometric.p));
  } else if constexpr (const float trials = ceil(log / sampler_log(1 - geometric.p));
                       std::is_same_v<Value, float>) {
    return canonical(trials);
  } else {
    // The GPU's conversion saturates. It takes a NaN to 0 in 32 bits, and to the least in 64.
    constexpr Value kLeast = Value{1} << (8 * sizeof(Value) - 1);
    if (is_finite(trials)) {
      return static_cast<Value>(static_cast<std::int32_t>(trials));
    }
    return is_nan(trials) && sizeof(Value) == 4 ? 0 : kLeast;
  }
}

/// transformation::uniform_int_from_to (PyTorch 2.11) on one word, with the remainder's bias.
inline std::uint64_t output(const detail::TorchRandint<std::uint32_t>& randint,
                            const Block<std::uint32_t>& block, unsigned j) {
  return randint.low + (randint.range == 0 ? block[j] : block[j] % randint.range);
}

/// transformation::uniform_int_from_to (PyTorch 2.11) on two words, the first being the high half.
inline std::uint64_t output(const detail::TorchRandint<std::uint64_t>& randint,
                            const Block<std::uint32_t>& block, unsigned j) {
  const std::uint64_t draw = std::uint64_t{block[j << 1]} << 32 | block[j << 1 | 1];
  return randint.low + (draw <= randint.range - 1 ? draw : draw % randint.range);
}

template <typename Draw, typename Real>
Real output(const detail::TorchRandintAsReal<Draw, Real>& randint,
            const Block<std::uint32_t>& block, unsigned j) {
  return static_cast<Real>(static_cast<std::int64_t>(output(randint.integers, block, j)));
}

}  // namespace samebits::scalar
