#include <fmt/format.h>

#include <algorithm>

#include "account.hpp"
#include "samebits/reports/detail/coverage.hpp"
#include "samebits/reports/detail/text.hpp"
#include "samebits/reports/writers.hpp"

namespace samebits::reports {
namespace {

constexpr std::size_t kCausesShown = 10;
/// How many are shown of the failures that no known cause unites.
constexpr std::size_t kUnexplainedShown = 3;
constexpr std::size_t kMismatchesShown = 3;
constexpr std::size_t kSkipsShown = 5;
constexpr std::size_t kWaiversExplained = 4;

std::string painted(Status status, bool colour) {
  const int green_or_red = status == Status::pass ? 32 : 31;
  return colour ? fmt::format("\x1b[1m\x1b[{}m{}\x1b[0m", green_or_red, capitals_of(status))
                : capitals_of(status);
}

/// Whatever it is given stays on its one line.
template <typename... Args>
std::string line(fmt::format_string<Args...> format, Args&&... args) {
  return printable(fmt::format(format, std::forward<Args>(args)...)) + '\n';
}

std::string table_of(const Report& report) {
  const Matrix matrix(report);
  std::vector<std::vector<std::string>> rows{{"layer"}};
  std::ranges::transform(matrix.backends, std::back_inserter(rows[0]), printable);
  for (const std::string& layer : matrix.layers) {
    rows.push_back({printable(layer)});
    for (const std::string& backend : matrix.backends) {
      rows.back().push_back(counted(tally_of(matrix.cases_at(layer, backend))));
    }
  }
  return matrix.layers.empty() ? "" : fmt::format("\n{}", aligned(rows));
}

std::vector<std::string> sweep_row(const std::string& id, const SweepFigures& sweep) {
  std::vector<std::string> row{printable(id), "", std::to_string(sweep.mismatches)};
  if (const std::optional<SweepAccuracy>& accuracy = sweep.accuracy) {
    row.push_back(fmt::format("{} {}{}", figure(accuracy->largest_error, 4),
                              printable(accuracy->unit),
                              accuracy->beyond_bound > 0 ? ", beyond its bound" : ""));
    row.emplace_back();
    for (const Element& operand : accuracy->operands) {
      row.back().append(row.back().empty() ? "" : " ").append(printable(operand.hex));
    }
  }
  if (const std::optional<SweepValues>& values = sweep.values) {
    row.push_back(
        printable(fmt::format("{} to {}", values->lowest.decimal, values->highest.decimal)));
    if (values->distance) {
      row.push_back(fmt::format("{:.3g}", *values->distance));
    }
  }
  return row;
}

/// The whole sweeps of several chunks, with one row for backends whose figures are the same.
std::string sweeps_of(const Report& report) {
  std::vector<std::vector<std::string>> rows;
  std::vector<std::string> backends;
  for (const CaseResult& result : report.cases) {
    const std::optional<SweepFigures>& sweep = result.outcome.sweep;
    if (!sweep || sweep->chunks < std::max<std::uint64_t>(sweep->all_chunks, 2)) {
      continue;
    }
    const std::vector<std::string> row = sweep_row(result.id, *sweep);
    const std::size_t at = std::ranges::find(rows, row) - rows.begin();
    if (at == rows.size()) {
      rows.push_back(row);
      backends.push_back(printable(result.backend));
    } else {
      backends[at].append(", ").append(printable(result.backend));
    }
  }
  if (rows.empty()) {
    return {};
  }
  for (std::size_t n = 0; n < rows.size(); ++n) {
    rows[n][1] = backends[n];
  }
  rows.insert(rows.begin(),
              {"sweep", "on", "mismatches", "largest error", "at", "values", "distance"});
  return fmt::format("\n{}", aligned(rows));
}

std::string failure_text(const CaseResult& result, bool with_gloss, bool colour) {
  const Outcome& outcome = result.outcome;
  std::string text = painted(outcome.status, colour) +
                     line(" {} on {}{}{}", result.id, result.backend,
                          outcome.cause.empty() ? "" : ", cause: ", outcome.cause);
  for (const std::string& detail : failure_details(outcome, with_gloss)) {
    text += line("  {}", detail);
  }
  return result.command.empty() ? text : text + line("  repeat: {}", result.command);
}

/// The first case stands for all that share its cause.
std::string fault_text(const Cases& cases, bool colour) {
  const Outcome& first = cases.front()->outcome;
  const bool is_explained = first.status == Status::fail && first.cause != Cause::unknown;
  const std::size_t shown = std::min(cases.size(), is_explained ? 1 : kUnexplainedShown);
  std::string text;
  for (std::size_t n = 0; n < shown; ++n) {
    text.append("\n").append(failure_text(*cases[n], is_explained, colour));
  }
  const Cases rest(cases.begin() + static_cast<std::ptrdiff_t>(shown), cases.end());
  if (!rest.empty()) {
    text += line("  and {} more {} on {}: {}", rest.size(),
                 first.status == Status::fail ? "with this cause" : "in error",
                 listed(distinct(rest, &CaseResult::backend), 3), families_of(rest));
  }
  return text;
}

std::size_t count_from(const std::vector<Cases>& groups, std::size_t first) {
  std::size_t count = 0;
  for (std::size_t n = first; n < groups.size(); ++n) {
    count += groups[n].size();
  }
  return count;
}

std::string faults_text(const Report& report, bool colour) {
  const std::vector<Cases> faults = faults_of(report);
  std::string text;
  for (std::size_t n = 0; n < std::min(faults.size(), kCausesShown); ++n) {
    text += fault_text(faults[n], colour);
  }
  if (const std::size_t rest = count_from(faults, kCausesShown); rest > 0) {
    text.append("\n").append(line("... and {} more with other causes, which --report lists", rest));
  }
  return text;
}

std::string skips_text(const Report& report) {
  const std::vector<Cases> skips = skips_of(report);
  std::string text;
  for (std::size_t n = 0; n < std::min(skips.size(), kSkipsShown); ++n) {
    const CaseResult& first = *skips[n].front();
    text += line("{} skipped on {}: {}", skips[n].size(), first.backend, first.outcome.reason);
  }
  const std::size_t rest = count_from(skips, kSkipsShown);
  return rest == 0 ? text : text + line("{} skipped for other reasons, which --report lists", rest);
}

std::string waivers_text(const Report& report) {
  const std::vector<Cases> waivers = waivers_of(report);
  std::string text;
  // Many waivers' reasons would bury the verdict.
  if (waivers.size() > kWaiversExplained) {
    std::vector<std::string> causes;
    for (const Cases& cases : by_cause(report, Status::waived)) {
      causes.push_back(fmt::format("{} {}", cases.size(), cases.front()->outcome.cause));
    }
    return line("waived: {}; --report has the reasons", listed(causes, kCausesShown));
  }
  for (const Cases& cases : waivers) {
    const CaseResult& first = *cases.front();
    const std::string lead =
        fmt::format("waived: {} on {}{}", first.id, first.backend,
                    cases.size() > 1 ? fmt::format(" and {} more", cases.size() - 1) : "");
    if (first.outcome.waivers.empty()) {
      text += line("{}, cause {}: {}", lead, first.outcome.cause, first.outcome.reason);
    }
    for (const AppliedWaiver& waiver : first.outcome.waivers) {
      text += line("{}, cause {}: {}", lead, waiver.cause, reason_and_link(waiver));
    }
  }
  return text;
}

std::string remarks_text(const Report& report) {
  std::string text = skips_text(report) + waivers_text(report);
  for (const std::string& note : notes_of(report)) {
    text += line("note: {}", note);
  }
  for (const std::string& problem : problems_of(report)) {
    text += line("problem: {}", problem);
  }
  return text;
}

/// Whether it is of one saved array, and so needs no table.
bool is_one_check(const Report& report) {
  return report.cases.size() == 1 && report.cases.front().backend == "file" &&
         report.cases.front().layer != name_of(Layer::distribution);
}

std::string check_text(const CaseResult& result, bool colour) {
  const Outcome& outcome = result.outcome;
  if (has_gone_wrong(outcome)) {
    return fault_text({&result}, colour).substr(1);
  }
  if (outcome.status == Status::waived) {
    return painted(Status::waived, colour) + line(" {}, cause: {}", result.id, outcome.cause) +
           line("  {}", outcome.reason);
  }
  if (outcome.status != Status::pass) {
    return {};
  }
  std::string text =
      painted(Status::pass, colour) +
      (outcome.comparison ? line(" {}, level {}", result.id, outcome.comparison->level())
                          : line(" {}", result.id));
  text += line("  {}", outcome.reason);
  for (const std::string& finding : evidence_of(outcome, 0)) {
    text += line("  {}", finding);
  }
  return text;
}

}  // namespace

std::vector<std::string> failure_details(const Outcome& outcome, bool with_gloss) {
  std::vector<std::string> lines = evidence_of(outcome, kMismatchesShown);
  if (!outcome.reason.empty()) {
    lines.insert(lines.begin(), outcome.reason);
  }
  if (with_gloss) {
    const Gloss gloss = gloss_of(outcome);
    lines.insert(lines.begin(), fmt::format("{}.", gloss.title));
    lines.push_back(fmt::format("to do: {}", gloss.advice));
  }
  std::ranges::transform(lines, lines.begin(), printable);
  return lines;
}

std::string outcome_text(const Outcome& outcome) {
  std::string text = line("cause: {}", outcome.cause);
  for (const std::string& detail : failure_details(outcome, outcome.cause != Cause::unknown)) {
    text += line("  {}", detail);
  }
  return text;
}

std::string terminal_text(const Report& report, bool colour) {
  if (is_one_check(report)) {
    return check_text(report.cases.front(), colour) + remarks_text(report);
  }
  const Environment& environment = report.environment;
  std::string text = line("samebits {} on {} ({}){}{}", environment.version, environment.cpu,
                          environment.vector_target, environment.gpu ? " and " : "",
                          environment.gpu ? environment.gpu->name : "");
  for (const auto& [name, description] : backends_of(report)) {
    text += line("{}: {}", name, description);
  }
  return fmt::format("{}{}{}{}\n{}{}: {}\n", text, table_of(report), sweeps_of(report),
                     faults_text(report, colour), remarks_text(report),
                     painted(verdict_of(report), colour), printable(totals_of(report)));
}

}  // namespace samebits::reports
