#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "samebits/execution.hpp"

namespace samebits::detail {

/// evaluate("philox4x32") on one thread and with no checks, for loops that call it millions of
/// times. The operands are the counter's four words and the key's two.
void philox_columns(const std::array<const std::uint32_t*, 6>& operands,
                    const std::array<std::uint32_t*, 4>& results, std::size_t count, int rounds,
                    Target target);

}  // namespace samebits::detail
