#pragma once

// What the checks of recipes and of conjugates share.

#include <optional>
#include <string>
#include <string_view>

#include "diagnosis/explanation.hpp"
#include "samebits/conformance/check.hpp"
#include "samebits/reports/detail/environment.hpp"

namespace samebits::conformance {

/// Says in the reason what was compared and how closely.
void describe_comparison(reports::Outcome& outcome, const std::optional<std::string>& precision);

/// What qualifies a verdict on files.
struct Reading {
  /// A clause from how_read for each file.
  std::string clauses;
  /// Set for decimals that do not give every bit.
  std::optional<std::string> precision;
  bool is_too_coarse = false;
};

/// Such as "; the input was read as complex64 (3, 4) from .npy".
std::string how_read(std::string_view file, const ArrayReader& reader);

/// Words the verdict, withholds a pass that the decimals cannot earn, and makes the report.
reports::Report report_of(std::string id, Layer layer, reports::Outcome outcome,
                          const Reading& reading, const CheckOptions& options,
                          reports::Clock::time_point start);

/// A flat shape contradicts nothing, and dimensions of 1 do not count.
bool contradicts(Dims stated, Dims wanted);

/// Refuses a file whose header contradicts `shape`, which is that of `owner`.
void require_shape(const ArrayReader& reader, const Dims& shape, std::string_view owner);

}  // namespace samebits::conformance
