#pragma once

// Why a case fails. A report holds a cause as its name, since another release may have written it.

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "samebits/reports/detail/layer.hpp"
#include "samebits/reports/report.hpp"

namespace samebits::reports {

/// The more specific come first: of several that fit the data, a diagnosis names the first.
enum class Cause : std::uint8_t {
  unwritten,
  signed_umulhi,
  seed_truncated,
  wrong_rounds,
  offset_truncated,
  other_release,
  wrong_block,
  other_gpu,
  other_attention,
  wrong_dtype,
  nan_bits,
  signed_zero,
  not_conjugated,
  wrong_stride,
  wrong_offset,
  wrong_order,
  wrong_philox,
  wrong_uniform,
  wrong_transform,
  wrong_parameter,
  wrong_rounding,
  other_recipe,
  inexact_math,
  does_not_compile,
  stream_overlap,
  repeats,
  out_of_range,
  wrong_distribution,
  truncated_tail,
  modulo_bias,
  lost_precision,
  out_of_bounds,
  seed_ignored,
  not_reproducible,
  correlated,
  skipped,
  waiver_not_needed,
  unknown,
};

/// A cause in plain words.
struct Gloss {
  /// What is wrong, as a sentence without its full stop.
  std::string_view title;
  /// How that comes about.
  std::string_view meaning;
  std::string_view advice;
};

struct CauseInfo {
  Cause cause;
  std::string_view name;
  Gloss gloss;
  /// Where the fault lies, if that is not wherever it shows.
  std::optional<Layer> layer{};
  bool is_found_by_audit = false;
};

/// Every cause but `unknown`.
std::span<const CauseInfo> causes();
const CauseInfo& info_of(Cause cause);
inline std::string_view name_of(Cause cause) { return info_of(cause).name; }
inline bool operator==(std::string_view name, Cause cause) { return name == name_of(cause); }

/// Throws std::invalid_argument, listing the choices, unless `name` is one of `among`.
Cause cause_named(std::string_view name, std::span<const CauseInfo> among = causes());

Outcome failure(Cause cause, std::string reason);

/// The printable lines that a terminal shows under a failed case: its reason and its evidence, and
/// with `with_gloss`, what its cause means and what to do.
std::vector<std::string> failure_details(const Outcome& outcome, bool with_gloss);

}  // namespace samebits::reports
