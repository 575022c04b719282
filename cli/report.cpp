// samebits report show|diff|merge|convert

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "deliver.hpp"
#include "samebits/conformance/detail/merge.hpp"
#include "samebits/reports/detail/diff.hpp"
#include "samebits/reports/json.hpp"
#include "stale_reports.hpp"

namespace samebits::cli {
namespace {

constexpr const char* kSaved = "JSON, from --report; - is standard input";

struct DiffCommand {
  std::string old_file;
  std::string new_file;
  reports::DiffOptions options;
  bool all = false;
};

/// Merge or convert.
struct RewriteCommand {
  std::vector<std::string> files;
  std::vector<std::string> outputs;
  Words words;
};

int show(const std::string& file) {
  ReportFiles none({}, {});
  return deliver(none, reports::read_report(file));
}

int diff(const DiffCommand& command) {
  require_one_standard_input(std::array{command.old_file, command.new_file});
  reports::Report before = reports::read_report(command.old_file);
  const reports::Diff changes =
      reports::diff(std::move(before), reports::read_report(command.new_file), command.options);
  print(diff_text(changes, command.all));
  std::ranges::for_each(changes.problems, complain);
  return exit_status(verdict_of(changes));
}

int merge(const RewriteCommand& command) {
  ReportFiles outputs(command.outputs, command.files);
  withdraw_stale_reports(command.words);
  std::vector<conformance::ShardReport> shards;
  shards.reserve(command.files.size());
  for (const std::string& file : command.files) {
    shards.push_back({file, reports::read_report(file)});
  }
  return deliver(outputs, conformance::merge_shards(shards));
}

int convert(const RewriteCommand& command) {
  ReportFiles outputs(command.outputs, command.files);
  withdraw_stale_reports(command.words);
  return outputs.write(reports::read_report(command.files.front())) ? kExitPass : kExitError;
}

void add_outputs(const Parser& flags, Words words, RewriteCommand& command) {
  command.words = words;
  flags
      .values("-o,--output", "FILE", fmt::format("The result (required), {}", kReportFormats),
              command.outputs)
      .required();
}

void add_show(const Parser& report) {
  const Parser flags = report.command("show", "Print a report, with its run's exit status");
  flags.argument("file", kSaved, flags.carries_out(show));
}

void add_diff(const Parser& report) {
  const Parser flags = report.command("diff", "Say what changed; exit 1 on a regression");
  DiffCommand& command = flags.carries_out(diff);
  reports::DiffOptions& options = command.options;
  flags.argument("old", kSaved, command.old_file);
  flags.argument("new", kSaved, command.new_file);
  flags.value("--old-backend", "NAME", "Only this backend of the old report",
              into(options.old_backend));
  flags.value("--new-backend", "NAME", "Only this backend of the new report",
              into(options.new_backend));
  flags.toggle("--only-common", "Leave out the cases that one report lacks", options.only_common);
  flags.toggle("--all", "Name every case that changed", command.all);
}

void add_merge(const Parser& report, Words words) {
  const Parser flags = report.command("merge", "Join the reports of a run's shards");
  RewriteCommand& command = flags.carries_out(merge);
  flags.values("files", "", kSaved, command.files).required();
  add_outputs(flags, words, command);
}

void add_convert(const Parser& report, Words words) {
  const Parser flags = report.command("convert", "Write a report in another format");
  RewriteCommand& command = flags.carries_out(convert);
  flags.argument("file", kSaved, command.files.emplace_back());
  add_outputs(flags, words, command);
}

}  // namespace

void add_report(const Parser& program, Words words) {
  const Parser report = program.command("report", "Show, compare, merge or convert reports");
  add_show(report);
  add_diff(report);
  add_merge(report, words);
  add_convert(report, words);
}

}  // namespace samebits::cli
