#pragma once

#include <cstddef>
#include <cstdint>

#include "samebits/detail/plan.hpp"
#include "samebits/execution.hpp"

namespace samebits::vector {

/// Writes values `first` to `last - 1` of the stream, running every lane of their tiles.
void fill(Target target, const detail::LanePlan& plan, std::uint64_t first, std::uint64_t last,
          std::byte* out);

}  // namespace samebits::vector
