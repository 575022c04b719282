#include "samebits/conformance/detail/run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "commands.hpp"
#include "inputs.hpp"
#include "progress_bar.hpp"
#include "samebits/conformance/detail/python_backend.hpp"
#include "samebits/detail/names.hpp"

namespace samebits::cli {
namespace {

std::vector<std::string> backend_names(const RunCommand& command) {
  std::vector<std::string> names;
  for (const std::string& name : command.backends) {
    if (std::ranges::find(names, name) == names.end()) {
      names.push_back(name);
    }
  }
  return names.empty() ? std::vector<std::string>{"cpu", "cuda"} : names;
}

std::unique_ptr<conformance::Backend> open_backend(const std::string& name,
                                                   const RunCommand& command) {
  if (conformance::is_python_backend(name)) {
    return conformance::make_python_backend(
        name, {this_program(), command.device, command.selection.triton, command.timeout_seconds});
  }
  const auto built_in = conformance::backends();
  if (std::ranges::find(built_in, name, &conformance::BackendInfo::name) == built_in.end()) {
    if (std::error_code ignored; std::filesystem::is_directory(name, ignored)) {
      return conformance::make_answers_backend(name);
    }
    if (name.find_first_of("./") != std::string::npos) {
      return conformance::make_plugin_backend(name, this_program(), command.timeout_seconds);
    }
    throw std::invalid_argument(
        fmt::format("unknown backend {}; choose {}, {}, a plug-in FILE.so or an exported folder",
                    in_quotes(name), joined(built_in, &conformance::BackendInfo::name),
                    joined(conformance::python_backends(), &conformance::PythonBackendInfo::name)));
  }
  return conformance::make_backend(name, command.execution);
}

reports::Report run_with_progress(const RunCommand& command, const Observer& observer) {
  std::optional<reports::WaiverFile> waivers = waivers_of(command.reporting);
  std::vector<std::unique_ptr<conformance::Backend>> owned;
  std::vector<conformance::Backend*> backends;
  for (const std::string& name : backend_names(command)) {
    backends.push_back(owned.emplace_back(open_backend(name, command)).get());
  }
  ProgressBar bar;
  return conformance::run(
      conformance::select_cases(command.selection), backends,
      {.execution = command.execution,
       .backends_were_named = !command.backends.empty(),
       .no_skips = command.no_skips,
       .command_line = command.reporting.command_line,
       .progress = [&](double fraction, std::string_view id) { bar.show(fraction, id); },
       .require = command.require,
       .selection = command.selection,
       .shard = command.shard,
       .waiver_file = std::move(waivers),
       .observer = observer});
}

}  // namespace

std::string this_program() {
  std::error_code unknown;
  const std::string path = std::filesystem::read_symlink("/proc/self/exe", unknown);
  return unknown ? "samebits" : path;
}

int execute(const RunCommand& command) {
  if (!command.device.empty() &&
      std::ranges::none_of(command.backends, conformance::is_python_backend)) {
    throw std::invalid_argument("--device is for --backend triton and --backend torch");
  }
  protect_inputs(command.reporting, command.backends);
  return deliver(command.reporting, command.execution,
                 [&](const Observer& observer) { return run_with_progress(command, observer); });
}

}  // namespace samebits::cli
