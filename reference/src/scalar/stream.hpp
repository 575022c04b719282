#pragma once

#include <cstddef>
#include <cstdint>

#include "samebits/detail/plan.hpp"
#include "samebits/philox.hpp"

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

template <typename Word>
constexpr Key<Word> key_of(std::uint64_t seed) {
  return {static_cast<Word>(seed), sizeof(Word) == 4 ? detail::high_half(seed) : 0};
}

/// Writes the values of `window`, one at a time.
void fill(const detail::BlockPlan& plan, const detail::Window& window, std::byte* out);

}  // namespace samebits::scalar
