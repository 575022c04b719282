#pragma once

// The single changes that a kernel's author makes to one step. Inference combines them.

#include <functional>
#include <string_view>
#include <vector>

#include "diagnosis/explanation.hpp"
#include "inference/philox_call.hpp"

namespace samebits::conformance::inference {

template <typename Subject>
struct Mistake {
  Explanation explanation;
  /// The step that it changes. Two mistakes in one step are not combined.
  std::string_view step;
  std::function<void(Subject&)> make;
  /// One of hundreds that differ in a number. Two such are not combined.
  bool is_numerous = false;
};

using PhiloxMistake = Mistake<PhiloxCall>;
using FormulaMistake = Mistake<Formula>;

/// Mistakes in the function itself, and in the order of its arguments' words.
std::vector<PhiloxMistake> round_mistakes();

/// Those, and mistakes in making the key and the counter of the recipe's seed, offset and index.
std::vector<PhiloxMistake> philox_mistakes(const Recipe& recipe);

/// Mistakes in what a kernel does with its program's number, if `call` is in its second tile.
std::vector<PhiloxMistake> tile_mistakes(const PhiloxCall& call);

/// Other ways from words to a uniform, or to an integer that is to be reduced.
std::vector<FormulaMistake> conversion_mistakes(const Variate& variate);

/// Those, and mistakes in the transform and the rounding. `wrong` is a value that is wrong, and
/// `outputs` is how many of a block's the tensor uses.
std::vector<FormulaMistake> formula_mistakes(const Formula& own, double wrong, unsigned outputs);

/// Every order of four but their own.
std::vector<Order> other_orders();

}  // namespace samebits::conformance::inference
