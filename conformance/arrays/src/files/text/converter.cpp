#include "files/text/converter.hpp"

#include <bit>
#include <stdexcept>

#include "elements.hpp"
#include "files/text/convert.hpp"

namespace samebits::conformance {

Converter::Converter(const Notation& notation)
    : notation_(notation), part_(part_dtype(notation.dtype)), size_(size_of(part_)) {
  if (notation.has_nan || notation.roundings != Notation{}.roundings) {
    intervals_.emplace();
  }
}

void Converter::put(std::int64_t index, const Scalar& scalar, const Text& cell) {
  try {
    if (part_ != notation_.dtype) {
      put_part(2 * index, scalar.real, 0);
      put_part(2 * index + 1, scalar.imaginary ? *scalar.imaginary : parse_scalar("0")->real, 1);
      return;
    }
    put_part(index, scalar.real, 0);
    if (scalar.imaginary) {
      refuse("{} is complex, but the text says {}", excerpt(cell.text), name_of(part_));
    }
  } catch (const std::invalid_argument& error) {
    refuse("line {}: {}", cell.line, error.what());
  }
}

std::optional<File> Converter::intervals() {
  const bool are_needed = loose_[0] || loose_[1] || notation_.has_nan;
  return are_needed && intervals_ ? std::optional(intervals_->flushed()) : std::nullopt;
}

void Converter::put_part(std::int64_t index, const Number& number, std::size_t part) {
  std::uint64_t bits = 0;
  if (notation_.is_hex || number.spelling == Spelling::word) {
    bits = word_bits(number, part_);
  } else if (is_integer(part_)) {
    bits = integer_bits(number, part_);
  } else {
    bits = magnitude_bits(number, part_);
    if (intervals_) {
      const PrintedInterval interval =
          printed_interval(number, bits, part_, notation_.roundings.at(part).half_unit(number));
      intervals_->put(index, interval);
      loose_.at(part) |= interval.low < interval.high;
    }
    bits |= std::bit_cast<std::uint64_t>(number.value) >> 63 << (8 * size_ - 1);
  }
  values_.put(index, bits, size_);
}

}  // namespace samebits::conformance
