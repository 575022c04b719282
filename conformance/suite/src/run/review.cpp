#include "run/review.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "backends/unanswered.hpp"
#include "samebits/reports/detail/coverage.hpp"
#include "waivers/waivers.hpp"

namespace samebits::conformance {
namespace {

using reports::CaseResult;

/// Why the cases of one backend earn it no pass, though none may have failed. Empty if they do.
/// `subjects` are by id.
std::string lack_of_evidence(const std::string& backend, std::span<const CaseResult* const> results,
                             const std::map<std::string, std::string>& subjects, bool was_named) {
  const auto is_skip = [](const CaseResult* each) { return was_skipped(each->outcome); };
  // By subject, the reason of its first skip.
  std::map<std::string, std::string> unanswered;
  for (const CaseResult* result : results) {
    const std::map<std::string, std::string>& found = result->outcome.diagnosis.particulars;
    if (const auto subject = found.find(kUnanswered); subject != found.end()) {
      unanswered.try_emplace(subject->second, result->outcome.reason);
    }
  }
  if (std::ranges::all_of(results, is_skip)) {
    const std::string last = results.empty() ? "" : results.back()->outcome.reason;
    return was_named ? ran_no_case(backend, unanswered.empty() ? last : unanswered.begin()->second)
                     : "";
  }
  for (const CaseResult* result : results) {
    if (!is_skip(result) && !is_of_empty_tensor(result->outcome)) {
      unanswered.erase(subjects.at(result->id));
      if (is_of_recipe(*result)) {
        unanswered.erase(std::string(Unanswered::kAnyRecipe));
      }
    }
  }
  if (unanswered.empty()) {
    return {};
  }
  return fmt::format(
      "backend {} answered no case of {} ({}); have it answer one, or give filters that leave "
      "them out",
      backend, fmt::join(std::views::keys(unanswered), ", "), unanswered.begin()->second);
}

}  // namespace

reports::Outcome failed_skip(const std::string& reason) {
  return failure(reports::Cause::skipped, fmt::format("skipped under --no-skips: {}", reason));
}

std::string ran_no_case(const std::string& backend, const std::string& reason) {
  return fmt::format("backend {} ran no case: {}", backend, reason);
}

void review_run(reports::Report& report, std::span<const Case> cases) {
  const reports::Settings settings = report.settings.value_or(reports::Settings{});
  std::map<std::string, std::string> subjects;
  for (const Case& each : cases) {
    subjects[each.id] = each.subject;
  }
  for (const reports::BackendDescription& backend : report.environment.backends) {
    std::vector<const CaseResult*> results;
    for (const CaseResult& result : report.cases) {
      if (result.backend == backend.name) {
        results.push_back(&result);
      }
    }
    if (std::string lack =
            lack_of_evidence(backend.name, results, subjects, settings.backends_were_named);
        !lack.empty()) {
      report.problems.push_back(std::move(lack));
    }
  }
  if (report.waiver_file) {
    std::vector<std::string> all_ids;
    for (Case& each : select_cases({Level::exhaustive, {}, settings.triton})) {
      all_ids.push_back(std::move(each.id));
    }
    review_waivers(report, all_ids);
  }
}

}  // namespace samebits::conformance
