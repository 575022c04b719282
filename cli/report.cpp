// samebits report show|diff|merge|convert

#include <algorithm>

#include "commands.hpp"
#include "samebits/conformance/detail/merge.hpp"
#include "samebits/reports/detail/output_file.hpp"
#include "samebits/reports/writers.hpp"

namespace samebits::cli {

int execute(const ShowCommand& command) { return deliver({}, reports::read_report(command.file)); }

int execute(const DiffCommand& command) {
  reports::Report before = reports::read_report(command.old_file);
  const reports::Diff diff =
      reports::diff(std::move(before), reports::read_report(command.new_file), command.options);
  print(diff_text(diff, command.all));
  std::ranges::for_each(diff.problems, complain);
  return exit_status(verdict_of(diff));
}

int execute(const MergeCommand& command) {
  std::vector<conformance::ShardReport> shards;
  shards.reserve(command.files.size());
  for (const std::string& file : command.files) {
    shards.push_back({file, reports::read_report(file)});
  }
  return deliver(command.outputs, conformance::merge_shards(shards));
}

int execute(const ConvertCommand& command) {
  const reports::Report report = reports::read_report(command.file);
  for (const std::string& path : command.outputs) {
    reports::OutputFile output(path);
    output.write(reports::text_for_path(report, path));
    output.commit();
  }
  return kExitPass;
}

}  // namespace samebits::cli
