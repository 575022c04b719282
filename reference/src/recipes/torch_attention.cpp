// The dropout masks of PyTorch's scaled_dot_product_attention, one for each of its backends.

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "recipes/attention_choice.hpp"
#include "recipes/torch_row.hpp"
#include "samebits/attention.hpp"
#include "samebits/detail/names.hpp"
#include "scalar/float_mode.hpp"
#include "scalar/ieee.hpp"
#include "scalar/torch.hpp"

namespace samebits {
namespace {

/// The math backend computes in float32 what it is given in 16 bits.
constexpr TorchChange kMathWidens{"2.5"};
/// The efficient backend counts the weights before a row of its head in 64 bits. Before, in 32.
constexpr TorchChange kWideRowIndex{"2.13"};
/// The efficient backend counts the weights before a head in 64 bits. Before, in 32.
constexpr TorchChange kWideHeadIndex{"2.14"};

/// What every backend promises, and is audited against.
Distribution kept_weights(const Arguments& arguments) {
  return {"bernoulli", {{"p", 1 - arguments.real("p")}}};
}

/// Where a call leaves the generator if it reserves `words`, as only one that drops does.
std::uint64_t offset_after(const Arguments& arguments, std::uint64_t words) {
  const bool draws = arguments.real("p") > 0 && arguments.count > 0;
  return generator_offset(arguments) + (draws ? (words + 3) / 4 * 4 : 0);
}

/// _scaled_dot_product_attention_math, which calls dropout on the weights.
Planned plan_math_attention(const Arguments& arguments) {
  const std::span<const Parameter> taken = own_parameters(recipe_row("torch.attention_math"));
  Parameters given = arguments.parameters();
  std::erase_if(given, [&](const auto& entry) {
    return entry.first != "seed" && entry.first != "offset" &&
           std::ranges::count(taken, entry.first, &Parameter::name) == 0;
  });
  const bool widens = size_of(arguments.dtype) == 2 && torch_has(arguments, kMathWidens);
  given["dtype"] = widens ? DType::float32 : arguments.dtype;
  given["shape"] = arguments.shape;
  return detail::state_of(Recipe("torch.dropout", given)).planned;
}

/// _efficient_attention_forward: element i takes word i of subsequence 0. Each head finds its first
/// word anew, so a piece ends with the last head before that sum wraps.
Planned plan_efficient_attention(const Arguments& arguments) {
  const auto [heads, queries, keys] = Matrices(arguments.shape);
  const std::uint64_t size = queries * keys;
  constexpr std::uint64_t kNarrowIndices = std::uint64_t{1} << 32;
  const bool wraps = arguments.count > kNarrowIndices && !torch_has(arguments, kWideHeadIndex);
  const std::uint64_t last_index = wraps ? UINT32_MAX : UINT64_MAX;
  if (wraps && size > kNarrowIndices && !torch_has(arguments, kWideRowIndex)) {
    arguments.reject(kTorchVersion.name,
                     "2.13 or later for a head of over 2^32 weights, whose index would wrap at a "
                     "place that depends on the kernel's tiles");
  }
  TorchLayout layout{{}, offset_after(arguments, arguments.count)};
  for (std::uint64_t head = 0; size > 0 && head < heads;) {
    const std::uint64_t index = head * size & last_index;
    const std::uint64_t word = generator_offset(arguments) + index;
    const std::uint64_t room = std::min(last_index - index, UINT64_MAX - word);
    const std::uint64_t run = std::min(heads - head - 1, room / size) + 1;
    layout.pieces.push_back(
        {head * size, run * size, {detail::CounterRule::carried, word / 4, 1, 4, 4, word % 4}});
    head += run;
  }
  return planned(arguments, detail::EfficientAttentionMask{{}, arguments.real32("p")}, DType::uint8,
                 std::move(layout), kept_weights(arguments));
}

Planned tiled(const Arguments& arguments, detail::TileRule rule, std::uint32_t threshold,
              std::uint64_t words) {
  const Matrices matrices(arguments.shape);
  detail::TilePlan plan{{DType::uint8}, arguments.word("seed"), generator_offset(arguments)};
  plan.rule = rule;
  plan.rows = std::max<std::uint64_t>(matrices.queries, 1);
  plan.columns = std::max<std::uint64_t>(matrices.keys, 1);
  plan.threshold = threshold;
  return {plan, kept_weights(arguments), offset_after(arguments, words)};
}

/// The chance of keeping a weight, as flash and cuDNN compute it.
float keep_in_float32(const Arguments& arguments) {
  if (arguments.real32("p") == 1) {
    arguments.reject("p", "below 1 in float32");
  }
  return 1 - arguments.real32("p");
}

/// mha_fwd of FlashAttention 2. It keeps a whole number of 256ths, such as 230 at p = 0.1.
Planned plan_flash_attention(const Arguments& arguments) {
  if (!torch_has(arguments, kFlashAttention2)) {
    arguments.reject(kTorchVersion.name,
                     "2.2 or later, since FlashAttention 1's mask has no recipe");
  }
  const auto threshold = static_cast<std::uint32_t>(255.0 * keep_in_float32(arguments));
  const std::uint64_t threads =
      arguments.real32("p") > 0 ? 32 * Matrices(arguments.shape).heads : 0;
  return tiled(arguments, detail::TileRule::flash, threshold, threads);
}

/// _cudnn_attention_forward on Hopper. cuDNN has other kernels for the other architectures.
Planned plan_cudnn_attention(const Arguments& arguments) {
  constexpr int kHopper = 90;
  if (const std::vector<int> possible = possible_capabilities(arguments);
      arguments.real("p") > 0 && possible != std::vector{kHopper}) {
    if (std::ranges::count(possible, kHopper) > 0) {
      ask_for_capability("the mask of cuDNN's attention");
    }
    throw std::invalid_argument(
        "the mask of cuDNN's attention is known only on GPUs of capability 9.0, such as the H100");
  }
  if (!torch_has(arguments, kKnownCudnn)) {
    arguments.reject(kTorchVersion.name,
                     "2.11 or later, since an earlier cuDNN's mask has no recipe");
  }
  if (!cudnn_takes_probability(arguments)) {
    arguments.reject("p", "a multiple of 1/16 for cuDNN's attention from PyTorch 2.12 on");
  }
  const auto threshold = static_cast<std::uint32_t>(65536.0 * keep_in_float32(arguments));
  return tiled(arguments, detail::TileRule::cudnn, std::min(threshold, 65535U), arguments.count);
}

Planned plan_any_attention(const Arguments& arguments) {
  const std::string_view backend = name_of(chosen_backend(arguments));
  return recipe_row(std::string("torch.attention_").append(backend)).plan(arguments);
}

constexpr Parameter yes_or_no(std::string_view name, std::string_view help) {
  return {name, help, Kind::integer, "0", 0, 1};
}

constexpr Parameter kWeightDropout{"p", "the probability of dropping, which gives 0",
                                   Kind::probability, "0.5"};
constexpr std::array kFusedAttention{kWeightDropout};
constexpr std::array kMathAttention{kWeightDropout, kGpu, kSmCount, kThreadsPerSm};
constexpr std::array kCudnnAttention{kWeightDropout, kGpu, kSmCount, kThreadsPerSm, kCapability};
constexpr std::array kAnyAttention{
    kWeightDropout,
    Parameter{"backend", "attention's enabled backends, of math, efficient, flash and cudnn",
              Kind::text, "auto"},
    Parameter{"head-size", "the last extent of the query and the key", Kind::integer, "", 1,
              INT32_MAX, "64"},
    Parameter{"value-head-size", "the value's last extent, if it is another", Kind::integer, "", 1,
              INT32_MAX},
    Parameter{"key-heads", "the heads of the key and the value, if they are fewer", Kind::integer,
              "", 1, INT32_MAX},
    yes_or_no("enable-gqa", "1 for attention's enable_gqa"),
    yes_or_no("causal", "1 for attention's is_causal"),
    yes_or_no("requires-grad", "1 if the query, the key or the value gets a gradient"),
    Parameter{"mask-rank", "the dimensions of attn_mask, or 0 for none", Kind::integer, "0", 0, 4},
    yes_or_no("mask-requires-grad", "1 if attn_mask requires a gradient"),
    yes_or_no("deterministic", "1 under torch.use_deterministic_algorithms(True)"),
    kGpu,
    kSmCount,
    kThreadsPerSm,
    kCapability};

constexpr std::array kSixteenBits{DType::bfloat16, DType::float16};
constexpr std::array kUpToFloat32{DType::float32, DType::float16, DType::bfloat16};

/// The limit bounds the pieces of an index that wraps.
constexpr RecipeTraits of_attention(Launch launch, bool dispatches = false) {
  return {.system = System::torch,
          .launch = launch,
          .includes_upper_bound = false,
          .dtype_is_of_input = true,
          .audited = !dispatches,
          .max_count = at_most<std::int64_t{1} << 48>,
          .of_matrices = true,
          .order = Order::of_output,
          .dispatches = dispatches};
}

// clang-format off
constexpr std::array kAttentionRows = std::to_array<RecipeRow>({
    {"torch.attention", "the uint8 dropout mask of the attention backend that PyTorch picks",
     kAnyAttention, {}, kFloats, plan_any_attention, of_attention(Launch::gpu, true)},
    {"torch.attention_math", "the uint8 dropout mask of PyTorch's math attention",
     kMathAttention, {}, kFloats, plan_math_attention, of_attention(Launch::gpu)},
    {"torch.attention_efficient", "the uint8 dropout mask of PyTorch's memory-efficient attention",
     kFusedAttention, {}, kUpToFloat32, plan_efficient_attention, of_attention(Launch::irrelevant)},
    {"torch.attention_flash", "the uint8 dropout mask of PyTorch's flash attention",
     kFusedAttention, {}, kSixteenBits, plan_flash_attention, of_attention(Launch::irrelevant)},
    {"torch.attention_cudnn", "the uint8 dropout mask of PyTorch's cuDNN attention on Hopper",
     kCudnnAttention, {}, kSixteenBits, plan_cudnn_attention, of_attention(Launch::irrelevant)},
});
// clang-format on

}  // namespace

std::span<const RecipeRow> torch_attention_rows() { return kAttentionRows; }

std::string_view attention_backend(const Parameters& call) {
  const DefaultFloatMode mode;
  Arguments arguments = arguments_for(kAttentionRows.front(), call);
  if (arguments.has(kTorchVersion.name)) {
    detail::torch_release(arguments.text(kTorchVersion.name));
    return name_of(chosen_backend(arguments));
  }
  arguments.set(kTorchVersion.name, detail::kTorchReleases.back());
  const AttentionBackend newest = chosen_backend(arguments);
  for (const std::string_view release : detail::kTorchReleases) {
    arguments.set(kTorchVersion.name, release);
    try {
      if (chosen_backend(arguments) == newest) {
        continue;
      }
    } catch (const detail::NotInRelease&) {
      continue;
    } catch (const std::invalid_argument&) {  // NOLINT(bugprone-empty-catch): it disagrees.
    }
    throw detail::ParameterError(
        "the backend that PyTorch picks for this attention depends on its release: name one with " +
        detail::Wording("--torch", "torch="));
  }
  return name_of(newest);
}

double attention_scale(std::string_view backend, double p, DType dtype) {
  const DefaultFloatMode mode;
  const AttentionBackend which = attention_backend_named(backend);
  const RecipeRow row = recipe_row(std::string("torch.attention_").append(backend));
  const Arguments arguments = arguments_for(row, {{"count", 0}, {"p", p}, {"dtype", dtype}});
  const float keep = keep_in_float32(arguments);
  switch (which) {
    case AttentionBackend::math:
      return dtype == DType::float64 ? 1 / (1 - p) : 1 / static_cast<float>(1 - p);
    case AttentionBackend::efficient:
      return scalar::narrowed(static_cast<float>(1 / (1.0 - arguments.real32("p"))), dtype);
    default:
      return 1 / keep;
  }
}

}  // namespace samebits
