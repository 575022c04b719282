#pragma once

// Elements of any dtype as text and as numbers. The views are packed.

#include <cstdint>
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

/// All the values, with a complex one's parts in turn. Integers beyond 2^53 are rounded.
std::vector<double> widened(const ConstView& values);

}  // namespace samebits::conformance
