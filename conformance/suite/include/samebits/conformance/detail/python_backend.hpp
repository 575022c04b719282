#pragma once

// Real Triton and PyTorch, which answer from a worker in the user's Python.
// docs/checking.md is the manual.

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "samebits/conformance/detail/foreign.hpp"

namespace samebits::conformance {

struct PythonBackendInfo {
  std::string_view name;
  std::string_view summary;
};

std::span<const PythonBackendInfo> python_backends();
bool is_python_backend(std::string_view name);

struct PythonBackendOptions {
  /// The samebits command. If it lies in a build tree, that tree's package is found too.
  std::string program;
  /// As PyTorch names it, or "interpreter". Empty means the accelerator, if there is one.
  std::string device{};
  /// The release that Triton is taken for. Empty believes its own version.
  std::string triton{};
  /// For each answer, apart from compiling.
  double timeout_seconds = kDefaultTimeoutSeconds;
  /// The release that PyTorch is taken for. Empty believes its own version.
  std::string torch{};
};

/// Starts the Python that the variable SAMEBITS_PYTHON names, or else python3. Throws
/// std::invalid_argument, with the cause, if a package or the device is missing.
std::unique_ptr<Backend> make_python_backend(std::string_view name,
                                             const PythonBackendOptions& options);

}  // namespace samebits::conformance
