#include "samebits/reports/detail/diff.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>
#include <stdexcept>

#include "samebits/reports/detail/coverage.hpp"
#include "samebits/reports/detail/text.hpp"

namespace samebits::reports {
namespace {

constexpr std::size_t kCasesShown = 3;

std::set<std::string> backend_names(const Report& report) {
  std::set<std::string> names;
  for (const BackendDescription& backend : report.environment.backends) {
    names.insert(backend.name);
  }
  for (const CaseResult& result : report.cases) {
    names.insert(result.backend);
  }
  return names;
}

void keep_only(const std::string& name, Report& report, std::string_view which) {
  if (name.empty()) {
    return;
  }
  if (const std::set<std::string> names = backend_names(report); !names.contains(name)) {
    throw std::invalid_argument(fmt::format("the {} report has no backend '{}'; choose from {}",
                                            which, name, fmt::join(names, ", ")));
  }
  std::erase_if(report.cases, [&](const CaseResult& result) { return result.backend != name; });
  std::erase_if(report.environment.backends, [&](const auto& each) { return each.name != name; });
}

/// A plug-in that has moved is still the same backend, so it gets its new name in the old report.
void pair_leftovers(Report& before, const Report& after, Diff& result) {
  const auto only_in = [](const Report& one, const Report& other) {
    std::vector<std::string> names;
    std::ranges::set_difference(backend_names(one), backend_names(other),
                                std::back_inserter(names));
    return names;
  };
  const std::vector<std::string> gone = only_in(before, after);
  const std::vector<std::string> come = only_in(after, before);
  if (gone.size() != 1 || come.size() != 1) {
    return;
  }
  for (CaseResult& each : before.cases) {
    each.backend = each.backend == gone[0] ? come[0] : each.backend;
  }
  for (BackendDescription& each : before.environment.backends) {
    each.name = each.name == gone[0] ? come[0] : each.name;
  }
  result.notes.push_back(
      fmt::format("the old backend {} is compared with the new backend {}", gone[0], come[0]));
}

std::set<std::string> causes_of(const Outcome& outcome) {
  std::set<std::string> causes{outcome.cause};
  for (const Fault& fault : outcome.other_faults) {
    causes.insert(fault.cause);
  }
  return causes;
}

/// Whether a case has a fault that it did not have, has lost its waiver, or can no longer show one.
bool is_worse(const Outcome& before, const Outcome& after) {
  if (before.status == Status::pass || after.status == Status::pass) {
    return after.status != Status::pass;
  }
  if ((has_gone_wrong(after) && !has_gone_wrong(before)) ||
      (was_skipped(after) && !was_skipped(before))) {
    return true;
  }
  if (before.status == Status::error || after.status == Status::error) {
    return before.status != Status::error;
  }
  if (was_skipped(before)) {
    return after.status == Status::fail && !was_skipped(after);
  }
  return !std::ranges::includes(causes_of(before), causes_of(after));
}

/// How many elements are beyond their bounds.
std::uint64_t wrong_in(const Outcome& outcome) {
  const std::optional<Comparison>& comparison = outcome.comparison;
  return comparison ? comparison->mismatches - comparison->within_bounds : 0;
}

/// A case that stands for one finding goes when that is mended: a waiver that was not needed, or
/// ID.CAUSE from the audit of a plug-in, provided that ID was audited again.
bool is_mended(const CaseResult& gone, const Report& after) {
  const std::string ending = '.' + gone.outcome.cause;
  if (gone.layer != "audit" || !gone.id.ends_with(ending)) {
    return gone.layer == "waivers";
  }
  const std::string audit = gone.id.substr(0, gone.id.size() - ending.size());
  return std::ranges::any_of(after.cases, [&](const CaseResult& each) {
    return each.backend == gone.backend && has_run(each.outcome) &&
           (each.id == audit || each.id == audit + '.' + each.outcome.cause);
  });
}

std::string_view level_of(const Outcome& outcome) {
  return outcome.comparison ? outcome.comparison->level() : "";
}

/// A shard's part of a sweep is a case of its own.
std::string id_of(const CaseResult& result) {
  const std::optional<Part>& part = result.outcome.part;
  return part ? fmt::format("{} (chunks {} to {})", result.id, part->first_chunk,
                            part->first_chunk + part->chunks - 1)
              : result.id;
}

CaseChange change_to(const CaseResult& result, std::string kind, bool is_regression,
                     const std::optional<std::string>& detail = {}) {
  const Outcome& outcome = result.outcome;
  const bool has_cause = !outcome.cause.empty() || outcome.status == Status::pass;
  return {id_of(result), result.backend, std::move(kind),
          detail.value_or(has_cause ? outcome.cause : outcome.reason), is_regression};
}

std::optional<CaseChange> change_between(const Outcome& before, const CaseResult& result) {
  const Outcome& after = result.outcome;
  const std::string_view status = name_of(after.status);
  if (before.status != after.status) {
    return change_to(result, fmt::format("{} -> {}", name_of(before.status), status),
                     is_worse(before, after));
  }
  if (causes_of(before) != causes_of(after)) {
    return change_to(result, fmt::format("{}, with another cause", status), is_worse(before, after),
                     fmt::format("{} -> {}", fmt::join(causes_of(before), ", "),
                                 fmt::join(causes_of(after), ", ")));
  }
  if (before.comparison && wrong_in(after) > wrong_in(before)) {
    return change_to(result, fmt::format("{}, in more elements", status), true,
                     fmt::format("{} -> {}", wrong_in(before), wrong_in(after)));
  }
  const bool is_pass = after.status == Status::pass;
  const bool level_differs = is_pass && level_of(before) != level_of(after);
  if (!level_differs && (!before.digest || !after.digest || before.digest == after.digest)) {
    return std::nullopt;
  }
  // Bits that are the expected ones cannot have become worse.
  if (is_pass && level_of(after) == "exact") {
    return change_to(result, "pass, with other bits, which are exact", false);
  }
  const bool is_printed = level_differs && level_of(after) == "printed";
  CaseChange change = change_to(
      result, fmt::format("{}, {}", status, is_printed ? "only as printed" : "with other bits"),
      is_pass);
  change.detail = level_of(before) == "exact" ? "no longer exact" : change.detail;
  return change;
}

/// Cases that were skipped both times are unchanged, but show nothing of the backend's bits.
/// `any_ran` is by backend, of the cases that both reports have.
void require_evidence(const Report& after, const std::map<std::string, bool>& any_ran,
                      Diff& result) {
  if (std::ranges::none_of(any_ran, [](const auto& each) { return each.second; })) {
    result.problems.emplace_back("no case ran in both reports");
    return;
  }
  const bool were_named = after.settings && after.settings->backends_were_named && !after.shard;
  for (const auto& [backend, ran] : any_ran) {
    if (!ran) {
      (were_named ? result.problems : result.notes)
          .push_back(fmt::format("no case ran on {} in both reports", backend));
    }
  }
}

void compare_cases(const Report& before, const Report& after, bool only_common, Diff& result) {
  // An audit can have several cases with one id, which are paired in order.
  std::multimap<std::pair<std::string, std::string>, const CaseResult*> unpaired;
  for (const CaseResult& each : before.cases) {
    unpaired.emplace(std::pair(each.backend, id_of(each)), &each);
  }
  std::size_t without_digest = 0;
  std::map<std::string, bool> any_ran;
  for (const CaseResult& each : after.cases) {
    const Outcome& outcome = each.outcome;
    const auto [old, end] = unpaired.equal_range({each.backend, id_of(each)});
    if (old == end) {
      if (!only_common && before.complete) {
        result.cases.push_back(change_to(each, fmt::format("appeared: {}", name_of(outcome.status)),
                                         has_gone_wrong(outcome)));
      }
      continue;
    }
    const Outcome& was = old->second->outcome;
    any_ran[each.backend] |= has_run(was) && has_run(outcome);
    if (std::optional<CaseChange> change = change_between(was, each)) {
      result.cases.push_back(*std::move(change));
    } else {
      ++result.unchanged;
      const bool is_open = outcome.status == Status::pass && level_of(outcome) != "exact";
      without_digest += is_open && !(was.digest && outcome.digest) ? 1 : 0;
    }
    unpaired.erase(old);
  }
  if (unpaired.size() == before.cases.size() && !(before.cases.empty() && after.cases.empty()) &&
      before.complete && after.complete && backend_names(before) != backend_names(after)) {
    throw std::invalid_argument(fmt::format(
        "the reports have no case in common: the old one is of {}, and the new one of {}",
        fmt::join(backend_names(before), ", "), fmt::join(backend_names(after), ", ")));
  }
  require_evidence(after, any_ran, result);
  if (!only_common && after.complete) {
    for (const auto& [key, old] : unpaired) {
      result.cases.push_back(change_to(*old,
                                       fmt::format("vanished: {}", name_of(old->outcome.status)),
                                       !was_skipped(old->outcome) && !is_mended(*old, after)));
    }
  }
  if (without_digest > 0) {
    result.notes.push_back(
        fmt::format("a report has no digest for {} of the passes, so their bits were not compared",
                    without_digest));
  }
}

std::string changes_text(const Diff& diff, bool regressions, bool all) {
  std::map<std::string_view, std::vector<const CaseChange*>> by_kind;
  for (const CaseChange& change : diff.cases) {
    if (change.is_regression == regressions) {
      by_kind[change.kind].push_back(&change);
    }
  }
  if (by_kind.empty()) {
    return {};
  }
  std::string text = regressions ? "regressions\n" : "other changes\n";
  for (const auto& [kind, changes] : by_kind) {
    text += fmt::format("  {} ({})\n", kind, changes.size());
    const std::size_t shown = all ? changes.size() : std::min(changes.size(), kCasesShown);
    for (const CaseChange* change : std::span(changes).first(shown)) {
      text += fmt::format("    {} on {}{}{}\n", printable(change->id), printable(change->backend),
                          change->detail.empty() ? "" : ": ", printable(change->detail));
    }
    if (shown < changes.size()) {
      text += fmt::format("    and {} more, which --all lists\n", changes.size() - shown);
    }
  }
  return text.append("\n");
}

}  // namespace

Diff diff(Report before, Report after, const DiffOptions& options) {
  Diff result;
  keep_only(options.old_backend, before, "old");
  keep_only(options.new_backend, after, "new");
  pair_leftovers(before, after, result);
  result.facts = changed_facts(before, after);
  compare_cases(before, after, options.only_common, result);
  for (const auto& [report, which] : {std::pair(&before, "old"), std::pair(&after, "new")}) {
    if (!report->complete) {
      result.problems.push_back(fmt::format(
          "the {} report is incomplete, so the cases that it lacks were not compared", which));
    }
  }
  // A problem belongs to no one backend, so it says nothing of one that is compared by itself.
  if (after.complete && options.new_backend.empty()) {
    for (const std::string& problem : after.problems) {
      if (std::ranges::find(before.problems, problem) == before.problems.end()) {
        result.problems.push_back(fmt::format("the new report has a new problem: {}", problem));
      }
    }
  }
  return result;
}

Status verdict_of(const Diff& diff) {
  if (std::ranges::any_of(diff.cases, &CaseChange::is_regression)) {
    return Status::fail;
  }
  return diff.problems.empty() ? Status::pass : Status::error;
}

std::string diff_text(const Diff& diff, bool all) {
  std::string text = diff.facts.empty() ? "" : "environment\n";
  for (const FactChange& fact : diff.facts) {
    text += fmt::format("  {}: {} -> {}\n", printable(fact.name), printable(fact.before),
                        printable(fact.after));
  }
  text.append(text.empty() ? "" : "\n")
      .append(changes_text(diff, true, all))
      .append(changes_text(diff, false, all));
  for (const std::string& note : diff.notes) {
    text += fmt::format("note: {}\n", printable(note));
  }
  const auto regressed =
      static_cast<std::size_t>(std::ranges::count_if(diff.cases, &CaseChange::is_regression));
  const std::string_view undecided = diff.problems.empty() ? "NO REGRESSION" : "UNDECIDED";
  return text + fmt::format("{}: {} regressed, {} changed otherwise, {} unchanged\n",
                            regressed > 0 ? "REGRESSION" : undecided, regressed,
                            diff.cases.size() - regressed, diff.unchanged);
}

}  // namespace samebits::reports
