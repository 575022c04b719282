#pragma once

// Other people's implementations: plug-ins, and answers to exported requests.
// docs/checking.md is the manual.

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>

#include "samebits/conformance/detail/case.hpp"

namespace samebits::conformance {

inline constexpr double kDefaultTimeoutSeconds = 30;

/// The FILE of an argument "FILE" or "NAME=FILE". A NAME has no dot or slash.
std::string plugin_path(const std::string& argument);

/// Loads such a shared library in a worker. `program` is the samebits command, and the timeout is
/// for each request. Throws std::invalid_argument, with the cause, if it does not load.
std::unique_ptr<Backend> make_plugin_backend(const std::string& argument,
                                             const std::string& program,
                                             double timeout_seconds = kDefaultTimeoutSeconds);

/// What `samebits worker` does.
void serve_plugin(const std::string& path);

struct Exported {
  std::size_t cases = 0;
  std::size_t requests = 0;
  std::uint64_t input_bytes = 0;
};

/// Writes the cases' requests to `folder`, as manifest.json and inputs/, and leaves answers/ alone.
/// A case that needs strides or more than a few megabytes is left out; if all are, it throws
/// std::invalid_argument.
Exported export_requests(std::span<const Case> cases, const std::filesystem::path& folder);

/// Answers from the files in an exported folder. Throws std::invalid_argument if it is not one.
std::unique_ptr<Backend> make_answers_backend(const std::filesystem::path& folder);

}  // namespace samebits::conformance
