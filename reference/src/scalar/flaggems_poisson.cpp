// poisson_kernel (FlagGems 5.3.4), as Triton 3.6 compiles it.

#include <algorithm>

#include "fill/inputs.hpp"
#include "fill/parallel.hpp"
#include "scalar/flaggems.hpp"
#include "scalar/rows.hpp"

namespace samebits::scalar {
namespace {

constexpr std::uint64_t kRatesInProgram = 2048;
constexpr float kGreatestInvertedRate = 20;

/// No count is above 2.5 standard deviations and 2 more, for the greatest rate of its program.
float count_by_inversion(float rate, float greatest_rate, float u) {
  const float most = floor(fma(sfu::sqrt(greatest_rate), 2.5F, greatest_rate) + 2);
  float mass = scalar::exp(-rate);
  float count = 0;
  float cdf = mass;
  while (u > cdf && count < most) {
    mass = gpu::fdiv(mass * rate, ++count);
    cdf += mass;
  }
  return count;
}

/// Cornish and Fisher's term is (z² - 1) / 6, so without the 1 the mean is 1/6 too high.
float count_by_normal(float rate, float u1, float u2) {
  const float z = sfu::sqrt(-2 * log_of_normal(max(u1, 1e-10F))) * taylor_turn(u2, false);
  const float count = fma(z * z, 1.0F / 6, fma(z, sfu::sqrt(rate), rate));
  return count > 0 ? floor(count + 0.5F) : 0;
}

}  // namespace

std::vector<float> compute(const detail::FlagGemsPoisson& poisson, const detail::WholePlan& plan,
                           Rows /*rows*/, Execution execution) {
  std::vector<float> values(plan.count);
  const auto run_program = [&](std::uint64_t first) {
    const auto own =
        std::span(values).subspan(first, std::min(kRatesInProgram, plan.count - first));
    read_input(plan.inputs[0], first, own);
    std::ranges::transform(own, own.begin(),
                           [&](float rate) { return narrowed(rate, plan.dtype); });
    const float greatest = min(std::ranges::max(own), kGreatestInvertedRate);
    std::uint64_t counter = poisson.offset + 8 * first;
    for (float& value : own) {
      const auto block =
          flaggems_block(poisson.seed, detail::low_half(counter), detail::high_half(counter));
      const float u = uint_to_uniform_float(block[0]);
      value = value <= kGreatestInvertedRate
                  ? count_by_inversion(value, greatest, u)
                  : count_by_normal(value, u, uint_to_uniform_float(block[1]));
      counter += 8;
    }
  };
  share_out((plan.count - 1) / kRatesInProgram + 1, 4, execution.threads,
            [&](std::uint64_t first, std::uint64_t last) {
              for (; first < last; ++first) {
                run_program(first * kRatesInProgram);
              }
            });
  return values;
}

}  // namespace samebits::scalar
