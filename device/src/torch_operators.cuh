#pragma once

// PyTorch's operators that go on from a variate in the tensor's dtype, on the GPU's own arithmetic
// and with its own NaNs. Each follows the function of PyTorch 2.11 that is named at it.

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "torch.cuh"

namespace samebits::cuda {

/// Arithmetic on a tensor of one dtype, in which every step is rounded and none is fused.
template <typename Real>
struct InDType {
  DType dtype;

  __device__ bool is_16_bit() const { return dtype == DType::float16 || dtype == DType::bfloat16; }

  __device__ Real round(Real x) const {
    if constexpr (kIsFloat<Real>) {
      if (dtype == DType::float16) {
        return __half2float(__float2half_rn(x));
      }
      if (dtype == DType::bfloat16) {
        return __bfloat162float(__float2bfloat16_rn(x));
      }
    }
    return x;
  }

  /// An input's element. A NaN keeps its sign and its leading bits.
  __device__ Real load(double element) const {
    if (kIsFloat<Real> && isnan(element)) {
      const auto bits = static_cast<std::uint64_t>(__double_as_longlong(element));
      return static_cast<Real>(
          __uint_as_float(static_cast<unsigned>(bits >> 63 << 31 | 0x7FC00000 | bits << 12 >> 41)));
    }
    return round(static_cast<Real>(element));
  }

  __device__ float multiply(float a, float b) const { return round(__fmul_rn(a, b)); }
  __device__ float add(float a, float b) const { return round(__fadd_rn(a, b)); }
  __device__ double multiply(double a, double b) const { return __dmul_rn(a, b); }
  __device__ double add(double a, double b) const { return __dadd_rn(a, b); }
};

/// bernoulli_tensor_cuda_kernel.
template <typename Value>
__device__ Value output(const detail::TorchBernoulliTensor<Value>& /*bernoulli*/,
                        const Words32& block, unsigned j, double p) {
  const auto u = curand_uniform<float>(block, j);
  return static_cast<Value>(sizeof(Value) == 8 ? u <= p : u <= __double2float_rn(p));
}

/// normal_out_impl.
template <typename Real, std::size_t kTensors>
__device__ Real output(const detail::TorchNormalTensor<Real, kTensors>& normal,
                       const Words32& block, unsigned j, double mean, double std = 1) {
  const InDType<Real> in{normal.dtype};
  return in.add(in.multiply(in.round(output(normal.variates, block, j)), in.load(std)),
                in.load(mean));
}

/// rrelu_with_noise_cuda_kernel.
template <typename Real>
__device__ Real output(const detail::TorchRrelu<Real>& rrelu, const Words32& block, unsigned j,
                       double element) {
  const InDType<Real> in{rrelu.dtype};
  const Real x = in.load(element);
  const Real u = in.round(curand_uniform<Real>(block, j));
  const Real slope = in.round(static_cast<Real>(__fma_rn(u, rrelu.range, rrelu.lower)));
  if (rrelu.is_noise) {
    return x <= 0 ? slope : 1;
  }
  return x <= 0 ? in.multiply(x, slope) : x;
}

/// fused_dropout_kernel, masked_scale_kernel and _dropout_impl.
template <typename Real, typename Uniform>
__device__ Real output(const detail::TorchDropout<Real, Uniform>& dropout, const Words32& block,
                       unsigned j, double element) {
  const InDType<Real> in{dropout.dtype};
  const Real x = in.load(element);
  if (dropout.rule == detail::DropoutRule::copy) {
    return x;
  }
  if (dropout.rule == detail::DropoutRule::zero) {
    return 0;
  }
  return curand_uniform<Uniform>(block, j) < dropout.variates.p
             ? in.add(in.multiply(x, dropout.factor), dropout.kept_shift)
             : in.add(in.multiply(x, Real{0}), dropout.dropped_shift);
}

/// nn.init.trunc_normal_.
template <typename Real>
__device__ Real output(const detail::TorchTruncNormal<Real>& normal, const Words32& block,
                       unsigned j) {
  const InDType<Real> in{normal.dtype};
  Real x = in.round(output(normal.uniform, block, j));
  if constexpr (kIsFloat<Real>) {
    x = in.round(erfinvf(x));
  } else {
    x = ::erfinv(x);
  }
  x = in.add(in.multiply(x, normal.scale), normal.mean);
  return isnan(x) ? x : ::fmin(::fmax(x, normal.low), normal.high);
}

}  // namespace samebits::cuda
