#pragma once

// Which bound, if any, a request's answer is held to where its bits differ from the reference's.

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "samebits/conformance/array_reader.hpp"
#include "samebits/conformance/detail/slice.hpp"

namespace samebits::conformance {

/// Takes out of `suspects`, which are indices into a packed answer, those within their bounds.
/// Empty where only the exact bits will do.
using Bound = std::function<void(const ConstView& answer, std::vector<std::int64_t>& suspects)>;

/// Does so for `values`, which are the slice's from element `first` on. Where they were read from
/// decimals, some value in each `printed` interval must be within the bound.
void clear_within_bounds(const Recipe& recipe, const Slice& slice, std::int64_t first,
                         const ConstView& values, std::span<const PrintedInterval> printed,
                         unsigned threads, std::vector<std::int64_t>& suspects);

/// `threads` is as in Execution.
Bound bound_for(const Recipe& recipe, const Start& start, unsigned threads = 1);

/// The bound refers to the memory of `operands`.
Bound bound_for(std::string_view primitive, const std::vector<ConstView>& operands);

}  // namespace samebits::conformance
