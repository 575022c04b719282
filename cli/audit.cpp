#include "samebits/conformance/audit.hpp"

#include <fmt/format.h>

#include <map>
#include <ranges>
#include <stdexcept>

#include "deliver.hpp"
#include "flags.hpp"
#include "samebits/conformance/detail/plugin_audit.hpp"
#include "samebits/detail/names.hpp"
#include "samebits/detail/value.hpp"

namespace samebits::cli {
namespace {

struct AuditCommand {
  std::vector<std::string> files;
  conformance::ReadOptions read;
  std::string distribution;
  Parameters parameters;
  InputFlags inputs;
  std::vector<std::string> forbid;
  conformance::AuditOptions options;
  /// A plug-in, in place of the files.
  std::optional<std::string> backend;
  double timeout_seconds = conformance::kDefaultTimeoutSeconds;
  std::int64_t sample_size = conformance::LiveAuditOptions{}.sample_size;
  Reporting reporting;
};

double real_of(std::string_view flag, const std::string& text) {
  if (const std::optional<double> number = detail::as_real(text)) {
    return *number;
  }
  throw std::invalid_argument(fmt::format("{} must be a number, not {}", flag, in_quotes(text)));
}

conformance::PluginAuditOptions plugin_options(const AuditCommand& command,
                                               const conformance::AuditOptions& options,
                                               const Observer& observer) {
  conformance::LiveAuditOptions live{options.false_alarms, options.waive, options.closed};
  live.sample_size = command.sample_size;
  live.forbid = options.forbid;
  live.format = options.format;
  return {this_program(), command.timeout_seconds, live, command.reporting.command_line, observer};
}

int execute_audit(const AuditCommand& command) {
  if (command.files.empty() && !command.backend) {
    throw std::invalid_argument("name the files to audit, or a plug-in with --backend");
  }
  conformance::AuditOptions options = command.options;
  for (const std::string& text : command.forbid) {
    options.forbid.push_back(real_of("--forbid", text));
  }
  const std::map<std::string, std::string> paths = named_paths(command.inputs);
  std::vector<std::string> files =
      command.backend ? std::vector{conformance::plugin_path(*command.backend)} : command.files;
  std::ranges::copy(std::views::values(paths), std::back_inserter(files));
  const auto audit = [&](const Observer& observer) {
    const conformance::InputFiles tensors(paths, command.inputs.tensor, {});
    const Distribution distribution{command.distribution, command.parameters, tensors.views()};
    return command.backend ? conformance::audit_plugin(*command.backend, distribution,
                                                       plugin_options(command, options, observer))
                           : conformance::audit_files(command.files, command.read, distribution,
                                                      options, command.reporting.command_line);
  };
  return deliver(command.reporting, files, {.threads = 1},
                 for_check_or_audit(command.reporting, audit));
}

/// A flag for each parameter of any distribution.
void add_distribution(const Parser& flags, AuditCommand& command) {
  const std::vector<Distribution> all = conformance::distributions();
  flags
      .value("--distribution", "NAME",
             fmt::format("What the values should follow (required): {}",
                         joined(all, &Distribution::name)),
             into(command.distribution))
      .required();
  std::map<std::string, std::vector<std::string>> takers;
  for (const Distribution& distribution : all) {
    for (const auto& [parameter, value] : distribution.parameters) {
      takers[parameter].push_back(
          fmt::format("{}{}", distribution.name,
                      value.text().empty() ? " (required)" : default_note(value.text())));
    }
  }
  for (const auto& [parameter, names] : takers) {
    add_parameter(flags, parameter, fmt::format("Of {}", joined(names, std::identity{})),
                  command.parameters)
        .group("Parameters of the distributions");
  }
}

/// The flags of saved outputs, and those of a plug-in, which exclude one another.
void add_sources(const Parser& flags, AuditCommand& command) {
  const Flag backend =
      flags.value("--backend", "[NAME=]FILE.so",
                  "A plug-in whose sampler is audited, in place of files", into(command.backend));
  const Flag sample_size =
      flags.value("--sample-size", "N",
                  fmt::format("How many values its distribution is judged on (default: {})",
                              command.sample_size),
                  [&](const std::string& text) {
                    command.sample_size = integer_of("--sample-size", text, 0, INT64_MAX);
                  });
  const Flag timeout = add_timeout(flags, "the plug-in", command.timeout_seconds);
  sample_size.needs(backend);
  timeout.needs(backend);
  for (const Flag flag : {backend, sample_size, timeout}) {
    flag.group("For a plug-in");
  }

  backend.excludes(flags.values(
      "files", "", "One for each call, in order; in any format that check reads", command.files));
  std::vector<Flag> of_files = add_reading(flags, command.read);
  of_files.push_back(flags.value("--dtype", "DTYPE",
                                 "The element type of files that do not say, such as raw bytes",
                                 into(command.read.dtype, dtype_named)));
  of_files.push_back(
      flags.value("--calls", "successive|different-seeds|same-seed",
                  "How the calls were seeded (default: successive, from one generator)",
                  into(command.options.calls, conformance::calls_named)));
  for (const Flag flag : of_files) {
    flag.excludes(backend);
    flag.group("For files");
  }
}

}  // namespace

void add_audit(const Parser& program, Words words) {
  const Parser flags =
      program.command("audit", "Find faults in any sampler, live or from saved outputs");
  AuditCommand& command = flags.carries_out(execute_audit);
  conformance::AuditOptions& options = command.options;
  add_distribution(flags, command);
  flags.toggle("--closed", "A uniform may return --high, as cuRAND's does", options.closed);
  flags.value("--false-alarms", "P",
              "The largest chance of failing a sound sampler (default: 1e-6)",
              [&options](const std::string& text) {
                options.false_alarms = real_of("--false-alarms", text);
              });
  flags.values("--forbid", "VALUE", "A value that must not occur, such as an exponential's 0",
               command.forbid);
  flags.value("--format", "e4m3|e5m2|tf32|bfloat16|float16",
              "The format that the values were rounded to before they were widened",
              into(options.format));
  add_inputs(flags, "A parameter that each element has its own of, or a categorical's table",
             command.inputs);
  add_waive(flags, options.waive);
  add_reporting(flags, words, command.reporting);
  flags.value("--threads", "N", "At most this many threads; an audit takes only one", threads_of);
  add_sources(flags, command);
}

}  // namespace samebits::cli
