#pragma once

// PyTorch's decompositions of its samplers, as Inductor (2.11) and Triton (3.6) compile them.
// `output(transform, block, j)` is a block's j-th value.

#include <cstdint>

#include "scalar/triton.hpp"

namespace samebits::scalar {

/// The decompositions of native_dropout and bernoulli.
template <typename Value>
Value output(const detail::InductorMask<Value>& mask, const Block<std::uint32_t>& block,
             unsigned j) {
  const float u = uint_to_uniform_float(block[j], mask.rule);
  const bool is_set = mask.above ? u > mask.bound : u < mask.bound;
  return is_set ? 1 : 0;
}

/// torch._refs.exponential, geometric and cauchy. Nothing guards a uniform of 0 or 1, so a
/// logarithm can be infinite.
template <typename Real>
Real output(const detail::InductorQuantile<Real>& quantile, const Block<std::uint32_t>& block,
            unsigned j);

/// torch._refs.log_normal.
template <typename Real>
Real output(const detail::InductorLogNormal<Real>& log_normal, const Block<std::uint32_t>& block,
            unsigned j);

/// Inductor's randint64, with the remainder's bias. A whole block is also a key of PyTorch's
/// stateless API.
inline std::uint64_t output(const detail::LittleEndianRandint& randint,
                            const Block<std::uint32_t>& block, unsigned j) {
  const std::uint64_t draw = std::uint64_t{block[j << 1 | 1]} << 32 | block[j << 1];
  return randint.low + (randint.range == 0 ? draw : draw % randint.range);
}

}  // namespace samebits::scalar
