#include <stdexcept>

#include "commands.hpp"
#include "inputs.hpp"
#include "samebits/conformance/detail/plugin_audit.hpp"

namespace samebits::cli {
namespace {

conformance::PluginAuditOptions plugin_options(const AuditCommand& command,
                                               const Observer& observer) {
  const conformance::AuditOptions& options = command.options;
  conformance::LiveAuditOptions live{options.false_alarms, options.waive, options.closed};
  live.sample_size = command.sample_size.value_or(live.sample_size);
  return {this_program(), command.timeout_seconds, live, command.reporting.command_line, observer};
}

}  // namespace

int execute(const AuditCommand& command) {
  if (command.files.empty() && !command.backend) {
    throw std::invalid_argument("name the files to audit, or a plug-in with --backend");
  }
  protect_inputs(command.reporting,
                 command.backend ? std::vector{*command.backend} : command.files);
  const Distribution distribution{command.distribution, command.parameters};
  const auto audit = [&](const Observer& observer) {
    return command.backend
               ? conformance::audit_plugin(*command.backend, distribution,
                                           plugin_options(command, observer))
               : conformance::audit_files(command.files, command.read, distribution,
                                          command.options, command.reporting.command_line);
  };
  return deliver(command.reporting, {.threads = 1}, for_check_or_audit(command.reporting, audit));
}

}  // namespace samebits::cli
