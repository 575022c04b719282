#include <fmt/core.h>

#include <array>

#include "commands.hpp"
#include "samebits/conformance/detail/python_backend.hpp"
#include "samebits/detail/names.hpp"
#include "samebits/gpu.hpp"
#include "samebits/reports/detail/text.hpp"

namespace samebits::cli {
namespace {

using Rows = std::vector<std::vector<std::string>>;

std::string parameter_lines(const std::vector<ParameterInfo>& parameters) {
  std::string text;
  for (const ParameterInfo& each : parameters) {
    text += fmt::format(
        "  --{:16}{}{}{}\n", each.name, each.help, each.limits == "text" ? "" : ": " + each.limits,
        each.default_value.empty() ? "" : fmt::format(" (default {})", each.default_value));
  }
  return text;
}

std::string list_recipes(const ListCommand& /*command*/) {
  std::string text;
  for (const RecipeInfo& recipe : recipes()) {
    text += fmt::format("{}  {}\n{}  --{:16}{}\n\n", recipe.name, recipe.summary,
                        parameter_lines(recipe.parameters), "dtype",
                        joined(recipe.dtypes, [](DType dtype) { return name_of(dtype); }));
  }
  return text + "Every recipe takes\n" + parameter_lines(common_parameters());
}

std::string list_cases(const ListCommand& command) {
  return joined(conformance::select_cases(command.selection), &conformance::Case::id, "\n") + "\n";
}

std::string list_gpus(const ListCommand& /*command*/) {
  Rows rows{{"name", "sm-count", "threads-per-sm", "source"}};
  for (const NamedGpu& each : gpus()) {
    rows.push_back({std::string(each.name), std::to_string(each.gpu.sm_count),
                    std::to_string(each.gpu.threads_per_sm), std::string(each.source)});
  }
  return reports::aligned(rows);
}

std::string availability(std::string_view python_backend) {
  try {
    const reports::BackendDescription found =
        conformance::make_python_backend(python_backend, {this_program()})->description();
    return fmt::format("available: {} on {}", found.versions.at(found.name), found.device);
  } catch (const std::invalid_argument& error) {
    return fmt::format("unavailable: {}", reports::printable(error.what()));
  }
}

std::string list_backends(const ListCommand& /*command*/) {
  Rows rows;
  for (const conformance::BackendInfo& each : conformance::backends()) {
    const std::string reason = each.make({})->unavailable_reason();
    rows.push_back({std::string(each.name), std::string(each.summary),
                    reason.empty() ? "available" : "unavailable: " + reason});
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
                                                         {"gpus", list_gpus},
                                                         {"backends", list_backends},
                                                         {"targets", list_targets}});

}  // namespace

int execute(const ListCommand& command) {
  print(row_named(kListings, command.what, "list").text(command));
  return kExitPass;
}

}  // namespace samebits::cli
