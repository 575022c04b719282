#pragma once

// Collects what a report's pictures are drawn from.

#include <cstdint>
#include <optional>
#include <span>

#include "bounds.hpp"
#include "law.hpp"
#include "samebits/reports/pictures.hpp"
#include "samebits/stats/detail/histogram.hpp"
#include "samebits/view.hpp"

namespace samebits::conformance {

/// Of `count` elements from the index `first`, among which `marked` ascend from 0. None without
/// marks.
std::optional<reports::ElementMap> map_of(std::span<const std::int64_t> marked, std::uint64_t first,
                                          std::int64_t count);

/// Says that the map, if there is one, is of a tensor of this shape.
void set_shape(reports::Pictures& pictures, const Dims& shape);

/// A model with this many bins is fine enough for shape_of().
inline constexpr std::size_t kPictureBins = 256;

/// `threshold` is the p-value below which KS fails. None if the law has too few values to draw.
std::optional<reports::SampleShape> shape_of(const stats::Histogram& histogram, const Law& law,
                                             double threshold);

/// `ulps` are the distances from `expected` of its elements at `indices`.
reports::ErrorProfile profile_by_value(const ConstView& expected,
                                       std::span<const std::int64_t> indices,
                                       std::span<const std::uint64_t> ulps);

/// Of the packed results of a primitive with one operand.
reports::ErrorProfile profile_by_operand(const ErrorBound& bound, Vendor vendor,
                                         const ConstView& operand, const ConstView& results);

/// The same of operands that all have this top byte, which have been measured already.
reports::ErrorProfile profile_of_range(const ErrorBound& bound, Vendor vendor,
                                       std::uint8_t top_byte, const Accuracy& accuracy);

}  // namespace samebits::conformance
