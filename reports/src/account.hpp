#pragma once

// What every writer for people says of a report. Nothing here is escaped.

#include <cstdint>
#include <initializer_list>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "samebits/reports/detail/causes.hpp"
#include "samebits/reports/report.hpp"

namespace samebits::reports {

using Cases = std::vector<const CaseResult*>;

/// "1,234".
std::string grouped(std::uint64_t number);
/// "1 case" or "1,234 cases".
std::string amount(std::uint64_t number, std::string_view noun);
/// To that many significant digits. JSON cannot tell an infinity from a NaN, and nor does this.
std::string figure(double value, int digits = 3);
/// "a, b and c", or with more than `most`, "a, b and 3 more".
std::string listed(std::span<const std::string> items, std::size_t most);
/// To the millisecond, as in JSON.
double rounded_seconds(double seconds);

/// "PASS", "FAIL" and so on.
std::string capitals_of(Status status);
/// "passed", "failed" and so on.
std::string_view participle_of(Status status);
/// "12 passed, 1 failed". Those in `always` are named even when there are none.
std::string counted(const Tally& tally, std::initializer_list<Status> always = {});
/// "20 of 1,700 cases ran, but no recipe did". Empty unless the report is of `run`.
std::string coverage_of(const Report& report);
/// The counts, the time and the coverage, which follow the verdict on its line.
std::string totals_of(const Report& report);
/// The verdict as a sentence without its full stop.
std::string headline_of(const Report& report);
/// Sentences on what is wrong with the run itself, an interruption among them.
std::vector<std::string> problems_of(const Report& report);
/// How many cases passed at the level `printed`.
std::size_t printed_passes(const Report& report);
/// Sentences that qualify the verdict: a shard, passes that are not exact, and the report's notes.
std::vector<std::string> notes_of(const Report& report);

Cases cases_with(const Report& report, std::initializer_list<Status> statuses);
Tally tally_of(const Cases& cases);
/// The values of one field, in the order in which they first appear.
std::vector<std::string> distinct(const Cases& cases, std::string CaseResult::* field);
/// The cases with equal keys, in the order in which those first appear.
std::vector<Cases> grouped_by(const Cases& cases, std::string (*key)(const CaseResult&));
std::vector<Cases> by_cause(const Report& report, Status status);
/// The failures by cause, and then all the errors.
std::vector<Cases> faults_of(const Report& report);
/// The waived cases by cause and waiver, and the skipped ones by backend and reason.
std::vector<Cases> waivers_of(const Report& report);
std::vector<Cases> skips_of(const Report& report);
/// "bitwise.torch.normal.* (40), ks.torch.normal and 12 more".
std::string families_of(std::span<const CaseResult* const> cases);

struct Matrix {
  explicit Matrix(const Report& report);
  const Cases& cases_at(const std::string& layer, const std::string& backend) const;

  std::vector<std::string> layers;
  std::vector<std::string> backends;
  std::map<std::pair<std::string, std::string>, Cases> cells;
};

// Causes and layers in plain words, for a reader who knows neither.

/// What to say of a case that failed, was waived or is in error, whatever its cause.
Gloss gloss_of(const Outcome& outcome);

/// Empty for a layer that it does not know.
std::string_view meaning_of_layer(std::string_view layer);

struct Fact {
  std::string label;
  std::string value;
};

/// For each backend that there is something to say of: its device, its versions, and the sum of
/// its cases' digests.
std::vector<Fact> backends_of(const Report& report);
/// Where, when and how the report was made.
std::vector<Fact> circumstances_of(const Report& report);
/// A case's diagnosis and further faults.
std::vector<Fact> findings_of(const Outcome& outcome);
/// What was measured, in a line.
std::string measures_of(const Outcome& outcome);
/// Empty if there is none.
std::string digest_of(const Outcome& outcome);
std::string reason_and_link(const AppliedWaiver& waiver);
/// The findings, the waivers and the first `mismatches`, a line each.
std::vector<std::string> evidence_of(const Outcome& outcome, std::size_t mismatches);

}  // namespace samebits::reports
