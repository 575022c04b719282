#pragma once

// What the checks of recipes and of conjugates share.

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include "samebits/conformance/check.hpp"
#include "samebits/conformance/detail/case.hpp"

namespace samebits::conformance {

/// Says in the reason what was compared and how closely.
void describe_comparison(reports::Outcome& outcome, const std::optional<std::string>& precision);

/// Does that, and makes the report.
reports::Report report_of(std::string id, Layer layer, reports::Outcome outcome,
                          const std::optional<std::string>& precision, const CheckOptions& options,
                          std::chrono::steady_clock::time_point start);

/// A pipe gives its contents only once.
bool can_be_reread(const std::string& path);

/// Nothing if the file cannot be read again, or not in this way.
std::optional<ArrayReader> reread(const std::string& path, const ReadOptions& options);

/// A flat shape contradicts nothing, and dimensions of 1 do not count.
bool contradicts(Dims stated, Dims wanted);

/// Refuses a file whose header contradicts `shape`, which is that of `owner`.
void require_shape(const ArrayReader& reader, const Dims& shape, std::string_view owner);

}  // namespace samebits::conformance
