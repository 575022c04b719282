#pragma once

// One call of Philox4x32, as data in which any one of its parts can be changed.

#include <cstdint>

#include "inference/formula.hpp"
#include "samebits/recipe.hpp"

namespace samebits::conformance::inference {

/// A round that overwrites its words one by one, so that later ones are made of new ones.
struct InPlace {
  Order order;
  /// Bit n is set if a copy of the old word n is kept.
  std::uint8_t kept;
};

struct PhiloxCall {
  Block<std::uint32_t> counter{};
  Key<std::uint32_t> key{};
  unsigned output = 0;
  /// What the counter is made of: its low half is start + step, and its high half the lane.
  std::uint64_t start = 0;
  std::uint64_t step = 0;
  std::uint64_t lane = 0;

  int rounds = kDefaultRounds;
  Key<std::uint32_t> multiplier = detail::PhiloxConstants<std::uint32_t>::kMultiplier;
  Key<std::uint32_t> key_step = detail::PhiloxConstants<std::uint32_t>::kKeyStep;
  /// The high half of the product of the multiplier and a word.
  std::uint32_t (*high)(std::uint32_t, std::uint32_t) = umulhi<std::uint32_t>;
  /// The order in which a round reads its words, uses its products' halves and writes its words.
  Order read = kInOrder;
  Order halves = kInOrder;
  Order written = kInOrder;
  std::optional<InPlace> in_place{};
  /// Adds where it should xor.
  bool adds = false;
  /// Bumps the key as one 64-bit integer.
  bool key_carries = false;
  /// Bumps the key with xor.
  bool key_toggles = false;
};

/// The call behind value `part` of the tensor's element `element`, in a recipe of Philox4x32
/// blocks.
PhiloxCall call_of(const Recipe& recipe, std::int64_t element, int part);

Draw draw_of(const PhiloxCall& call);

}  // namespace samebits::conformance::inference
