#pragma once

// Reading the outputs of calls in bounded memory.

#include <algorithm>
#include <cstdint>
#include <functional>
#include <numeric>
#include <span>

#include "elements.hpp"
#include "samebits/conformance/audit.hpp"
#include "samebits/detail/interruption.hpp"
#include "samebits/stats/detail/repeats.hpp"

namespace samebits::conformance {

/// Values are read and tested this many at a time.
inline constexpr std::int64_t kAuditChunk = std::int64_t{1} << 20;

/// The number of values, with a complex element's parts counted apart.
inline std::uint64_t count_of(const CallOutput& call) {
  return element_count(call.shape) * parts_of(call.dtype);
}

inline std::uint64_t total_count(std::span<const CallOutput> calls) {
  return std::transform_reduce(calls.begin(), calls.end(), std::uint64_t{0}, std::plus{}, count_of);
}

/// Calls visit(chunk, the place of its first value) in order, until that returns false. Says
/// whether it came to the end.
template <typename Visit>
bool for_each_chunk(std::span<const CallOutput> calls, Visit visit) {
  for (std::size_t call = 0; call < calls.size(); ++call) {
    const std::int64_t count = element_count(calls[call].shape);
    for (std::int64_t first = 0; first < count; first += kAuditChunk) {
      const auto index = static_cast<std::uint64_t>(first * parts_of(calls[call].dtype));
      detail::interruption_point(kAuditChunk);
      if (!visit(calls[call].read(first, std::min(kAuditChunk, count - first)),
                 stats::Place{call, index})) {
        return false;
      }
    }
  }
  return true;
}

/// Likewise visit(value, the interval that it was printed from).
template <typename Visit>
bool for_each_value(std::span<const CallOutput> calls, Visit visit) {
  return for_each_chunk(calls, [&](const ArrayChunk& chunk, stats::Place /*first*/) {
    const std::vector<double> values = widened(chunk.view());
    for (std::size_t i = 0; i < values.size(); ++i) {
      const PrintedInterval exact{values[i], values[i]};
      if (!visit(values[i], chunk.intervals.empty() ? exact : chunk.intervals[i])) {
        return false;
      }
    }
    return true;
  });
}

}  // namespace samebits::conformance
