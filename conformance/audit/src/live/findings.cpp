#include "live/findings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <stdexcept>

#include "samebits/reports/detail/waive.hpp"

namespace samebits::conformance::live {

Law checked_law(const Distribution& distribution, DType dtype, const LiveAuditOptions& options) {
  if (options.sample_size < (1 << 12) || options.sample_size > (1 << 28)) {
    throw std::invalid_argument(
        fmt::format("the sample size must be from 2^12 to 2^28, not {}", options.sample_size));
  }
  // An audit of one value refuses whatever a larger one would, before any work is done.
  const std::array<std::uint64_t, 2> zero{};
  const CallOutput call(ConstView(zero.data(), dtype, {1}));
  audit({&call, 1}, distribution,
        {.false_alarms = options.false_alarms, .waive = options.waive, .closed = options.closed});
  return law_of(distribution, dtype);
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
