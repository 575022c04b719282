#include "samebits/conformance/audit_result.hpp"

#include <algorithm>

#include "samebits/reports/detail/causes.hpp"

namespace samebits::conformance {

bool AuditResult::failed() const {
  return std::ranges::count(findings, reports::Status::fail, &AuditFinding::status) > 0;
}

reports::Outcome AuditResult::outcome() const {
  reports::Outcome all;
  for (const AuditFinding& finding : findings) {
    if (all.status == reports::Status::pass) {
      all = {reports::Status::fail, finding.cause, finding.reason};
    } else {
      all.other_faults.push_back({finding.cause, finding.reason});
    }
    all.pictures.merge(finding.pictures);
  }
  if (!undecided.empty()) {
    all.other_faults.push_back({std::string(name_of(reports::Cause::skipped)), undecided});
  }
  return all;
}

}  // namespace samebits::conformance
