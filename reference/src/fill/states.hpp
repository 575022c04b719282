#pragma once

#include <cstddef>
#include <cstdint>

#include "samebits/detail/plan.hpp"
#include "samebits/execution.hpp"

namespace samebits {

/// Writes the values `first` to `last - 1`. The words are the same code in every form, and `target`
/// transforms them.
void fill_from_states(const detail::StatePlan& plan, std::uint64_t first, std::uint64_t last,
                      std::byte* out, Target target);

/// Whether those values go on from where the plan's last call ended, and so are one thread's work.
bool goes_on_from_bookmark(const detail::StatePlan& plan, std::uint64_t first, std::uint64_t last);

}  // namespace samebits
