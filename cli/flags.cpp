#include "flags.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <map>
#include <stdexcept>

#include "samebits/detail/names.hpp"
#include "samebits/detail/value.hpp"

namespace samebits::cli {
namespace {

using Names = std::vector<std::string_view>;

std::string_view family_of(std::string_view recipe) { return recipe.substr(0, recipe.find('.')); }

/// The recipes' names, with "triton.*" for a whole family.
std::string abridged(const Names& some, std::span<const RecipeInfo> all) {
  std::vector<std::string> words;
  for (const std::string_view name : some) {
    const bool is_whole = std::ranges::all_of(all, [&](const RecipeInfo& other) {
      return family_of(other.name) != family_of(name) || std::ranges::count(some, other.name) > 0;
    });
    const std::string word = is_whole ? fmt::format("{}.*", family_of(name)) : std::string(name);
    if (std::ranges::count(words, word) == 0) {
      words.push_back(word);
    }
  }
  return joined(words, std::identity{});
}

std::string meaning_of(const ParameterInfo& parameter) {
  return fmt::format("{}{}", parameter.help, default_note(parameter.default_value));
}

}  // namespace

std::string default_note(std::string_view value) {
  return value.empty() ? "" : fmt::format(" (default: {})", value);
}

std::int64_t integer_of(const std::string& flag, const std::string& text, std::int64_t least,
                        std::int64_t most) {
  const std::optional<Value> value = detail::as_integer(text);
  const auto* const number = value ? std::get_if<std::int64_t>(&value->variant()) : nullptr;
  if (number == nullptr || *number < least || *number > most) {
    throw std::invalid_argument(fmt::format("{} must be an integer from {} to {}, not {}", flag,
                                            least, most, in_quotes(text)));
  }
  return *number;
}

unsigned threads_of(const std::string& text) {
  return static_cast<unsigned>(integer_of("--threads", text, 0, 4096));
}

void add_execution(const Parser& flags, Execution& execution) {
  flags.value("--threads", "N", "At most this many threads (default: one for each core)",
              into(execution.threads, threads_of));
  flags.value(
      "--target", "NAME",
      "The CPU's instructions: scalar, avx2, avx512 or neon (default: the best that it has)",
      into(execution.target, target_named));
}

void add_selection(const Parser& flags, conformance::Selection& selection) {
  flags.value("--level", "quick|full|exhaustive", "How many cases, and how large (default: quick)",
              into(selection.level, conformance::level_named));
  flags.values("--filter", "GLOB", "Only the cases whose id matches", selection.filters);
  flags.value("--triton", "VERSION", "Leave out the cases of other Triton releases",
              into(selection.triton));
}

std::vector<Flag> add_reading(const Parser& flags, conformance::ReadOptions& read) {
  return {flags.value("--tensor", "NAME", "Which tensor of a safetensors, .npz or .pt file",
                      into(read.tensor)),
          flags.value("--column", "NAME", "Which column of a table, by heading or from 0",
                      into(read.column))};
}

void add_inputs(const Parser& flags, const std::string& help, InputFlags& given) {
  const Flag input = flags.values("--input", "NAME=FILE", help, given.inputs);
  flags.value("--input-tensor", "NAME", "Which tensor of --input", into(given.tensor)).needs(input);
}

std::map<std::string, std::string> named_paths(const InputFlags& given) {
  std::map<std::string, std::string> paths;
  for (const std::string& text : given.inputs) {
    const std::string name = text.substr(0, text.find('='));
    if (name.size() + 1 >= text.size() ||
        !paths.emplace(name, text.substr(name.size() + 1)).second) {
      throw std::invalid_argument(
          fmt::format("--input takes NAME=FILE, once for each name, but got {}", in_quotes(text)));
    }
  }
  return paths;
}

std::map<std::string, std::string> input_paths(const InputFlags& given, std::string_view recipe) {
  const std::vector<InputInfo> wanted = recipe_info(recipe).inputs;
  const auto spelt = [](const InputInfo& input) {
    return fmt::format("--input {}=FILE", input.name);
  };
  std::map<std::string, std::string> paths;
  for (const std::string& text : given.inputs) {
    const std::string name = text.substr(0, text.find('='));
    if (name.size() + 1 >= text.size() || std::ranges::count(wanted, name, &InputInfo::name) == 0) {
      throw std::invalid_argument(fmt::format(
          "{} takes {}, but got --input {}", recipe,
          wanted.empty() ? "no input" : joined(wanted, spelt, " and "), in_quotes(text)));
    }
    if (!paths.emplace(name, text.substr(name.size() + 1)).second) {
      throw std::invalid_argument(fmt::format("--input {} is given twice", name));
    }
  }
  for (const InputInfo& input : wanted) {
    if (!paths.contains(std::string(input.name))) {
      throw std::invalid_argument(fmt::format("{} needs {}: {}", recipe, spelt(input), input.help));
    }
  }
  return paths;
}

Flag add_timeout(const Parser& flags, const std::string& whose, double& seconds) {
  const std::string help =
      fmt::format("How long to wait for each answer of {} (default: {})", whose, seconds);
  return flags.value("--timeout", "SECONDS", help, [&](const std::string& text) {
    seconds = detail::as_real(text).value_or(0);
    if (!std::isfinite(seconds) || seconds <= 0) {
      throw std::invalid_argument(
          fmt::format("--timeout must be a number of seconds above 0, not {}", in_quotes(text)));
    }
  });
}

Flag add_parameter(const Parser& flags, std::string_view name, const std::string& help,
                   Parameters& parameters) {
  return flags.value(
      fmt::format("--{}", name), "VALUE", help,
      [&parameters, key = std::string(name)](const std::string& text) { parameters[key] = text; });
}

void add_recipe_parameters(const Parser& flags, Parameters& parameters) {
  for (const ParameterInfo& parameter : common_parameters()) {
    std::string help = meaning_of(parameter);
    help.front() = static_cast<char>(std::toupper(help.front()));
    add_parameter(flags, parameter.name, help, parameters).group("Parameters of every recipe");
  }
  // One name may have a meaning or a default for each recipe.
  const std::vector<RecipeInfo> all = recipes();
  std::map<std::string_view, std::map<std::string, Names>> takers;
  for (const RecipeInfo& recipe : all) {
    for (const ParameterInfo& parameter : recipe.parameters) {
      takers[parameter.name][meaning_of(parameter)].push_back(recipe.name);
    }
  }
  const auto line = [&](const auto& meaning) {
    return fmt::format("{}: {}", abridged(meaning.second, all), meaning.first);
  };
  for (const auto& [name, meanings] : takers) {
    add_parameter(flags, name, joined(meanings, line, "\n"), parameters)
        .group("Parameters of some recipes ('samebits list recipes' has their limits)");
  }
}

}  // namespace samebits::cli
