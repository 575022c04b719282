#pragma once

#include <cstdint>
#include <mutex>
#include <optional>

#include "samebits/conformance/detail/backend.hpp"
#include "samebits/cuda/device.hpp"

namespace samebits::conformance {

/// A recipe's whole tensor, which stays on the GPU.
std::shared_ptr<const HeldValues> hold_on_gpu(const Recipe& recipe);

/// Makes a sweep's operands, evaluates them and sums the digest on the GPU. Only the sum comes
/// back. Threads take turns, so the GPU holds one request's arrays however many there are.
class GpuSweeper {
 public:
  std::uint64_t digest(const DigestRequest& request);

 private:
  std::mutex mutex_;
  std::optional<cuda::Buffer> operands_;
  std::optional<cuda::Buffer> answer_;
};

}  // namespace samebits::conformance
