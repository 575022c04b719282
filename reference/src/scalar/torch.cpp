#include "scalar/torch.hpp"

#include "scalar/math.hpp"
#include "scalar/math64.hpp"
#include "scalar/math64_constants.hpp"
#include "scalar/math_constants.hpp"
#include "scalar/sfu.hpp"

namespace samebits::scalar {

using Words = Block<std::uint32_t>;

template <>
double curand_uniform(const Words& block, unsigned j) {
  const std::uint64_t draw = block[j << 1] ^ std::uint64_t{block[j << 1 | 1]} << 21;
  return fma(static_cast<double>(draw), 0x1p-53, 0x1p-54);
}

// Each rounding is the GPU's: do not reorder, fuse or split any.
float curand_box_muller(const Words& block, unsigned j) {
  // radius = sqrt(-2 ln u), with CUDA's full logf and a correctly rounded root.
  const float radius = sqrt_rn(-2 * log_of_normal(curand_uniform<float>(block, j & 2)));
  // angle = 2π (word + 1/2) / 2^32, for the approximate __sincosf.
  const float angle = fma(static_cast<float>(block[j | 1]), kRadiansPerWord, kRadiansPerWord / 2);
  return radius * (j % 2 == 0 ? sfu::sin : sfu::cos)(angle);
}

float narrowed(float x, DType dtype) {
  if (dtype == DType::float16) {
    return to_float(to_float16(x));
  }
  return dtype == DType::bfloat16 ? to_float(to_bfloat16(x)) : x;
}

float output(const detail::CurandNormal<float>& normal, const Words& block, unsigned j) {
  return fma(curand_box_muller(block, j), normal.std, normal.mean);
}

double output(const detail::CurandNormal<double>& normal, const Words& block, unsigned j) {
  const double radius = sqrt_rn(-2 * f64::log_of_normal(curand_uniform<double>(block, 0)));
  const f64::SinCos angle = f64::sin_cos_pi(2 * curand_uniform<double>(block, 1));
  return fma(radius * (j == 0 ? angle.sin : angle.cos), normal.std, normal.mean);
}

float output(const detail::TorchLogNormal<float>& log_normal, const Words& block, unsigned j) {
  return scalar::exp(output(log_normal.normal, block, j));
}

double output(const detail::TorchLogNormal<double>& log_normal, const Words& block, unsigned j) {
  return f64::exp_of_number(output(log_normal.normal, block, j));
}

float output(const detail::TorchCauchy<float>& cauchy, const Words& block, unsigned j) {
  const float u = min(max(curand_uniform<float>(block, j), kCauchyMargin), 1 - kCauchyMargin);
  const float angle = kPi * (u - 0.5F);
  return fma(sfu::sin(angle) * sfu::rcp(sfu::cos(angle)), cauchy.sigma, cauchy.median);
}

double output(const detail::TorchCauchy<double>& cauchy, const Words& block, unsigned j) {
  const double angle = f64::kPi * (curand_uniform<double>(block, j) - 0.5);
  return fma(f64::tan_of_small(angle), cauchy.sigma, cauchy.median);
}

float sampler_log(float u) { return sfu::lg2(u) * kLn2; }

double sampler_log(double u) { return f64::log_of_normal(u); }

}  // namespace samebits::scalar
