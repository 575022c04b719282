#include "account.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <optional>

namespace samebits::reports {
namespace {

std::string joined(const std::vector<std::string>& parts, std::string_view between = ", ") {
  return fmt::format("{}", fmt::join(parts, between));
}

std::vector<Fact> without_empty(std::vector<Fact> facts) {
  std::erase_if(facts, [](const Fact& fact) { return fact.value.empty(); });
  return facts;
}

/// An id's kind and the two parts after it, which name its recipe or its primitive.
std::string family_of(const CaseResult& result) {
  std::size_t end = 0;
  for (int part = 0; part < 3 && end != std::string::npos; ++part) {
    end = result.id.find('.', end + 1);
  }
  return result.id.substr(0, end);
}

std::string shown(const Element& element) {
  return fmt::format("{} ({})", element.hex, element.decimal);
}

std::string mismatch_text(const Mismatch& mismatch) {
  std::string text = fmt::format("[{}]", mismatch.index);
  for (const Element& operand : mismatch.operands) {
    text.append(" ").append(shown(operand));
  }
  return fmt::format("{} expected {}, got {}", text, shown(mismatch.expected),
                     shown(mismatch.actual));
}

std::string comparison_text(const Comparison& comparison) {
  const std::string elements = amount(comparison.compared, "element");
  if (comparison.mismatches == 0) {
    return fmt::format("{}, {}", elements,
                       comparison.precision.empty() ? "exact" : "equal as printed");
  }
  return fmt::format("{} of {} differ{}", grouped(comparison.mismatches), elements,
                     comparison.level() == "bounded" ? ", within bounds" : "");
}

std::string p_text(double p_value, double log10_p) {
  return log10_p < -4 ? fmt::format("p = 10^{:.1f}", log10_p)
                      : fmt::format("p = {}", figure(p_value, 2));
}

void add_sweep(const SweepFigures& sweep, std::vector<std::string>& parts) {
  parts.push_back(fmt::format("{} of {}", sweep.chunks, amount(sweep.all_chunks, "chunk")));
  if (const std::optional<SweepAccuracy>& accuracy = sweep.accuracy) {
    parts.push_back(fmt::format("largest error {} {} (bound {})",
                                figure(accuracy->largest_error, 4), accuracy->unit,
                                accuracy->bound));
  }
  if (const std::optional<SweepValues>& values = sweep.values) {
    parts.push_back(
        fmt::format("values from {} to {}", values->lowest.decimal, values->highest.decimal));
  }
}

}  // namespace

std::string grouped(std::uint64_t number) {
  std::string text = std::to_string(number);
  for (auto at = std::ssize(text) - 3; at > 0; at -= 3) {
    text.insert(text.begin() + at, ',');
  }
  return text;
}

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
  return joined(parts);
}

