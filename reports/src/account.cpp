#include "account.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "samebits/reports/detail/coverage.hpp"

namespace samebits::reports {
namespace {

/// An id's kind and the two parts after it, which name its recipe or its primitive.
std::string family_of(const CaseResult& result) {
  std::size_t end = 0;
  for (int part = 0; part < 3 && end != std::string::npos; ++part) {
    end = result.id.find('.', end + 1);
  }
  return result.id.substr(0, end);
}

}  // namespace

std::string grouped(std::uint64_t number) { return fmt::format("{}", fmt::group_digits(number)); }

std::string amount(std::uint64_t number, std::string_view noun) {
  return fmt::format("{} {}{}", grouped(number), noun, number == 1 ? "" : "s");
}

std::string figure(double value, int digits) {
  return std::isfinite(value) ? fmt::format("{:.{}g}", value, digits) : "not finite";
}

std::string listed(std::span<const std::string> items, std::size_t most) {
  if (items.size() > most) {
    return fmt::format("{} and {} more", fmt::join(items.first(most), ", "), items.size() - most);
  }
  if (items.size() < 2) {
    return items.empty() ? "" : items.front();
  }
  return fmt::format("{} and {}", fmt::join(items.first(items.size() - 1), ", "), items.back());
}

double rounded_seconds(double seconds) {
  return std::isfinite(seconds) ? std::round(seconds * 1000) / 1000 : 0;
}

std::string capitals_of(Status status) {
  std::string word(name_of(status));
  std::ranges::transform(word, word.begin(), [](char letter) { return letter - 'a' + 'A'; });
  return word;
}

std::string_view participle_of(Status status) {
  constexpr std::array<std::string_view, kStatuses.size()> kWords{"passed", "failed", "skipped",
                                                                  "waived", "in error"};
  return kWords.at(static_cast<std::size_t>(status));
}

std::string counted(const Tally& tally, std::initializer_list<Status> always) {
  std::vector<std::string> parts;
  for (const Status status : kStatuses) {
    if (tally[status] > 0 || std::ranges::find(always, status) != always.end()) {
      parts.push_back(fmt::format("{} {}", tally[status], participle_of(status)));
    }
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

std::string coverage_of(const Report& report) {
  if (!report.settings) {
    return {};
  }
  Cases ran = cases_with(report, {Status::pass, Status::fail, Status::waived});
  // A waiver that was not needed is reported as a case, but is none of the suite's.
  const auto is_waiver = [](const CaseResult& each) { return each.layer == "waivers"; };
  std::erase_if(ran, [&](const auto* each) { return !has_run(each->outcome) || is_waiver(*each); });
  std::string text = fmt::format(
      "{} of {} ran", grouped(ran.size()),
      amount(report.cases.size() - std::ranges::count_if(report.cases, is_waiver), "case"));
  const std::vector<std::string> tried = distinct(ran, &CaseResult::backend);
  std::vector<std::string> without_recipe = tried;
  for (const CaseResult* result : ran) {
    if (is_of_recipe(*result) && !is_of_empty_tensor(result->outcome)) {
      std::erase(without_recipe, result->backend);
    }
  }
  if (without_recipe.empty()) {
    return text;
  }
  return fmt::format("{}, but no recipe did{}", text,
                     without_recipe == tried ? "" : " on " + listed(without_recipe, 3));
}

std::string totals_of(const Report& report) {
  const std::string coverage = coverage_of(report);
  return fmt::format("{} in {:.1f} s{}{}",
                     counted(tally_of(report), {Status::pass, Status::fail, Status::skipped}),
                     rounded_seconds(report.seconds), coverage.empty() ? "" : "; ", coverage);
}

std::string headline_of(const Report& report) {
  const Tally tally = tally_of(report);
  const std::size_t total = report.cases.size();
  const std::size_t tried = total - tally[Status::skipped];
  const auto share = [&](Status status) {
    return total == 1 ? "The case"
                      : fmt::format("{} of {}", grouped(tally[status]), amount(tried, "case"));
  };
  if (tally[Status::fail] > 0) {
    return share(Status::fail) + " failed";
  }
  if (!report.complete) {
    return fmt::format("The run was interrupted after {}", amount(total, "case"));
  }
  if (tally[Status::error] > 0) {
    return share(Status::error) + " could not be run";
  }
  if (!report.problems.empty()) {
    return "The run did not test what it was asked to";
  }
  if (tally[Status::pass] == 0) {
    return "No case failed, but none passed";
  }
  if (tally[Status::pass] < total) {
    return fmt::format("{} passed, and none failed", amount(tally[Status::pass], "case"));
  }
  return total == 1 ? "The case passed" : fmt::format("All {} cases passed", grouped(total));
}

std::vector<std::string> problems_of(const Report& report) {
  std::vector<std::string> problems = report.problems;
  if (!report.complete) {
    problems.emplace_back("the report is incomplete: it has only the cases that had finished");
  }
  return problems;
}

std::size_t printed_passes(const Report& report) {
  return std::ranges::count_if(report.cases, [](const CaseResult& result) {
    const Outcome& outcome = result.outcome;
    return outcome.status == Status::pass && outcome.comparison &&
           outcome.comparison->level() == "printed";
  });
}

std::vector<std::string> notes_of(const Report& report) {
  std::vector<std::string> notes;
  if (const std::optional<Shard>& shard = report.shard) {
    notes.push_back(
        fmt::format("this is shard {} of {}; samebits report merge gives the whole run's verdict",
                    shard->index, shard->count));
  }
  if (const std::size_t count = bounded_passes(report); count > 0) {
    notes.push_back(fmt::format("{} passed only within bounds, not bit for bit", count));
  }
  if (const std::size_t count = printed_passes(report); count > 0) {
    notes.push_back(fmt::format("{} passed only as printed, not bit for bit", count));
  }
  for (const CaseResult& result : report.cases) {
    if (result.outcome.diagnosis.particulars.contains(kWithinBoundsUpTo)) {
      notes.push_back(
          fmt::format("{} on {} was {}", result.id, result.backend, result.outcome.reason));
    }
  }
  notes.insert(notes.end(), report.notes.begin(), report.notes.end());
  return notes;
}

Cases cases_with(const Report& report, std::initializer_list<Status> statuses) {
  Cases cases;
  for (const CaseResult& result : report.cases) {
    if (std::ranges::find(statuses, result.outcome.status) != statuses.end()) {
      cases.push_back(&result);
    }
  }
  return cases;
}

std::vector<std::string> distinct(const Cases& cases, std::string CaseResult::* field) {
  std::vector<std::string> values;
  for (const CaseResult* result : cases) {
    if (std::ranges::find(values, result->*field) == values.end()) {
      values.push_back(result->*field);
    }
  }
  return values;
}

std::vector<Cases> grouped_by(const Cases& cases, std::string (*key)(const CaseResult&)) {
  std::vector<Cases> groups;
  std::map<std::string, std::size_t> places;
  for (const CaseResult* result : cases) {
    const std::size_t place = places.try_emplace(key(*result), groups.size()).first->second;
    groups.resize(places.size());
    groups[place].push_back(result);
  }
  return groups;
}

std::vector<Cases> by_cause(const Report& report, Status status) {
  return grouped_by(cases_with(report, {status}),
                    [](const CaseResult& each) { return each.outcome.cause; });
}

std::vector<Cases> faults_of(const Report& report) {
  std::vector<Cases> groups = by_cause(report, Status::fail);
  if (Cases errors = cases_with(report, {Status::error}); !errors.empty()) {
    groups.push_back(std::move(errors));
  }
  return groups;
}

std::vector<Cases> waivers_of(const Report& report) {
  return grouped_by(cases_with(report, {Status::waived}), [](const CaseResult& result) {
    const std::vector<AppliedWaiver>& waivers = result.outcome.waivers;
    return result.outcome.cause + '\n' + (waivers.empty() ? "" : reason_and_link(waivers.front()));
  });
}

std::vector<Cases> skips_of(const Report& report) {
  std::vector<Cases> groups =
      grouped_by(cases_with(report, {Status::skipped}),
                 [](const CaseResult& each) { return each.backend + '\n' + each.outcome.reason; });
  std::ranges::stable_sort(groups, std::greater{}, &Cases::size);
  return groups;
}

std::string families_of(std::span<const CaseResult* const> cases) {
  std::vector<std::string> names;
  std::size_t left = cases.size();
  for (const Cases& family : grouped_by({cases.begin(), cases.end()}, family_of)) {
    if (names.size() == 3) {
      return fmt::format("{} and {} more", fmt::join(names, ", "), left);
    }
    names.push_back(family.size() == 1
                        ? family.front()->id
                        : fmt::format("{}* ({})", family_of(*family.front()), family.size()));
    left -= family.size();
  }
  return listed(names, names.size());
}

Matrix::Matrix(const Report& report) {
  Cases all;
  for (const CaseResult& result : report.cases) {
    all.push_back(&result);
    cells[{result.layer, result.backend}].push_back(&result);
  }
  layers = distinct(all, &CaseResult::layer);
  backends = distinct(all, &CaseResult::backend);
}

const Cases& Matrix::cases_at(const std::string& layer, const std::string& backend) const {
  static const Cases kNone;
  const auto cell = cells.find({layer, backend});
  return cell == cells.end() ? kNone : cell->second;
}

Tally tally_of(const Cases& cases) {
  Tally tally;
  for (const CaseResult* result : cases) {
    tally.add(result->outcome.status);
  }
  return tally;
}

}  // namespace samebits::reports
