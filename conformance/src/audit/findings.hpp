#pragma once

// The audit's tests. Each says what it saw; verdict.cpp decides which finding explains which.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "audit/evidence.hpp"

namespace samebits::conformance {

struct Finding {
  stats::PValue p{};
  /// The particulars, as a sentence that is true if p is small.
  std::string reason{};
  /// The size of the deviation: a mass, a count of values or a correlation.
  double statistic = 0;
  /// About the smallest such size that would have been found.
  double detectable = 0;
  /// The cause of another finding that accounts for this one.
  std::string explained_by{};
  std::optional<reports::ElementMap> map{};
};

/// What every test is given.
struct Hearing {
  const Evidence& evidence;
  const Expectation& expectation;
  /// A case fails below this p-value.
  double threshold;

  bool fails(const Finding& finding) const { return finding.p.value < threshold; }
};

/// Of something that cannot happen by chance.
inline constexpr stats::PValue kImpossible{0, -999};

/// The least likely of `findings`, which must not be empty, with its p corrected for their number.
Finding least_likely(const std::vector<Finding>& findings);

/// "the second call", from 1.
std::string call_name(std::uint64_t call);

Finding judge_range(const Hearing& hearing);

/// KS is one of these, which share the threshold of the fit.
inline constexpr double kTestsOfFit = 5;

struct Shape {
  /// KS alone, which keeps its meaning when values repeat.
  Finding distance;
  /// KS and the tests of counts.
  Finding fit;
  /// An end beyond which no value lies.
  Finding tails;
  /// Only for a randint.
  std::optional<Finding> modulo;
  /// Of a tail that is short by no more than the resolution.
  std::vector<std::string> notes;
};
Shape judge_shape(const Hearing& hearing);

struct Repetition {
  /// At a fixed distance.
  Finding within;
  Finding between;
  /// `between` is of calls that are equal throughout.
  bool calls_are_equal = false;
  /// In any order, and whether those lie between calls.
  Finding scattered;
  bool scattered_between = false;
  /// The share of the sample's worth that is left after repeated runs.
  double worth = 1;
};
/// `distance` is the KS distance: far from the model, its chances of equal values do not hold.
Repetition judge_repetition(const Hearing& hearing, double distance);

struct Dependence {
  Finding finding;
  /// The same, of the values within each call alone.
  Finding serial;
  /// So strong that no wrong distribution can account for it.
  bool is_gross = false;
};
Dependence judge_correlation(const Hearing& hearing);

/// Whether calls from the same state are equal.
Finding judge_reproducibility(std::span<const CallOutput> calls);

struct Ruling {
  /// Of the case, after "audit.".
  std::string_view name;
  std::string_view cause;
  Finding finding;
};

struct Verdict {
  std::vector<Ruling> rulings;
  std::vector<std::string> notes;
};
/// Runs every test but that of reproducibility.
Verdict verdict_of(const Hearing& hearing, Calls calls);

}  // namespace samebits::conformance
