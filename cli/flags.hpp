#pragma once

// The flags that several commands have.

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "parser.hpp"
#include "samebits/conformance/array_reader.hpp"
#include "samebits/conformance/detail/case.hpp"
#include "samebits/conformance/detail/input_files.hpp"
#include "samebits/execution.hpp"
#include "samebits/recipe.hpp"

namespace samebits::cli {

/// Throws std::invalid_argument, naming `flag`, unless `text` is one from `least` to `most`.
std::int64_t integer_of(const std::string& flag, const std::string& text, std::int64_t least,
                        std::int64_t most);
unsigned threads_of(const std::string& text);

/// --threads and --target.
void add_execution(const Parser& flags, Execution& execution);
/// --level, --filter and --triton.
void add_selection(const Parser& flags, conformance::Selection& selection);
/// --tensor and --column.
std::vector<Flag> add_reading(const Parser& flags, conformance::ReadOptions& read);
/// `whose` answers it limits.
Flag add_timeout(const Parser& flags, const std::string& whose, double& seconds);

Flag add_parameter(const Parser& flags, std::string_view name, const std::string& help,
                   Parameters& parameters);
/// A flag for each parameter of any recipe. The recipe itself says whether it takes one.
void add_recipe_parameters(const Parser& flags, Parameters& parameters);

struct InputFlags {
  /// Each NAME=FILE, or for conj a bare FILE.
  std::vector<std::string> inputs;
  std::string tensor;
};

/// --input and --input-tensor.
/// By name, whatever the names are.
std::map<std::string, std::string> named_paths(const InputFlags& given);
void add_inputs(const Parser& flags, const std::string& help, InputFlags& given);
/// The files by the inputs' names. Throws std::invalid_argument unless they are the recipe's.
std::map<std::string, std::string> input_paths(const InputFlags& given, std::string_view recipe);

/// " (default: 1024)", or nothing if `value` is empty.
std::string default_note(std::string_view value);

}  // namespace samebits::cli
