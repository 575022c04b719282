#pragma once

// nn.init.trunc_normal_ from PyTorch 2.12 on, whose number of draws depends on what they are.

#include <cstddef>
#include <cstdint>
#include <vector>

#include "samebits/detail/plan.hpp"
#include "samebits/execution.hpp"

namespace samebits::scalar {

/// The stream's values, and then the generator's next offset. Throws std::invalid_argument if
/// hardly any draw is accepted, where PyTorch might never return.
std::vector<std::uint64_t> draw_with_rejections(const detail::TorchRejection& rejection,
                                                const detail::WholePlan& plan, Execution execution);

/// It computes the tensor, on one thread, and the plan keeps that.
std::uint64_t offset_after_rejections(const detail::Plan& plan);

}  // namespace samebits::scalar
