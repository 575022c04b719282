// select_sdp_backend and the can_use_ functions of sdp_utils.cpp (PyTorch 2.2 to 2.16), for dense
// tensors of one batch size whose last strides are 1. Any others get the math backend.

#include "recipes/attention_choice.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>
#include <string>

#include "recipes/torch_layout.hpp"
#include "samebits/detail/gpu_size.hpp"
#include "samebits/detail/names.hpp"

namespace samebits {
namespace {

struct NamedBackend {
  std::string_view name;
  AttentionBackend backend;
};

constexpr std::array kAttentionBackends = std::to_array<NamedBackend>({
    {"math", AttentionBackend::math},
    {"efficient", AttentionBackend::efficient},
    {"flash", AttentionBackend::flash},
    {"cudnn", AttentionBackend::cudnn},
});

/// Flash trains heads of 232 to 256 on every card, if it drops nothing.
constexpr TorchChange kFlashHeadsOf256{"2.3"};
constexpr TorchChange kEnableGqa{"2.5"};
/// cuDNN comes early in the order, until kCudnnLast.
constexpr TorchChange kCudnnEarly{"2.5"};
constexpr TorchChange kCudnnLast{"2.6"};
/// On Hopper and B200 it comes first again: at first only if nothing is dropped, and then always.
constexpr TorchChange kCudnnFirstWithoutDropout{"2.9"};
constexpr TorchChange kCudnnFirst{"2.10"};
/// cuDNN takes no single query on a B200, until kB200SingleQueryAgain.
constexpr TorchChange kNoB200SingleQuery{"2.14"};
constexpr TorchChange kB200SingleQueryAgain{"2.15"};
constexpr TorchChange kBlackwell{"2.7"};
constexpr TorchChange kCudnnInSixteenths{"2.12"};
constexpr TorchChange kCudnnBatchLimit{"2.13"};
/// One key head is broadcast without enable_gqa, and the efficient backend takes groups.
constexpr TorchChange kWiderGroups{"2.14"};
/// cuDNN's heads of up to 256 on Blackwell too, and in training only in some sizes.
constexpr TorchChange kCudnnHeadsOf256{"2.14"};
/// Tensors of three dimensions count as one batch.
constexpr TorchChange kUnbatched{"2.14"};
constexpr TorchChange kFlashBatchLimit{"2.15"};

/// The most blocks that a grid has in its second or third dimension.
constexpr std::int64_t kMaxGridExtent = 65535;

/// One call on one architecture.
class AttentionCall {
 public:
  AttentionCall(const Arguments& arguments, int capability)
      : arguments_(arguments),
        capability_(capability),
        matrices_(arguments.shape),
        heads_(arguments.shape.size() < 3 ? 1 : arguments.shape.end()[-3]),
        key_heads_(integer_or("key-heads", heads_)),
        size_(arguments.integer("head-size")),
        value_size_(integer_or("value-head-size", size_)) {
    if (is_set("enable-gqa")) {
      require_torch(arguments, kEnableGqa, "attention's enable_gqa");
      if (heads_ % key_heads_ != 0) {
        arguments.reject("key-heads", "a divisor of the heads, " + std::to_string(heads_));
      }
    } else if (key_heads_ != heads_ && key_heads_ != 1) {
      arguments.reject("key-heads", "1 or as many as the heads, unless " +
                                        detail::spelled("enable-gqa") + " is 1");
    }
  }

  /// Empty if none of the `enabled` takes it.
  std::optional<AttentionBackend> choice(const std::set<AttentionBackend>& enabled) const {
    for (const AttentionBackend backend : priority_order()) {
      if (enabled.contains(backend) && takes(backend)) {
        return backend;
      }
    }
    return std::nullopt;
  }

 private:
  std::int64_t integer_or(std::string_view name, std::int64_t otherwise) const {
    return arguments_.has(name) ? arguments_.integer(name) : otherwise;
  }
  bool is_set(std::string_view name) const { return arguments_.integer(name) != 0; }
  bool since(TorchChange change) const { return torch_has(arguments_, change); }
  bool is_2_5() const { return since(kCudnnEarly) && !since(kCudnnLast); }
  bool drops() const { return arguments_.real("p") > 0; }
  bool is_16_bit() const { return size_of(arguments_.dtype) == 2; }
  bool is_hopper_or_b200() const { return capability_ >= 90 && capability_ < 110; }
  bool fits_grid() const { return std::max(arguments_.shape.front(), heads_) <= kMaxGridExtent; }

