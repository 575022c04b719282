#pragma once

// The search for the kernel with the fewest mistakes that gives the data.
//
// It goes layer by layer. First it finds the words of which the values are a function, which needs
// no formula. Then it fits a formula to the pairs of words and value. Each guess that fits the
// values seen so far is held to the rest, and those that refute it join the values seen.

#include <optional>
#include <vector>

#include "inference/kernel.hpp"

namespace samebits::conformance::inference {

/// What may differ from the recipe.
enum class Scope : std::uint8_t {
  /// The parameters, the block size and the GPU.
  parameters,
  /// What can be told bit for bit, for data that is within its bounds.
  last_bits,
  /// Anything after Philox.
  formula,
  anything,
};

struct KernelFit {
  /// If none was found, its words are still the best guess.
  Kernel kernel;
  bool was_found = false;
  /// Whether the values are a function of those words wherever that was tested.
  bool has_words = false;
  /// What it does otherwise than the recipe.
  std::vector<Explanation> explanations{};
  /// The same values, as the recipe's own formula gives them with other parameters.
  std::optional<Formula> by_parameters{};
  /// How many guesses it took, and how many numbers were fitted.
  double tried = 1;
  int fitted = 0;
};

KernelFit search_kernel(const Recipe& recipe, const Specimen& specimen, std::int64_t first_wrong,
                        Scope scope);

}  // namespace samebits::conformance::inference
