#pragma once

#include <string_view>
#include <vector>

#include "samebits/cuda/device.hpp"
#include "samebits/primitive.hpp"

namespace samebits::cuda {

/// Whether CUDA has the function. It has float64's transcendental functions, which the reference
/// has not. Its float32 erf is "math.erf_3_9": "math.erf" comes from an older CUDA library.
bool can_evaluate(std::string_view name, DType operand_dtype);

/// Queues samebits::evaluate on `stream`, done by CUDA's own functions and instructions. The views
/// are device memory, aligned to their elements. Throws std::invalid_argument if they do not fit
/// or CUDA lacks the function.
void evaluate(std::string_view name, const std::vector<ConstView>& operands,
              const std::vector<View>& results, Stream stream = nullptr,
              int rounds = kDefaultRounds);

}  // namespace samebits::cuda
