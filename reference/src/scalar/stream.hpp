#pragma once

#include <cstddef>
#include <cstdint>

#include "samebits/detail/plan.hpp"

namespace samebits::scalar {

/// A counter's words, from its low and high 64 bits.
template <typename Word>
constexpr Block<Word> counter_words(std::array<std::uint64_t, 2> halves) {
  const auto [low, high] = halves;
  if constexpr (sizeof(Word) == 8) {
    return {low, high, 0, 0};
  } else {
    return {detail::low_half(low), detail::high_half(low), detail::low_half(high),
            detail::high_half(high)};
  }
}

/// Writes the values of `window`, one at a time.
void fill(const detail::BlockPlan& plan, const detail::Window& window, std::byte* out);

}  // namespace samebits::scalar
