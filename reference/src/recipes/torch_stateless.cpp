// torch.func._random, whose key is the seed and the offset. Its kernels are the same in every
// release that has them, and on every GPU.

#include <array>
#include <bit>
#include <string>
#include <utility>

#include "recipes/torch_release.hpp"
#include "recipes/torch_row.hpp"
#include "scalar/torch.hpp"

namespace samebits {
namespace {

/// The blocks from the key's offset on, each of which fills 16 bytes of 64-bit elements or else
/// four elements.
Planned from_key(const Arguments& arguments, const detail::Transform& transform,
                 Distribution distribution) {
  require_torch(arguments, kStatelessApi, "torch.func._random");
  const std::uint32_t outputs = size_of(arguments.dtype) == 8 ? 2 : 4;
  const detail::Layout layout{detail::CounterRule::carried, arguments.word("offset"), 1, outputs,
                              outputs};
  return {detail::BlockPlan{{arguments.dtype},
                            arguments.word("seed"),
                            kDefaultRounds,
                            transform,
                            {{0, arguments.count, layout}}},
          std::move(distribution)};
}

template <typename Real>
Planned plan_keyed_uniform(const Arguments& arguments) {
  const Real low = scalar::narrowed(real<Real>(arguments, "low"), arguments.dtype);
  const Real high = scalar::narrowed(real<Real>(arguments, "high"), arguments.dtype);
  const Real range = scalar::narrowed(high - low, arguments.dtype);
  if (!scalar::is_finite(range)) {
    arguments.reject("high", "such that it, low and their difference are within the range of " +
                                 std::string(name_of(arguments.dtype)));
  }
  const int digits = digits_of(arguments.dtype);
  return from_key(arguments, detail::StatelessUniform<Real>{{}, digits, low, range},
                  {"uniform", {{"low", low}, {"high", high}}});
}

template <typename Real>
Planned plan_keyed_normal(const Arguments& arguments) {
  const detail::StatelessNormal<Real> normal{
      {}, real<Real>(arguments, "mean"), real<Real>(arguments, "std")};
  return from_key(arguments, normal, {"normal", {{"mean", normal.mean}, {"std", normal.std}}});
}

/// Whether a parameter of Kind::word is below `bound`, as it was written.
bool is_below(const Arguments& arguments, std::string_view name, auto bound) {
  const auto* large = std::get_if<std::uint64_t>(&arguments.value(name).variant());
  return large != nullptr ? std::cmp_less(*large, bound)
                          : std::cmp_less(arguments.integer(name), bound);
}

/// The values from low on that may be drawn, or 0 for 2^64.
std::uint64_t keyed_range(const Arguments& arguments) {
  const std::string dtype(name_of(arguments.dtype));
  const bool is_signed = !dtype.starts_with('u');
  const std::uint64_t max = UINT64_MAX >> (64 - 8 * size_of(arguments.dtype) + (is_signed ? 1 : 0));
  const std::int64_t min = is_signed ? -static_cast<std::int64_t>(max) - 1 : 0;
  const std::uint64_t low = arguments.word("low");
  if (is_below(arguments, "low", min) || (!is_below(arguments, "low", 0) && low > max)) {
    arguments.reject("low", "within the range of " + dtype);
  }
  if (!arguments.has("high")) {
    return max - low + 1;
  }
  const std::uint64_t range = arguments.word("high") - low;
  if (is_below(arguments, "high", min) || range - 1 > max - low ||
      (range == 0 && is_below(arguments, "high", 1))) {
    arguments.reject("high", "above low, and at most 1 above the largest " + dtype);
  }
  return range;
}

Planned plan_keyed_randint(const Arguments& arguments) {
  require_torch(arguments, kStatelessIntegers, "randint of torch.func._random");
  const std::uint64_t low = arguments.word("low");
  std::uint64_t range = keyed_range(arguments);
  const std::uint64_t all = (UINT64_MAX >> (64 - 8 * size_of(arguments.dtype))) + 1;
  // The dtype's whole range is the draw's low bytes, with nothing added.
  const std::uint64_t start = range == all ? 0 : low;
  const Distribution law{"randint", {}};
  if (size_of(arguments.dtype) == 8) {
    return from_key(arguments, detail::TorchRandint<std::uint64_t>{{}, start, range}, law);
  }
  if (range >= 1U << 28 && !std::has_single_bit(range)) {
    arguments.reject("dtype", "int64 or uint64 for a range of 2^28 or more that is no power of 2");
  }
  return from_key(arguments,
                  detail::TorchRandint<std::uint32_t>{{}, start, static_cast<std::uint32_t>(range)},
                  law);
}

Planned plan_key_split(const Arguments& arguments) {
  return from_key(arguments, detail::LittleEndianRandint{}, {"bits", {}});
}

constexpr std::array kKeyedUniform{Parameter{"low", "the lower bound", Kind::real, "0"},
                                   Parameter{"high", "the upper bound", Kind::real, "1"},
                                   kTorchVersion};
constexpr std::array kKeyedNormal{
    Parameter{"mean", "the mean", Kind::real, "0"},
    Parameter{"std", "the standard deviation", Kind::non_negative, "1"}, kTorchVersion};
constexpr std::array kKeyedRandint{
    Parameter{"low", "the least value", Kind::word, "0"},
    Parameter{"high", "1 above the greatest value, which is otherwise the dtype's", Kind::word},
    kTorchVersion};
constexpr std::array kKeyedSplit{kTorchVersion};

constexpr std::array kKeyedIntegers{DType::int32,  DType::int64,  DType::int16,  DType::int8,
                                    DType::uint64, DType::uint32, DType::uint16, DType::uint8};
constexpr std::array kKeyWords{DType::uint64};

constexpr RecipeTraits kKeyed{.system = System::torch_key,
                              .launch = Launch::irrelevant,
                              .includes_upper_bound = false,
                              .dtype_is_of_input = false,
                              .audited = false,
                              .max_count = at_most<>,
                              .of_matrices = false,
                              .order = Order::of_output,
                              .dispatches = false};

// clang-format off
constexpr std::array kStatelessRows = std::to_array<RecipeRow>({
    {"torch.func.split", "split and fold_in of torch.func._random: a seed and an offset for each key",
     kKeyedSplit, {}, kKeyWords, plan_key_split, kKeyed},
    {"torch.func.uniform", "uniform of torch.func._random", kKeyedUniform, {}, kFloats,
     by_precision<plan_keyed_uniform<float>, plan_keyed_uniform<double>>, kKeyed},
    {"torch.func.normal", "normal of torch.func._random", kKeyedNormal, {}, kFloats,
     by_precision<plan_keyed_normal<float>, plan_keyed_normal<double>>, kKeyed},
    {"torch.func.randint", "randint and bits of torch.func._random", kKeyedRandint, {},
     kKeyedIntegers, plan_keyed_randint, kKeyed},
});
// clang-format on

}  // namespace

std::span<const RecipeRow> torch_stateless_rows() { return kStatelessRows; }

}  // namespace samebits
