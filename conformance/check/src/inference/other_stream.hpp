#pragma once

// Data that is another stream than the one named, as it stands or with other parameters.

#include <map>
#include <optional>
#include <string>

#include "inference/kernel_search.hpp"

namespace samebits::conformance::inference {

/// The changes to `stream`'s flags that the kernel's faults and parameters come to, if the data
/// then passes.
std::optional<Parameters> passing_changes(const Recipe& stream, const KernelFit& fit,
                                          const Specimen& specimen, Requirement require);

struct StreamMatch {
  /// With the parameters that give the data, if any do.
  Recipe stream;
  /// All those with which `check` passes. Unset if the data was scaled or converted afterwards.
  std::optional<Parameters> flags{};
  /// How the data then differs from the stream, as clauses that each begin with a comma.
  std::string differences{};
  std::map<std::string, std::string> particulars{};
  /// Whether it differs by more than a conversion.
  bool is_scaled = false;

  /// Of several matches, the one with the least is named.
  std::size_t complexity() const;
};

/// `fit` was found for `stream`, in Scope::parameters.
StreamMatch match_of(const Recipe& stream, const KernelFit& fit, const Specimen& specimen,
                     Requirement require);

}  // namespace samebits::conformance::inference
