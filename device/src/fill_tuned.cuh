#pragma once

#include "destination.cuh"
#include "fill_schedule.hpp"
#include "samebits/cuda/device.hpp"

namespace samebits::cuda {

/// Queues the source's values for packed memory, or returns false if no tuned kernel suits them.
bool fill_tuned(const detail::Transform& transform, const Source& source, const Destination& out,
                Stream stream);

}  // namespace samebits::cuda
