#include "samebits/conformance/detail/run.hpp"
#include "samebits/reports/detail/coverage.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <new>
#include <utility>

#include "backends/unanswered.hpp"
#include "run/digesting_backend.hpp"
#include "run/review.hpp"
#include "samebits/conformance/detail/environment.hpp"
#include "samebits/reports/detail/text.hpp"
#include "shards/share.hpp"
#include "waivers/waivers.hpp"

namespace samebits::conformance {
namespace {

using reports::Outcome;
using reports::Status;

/// One that ends in an exception has no digest, since how far it got depends on the threads.
Outcome attempt(const Case& which, const Trial& trial, const Selection& selection) {
  DigestingBackend backend(trial.backend);
  try {
    Outcome outcome =
        which.run({backend, trial.threads, trial.progress, trial.require, trial.searches});
    if (!outcome.digest) {
      outcome.digest = backend.sum();
    }
    return outcome;
  } catch (const Unsupported& missing) {
    Outcome outcome{Status::skipped, "", missing.what()};
    const std::optional<Unanswered>& refusal = backend.unanswered();
    // A filter may leave out every case that the declaration covers.
    if (refusal && (refusal->was_asked() || selection.filters.empty())) {
      outcome.diagnosis.particulars[kUnanswered] = refusal->subject();
    }
    return outcome;
  } catch (const BackendFailure& fault) {
    return {Status::fail, fault.cause(), fault.what()};
  } catch (const std::bad_alloc&) {
    return {Status::error, "", "out of memory"};
  } catch (const std::exception& error) {
    return {Status::error, "", error.what()};
  }
}

std::string repeat_command(const Case& which, const Backend& backend, const RunOptions& options) {
  const std::string& argument = backend.traits().argument;
  std::vector<std::string> words{"samebits",  "run",
                                 "--backend", argument.empty() ? backend.name() : argument,
                                 "--filter",  which.id};
  if (which.level != Level::quick) {
    words.insert(words.end(), {"--level", std::string(name_of(which.level))});
  }
  if (options.execution.target != Target::best) {
    words.insert(words.end(), {"--target", std::string(name_of(options.execution.target))});
  }
  std::ranges::copy(backend.traits().flags, std::back_inserter(words));
  if (options.require) {
    words.insert(words.end(), {"--require", std::string(name_of(*options.require))});
  }
  if (options.no_skips) {
    words.emplace_back("--no-skips");
  }
  if (options.waiver_file) {
    words.insert(words.end(), {"--waiver-file", options.waiver_file->path});
  }
  return reports::shell_command(words);
}

reports::Report empty_report(std::span<Backend* const> backends, const RunOptions& options) {
  reports::Report report{describe_environment(options.execution, options.command_line), {}};
  for (const Backend* backend : backends) {
    report.environment.backends.push_back(backend->traits().description);
    std::ranges::copy(backend->traits().notes, std::back_inserter(report.notes));
  }
  const Selection& selection = options.selection;
  report.settings = {std::string(name_of(selection.level)),
                     selection.filters,
                     selection.triton,
                     std::string(options.require ? name_of(*options.require) : ""),
                     options.no_skips,
                     options.backends_were_named,
                     options.repeat_command};
  report.shard = options.shard;
  report.waiver_file = options.waiver_file;
  return report;
}

double total_cost(std::span<const Task> tasks, std::span<Backend* const> backends) {
  double each_backend = 1;
  double total = 0;
  for (const Task& task : tasks) {
    each_backend += task.which.cost;
    total += task.which.shared_cost;
  }
  for (const Backend* backend : backends) {
    total += backend->traits().unavailable_reason.empty() ? each_backend : 0;
  }
  return total;
}

class Runner {
 public:
  Runner(const RunOptions& options, reports::Report& report, double total_cost)
      : options_(options), report_(report), total_cost_(total_cost) {}

