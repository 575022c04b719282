#pragma once

// The transforms that cuRAND (10.4) has beside those that PyTorch uses.

#include <cstdint>

#include "samebits/curand.hpp"
#include "scalar/samplers.hpp"
#include "scalar/torch.hpp"

namespace samebits::scalar {

/// cuRAND's uniforms of 53 bits as they are, since none is 2.
inline constexpr detail::TorchUniform<double> kCurandDouble{{}, 0, 1, 2, 2};

inline Block<std::uint32_t> block_from(curand::State& state, unsigned words) {
  Block<std::uint32_t> block{};
  for (unsigned n = 0; n < words; ++n) {
    block[n] = state.word();
  }
  return block;
}

/// curandGenerateLogNormal and curand_log_normal.
inline float output(const detail::CurandLogNormal& log_normal, const Block<std::uint32_t>& block,
                    unsigned j) {
  return accurate_exp(output(log_normal.normal, block, j));
}

/// curand_uniform_double on a Philox state.
inline double output(const detail::CurandShortDouble& /*uniform*/,
                     const Block<std::uint32_t>& block, unsigned j) {
  return (block[j] + 1.0) * 0x1p-32;
}

/// curandGeneratePoisson at a small rate.
inline std::uint32_t output(const detail::CurandAliasPoisson& poisson,
                            const Block<std::uint32_t>& block, unsigned j) {
  const std::vector<detail::AliasColumn>& table = *poisson.table;
  const double u = output(detail::CurandShortDouble{}, block, j);
  // At u = 1, cuRAND reads past its table.
  const detail::AliasColumn& column = table[(block[j] + std::uint64_t{u < 1}) * table.size() >> 32];
  return u < column.limit ? column.own : column.alias;
}

/// curandGeneratePoisson and curand_poisson at a large rate.
template <typename Real>
std::uint32_t output(const detail::CurandNormalPoisson<Real>& poisson,
                     const Block<std::uint32_t>& block, unsigned j) {
  const double z = output(detail::CurandNormal<Real>{}, block, j);
  return static_cast<std::uint32_t>(poisson_from_normal(poisson.rate, z));
}

}  // namespace samebits::scalar