  bool groups_heads() const {
    return key_heads_ == heads_ || is_set("enable-gqa") || since(kWiderGroups);
  }

  /// Before 2.11 it is the order of any build that puts cuDNN early: 2.5.0 does, and so do those of
  /// 2.9 and 2.10 that bring a later cuDNN than the default wheels.
  std::array<AttentionBackend, 4> priority_order() const {
    using enum AttentionBackend;
    const bool prefers_cudnn = since(kCudnnFirst) || (since(kCudnnFirstWithoutDropout) && !drops());
    if (is_hopper_or_b200() && (is_2_5() || prefers_cudnn)) {
      return {cudnn, flash, efficient, math};
    }
    return is_2_5() ? std::array{flash, cudnn, efficient, math}
                    : std::array{flash, efficient, math, cudnn};
  }

  bool takes(AttentionBackend backend) const {
    if (backend == AttentionBackend::math) {
      return true;
    }
    if (is_16_bit() && !since(kFlashAttention2)) {
      arguments_.reject(kTorchVersion.name,
                        "2.2 or later for the choice of a 16-bit attention's backend");
    }
    const std::size_t rank = arguments_.shape.size();
    const bool has_rank = rank == 4 || (rank == 3 && since(kUnbatched));
    if (!has_rank || matrices_.queries == 0 || matrices_.keys == 0 ||
        (capability_ > 90 && !since(kBlackwell))) {
      return false;
    }
    if (backend == AttentionBackend::efficient) {
      return suits_efficient();
    }
    if (!is_16_bit() || capability_ < 80) {
      return false;
    }
    if (backend == AttentionBackend::flash) {
      return groups_heads() && suits_flash();
    }
    // 2.5.0 gives cuDNN nearly anything, and 2.5.1 nothing.
    return is_2_5() || (groups_heads() && suits_cudnn());
  }

  bool suits_efficient() const {
    const int of_floats = capability_ >= 80 ? 4 : 1;
    const int alignment = is_16_bit() && capability_ >= 70 ? 8 : of_floats;
    return arguments_.dtype != DType::float64 &&
           (arguments_.dtype != DType::bfloat16 || capability_ >= 80) && size_ % alignment == 0 &&
           value_size_ % alignment == 0 && (key_heads_ == heads_ || since(kWiderGroups));
  }

  bool suits_flash() const {
    // The backward pass of a large head needs more shared memory than these cards have.
    const bool is_small_card = (capability_ >= 86 && capability_ <= 89) || capability_ >= 120;
    const bool overflows = is_small_card && is_set("requires-grad") && size_ > 192 &&
                           (size_ <= 224 || drops() || !since(kFlashHeadsOf256));
    return !is_set("mask-rank") && size_ == value_size_ && size_ <= 256 && !overflows &&
           (!is_set("causal") || matrices_.queries == matrices_.keys) &&
           (fits_grid() || !since(kFlashBatchLimit));
  }

  bool suits_cudnn() const {
    const std::int64_t mask_rank = arguments_.integer("mask-rank");
    const bool takes_mask = (mask_rank % 2 == 0 || mask_rank == std::ssize(arguments_.shape)) &&
                            !is_set("mask-requires-grad");
    const bool takes_lengths = matrices_.keys > 1 && (matrices_.queries > 1 || takes_one_query());
    return takes_mask && takes_lengths && cudnn_takes_head_sizes() && !is_set("deterministic") &&
           cudnn_takes_probability(arguments_) && (fits_grid() || !since(kCudnnBatchLimit));
  }

  bool takes_one_query() const {
    const bool is_2_14 = since(kNoB200SingleQuery) && !since(kB200SingleQueryAgain);
    return !drops() && (!is_2_14 || capability_ / 10 != 10);
  }

  bool cudnn_takes_head_sizes() const {
    const std::int64_t larger = std::max(size_, value_size_);
    if (size_ % 8 != 0 || value_size_ % 8 != 0 || larger > (is_hopper_or_b200() ? 256 : 128)) {
      return false;
    }
    if (larger <= 128 || (size_ == 192 && value_size_ == 128)) {
      return true;
    }
    if (since(kCudnnHeadsOf256)) {
      return !is_set("requires-grad") || (size_ == 256 && value_size_ == 256);
    }
    return capability_ == 90;
  }

