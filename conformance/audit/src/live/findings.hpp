#pragma once

// What the audits of a sampler and of a transform share: options and results.

#include <string>

#include "law.hpp"
#include "samebits/conformance/audit.hpp"
#include "samebits/conformance/live_audit.hpp"
#include "samebits/reports/detail/causes.hpp"

namespace samebits::conformance::live {

using reports::Cause;

/// Throws std::invalid_argument, naming what is wrong with the distribution or the options.
Law checked_law(const Distribution& distribution, DType dtype, const LiveAuditOptions& options);

/// For a sample that the audit has drawn itself. Nothing is waived.
AuditOptions for_sample(const LiveAuditOptions& options, double false_alarms);

bool has_finding(const AuditResult& audit, Cause cause);
/// Unless there is one with its cause already.
void add_finding(AuditResult& audit, const LiveAuditOptions& options, AuditFinding finding);
/// Throws Unsupported if the audit is undecided and has no finding to fail with.
void require_verdict(const AuditResult& audit);
/// Unless it is there already.
void add_note(AuditResult& audit, std::string note);

}  // namespace samebits::conformance::live
