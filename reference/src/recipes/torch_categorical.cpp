// multinomial and _sample_dirichlet, which work on the rows of a tensor.

#include <algorithm>
#include <array>
#include <bit>
#include <optional>
#include <utility>

#include "recipes/multinomial_row.hpp"
#include "recipes/torch_release.hpp"
#include "recipes/torch_row.hpp"
#include "samebits/detail/gpu_size.hpp"

namespace samebits {
namespace {

DType computed_in(const Arguments& arguments) {
  const DType widened = size_of(arguments.dtype) == 2 ? DType::float32 : arguments.dtype;
  return by_release(arguments, kMultinomialWidens, arguments.dtype, widened);
}

/// Whether topk may be one of the CuTe kernels in torch/_native/ops/topk. That also depends on the
/// GPU's architecture and on what is installed, so this errs towards yes.
bool may_be_cute_topk(const Arguments& arguments, std::uint64_t rows) {
  constexpr int kFewestSms = 16;
  const std::uint64_t k = row_length_of(arguments);
  const DType dtype = computed_in(arguments);
  const bool has_dtype = dtype == DType::float32 || (dtype == DType::bfloat16 && k >= 64);
  const std::optional<Gpu> gpu = chosen_gpu(arguments);
  return has_dtype && std::has_single_bit(k) && k >= 16 && k <= 1024 &&
         arguments.integer("categories") % 4 == 0 &&
         std::cmp_greater_equal(rows, gpu ? gpu->sm_count : kFewestSms) &&
         torch_has(arguments, kCuteTopK);
}

Planned plan_race(const Arguments& arguments, std::uint64_t rows) {
  Parameters parameters =
      passed_on(arguments, {"seed", "offset", "torch", "gpu", "sm-count", "threads-per-sm"});
  parameters["dtype"] = computed_in(arguments);
  const auto height = static_cast<std::int64_t>(rows);
  parameters["shape"] = Dims{height, arguments.integer("categories")};
  if (arguments.integer("column-major") == 1 && rows > 0) {
    parameters["strides"] = Dims{1, height};
  }
  const Recipe exponentials("torch.exponential", parameters);
  return {detail::WholePlan{{DType::int64},
                            arguments.count,
                            row_length_of(arguments),
                            {exponentials},
                            detail::TorchRace{arguments.dtype, may_be_cute_topk(arguments, rows)}},
          {"categorical", {}},
          exponentials.next_offset()};
}

/// get_log_num_threads_x_inner_scan (PyTorch 2.11): each thread of a row sums two weights at a
/// time.
std::uint32_t scan_chunk(const Arguments& arguments, std::uint64_t rows) {
  const auto log2 = [](std::uint64_t n) { return static_cast<int>(std::bit_width(n - 1)); };
  const int twice = 9 + log2(arguments.word("categories")) - log2(rows);
  const int exponent = std::clamp(twice / 2, 4, 9);
  return 2U << by_release(arguments, kSignedScanChunks, twice < 0 ? 9 : exponent, exponent);
}

/// multinomial_with_replacement_kernel_impl (PyTorch 2.11), whatever the GPU's size.
Planned plan_inversion(const Arguments& arguments, std::uint64_t rows) {
  using detail::TorchInversion;
  const std::uint64_t threads = 128 * ceil_div(row_length_of(arguments), 128);
  if (std::min(rows, TorchInversion::kRowsAtOnce) * threads > INT32_MAX) {
    reject("count", "small enough for PyTorch to number its threads in an int", arguments.count);
  }
  const std::uint64_t offset = generator_offset(arguments);
  const TorchInversion inversion{
      arguments.dtype,
      computed_in(arguments),
      arguments.word("seed"),
      offset,
      threads,
      rows > 1 ? scan_chunk(arguments, rows) : 0,
      by_release(arguments, kMultinomialWidens, false, arguments.dtype == DType::float64)};
  return {
      detail::WholePlan{{DType::int64}, arguments.count, row_length_of(arguments), {}, inversion},
      {"categorical", {}},
      offset + 4 * ceil_div(rows, TorchInversion::kRowsAtOnce)};
}

Planned plan_multinomial(const Arguments& arguments) {
  const std::uint64_t samples = row_length_of(arguments);
  const std::uint64_t rows = arguments.count / samples;
  return draws_with_replacement(arguments) ? plan_inversion(arguments, rows)
                                           : plan_race(arguments, rows);
}

/// How many blocks share a row of which each thread of one block would have `load` elements.
std::uint32_t blocks_per_row(const Arguments& arguments, std::uint64_t rows, std::uint64_t load,
                             std::uint64_t threads) {
  const auto on = [&](Gpu gpu) -> std::uint32_t {
    const std::uint64_t resident = gpu.sm_count * (gpu.threads_per_sm / threads);
    if (load < 256 || rows > resident) {
      return 1;
    }
    return static_cast<std::uint32_t>(
        std::clamp(ceil_div(resident, rows), ceil_div(load, 256), ceil_div(load, 16)));
  };
  if (const std::optional<Gpu> gpu = chosen_gpu(arguments)) {
    return on(*gpu);
  }
  const std::uint32_t blocks = on(gpus().front().gpu);
  if (std::ranges::any_of(gpus(), [&](const NamedGpu& each) { return on(each.gpu) != blocks; })) {
    ask_for_gpu("the order in which PyTorch adds up rows this long");
  }
  return blocks;
}

/// setReduceConfig (PyTorch 2.11) for sum(-1) of a fresh tensor.
detail::Reduction reduction_of(const Arguments& arguments) {
  constexpr std::uint64_t kMostThreads = 512;
  const std::uint64_t length = row_length_of(arguments);
  const std::uint64_t rows = std::max<std::uint64_t>(arguments.count / length, 1);
  // Two threads have only one order.
  const bool is_reordered = length < 4 || torch_has(arguments, kSumsByHalves);
  std::uint32_t vector = 1;
  if (length >= (is_reordered ? 128U : 129U)) {
    vector = is_reordered && size_of(arguments.dtype) == 2 ? 8 : 4;
  }
  const std::uint64_t widest = std::bit_floor(length / vector);
  const std::uint64_t height =
      std::min(std::bit_floor(rows), kMostThreads / std::min<std::uint64_t>(widest, 32));
  const auto width = static_cast<std::uint32_t>(std::min(widest, kMostThreads / height));
  if (ceil_div(length, width) < std::min<std::uint64_t>(16 * height, 256)) {
    return {vector, width, 1, 1, is_reordered};
  }
  const std::uint64_t threads = width * height;
  return {vector, width, static_cast<std::uint32_t>(height),
          blocks_per_row(arguments, rows, ceil_div(length, threads), threads), is_reordered};
}

Planned plan_dirichlet(const Arguments& arguments) {
  Parameters parameters = passed_on(arguments, {"seed", "offset", "torch"});
  parameters["shape"] = arguments.shape;
  const Recipe gamma("torch.gamma", parameters);
  return {detail::WholePlan{{arguments.dtype},
                            arguments.count,
                            row_length_of(arguments),
                            {gamma},
                            detail::TorchDirichlet{reduction_of(arguments)}},
          {"dirichlet", {}},
          gamma.next_offset()};
}

/// PyTorch would split the sum of a tensor whose bytes an int cannot count.
std::int64_t largest_unsplit(DType dtype) {
  return INT32_MAX / static_cast<std::int64_t>(size_of(dtype));
}

constexpr std::array kMultinomial = std::to_array<Parameter>({
    kCategories,
    kReplacement,
    {"column-major", "1 if the weights lie on the GPU by columns", Kind::integer, "0", 0, 1},
    kGpu,
    kSmCount,
    kThreadsPerSm,
});

constexpr std::array kSomeAlphas{2.5, 0.5, 1.0, 0.0, 0.02, 0.999, 300.0};
constexpr std::array kAlphas{
    InputRow{{"concentration", "each component's concentration", Kind::non_negative}, kSomeAlphas}};

constexpr RecipeTraits kSamplesOfRows{.system = System::torch,
                                      .launch = Launch::gpu,
                                      .includes_upper_bound = false,
                                      .dtype_is_of_input = true,
                                      .audited = false,
                                      .max_count = at_most<INT32_MAX>,
                                      .of_matrices = false,
                                      .order = Order::of_output,
                                      .dispatches = false};

// clang-format off
constexpr std::array kCategoricalRows = std::to_array<RecipeRow>({
    {"torch.multinomial", "PyTorch's multinomial: int64 samples, from weights of the dtype",
     kMultinomial, kCategoryWeights, kFloats, plan_multinomial, kSamplesOfRows},
    {"torch.dirichlet", "PyTorch's _sample_dirichlet, behind distributions.Dirichlet and Beta",
     kGpuSize, kAlphas, kFloats, plan_dirichlet, unaudited(Launch::gpu, largest_unsplit)},
});
// clang-format on

}  // namespace

std::span<const RecipeRow> torch_categorical_rows() { return kCategoricalRows; }

}  // namespace samebits
