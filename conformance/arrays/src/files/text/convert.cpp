#include "files/text/convert.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>

#include "elements.hpp"
#include "files/formats.hpp"

namespace samebits::conformance {
namespace {

std::uint64_t all_ones(DType dtype) { return ~std::uint64_t{0} >> (64 - 8 * size_of(dtype)); }

[[noreturn]] void refuse_misfit(const Number& number, DType dtype) {
  refuse("{} is not a value of {}; give the dtype that it was saved from", excerpt(number.text),
         name_of(dtype));
}

std::uint64_t nearest_magnitude(const Number& number, DType dtype) {
  double magnitude = std::abs(number.value);
  // A tie between two floats has at least 28 zeros at the end of its double.
  const bool may_be_tie = std::countr_zero(std::bit_cast<std::uint64_t>(magnitude)) >= 28;
  if (dtype == DType::float32 && may_be_tie && number.spelling != Spelling::exact) {
    // Straight from the digits, since it may be rounding to a double that has made it one.
    float single = 0;
    const std::string_view text = number.text;
    if (std::from_chars(text.data(), text.data() + text.size(), single).ec == std::errc()) {
      magnitude = std::abs(single);
    }
  }
  return nearest_bits(magnitude, dtype);
}

/// An integer such as 1065353216 is a float's value, and 1065353217 can only be its bits.
bool can_be_printed_float(const Number& number, double nearest) {
  return number.text.ends_with('0') || nearest == std::abs(number.value);
}

/// Whether `nearest` prints as the decimal, directly or as a float32 whose digits were then padded.
bool can_print_as(const Number& number, double nearest) {
  const double magnitude = std::abs(number.value);
  const double distance = std::abs(nearest - magnitude);
  return distance <= 0x1p-23 * magnitude || distance <= std::pow(10.0, number.last_place);
}

}  // namespace

std::uint64_t word_bits(const Number& number, DType dtype) {
  const std::optional<std::uint64_t> bits = parse_unsigned(number.text, 16);
  if (!bits || (!number.bare_hex && number.spelling != Spelling::word)) {
    refuse("{} is not in hex, as other values are; write all in one way", excerpt(number.text));
  }
  if (*bits > all_ones(dtype)) {
    refuse_misfit(number, dtype);
  }
  return *bits;
}

std::uint64_t integer_bits(const Number& number, DType dtype) {
  std::optional<std::uint64_t> magnitude;
  if (number.spelling == Spelling::integer) {
    magnitude = parse_unsigned(number.text.substr(number.text.starts_with('-') ? 1 : 0));
  } else if ((number.last_place > 0 && number.digits > 0) ||
             (std::isfinite(number.value) && std::abs(number.value) > 0x1p53)) {
    refuse("{} has lost digits of an integer; save integers in full, as with fmt='%d'",
           excerpt(number.text));
  } else if (std::isfinite(number.value) && number.value == std::trunc(number.value)) {
    magnitude = static_cast<std::uint64_t>(std::abs(number.value));
  }
  const bool negative = number.value < 0;
  if (!magnitude || *magnitude > (negative ? all_ones(dtype) / 2 + 1 : all_ones(dtype)) ||
      has_wrong_sign(number.value, dtype)) {
    refuse_misfit(number, dtype);
  }
  return negative ? -*magnitude : *magnitude;
}

std::uint64_t magnitude_bits(const Number& number, DType dtype) {
  const std::uint64_t bits = nearest_magnitude(number, dtype);
  const double nearest = float_of(bits, dtype);
  const double magnitude = std::abs(number.value);
  if (std::isinf(nearest) != std::isinf(magnitude) ||
      (number.spelling == Spelling::exact && std::isfinite(nearest) && nearest != magnitude)) {
    refuse_misfit(number, dtype);
  }
  if ((dtype == DType::float16 || dtype == DType::bfloat16) && std::isfinite(nearest) &&
      !can_print_as(number, nearest)) {
    refuse_misfit(number, dtype);
  }
  if (number.spelling == Spelling::integer && dtype == DType::float32 &&
      !can_be_printed_float(number, nearest)) {
    refuse("{} is no float32, and may be the bits of one; write bits in hex", excerpt(number.text));
  }
  return bits;
}

PrintedInterval printed_interval(const Number& number, std::uint64_t bits, DType dtype,
                                 double half_unit) {
  const double magnitude = std::abs(number.value);
  PrintedInterval interval{float_of(bits, dtype), float_of(bits, dtype)};
  if (half_unit > 0) {
    const double reach = half_unit * (1 + 0x1p-20);  // A tie may have been rounded either way.
    const double low = std::max(magnitude - reach, 0.0);
    const double high = magnitude + reach;
    std::uint64_t least = nearest_bits(low, dtype);
    std::uint64_t greatest = nearest_bits(high, dtype);
    least += float_of(least, dtype) < low ? 1 : 0;
    greatest -= float_of(greatest, dtype) > high ? 1 : 0;
    interval = {float_of(std::min(least, bits), dtype), float_of(std::max(greatest, bits), dtype)};
  }
  return std::signbit(number.value) ? PrintedInterval{-interval.high, -interval.low} : interval;
}

}  // namespace samebits::conformance
