#pragma once

// The audit's tests. Each says what it saw; verdict.cpp runs each with the others' faults allowed
// for.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "samebits/reports/detail/causes.hpp"
#include "sample/statistics.hpp"

namespace samebits::conformance {

using reports::Cause;

struct Finding {
  stats::PValue p{};
  /// The particulars, as a sentence that is true if p is small.
  std::string reason{};
  /// The size of the deviation: a mass, a count of values or a correlation.
  double statistic = 0;
  /// About the smallest such size that would have been found.
  double detectable = 0;
  /// The cause of another finding, of which this one is a part.
  std::optional<Cause> explained_by{};
  std::optional<reports::ElementMap> map{};
  /// Why the sample can neither pass nor fail, if that is so.
  std::string undecided{};
};

/// The inputs of every statistical test in an audit.
struct TestContext {
  const SampleStatistics& observed;
  const NullHypothesis& expected;
  /// A case fails below this p-value.
  double significance_level;

  bool fails(const Finding& finding) const { return finding.p.value < significance_level; }
};

/// The p-value of something that cannot happen by chance.
inline constexpr stats::PValue kImpossible{0, -999};

/// The least likely of `findings`, which must not be empty, with its p corrected for their number.
Finding least_likely(const std::vector<Finding>& findings);

/// "the second call", from 1. An ordinal is followed by `noun`.
std::string call_name(std::uint64_t call, std::string_view noun = " call");

/// Whether the values have the significant bits of their dtype. The statistic is their relative
/// step.
Finding judge_precision(std::span<const CallOutput> calls);

/// Why `count` independent values cannot tell the law from a constant; empty if they can.
std::string why_undecided(const TestContext& context, double count);

/// KS is one of these, which share the threshold of the fit.
inline constexpr double kTestsOfFit = 5;

/// At most one of its findings fails: a modulus or a cut if that accounts for the whole misfit.
struct Shape {
  /// KS and the tests of counts.
  Finding fit;
  /// An end beyond which no value lies.
  Finding tails;
  /// Only for a randint.
  std::optional<Finding> modulo{};
  /// Sentences on a tail that is short by no more than the resolution.
  std::vector<std::string> notes{};
};
/// `histogram` has the sample or a part of it, and each value counts as `weight` of an independent
/// one.
Shape judge_shape(const TestContext& context, const stats::Histogram& histogram, double weight = 1);

Finding judge_range(const TestContext& context, const Shape& shape);

struct Repetition {
  /// At a fixed distance.
  Finding within;
  Finding between;
  /// The lags behind those two.
  std::vector<stats::Echo> echoes;
  /// `between` is of calls that are equal throughout.
  bool calls_are_equal = false;
  /// In any order, and whether those lie between calls.
  Finding scattered;
  bool scattered_between = false;
  /// What a value is worth, beside an independent one, after repeated runs.
  double weight = 1;
};
Repetition judge_repetition(const TestContext& context);
/// The count of the commonest value, against that value's own mass. The bins are too wide to see
/// it.
Finding judge_commonest(const TestContext& context);
/// The excerpt alone, less the later copy of each echo.
SampleStatistics without_repeats(const TestContext& context, std::span<const stats::Echo> echoes);

struct Dependence {
  Finding finding;
  /// The correlation of the values within each call alone.
  Finding serial;
};
Dependence judge_correlation(const TestContext& context);

/// Whether some lane, tile or place has another law than the rest. Each value counts as `weight` of
/// an independent one.
Finding judge_position(const TestContext& context, double weight);
std::string describe(const OddPlace& odd, const NullHypothesis& hypothesis);
Finding judge_triples(const TestContext& context, std::span<const double> values);
Finding judge_balance(const TestContext& context);
/// For a randint: pairs of bits, if the values `are_uniform`, and too few equal values.
Finding judge_bits(const TestContext& context, bool are_uniform);

/// Whether calls from the same state are equal.
Finding judge_reproducibility(std::span<const CallOutput> calls);

/// What `finding` comes to at the context's level, before any waiver. Its id is "audit.TEST".
AuditFinding decided(std::string_view test, Cause cause, const Finding& finding,
                     const TestContext& context);

/// As audit(), for a law that has been read. The options' `forbid` is in it.
AuditResult audit_law(std::span<const CallOutput> calls, const Law& law,
                      const AuditOptions& options);

/// Runs the tests of range, shape and independence on `calls`, which `context` is about.
AuditResult verdict_of(const TestContext& context, std::span<const CallOutput> calls, Calls how);

}  // namespace samebits::conformance
