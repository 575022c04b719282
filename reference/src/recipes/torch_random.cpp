// PyTorch's random_ and randint: the bounds that each form ends up with, and the size of its draws.

#include <algorithm>
#include <array>
#include <bit>
#include <string>

#include "recipes/torch_release.hpp"
#include "recipes/torch_row.hpp"
#include "scalar/torch.hpp"

namespace samebits {
namespace {

/// The integers from `low` to `last`.
struct IntegerRange {
  std::int64_t low;
  std::int64_t last;
};

/// Those that the bounds of a call may take in.
IntegerRange allowed_in(DType dtype) {
  if (!is_integer(dtype)) {
    return dtype == DType::float16 ? IntegerRange{-65504, 65504}
                                   : IntegerRange{INT64_MIN, INT64_MAX};
  }
  const std::int64_t last = INT64_MAX >> (63 - digits_of(dtype));
  return {name_of(dtype).starts_with("int") ? -last - 1 : 0, last};
}

/// The last value of a call with no upper bound. A float holds every integer up to it.
std::int64_t default_last(DType dtype) {
  return is_integer(dtype) ? allowed_in(dtype).last : std::int64_t{1} << digits_of(dtype);
}

/// update_from and update_to (PyTorch 2.11). If the integer next to `bound`, on its `inward` side,
/// would round out of the range, the bound becomes the float one step further in than that.
std::int64_t pulled_in(std::int64_t bound, int inward, DType dtype) {
  if (is_integer(dtype)) {
    return bound;
  }
  const std::int64_t next = bound + inward;
  const double nearest = dtype == DType::float64
                             ? static_cast<double>(next)
                             : scalar::narrowed(static_cast<float>(next), dtype);
  // Out of range, x86's conversion gives the least integer.
  const auto rounded =
      nearest >= -0x1p63 && nearest < 0x1p63 ? static_cast<std::int64_t>(nearest) : INT64_MIN;
  if (inward > 0 ? rounded >= bound : rounded < bound) {
    return bound;
  }
  const auto length = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(std::abs(next))));
  const auto step = static_cast<std::uint64_t>(std::int64_t{inward} << (length - digits_of(dtype)));
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(rounded) + step);
}

/// random_from_to_impl (PyTorch 2.11). Without `high` the range goes up to default_last().
IntegerRange range_asked(const Arguments& arguments, bool has_high) {
  const DType dtype = arguments.dtype;
  const std::string name(name_of(dtype));
  std::int64_t low = arguments.has("low") ? arguments.integer("low") : 0;
  std::int64_t last = default_last(dtype);
  if (has_high) {
    std::int64_t high = arguments.integer("high");
    if (high <= low) {
      arguments.reject("high", "above low");
    }
    low = pulled_in(low, 1, dtype);
    high = pulled_in(high, -1, dtype);
    if (high <= low) {
      arguments.reject("high", "above low, once both are rounded to " + name);
    }
    last = high - 1;
  } else {
    const std::int64_t most = is_integer(dtype) ? last : last - 1;
    if (low > most) {
      arguments.reject("low", "at most " + std::to_string(most) + " in " + name);
    }
    low = pulled_in(low, 1, dtype);
  }
  if (low < allowed_in(dtype).low) {
    arguments.reject("low", "within the range of " + name);
  }
  if (last > allowed_in(dtype).last) {
    arguments.reject("high", "at most 1 above the largest " + name);
  }
  return {low, last};
}

/// Whether the kernels that tell by the dtype give it draws of two words.
bool holds_wide_integers(DType dtype) {
  return dtype == DType::int64 || (!is_integer(dtype) && dtype != DType::float16);
}

template <typename Draw>
Planned integers_from(const Arguments& arguments, IntegerRange range) {
  const auto low = static_cast<std::uint64_t>(range.low);
  const std::uint64_t reach = static_cast<std::uint64_t>(range.last) - low;
  // A range that is larger than any draw leaves each as it is.
  const auto modulus = static_cast<Draw>(std::min<std::uint64_t>(reach, ~Draw{0}) + 1);
  const detail::TorchRandint<Draw> integers{{}, low, modulus};
  detail::Transform transform = integers;
  if (arguments.dtype == DType::float64) {
    transform = detail::TorchRandintAsReal<Draw, double>{{}, integers};
  } else if (!is_integer(arguments.dtype)) {
    transform = detail::TorchRandintAsReal<Draw, float>{{}, integers};
  }
  Distribution law{"randint", {{"low", range.low}, {"high", std::uint64_t{1} << 63}}};
  if (range.last < INT64_MAX) {
    law.parameters["high"] = range.last + 1;
  }
  return sampled<Draw>(arguments, transform, std::move(law));
}

