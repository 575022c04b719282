// Large samples, for the audit of outputs to judge.

#include <fmt/format.h>

#include <algorithm>

#include "live/probes.hpp"
#include "samebits/detail/interruption.hpp"
#include "samebits/stats/detail/histogram.hpp"
#include "samebits/stats/detail/repeats.hpp"
#include "sample/tests.hpp"

namespace samebits::conformance::live {
namespace {

using reports::Status;

/// A misfit from which on a small sample might show it too.
constexpr double kGrossMisfit = 0.02;
constexpr double kSuspicion = 1e-3;
constexpr std::size_t kSketchedRuns = 2048;

AuditResult audit_of(Examination& exam, const Script& calls, double threshold) {
  const std::vector<Drawn> drawn = exam.driver().draw(calls);
  std::vector<CallOutput> outputs;
  outputs.reserve(calls.size());
  for (std::size_t i = 0; i < calls.size(); ++i) {
    outputs.emplace_back(ConstView(drawn[i].bytes.data(), exam.dtype(), calls[i].shape));
  }
  return audit_law(outputs, exam.subject().law, for_sample(exam.subject().options, threshold));
}

Shows showing(Examination& exam, const std::string& cause, double threshold) {
  return [&exam, cause, threshold](const Script& calls) -> Proof {
    for (const AuditFinding& each : audit_of(exam, calls, threshold).findings) {
      if (each.status == Status::fail && each.cause == cause) {
        return each.reason;
      }
    }
    return std::nullopt;
  };
}

AuditResult check_sample(Examination& exam, const Script& calls, double threshold) {
  AuditResult result = audit_of(exam, calls, threshold);
  for (const AuditFinding& finding : result.findings) {
    if (finding.id == "audit.range" && finding.status == Status::skipped) {
      exam.driver().accept_outliers();
    }
    // probe_range() shrinks a single value further.
    const bool is_left = finding.cause == Cause::out_of_range && exam.driver().left_range();
    if (finding.status == Status::fail && !is_left) {
      exam.report(reports::cause_named(finding.cause), {calls, finding.reason},
                  showing(exam, finding.cause, threshold), Effort::rough, finding.pictures.shape);
    }
  }
  return result;
}

/// A quick look, which only decides whether the whole audit of outputs is worth its time.
bool is_suspect(Examination& exam, const std::vector<Drawn>& drawn) {
  const auto count = static_cast<double>(exam.sample_size());
  const NullHypothesis hypothesis(exam.subject().law, exam.dtype(),
                                  precision_of(exam.dtype(), exam.subject().options.format), true,
                                  count, kSuspicion / count);
  const stats::Model& model = hypothesis.model();
  stats::Histogram histogram(model);
  stats::RunSketch sketch(model, kSketchedRuns);
  PositionCounts positions(model, usual_groupings(drawn.front().values.size(), 0, 1));
  for (std::uint64_t call = 0; call < drawn.size(); ++call) {
    const std::span<const double> values = drawn[call].values;
    for (std::size_t first = 0; first < values.size(); first += kAuditChunk) {
      const auto chunk =
          values.subspan(first, std::min<std::size_t>(kAuditChunk, values.size() - first));
      detail::interruption_point(chunk.size());
      histogram.add(chunk);
      sketch.add(chunk, {call, first});
      positions.add(chunk, first, values.size());
    }
  }
  const auto is_outlier = [&](double value) {
    return hypothesis.objection_to(value + hypothesis.origin()) == Stray::outlier;
  };
  if (histogram.count() == 0 || sketch.repeated_run() || is_outlier(histogram.min()) ||
      is_outlier(histogram.max())) {
    return true;
  }
  const double unseen =
      std::max(model.below(histogram.min()).least, model.above(histogram.max()).least);
  return std::min({histogram.ks().p.value, histogram.worst_tail().p.value,
                   histogram.worst_bin().p.value, histogram.chi_squared(256).p.value,
                   positions.oddest().p.value,
                   stats::binomial_at_most(0, histogram.count(), unseen).value}) < kSuspicion;
}

/// Two calls of about these sizes. One call if two are known to overlap.
Script successive_calls(Examination& exam, std::int64_t first, std::int64_t second) {
  const State start{exam.fresh_seed(), 0};
  if (exam.found(Cause::stream_overlap) || exam.found(Cause::seed_ignored)) {
    return {exam.call({first + second}, start)};
  }
  return {exam.call({first - 2}, start), exam.call({second + 2})};
}

bool is_gross_misfit(const AuditFinding& finding) {
  const bool is_of_law =
      finding.cause == Cause::out_of_range || finding.cause == Cause::wrong_distribution ||
      finding.cause == Cause::truncated_tail || finding.cause == Cause::modulo_bias ||
      finding.cause == Cause::lost_precision;
  return is_of_law && finding.audit->statistic > kGrossMisfit;
}

}  // namespace

void probe_sample(Examination& exam) {
  const std::int64_t size = exam.sample_size();
  // Quantiles cost more than all the tests, so they get no second sample.
  const bool is_screened = !exam.subject().law.each;
  const Script all = successive_calls(exam, is_screened ? size + size / 16 : size / 2, size / 32);
  // Either might be judged, so each has half of the share.
  const double threshold = exam.sample_threshold() / 2;
  AuditResult result;
  if (is_screened && !is_suspect(exam, exam.driver().draw(all))) {
    result = check_sample(exam, successive_calls(exam, size / 16 * 3, size / 16), threshold);
  }
  if (result.findings.empty() || !result.undecided.empty()) {
    result = check_sample(exam, all, threshold);
  } else {
    exam.note(
        fmt::format("a call of {} values was screened too, for its fit, tails, lanes and repeats",
                    all.front().shape.front()));
  }
  exam.undecided = result.undecided;
  exam.has_wrong_law = std::ranges::any_of(result.findings, is_gross_misfit);
  for (const std::string& note : result.notes) {
    exam.note(fmt::format("{}: {}", name_of(exam.dtype()), note));
  }
}

// Kernels often have a path of their own for strided outputs.
void probe_strided_sample(Examination& exam) {
  if (exam.takes_strides && exam.varies()) {
    const Call strided =
        exam.call({exam.sample_size() / 8192 + 16, 63}, State{exam.fresh_seed(), 0}, {131, 2});
    check_sample(exam, {strided}, exam.next_threshold());
  }
}

void probe_sample_of(Examination& exam, const Script& calls) {
  const auto is_set = [](const Call& call) { return call.state.has_value(); };
  if (std::ranges::count_if(calls, is_set) == 1 && element_count(calls.front().shape) > 0) {
    check_sample(exam, calls, exam.sample_threshold());
  }
}

}  // namespace samebits::conformance::live
