#include "samebits/conformance/audit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>

#include "elements.hpp"
#include "samebits/detail/names.hpp"
#include "samebits/reports/detail/waive.hpp"
#include "sample/tests.hpp"

namespace samebits::conformance {
namespace {

struct Named {
  std::string_view name;
};

/// The cases that can fail by chance share the budget equally.
constexpr double kChanceCases = 7;

void check_options(const AuditOptions& options, const Law& law) {
  if (std::isnan(options.false_alarms) || options.false_alarms < 1e-100 ||
      options.false_alarms >= 1) {
    throw std::invalid_argument(fmt::format(
        "the false-alarm budget must be from 1e-100 to below 1, not {}", options.false_alarms));
  }
  std::vector<reports::CauseInfo> waivable;
  std::ranges::copy_if(reports::causes(), std::back_inserter(waivable),
                       &reports::CauseInfo::is_found_by_audit);
  for (const std::string& cause : options.waive) {
    cause_named(cause, waivable);
  }
  if (options.closed && !std::holds_alternative<stats::Uniform>(law.distribution)) {
    throw std::invalid_argument(fmt::format("only a uniform can be closed, not {}", law.name));
  }
}

void check_calls(std::span<const CallOutput> calls, Calls how, const Law& law) {
  const CallOutput& first = calls.front();
  if (is_integer(first.dtype) && !stats::is_discrete(law.distribution)) {
    throw std::invalid_argument(
        fmt::format("the {} distribution needs floats, not {}", law.name, name_of(first.dtype)));
  }
  if (how != Calls::successive && calls.size() < 2) {
    throw std::invalid_argument("comparing seeds takes at least two calls");
  }
  for (std::size_t i = 1; i < calls.size(); ++i) {
    if (calls[i].dtype != first.dtype) {
      throw std::invalid_argument(fmt::format("{} has {} values, but the first has {}",
                                              call_name(i), name_of(calls[i].dtype),
                                              name_of(first.dtype)));
    }
    if (how == Calls::same_seed && element_count(calls[i].shape) != element_count(first.shape)) {
      throw std::invalid_argument(fmt::format(
          "calls from the same seed must have the same size, but {} has another", call_name(i)));
    }
  }
}

std::vector<std::string> notes_on(const Precision& precision, DType dtype) {
  std::vector<std::string> notes;
  if (precision.format_of_ends != precision_of(dtype).format && precision.absolute == 0) {
    notes.push_back(fmt::format("every value is a {0}, so they are judged as {0}",
                                limits_of(precision.format).name));
  }
  if (precision.step > 0) {
    notes.push_back(fmt::format("the values may lie in steps of {:.3g}, which is {}'s resolution",
                                precision.step, name_of(dtype)));
  }
  return notes;
}

}  // namespace

CallOutput::CallOutput(const ConstView& values) : dtype(values.dtype()), shape(values.shape()) {
  if (!values.is_packed()) {
    throw std::invalid_argument("the values to audit must be packed and row-major");
  }
  read = [values](std::int64_t first, std::int64_t count) {
    const std::size_t size = size_of(values.dtype());
    const std::byte* const start = static_cast<const std::byte*>(values.data()) + first * size;
    return ArrayChunk{values.dtype(), {start, start + count * size}, {}};
  };
}

CallOutput::CallOutput(const ArrayReader& file)
    : dtype(file.dtype()),
      shape(file.shape()),
      read([file](std::int64_t first, std::int64_t count) { return file.read(first, count); }) {}

Calls calls_named(std::string_view name) {
  static constexpr std::array kNames =
      std::to_array<Named>({{"successive"}, {"different-seeds"}, {"same-seed"}});
  return static_cast<Calls>(&row_named(kNames, name, "kind of calls") - kNames.data());
}

AuditResult audit(std::span<const CallOutput> calls, const Distribution& distribution,
                  const AuditOptions& options) {
  if (total_count(calls) == 0) {
    throw std::invalid_argument("there are no values to audit");
  }
  const DType dtype = calls.front().dtype;
  const Law law = law_of(distribution, dtype);
  check_options(options, law);
  check_calls(calls, options.calls, law);

  const bool must_be_equal = options.calls == Calls::same_seed;
  const std::span<const CallOutput> independent = must_be_equal ? calls.first(1) : calls;
  const double threshold = options.false_alarms / kChanceCases;
  Precision precision = precision_of(independent, law, options.dtype_is_known);
  std::optional<Finding> lost_bits;
  if (options.dtype_is_known && !stats::is_discrete(law.distribution)) {
    lost_bits = judge_precision(independent);
    // It has half of the share that a continuous law leaves to the modulus.
    lost_bits->p = stats::smallest_of(2, lost_bits->p);
    precision.relative_step = lost_bits->p.value < threshold ? lost_bits->statistic : 0;
  }
  const auto count = static_cast<double>(total_count(independent));
  const NullHypothesis hypothesis(law, dtype, precision, options.closed, count,
                                  threshold / (8 * std::max(count, 1.0)));
  const SampleStatistics observed(independent, hypothesis);
  const TestContext context{observed, hypothesis, threshold};
  AuditResult result = verdict_of(context, independent, options.calls);
  if (lost_bits) {
    if (observed.histogram.count() == 0) {
      lost_bits->explained_by = Cause::out_of_range;
    }
    result.findings.push_back(decided("precision", Cause::lost_precision, *lost_bits, context));
  }
  if (must_be_equal) {
    result.findings.push_back(
        decided("reproducibility", Cause::not_reproducible, judge_reproducibility(calls), context));
  }
  for (AuditFinding& finding : result.findings) {
    waive({}, finding, reports::waivers_of_causes(options.waive));
    if (finding.status == reports::Status::error && result.undecided.empty()) {
      result.undecided = fmt::format("{} is {}", finding.id, finding.reason);
    }
  }
  const std::vector<std::string> notes = notes_on(hypothesis.precision(), dtype);
  result.notes.insert(result.notes.begin(), notes.begin(), notes.end());
  return result;
}

}  // namespace samebits::conformance