/// random_from_to_kernel (PyTorch 2.11). It takes two words where the bias of one would be more
/// than PyTorch accepts.
Planned plan_bounded(const Arguments& arguments, bool has_high) {
  const IntegerRange range = range_asked(arguments, has_high);
  const std::uint64_t reach =
      static_cast<std::uint64_t>(range.last) - static_cast<std::uint64_t>(range.low);
  const bool was_wide = reach >= UINT32_MAX && holds_wide_integers(arguments.dtype);
  const bool is_wide = was_wide || (reach >= (1 << 28) - 1 && torch_has(arguments, kWideFrom2To28));
  return is_wide ? integers_from<std::uint64_t>(arguments, range)
                 : integers_from<std::uint32_t>(arguments, range);
}

Planned plan_randint(const Arguments& arguments) { return plan_bounded(arguments, true); }

/// random_full_64_bits_range_kernel (PyTorch 2.11), which gives each draw as an int64.
Planned plan_all_64_bits(const Arguments& arguments) {
  if (!holds_wide_integers(arguments.dtype)) {
    arguments.reject("dtype", "int64, float64, float32 or bfloat16 for a range of all 64 bits");
  }
  Planned planned = integers_from<std::uint64_t>(arguments, {0, -1});
  planned.distribution.parameters = {{"low", INT64_MIN}, {"high", std::uint64_t{1} << 63}};
  return planned;
}

Planned plan_random(const Arguments& arguments) {
  const DType dtype = arguments.dtype;
  const bool has_low = arguments.has("low");
  if (arguments.has("high")) {
    return plan_bounded(arguments, true);
  }
  if (!has_low && (dtype == DType::uint32 || dtype == DType::uint16)) {
    throw detail::ParameterError(detail::spelled("low or high") + " is required in " +
                                 std::string(name_of(dtype)));
  }
  if (has_low) {
    return arguments.integer("low") == INT64_MIN ? plan_all_64_bits(arguments)
                                                 : plan_bounded(arguments, false);
  }
  // random_kernel (PyTorch 2.11) tells by the dtype alone, so int32 takes one word for 31 bits.
  const IntegerRange range{0, default_last(dtype)};
  return size_of(dtype) == 8 ? integers_from<std::uint64_t>(arguments, range)
                             : integers_from<std::uint32_t>(arguments, range);
}

constexpr auto kRandint = parameters(Parameter{"low", "the least value", Kind::integer, "0"},
                                     Parameter{.name = "high",
                                               .help = "1 above the greatest value",
                                               .kind = Kind::integer,
                                               .example = "100",
                                               .example_in_bool = "2"});
constexpr auto kRandom = parameters(
    Parameter{.name = "low",
              .help = "the least value, or -2^63 alone for all 64 bits; 0 if left out",
              .kind = Kind::integer,
              .example = "0"},
    Parameter{"high", "1 above the greatest value; the dtype's own if left out", Kind::integer});

constexpr std::array kRandintTypes{DType::int64,   DType::int32,   DType::int16,    DType::int8,
                                   DType::uint64,  DType::uint32,  DType::uint16,   DType::uint8,
                                   DType::float32, DType::float16, DType::bfloat16, DType::float64,
                                   DType::boolean};
/// In uint64 PyTorch needs both bounds, which is torch.randint.
constexpr auto kRandomTypes =
    floats_and(DType::int64, DType::int32, DType::int16, DType::int8, DType::uint32, DType::uint16,
               DType::uint8, DType::boolean);

// clang-format off
constexpr std::array kRandomRows = std::to_array<RecipeRow>({
    {"torch.randint", "PyTorch's randint, and random_ with both bounds", kRandint, {},
     kRandintTypes, plan_randint, kAudited},
    {"torch.random", "PyTorch's random_ with any bounds or none", kRandom, {}, kRandomTypes,
     plan_random, on_grid(false)},
});
// clang-format on

}  // namespace

std::span<const RecipeRow> torch_random_rows() { return kRandomRows; }

}  // namespace samebits
