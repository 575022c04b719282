#pragma once

// Elements of any dtype as text and as numbers. The views are packed.

#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <vector>

#include "samebits/reports/report.hpp"
#include "samebits/view.hpp"

namespace samebits::conformance {

/// A complex type has two parts, and any other type is its own only part.
DType part_dtype(DType dtype);
std::int64_t parts_of(DType dtype);
std::size_t part_size(DType dtype);

template <typename Word>
Word word_at(const std::byte* words, std::int64_t index) {
  Word word;
  std::memcpy(&word, words + index * sizeof word, sizeof word);
  return word;
}

/// The bits of the value of a real float type that is nearest to `value`.
inline std::uint64_t nearest_bits(double value, DType dtype) {
  if (dtype == DType::float64) {
    return std::bit_cast<std::uint64_t>(value);
  }
  const auto single = static_cast<float>(value);
  if (dtype == DType::float32) {
    return std::bit_cast<std::uint32_t>(single);
  }
  return dtype == DType::float16 ? to_float16(single).bits : to_bfloat16(single).bits;
}

/// The value of a real float type that has these bits.
inline double float_of(std::uint64_t bits, DType dtype) {
  if (dtype == DType::float64) {
    return std::bit_cast<double>(bits);
  }
  if (dtype == DType::float32) {
    return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  }
  const auto narrow = static_cast<std::uint16_t>(bits);
  return dtype == DType::float16 ? to_float(Float16{narrow}) : to_float(BFloat16{narrow});
}

/// The indices from `first` to `last - 1` at which the bits of two arrays of one type differ.
std::vector<std::int64_t> differing(const ConstView& a, const ConstView& b, std::int64_t first,
                                    std::int64_t last);

/// The shortest decimal that reads back as the same value; 16-bit floats as the float32 they equal.
/// A complex number is written as Python reads it, such as 1.5-2j.
void append_decimal(const ConstView& values, std::int64_t index, std::string& text);

/// The bits, with every digit. A complex number's two parts have a colon between them.
void append_hex(const ConstView& values, std::int64_t index, std::string& text);

reports::Element element_at(const ConstView& values, std::int64_t index);

/// Part `index`, counting a complex element's two parts in turn.
double part_at(const ConstView& values, std::int64_t index);

/// The parts of the elements at `indices`.
std::vector<double> parts_at(const ConstView& values, std::span<const std::int64_t> indices);

/// Part `index` of packed values, given `near`, that part as a double. Unlike a double, a long
/// double holds every 64-bit integer.
inline long double exact_part(const ConstView& values, std::size_t index, double near) {
  if (values.dtype() != DType::int64 && values.dtype() != DType::uint64) {
    return near;
  }
  std::uint64_t word = 0;
  std::memcpy(&word, static_cast<const std::byte*>(values.data()) + index * sizeof word,
              sizeof word);
  return values.dtype() == DType::int64 ? static_cast<long double>(static_cast<std::int64_t>(word))
                                        : static_cast<long double>(word);
}

/// All the values, with a complex one's parts in turn. Integers beyond 2^53 are rounded.
std::vector<double> widened(const ConstView& values);

}  // namespace samebits::conformance
