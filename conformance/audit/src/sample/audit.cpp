#include "samebits/conformance/audit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>

#include "elements.hpp"
#include "samebits/detail/names.hpp"
#include "samebits/reports/detail/waive.hpp"
#include "sample/quantiles.hpp"
#include "sample/tests.hpp"

namespace samebits::conformance {
namespace {

struct Named {
  std::string_view name;
};

constexpr std::uint64_t kValuesForSlack = std::uint64_t{1} << 14;
/// The cases that can fail by chance share the budget equally.
constexpr double kChanceCases = 11;
/// Quantiles that arithmetic may move further than this show nothing.
constexpr double kLargestSlack = 0.2;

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
  if (!precision.is_stated && precision.format_of_ends != precision_of(dtype).format &&
      precision.absolute == 0) {
    notes.push_back(fmt::format("every value is a {0}, so they are judged as {0}",
                                limits_of(precision.format).name));
  }
  if (precision.step > 0) {
    notes.push_back(fmt::format("the values may lie in steps of {:.3g}, which is {}'s resolution",
                                precision.step, name_of(dtype)));
  }
  return notes;
}

Precision precision_for(std::span<const CallOutput> calls, const Law& law,
                        const AuditOptions& options) {
  Precision precision = precision_of(calls, law, options.dtype_is_known);
  // The few values of a dropout or a rounding may fit a narrower format by chance.
  if (!options.format.empty() ||
      (law.each && !law.each->is_continuous() && options.dtype_is_known)) {
    const Precision stated = precision_of(calls.front().dtype, options.format);
    precision.format = precision.format_of_ends = stated.format;
    precision.is_stated = stated.is_stated;
  }
  return precision;
}

void note_end(AuditResult& result, const std::optional<ReachedEnd>& end) {
  if (end) {
    result.notes.push_back(note_on_end(
        end->value,
        fmt::format("at index {} of {}", end->first.index, call_name(end->first.stream))));
  }
}

/// Runs the tests on the calls' values, and then `conclude` on their result.
using Conclude = std::function<void(AuditResult&, const TestContext&)>;

AuditResult audit_values(std::span<const CallOutput> calls, const NullHypothesis& hypothesis,
                         Calls how, double threshold, const Conclude& conclude) {
  const SampleStatistics observed(calls, hypothesis);
  const TestContext context{observed, hypothesis, threshold};
  AuditResult result = verdict_of(context, calls, how);
  note_end(result, observed.end);
  conclude(result, context);
  return result;
}

std::vector<double> every(std::uint64_t step, const CallOutput& call) {
  std::vector<double> taken;
  for_each_chunk({&call, 1}, [&](const ArrayChunk& chunk, stats::Place first) {
    const std::vector<double> values = widened(chunk.view());
    for (std::uint64_t i = taken.size() * step - first.index; i < values.size(); i += step) {
      taken.push_back(values[i]);
    }
    return true;
  });
  return taken;
}

/// Why the quantiles, which are partly drawn at random, would fit whatever the sampler; or empty.
std::string why_quantiles_say_nothing(const Law& law, const QuantileTransform& transform,
                                      const TestContext& context) {
  if (const double slack = context.expected.precision().slack; slack > kLargestSlack) {
    return fmt::format(
        "the values are too coarse: rounding may move {:.0f}% of a distribution's mass",
        100 * slack);
  }
  if (transform.surprise() == 0) {
    return law.each->why_never_certain();
  }
  const double chance = std::exp(-transform.surprise());
  return chance < context.significance_level ? ""
                                             : fmt::format(
                                                   "too few values: these very ones have a chance "
                                                   "of {:.2g}, so they may be a constant's",
                                                   chance);
}

AuditResult audit_quantiles(std::span<const CallOutput> calls, const Law& law,
                            const PlacementRules& rules, Calls how, double threshold,
                            const Conclude& conclude) {
  QuantileTransform transform(law, rules);
  std::vector<CallOutput> quantiles(calls.begin(), calls.end());
  for (std::uint64_t n = 0; n < calls.size(); ++n) {
    quantiles[n].dtype = DType::float64;
    quantiles[n].read = [&, n](std::int64_t first, std::int64_t count) {
      const std::vector<double> values = transform(widened(calls[n].read(first, count).view()),
                                                   {n, static_cast<std::uint64_t>(first)});
      const std::span<const std::byte> bytes = std::as_bytes(std::span(values));
      return ArrayChunk{DType::float64, {bytes.begin(), bytes.end()}, {}};
    };
  }
  const CallOutput& longest = *std::ranges::max_element(calls, {}, count_of);
  const std::uint64_t step = count_of(longest) / kValuesForSlack | 1;
  const NullHypothesis hypothesis =
      transform.hypothesis(every(step, longest), step, static_cast<double>(total_count(calls)));
  SampleStatistics observed(quantiles, hypothesis, law.each->groupings());
  observed.strays.value = transform.strays().value;
  observed.strays.kind = transform.strays().kind;
  const TestContext context{observed, hypothesis, threshold};
  AuditResult result = verdict_of(context, quantiles, how);
  for (AuditFinding& finding : result.findings) {
    if (finding.status == reports::Status::fail && finding.cause != Cause::out_of_range) {
      finding.reason =
          fmt::format("as quantiles of their {} distributions: {}", law.name, finding.reason);
    }
  }
  AuditFinding& fit = *std::ranges::find(result.findings, "audit.distribution", &AuditFinding::id);
  if (const std::string why = why_quantiles_say_nothing(law, transform, context); !why.empty()) {
    fit = decided("distribution", Cause::wrong_distribution, {.undecided = why}, context);
  }
  note_end(result, transform.end());
  conclude(result, context);
  return result;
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
  const Dims& shape = calls.front().shape;
  Law law = law_of(distribution, calls.front().dtype, shape);
  law.forbidden = options.forbid;
  if (law.each && std::ranges::count(calls, shape, &CallOutput::shape) < std::ssize(calls)) {
    throw std::invalid_argument(fmt::format(
        "with a law for each element, as here with {}, the calls must have one shape", law.name));
  }
  return audit_law(calls, law, options);
}

AuditResult audit_law(std::span<const CallOutput> calls, const Law& law,
                      const AuditOptions& options) {
  const DType dtype = calls.front().dtype;
  check_options(options, law);
  check_calls(calls, options.calls, law);

  const bool must_be_equal = options.calls == Calls::same_seed;
  const std::span<const CallOutput> independent = must_be_equal ? calls.first(1) : calls;
  const double threshold = options.false_alarms / kChanceCases;
  Precision precision = precision_for(independent, law, options);
  std::optional<Finding> lost_bits;
  const bool is_continuous =
      law.each ? law.each->is_continuous() : !stats::has_atoms(law.distribution);
  if (options.dtype_is_known && is_continuous && !precision.is_stated) {
    lost_bits = judge_precision(independent);
    // It has half of the share that a continuous law leaves to the modulus.
    lost_bits->p = stats::smallest_of(2, lost_bits->p);
    precision.relative_step = lost_bits->p.value < threshold ? lost_bits->statistic : 0;
  }
  const auto count = static_cast<double>(total_count(independent));
  const double rarest = threshold / (8 * std::max(count, 1.0));
  const auto conclude = [&](AuditResult& result, const TestContext& context) {
    if (lost_bits) {
      if (context.observed.histogram.count() == 0) {
        lost_bits->explained_by = Cause::out_of_range;
      }
      result.findings.push_back(decided("precision", Cause::lost_precision, *lost_bits, context));
    }
    if (must_be_equal) {
      result.findings.push_back(decided("reproducibility", Cause::not_reproducible,
                                        judge_reproducibility(calls), context));
    }
  };
  AuditResult result =
      law.each ? audit_quantiles(independent, law,
                                 {precision, is_integer(dtype), options.closed, rarest},
                                 options.calls, threshold, conclude)
               : audit_values(independent, {law, dtype, precision, options.closed, count, rarest},
                              options.calls, threshold, conclude);
  for (AuditFinding& finding : result.findings) {
    waive({}, finding, reports::waivers_of_causes(options.waive));
    if (finding.status == reports::Status::error && result.undecided.empty()) {
      result.undecided = fmt::format("{} is {}", finding.id, finding.reason);
    }
  }
  const std::vector<std::string> notes = notes_on(precision, dtype);
  result.notes.insert(result.notes.begin(), notes.begin(), notes.end());
  return result;
}

}  // namespace samebits::conformance
