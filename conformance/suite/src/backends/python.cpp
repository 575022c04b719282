// The suite's side of python/samebits/_backends.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>

#include "backends/followed.hpp"
#include "backends/worker.hpp"
#include "samebits/conformance/detail/python_backend.hpp"
#include "samebits/detail/names.hpp"
#include "samebits/detail/setting.hpp"

namespace samebits::conformance {
namespace {

constexpr std::array kPythonBackends = std::to_array<PythonBackendInfo>({
    {"triton", "small kernels in your Triton"},
    {"torch", "your PyTorch's operators"},
    {"flaggems", "your FlagGems' operators"},
});

/// Importing PyTorch from a cold network drive takes minutes.
constexpr double kSecondsToStart = 300;

/// It drops the working folder from the path, where a checkout named triton or torch often lies,
/// and can answer on the worker's socket with no package at all.
constexpr const char* kBootstrap = R"(
import sys
sys.path[:] = filter(None, sys.path + sys.argv[1:2])
import json, os
try:
    from samebits._backends.worker import main
except (ImportError, SyntaxError) as error:
    why = "%s cannot import samebits (%s); name a Python that can in SAMEBITS_PYTHON"
    os.write(3, (json.dumps({"error": why % (sys.executable, error)}) + "\n").encode())
else:
    main(*sys.argv[2:])
)";

std::string interpreter() {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing here changes the environment.
  const char* const named = std::getenv("SAMEBITS_PYTHON");
  return named != nullptr && *named != 0 ? named : "python3";
}

/// Empty unless the program lies in a build tree that has the package.
std::string package_beside(const std::filesystem::path& program) {
  const std::filesystem::path folder = program.parent_path().parent_path() / "python";
  std::error_code unknown;
  return program.is_absolute() && exists(folder / "samebits" / "_backends", unknown)
             ? folder.string()
             : "";
}

/// The release that the user gives, or else that of the installed `version`.
template <typename Follow>
std::string release_of(const std::string& version, const detail::Setting& setting,
                       const std::string& given, Follow follow, BackendTraits& traits) {
  if (!given.empty()) {
    traits.flags.insert(traits.flags.end(), {fmt::format("--{}", setting.name), given});
    return follow(given, traits);
  }
  try {
    return follow(version, traits);
  } catch (const std::invalid_argument&) {
    throw std::invalid_argument(
        fmt::format("{}'s version {} names no release; give the one it follows with --{}",
                    setting.title, in_quotes(version), setting.name));
  }
}

BackendTraits python_traits(const Worker& worker, const PythonBackendOptions& options) {
  BackendTraits traits = worker.traits();
  traits.flags.insert(traits.flags.begin(), {"--device", worker.declaration().device_flag});
  // Triton's backend has PyTorch too, but only for its memory.
  const std::map<std::string, std::string>& versions = worker.declaration().versions;
  if (versions.contains("triton")) {
    traits.triton = release_of(versions.at("triton"), detail::kTritonSetting, options.triton,
                               followed_triton, traits);
  } else if (versions.contains("torch")) {
    traits.torch = release_of(versions.at("torch"), detail::kTorchSetting, options.torch,
                              followed_torch, traits);
  }
  return traits;
}

class PythonBackend final : public Backend {
 public:
  PythonBackend(std::unique_ptr<Worker> worker, const PythonBackendOptions& options)
      : Backend(python_traits(*worker, options)), worker_(std::move(worker)) {}

 private:
  void respond(const Request& request, std::span<Output> outputs) override {
    Question question = question_of(request, outputs, traits());
    // These backends have a generator of their own.
    if (const auto* const fill = std::get_if<RecipeRequest>(&request)) {
      if (const std::optional<std::uint64_t> next = fill->recipe.next_offset()) {
        question.parameters["next-offset"] = std::to_string(*next);
      }
      if (fill->any_stream) {
        question.parameters["any-stream"] = "1";
      }
    }
    worker_->ask(question, outputs);
  }

  std::unique_ptr<Worker> worker_;
};

}  // namespace

std::span<const PythonBackendInfo> python_backends() { return kPythonBackends; }

bool is_python_backend(std::string_view name) {
  return std::ranges::find(kPythonBackends, name, &PythonBackendInfo::name) !=
         kPythonBackends.end();
}

std::unique_ptr<Backend> make_python_backend(std::string_view name,
                                             const PythonBackendOptions& options) {
  const std::string known(row_named(kPythonBackends, name, "backend").name);
  std::vector<std::string> command{
      interpreter(), "-c", kBootstrap, package_beside(options.program), known, options.device};
  return std::make_unique<PythonBackend>(
      make_worker_backend(known, std::move(command), options.timeout_seconds, kSecondsToStart),
      options);
}

}  // namespace samebits::conformance
