#pragma once

#include <cstddef>
#include <cstdint>

#include "samebits/detail/plan.hpp"
#include "samebits/execution.hpp"

namespace samebits::vector {

/// Writes elements `first` to `last - 1`, a byte each. `target` is a resolved vector target.
void fill(Target target, const detail::TilePlan& plan, std::uint64_t first, std::uint64_t last,
          std::byte* out);

}  // namespace samebits::vector
