#pragma once

// A recipe together with its inputs, for code that passes recipes around. Every call of fill.hpp
// takes such a recipe with no inputs beside it.

#include <cstddef>
#include <cstdint>
#include <memory>

#include "samebits/recipe.hpp"

namespace samebits::detail {

/// Holds the views, and `owner` for as long as any copy lives. It reads no element. Throws
/// std::invalid_argument if an input is missing or unknown, or has the wrong dtype or shape.
Recipe with_inputs(const Recipe& recipe, const Inputs& inputs,
                   std::shared_ptr<const void> owner = {});

using InputLists = std::map<std::string, std::vector<double>, std::less<>>;

/// Holds inputs that have these elements over and over, in row-major order.
Recipe with_repeated_inputs(const Recipe& recipe, InputLists lists);

/// Those that the recipe holds, each broadcast to its shape. Empty if it holds none.
Inputs inputs_of(const Recipe& recipe);

/// Throws std::invalid_argument if the recipe lacks its inputs.
void require_inputs(const Recipe& recipe);

/// Throws the std::invalid_argument which says that `element`, of input number `n` for value
/// `index` of the stream, is outside its limits.
[[noreturn]] void refuse_element(const Recipe& recipe, std::size_t n, std::uint64_t index,
                                 double element);

/// The recipe of the same name with other parameters, holding the same inputs.
Recipe with_parameters(const Recipe& recipe, const Parameters& parameters);

}  // namespace samebits::detail
