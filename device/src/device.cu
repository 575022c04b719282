#include "samebits/cuda/device.hpp"

#include <cuda_runtime.h>

#include "check.hpp"
#include "samebits/cuda/detail/properties.hpp"

namespace samebits::cuda {
namespace {

// Built for the same architectures as every other kernel: if it loads, they do.
__global__ void probe_kernel() {}

std::string release_name(int version) {
  return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

class Busy : public Error {
 public:
  using Error::Error;
};

/// Any call may be the one that makes the context, which takes hundreds of megabytes.
void check_start(cudaError_t status, std::string_view call) {
  try {
    check(status, call);
  } catch (const Error& error) {
    if (status == cudaErrorMemoryAllocation || status == cudaErrorDevicesUnavailable) {
      throw Busy(error.what());
    }
    throw;
  }
}

GpuProperties usable_gpu() {
  GpuProperties gpu = current_gpu();
  cudaFuncAttributes attributes{};
  check_start(
      cudaFuncGetAttributes(&attributes, probe_kernel),
      "loading the kernels on " + gpu.name + ", sm_" + std::to_string(gpu.compute_capability));
  return gpu;
}

}  // namespace

GpuProperties current_gpu() {
  int driver = 0;
  check(cudaDriverGetVersion(&driver), "cudaDriverGetVersion");
  if (driver == 0) {
    throw Error("no NVIDIA driver is installed");
  }
  int device = 0;
  check_start(cudaGetDevice(&device), "cudaGetDevice");
  cudaDeviceProp properties{};
  check_start(cudaGetDeviceProperties(&properties, device), "cudaGetDeviceProperties");

  return {.name = properties.name,
          .compute_capability = 10 * properties.major + properties.minor,
          .sm_count = properties.multiProcessorCount,
          .threads_per_sm = properties.maxThreadsPerMultiProcessor,
          .driver_version = release_name(driver),
          .runtime_version = release_name(CUDART_VERSION)};
}

GpuQuery query_gpu() {
  try {
    return {usable_gpu(), {}};
  } catch (const Busy& error) {
    return {std::nullopt, error.what(), true};
  } catch (const Error& error) {
    return {std::nullopt, error.what()};
  }
}

void synchronize(Stream stream) { check(cudaStreamSynchronize(stream), "cudaStreamSynchronize"); }

}  // namespace samebits::cuda
