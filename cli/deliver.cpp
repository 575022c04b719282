#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <list>
#include <mutex>
#include <system_error>

#include "commands.hpp"
#include "interruption.hpp"
#include "progress_bar.hpp"
#include "samebits/conformance/detail/environment.hpp"
#include "samebits/conformance/detail/waivers.hpp"
#include "samebits/reports/detail/output_file.hpp"
#include "samebits/reports/writers.hpp"

namespace samebits::cli {
namespace {

using reports::Report;
using Clock = std::chrono::steady_clock;

bool wants_colour() {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing here changes the environment.
  return ::isatty(STDOUT_FILENO) == 1 && std::getenv("NO_COLOR") == nullptr;
}

/// Gives out one report: the finished one, or the one so far if an interruption comes first.
class Delivery {
 public:
  /// The files are opened first, so that a bad path does not cost a long run.
  Delivery(std::span<const std::string> paths, Report empty) : so_far_(std::move(empty)) {
    for (const std::string& path : paths) {
      if (std::ranges::count(files_, path, &File::path) == 0) {
        files_.emplace_back(path);
      }
    }
  }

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
    so_far_.seconds = std::chrono::duration<double>(Clock::now() - start_).count();
    return give_out(so_far_);
  }

 private:
  struct File {
    explicit File(const std::string& name) : path(name), output(name) {}
    std::string path;
    reports::OutputFile output;
  };

  int give_out(const Report& report) {
    if (status_) {
      return *status_;
    }
    status_ = kExitError;
    // A full disk under one file must not cost the others, nor the summary.
    bool all_are_written = true;
    for (File& file : files_) {
      try {
        file.output.write(reports::text_for_path(report, file.path));
        file.output.commit();
      } catch (const std::system_error& error) {
        complain(error.what());
        all_are_written = false;
      }
    }
    const bool has_summary = std::ranges::count(files_, "-", &File::path) == 0;
    if (has_summary) {
      print(reports::terminal_text(report, wants_colour()));
    }
    // On a terminal the summary has just shown them.
    if (!has_summary || ::isatty(STDOUT_FILENO) != 1) {
      std::ranges::for_each(report.problems, complain);
    }
    return status_.emplace(all_are_written ? exit_status(verdict_of(report)) : kExitError);
  }

  std::mutex mutex_;
  std::list<File> files_;
  Report so_far_;
  Clock::time_point start_ = Clock::now();
  /// Set once a report is on its way.
  std::optional<int> status_;
};

}  // namespace

int exit_status(reports::Status verdict) {
  if (verdict == reports::Status::pass) {
    return kExitPass;
  }
  return verdict == reports::Status::fail ? kExitFail : kExitError;
}

int deliver(std::span<const std::string> paths, const Report& report) {
  return Delivery(paths, {}).finish(report);
}

int deliver(const Reporting& reporting, Execution execution, const MakeReport& make) {
  Delivery delivery(reporting.paths,
                    {conformance::describe_environment(execution, reporting.command_line), {}});
  const OnInterruption guard([&](std::string_view signal) { return delivery.interrupt(signal); });
  return delivery.finish(make([&](const Report& so_far) { delivery.observe(so_far); }));
}

std::optional<reports::WaiverFile> waivers_of(const Reporting& reporting) {
  if (reporting.waivers == "-") {
    throw std::invalid_argument("--waivers needs a file, which a case's command can read again");
  }
  return reporting.waivers ? std::optional(conformance::read_waivers(*reporting.waivers))
                           : std::nullopt;
}

MakeReport for_check_or_audit(const Reporting& reporting, MakeReport make) {
  return
      [&reporting, file = waivers_of(reporting), make = std::move(make)](const Observer& observer) {
        const auto waived = [&](Report report, bool complete) {
          report.complete = complete;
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
