#pragma once

#include <optional>
#include <string>

#include "samebits/execution.hpp"
#include "samebits/reports/report.hpp"

namespace samebits::conformance {

/// Unset if this machine has none that CUDA can use.
std::optional<reports::GpuInfo> describe_gpu();

/// This machine and this build, now, without the GPU, which can take seconds to wake.
reports::Environment describe_host(Execution execution, std::string command_line);

/// The same with the GPU. Neither has any backends yet.
reports::Environment describe_environment(Execution execution, std::string command_line);

}  // namespace samebits::conformance
