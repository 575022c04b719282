#include <limits>

#include "scalar/samplers.hpp"

namespace samebits::scalar {

/// sample_gamma as gamma_cuda_kernel compiles it (PyTorch 2.11), which is Marsaglia and Tsang's
/// method. Its variates and literals are float32 in every dtype. One ULP can turn a rejection into
/// an acceptance, so do not reorder, fuse or split any step.
template <typename Real>
Real draw(const detail::TorchGamma<Real>& gamma, curand::State& state, double concentration) {
  const Real least = gamma.dtype == DType::float16 ? 0x1p-14F : std::numeric_limits<Real>::min();
  Real alpha = narrowed(static_cast<Real>(concentration), gamma.dtype);
  if (!(alpha > 0)) {
    return least;
  }
  // Gamma(α) = Gamma(α + 1)·U^(1/α)
  Real scale = 1;
  if (alpha < 1) {
    scale = pow(1 - Real{state.uniform()}, 1 / alpha);
    alpha = narrowed(alpha + 1, gamma.dtype);
  }
  const Real d = alpha - 1.0F / 3;
  const Real c = 1 / sqrt_rn(9 * d);
  while (true) {
    const Real x = state.normal();
    const Real y = fma(x, c, Real{1});
    if (y <= 0) {
      continue;
    }
    const Real v = y * y * y;
    const Real u = 1 - Real{state.uniform()};
    const Real square = x * x;
    // The squeeze u < 1 - 0.0331·x⁴, and then the test ln u < x²/2 + d·(1 - v + ln v).
    if (u < fma(square, -0.0331F * square, Real{1}) ||
        log(u) < fma(square, Real{0.5}, d * (1 - v + log(v)))) {
      const Real sample = scale * d * v;
      return sample < least ? least : sample;
    }
  }
}

template float draw(const detail::TorchGamma<float>&, curand::State&, double);
template double draw(const detail::TorchGamma<double>&, curand::State&, double);

}  // namespace samebits::scalar
