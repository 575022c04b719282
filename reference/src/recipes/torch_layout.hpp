#pragma once

// How PyTorch's kernels spread a tensor over a GPU's threads, and what they reserve for it.

#include <cstdint>
#include <optional>
#include <vector>

#include "recipes/row.hpp"
#include "samebits/gpu.hpp"

namespace samebits {

inline constexpr Parameter kGpu{"gpu", "the GPU, by name", Kind::text};
inline constexpr Parameter kSmCount{
    "sm-count", "the GPU's multiprocessors, in place of gpu", Kind::integer, "", 1, 65536};
inline constexpr Parameter kThreadsPerSm{
    "threads-per-sm", "the threads that each multiprocessor holds", Kind::integer, "", 256, 65536};

inline constexpr Parameter kStorageOffset{
    "storage-offset", "the elements before the input in its storage on the GPU, as in x[1:]",
    Kind::integer, "", 0};

struct TorchLayout {
  std::vector<detail::Piece> pieces;
  std::uint64_t next_offset = 0;
  /// Set where the kernel does not go through the tensor in the order of its memory.
  Dims steps{};
  bool next_offset_needs_gpu = false;
};

inline std::uint64_t ceil_div(std::uint64_t a, std::uint64_t b) { return (a + b - 1) / b; }

/// The GPU that the arguments name or give the size of, if any.
std::optional<Gpu> chosen_gpu(const Arguments& arguments);

/// The offset of PyTorch's generator, in words. It is refused unless it is a multiple of 4.
std::uint64_t generator_offset(const Arguments& arguments);

/// Throws detail::SettingNeeded, saying that `what` depends on the GPU.
[[noreturn]] void ask_for_gpu(std::string_view what);

/// distribution_nullary_kernel (PyTorch 2.11), which is behind uniform_, normal_ and their kin. It
/// takes `outputs` values from each block. An element is `parts` values.
TorchLayout distribution_layout(const Arguments& arguments, std::uint32_t outputs, int parts);

/// fused_dropout_kernel and fused_dropout_kernel_vec (PyTorch 2.11).
TorchLayout dropout_layout(const Arguments& arguments);

/// A call that runs no kernel, for a transform that ignores its words.
TorchLayout idle_layout(const Arguments& arguments);

}  // namespace samebits
