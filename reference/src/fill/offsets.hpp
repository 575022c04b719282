#pragma once

// What the scalar and the vector form of triton::random share.

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <variant>

#include "samebits/detail/plan.hpp"
#include "samebits/execution.hpp"

namespace samebits {

/// Packed arrays, as bytes.
struct OffsetArrays {
  const std::byte* offsets = nullptr;
  bool wide = false;
  std::array<std::byte*, 4> results{};
  unsigned outputs = 0;

  template <typename Word>
  Block<Word> counter(std::size_t i) const {
    const std::uint64_t offset = wide ? load<std::uint64_t>(i) : load<std::uint32_t>(i);
    const auto [low, high] = words_of<Word>(offset);
    return {low, high, 0, 0};
  }

  /// A seed or an offset as two of Philox's words.
  template <typename Word>
  static Key<Word> words_of(std::uint64_t number) {
    if constexpr (sizeof(Word) == sizeof number) {
      return {number, 0};
    } else {
      return {detail::low_half(number), detail::high_half(number)};
    }
  }

 private:
  template <typename T>
  T load(std::size_t i) const {
    T value;
    std::memcpy(&value, offsets + i * sizeof(T), sizeof(T));
    return value;
  }
};

template <typename Transform, typename Word>
inline constexpr bool kIsTritons = std::is_same_v<Transform, detail::Bits<Word>> ||
                                   std::is_same_v<Transform, detail::TritonUniform<Word>> ||
                                   std::is_same_v<Transform, detail::TritonNormal<Word>>;

/// Calls `visit(transform)` if the plan's is one of Triton's, each of which is a Kind<Word>.
template <typename Visit>
void visit_triton_transform(const detail::BlockPlan& plan, Visit visit) {
  plan.transform.visit([&]<typename Transform>(const Transform& transform) {
    if constexpr (kIsTritons<Transform, typename Transform::Word>) {
      visit(transform);
    }
  });
}

namespace vector {

/// Elements `begin` to `end - 1`.
void draw_at_offsets(Target target, const detail::BlockPlan& plan, const OffsetArrays& arrays,
                     std::size_t begin, std::size_t end);

}  // namespace vector
}  // namespace samebits
