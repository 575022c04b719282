#pragma once

#include "samebits/cuda/fill.hpp"
#include "samebits/detail/plan.hpp"

namespace samebits::cuda {

void fill_region(const detail::StatePlan& plan, const detail::Region& region, Stream stream);

}  // namespace samebits::cuda
