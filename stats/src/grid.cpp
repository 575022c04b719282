#include "grid.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <stdexcept>

namespace samebits::stats {

FormatLimits limits_of(Format format) {
  switch (format) {
    case Format::float16:
      return {"float16", 0x1p-10, 0x1p-14, 0x1.FFCp15};
    case Format::bfloat16:
      return {"bfloat16", 0x1p-7, 0x1p-126, 0x1.FEp127};
    case Format::float32:
      return {"float32", 0x1p-23, 0x1p-126, std::numeric_limits<float>::max()};
    case Format::float64:
      return {"float64", 0x1p-52, 0x1p-1022, std::numeric_limits<double>::max()};
    case Format::tf32:
      return {"tf32", 0x1p-10, 0x1p-126, 0x1.FFCp127};
    case Format::e4m3:
      return {"e4m3", 0x1p-3, 0x1p-6, 448, true};
    case Format::e5m2:
      return {"e5m2", 0x1p-2, 0x1p-14, 57344};
  }
  throw std::invalid_argument("format must be one of stats::Format's values");
}

double Grid::spacing(double x) const {
  constexpr auto kExponentField = std::bit_cast<std::uint64_t>(kInfinity);
  const auto binade = std::bit_cast<double>(std::bit_cast<std::uint64_t>(x) & kExponentField);
  return std::max(binade, limits_.smallest_normal) * limits_.epsilon;
}

double Grid::round_down(double x) const {
  if (x < -largest()) {
    return -kInfinity;
  }
  if (x > largest()) {
    return x == kInfinity ? x : largest();
  }
  const double step = spacing(x);
  return std::floor(x / step) * step;
}

double Grid::round_to_nearest(double x) const {
  const double above = round_up(x);
  const long double boundary = boundary_below(above);
  return x > boundary || (x == boundary && is_even(above)) ? above : previous(above);
}

double Grid::previous(double value) const { return round_down(std::nextafter(value, -kInfinity)); }

long double Grid::boundary_below(double value) const {
  const long double below = previous(value);
  if (std::isinf(value) || std::isinf(below)) {
    const long double overflow = largest() + static_cast<long double>(spacing(largest())) / 2;
    return value > 0 ? overflow : -overflow;
  }
  return (below + value) / 2;
}

bool Grid::is_even(double value) const {
  return std::isinf(value) || static_cast<std::int64_t>(value / spacing(value)) % 2 == 0;
}

}  // namespace samebits::stats
