#pragma once

#include <cstring>
#include <type_traits>

#include "samebits/detail/visit_bits.hpp"
#include "samebits/dtype.hpp"
#include "scalar/ieee.hpp"

namespace samebits {

/// Calls `visit(Stored{})` with the C++ type in which a transform's `Value` is stored as `dtype`.
/// Integers go by size alone, since keeping the low bytes does not depend on the sign.
template <typename Value, typename Visit>
void visit_stored_type(DType dtype, Visit visit) {
  if constexpr (std::is_same_v<Value, double>) {
    visit(double{});
  } else if constexpr (std::is_same_v<Value, float>) {
    switch (dtype) {
      case DType::float16:
        return visit(Float16{});
      case DType::bfloat16:
        return visit(BFloat16{});
      case DType::float64:
        return visit(double{});
      default:
        return visit(float{});
    }
  } else {
    detail::visit_bits(size_of(dtype), visit);
  }
}

/// A NaN, which must be quiet, keeps its sign and its leading bits, so that one from an input comes
/// through.
template <typename Stored, typename Value>
void store_as(Value value, std::byte* out) {
  Stored stored{};
  if constexpr (std::is_same_v<Stored, Float16>) {
    const std::uint32_t bits = scalar::bits_of(value);
    const auto nan = static_cast<std::uint16_t>((bits >> 16 & 0x8000) | (bits >> 13 & 0x7FFF));
    stored = scalar::is_nan(value) ? Float16{nan} : to_float16(value);
  } else if constexpr (std::is_same_v<Stored, BFloat16>) {
    const auto nan = static_cast<std::uint16_t>(scalar::bits_of(value) >> 16);
    stored = scalar::is_nan(value) ? BFloat16{nan} : to_bfloat16(value);
  } else {
    stored = static_cast<Stored>(value);
  }
  std::memcpy(out, &stored, sizeof stored);
}

/// Writes `values` as `dtype`, by way of `Value`.
template <typename Value, typename Values>
void store_all(const Values& values, DType dtype, std::byte* out) {
  visit_stored_type<Value>(dtype, [&]<typename Stored>(Stored) {
    for (const auto value : values) {
      store_as<Stored>(static_cast<Value>(value), out);
      out += sizeof(Stored);
    }
  });
}

/// The function that writes one `Value` as `dtype`, at any alignment.
template <typename Value>
auto storer_of(DType dtype) {
  void (*storer)(Value, std::byte*) = nullptr;
  visit_stored_type<Value>(dtype,
                           [&]<typename Stored>(Stored) { storer = store_as<Stored, Value>; });
  return storer;
}

}  // namespace samebits
