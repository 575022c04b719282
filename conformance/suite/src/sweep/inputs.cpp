#include "sweep/inputs.hpp"

#include <algorithm>
#include <cstring>
#include <stdexcept>
#include <string>

namespace samebits::conformance {
namespace {

constexpr std::size_t kIndexBits = 32;

// The arrays hold floats as often as integers, so their elements are copied, not dereferenced.
template <typename Bits>
void store(void* array, std::size_t i, std::uint64_t value) {
  const auto bits = static_cast<Bits>(value);
  std::memcpy(static_cast<std::byte*>(array) + i * sizeof bits, &bits, sizeof bits);
}

void require_packed(const ConstView& array) {
  if (!array.is_packed()) {
    throw std::invalid_argument("the arrays of a sweep must be packed");
  }
}

template <Draw kDraw, typename Bits, int kArity>
void write_tuples(std::uint64_t first, std::span<const View> operands) {
  void* const a = operands.front().data();
  void* const b = operands[kArity / 2].data();
  void* const c = operands.back().data();
  const auto count = static_cast<std::size_t>(operands.front().count());
  for (std::size_t i = 0; i < count; ++i) {
    const Tuple tuple = sweep_tuple(kDraw, 8 * sizeof(Bits), kArity, first + i);
    store<Bits>(a, i, tuple.a);
    if constexpr (kArity > 1) {
      store<Bits>(b, i, tuple.b);
    }
    if constexpr (kArity > 2) {
      store<Bits>(c, i, tuple.c);
    }
  }
}

/// For the draws that serve several widths, with one operand or two.
template <Draw kDraw>
void write_any_width(std::uint64_t first, std::span<const View> operands) {
  detail::visit_bits(size_of(operands.front().dtype()), [&]<typename Bits>(Bits) {
    const auto write =
        operands.size() == 1 ? write_tuples<kDraw, Bits, 1> : write_tuples<kDraw, Bits, 2>;
    write(first, operands);
  });
}

}  // namespace

std::uint64_t sweep_size(DType dtype, std::size_t arity) {
  return std::uint64_t{1} << std::min(kIndexBits, 8 * size_of(dtype) * arity);
}

Draw draw_of(const Primitive& primitive) {
  using enum DType;
  const DType dtype = primitive.operand_dtype;
  const std::size_t arity = primitive.operands;
  if (primitive.name == "cuda.pow") {
    return Draw::float32_power;
  }
  if (arity <= 2 && 8 * size_of(dtype) * arity <= kIndexBits) {
    return Draw::digits;
  }
  if (arity <= 2 && (dtype == int32 || dtype == uint32 || dtype == int64 || dtype == uint64)) {
    return Draw::integers;
  }
  if (dtype == float32 && arity <= 3) {
    return arity == 2 ? Draw::float32_quotient : Draw::float32_multiply_add;
  }
  if (arity == 3 && (dtype == float16 || dtype == bfloat16)) {
    return dtype == float16 ? Draw::float16_multiply_add : Draw::bfloat16_multiply_add;
  }
  throw std::invalid_argument("no sweep has " + std::to_string(arity) + " operands of type " +
                              std::string(name_of(dtype)));
}

void sweep_operands(std::string_view primitive, std::uint64_t first,
                    std::span<const View> operands) {
  if (operands.empty()) {
    throw std::invalid_argument("a sweep has at least one operand");
  }
  const DType dtype = operands.front().dtype();
  const std::int64_t count = operands.front().count();
  for (const View& operand : operands) {
    require_packed(operand);
    if (operand.dtype() != dtype || operand.count() != count) {
      throw std::invalid_argument("the operands of a sweep must have one type and one length");
    }
  }
  const std::uint64_t size = sweep_size(dtype, operands.size());
  if (first > size || static_cast<std::uint64_t>(count) > size - first) {
    throw std::invalid_argument("the sweep has only " + std::to_string(size) + " indices");
  }
  using enum Draw;
  switch (draw_of({primitive, dtype, operands.size(), dtype})) {
    case digits:
      write_any_width<digits>(first, operands);
      break;
    case integers:
      write_any_width<integers>(first, operands);
      break;
    case float32_quotient:
      write_tuples<float32_quotient, std::uint32_t, 2>(first, operands);
      break;
    case float32_power:
      write_tuples<float32_power, std::uint32_t, 2>(first, operands);
      break;
    case float32_multiply_add:
      write_tuples<float32_multiply_add, std::uint32_t, 3>(first, operands);
      break;
    case float16_multiply_add:
      write_tuples<float16_multiply_add, std::uint16_t, 3>(first, operands);
      break;
    case bfloat16_multiply_add:
      write_tuples<bfloat16_multiply_add, std::uint16_t, 3>(first, operands);
      break;
  }
}

}  // namespace samebits::conformance