std::string headline_of(const Report& report) {
  const Tally tally = tally_of(report);
  const std::size_t total = report.cases.size();
  const auto share = [&](Status status) {
    return total == 1 ? "The case"
                      : fmt::format("{} of {} cases", grouped(tally[status]), grouped(total));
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

std::vector<Cases> faults_of(const Report& report) {
  std::vector<Cases> groups = grouped_by(cases_with(report, {Status::fail}),
                                         [](const CaseResult& each) { return each.outcome.cause; });
  if (Cases errors = cases_with(report, {Status::error}); !errors.empty()) {
    groups.push_back(std::move(errors));
  }
  return groups;
}

std::vector<Cases> waivers_of(const Report& report) {
  return grouped_by(cases_with(report, {Status::waived}), [](const CaseResult& result) {
    const std::vector<Excuse>& excuses = result.outcome.excuses;
    return result.outcome.cause + '\n' + (excuses.empty() ? "" : excuse_text(excuses.front()));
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
      return fmt::format("{} and {} more", joined(names), left);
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

Tally Matrix::tally_at(const std::string& layer, const std::string& backend) const {
  Tally tally;
  for (const CaseResult* result : cases_at(layer, backend)) {
    tally.add(result->outcome.status);
  }
  return tally;
}

std::vector<Fact> backends_of(const Report& report) {
  std::map<std::string, std::uint64_t> sums;
  for (const CaseResult& result : report.cases) {
    if (result.outcome.digest) {
      sums[result.backend] += *result.outcome.digest;
    }
  }
  std::vector<Fact> facts;
  for (const BackendDescription& backend : report.environment.backends) {
    std::vector<std::string> parts{backend.device};
    std::erase(parts, "");
    for (const auto& [name, version] : backend.versions) {
      parts.push_back(fmt::format("{} {}", name, version));
    }
    if (sums.contains(backend.name)) {
      parts.push_back(fmt::format("digests sum to {:016x}", sums[backend.name]));
    }
    facts.push_back({backend.name, joined(parts)});
  }
  return without_empty(facts);
}

std::vector<Fact> circumstances_of(const Report& report) {
  const Environment& environment = report.environment;
  std::vector<Fact> facts{{"command", environment.command_line},
                          {"started", environment.started},
                          {"version", environment.version},
                          {"system", environment.system},
                          {"CPU", environment.cpu},
                          {"vector target", environment.vector_target},
                          {"threads", std::to_string(environment.threads)},
                          {"compiler", environment.compiler}};
  if (const std::optional<GpuInfo>& gpu = environment.gpu) {
    facts.push_back(
        {"GPU", fmt::format("{}, compute capability {}, {} SMs, driver {}, CUDA {}", gpu->name,
                            gpu->compute_capability, gpu->sm_count, gpu->driver, gpu->cuda)});
  }
  if (report.settings) {
    facts.push_back({"level", report.settings->level});
  }
  if (report.shard) {
    facts.push_back({"shard", fmt::format("{}/{}", report.shard->index, report.shard->count)});
  }
  if (report.waiver_file) {
    facts.push_back({"waivers", report.waiver_file->path});
  }
  for (const Fact& backend : backends_of(report)) {
    facts.push_back({fmt::format("backend {}", backend.label), backend.value});
  }
  return without_empty(facts);
}

std::vector<Fact> findings_of(const Outcome& outcome) {
  const Diagnosis& diagnosis = outcome.diagnosis;
  std::vector<Fact> facts{{"first wrong layer", diagnosis.layer},
                          {"passes with", diagnosis.passes_with},
                          {"also fits", joined(diagnosis.also_fits)}};
  for (const Fault& fault : outcome.other_faults) {
    facts.push_back({fmt::format("also {}", fault.cause), fault.reason});
  }
  return without_empty(facts);
}

std::string measures_of(const Outcome& outcome) {
  std::vector<std::string> parts;
  if (outcome.comparison) {
    parts.push_back(comparison_text(*outcome.comparison));
  }
  if (const std::optional<KsFigures>& ks = outcome.ks) {
    parts.push_back(fmt::format("{}, KS distance {}, {}", amount(ks->count, "value"),
                                figure(ks->statistic, 2), p_text(ks->p_value, ks->log10_p)));
  }
  if (const std::optional<AuditFigures>& audit = outcome.audit) {
    parts.push_back(fmt::format("{}, {}", amount(audit->count, "value"),
                                p_text(audit->p_value, audit->log10_p)));
  }
  if (outcome.sweep) {
    add_sweep(*outcome.sweep, parts);
  }
  return joined(parts, "; ");
}

std::string digest_of(const Outcome& outcome) {
  return outcome.digest ? fmt::format("{:016x}", *outcome.digest) : "";
}

std::string excuse_text(const Excuse& excuse) {
  return excuse.link.empty() ? excuse.reason : fmt::format("{} ({})", excuse.reason, excuse.link);
}

std::vector<std::string> evidence_of(const Outcome& outcome, std::size_t mismatches) {
  std::vector<std::string> lines;
  for (const auto& [label, value] : findings_of(outcome)) {
    lines.push_back(fmt::format("{}: {}", label, value));
  }
  for (const Excuse& excuse : outcome.excuses) {
    lines.push_back(fmt::format("{} is waived: {}", excuse.cause, excuse_text(excuse)));
  }
  if (outcome.comparison) {
    const std::span first = outcome.comparison->first_mismatches;
    std::ranges::transform(first.first(std::min(first.size(), mismatches)),
                           std::back_inserter(lines), mismatch_text);
  }
  return lines;
}

}  // namespace samebits::reports
