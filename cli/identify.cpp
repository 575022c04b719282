#include "samebits/conformance/identify.hpp"

#include "deliver.hpp"
#include "flags.hpp"
#include "progress_bar.hpp"

namespace samebits::cli {
namespace {

struct IdentifyCommand {
  std::string file;
  conformance::IdentifyOptions options;
  Reporting reporting;
};

int execute_identify(const IdentifyCommand& command) {
  const auto identify = [&](const Observer& /*observer*/) {
    ProgressBar bar;
    conformance::IdentifyOptions options = command.options;
    options.command_line = command.reporting.command_line;
    options.progress = [&](double fraction, std::string_view what) { bar.show(fraction, what); };
    reports::Report report = conformance::identify(command.file, options);
    report.environment.backends = {{"file", command.file}};
    return report;
  };
  return deliver(command.reporting, {command.file}, command.options.execution,
                 for_check_or_audit(command.reporting, identify));
}

}  // namespace

void add_identify(const Parser& program, Words words) {
  const Parser flags =
      program.command("identify", "Find the recipe and the seed that drew a tensor");
  IdentifyCommand& command = flags.carries_out(execute_identify);
  conformance::IdentifyOptions& options = command.options;
  flags.argument("file",
                 "A tensor in any format that check reads, or a print-out; - is standard input",
                 command.file);
  flags.values("--recipe", "GLOB", "Try only the recipes that match, such as 'torch.*'",
               options.recipes);
  flags.toggle("--quick", "Leave out the two passes that take minutes", options.is_quick);
  add_reading(flags, options.read);
  add_reporting(flags, words, command.reporting);
  add_execution(flags, options.execution);
  add_recipe_parameters(flags, options.known);
  flags.footer(
      "Nothing need be known. A parameter that is given, such as --seed, --shape or --high, is not "
      "searched for. The exit status is 0 if the stream is found and 1 if not.");
}

}  // namespace samebits::cli
