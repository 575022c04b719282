#include "scalar/triton.hpp"

#include "scalar/math.hpp"
#include "scalar/math_constants.hpp"
#include "scalar/sfu.hpp"

namespace samebits::scalar {

using detail::UniformRule;

float centred_uniform(std::uint32_t word) {
  return fma(static_cast<float>(fold_sign(word)), kUniformScale, -0.5F);
}

float uint_to_uniform_float(std::uint64_t word, UniformRule /*rule*/) {
  return static_cast<float>(fold_sign(word)) * kUniformScale64;
}

float box_muller_radius(float u, bool approximate) {
  u = max(u, kLowestUniform);
  return approximate ? sqrt_rn(-2 * (sfu::lg2(u) * kLn2)) : sfu::sqrt(-2 * log_of_normal(u));
}

float box_muller_cos(float u, bool approximate) {
  return (approximate ? sfu::cos : cos_of_small)(u * kTwoPi);
}

float box_muller_sin(float u, bool approximate) {
  return (approximate ? sfu::sin : sin_of_small)(u * kTwoPi);
}

float uniform_to_cauchy(float u, float median, float sigma) {
  const float angle = (min(max(u, kLowestUniform), kHighestUniform) - 0.5F) * kPi;
  return fma(sfu::rcp(cos_of_small(angle)) * sin_of_small(angle), sigma, median);
}

float output(const detail::FlagGemsUniform& uniform, const Block<std::uint32_t>& block,
             unsigned j) {
  return fma(uint_to_uniform_float(block[j]), uniform.range, uniform.low);
}

}  // namespace samebits::scalar
