#include "samebits/dtype.hpp"

#include <array>
#include <bit>

#include "samebits/detail/names.hpp"
#include "scalar/ieee.hpp"

namespace samebits {
namespace {

struct DTypeRow {
  std::string_view name;
  DType dtype;
  std::size_t size;
};

// In the order of the enumeration.
constexpr std::array kDTypes = std::to_array<DTypeRow>({
    {"int8", DType::int8, 1},
    {"uint8", DType::uint8, 1},
    {"int16", DType::int16, 2},
    {"uint16", DType::uint16, 2},
    {"int32", DType::int32, 4},
    {"uint32", DType::uint32, 4},
    {"int64", DType::int64, 8},
    {"uint64", DType::uint64, 8},
    {"float16", DType::float16, 2},
    {"bfloat16", DType::bfloat16, 2},
    {"float32", DType::float32, 4},
    {"float64", DType::float64, 8},
    {"complex64", DType::complex64, 8},
    {"complex128", DType::complex128, 16},
    {"bool", DType::boolean, 1},
});

constexpr std::uint16_t kNan16 = 0x7FFF;
constexpr std::uint32_t kFloat16Infinity = 0x7C00;
constexpr std::uint32_t kFloat16SmallestNormal = 0x0400;
constexpr std::uint32_t kBiasDifference = (127 - 15) << 23;

constexpr std::uint32_t shift_to_nearest_even(std::uint32_t value, int shift) {
  const std::uint32_t just_under_half = (1U << (shift - 1)) - 1;
  return (value + just_under_half + ((value >> shift) & 1)) >> shift;
}

constexpr std::uint32_t float16_magnitude(std::uint32_t magnitude) {
  if (magnitude >= scalar::bits_of(65520.0F)) {
    return kFloat16Infinity;
  }
  if (magnitude >= scalar::bits_of(0x1p-14F)) {
    return shift_to_nearest_even(magnitude - kBiasDifference, 13);
  }
  if (magnitude < scalar::bits_of(0x1p-25F)) {
    return 0;
  }
  const std::uint32_t significand =
      (magnitude & scalar::kFractionMask) | scalar::kSmallestNormalBits;
  return shift_to_nearest_even(significand, 126 - static_cast<int>(magnitude >> 23));
}

}  // namespace

std::size_t size_of(DType dtype) { return kDTypes.at(static_cast<std::size_t>(dtype)).size; }

std::string_view name_of(DType dtype) { return kDTypes.at(static_cast<std::size_t>(dtype)).name; }

DType dtype_named(std::string_view name) { return row_named(kDTypes, name, "dtype").dtype; }

// The conversions use integers and exact operations only, so no rounding or flush mode reaches
// them.

float to_float(Float16 value) {
  const std::uint32_t sign = (value.bits & 0x8000U) << 16;
  const std::uint32_t magnitude = value.bits & 0x7FFFU;
  if (magnitude >= kFloat16Infinity) {
    return scalar::float_from(sign | scalar::kInfinityBits | (magnitude << 13));
  }
  if (magnitude >= kFloat16SmallestNormal) {
    return scalar::float_from(sign | ((magnitude << 13) + kBiasDifference));
  }
  const float subnormal = static_cast<float>(static_cast<int>(magnitude)) * 0x1p-24F;
  return scalar::float_from(sign | scalar::bits_of(subnormal));
}

float to_float(BFloat16 value) { return scalar::float_from(std::uint32_t{value.bits} << 16); }

Float16 to_float16(float value) {
  if (scalar::is_nan(value)) {
    return {kNan16};
  }
  const std::uint32_t sign = scalar::bits_of(value) & scalar::kSignBit;
  const std::uint32_t magnitude = float16_magnitude(scalar::bits_of(value) ^ sign);
  return {static_cast<std::uint16_t>((sign >> 16) | magnitude)};
}

BFloat16 to_bfloat16(float value) {
  if (scalar::is_nan(value)) {
    return {kNan16};
  }
  return {static_cast<std::uint16_t>(shift_to_nearest_even(scalar::bits_of(value), 16))};
}

}  // namespace samebits
