#pragma once

// What a value's transform starts from, for those who judge it by true maths.

#include <array>
#include <cstdint>
#include <span>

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

/// Those of several values, field by field, as vector code needs them.
struct UniformColumns {
  static constexpr std::size_t kLength = 256;
  /// uniforms_at() repeats its last value up to a multiple of this.
  static constexpr std::size_t kPadding = 16;

  Uniforms at(std::size_t i) const { return {first[i], second[i], sine[i] > 0}; }
  void set(std::size_t i, const Uniforms& uniforms) {
    first[i] = uniforms.first;
    second[i] = uniforms.second;
    sine[i] = static_cast<double>(uniforms.sine);
  }

  std::array<double, kLength> first;
  std::array<double, kLength> second;
  std::array<double, kLength> sine;
};

/// The uniforms behind up to kLength values of the stream, which cost least if they rise in equal
/// strides. Throws std::logic_error if its variate is a word.
UniformColumns uniforms_at(const BlockPlan& plan, std::span<const std::uint64_t> indices);

}  // namespace samebits::detail
