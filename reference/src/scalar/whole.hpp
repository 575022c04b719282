#pragma once

#include <cstdint>
#include <vector>

#include "samebits/detail/plan.hpp"
#include "samebits/execution.hpp"

namespace samebits::scalar {

/// How many words hold all the values.
inline std::size_t words_for(const detail::WholePlan& plan) {
  return (plan.count * size_of(plan.dtype) + 7) / 8;
}

/// All the values of the stream, packed into words. `execution` is for drawing the sources.
std::vector<std::uint64_t> values_of(const detail::WholePlan& plan, Execution execution);

}  // namespace samebits::scalar
