#pragma once

// What a value's transform starts from, for those who judge it by true maths.

#include <cstdint>
#include <span>
#include <vector>

#include "samebits/detail/plan.hpp"

namespace samebits::detail {

/// Before any clamp. A double holds each exactly.
struct Uniforms {
  /// The only one, or the one that sets Box-Muller's radius.
  double first = 0;
  /// The one that sets Box-Muller's angle.
  double second = 0;
  /// Whether the value takes that angle's sine rather than its cosine.
  bool sine = false;
};

/// The uniforms behind these values of the stream, which cost least if they rise in small steps.
/// Throws std::logic_error if its variate is a word.
std::vector<Uniforms> uniforms_at(const BlockPlan& plan, std::span<const std::uint64_t> indices);

}  // namespace samebits::detail
