#pragma once

// Which backend of scaled_dot_product_attention takes a call.

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "recipes/row.hpp"
#include "recipes/torch_release.hpp"

namespace samebits {

enum class AttentionBackend : std::uint8_t { math, efficient, flash, cudnn };

std::string_view name_of(AttentionBackend backend);
/// Throws std::invalid_argument, listing the choices, if there is none.
AttentionBackend attention_backend_named(std::string_view name);

/// FlashAttention 2 takes the place of the first, which had other limits and another mask.
inline constexpr TorchChange kFlashAttention2{"2.2"};
/// Every build has a cuDNN whose attention has been measured or read.
inline constexpr TorchChange kKnownCudnn{"2.11"};

/// From PyTorch 2.12 on, cuDNN is given only a probability that is a multiple of 1/16.
bool cudnn_takes_probability(const Arguments& arguments);

inline constexpr Parameter kCapability{.name = "capability",
                                       .help = "the GPU's compute capability, in place of gpu",
                                       .kind = Kind::positive,
                                       .example = "9.0"};

/// The compute capabilities that the GPU may have, such as 86 for 8.6: the one that is given or
/// named, or else those of the listed GPUs of its size, or else those of all.
std::vector<int> possible_capabilities(const Arguments& arguments);

/// Throws, saying that `what` depends on the GPU's capability.
[[noreturn]] void ask_for_capability(std::string_view what);

/// The backend for the arguments of torch.attention.
AttentionBackend chosen_backend(const Arguments& arguments);

/// A call's matrices. The shape's last two extents are the queries and the keys, and the others
/// count the heads of all batches. A missing extent is 1.
struct Matrices {
  explicit Matrices(const Dims& shape);

  std::uint64_t heads = 1;
  std::uint64_t queries = 1;
  std::uint64_t keys = 1;
};

}  // namespace samebits
