#include "samebits/conformance/check.hpp"

#include <stdexcept>

#include "commands.hpp"
#include "inputs.hpp"

namespace samebits::cli {
namespace {

reports::Report check_conj(const CheckCommand& command, conformance::CheckOptions options) {
  for (const auto& [name, value] : command.parameters) {
    if (name != "dtype") {
      throw std::invalid_argument(std::string("conj takes no --").append(name));
    }
    options.read.dtype = dtype_named(value.text());
  }
  if (!command.input) {
    throw std::invalid_argument("conj needs the array that was conjugated: give --input FILE");
  }
  return conformance::check_conj(command.file, *command.input, options,
                                 {options.read.dtype, command.input_tensor});
}

reports::Report check_recipe(const CheckCommand& command,
                             const conformance::CheckOptions& options) {
  if (command.input) {
    throw std::invalid_argument("--input is only for conj");
  }
  return conformance::check_recipe(command.file, command.recipe, command.parameters, options);
}

}  // namespace

int execute(const CheckCommand& command) {
  protect_inputs(command.reporting, {command.file, command.input.value_or("")});
  conformance::CheckOptions options = command.options;
  options.command_line = command.reporting.command_line;
  const auto check = [&](const Observer& /*observer*/) {
    reports::Report report =
        command.recipe == "conj" ? check_conj(command, options) : check_recipe(command, options);
    report.environment.backends = {{"file", command.file}};
    return report;
  };
  return deliver(command.reporting, options.execution,
                 for_check_or_audit(command.reporting, check));
}

}  // namespace samebits::cli
