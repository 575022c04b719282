#include "samebits/conformance/detail/waivers.hpp"
#include "samebits/reports/detail/coverage.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "samebits/detail/triton_release.hpp"
#include "samebits/reports/detail/causes.hpp"
#include "waivers/built_in.hpp"
#include "waivers/waivers.hpp"

namespace samebits::conformance {
namespace {

using reports::BackendDescription;
using reports::CaseResult;
using reports::matches;
using reports::Outcome;
using reports::Report;
using reports::Status;
using reports::Waiver;

bool is_for(const Waiver& waiver, const BackendDescription& backend) {
  const auto has_version = [&](const auto& wanted) {
    const auto version = backend.versions.find(wanted.first);
    return version != backend.versions.end() && matches(wanted.second, version->second);
  };
  // A plug-in is named by its path, which differs from one build folder to the next.
  const std::string file_name = backend.name.substr(backend.name.rfind('/') + 1);
  return (matches(waiver.backend, backend.name) || matches(waiver.backend, file_name)) &&
         matches(waiver.device, backend.device) &&
         std::ranges::all_of(waiver.versions, has_version);
}

/// `stated` is the value of --triton, which overrules the backend's own version.
bool is_for_its_release(const BuiltInWaiver& row, const BackendDescription& backend,
                        const std::string& stated) {
  if (row.end_triton.empty()) {
    return true;
  }
  const auto own = backend.versions.find("triton");
  if (own == backend.versions.end()) {
    return false;
  }
  const std::string& version = stated.empty() ? own->second : stated;
  try {
    return detail::triton_is_before(version, row.end_triton);
  } catch (const std::invalid_argument&) {
    return false;  // A fork with its own numbering is no release.
  }
}

/// The audit of a plug-in names a failure ID.CAUSE, and a pass ID.
bool is_about(const std::string& pattern, const CaseResult& result) {
  return matches(pattern, result.id) ||
         (result.layer == "audit" && pattern.starts_with(result.id + "."));
}

/// What the cases that a pattern matches have shown on one backend.
struct Need {
  bool is_needed = false;
  std::size_t passed = 0;
  /// Those that were not selected, and those with another fault in or below them, which may hide
  /// this.
  std::size_t undecided = 0;
  /// Those that the backend cannot run, and so cannot fail.
  std::size_t unsupported = 0;
};

bool has_fault(const Outcome& outcome, const Waiver& waiver) {
  if (outcome.status == Status::pass) {
    // It is needed under --require exact.
    return waiver.cause == Cause::inexact_math && outcome.comparison &&
           outcome.comparison->mismatches > 0;
  }
  const auto has_cause = [&](const auto& fault) { return covers(waiver, fault.cause); };
  return (outcome.status == Status::fail || outcome.status == Status::waived) &&
         (has_cause(outcome) || std::ranges::any_of(outcome.other_faults, has_cause));
}

Need need_for(const Waiver& waiver, const std::string& pattern, const std::string& backend,
              std::span<const CaseResult> results, std::span<const std::string> all_ids) {
  Need need;
  std::set<std::string_view> seen;
  for (const CaseResult& result : results) {
    if (result.backend != backend || !is_about(pattern, result)) {
      continue;
    }
    seen.insert(result.id);
    const Outcome& outcome = result.outcome;
    need.is_needed = need.is_needed || has_fault(outcome, waiver);
    if (outcome.status == Status::pass) {
      ++need.passed;
    } else if (outcome.status == Status::skipped &&
               !outcome.diagnosis.particulars.contains(reports::kFailedPrerequisite)) {
      ++need.unsupported;
    } else {
      ++need.undecided;
    }
  }
  need.undecided += std::ranges::count_if(
      all_ids, [&](const std::string& id) { return matches(pattern, id) && !seen.contains(id); });
  return need;
}

CaseResult unneeded(const Waiver& waiver, const std::string& pattern, const std::string& backend,
                    const Report& report) {
  return {fmt::format("waiver.{}", pattern), backend, "waivers",
          failure(Cause::waiver_not_needed,
                  fmt::format("no case that matches '{}' fails, so remove that waiver ({})",
                              pattern, waiver.link)),
          report.settings ? report.settings->command : ""};
}

}  // namespace

std::vector<Waiver> waivers_for(const BackendDescription& backend, const Report& report,
                                bool runs_on_nvidia) {
  std::vector<Waiver> waivers = report.waiver_file.value_or(reports::WaiverFile{}).waivers;
  for (const BuiltInWaiver& row : built_in_waivers()) {
    // A plug-in or a folder whose file is named torch is not PyTorch.
    const bool is_its_system = row.backend.empty() || row.backend == backend.name;
    if (report.settings && is_its_system && (runs_on_nvidia || !row.only_on_nvidia) &&
        is_for_its_release(row, backend, report.settings->triton)) {
      waivers.push_back({.cases = {std::string(row.cases)},
                         .cause = std::string(name_of(row.cause)),
                         .reason = std::string(row.reason),
                         .link = std::string(row.link)});
    }
  }
  std::erase_if(waivers, [&](const Waiver& waiver) { return !is_for(waiver, backend); });
  return waivers;
}

void review_waivers(Report& report, std::span<const std::string> all_ids) {
  const std::size_t cases = report.cases.size();
  const auto review = [&](const Waiver& waiver, const std::string& pattern,
                          const std::string& backend) {
    const Need need =
        need_for(waiver, pattern, backend, std::span(report.cases).first(cases), all_ids);
    if (need.is_needed) {
      return;
    }
    if (need.passed > 0 && need.undecided == 0) {
      report.cases.push_back(unneeded(waiver, pattern, backend, report));
    } else if (need.passed > 0) {
      report.notes.push_back(fmt::format(
          "the waiver of '{}' on {} may no longer be needed: {} of its {} cases ran and passed",
          pattern, backend, need.passed, need.passed + need.undecided));
    } else if (need.undecided + need.unsupported == 0) {
      report.notes.push_back(
          fmt::format("the waiver of '{}' on {} matches no case", pattern, backend));
    }
  };
  const reports::WaiverFile file = report.waiver_file.value_or(reports::WaiverFile{});
  for (const BackendDescription& backend : report.environment.backends) {
    for (const Waiver& waiver : file.waivers) {
      for (const std::string& pattern : waiver.cases) {
        if (is_for(waiver, backend)) {
          review(waiver, pattern, backend.name);
        }
      }
    }
  }
}

void apply_waivers(Report& report, const reports::WaiverFile& file) {
  report.waiver_file = file;
  for (const BackendDescription& backend : report.environment.backends) {
    const std::vector<Waiver> waivers = waivers_for(backend, report);
    for (CaseResult& result : report.cases) {
      if (result.backend == backend.name) {
        waive(result.id, result.outcome, waivers);
      }
    }
  }
  if (report.complete) {
    review_waivers(report, {});
  }
}

}  // namespace samebits::conformance
