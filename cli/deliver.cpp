#include "deliver.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <stdexcept>

#include "interruption.hpp"
#include "progress_bar.hpp"
#include "samebits/conformance/detail/environment.hpp"
#include "samebits/conformance/detail/waivers.hpp"
#include "samebits/reports/detail/environment.hpp"
#include "samebits/reports/detail/text.hpp"
#include "samebits/reports/writers.hpp"
#include "stale_reports.hpp"

namespace samebits::cli {
namespace {

using reports::Report;
using reports::Status;

bool wants_colour() {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing here changes the environment.
  const char* const no_colour = std::getenv("NO_COLOR");
  return ::isatty(STDOUT_FILENO) == 1 && (no_colour == nullptr || *no_colour == 0);
}

std::vector<std::string> without_report_and_shard(Words words) {
  std::vector<std::string> kept;
  const auto end_of_flags = std::ranges::find(words, "--");
  for (auto word = words.begin(); word != end_of_flags; ++word) {
    const std::string flag = word->substr(0, word->find('='));
    if (flag != "--report" && flag != "--shard") {
      kept.push_back(*word);
    } else if (flag == *word && word + 1 != end_of_flags) {
      ++word;  // The value is a word of its own.
    }
  }
  kept.insert(kept.end(), end_of_flags, words.end());
  return kept;
}

/// Whatever gives kExitError is named on standard error.
void complain_of_errors(const Report& report) {
  std::ranges::for_each(report.problems, complain);
  const auto first = std::ranges::find(report.cases, Status::error,
                                       [](const auto& result) { return result.outcome.status; });
  if (first != report.cases.end()) {
    const std::size_t others = tally_of(report)[Status::error] - 1;
    complain(fmt::format("error in {} on {}{}: {}", first->id, first->backend,
                         others > 0 ? fmt::format(", the first of {}", others + 1) : "",
                         first->outcome.reason));
  }
}

/// Gives out one report: the finished one, or the one so far if an interruption comes first.
class Delivery {
 public:
  Delivery(ReportFiles& files, Report empty) : files_(&files), so_far_(std::move(empty)) {}

  /// Each report has the cases of the one before, which need not be copied again.
  void observe(const Report& report) {
    const std::scoped_lock lock(mutex_);
    if (so_far_.cases.empty()) {
      so_far_ = report;
    }
    std::ranges::copy(std::span(report.cases).subspan(so_far_.cases.size()),
                      std::back_inserter(so_far_.cases));
  }

  int finish(const Report& report) {
    const std::scoped_lock lock(mutex_);
    return give_out(report);
  }

  int interrupt(std::string_view signal) {
    const std::scoped_lock lock(mutex_);
    ProgressBar::wipe();
    so_far_.complete = false;
    so_far_.problems.push_back(fmt::format("interrupted by {}", signal));
    so_far_.seconds = reports::seconds_since(start_);
    return give_out(so_far_);
  }

 private:
  int give_out(const Report& report) {
    if (!status_) {
      status_ = kExitError;  // In case the next line throws.
      status_ = deliver(*files_, report);
    }
    return *status_;
  }

  std::mutex mutex_;
  ReportFiles* files_;
  Report so_far_;
  reports::Clock::time_point start_ = reports::Clock::now();
  /// Set once a report is on its way.
  std::optional<int> status_;
};

}  // namespace

void add_reporting(const Parser& flags, Words words, Reporting& reporting) {
  flags.value("--waiver-file", "FILE", "A TOML file of the failures that are known and accepted",
              into(reporting.waiver_file));
  flags.values("--report", "FILE", fmt::format("Write the report, {}", kReportFormats),
               reporting.paths);
  reporting.words = words;
  reporting.command_line = fmt::format("samebits {}", reports::shell_command(words));
  reporting.repeat_command =
      fmt::format("samebits {}", reports::shell_command(without_report_and_shard(words)));
}

void add_waive(const Parser& flags, std::vector<std::string>& causes) {
  flags.values("--waive", "CAUSE", "Accept a failure with this cause (see 'samebits list causes')",
               causes);
}

int exit_status(Status verdict) {
  if (verdict == Status::pass) {
    return kExitPass;
  }
  return verdict == Status::fail ? kExitFail : kExitError;
}

int deliver(ReportFiles& files, const Report& report) {
  const bool all_are_written = files.write(report);
  const bool has_summary = !files.has_standard_output();
  try {
    if (has_summary) {
      print(reports::terminal_text(report, wants_colour()));
    }
  } catch (const std::exception&) {
    complain_of_exception();
    return kExitError;
  }
  // On a terminal the summary has just shown them.
  if (!has_summary || ::isatty(STDOUT_FILENO) != 1) {
    complain_of_errors(report);
  }
  return all_are_written ? exit_status(verdict_of(report)) : kExitError;
}

int deliver(const Reporting& reporting, std::vector<std::string> inputs, Execution execution,
            const MakeReport& make) {
  inputs.push_back(reporting.waiver_file.value_or(""));
  ReportFiles files(reporting.paths, inputs);
  withdraw_stale_reports(reporting.words);
  Delivery delivery(files, {reports::describe_host(execution, reporting.command_line), {}});
  const OnInterruption guard([&](std::string_view signal) { return delivery.interrupt(signal); });
  admit_interruptions();
  return delivery.finish(make([&](const Report& so_far) { delivery.observe(so_far); }));
}

std::optional<reports::WaiverFile> waivers_of(const Reporting& reporting) {
  if (!reporting.waiver_file) {
    return std::nullopt;
  }
  if (reporting.waiver_file == "-") {
    throw std::invalid_argument("--waiver-file needs a file that a case's command can read again");
  }
  return conformance::read_waivers(*reporting.waiver_file);
}

MakeReport for_check_or_audit(const Reporting& reporting, MakeReport make) {
  return [&reporting, make = std::move(make)](const Observer& observer) {
    const std::optional<reports::WaiverFile> file = waivers_of(reporting);
    const std::optional<reports::GpuInfo> gpu = conformance::describe_gpu();
    const auto waived = [&](Report report, bool complete) {
      report.complete = complete;
      report.environment.gpu = gpu;
      if (file) {
        conformance::apply_waivers(report, *file);
      }
      for (reports::CaseResult& result : report.cases) {
        result.command = reporting.repeat_command;
      }
      return report;
    };
    return waived(make([&](const Report& so_far) { observer(waived(so_far, false)); }), true);
  };
}

}  // namespace samebits::cli
