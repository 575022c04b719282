#include "samebits/conformance/detail/merge.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "files/file.hpp"
#include "run/review.hpp"
#include "samebits/conformance/detail/case.hpp"
#include "samebits/reports/detail/diff.hpp"
#include "samebits/reports/detail/text.hpp"
#include "samebits/version.hpp"
#include "shards/share.hpp"
#include "waivers/waivers.hpp"

namespace samebits::conformance {
namespace {

using reports::CaseResult;
using reports::Report;

/// By index.
using Shards = std::map<unsigned, const ShardReport*>;

constexpr std::size_t kMostListed = 8;

/// The backends' own descriptions say where they ran, so the hosts may differ. Of one that does not
/// say, the host's GPU is all that is known.
void require_same_run(const ShardReport& first, const ShardReport& other) {
  const bool knows_devices = std::ranges::none_of(
      first.report.environment.backends, [](const auto& each) { return each.device.empty(); });
  for (const reports::FactChange& change : reports::changed_facts(first.report, other.report)) {
    using enum reports::FactChange::Of;
    if (change.of == run || (change.of == gpu && !knows_devices)) {
      refuse("'{}' and '{}' are shards of different runs: {} is {} in one and {} in the other",
             first.name, other.name, change.name, change.before, change.after);
    }
  }
}

Shards in_order(std::span<const ShardReport> given) {
  if (given.empty()) {
    refuse("there are no shards to merge");
  }
  Shards by_index;
  unsigned count = 0;
  for (const ShardReport& each : given) {
    const std::optional<reports::Shard>& shard = each.report.shard;
    if (!each.report.complete) {
      refuse("'{}' is incomplete: it was interrupted, so run that shard again", each.name);
    }
    if (!shard || !each.report.settings) {
      refuse("'{}' is no shard: it was not made by 'samebits run --shard I/N'", each.name);
    }
    if (count != 0 && count != shard->count) {
      refuse("'{}' is one of {} shards, but '{}' is one of {}", given.front().name, count,
             each.name, shard->count);
    }
    count = shard->count;
    require_same_run(given.front(), each);
    if (const auto [place, is_new] = by_index.emplace(shard->index, &each); !is_new) {
      refuse("shard {}/{} is there twice, as '{}' and as '{}'", shard->index, count,
             place->second->name, each.name);
    }
  }
  std::vector<unsigned> missing;
  for (unsigned index = 1; index <= count && missing.size() < kMostListed; ++index) {
    if (!by_index.contains(index)) {
      missing.push_back(index);
    }
  }
  if (!missing.empty()) {
    refuse("{} of the {} shards {} missing: {}{}", count - by_index.size(), count,
           missing.size() == 1 ? "is" : "are", fmt::join(missing, ", "),
           count - by_index.size() > missing.size() ? " and more" : "");
  }
  return by_index;
}

/// All but the cases.
Report heading_of(const Shards& shards) {
  Report merged = shards.at(1)->report;
  merged.cases.clear();
  merged.problems.clear();  // review_run() finds them again.
  merged.shard.reset();
  merged.seconds = 0;
  reports::Environment& environment = merged.environment;
  if (!merged.settings->command.empty()) {
    environment.command_line = merged.settings->command;
  }
  bool hosts_differ = false;
  for (const auto& [index, shard] : shards) {
    environment.started = std::min(environment.started, shard->report.environment.started);
    merged.seconds += shard->report.seconds;
    hosts_differ = hosts_differ || !changed_facts(merged, shard->report).empty();
  }
  if (hosts_differ) {
    merged.notes.emplace_back("the shards' hosts differ, and the environment is that of shard 1");
  }
  return merged;
}

/// Any shard reports a prerequisite that went wrong there, and the worst of them stands.
void keep_worst(std::vector<CaseResult>& results) {
  auto worst = std::ranges::find(results, reports::Status::fail,
                                 [](const CaseResult& each) { return each.outcome.status; });
  if (worst == results.end()) {
    worst = std::ranges::find_if(results, reports::has_gone_wrong, &CaseResult::outcome);
  }
  if (worst != results.end()) {
    results = {*worst};
  }
}

/// Requires that `pieces` hold each chunk of the case once.
CaseResult joined(const Case& which, std::vector<CaseResult> pieces,
                  std::span<const reports::Waiver> waivers) {
  if (is_prerequisite(which)) {
    keep_worst(pieces);
  }
  const auto part_of = [&](const CaseResult& piece) {
    return piece.outcome.part.value_or(reports::Part{0, which.chunks});
  };
  std::ranges::sort(pieces, {},
                    [&](const CaseResult& piece) { return part_of(piece).first_chunk; });
  std::vector<reports::Part> parts;
  std::uint64_t next = 0;
  double seconds = 0;
  for (const CaseResult& piece : pieces) {
    const reports::Part& part = parts.emplace_back(part_of(piece));
    if (part.first_chunk != next || part.chunks > which.chunks - next) {
      refuse("it is {} the shards",
             part.first_chunk <= next ? "doubled in" : "partly missing from");
    }
    next += part.chunks;
    seconds += piece.seconds;
  }
  if (next != which.chunks) {
    refuse("it is {}missing from the shards", pieces.empty() ? "" : "partly ");
  }
  // A part with no state was skipped or ended in an exception, as the whole would have.
  const auto ended = std::ranges::find(parts, std::string(), &reports::Part::state);
  const bool has_ended = ended != parts.end() || !which.join;
  CaseResult whole = std::move(pieces[ended != parts.end() ? ended - parts.begin() : 0]);
  if (!has_ended) {
    whole.outcome = which.join(parts);
    waive(which.id, whole.outcome, waivers);
  }
  whole.outcome.part.reset();
  whole.seconds = seconds;
  return whole;
}

Report merged_from(std::span<const ShardReport> given) {
  const Shards shards = in_order(given);
  Report merged = heading_of(shards);
  if (merged.environment.version != version()) {
    refuse("the shards are from samebits {}, which must also merge them; this is {}",
           merged.environment.version, version());
  }
  std::map<std::pair<std::string, std::string>, std::vector<CaseResult>> pieces;
  for (const auto& [index, shard] : shards) {
    for (const CaseResult& result : shard->report.cases) {
      pieces[{result.backend, result.id}].push_back(result);
    }
  }
  const reports::Settings settings = merged.settings.value_or(reports::Settings{});
  const std::vector<Case> cases =
      select_cases({level_named(settings.level), settings.filters, settings.triton});
  for (const reports::BackendDescription& backend : merged.environment.backends) {
    const std::vector<reports::Waiver> waivers = waivers_for(backend, merged);
    for (const Case& which : cases) {
      try {
        merged.cases.push_back(joined(which, std::move(pieces[{backend.name, which.id}]), waivers));
      } catch (const std::invalid_argument& error) {
        refuse("cannot merge {} on {}: {}", which.id, backend.name, error.what());
      }
      pieces.erase({backend.name, which.id});
    }
  }
  if (!pieces.empty()) {
    const auto& [backend, id] = pieces.begin()->first;
    refuse("cannot merge {} on {}: this samebits has no such case in that selection", id, backend);
  }
  review_run(merged, cases);
  return merged;
}

}  // namespace

Report merge_shards(std::span<const ShardReport> given) {
  try {
    return merged_from(given);
  } catch (const std::invalid_argument& error) {
    // It quotes the shards' own texts.
    throw std::invalid_argument(reports::printable(error.what()));
  }
}

}  // namespace samebits::conformance
