#pragma once

#include <span>
#include <vector>

#include "samebits/conformance/identify.hpp"

namespace samebits::conformance::inference {

bool are_whole(std::span<const double> values);

/// The streams that a tensor which begins with `head` could be, the likelier first. Throws
/// std::invalid_argument if the options leave no recipe at all.
std::vector<Recipe> streams_to_search(DType dtype, const Dims& shape, std::span<const double> head,
                                      const IdentifyOptions& options);

}  // namespace samebits::conformance::inference
