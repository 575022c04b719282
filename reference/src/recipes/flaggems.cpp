// FlagGems' element-wise samplers. samebits.cauchy, their repair, keeps the transform and takes the
// words in order.

#include <array>
#include <cfloat>

#include "recipes/flaggems_row.hpp"
#include "recipes/torch_row.hpp"

namespace samebits {
namespace {

using detail::CounterRule;

constexpr std::array kRandParameters{kBlock};

constexpr std::array kFlagGemsUniform = std::to_array<Parameter>({
    {"low", "the lower bound", Kind::real, "0"},
    {"high", "the upper bound, which rounding can reach", Kind::real, "1"},
    kBlock,
});

constexpr std::array kFlagGemsDropout = std::to_array<Parameter>({
    {"p", "the probability of dropping, which gives 0", Kind::probability, "0.5"},
    kBlock,
});

constexpr std::array kFlagGemsCauchy = std::to_array<Parameter>({
    {"median", "the location", Kind::real, "0"},
    {"sigma", "the scale", Kind::positive, "1"},
    kBlock,
});

constexpr auto kUntiledParameters = std::span(kFlagGemsCauchy).first<2>();

constexpr std::array kRandnParameters{kOpenBlock};

constexpr std::array kFlagGemsNormal = std::to_array<Parameter>({
    {"mean", "the mean", Kind::real, "0"},
    {"std", "the standard deviation", Kind::non_negative, "1"},
    kOpenBlock,
});

constexpr std::array kFlagGemsLogNormal = std::to_array<Parameter>({
    {"mean", "the mean of the logarithm", Kind::real, "1"},
    {"std", "the standard deviation of the logarithm", Kind::positive, "2"},
    kOpenBlock,
});

constexpr std::array kFlagGemsRate{
    Parameter{"rate", "the inverse of the mean", Kind::positive, "1"}, kOpenBlock};
constexpr std::array kFlagGemsChance{
    Parameter{"p", "the probability of success", Kind::probability, "0.5"}, kBlock};

constexpr Parameter kFlagGemsHigh{
    "high", "the upper bound, which is excluded", Kind::integer, "", 2, INT64_MAX, "100"};
constexpr std::array kFlagGemsRandint{
    kFlagGemsHigh, Parameter{kBlock.name, kBlock.help, Kind::integer, "128", 1, kMaxBlock}};
constexpr std::array kRandintLikeTypes{DType::int64, DType::int32, DType::float32};
constexpr std::array kFlagGemsRandintLike{kFlagGemsHigh, kBlock};

constexpr std::array kGemsMeans{0.1, -3.0, 1e6, 0.0, 7.7};
constexpr std::array kGemsStds{1.0, 0.02, 0.0, 30.0};
constexpr std::array kGemsMeansAndStds{
    InputRow{{"mean", "each element's mean", Kind::real}, kGemsMeans},
    InputRow{{"std", "each element's standard deviation", Kind::non_negative}, kGemsStds}};
constexpr std::array kGemsSomeChances{0.3, 0.0, 1.0, 0.999, 1e-3};
constexpr std::array kGemsChances{
    InputRow{{"p", "each element's probability of a 1", Kind::real}, kGemsSomeChances}};

// In float64, exponential_ does not compile and bernoulli refuses.
constexpr auto kFlagGemsNarrowFloats = std::span(kFlagGemsFloats).first<3>();
constexpr std::array kFlagGemsWideFloats{DType::float32, DType::float64};
constexpr std::array kRandnTypes{DType::float32, DType::float16,   DType::bfloat16,
                                 DType::float64, DType::complex64, DType::complex128};
constexpr std::array kFlagGemsMasks{DType::float32, DType::float16, DType::bfloat16, DType::float64,
                                    DType::boolean, DType::uint8,   DType::int32,    DType::int64};
constexpr std::array kFlagGemsIntegers{DType::int64, DType::int32, DType::int16, DType::int8,
                                       DType::uint8};

detail::Layout tiles(const Arguments& arguments) {
  return tiles_of(arguments, block_of(arguments));
}

/// randn_kernel's, whose least autotuned BLOCK is 256.
detail::Layout normal_tiles(const Arguments& arguments) {
  return tiles_of(arguments,
                  block_of(arguments, is_flaggems_from(arguments, "5.3.1") == true ? 512 : 0, 256));
}

/// Element 4i + j takes word j of the 64-bit counter offset + i.
detail::Layout in_order(const Arguments& arguments) {
  return {CounterRule::carried, arguments.word("offset"), 1, 4, 4};
}

Planned plan_flaggems_rand(const Arguments& arguments) {
  return flaggems_plan(arguments, detail::TritonUniform<std::uint32_t>{}, tiles(arguments),
                       {"uniform", {{"low", 0.0}, {"high", 1.0}}});
}

Planned plan_flaggems_uniform(const Arguments& arguments) {
  const float low = arguments.real32("low");
  const float high = arguments.real32("high");
  const float range = high - low;
  if (range < 0) {
    arguments.reject("high", "at least low");
  }
  if (range > FLT_MAX) {
    arguments.reject("high", "no further from low than the largest float32");
  }
  return flaggems_plan(arguments, detail::FlagGemsUniform{{}, low, range}, tiles(arguments),
                       {"uniform", {{"low", low}, {"high", high}}});
}

Planned plan_flaggems_dropout(const Arguments& arguments) {
  const double p = arguments.real("p");
  // A uniform can be 0, but at p = 0 everything is kept.
  const detail::FlagGemsMask mask{{}, p == 0 ? -1 : arguments.real32("p")};
  Planned result = flaggems_plan(arguments, mask, tiles(arguments), {"bernoulli", {{"p", 1 - p}}});
  detail::tensor_of(result.plan).dtype = DType::uint8;
  if (p == 0 || p == 1) {  // No kernel runs.
    result.next_offset = arguments.word("offset");
  }
  return result;
}

template <auto layout>
Planned plan_flaggems_cauchy(const Arguments& arguments) {
  require_operator(arguments, "5.3.0");
  const detail::FlagGemsCauchy cauchy{{}, arguments.real32("median"), arguments.real32("sigma")};
  if (cauchy.sigma == 0) {
    arguments.reject("sigma", "above 0 once rounded to float32");
  }
  return flaggems_plan(arguments, cauchy, layout(arguments),
                       {"cauchy", {{"median", cauchy.median}, {"sigma", cauchy.sigma}}});
}

/// A complex one's parts each have a variance of 1, where PyTorch's have 1/2.
Planned plan_flaggems_randn(const Arguments& arguments) {
  if (parts_of(arguments) == 2 && is_flaggems_from(arguments, "5.3.4") == false) {
    arguments.reject("dtype", "real before FlagGems 5.3.4");
  }
  return flaggems_plan(arguments, detail::FlagGemsRandn{}, normal_tiles(arguments),
                       {"normal", {{"mean", 0.0}, {"std", 1.0}}});
}

Planned plan_flaggems_normal(const Arguments& arguments) {
  const float mean = arguments.real32("mean");
  const float std = arguments.real32("std");
  detail::Transform normal = detail::FlagGemsNormal<float>{{}, mean, std, arguments.dtype};
  if (arguments.dtype == DType::float64) {
    normal = detail::FlagGemsNormal<double>{{}, mean, std};
  }
  return flaggems_plan(arguments, normal, normal_tiles(arguments),
                       {"normal", {{"mean", mean}, {"std", std}}});
}

Planned plan_flaggems_normal_tensor(const Arguments& arguments) {
  return flaggems_plan(arguments,
                       arguments.dtype == DType::float64
                           ? detail::Transform(detail::FlagGemsNormalTensor<double>{})
                           : detail::FlagGemsNormalTensor<float>{},
                       normal_tiles(arguments), {"normal", {}});
}

/// From 5.3.3 on it has a kernel of its own, which is autotuned for large tensors.
Planned plan_flaggems_log_normal(const Arguments& arguments) {
  require_operator(arguments, "5.3.1");
  const detail::FlagGemsLogNormal log_normal{{}, arguments.real32("mean"), arguments.real32("std")};
  const detail::Layout layout =
      is_flaggems_from(arguments, "5.3.3") == true
          ? tiles_of(arguments, block_of(arguments, arguments.count <= 65536 ? 256 : 0))
          : normal_tiles(arguments);
  return flaggems_plan(arguments, log_normal, layout,
                       {"log_normal", {{"mean", log_normal.mean}, {"std", log_normal.std}}});
}

/// Its kernel for small 16-bit tensors forgets the program's number, and its other kernel draws
/// each tile twice.
Planned plan_flaggems_exponential(const Arguments& arguments) {
  const double rate = arguments.real("rate");
  if (1 / rate > FLT_MAX) {
    arguments.reject("rate", "such that float32 holds its inverse");
  }
  detail::FlagGemsExponential exponential{{}, static_cast<float>(1 / rate)};
  if (size_of(arguments.dtype) == 2) {
    exponential.least = arguments.dtype == DType::float16 ? 0x1p-11F : 0x1p-8F;
  }
  const bool is_small = size_of(arguments.dtype) == 2 && arguments.count < 65536;
  detail::Layout layout = tiles_of(arguments, block_of(arguments, 0, 64));
  layout.rule = is_small ? CounterRule::one_step : CounterRule::paired_steps;
  Planned planned =
      flaggems_plan(arguments, exponential, layout, {"exponential", {{"rate", rate}}});
  planned.next_offset = offset_after(layout.offset, ceil_div(arguments.count, is_small ? 4 : 8));
  return planned;
}

Planned plan_flaggems_bernoulli(const Arguments& arguments) {
  constexpr auto kFolded = detail::UniformRule::folded;
  const float p = arguments.real32("p");
  return flaggems_plan(arguments,
                       is_integer(arguments.dtype)
                           ? detail::Transform(detail::InductorMask<std::uint32_t>{{}, kFolded, p})
                           : detail::InductorMask<float>{{}, kFolded, p},
                       tiles(arguments), {"bernoulli", {{"p", p}}});
}

Planned plan_flaggems_bernoulli_tensor(const Arguments& arguments) {
  require_operator(arguments, "5.3.1");
  return flaggems_plan(arguments, detail::FlagGemsBernoulliTensor{{}, arguments.dtype},
                       tiles_of(arguments, block_of(arguments, 0, 64)), {"bernoulli", {}});
}

Planned plan_flaggems_geometric(const Arguments& arguments) {
  require_operator(arguments, "5.3.1");
  const float p = arguments.real32("p");
  return flaggems_plan(arguments, detail::FlagGemsGeometric{{}, p}, tiles(arguments),
                       {"geometric", {{"p", p}}});
}

/// One word modulo `high`, so no value reaches 2^32.
Planned plan_flaggems_randint(const Arguments& arguments) {
  require_operator(arguments, "5.3.0");
  const std::uint64_t high = arguments.word("high");
  const detail::TorchRandint<std::uint32_t> randint{
      {}, 0, high > UINT32_MAX ? 0 : detail::low_half(high)};
  return flaggems_plan(arguments, randint, tiles(arguments),
                       {"randint", {{"low", 0}, {"high", high}}});
}

Planned plan_flaggems_randint_like(const Arguments& arguments) {
  require_operator(arguments, "5.3.1");
  const std::int64_t high = arguments.integer("high");
  const auto scale = static_cast<float>(high);
  const detail::Transform randint =
      is_integer(arguments.dtype)
          ? detail::Transform(detail::FlagGemsRandintLike<std::uint32_t>{{}, scale})
          : detail::FlagGemsRandintLike<float>{{}, scale};
  return flaggems_plan(arguments, randint, tiles(arguments),
                       {"randint", {{"low", 0}, {"high", high}}});
}

// clang-format off
constexpr std::array kFlagGemsRows = std::to_array<RecipeRow>({
    {"flaggems.rand", "FlagGems' rand and rand_like",
     kRandParameters, {}, kFlagGemsFloats, plan_flaggems_rand, flaggems_traits(Launch::block)},
    {"flaggems.uniform", "FlagGems' uniform_",
     kFlagGemsUniform, {}, kFlagGemsFloats, plan_flaggems_uniform, flaggems_traits(Launch::block)},
    {"flaggems.dropout", "the uint8 mask of FlagGems' dropout on an input of the dtype",
     kFlagGemsDropout, {}, kFlagGemsFloats, plan_flaggems_dropout, flaggems_traits(Launch::block, true, true)},
    {"flaggems.cauchy", "FlagGems' cauchy_",
     kFlagGemsCauchy, {}, kFlagGemsFloats, plan_flaggems_cauchy<tiles>, flaggems_traits(Launch::autotuned_block)},
    {"flaggems.randn", "FlagGems' randn and randn_like",
     kRandnParameters, {}, kRandnTypes, plan_flaggems_randn, flaggems_traits(Launch::block)},
    {"flaggems.normal", "FlagGems' normal_",
     kFlagGemsNormal, {}, kFlagGemsFloats, plan_flaggems_normal, flaggems_traits(Launch::block)},
    {"flaggems.normal_tensor", "FlagGems' normal, of tensors of means and deviations",
     kRandnParameters, kGemsMeansAndStds, kFlagGemsWideFloats, plan_flaggems_normal_tensor, flaggems_traits(Launch::block, false)},
    {"flaggems.log_normal", "FlagGems' log_normal_",
     kFlagGemsLogNormal, {}, kFlagGemsFloats, plan_flaggems_log_normal, flaggems_traits(Launch::autotuned_block)},
    {"flaggems.exponential", "FlagGems' exponential_",
     kFlagGemsRate, {}, kFlagGemsNarrowFloats, plan_flaggems_exponential, flaggems_traits(Launch::autotuned_block)},
    {"flaggems.bernoulli", "FlagGems' bernoulli_",
     kFlagGemsChance, {}, kFlagGemsMasks, plan_flaggems_bernoulli, flaggems_traits(Launch::block)},
    {"flaggems.bernoulli_tensor", "FlagGems' bernoulli, of a tensor of probabilities",
     kRandnParameters, kGemsChances, kFlagGemsNarrowFloats, plan_flaggems_bernoulli_tensor, flaggems_traits(Launch::autotuned_block, false)},
    {"flaggems.geometric", "FlagGems' geometric and geometric_",
     kFlagGemsChance, {}, kFlagGemsFloats, plan_flaggems_geometric, flaggems_traits(Launch::block)},
    {"flaggems.randint", "FlagGems' randint",
     kFlagGemsRandint, {}, kFlagGemsIntegers, plan_flaggems_randint, flaggems_traits(Launch::block)},
    {"flaggems.randint_like", "FlagGems' randint_like",
     kFlagGemsRandintLike, {}, kRandintLikeTypes, plan_flaggems_randint_like, flaggems_traits(Launch::block)},
    {"samebits.cauchy", "flaggems.cauchy with no overlap, no wrap and no block size",
     kUntiledParameters, {}, kFlagGemsFloats, plan_flaggems_cauchy<in_order>, flaggems_traits(Launch::irrelevant)},
});
// clang-format on

}  // namespace

std::span<const RecipeRow> flaggems_rows() { return kFlagGemsRows; }

}  // namespace samebits
