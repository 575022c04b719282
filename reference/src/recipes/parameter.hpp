#pragma once

// A parameter's description, from which it is read, checked and listed.

#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "samebits/detail/plan.hpp"
#include "samebits/detail/wording.hpp"
#include "samebits/recipe.hpp"

namespace samebits {

enum class Kind : std::uint8_t {
  /// Any 64 bits, written signed or unsigned.
  word,
  /// From `min` to `max`.
  integer,
  /// Finite, as are the three after it.
  real,
  positive,
  non_negative,
  probability,
  /// Any float, even an infinity or a NaN.
  any_real,
  text,
  dims,
};

struct Parameter {
  std::string_view name;
  std::string_view help;
  Kind kind;
  /// Empty when it has none.
  std::string_view default_value{};
  std::int64_t min = std::numeric_limits<std::int64_t>::min();
  std::int64_t max = std::numeric_limits<std::int64_t>::max();
  /// An ordinary value, if it must be given.
  std::string_view example{};
  /// The words that a text may be. Empty if it may be any.
  std::span<const std::string_view> choices{};
  /// Stands in for an example that is too large for the dtype bool.
  std::string_view example_in_bool{};

  /// What a real parameter may be, unless that is anything.
  std::optional<detail::Limits> real_limits() const;
  /// Whether a real parameter may be `number`.
  bool admits(double number) const;
  /// What it may be, in words that follow "must be".
  std::string limits() const;
  /// `value` as the type of its kind, or std::invalid_argument if it is outside the limits.
  Value read(const Value& value) const;
};

/// Throws "NAME must be LIMITS, not 'VALUE'".
[[noreturn]] void reject(std::string_view name, const detail::Wording& limits, const Value& value);

}  // namespace samebits
