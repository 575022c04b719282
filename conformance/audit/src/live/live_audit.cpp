#include "samebits/conformance/live_audit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <stdexcept>

#include "live/probes.hpp"

namespace samebits::conformance {
namespace {

using live::Examination;

struct Probe {
  /// For the note, if the sampler declines one of its calls.
  std::string_view what;
  void (*run)(Examination&);
  /// It can tell a value from an element that was never written.
  bool suits_gaps = false;
};

constexpr std::array kProbes = std::to_array<Probe>({
    {"the bounds", live::probe_bounds},
    {"the generator", live::probe_generator},
    {"reproducibility", live::probe_reproducibility},
    {"the seed's bits", live::probe_seeds},
    {"successive calls", live::probe_successive_calls},
    {"large offsets", live::probe_counter_wrap},
    {"shifted streams", live::probe_shared_streams},
    {"the distribution", live::probe_sample},
    {"the distribution of strided outputs", live::probe_strided_sample},
    {"neighbouring streams", live::probe_neighbours},
    {"each position", live::probe_positions},
    {"the range", live::probe_range, true},
    {"the bounds", live::report_stray_writes, true},
});

constexpr std::string_view kNeverWritten = "some elements are never written";

/// Says why the values were not held to the distribution; empty if they were.
std::string examine(Examination& exam) {
  for (const Probe& probe : kProbes) {
    if (!exam.writes_all && !probe.suits_gaps) {
      continue;
    }
    const auto refusal = exam.unless_refused(probe.what, [&] { probe.run(exam); });
    if (refusal && probe.run == live::probe_sample) {
      exam.undecided =
          fmt::format("it declines the calls that test its distribution: {}", *refusal);
    }
  }
  return exam.found(reports::Cause::unwritten) ? std::string(kNeverWritten) : exam.undecided;
}

}  // namespace

AuditResult audit_sampler(const Sampler& sampler, const Distribution& distribution,
                          const SamplerTraits& traits, const LiveAuditOptions& options) {
  if (traits.dtypes.empty()) {
    throw std::invalid_argument("a sampler needs a dtype to be audited in");
  }
  std::map<DType, Law> laws;
  for (const DType dtype : traits.dtypes) {
    laws.emplace(dtype, live::checked_law(distribution, dtype, options));
  }
  const std::vector<std::string> configurations =
      traits.configurations.empty() ? std::vector<std::string>{""} : traits.configurations;
  AuditResult audit;
  bool has_judged_values = false;
  std::string first_excuse;
  const auto excuse = [&](DType dtype, std::string_view why) {
    std::string note = fmt::format("{} went unchecked: {}", name_of(dtype), why);
    live::add_note(audit, note);
    first_excuse = first_excuse.empty() ? note : first_excuse;
    return note;
  };
  for (const DType dtype : traits.dtypes) {
    for (const std::string& configuration : configurations) {
      try {
        Examination exam({sampler, laws.at(dtype), traits, options}, dtype, configuration, audit);
        const std::string why = examine(exam);
        has_judged_values |= why.empty();
        // Other dtypes may stand in for one that cannot be judged, but not for a faulty one.
        if (const std::string note = why.empty() ? "" : excuse(dtype, why);
            exam.has_fault() && audit.undecided.empty()) {
          audit.undecided = note;
        }
      } catch (const Unsupported& refusal) {
        excuse(dtype, refusal.what());
        continue;
      }
      // Configurations that give the same values have the same faults.
      if (!live::has_finding(audit, reports::Cause::not_reproducible)) {
        break;
      }
    }
  }
  if (!has_judged_values) {
    audit.undecided = first_excuse;
  }
  live::require_verdict(audit);
  return audit;
}

AuditResult audit_calls(const Sampler& sampler, const Distribution& distribution,
                        const std::vector<Call>& calls, const SamplerTraits& traits,
                        const LiveAuditOptions& options) {
  if (calls.empty() || !calls.front().state) {
    throw std::invalid_argument("there must be a first call, and it needs a seed");
  }
  const DType dtype = calls.front().dtype;
  for (const Call& call : calls) {
    if (call.dtype != dtype || call.shape.empty()) {
      throw std::invalid_argument("the calls must have one dtype, and each at least one dimension");
    }
    if (std::ranges::any_of(call.strides, [](std::int64_t stride) { return stride < 1; })) {
      throw std::invalid_argument("a call's strides must be positive");
    }
  }
  const Law law = live::checked_law(distribution, dtype, options);
  AuditResult audit;
  Examination exam({sampler, law, traits, options}, dtype, calls.front().configuration, audit);
  live::probe_contract_of(exam, calls);
  if (!exam.writes_all) {
    audit.undecided = kNeverWritten;
  } else if (exam.found(reports::Cause::not_reproducible) ||
             exam.found(reports::Cause::seed_ignored)) {
    live::probe_sample_of(exam, {calls.front()});
  } else {
    live::probe_reuse_in(exam, calls);
    live::probe_sample_of(exam, calls);
    live::probe_neighbours_in(exam, calls);
    live::probe_positions_in(exam, calls);
  }
  live::require_verdict(audit);
  return audit;
}

}  // namespace samebits::conformance
