#include "scalar/stateless.hpp"

#include "scalar/math64.hpp"
#include "scalar/math64_constants.hpp"
#include "scalar/math_constants.hpp"
#include "scalar/sfu.hpp"
#include "scalar/torch.hpp"

namespace samebits::scalar {

float output(const detail::StatelessUniform<float>& uniform, const Block<std::uint32_t>& block,
             unsigned j) {
  const std::uint32_t steps = 1U << uniform.digits;
  return fma(static_cast<float>(block[j] % steps) / static_cast<float>(steps), uniform.range,
             uniform.low);
}

double output(const detail::StatelessUniform<double>& uniform, const Block<std::uint32_t>& block,
              unsigned j) {
  const std::uint64_t draw = std::uint64_t{block[j << 1]} << 32 | block[j << 1 | 1];
  const auto fraction = static_cast<double>(draw % (std::uint64_t{1} << 53)) * 0x1p-53;
  return fma(fraction, uniform.range, uniform.low);
}

float output(const detail::StatelessNormal<float>& normal, const Block<std::uint32_t>& block,
             unsigned j) {
  const float radius = sqrt_rn(-2 * sampler_log(curand_uniform<float>(block, j & 2)));
  const float angle = kTwoPi * curand_uniform<float>(block, j | 1);
  return fma(radius * (j % 2 == 0 ? sfu::cos(angle) : sfu::sin(angle)), normal.std, normal.mean);
}

double output(const detail::StatelessNormal<double>& normal, const Block<std::uint32_t>& block,
              unsigned j) {
  // (2^32·high + low + 1/2) / 2^64, which is rounded once.
  const auto uniform = [](double high, double low) {
    return high * 0x1p-32 + (low + 0.5) * 0x1p-64;
  };
  const double radius = sqrt_rn(-2 * f64::log_of_normal(uniform(block[0], block[1])));
  const auto [sin, cos] = f64::sin_cos(2 * f64::kPi * uniform(block[2], block[3]));
  return fma(radius * (j == 0 ? cos : sin), normal.std, normal.mean);
}

}  // namespace samebits::scalar
