#pragma once

#include <cstdint>
#include <span>
#include <variant>

namespace samebits::stats {

/// A binary floating-point format.
enum class Format : std::uint8_t { float16, bfloat16, float32, float64, tf32, e4m3, e5m2 };

/// A view of drawn values, and the format that they were last rounded to. 16-bit floats come
/// widened, which is exact. Integers come converted to double, with the format float64.
struct Sample {
  Sample(std::span<const float> floats, Format rounded_to = Format::float32)
      : values(floats), format(rounded_to) {}
  Sample(std::span<const double> doubles, Format rounded_to = Format::float64)
      : values(doubles), format(rounded_to) {}

  std::variant<std::span<const float>, std::span<const double>> values;
  Format format;
};

}  // namespace samebits::stats
