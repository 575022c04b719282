#pragma once

// Explaining data that no single known fault accounts for.

#include <string>
#include <vector>

#include "inference/kernel_search.hpp"

namespace samebits::conformance::inference {

struct Inference {
  /// All of them together give the data. The lowest layer's comes first, with the flags for all.
  std::vector<Explanation> faults;
  /// Other causes that give the same data.
  std::vector<Cause> also_fits{};
  /// What was learnt of the words, if no faults were.
  std::string remark{};
};

/// `first_wrong` is the first element that is not the recipe's.
Inference infer(const Recipe& recipe, const Specimen& specimen, std::int64_t first_wrong,
                Scope scope, Requirement require);

}  // namespace samebits::conformance::inference