  void run_on(Backend& backend, std::span<const reports::Waiver> waivers,
              std::span<const Task> tasks) {
    const std::string unavailable = backend.traits().unavailable_reason;
    failed_.clear();
    searches_.clear();
    for (const auto& [which, part, is_reported] : tasks) {
      const reports::Clock::time_point start = reports::Clock::now();
      Outcome outcome = unavailable.empty() ? run_case(which, backend)
                                            : Outcome{Status::skipped, "", unavailable};
      const bool was_skipped = outcome.status == Status::skipped;
      if (was_skipped && options_.no_skips) {
        outcome = failed_skip(outcome.reason);
      }
      waive(which.id, outcome, waivers);
      // A waived fault skips nothing, or accepting it would accept whatever lies above it.
      if (outcome.status == Status::fail && !was_skipped && is_prerequisite(which)) {
        failed_.push_back(&which);
      }
      if (part) {
        outcome.part = {part->first_chunk, part->chunks, outcome.part.value_or(*part).state};
      }
      // Its own shard may pass it on another machine, and then nothing else would fail.
      if (is_reported || (!was_skipped && has_gone_wrong(outcome))) {
        report_.cases.push_back({which.id, backend.name(), std::string(name_of(which.layer)),
                                 std::move(outcome), repeat_command(which, backend, options_),
                                 reports::seconds_since(start)});
        options_.observer(report_);
      }
    }
    shared_is_done_ = shared_is_done_ || unavailable.empty();
    // No other shard can make up for this.
    if (options_.shard && options_.backends_were_named && !unavailable.empty()) {
      report_.problems.push_back(ran_no_case(backend.name(), unavailable));
    }
  }

 private:
  /// Unset if the case can run.
  std::optional<Outcome> skip_of(const Case& which, const Backend& backend) const {
    const std::string triton = backend.traits().triton;
    if (!triton.empty() && which.holds_for_triton && !which.holds_for_triton(triton)) {
      return Outcome{Status::skipped, "",
                     fmt::format("it is of another release than Triton {}", triton)};
    }
    // Cases run from the lowest layer up, so this finds the lowest failure that it builds on.
    const auto below = std::ranges::find_first_of(failed_, which.needs, {}, &Case::primitive);
    if (below == failed_.end()) {
      return std::nullopt;
    }
    const Case& failed = **below;
    Outcome skip{
        Status::skipped, "",
        fmt::format("the {} layer failed, at {}", name_of(failed.layer), failed.primitive)};
    skip.diagnosis.particulars[reports::kFailedPrerequisite] = failed.primitive;
    return skip;
  }

  Outcome run_case(const Case& which, Backend& backend) {
    const double cost = which.cost + (shared_is_done_ ? 0 : which.shared_cost);
    const double cost_before = std::exchange(cost_done_, cost_done_ + cost);
    const auto progress = [&](double fraction) {
      options_.progress((cost_before + fraction * cost) / total_cost_, which.id);
    };
    progress(0);
    if (std::optional<Outcome> skip = skip_of(which, backend)) {
      return *std::move(skip);
    }
    return attempt(which,
                   {backend, options_.execution.threads, progress,
                    options_.require.value_or(backend.traits().requirement),
                    which.family.empty() ? nullptr : &searches_[which.family]},
                   options_.selection);
  }

  const RunOptions& options_;
  reports::Report& report_;
  double total_cost_;
  double cost_done_ = 0;
  bool shared_is_done_ = false;
  /// Both of the current backend.
  std::vector<const Case*> failed_;
  std::map<std::string, SearchLog> searches_;
};

}  // namespace

reports::Report run(std::span<const Case> cases, std::span<Backend* const> backends,
                    const RunOptions& options) {
  const reports::Clock::time_point start = reports::Clock::now();
  const std::vector<Task> tasks = share_of(cases, options.shard.value_or(reports::Shard{}));
  reports::Report report = empty_report(backends, options);
  options.observer(report);
  Runner runner(options, report, total_cost(tasks, backends));
  for (std::size_t n = 0; n < backends.size(); ++n) {
    Backend& backend = *backends[n];
    runner.run_on(
        backend,
        waivers_for(report.environment.backends[n], report, backend.traits().runs_on_nvidia),
        tasks);
  }
  if (!options.shard) {
    review_run(report, cases);
  }
  report.seconds = reports::seconds_since(start);
  return report;
}

}  // namespace samebits::conformance
