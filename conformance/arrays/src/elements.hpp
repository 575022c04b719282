#pragma once

// Elements of any dtype as text and as numbers. The views are packed.

#include <cstdint>
#include <cstring>
#include <string>

#include "samebits/reports/report.hpp"
#include "samebits/view.hpp"

namespace samebits::conformance {

/// A complex type has two parts, and any other type is its own only part.
DType part_dtype(DType dtype);
std::int64_t parts_of(DType dtype);

/// The shortest decimal that reads back as the same value; 16-bit floats as the float32 they equal.
/// A complex number is written as Python reads it, such as 1.5-2j.
void append_decimal(const ConstView& values, std::int64_t index, std::string& text);

/// The bits, with every digit. A complex number's two parts have a colon between them.
void append_hex(const ConstView& values, std::int64_t index, std::string& text);

reports::Element element_at(const ConstView& values, std::int64_t index);

/// Part `index`, counting a complex element's two parts in turn.
double part_at(const ConstView& values, std::int64_t index);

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
