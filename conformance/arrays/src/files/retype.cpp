// Arrays are often saved in another type than the one they were made in.

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "elements.hpp"
#include "files/formats.hpp"

namespace samebits::conformance {
namespace {

std::optional<std::uint64_t> exact_bits(double value, DType dtype) {
  if (!is_integer(dtype)) {
    const std::uint64_t bits = nearest_bits(value, dtype);
    return std::isnan(value) || part_at({&bits, dtype, {}}, 0) == value ? std::optional(bits)
                                                                        : std::nullopt;
  }
  const double limit = std::min(std::ldexp(1.0, 8 * static_cast<int>(size_of(dtype))), 0x1p53);
  if (value != std::trunc(value) || value >= limit || value < -limit / 2 ||
      has_wrong_sign(value, dtype)) {
    return std::nullopt;
  }
  return static_cast<std::uint64_t>(static_cast<std::int64_t>(value));
}

/// A copy in `dtype`, if that changes no value.
std::optional<StoredArray> exact_copy(const StoredArray& array, DType dtype) {
  constexpr std::int64_t kChunk = 1 << 16;
  StoredArray copy = array;
  copy.file = File::temporary();
  copy.offset = 0;
  copy.dtype = dtype;
  copy.origin += fmt::format(", saved as {}", name_of(array.dtype));
  copy.big_endian = false;
  copy.intervals.reset();
  const DType part = part_dtype(dtype);
  const std::int64_t count = element_count(array.shape);
  std::vector<std::byte> chunk(kChunk * size_of(array.dtype));
  for (std::int64_t first = 0; first < count; first += kChunk) {
    const View view(chunk.data(), array.dtype, {std::min(kChunk, count - first)});
    read_elements(array, first, view);
    std::string bytes;
    for (const double value : widened(view)) {
      const std::optional<std::uint64_t> bits = exact_bits(value, part);
      if (!bits) {
        return std::nullopt;
      }
      bytes.append(reinterpret_cast<const char*>(&*bits), size_of(part));
    }
    copy.file.append(bytes);
  }
  return copy;
}

}  // namespace

bool holds_bits(DType stated, DType wanted, const ReadOptions& options) {
  return is_integer(stated) && size_of(stated) == size_of(wanted) &&
         (options.dtype || is_integer(wanted) || wanted == DType::bfloat16);
}

bool has_wrong_sign(double value, DType dtype) {
  if (dtype == DType::boolean || dtype == DType::uint8 || dtype == DType::uint16) {
    return value < 0;
  }
  return (dtype == DType::int8 && value > INT8_MAX) || (dtype == DType::int16 && value > INT16_MAX);
}

StoredArray retyped(StoredArray array, const ReadOptions& options) {
  const DType wanted = wanted_dtype(options).value_or(array.dtype);
  if (wanted == array.dtype || std::ranges::count(options.kept_dtypes, array.dtype) > 0) {
    return array;
  }
  if (holds_bits(array.dtype, wanted, options)) {
    array.origin += fmt::format(", the bits saved as {}", name_of(array.dtype));
    array.dtype = wanted;
    return array;
  }
  if (array.dtype == part_dtype(wanted) && !array.shape.empty() && array.shape.back() == 2 &&
      !array.abridgement) {
    array.origin += ", saved as pairs";
    array.shape.pop_back();
    array.dtype = wanted;
    return array;
  }
  // A narrower float is not a copy of a wider one, even though each of its values is one.
  const bool may_be_copy =
      is_integer(array.dtype) || is_integer(wanted) || size_of(array.dtype) > size_of(wanted);
  if (may_be_copy && !array.precision && parts_of(wanted) == parts_of(array.dtype)) {
    if (std::optional<StoredArray> copy = exact_copy(array, wanted)) {
      return *std::move(copy);
    }
  }
  if (options.dtype) {
    refuse("it holds {}, but {} is {}", name_of(array.dtype), options.dtype_flag, name_of(wanted));
  }
  return array;
}

}  // namespace samebits::conformance
