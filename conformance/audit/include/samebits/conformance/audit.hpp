#pragma once

// Is a sampler sound, whatever its recipe? docs/audit.md describes the cases and their causes.

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "samebits/conformance/array_reader.hpp"
#include "samebits/conformance/audit_result.hpp"
#include "samebits/recipe.hpp"
#include "samebits/reports/report.hpp"

namespace samebits::conformance {

/// The output of one call of a sampler, to be read in parts.
struct CallOutput {
  /// Values in memory, packed and row-major, which must outlive this.
  explicit CallOutput(const ConstView& values);
  explicit CallOutput(const ArrayReader& file);

  DType dtype;
  Dims shape;
  std::function<ArrayChunk(std::int64_t first, std::int64_t count)> read;
};

/// How the calls were made.
enum class Calls : std::uint8_t {
  /// One after another, from one generator. They must be independent.
  successive,
  /// Each from a seed of its own. They must be independent.
  different_seeds,
  /// Each from the same state. They must be equal.
  same_seed,
};
/// "successive", "different-seeds" or "same-seed".
Calls calls_named(std::string_view name);

struct AuditOptions {
  Calls calls = Calls::successive;
  /// At most this is the chance that the whole audit finds fault with a sound sampler.
  double false_alarms = 1e-6;
  /// Findings with these causes have the status `waived`.
  std::vector<std::string> waive{};
  /// A uniform may return `high`, as cuRAND's does.
  bool closed = false;
  /// The sampler was asked for the values' dtype, so they must have its bits. Otherwise they may
  /// have been widened before they were saved.
  bool dtype_is_known = false;
  /// Values that must not occur, such as an exponential's 0.
  std::vector<double> forbid{};
  /// The format that the values were rounded to before they were widened: "e4m3", "e5m2", "tf32",
  /// "bfloat16" or "float16". Empty if that is the dtype's.
  std::string format{};
};

/// The distributions that can be audited, each with its parameters' defaults ("" where it has
/// none).
std::vector<Distribution> distributions();

/// The dtype that samplers of one of those give unless they are told otherwise.
DType usual_dtype(std::string_view distribution);

/// The law whose CDF is `cdf`, a function from a double to a double. It is asked only from `low` to
/// `high`.
template <std::invocable<double> Function>
Distribution distribution_with(Function cdf, double low = -HUGE_VAL, double high = HUGE_VAL) {
  return {"given", {{"low", low}, {"high", high}}, {}, [cdf](std::span<const double> points) {
            std::vector<double> chances(points.size());
            std::ranges::transform(points, chances.begin(), cdf);
            return chances;
          }};
}

/// Takes bounded memory, whatever the calls' sizes. Throws std::invalid_argument for a bad
/// distribution or option, for calls of different dtypes, and if there are no values.
AuditResult audit(std::span<const CallOutput> calls, const Distribution& distribution,
                  const AuditOptions& options = {});

/// Audits a file from each call, as a report whose backend is `file`.
reports::Report audit_files(std::span<const std::string> paths, const ReadOptions& read_options,
                            const Distribution& distribution, const AuditOptions& options = {},
                            const std::string& command_line = {});

}  // namespace samebits::conformance
