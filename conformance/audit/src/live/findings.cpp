#include "live/findings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <stdexcept>

#include "samebits/reports/detail/waive.hpp"
#include "sample/tests.hpp"

namespace samebits::conformance::live {

Law checked_law(const Distribution& distribution, DType dtype, const LiveAuditOptions& options) {
  if (options.sample_size < (1 << 12) || options.sample_size > (1 << 28)) {
    throw std::invalid_argument(
        fmt::format("the sample size must be from 2^12 to 2^28, not {}", options.sample_size));
  }
  Law law = law_of(distribution, dtype);
  law.forbidden = options.forbid;
  // An audit of one value refuses whatever a larger one would, before any work is done.
  const std::array<std::uint64_t, 2> zero{};
  const CallOutput call(ConstView(zero.data(), dtype, {1}));
  AuditOptions with_waivers = for_sample(options, options.false_alarms);
  with_waivers.waive = options.waive;
  audit_law({&call, 1}, law, with_waivers);
  return law;
}

AuditOptions for_sample(const LiveAuditOptions& options, double false_alarms) {
  return {.false_alarms = false_alarms,
          .closed = options.closed,
          .dtype_is_known = true,
          .forbid = options.forbid,
          .format = options.format};
}

bool has_finding(const AuditResult& audit, Cause cause) {
  return std::ranges::find(audit.findings, name_of(cause), &AuditFinding::cause) !=
         audit.findings.end();
}

void add_finding(AuditResult& audit, const LiveAuditOptions& options, AuditFinding finding) {
  if (!has_finding(audit, reports::cause_named(finding.cause))) {
    waive({}, finding, reports::waivers_of_causes(options.waive));
    audit.findings.push_back(std::move(finding));
  }
}

void require_verdict(const AuditResult& audit) {
  if (!audit.undecided.empty() && !audit.failed()) {
    throw Unsupported(audit.undecided);
  }
}

void add_note(AuditResult& audit, std::string note) {
  if (std::ranges::find(audit.notes, note) == audit.notes.end()) {
    audit.notes.push_back(std::move(note));
  }
}

}  // namespace samebits::conformance::live
