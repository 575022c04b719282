#pragma once

#include <span>
#include <string_view>

namespace samebits {

/// The size of a GPU. PyTorch launches as many threads as fit at once, so its tensors depend on it.
struct Gpu {
  /// `multi_processor_count` in torch.cuda.get_device_properties().
  int sm_count = 0;
  /// `max_threads_per_multi_processor`, likewise.
  int threads_per_sm = 0;

  friend bool operator==(Gpu, Gpu) = default;
};

struct NamedGpu {
  std::string_view name;
  Gpu gpu;
  /// Where the number of SMs comes from.
  std::string_view source;
  /// The compute capability, such as 86 for 8.6.
  int capability = 0;
};

/// The GPUs that are known by name. The GeForce cards are the desktop ones.
std::span<const NamedGpu> gpus();

/// Ignores case, punctuation and brands, so "rtx4090" and "NVIDIA GeForce RTX 4090" are one card.
/// Throws std::invalid_argument, listing choices, if the name is unknown or fits several sizes.
Gpu gpu_named(std::string_view name);

}  // namespace samebits
