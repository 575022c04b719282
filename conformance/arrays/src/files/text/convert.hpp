#pragma once

// A number as a value of a real type. Each refuses a number that the type cannot hold.

#include <cstdint>

#include "files/text/number.hpp"
#include "samebits/conformance/array_reader.hpp"

namespace samebits::conformance {

/// Its digits read as hex.
std::uint64_t word_bits(const Number& number, DType dtype);

/// A word may be written with either sign.
std::uint64_t integer_bits(const Number& number, DType dtype);

/// Those of the float that is nearest to the number's magnitude.
std::uint64_t magnitude_bits(const Number& number, DType dtype);

/// The values of `dtype` that print as the number, given its magnitude_bits() and how far a value
/// can be from its decimal.
PrintedInterval printed_interval(const Number& number, std::uint64_t bits, DType dtype,
                                 double half_unit);

}  // namespace samebits::conformance
