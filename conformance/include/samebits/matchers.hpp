#pragma once

// GoogleTest's matchers for the checks and the audit. A failure's message is the diagnosis.
//
//     EXPECT_THAT(values, HasBitsOf("torch.normal", {{"seed", 42}}));
//     EXPECT_THAT(sampler, IsSound({"gamma", {{"concentration", 2}}}));
//
// They need GoogleTest 1.11 or later, but none of its headers.

#include <functional>
#include <ostream>
#include <string>
#include <utility>

#include "samebits/conformance/check_array.hpp"
#include "samebits/conformance/live_audit.hpp"
#include "samebits/reports/writers.hpp"

// NOLINTBEGIN(readability-identifier-naming): these follow GoogleTest.

namespace samebits::matchers {

/// Matches whatever converts to `Subject` and passes.
template <typename Subject>
class Passes {
 public:
  using is_gtest_matcher = void;

  Passes(std::string claim, std::function<reports::Outcome(const Subject&)> judge)
      : claim_(std::move(claim)), judge_(std::move(judge)) {}

  bool MatchAndExplain(const Subject& subject, std::ostream* explanation) const {
    const reports::Outcome outcome = judge_(subject);
    const bool passes =
        outcome.status == reports::Status::pass || outcome.status == reports::Status::waived;
    if (explanation != nullptr && !passes) {
      *explanation << "\n" << reports::outcome_text(outcome);
    }
    return passes;
  }
  void DescribeTo(std::ostream* out) const { *out << "is " << claim_; }
  void DescribeNegationTo(std::ostream* out) const { *out << "is not " << claim_; }

 private:
  std::string claim_;
  std::function<reports::Outcome(const Subject&)> judge_;
};

/// As conformance::check_array(). The array is anything that a ConstView can be made of.
inline Passes<ConstView> HasBitsOf(const std::string& recipe, const Parameters& parameters,
                                   const conformance::CheckOptions& options = {}) {
  return {"a tensor of " + recipe, [=](const ConstView& values) {
            return conformance::check_array(values, recipe, parameters, options).outcome;
          }};
}

/// `expected` must outlive the matcher.
inline Passes<ConstView> HasBitsOf(const ConstView& expected) {
  return {"the expected array, bit for bit", [=](const ConstView& values) {
            return conformance::check_array(values, expected).outcome;
          }};
}

/// `input` must outlive the matcher.
inline Passes<ConstView> IsConjugateOf(const ConstView& input) {
  return {"the input's conjugate, bit for bit", [=](const ConstView& values) {
            return conformance::check_array_conj(values, input).outcome;
          }};
}

/// As conformance::audit_sampler(), which throws if it cannot decide.
inline Passes<conformance::Sampler> IsSound(const Distribution& distribution,
                                            const conformance::SamplerTraits& traits = {},
                                            const conformance::LiveAuditOptions& options = {}) {
  return {"a sound sampler of the law " + std::string(distribution.name),
          [=](const conformance::Sampler& sampler) {
            const conformance::AuditResult audit =
                conformance::audit_sampler(sampler, distribution, traits, options);
            return audit.passed() ? reports::Outcome{} : audit.outcome();
          }};
}

}  // namespace samebits::matchers

// NOLINTEND(readability-identifier-naming)
