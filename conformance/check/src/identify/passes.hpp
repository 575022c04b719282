#pragma once

// The passes of the search for a seed and an offset, the likeliest first.

#include <functional>
#include <string>
#include <vector>

#include "inference/kernel.hpp"
#include "samebits/conformance/identify.hpp"

namespace samebits::conformance::inference {

/// Is given a stream that starts as the data does, and how many guesses that is one of. Returns
/// whether the search is over.
using Confirm = std::function<bool(const Recipe& stream, double guesses)>;

struct Search {
  /// At the seed 0 and the offset 0, unless those are known.
  std::vector<Recipe> streams;
  const Specimen& specimen;
  const IdentifyOptions& options;
  /// How many times more values `confirm` can judge by than the specimen has.
  double more_values = 1;
  Confirm confirm;
};

/// Returns a sentence for each pass, on what it covered.
std::vector<std::string> run_passes(const Search& search);

}  // namespace samebits::conformance::inference
