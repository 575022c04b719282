#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

namespace samebits {

/// Element types, named as NumPy and PyTorch name them. The values are stable.
enum class DType : std::uint8_t {
  int8,
  uint8,
  int16,
  uint16,
  int32,
  uint32,
  int64,
  uint64,
  float16,
  bfloat16,
  float32,
  float64,
  complex64,
  complex128,
  /// Named "bool": a byte that is 0 or 1.
  boolean,
};

/// A bool counts as one.
constexpr bool is_integer(DType dtype) { return dtype <= DType::uint64 || dtype == DType::boolean; }

/// The bits of an IEEE binary16 value.
struct Float16 {
  std::uint16_t bits;
  friend bool operator==(Float16, Float16) = default;
};

/// The bits of a bfloat16 value: the upper half of a float's.
struct BFloat16 {
  std::uint16_t bits;
  friend bool operator==(BFloat16, BFloat16) = default;
};

/// The size of one element in bytes.
std::size_t size_of(DType dtype);
std::string_view name_of(DType dtype);
/// Throws std::invalid_argument, listing the names, if `name` is none of them.
DType dtype_named(std::string_view name);

/// Exact.
float to_float(Float16 value);
float to_float(BFloat16 value);
/// As the GPU narrows: to nearest even, overflowing to infinity, and every NaN to 7FFF.
Float16 to_float16(float value);
BFloat16 to_bfloat16(float value);

/// The DType of a C++ type. Specialise it to fill your own 16-bit float type.
template <typename T>
struct DTypeOf;

template <typename T>
  requires(std::is_integral_v<T> && !std::is_same_v<T, bool> && sizeof(T) <= 8)
struct DTypeOf<T> {
  static constexpr int kSizeRank = sizeof(T) == 8 ? 3 : static_cast<int>(sizeof(T) / 2);
  static constexpr DType value = static_cast<DType>(2 * kSizeRank + (std::is_signed_v<T> ? 0 : 1));
};
template <>
struct DTypeOf<bool> : std::integral_constant<DType, DType::boolean> {};
template <>
struct DTypeOf<Float16> : std::integral_constant<DType, DType::float16> {};
template <>
struct DTypeOf<BFloat16> : std::integral_constant<DType, DType::bfloat16> {};
template <>
struct DTypeOf<float> : std::integral_constant<DType, DType::float32> {};
template <>
struct DTypeOf<double> : std::integral_constant<DType, DType::float64> {};
template <>
struct DTypeOf<std::complex<float>> : std::integral_constant<DType, DType::complex64> {};
template <>
struct DTypeOf<std::complex<double>> : std::integral_constant<DType, DType::complex128> {};

template <typename T>
inline constexpr DType dtype_of = DTypeOf<std::remove_cv_t<T>>::value;

}  // namespace samebits
