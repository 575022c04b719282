#include "bounds/error_profile.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <map>

#include "elements.hpp"
#include "samebits/reports/detail/picture_data.hpp"
#include "view_bytes.hpp"

namespace samebits::conformance {
namespace {

using reports::ErrorProfile;

std::uint8_t top_byte_of(double value) {
  return static_cast<std::uint8_t>(std::bit_cast<std::uint32_t>(static_cast<float>(value)) >> 24);
}

std::uint8_t top_byte_of(const ConstView& values, std::int64_t index) {
  if (is_integer(values.dtype())) {
    return static_cast<std::uint8_t>(bytes_of(values)[(index + 1) * size_of(values.dtype()) - 1]);
  }
  return top_byte_of(part_at(values, index * parts_of(values.dtype())));
}

double stored_ulps(double ulps) { return reports::shortened(std::min(ulps, 0x1p64)); }

}  // namespace

ErrorProfile profile_by_value(const ConstView& expected, std::span<const std::int64_t> indices,
                              std::span<const std::uint64_t> ulps) {
  std::array<std::uint64_t, 256> largest{};
  const auto keep_largest = [&](auto top_byte_at) {
    for (std::size_t n = 0; n < indices.size(); ++n) {
      // NOLINTNEXTLINE(readability-use-std-min-max): a store each time would wait for the last.
      if (std::uint64_t& kept = largest[top_byte_at(n)]; ulps[n] > kept) {
        kept = ulps[n];
      }
    }
  };
  const DType dtype = expected.dtype();
  if (dtype == DType::float32 || dtype == DType::bfloat16 || is_integer(dtype)) {
    const std::size_t size = size_of(dtype);
    const std::byte* const top = bytes_of(expected).data() + size - 1;
    keep_largest([&](std::size_t n) { return static_cast<std::uint8_t>(top[indices[n] * size]); });
  } else {
    const std::vector<double> values = parts_at(expected, indices);
    keep_largest(
        [&, parts = parts_of(dtype)](std::size_t n) { return top_byte_of(values[n * parts]); });
  }
  ErrorProfile profile{ErrorProfile::Axis::value};
  for (std::size_t byte = 0; byte < largest.size(); ++byte) {
    if (largest.at(byte) > 0) {
      profile.largest[static_cast<std::uint8_t>(byte)] =
          stored_ulps(static_cast<double>(largest.at(byte)));
    }
  }
  return profile;
}

ErrorProfile profile_of_range(const ErrorBound& bound, Vendor vendor, std::uint8_t top_byte,
                              const Accuracy& accuracy) {
  const Tolerance& tolerance = bound.tolerance(vendor);
  ErrorProfile profile{is_integer(bound.dtype) ? ErrorProfile::Axis::word
                                               : ErrorProfile::Axis::operand};
  const bool is_steps = tolerance.measure == Measure::steps;
  if (tolerance.growth == 0 && (is_steps || tolerance.measure == Measure::ulps)) {
    // Steps are counted from the correctly rounded result.
    profile.bound = tolerance.limit + (is_steps ? 0.5 : 0);
  }
  if (std::abs(std::bit_cast<float>(std::uint32_t{top_byte} << 24)) <= tolerance.domain) {
    profile.largest[top_byte] = stored_ulps(accuracy.largest_ulps.error);
  }
  return profile;
}

ErrorProfile profile_by_operand(const ErrorBound& bound, Vendor vendor, const ConstView& operand,
                                const ConstView& results) {
  const std::array columns{operand, results};
  std::map<std::uint8_t, std::array<std::vector<std::byte>, 2>> ranges;
  for (std::int64_t i = 0; i < operand.count(); ++i) {
    auto& range = ranges[top_byte_of(operand, i)];
    for (std::size_t n = 0; n < columns.size(); ++n) {
      const std::size_t size = size_of(columns.at(n).dtype());
      std::ranges::copy(bytes_of(columns.at(n)).subspan(i * size, size),
                        std::back_inserter(range.at(n)));
    }
  }
  reports::Pictures all;
  for (const auto& [top_byte, range] : ranges) {
    const Dims shape{static_cast<std::int64_t>(range[0].size() / size_of(operand.dtype()))};
    const ConstView operands(range[0].data(), operand.dtype(), shape);
    const Accuracy accuracy =
        measure_accuracy(bound, vendor, {&operands, 1}, {range[1].data(), results.dtype(), shape});
    all.merge({.errors = profile_of_range(bound, vendor, top_byte, accuracy)});
  }
  return all.errors.value_or(ErrorProfile{});
}

}  // namespace samebits::conformance
