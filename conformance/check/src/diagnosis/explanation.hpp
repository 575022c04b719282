#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>

#include "samebits/recipe.hpp"
#include "samebits/reports/detail/causes.hpp"

namespace samebits::conformance {

using reports::Cause;
using reports::Layer;

/// A cause with its particulars, as it is told.
struct Explanation {
  Cause cause;
  std::string sentence;
  std::map<std::string, std::string> particulars{};
  /// The flags to change for the data to pass. Empty if no flags give such data.
  Parameters flags{};
  /// How far a wrong offset is from the one that was asked for.
  std::int64_t shift = 0;
  /// Set if the flags are all those of another recipe.
  std::string recipe{};
};

/// As on a command line.
std::string flags_text(const Parameters& flags);

/// Gives a failed comparison the first of the explanations as its cause, and lists the others. With
/// none, the cause is `unknown`. `layer` is the case's own, for the causes that lie in no other.
void conclude(reports::Outcome& outcome, std::span<const Explanation> explanations, Layer layer);

}  // namespace samebits::conformance
