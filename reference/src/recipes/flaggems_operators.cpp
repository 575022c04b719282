// FlagGems' dropouts of a tensor, and its samplers whose values depend on their neighbours.

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "recipes/flaggems_row.hpp"
#include "recipes/multinomial_row.hpp"
#include "recipes/torch_release.hpp"
#include "recipes/torch_row.hpp"
#include "scalar/ieee.hpp"

namespace samebits {
namespace {

/// Whether the release is 5.3.1 or later, which rewrote `what`.
bool is_rewritten(const Arguments& arguments, const std::string& what) {
  const std::optional<bool> is_new = is_flaggems_from(arguments, "5.3.1");
  if (!is_new) {
    throw detail::ParameterError("FlagGems changed " + what + " in 5.3.1: name the release with " +
                                 detail::Wording("--flaggems", "flaggems="));
  }
  return *is_new;
}

template <typename Real>
Planned plan_gems_dropout(const Arguments& arguments, detail::FlagGemsDropout<Real> dropout,
                          const detail::Layout& layout) {
  const double p = arguments.real("p");
  dropout.dtype = arguments.dtype;
  dropout.variates.p = arguments.real32("p");
  if (p > 0 && p < 1) {
    return flaggems_plan(arguments, dropout, layout, {"dropout", {{"p", p}}});
  }
  detail::TorchDropout<Real, float> idle{{}, arguments.dtype, {}};  // No kernel runs.
  idle.rule = p == 0 ? detail::DropoutRule::copy : detail::DropoutRule::zero;
  Planned planned = flaggems_plan(arguments, idle, {}, {"dropout", {{"p", p}}});
  planned.next_offset = arguments.word("offset");
  return planned;
}

template <typename Real>
Planned plan_gems_alpha_dropout(const Arguments& arguments) {
  require_operator(arguments, "5.3.1");
  // SELU's least value.
  constexpr double kSaturation = -1.7580993408473766;
  const double p = arguments.real("p");
  const double factor =
      p < 1 ? 1 / scalar::sqrt_rn((1 - p) * (1 + p * kSaturation * kSaturation)) : 0;
  detail::FlagGemsDropout<Real> dropout;
  dropout.factor = static_cast<float>(factor);
  dropout.shift = static_cast<float>(-factor * p * kSaturation);
  dropout.is_alpha = true;
  dropout.dropped = scalar::fma(dropout.factor, static_cast<float>(kSaturation), dropout.shift);
  return plan_gems_dropout(arguments, dropout, tiles_of(arguments, block_of(arguments)));
}

/// Each channel of each sample has the first word of a counter.
template <typename Real>
Planned plan_gems_feature_dropout(const Arguments& arguments) {
  require_operator(arguments, "5.3.0");
  const Dims& shape = arguments.shape;
  const std::uint64_t channels = shape.size() < 2 ? arguments.count : shape[0] * shape[1];
  detail::Layout layout{detail::CounterRule::low_word, arguments.word("offset"), 1, 1, 1};
  layout.repeat =
      std::max<std::uint64_t>(arguments.count / std::max<std::uint64_t>(channels, 1), 1);
  detail::FlagGemsDropout<Real> dropout;
  const double p = arguments.real("p");
  dropout.factor = p < 1 ? static_cast<float>(1 / (1 - p)) : 0;
  Planned planned = plan_gems_dropout(arguments, dropout, layout);
  planned.next_offset = offset_after(layout.offset, p > 0 && p < 1 ? channels : 0);
  return planned;
}

/// It takes eight counters for each value, and reserves two.
Planned plan_gems_poisson(const Arguments& arguments) {
  if (!is_rewritten(arguments, "poisson")) {
    arguments.reject("flaggems", "5.3.1 or later for poisson");
  }
  const std::uint64_t offset = arguments.word("offset");
  return {detail::WholePlan{{arguments.dtype},
                            arguments.count,
                            arguments.count,
                            {},
                            detail::FlagGemsPoisson{arguments.word("seed"), offset}},
          {"poisson", {}},
          offset_after(offset, 2 * arguments.count)};
}

/// Its keys are PyTorch's own randint, with just enough bits to number the elements.
Planned plan_gems_randperm(const Arguments& arguments) {
  int bits = 8;
  while (arguments.count > std::uint64_t{1} << bits) {
    bits += 8;
  }
  const std::int64_t bound = std::int64_t{1} << (bits - 1);
  Parameters parameters =
      passed_on(arguments, {"seed", "offset", "torch", "gpu", "sm-count", "threads-per-sm"});
  parameters.insert({{"count", arguments.count}, {"low", -bound}, {"high", bound - 1}});
  parameters["dtype"] = DType::int64;
  const Recipe keys("torch.randint", parameters);
  const std::uint64_t offset = *keys.next_offset();
  const detail::FlagGemsRandperm randperm{bits == 24 ? 0xFFFFFF : -1, arguments.word("seed"),
                                          offset};
  return {detail::WholePlan{{arguments.dtype}, arguments.count, arguments.count, {keys}, randperm},
          {"permutation", {{"n", arguments.count}}},
          offset_after(offset, arguments.count > 2048 ? arguments.count : 0)};
}

std::int64_t longest_gems_randperm(DType dtype) {
  return dtype == DType::int16 ? 1 << 15 : 1 << 30;
}

Planned plan_gems_race(const Arguments& arguments, std::uint64_t rows, bool is_new) {
  const std::uint64_t samples = row_length_of(arguments);
  if (!is_new && samples > 1) {
    arguments.reject("flaggems", "5.3.1 or later for several samples without replacement");
  }
  Parameters parameters = passed_on(arguments, {"seed", "offset", "block"});
  parameters["dtype"] = is_new ? DType::float32 : arguments.dtype;
  parameters["count"] = rows * arguments.word("categories");
  const Recipe times("flaggems.exponential", parameters);
  return {detail::WholePlan{{DType::int64},
                            arguments.count,
                            samples,
                            {times},
                            detail::FlagGemsRace{arguments.dtype, is_new}},
          {"categorical", {}},
          times.next_offset()};
}

/// Long rows are shared among the GPU's SMs.
std::uint64_t chunks_in_row(const Arguments& arguments, std::uint64_t rows) {
  const std::uint64_t tiles =
      ceil_div(arguments.word("categories"), detail::FlagGemsInversion::kTile);
  const std::optional<Gpu> gpu = chosen_gpu(arguments);
  if (!gpu && tiles > 1) {
    ask_for_gpu("the order in which FlagGems adds up rows this long");
  }
  return gpu && rows > 0 ? std::min(ceil_div(gpu->sm_count, rows), tiles) : 1;
}

Planned plan_gems_inversion(const Arguments& arguments, std::uint64_t rows, bool is_new) {
  const std::uint64_t chunks = chunks_in_row(arguments, rows);
  if (arguments.dtype == DType::float64) {
    arguments.reject("dtype", "narrower than float64 with replacement, which does not compile");
  }
  if (chunks > 1 && (!is_new || rows > chunks)) {
    arguments.reject(
        "categories",
        is_new ? "at most 2048 for so many rows, since FlagGems then reads outside its sums"
               : "at most 2048 before FlagGems 5.3.1");
  }
  if (rows > 65535) {
    arguments.reject("shape", "of at most 65535 rows with replacement");
  }
  const std::uint64_t offset = arguments.word("offset");
  const std::uint64_t samples = row_length_of(arguments);
  const detail::FlagGemsInversion inversion{
      arguments.dtype, arguments.word("seed"), offset, samples, chunks, !is_new};
  return {
      detail::WholePlan{
          {DType::int64}, arguments.count, chunks > 1 ? arguments.count : samples, {}, inversion},
      {"categorical", {}},
      offset_after(offset, arguments.count)};
}

Planned plan_gems_multinomial(const Arguments& arguments) {
  const bool is_new = is_rewritten(arguments, "multinomial");
  const std::uint64_t rows = arguments.count / row_length_of(arguments);
  return draws_with_replacement(arguments) ? plan_gems_inversion(arguments, rows, is_new)
                                           : plan_gems_race(arguments, rows, is_new);
}

constexpr Parameter kNeededRelease{.name = kFlagGemsVersion.name,
                                   .help = kFlagGemsVersion.help,
                                   .kind = Kind::text,
                                   .example = "5.3.4"};
constexpr Parameter kGemsDropped{"p", "the probability of dropping", Kind::probability, "0.5"};
constexpr std::array kGemsAlphaDropout{kGemsDropped, kBlock};
constexpr std::array kGemsFeatureDropout{kGemsDropped};
constexpr std::array kGemsPoisson{kNeededRelease};
constexpr std::array kGemsRandperm{kGpu, kSmCount, kThreadsPerSm, kTorchVersion};
constexpr std::array kGemsMultinomial{kCategories, kReplacement, kOpenBlock,   kNeededRelease,
                                      kGpu,        kSmCount,     kThreadsPerSm};

constexpr std::array kGemsSomeElements{
    1.5, -0.25, 0.0, 3e4, std::numeric_limits<double>::infinity(), 1e-7, -7.7};
constexpr std::array kGemsElements{
    InputRow{{"x", "the tensor that is dropped from", Kind::any_real}, kGemsSomeElements}};
constexpr std::array kGemsSomeRates{3.5, 0.0, 20.0, 0.01, 50.0, 777.7, 19.0};
constexpr std::array kGemsRates{
    InputRow{{"rate", "each element's mean", Kind::non_negative}, kGemsSomeRates}};
constexpr std::array kGemsIndices{DType::int64, DType::int32, DType::int16};

// clang-format off
constexpr std::array kGemsOperatorRows = std::to_array<RecipeRow>({
    {"flaggems.alpha_dropout", "the output of FlagGems' alpha_dropout",
     kGemsAlphaDropout, kGemsElements, kFlagGemsFloats,
     by_precision<plan_gems_alpha_dropout<float>, plan_gems_alpha_dropout<double>>,
     flaggems_traits(Launch::block, false, false, at_most<INT32_MAX>)},
    {"flaggems.feature_dropout", "the output of FlagGems' feature_dropout, whose channels are dimension 1",
     kGemsFeatureDropout, kGemsElements, kFlagGemsFloats,
     by_precision<plan_gems_feature_dropout<float>, plan_gems_feature_dropout<double>>,
     flaggems_traits(Launch::irrelevant, false, false, at_most<INT32_MAX>)},
    {"flaggems.poisson", "FlagGems' poisson",
     kGemsPoisson, kGemsRates, kFlagGemsFloats, plan_gems_poisson,
     flaggems_traits(Launch::irrelevant, false, false, at_most<INT32_MAX>)},
    {"flaggems.multinomial", "FlagGems' multinomial: int64 samples, from weights of the dtype",
     kGemsMultinomial, kCategoryWeights, kFlagGemsFloats, plan_gems_multinomial,
     flaggems_traits(Launch::autotuned_block, false, true, at_most<INT32_MAX>)},
    {"flaggems.randperm", "FlagGems' randperm",
     kGemsRandperm, {}, kGemsIndices, plan_gems_randperm,
     flaggems_traits(Launch::gpu, false, false, longest_gems_randperm)},
});
// clang-format on

}  // namespace

std::span<const RecipeRow> flaggems_operator_rows() { return kGemsOperatorRows; }

}  // namespace samebits