  const Arguments& arguments_;
  int capability_;
  Matrices matrices_;
  std::int64_t heads_;
  std::int64_t key_heads_;
  std::int64_t size_;
  std::int64_t value_size_;
};

std::set<AttentionBackend> enabled_backends(const Arguments& arguments) {
  const std::string& given = arguments.text("backend");
  const std::string names =
      given == "auto" ? joined(kAttentionBackends, &NamedBackend::name, ",") : given;
  std::set<AttentionBackend> enabled;
  for (std::size_t start = 0; start <= names.size();) {
    const std::size_t end = std::min(names.find(',', start), names.size());
    enabled.insert(attention_backend_named(names.substr(start, end - start)));
    start = end + 1;
  }
  return enabled;
}

std::string capability_text(int capability) {
  return std::to_string(capability / 10).append(".").append(std::to_string(capability % 10));
}

}  // namespace

std::string_view name_of(AttentionBackend backend) {
  return std::ranges::find(kAttentionBackends, backend, &NamedBackend::backend)->name;
}

AttentionBackend attention_backend_named(std::string_view name) {
  return row_named(kAttentionBackends, name, "attention backend").backend;
}

Matrices::Matrices(const Dims& shape) {
  for (const std::int64_t extent : shape) {
    heads *= std::exchange(queries, std::exchange(keys, extent));
  }
}

bool cudnn_takes_probability(const Arguments& arguments) {
  const double sixteenths = 16 * arguments.real("p");
  return sixteenths == static_cast<int>(sixteenths) || !torch_has(arguments, kCudnnInSixteenths);
}

std::vector<int> possible_capabilities(const Arguments& arguments) {
  const std::optional<Gpu> size = chosen_gpu(arguments);
  std::set<int> all;
  std::set<int> possible;
  for (const NamedGpu& row : gpus()) {
    all.insert(row.capability);
    if (row.gpu == size) {
      possible.insert(row.capability);
    }
  }
  if (arguments.has(kGpu.name)) {
    possible = {detail::gpu_row(arguments.text(kGpu.name)).capability};
  } else if (possible.empty() || arguments.has(kCapability.name)) {
    possible = all;
  }
  if (!arguments.has(kCapability.name)) {
    return {possible.begin(), possible.end()};
  }
  const auto given = std::ranges::find(possible, arguments.real(kCapability.name),
                                       [](int capability) { return capability / 10.0; });
  if (given == possible.end()) {
    arguments.reject(kCapability.name, joined(possible, capability_text, " or "));
  }
  return {*given};
}

void ask_for_capability(std::string_view what) {
  throw detail::ParameterError(
      std::string(what) + " depends on the GPU's architecture: name one with " +
      detail::Wording("--gpu, or give --capability", "gpu=, or give capability="));
}

AttentionBackend chosen_backend(const Arguments& arguments) {
  const std::set<AttentionBackend> enabled = enabled_backends(arguments);
  std::set<std::optional<AttentionBackend>> choices;
  std::vector<int> capabilities = possible_capabilities(arguments);
  if (capabilities.front() <= 90 && capabilities.back() > 90 && !torch_has(arguments, kBlackwell)) {
    std::erase_if(capabilities, [](int capability) { return capability > 90; });
  }
  for (const int capability : capabilities) {
    choices.insert(AttentionCall(arguments, capability).choice(enabled));
  }
  if (choices.size() > 1) {
    ask_for_capability("the backend that PyTorch picks for this attention");
  }
  const std::optional<AttentionBackend> choice = *choices.begin();
  if (!choice) {
    arguments.reject("backend", "one that takes this call, as in PyTorch");
  }
  if (choice == AttentionBackend::cudnn && !torch_has(arguments, kKnownCudnn)) {
    throw detail::ParameterError(
        "before PyTorch 2.11, whether cuDNN takes this attention depends on the build: if it does "
        "not, give " +
        detail::Wording("--backend flash,efficient,math", "backend='flash,efficient,math'"));
  }
  return *choice;
}

}  // namespace samebits
