#pragma once

// What the audits of saved outputs, of a sampler and of a transform all give.

#include <optional>
#include <string>
#include <vector>

#include "samebits/generator.hpp"
#include "samebits/reports/report.hpp"

namespace samebits::conformance {

/// One call of a sampler.
struct Call {
  DType dtype;
  Dims shape;
  /// Unset if the generator is as the call before left it.
  std::optional<Generator::State> state{};
  /// In elements. Empty for packed and row-major.
  Dims strides{};
  std::string configuration{};

  friend bool operator==(const Call&, const Call&) = default;
};

/// A fault, with its `cause` and its `reason`. The audit of saved outputs also has one for each
/// test that found none: `pass`, `error` if the sample is too small or too coarse to decide it, or
/// `skipped` if what it saw is a part of another finding.
struct AuditFinding : reports::Outcome {
  /// Such as "audit.overlap". Only the tests of saved outputs have one.
  std::string id{};
  /// The smallest that were found to show the fault. Only the audit of a sampler makes calls.
  std::vector<Call> calls{};
};

struct AuditResult {
  /// A sampler or a transform has at most one for each cause.
  std::vector<AuditFinding> findings{};
  /// Sentences: how the values were judged, what could have been detected, and what went unchecked.
  std::vector<std::string> notes{};
  /// Why values went unjudged, so that no waiver of the findings makes a pass. Usually empty.
  std::string undecided{};

  /// Whether a finding is a fault that is not waived.
  bool failed() const;
  bool passed() const { return undecided.empty() && !failed(); }
  /// A sampler's or a transform's as one case of a report, which fails with every finding, waived
  /// or not.
  reports::Outcome outcome() const;
};

}  // namespace samebits::conformance
