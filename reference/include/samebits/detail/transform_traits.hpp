#pragma once

// What every transform says of itself.

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace samebits::detail {

/// What a value is computed from.
enum class Variate : std::uint8_t {
  word,
  /// Triton's uniform, in [0, 1).
  triton_uniform,
  /// Two of Triton's uniforms, for Box-Muller. The cosine's value comes first.
  triton_pair,
  /// cuRAND's uniform, in (0, 1]. A block has four in float, or two in double.
  curand_uniform,
  /// Two of cuRAND's uniforms, for Box-Muller. The sine's value comes first.
  curand_pair,
  /// 1 less cuRAND's uniform, from the word's complement where that keeps more of its bits.
  curand_complement,
};

/// What the level `bounded` allows of another vendor's values.
enum class Tolerance : std::uint8_t {
  /// Only the same bits.
  none,
  /// The interval that conformance's `range_of` gives. Without an overload, that does not compile.
  interval,
};

/// It has no default, so a transform that states none does not compile.
struct TransformTraits {
  using Names = std::array<std::string_view, 4>;

  constexpr TransformTraits(Variate from, Tolerance allowed, Names used)
      : variate(from), tolerance(allowed), primitives(used) {}

  Variate variate;
  Tolerance tolerance;
  /// Those applied to a float32 variate, whose own cases then explain a failure of the recipe's.
  Names primitives;
};

/// The base of whatever turns `WordType`s into `ValueType`s, by way of variates of `RealType`. A
/// block's transform gives up to four. A float is then narrowed or widened to the dtype, and an
/// integer keeps its low bytes.
template <typename WordType, typename ValueType, typename RealType = ValueType>
struct Maps {
  using Word = WordType;
  using Value = ValueType;
  using Real = RealType;
  /// How many of the recipe's inputs a value depends on. A block's transform that has some also
  /// has `variates`: the transform without inputs whose values it combines with them.
  static constexpr std::size_t kInputs = 0;
};

template <typename Word>
struct Bits : Maps<Word, Word> {
  static constexpr TransformTraits kTraits{Variate::word, Tolerance::none, {}};
};

}  // namespace samebits::detail
