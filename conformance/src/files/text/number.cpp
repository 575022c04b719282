#include "files/text/number.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>

#include "files/text/lines.hpp"

namespace samebits::conformance {
namespace {

/// The longest exact decimal of a double has 1,077 characters.
constexpr std::size_t kMaxLength = 4096;

template <typename T, typename Form>
std::optional<T> parse_all(std::string_view text, Form form) {
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, form);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(value)
                                                                  : std::nullopt;
}

bool spells(std::string_view text, std::string_view lower_case) {
  return std::ranges::equal(text, lower_case, {},
                            [](unsigned char letter) { return std::tolower(letter); });
}

std::optional<Number> parse_hex(std::string_view digits, bool negative) {
  if (!has_any(digits, "pP")) {
    return !negative && parse_unsigned(digits, 16) ? std::optional(Number{digits, Spelling::word})
                                                   : std::nullopt;
  }
  const std::optional<double> value = parse_all<double>(digits, std::chars_format::hex);
  if (!value || digits.starts_with('-')) {
    return std::nullopt;
  }
  return Number{digits, Spelling::exact, negative ? -*value : *value};
}

Number measure_decimal(std::string_view text, double value) {
  Number number{text, Spelling::integer, value};
  const std::string_view mantissa = text.substr(0, text.find_first_of("eE"));
  for (const char digit : mantissa) {
    number.digits += digit >= (number.digits == 0 ? '1' : '0') ? 1 : 0;
  }
  if (const std::size_t point = mantissa.find('.'); point != std::string_view::npos) {
    number.spelling = Spelling::positional;
    number.last_place = -static_cast<int>(mantissa.size() - point - 1);
    number.padded = number.last_place < -1 && mantissa.ends_with('0');
  }
  if (mantissa.size() < text.size()) {
    number.spelling = Spelling::scientific;
    const std::string_view exponent = trimmed(text.substr(mantissa.size() + 1), "+");
    number.last_place += parse_all<std::int16_t>(exponent, 10).value_or(0);
  }
  return number;
}

std::optional<Number> parse_real(std::string_view spelled) {
  const bool negative = spelled.starts_with('-');
  const std::string_view magnitude = spelled.substr(negative || spelled.starts_with('+') ? 1 : 0);
  const std::string_view text = negative ? spelled : magnitude;
  if (magnitude.starts_with("0x") || magnitude.starts_with("0X")) {
    return parse_hex(magnitude.substr(2), negative);
  }
  if (spells(spelled, "true") || spells(spelled, "false")) {
    return spells(spelled, "true") ? measure_decimal("1", 1) : measure_decimal("0", 0);
  }
  std::optional<Number> number;
  const bool bare_hex = has_only(spelled, kHexDigits);
  if (const std::optional<double> value = parse_all<double>(text, std::chars_format::general)) {
    number = std::isfinite(*value) ? measure_decimal(text, *value)
                                   : Number{text, Spelling::exact, *value};
  } else if (bare_hex) {
    number = parse_hex(spelled, false);
  }
  if (number) {
    number->bare_hex = bare_hex;
  }
  return number;
}

std::optional<Scalar> parse_complex(std::string_view real_text, std::string_view imaginary_text) {
  const std::optional<Number> real = parse_real(real_text);
  const std::optional<Number> imaginary = parse_real(imaginary_text);
  return real && imaginary ? std::optional(Scalar{*real, imaginary}) : std::nullopt;
}

}  // namespace

std::optional<Scalar> parse_scalar(std::string_view text) {
  // Only a complex number: round a real one, a spreadsheet's brackets stand for a minus sign.
  if (text.starts_with('(') && text.ends_with("j)")) {
    text = text.substr(1, text.size() - 2);
  }
  if (text.size() > kMaxLength && has_only(text, "0123456789+-.eE")) {
    refuse("the number {} has more than {} characters", excerpt(text), kMaxLength);
  }
  if (text.empty() || text.size() > kMaxLength) {
    return std::nullopt;
  }
  if (const std::size_t colon = text.find(':'); colon != std::string_view::npos) {
    // Two words in hex. A time of day has shorter ones.
    return colon < 8 ? std::nullopt : parse_complex(text.substr(0, colon), text.substr(colon + 1));
  }
  if (!text.ends_with('j') && !text.ends_with('i')) {
    const std::optional<Number> real = parse_real(text);
    return real ? std::optional(Scalar{*real}) : std::nullopt;
  }
  text.remove_suffix(1);
  for (std::size_t sign = 1; sign < text.size(); ++sign) {
    if (has_any(text.substr(sign, 1), "+-") && !has_any(text.substr(sign - 1, 1), "eEpP")) {
      return parse_complex(trimmed(text.substr(0, sign)), text.substr(sign));
    }
  }
  return has_only(text, "abcdefABCDEF") ? std::nullopt : parse_complex("0", text);
}

bool starts_like_a_number(std::string_view text) {
  return has_only(trimmed(text, "+-.(").substr(0, 1), kDigits);
}

std::optional<std::uint64_t> parse_unsigned(std::string_view text, int base) {
  return parse_all<std::uint64_t>(text, base);
}

}  // namespace samebits::conformance
