#pragma once

#include "samebits/cuda/device.hpp"
#include "samebits/detail/plan.hpp"

namespace samebits::cuda {

void fill_region(const detail::LanePlan& plan, const detail::Region& region, Stream stream);

}  // namespace samebits::cuda
