// cuRAND's host API (10.4) on Philox4_32_10, in the default ordering, from a fresh generator.

#include <array>

#include "recipes/row.hpp"
#include "scalar/ieee.hpp"

namespace samebits {
namespace {

constexpr std::uint64_t kSubsequences = 65536;

constexpr std::array kCurandNormal = std::to_array<Parameter>({
    {"mean", "the mean", Kind::real, "0"},
    {"std", "the standard deviation; a negative one mirrors the values", Kind::real, "1"},
});

constexpr std::array kCurandWords{DType::uint32};
constexpr std::array kCurandFloats{DType::float32};

/// The offset counts values, so it may fall inside a block.
detail::BlockPlan curand_plan(const detail::Transform& transform, const Arguments& arguments) {
  constexpr std::uint64_t kStepValues = 4 * kSubsequences;
  const std::uint64_t offset = arguments.word("offset");
  const detail::Layout layout{detail::CounterRule::subsequence,
                              offset / kStepValues,
                              kSubsequences,
                              4,
                              4,
                              offset % kStepValues};
  return {{arguments.dtype},
          arguments.word("seed"),
          kDefaultRounds,
          transform,
          {{0, arguments.count, layout}}};
}

Planned plan_curand_bits(const Arguments& arguments) {
  return {curand_plan(detail::Bits<std::uint32_t>{}, arguments), {"bits", {}}};
}

Planned plan_curand_uniform(const Arguments& arguments) {
  return {curand_plan(detail::CurandUniform{}, arguments),
          {"uniform", {{"low", 0.0}, {"high", 1.0}}}};
}

Planned plan_curand_normal(const Arguments& arguments) {
  const detail::CurandNormal<float> normal{{}, arguments.real32("mean"), arguments.real32("std")};
  return {curand_plan(normal, arguments),
          {"normal", {{"mean", normal.mean}, {"std", scalar::abs(normal.std)}}}};
}

constexpr RecipeTraits curand_traits(bool includes_upper_bound) {
  return {.system = System::curand,
          .launch = Launch::irrelevant,
          .includes_upper_bound = includes_upper_bound,
          .dtype_is_of_input = false,
          .audited = true,
          .max_count = at_most<>,
          .of_matrices = false};
}

// clang-format off
constexpr std::array kCurandRows = std::to_array<RecipeRow>({
    {"curand.bits", "cuRAND's curandGenerate",
     {}, {}, kCurandWords, plan_curand_bits, curand_traits(false)},
    {"curand.uniform", "cuRAND's curandGenerateUniform, in (0, 1]",
     {}, {}, kCurandFloats, plan_curand_uniform, curand_traits(true)},
    {"curand.normal", "cuRAND's curandGenerateNormal",
     kCurandNormal, {}, kCurandFloats, plan_curand_normal, curand_traits(false)},
});
// clang-format on

}  // namespace

std::span<const RecipeRow> curand_rows() { return kCurandRows; }

}  // namespace samebits
