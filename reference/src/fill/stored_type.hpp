#pragma once

#include <cstring>
#include <type_traits>

#include "samebits/detail/visit_bits.hpp"
#include "samebits/dtype.hpp"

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

/// The function that writes one `Value` as `dtype`, at any alignment.
template <typename Value>
auto storer_of(DType dtype) {
  void (*storer)(Value, std::byte*) = nullptr;
  visit_stored_type<Value>(dtype, [&]<typename Stored>(Stored) {
    storer = [](Value value, std::byte* out) {
      Stored stored{};
      if constexpr (std::is_same_v<Stored, Float16>) {
        stored = to_float16(value);
      } else if constexpr (std::is_same_v<Stored, BFloat16>) {
        stored = to_bfloat16(value);
      } else {
        stored = static_cast<Stored>(value);
      }
      std::memcpy(out, &stored, sizeof stored);
    };
  });
  return storer;
}

}  // namespace samebits
