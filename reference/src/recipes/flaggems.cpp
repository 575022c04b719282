// FlagGems' kernels (5.0.2): a program draws BLOCK blocks and stores each of their four words as a
// row. samebits.cauchy, their repair, keeps the transform and takes the words in order.

#include <array>
#include <bit>
#include <cfloat>
#include <utility>

#include "recipes/row.hpp"

namespace samebits {
namespace {

using detail::CounterRule;

// Triton's limit on the elements of a block.
constexpr std::int64_t kMaxBlock = std::int64_t{1} << 20;

// Where FlagGems picks BLOCK by the count, it takes 512 for up to 512 elements and else 1024. So
// few elements lie in the first row of either tile, and the default is right at every count.
constexpr Parameter kBlock{"block",  "the kernel's BLOCK, a power of two", Kind::integer, "1024", 1,
                           kMaxBlock};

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

constexpr std::array kFlagGemsFloats{DType::float32, DType::float16, DType::bfloat16,
                                     DType::float64};

detail::Layout tiles(const Arguments& arguments) {
  const std::uint64_t block = arguments.word("block");
  if (!std::has_single_bit(block)) {
    arguments.reject("block", "a power of two");
  }
  return {CounterRule::low_word, arguments.word("offset"), block, 1, 4};
}

/// Element 4i + j takes word j of the 64-bit counter offset + i.
detail::Layout in_order(const Arguments& arguments) {
  return {CounterRule::carried, arguments.word("offset"), 1, 4, 4};
}

/// A quarter of the count, rounded up to a multiple of 4. That covers in_order(). A partly filled
/// last tile uses more counters, so after tiles() the next call repeats values, as upstream's does.
std::uint64_t reserved(std::uint64_t count) { return (count + 15) / 16 * 4; }

Planned flaggems_plan(const Arguments& arguments, const detail::Transform& transform,
                      const detail::Layout& layout, Distribution distribution) {
  const detail::Piece whole{0, arguments.count, layout};
  return {detail::BlockPlan{
              {arguments.dtype}, arguments.word("seed"), kDefaultRounds, transform, {whole}},
          std::move(distribution), arguments.word("offset") + reserved(arguments.count)};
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
  const detail::FlagGemsCauchy cauchy{{}, arguments.real32("median"), arguments.real32("sigma")};
  if (cauchy.sigma == 0) {
    arguments.reject("sigma", "above 0 once rounded to float32");
  }
  return flaggems_plan(arguments, cauchy, layout(arguments),
                       {"cauchy", {{"median", cauchy.median}, {"sigma", cauchy.sigma}}});
}

constexpr RecipeTraits flaggems_traits(Launch launch, bool dtype_is_of_input = false) {
  return {.system = System::flaggems,
          .launch = launch,
          .includes_upper_bound = false,
          .dtype_is_of_input = dtype_is_of_input,
          .audited = true,
          .max_count = at_most<>,
          .of_matrices = false};
}

// clang-format off
constexpr std::array kFlagGemsRows = std::to_array<RecipeRow>({
    {"flaggems.rand", "FlagGems' rand and rand_like",
     kRandParameters, {}, kFlagGemsFloats, plan_flaggems_rand, flaggems_traits(Launch::block)},
    {"flaggems.uniform", "FlagGems' uniform_",
     kFlagGemsUniform, {}, kFlagGemsFloats, plan_flaggems_uniform, flaggems_traits(Launch::block)},
    {"flaggems.dropout", "the uint8 mask of FlagGems' dropout on an input of the dtype",
     kFlagGemsDropout, {}, kFlagGemsFloats, plan_flaggems_dropout, flaggems_traits(Launch::block, true)},
    {"flaggems.cauchy", "FlagGems' cauchy_",
     kFlagGemsCauchy, {}, kFlagGemsFloats, plan_flaggems_cauchy<tiles>, flaggems_traits(Launch::autotuned_block)},
    {"samebits.cauchy", "flaggems.cauchy with no overlap, no wrap and no block size",
     kUntiledParameters, {}, kFlagGemsFloats, plan_flaggems_cauchy<in_order>, flaggems_traits(Launch::irrelevant)},
});
// clang-format on

}  // namespace

std::span<const RecipeRow> flaggems_rows() { return kFlagGemsRows; }

}  // namespace samebits
