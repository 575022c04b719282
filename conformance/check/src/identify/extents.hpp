#pragma once

// The shape of a print-out that leaves it out, once its stream is known.

#include <optional>

#include "files/abridgement.hpp"
#include "inference/kernel.hpp"

namespace samebits::conformance::inference {

/// How many of the values shown come before the first "...".
std::int64_t leading_count(const Abridgement& printout);

/// `stream` in the least shape, and on the first GPU, at which the items after each "..." are its
/// own. `shown` has every value that was printed.
std::optional<Recipe> with_printed_shape(const Recipe& stream, const Abridgement& printout,
                                         const Data& shown, Execution execution);

}  // namespace samebits::conformance::inference
