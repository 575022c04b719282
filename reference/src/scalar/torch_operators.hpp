#pragma once

// PyTorch's operators that go on from a variate in the tensor's dtype, most of them with inputs.
// Each of their steps is a kernel or a statement that rounds to the dtype: do not fuse any two.

#include <cstdint>
#include <type_traits>

#include "scalar/torch.hpp"

namespace samebits::scalar {

/// What the GPU's float64 arithmetic makes of 0·∞ and ∞ - ∞.
inline constexpr std::uint64_t kNan64Bits = 0xFFF8000000000000;
inline constexpr std::uint64_t kQuiet64Bit = std::uint64_t{1} << 51;

/// An input's element as a tensor of `dtype` holds it. A NaN keeps its sign and its leading bits.
template <typename Real>
Real held(double element, DType dtype) {
  const auto x = static_cast<Real>(element);
  return is_nan(x) ? x : narrowed(x, dtype);
}

/// A result that was computed from `x`, with the GPU's NaN in place of the CPU's. In float32 there
/// is only one, and in float64 an operand's is passed on.
inline float with_gpu_nan(float result, float /*x*/) { return canonical(result); }
inline double with_gpu_nan(double result, double x) {
  return is_nan(result) ? double_from(is_nan(x) ? bits_of(x) | kQuiet64Bit : kNan64Bits) : result;
}

/// bernoulli_tensor_cuda_kernel (PyTorch 2.11). Unlike the kernel for one probability it tests with
/// <=, and its uniform is a float32 even where the probability is a float64.
template <typename Value>
Value output(const detail::TorchBernoulliTensor<Value>& bernoulli,
             const Block<std::uint32_t>& block, unsigned j, double p) {
  using Probability = std::conditional_t<std::is_same_v<Value, double>, double, float>;
  return output(bernoulli.variates, block, j) <= static_cast<Probability>(p) ? 1 : 0;
}

/// normal_out_impl (PyTorch 2.11), which is normal_, mul_ and add_.
template <typename Real, std::size_t kTensors>
Real output(const detail::TorchNormalTensor<Real, kTensors>& normal,
            const Block<std::uint32_t>& block, unsigned j, double mean, double std = 1) {
  const Real z = narrowed(output(normal.variates, block, j), normal.dtype);
  const Real shift = held<Real>(mean, normal.dtype);
  return with_gpu_nan(narrowed(z * held<Real>(std, normal.dtype), normal.dtype) + shift, shift);
}

/// rrelu_with_noise_cuda_kernel (PyTorch 2.11). Every element draws, whatever its sign. The uniform
/// is rounded to the dtype before it is scaled, with one fma in double.
template <typename Real>
Real output(const detail::TorchRrelu<Real>& rrelu, const Block<std::uint32_t>& block, unsigned j,
            double element) {
  const Real x = held<Real>(element, rrelu.dtype);
  if (!(x <= 0)) {
    return rrelu.is_noise ? 1 : x;
  }
  const double u = narrowed(output(rrelu.variates, block, j), rrelu.dtype);
  const Real slope = narrowed(static_cast<Real>(fma(u, rrelu.range, rrelu.lower)), rrelu.dtype);
  return rrelu.is_noise ? slope : with_gpu_nan(x * slope, x);
}

/// fused_dropout_kernel, masked_scale_kernel and _dropout_impl (PyTorch 2.11). All multiply a
/// dropped element by 0, so it keeps its sign, and an infinity becomes a NaN.
template <typename Real, typename Uniform>
Real output(const detail::TorchDropout<Real, Uniform>& dropout, const Block<std::uint32_t>& block,
            unsigned j, double element) {
  const Real x = held<Real>(element, dropout.dtype);
  if (dropout.rule != detail::DropoutRule::affine) {
    return dropout.rule == detail::DropoutRule::copy ? x : 0;
  }
  const bool is_kept = output(dropout.variates, block, j) == 1;
  const Real product = narrowed(x * (is_kept ? dropout.factor : 0), dropout.dtype);
  return with_gpu_nan(product + (is_kept ? dropout.kept_shift : dropout.dropped_shift), x);
}

/// nn.init.trunc_normal_ (PyTorch 2.11), which is uniform_, erfinv_, mul_, add_ and clamp_.
template <typename Real>
Real output(const detail::TorchTruncNormal<Real>& normal, const Block<std::uint32_t>& block,
            unsigned j) {
  using f64::erfinv;
  using scalar::erfinv;
  const auto round = [&](Real x) { return narrowed(x, normal.dtype); };
  const Real u = round(output(normal.uniform, block, j));
  const Real x = round(round(round(erfinv(u)) * normal.scale) + normal.mean);
  if (x <= normal.low) {
    return normal.low;
  }
  return x >= normal.high ? normal.high : with_gpu_nan(x, u);
}

}  // namespace samebits::scalar
