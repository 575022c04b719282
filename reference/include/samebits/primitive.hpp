#pragma once

// The functions that recipes are made of, one by one, with the bits that an NVIDIA GPU gives.
//
// The `math.` ones are Triton's as release 3.6 compiles them. Up to 3.5, sqrt_rn and div_rn are
// the `_ftz` ones, which flush subnormals, and from 3.9 on erf is `math.erf_3_9`. The `cuda.` ones
// are CUDA 13.0's own, which PyTorch calls.

#include <cstddef>
#include <string_view>
#include <vector>

#include "samebits/execution.hpp"
#include "samebits/philox.hpp"
#include "samebits/view.hpp"

namespace samebits {

/// One function for one operand type, such as "math.exp" for float32.
struct Primitive {
  std::string_view name;
  DType operand_dtype;
  std::size_t operands;
  DType result_dtype;
  std::size_t results = 1;
};

std::vector<Primitive> primitives();

/// Throws std::invalid_argument for an unknown name, or a type that the function does not take.
const Primitive& primitive_named(std::string_view name, DType operand_dtype);

/// Applies a function element by element. The views are packed and have equal counts. Philox takes
/// the counter's four words and the key's two and gives four; `rounds` is for it alone. A result
/// may be written over an operand of its size. Throws std::invalid_argument if the views do not
/// fit.
void evaluate(std::string_view name, const std::vector<ConstView>& operands,
              const std::vector<View>& results, Execution execution = {},
              int rounds = kDefaultRounds);

}  // namespace samebits
