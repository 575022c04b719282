#include "samebits/conformance/check.hpp"

#include <stdexcept>

#include "commands.hpp"
#include "samebits/reports/writers.hpp"

namespace samebits::cli {
namespace {

reports::Report check_conj(const CheckCommand& command) {
  conformance::CheckOptions options = command.options;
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

reports::Report check_recipe(const CheckCommand& command) {
  if (command.input) {
    throw std::invalid_argument("--input is only for conj");
  }
  return conformance::check_recipe(command.file, command.recipe, command.parameters,
                                   command.options);
}

}  // namespace

int execute(const CheckCommand& command) {
  resolve(command.options.execution.target);
  return deliver(command.report, reports::terminal_text,
                 [&] { return (command.recipe == "conj" ? check_conj : check_recipe)(command); });
}

}  // namespace samebits::cli
