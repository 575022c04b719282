#include "inference/rounding.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <limits>

#include "elements.hpp"

namespace samebits::conformance::inference {
namespace {

int exponent_of(double x) {
  return static_cast<int>(std::bit_cast<std::uint64_t>(x) >> 52 & 0x7FF) - 1023;
}

double to_integer(double x, Direction direction) {
  switch (direction) {
    case Direction::ties_to_even:
      return std::rint(x);
    case Direction::ties_away:
      return std::round(x);
    case Direction::toward_zero:
      return std::trunc(x);
    case Direction::away_from_zero:
      return std::copysign(std::ceil(std::fabs(x)), x);
    case Direction::down:
      return std::floor(x);
    case Direction::up:
      break;
  }
  return std::ceil(x);
}

}  // namespace

double Rounding::ulp(double x) const {
  const int exponent = std::max(std::max(exponent_of(x), 1 - max_exponent) - (digits - 1), -1022);
  return std::bit_cast<double>(static_cast<std::uint64_t>(exponent + 1023) << 52);
}

double Rounding::neighbour(double x, Direction toward) const {
  const bool rises = toward >= Direction::down
                         ? toward == Direction::up
                         : std::signbit(x) == (toward == Direction::toward_zero);
  return Rounding{digits, max_exponent, toward}(x + (rises ? ulp(x) : -ulp(x)) / 4);
}

double Rounding::narrowed(double x) const {
  const double unit = ulp(x);
  const double result = to_integer(x / unit, direction) * unit;
  if (exponent_of(result) > max_exponent) {
    return result * std::numeric_limits<double>::infinity();
  }
  return flushes && exponent_of(result) < 1 - max_exponent ? 0 : result;
}

Rounding rounding_of(DType dtype) {
  switch (part_dtype(dtype)) {
    case DType::float16:
      return kToFloat16;
    case DType::bfloat16:
      return kToBFloat16;
    case DType::float32:
      return kToFloat32;
    default:
      return {};
  }
}

double to_digits(double x, int digits) {
  const std::string text = fmt::format("{:.{}g}", x, digits);
  std::from_chars(text.data(), text.data() + text.size(), x);
  return x;
}

}  // namespace samebits::conformance::inference
