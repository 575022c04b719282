#include "samebits/conformance/detail/run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <filesystem>

#include "deliver.hpp"
#include "flags.hpp"
#include "progress_bar.hpp"
#include "samebits/conformance/detail/foreign.hpp"
#include "samebits/conformance/detail/python_backend.hpp"
#include "samebits/detail/names.hpp"
#include "samebits/detail/torch_release.hpp"

namespace samebits::cli {
namespace {

struct RunCommand {
  std::vector<std::string> backends;
  std::string device;
  std::string torch;
  conformance::Selection selection;
  Execution execution;
  std::optional<conformance::Requirement> require;
  double timeout_seconds = conformance::kDefaultTimeoutSeconds;
  bool no_skips = false;
  std::optional<reports::Shard> shard;
  Reporting reporting;
};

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
        name, {this_program(), command.device, command.selection.triton, command.timeout_seconds,
               command.torch});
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
       .repeat_command = command.reporting.repeat_command,
       .progress = [&](double fraction, std::string_view id) { bar.show(fraction, id); },
       .require = command.require,
       .selection = command.selection,
       .shard = command.shard,
       .waiver_file = std::move(waivers),
       .observer = observer});
}

int execute_run(const RunCommand& command) {
  if (!command.device.empty() &&
      std::ranges::none_of(command.backends, conformance::is_python_backend)) {
    throw std::invalid_argument("--device is for --backend triton, torch and flaggems");
  }
  if (!command.torch.empty() && std::ranges::count(command.backends, "torch") == 0) {
    throw std::invalid_argument("--torch is for --backend torch");
  }
  std::vector<std::string> inputs = command.backends;
  for (const std::string& backend : command.backends) {
    inputs.insert(inputs.end(), {backend + "/manifest.json", conformance::plugin_path(backend)});
  }
  return deliver(command.reporting, inputs, command.execution,
                 [&](const Observer& observer) { return run_with_progress(command, observer); });
}

reports::Shard shard_named(std::string_view text) {
  constexpr unsigned kMostShards = 10'000;
  const auto number = [](std::string_view digits) {
    unsigned value = 0;
    const char* const end = std::to_address(digits.end());
    return std::from_chars(std::to_address(digits.begin()), end, value).ptr == end ? value : 0;
  };
  const std::size_t slash = text.find('/');
  const reports::Shard shard{number(text.substr(0, slash)), number(text.substr(slash + 1))};
  if (slash == std::string_view::npos || shard.index < 1 || shard.index > shard.count ||
      shard.count > kMostShards) {
    throw std::invalid_argument(
        fmt::format("--shard must be I/N, with I from 1 to N and N at most {}, not {}", kMostShards,
                    in_quotes(text)));
  }
  return shard;
}

}  // namespace

void add_run(const Parser& program, Words words) {
  const Parser flags = program.command("run", "Hold backends to the reference, layer by layer");
  RunCommand& command = flags.carries_out(execute_run);
  flags.values("--backend", "NAME",
               "cpu, cuda, triton, torch, flaggems, a plug-in [NAME=]FILE.so or an exported folder "
               "(default: "
               "cpu, and cuda if there is a GPU)",
               command.backends);
  flags.value("--device", "NAME",
              "For triton and torch: cuda, cuda:1, xpu, cpu, a vendor's, or interpreter (default: "
              "the accelerator, if any)",
              into(command.device));
  flags.value(
      "--torch", "VERSION", "For torch: the release that it follows (default: its own version)",
      into(command.torch,
           [](const std::string& version) { return std::string(detail::torch_release(version)); }));
  add_selection(flags, command.selection);
  flags.value("--require", "exact|bounded",
              "The same bits, or values within their error bounds (default: exact for cpu, cuda "
              "and anything on an NVIDIA GPU)",
              into(command.require, conformance::requirement_named));
  add_timeout(flags, "a plug-in, Triton or PyTorch", command.timeout_seconds);
  flags.toggle("--no-skips", "A skipped case fails", command.no_skips);
  flags.value("--shard", "I/N", "Run the I-th of N equal shares, for 'report merge' to join",
              into(command.shard, shard_named));
  add_reporting(flags, words, command.reporting);
  add_execution(flags, command.execution);
}

}  // namespace samebits::cli
