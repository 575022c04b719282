#pragma once

// The CUDA kernels of torch.func._random (2.12 to 2.16). `output(transform, block, j)` is a block's
// j-th value.

#include <cstdint>

#include "samebits/detail/transform.hpp"
#include "samebits/philox.hpp"

namespace samebits::scalar {

/// transformation::uniform_real, fused. Nothing keeps a value from rounding to the upper bound.
float output(const detail::StatelessUniform<float>& uniform, const Block<std::uint32_t>& block,
             unsigned j);
double output(const detail::StatelessUniform<double>& uniform, const Block<std::uint32_t>& block,
              unsigned j);

/// box_muller_float, on the special function unit, scaled with one fma.
float output(const detail::StatelessNormal<float>& normal, const Block<std::uint32_t>& block,
             unsigned j);
/// box_muller_double, which takes a whole block for a pair, scaled with one fma.
double output(const detail::StatelessNormal<double>& normal, const Block<std::uint32_t>& block,
              unsigned j);

}  // namespace samebits::scalar
