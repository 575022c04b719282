#include <fmt/format.h>

#include <array>
#include <stdexcept>

#include "commands.hpp"
#include "flags.hpp"
#include "samebits/conformance/audit.hpp"
#include "samebits/conformance/detail/python_backend.hpp"
#include "samebits/detail/names.hpp"
#include "samebits/gpu.hpp"
#include "samebits/reports/detail/causes.hpp"
#include "samebits/reports/detail/text.hpp"

namespace samebits::cli {
namespace {

using Rows = std::vector<std::vector<std::string>>;

struct ListCommand {
  std::string what;
  conformance::Selection selection;
};

std::string parameter_lines(const std::vector<ParameterInfo>& parameters) {
  std::string text;
  for (const ParameterInfo& each : parameters) {
    text += fmt::format("  --{:15} {}{}{}\n", each.name, each.help,
                        each.is_text && each.choices.empty() ? "" : ": " + each.limits,
                        default_note(each.default_value));
  }
  return text;
}

std::string input_lines(const std::vector<InputInfo>& inputs) {
  std::string text;
  for (const InputInfo& each : inputs) {
    text += fmt::format("  --{:16}{}=FILE, {}: {}\n", "input", each.name, each.help, each.limits);
  }
  return text;
}

std::string list_recipes(const ListCommand& /*command*/) {
  std::string text;
  for (const RecipeInfo& recipe : recipes()) {
    text += fmt::format("{}  {}\n{}{}  --{:16}{}\n\n", recipe.name, recipe.summary,
                        input_lines(recipe.inputs), parameter_lines(recipe.parameters), "dtype",
                        joined(recipe.dtypes, [](DType dtype) { return name_of(dtype); }));
  }
  return text + "Every recipe takes\n" + parameter_lines(common_parameters());
}

std::string list_cases(const ListCommand& command) {
  return joined(conformance::select_cases(command.selection), &conformance::Case::id, "\n") + "\n";
}

std::string list_causes(const ListCommand& /*command*/) {
  Rows rows;
  for (const reports::CauseInfo& cause : reports::causes()) {
    rows.push_back({std::string(cause.name), std::string(cause.gloss.title)});
  }
  return reports::aligned(rows);
}

std::string list_distributions(const ListCommand& /*command*/) {
  const auto flag = [](const auto& parameter) {
    return fmt::format("--{}{}", parameter.first, default_note(parameter.second.text()));
  };
  Rows rows;
  for (const Distribution& each : conformance::distributions()) {
    rows.push_back({std::string(each.name),
                    each.parameters.empty() ? "no parameters" : joined(each.parameters, flag)});
  }
  return reports::aligned(rows);
}

std::string list_gpus(const ListCommand& /*command*/) {
  Rows rows{{"name", "sm-count", "threads-per-sm", "capability", "source"}};
  for (const NamedGpu& each : gpus()) {
    rows.push_back({std::string(each.name), std::to_string(each.gpu.sm_count),
                    std::to_string(each.gpu.threads_per_sm),
                    fmt::format("{}.{}", each.capability / 10, each.capability % 10),
                    std::string(each.source)});
  }
  return reports::aligned(rows);
}

std::string availability(std::string_view python_backend) {
  try {
    const reports::BackendDescription found =
        conformance::make_python_backend(python_backend, {this_program()})->traits().description;
    return fmt::format("available: {} on {}", found.versions.at(found.name), found.device);
  } catch (const std::invalid_argument& error) {
    return fmt::format("unavailable: {}", reports::printable(error.what()));
  }
}

/// A backend that is there may still be unable to answer, as on a GPU that is full.
std::string availability(const conformance::BackendInfo& info) {
  try {
    const Recipe recipe("triton.randint", {{"seed", 0}, {"count", 1}});
    conformance::Output out(recipe.dtype(), recipe.shape());
    info.make({})->answer(conformance::RecipeRequest{recipe}, out);
    return "available";
  } catch (const std::runtime_error& error) {
    return fmt::format("unavailable: {}", error.what());
  }
}

std::string list_backends(const ListCommand& /*command*/) {
  Rows rows;
  for (const conformance::BackendInfo& each : conformance::backends()) {
    rows.push_back({std::string(each.name), std::string(each.summary), availability(each)});
  }
  for (const conformance::PythonBackendInfo& each : conformance::python_backends()) {
    rows.push_back({std::string(each.name), std::string(each.summary), availability(each.name)});
  }
  return reports::aligned(rows);
}

std::string list_targets(const ListCommand& /*command*/) {
  return joined(available_targets(), [](Target target) { return name_of(target); }, "\n") + "\n";
}

struct Listing {
  std::string_view name;
  std::string (*text)(const ListCommand&);
};

constexpr std::array kListings = std::to_array<Listing>({{"recipes", list_recipes},
                                                         {"cases", list_cases},
                                                         {"causes", list_causes},
                                                         {"distributions", list_distributions},
                                                         {"gpus", list_gpus},
                                                         {"backends", list_backends},
                                                         {"targets", list_targets}});

int execute_list(const ListCommand& command) {
  const Listing& listing = row_named(kListings, command.what, "list");
  const conformance::Selection& selection = command.selection;
  if (listing.text != list_cases && (selection.level != conformance::Level::quick ||
                                     !selection.filters.empty() || !selection.triton.empty())) {
    throw std::invalid_argument("--level, --filter and --triton are for 'list cases'");
  }
  print(listing.text(command));
  return kExitPass;
}

}  // namespace

void add_list(const Parser& program) {
  const std::string names = joined(kListings, &Listing::name);
  const Parser flags = program.command("list", fmt::format("List {}", names));
  ListCommand& command = flags.carries_out(execute_list);
  flags.argument("what", names, command.what);
  add_selection(flags, command.selection);
  flags.footer("The options are for 'list cases'.");
}

}  // namespace samebits::cli
