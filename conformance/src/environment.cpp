#include "samebits/conformance/detail/environment.hpp"

#include <fmt/chrono.h>
#include <sys/utsname.h>

#include <algorithm>
#include <ctime>
#include <fstream>
#include <thread>

#include "samebits/cuda/detail/properties.hpp"
#include "samebits/version.hpp"

namespace samebits::conformance {
namespace {

/// The rest of the first line of a file that starts with `key`, after its colon.
std::string field_of(const char* path, std::string_view key) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    const std::size_t colon = line.find(':');
    if (line.starts_with(key) && colon != std::string::npos) {
      return line.substr(std::min(line.find_first_not_of(" \t", colon + 1), line.size()));
    }
  }
  return {};
}

}  // namespace

std::optional<reports::GpuInfo> describe_gpu() {
  cuda::GpuProperties gpu;
  try {
    gpu = cuda::current_gpu();
  } catch (const cuda::Error&) {
    return std::nullopt;
  }
  std::string driver = "for CUDA " + gpu.driver_version;
  std::string release;
  if (std::ifstream("/sys/module/nvidia/version") >> release) {
    driver = release + ", " + driver;
  }
  return reports::GpuInfo{
      gpu.name, fmt::format("{}.{}", gpu.compute_capability / 10, gpu.compute_capability % 10),
      gpu.sm_count, driver, gpu.runtime_version};
}

reports::Environment describe_host(Execution execution, std::string command_line) {
  utsname system{};
  ::uname(&system);
  const std::string model = field_of("/proc/cpuinfo", "model name");
  return {std::string(version()),
          std::move(command_line),
          fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr))),
          fmt::format("{} {}", system.sysname, system.machine),
          model.empty() ? system.machine : model,
          std::string(name_of(resolve(execution.target))),
          execution.threads > 0 ? execution.threads : std::thread::hardware_concurrency(),
          SAMEBITS_COMPILER};
}

reports::Environment describe_environment(Execution execution, std::string command_line) {
  reports::Environment environment = describe_host(execution, std::move(command_line));
  environment.gpu = describe_gpu();
  return environment;
}

}  // namespace samebits::conformance
