#include "files/text/number.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>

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
  const std::string_view mantissa{text.begin(), std::ranges::find_if(text, is_in("eE"))};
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

/// What is wrong with a cell that people would take for a number.
std::string_view fault_of(std::string_view cell) {
  const auto has_thousands = [&](char mark) {
    return is_grouped(cell.substr(0, cell.find(mark == '.' ? ',' : '.')), mark) ||
           is_grouped(cell.substr(0, cell.rfind(mark == ',' ? '.' : ',')), mark);
  };
  if (has_typography(cell)) {
    return "has a typographic sign or space, or a full-width digit; write it in ASCII";
  }
  if (std::ranges::any_of(std::string_view(",. '_"), has_thousands)) {
    return "has thousands marks; write it without them";
  }
  if (cell == "..." || cell == "..") {
    return "stands for rows that were not printed; save them all, as with to_csv or np.save";
  }
  if (cell.size() > 16 && has_only(cell, kHexDigits)) {
    return "is a run of bytes in hex, as xxd -p prints; undo that with xxd -r -p";
  }
  return {};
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

bool is_grouped(std::string_view text, char mark) {
  text = trimmed(text, "+-");
  if (text.size() < 5 || text.size() % 4 == 0 || text.starts_with('0')) {
    return false;
  }
  for (std::size_t i = 0; i < text.size(); ++i) {
    if ((text.size() - i) % 4 == 0 ? text[i] != mark : !has_only(text.substr(i, 1), kDigits)) {
      return false;
    }
  }
  return true;
}

bool is_placeholder(std::string_view word) {
  constexpr std::array kPlaceholders{"none", "null",    "nil",    "nothing",   "na",    "n/a",
                                     "<na>", "missing", "masked", "undefined", "error", "err",
                                     "-",    "--",      "?",      ".",         "..."};
  return has_any(word, "#") ||
         std::ranges::any_of(kPlaceholders, [&](const char* each) { return spells(word, each); });
}

bool has_typography(std::string_view text) {
  // The last is how the full-width forms from U+FF00 on begin.
  constexpr std::array kMarks{"\u2212", "\u2013", "\u2026", "\u00A0", "\u202F", "\xEF\xBC"};
  return std::ranges::any_of(
      kMarks, [&](const char* mark) { return text.find(mark) != std::string_view::npos; });
}

void refuse_as_no_number(const Text& cell, std::string_view otherwise) {
  if (const std::string_view fault = fault_of(cell.text); !fault.empty()) {
    refuse("line {}: {} {}", cell.line, excerpt(cell.text), fault);
  }
  if (cell.text.empty() && cell.line > 0) {
    refuse(
        "line {} has an empty cell, as pandas writes NaN; write nan there, as na_rep='nan' does, "
        "or delete the separator if no value belongs there",
        cell.line);
  }
  if (!otherwise.empty()) {
    refuse("{}{}", otherwise,
           cell.line > 0 ? fmt::format(": line {} ends in {}", cell.line, excerpt(cell.text)) : "");
  }
  refuse("line {}: {} is not a number; correct it, or start the line with #", cell.line,
         excerpt(cell.text));
}

std::optional<std::uint64_t> parse_unsigned(std::string_view text, int base) {
  return parse_all<std::uint64_t>(text, base);
}

}  // namespace samebits::conformance
