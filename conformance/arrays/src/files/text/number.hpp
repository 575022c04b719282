#pragma once

// Numbers as they are spelled, before anything is known of their type.

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "files/text/lines.hpp"

namespace samebits::conformance {

inline constexpr std::string_view kDigits = "0123456789";
inline constexpr std::string_view kHexDigits = "0123456789abcdefABCDEF";
/// A double holds these, and every integer below the last.
inline constexpr std::array kExactPowersOfTen{1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                              1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};

enum class Spelling : std::uint8_t {
  /// 12, -3, True
  integer,
  /// 0.25, 1.
  positional,
  /// 2.5e-01
  scientific,
  /// 0x1p-2, inf, nan: these lose nothing in print.
  exact,
  /// 0x3e800000, or digits that can only be hex.
  word,
};

struct Number {
  /// Without a plus sign or 0x.
  std::string_view text;
  Spelling spelling{};
  double value = 0;
  /// A decimal's digits: 0.0250 has 3 significant digits, and the last is at place -4.
  int digits = 0;
  int last_place = 0;
  /// Whether it ends in a zero that a shortest print would leave off.
  bool padded = false;
  /// Whether it has hex digits and nothing else, as 12 and 3e8 do.
  bool bare_hex = false;
};

/// A real or a complex number.
struct Scalar {
  Number real;
  std::optional<Number> imaginary{};
};

/// Refuses a number that passes the limit on its length.
std::optional<Scalar> parse_scalar(std::string_view text);
/// Parses into a fresh `scalar`, which spares a copy.
bool parse_scalar(std::string_view text, Scalar& scalar);

/// Whether `text` has a digit first, after any sign and point.
bool starts_like_a_number(std::string_view text);

/// Whether `text` is an integer with `mark` between its thousands.
bool is_grouped(std::string_view text, char mark);

/// Whether programs write `word` where a value is missing, as they do None, NA and #NUM!.
bool is_placeholder(std::string_view word);

/// Whether `text` has a typographic sign or space, or a full-width digit.
bool has_typography(std::string_view text);

/// Says why a cell is not a number, or else `otherwise` if that is given.
[[noreturn]] void refuse_as_no_number(const Text& cell, std::string_view otherwise = {});

/// All of `text` as an unsigned integer.
std::optional<std::uint64_t> parse_unsigned(std::string_view text, int base = 10);

}  // namespace samebits::conformance
