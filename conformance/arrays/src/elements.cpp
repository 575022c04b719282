#include "elements.hpp"

#include <fmt/compile.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <iterator>

#include "samebits/detail/interruption.hpp"
#include "samebits/detail/visit_bits.hpp"

namespace samebits::conformance {
namespace {

/// The C++ types of an element's parts.
using PartTypes =
    std::tuple<std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, std::int32_t, std::uint32_t,
               std::int64_t, std::uint64_t, Float16, BFloat16, float, double>;

/// Calls `visit(at)`, where `at(i)` is part i, with a 16-bit float widened to float.
template <typename Visit>
void with_parts(const ConstView& values, Visit visit) {
  // An unwritten bool may hold any byte.
  const DType stored = values.dtype() == DType::boolean ? DType::uint8 : part_dtype(values.dtype());
  const auto* const bytes = static_cast<const std::byte*>(values.data());
  const auto visit_as = [&]<typename Part>(Part) {
    if (dtype_of<Part> != stored) {
      return false;
    }
    visit([bytes](std::int64_t i) {
      if constexpr (std::is_class_v<Part>) {
        return to_float(word_at<Part>(bytes, i));
      } else {
        return +word_at<Part>(bytes, i);
      }
    });
    return true;
  };
  if (!std::apply([&](auto... parts) { return (visit_as(parts) || ...); }, PartTypes{})) {
    throw std::invalid_argument(std::string(name_of(values.dtype())) + " has no decimal form");
  }
}

template <typename Visit>
void for_each_part(const ConstView& values, std::int64_t first, std::int64_t last, Visit visit) {
  with_parts(values, [&](auto at) {
    for (std::int64_t i = first; i < last; ++i) {
      visit(at(i));
    }
  });
}

}  // namespace

DType part_dtype(DType dtype) {
  if (dtype == DType::complex64) {
    return DType::float32;
  }
  return dtype == DType::complex128 ? DType::float64 : dtype;
}

std::int64_t parts_of(DType dtype) { return part_dtype(dtype) == dtype ? 1 : 2; }

std::size_t part_size(DType dtype) { return size_of(part_dtype(dtype)); }

std::vector<std::int64_t> differing(const ConstView& a, const ConstView& b, std::int64_t first,
                                    std::int64_t last) {
  std::vector<std::int64_t> indices(last - first);
  std::size_t found = 0;
  const std::int64_t parts = parts_of(a.dtype());
  const auto* const left = static_cast<const std::byte*>(a.data());
  const auto* const right = static_cast<const std::byte*>(b.data());
  detail::visit_bits(part_size(a.dtype()), [=, &indices, &found]<typename Word>(Word) {
    const auto flipped = [=](std::int64_t at) {
      return word_at<Word>(left, at) ^ word_at<Word>(right, at);
    };
    std::int64_t* next = indices.data();
    for (std::int64_t i = first; i < last; ++i) {
      *next = i;
      next += (parts == 1 ? flipped(i) : flipped(2 * i) | flipped(2 * i + 1)) != 0 ? 1 : 0;
    }
    found = next - indices.data();
  });
  indices.resize(found);
  return indices;
}

std::vector<double> parts_at(const ConstView& values, std::span<const std::int64_t> indices) {
  const std::int64_t parts = parts_of(values.dtype());
  std::vector<double> numbers(indices.size() * parts);
  with_parts(values, [&](auto at) {
    for (std::int64_t part = 0; part < parts; ++part) {
      for (std::size_t n = 0; n < indices.size(); ++n) {
        numbers[n * parts + part] = static_cast<double>(at(indices[n] * parts + part));
      }
    }
  });
  return numbers;
}

double part_at(const ConstView& values, std::int64_t index) {
  double part = 0;
  for_each_part(values, index, index + 1, [&](auto number) { part = static_cast<double>(number); });
  return part;
}

void append_decimal(const ConstView& values, std::int64_t index, std::string& text) {
  const std::int64_t parts = parts_of(values.dtype());
  bool imaginary = false;
  for_each_part(values, index * parts, (index + 1) * parts, [&](auto number) {
    if (imaginary && !std::signbit(static_cast<double>(number))) {
      text += '+';
    }
    fmt::format_to(std::back_inserter(text), FMT_COMPILE("{}"), number);
    text += imaginary ? "j" : "";
    imaginary = true;
  });
}

void append_hex(const ConstView& values, std::int64_t index, std::string& text) {
  const std::int64_t parts = parts_of(values.dtype());
  const std::size_t size = size_of(part_dtype(values.dtype()));
  for (std::int64_t part = 0; part < parts; ++part) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, static_cast<const std::byte*>(values.data()) + (index * parts + part) * size,
                size);
    text += fmt::format("{}{:0{}x}", part > 0 ? ":" : "", bits, 2 * size);
  }
}

reports::Element element_at(const ConstView& values, std::int64_t index) {
  reports::Element element;
  append_hex(values, index, element.hex);
  append_decimal(values, index, element.decimal);
  return element;
}

std::vector<double> widened(const ConstView& values) {
  const std::int64_t count = values.count() * parts_of(values.dtype());
  std::vector<double> numbers;
  numbers.reserve(count);
  constexpr std::int64_t kAtOnce = std::int64_t{1} << 20;
  for (std::int64_t first = 0; first < count; first += kAtOnce) {
    const std::int64_t last = std::min(first + kAtOnce, count);
    detail::interruption_point(last - first);
    for_each_part(values, first, last,
                  [&](auto number) { numbers.push_back(static_cast<double>(number)); });
  }
  return numbers;
}

}  // namespace samebits::conformance
