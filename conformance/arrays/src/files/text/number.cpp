#include "files/text/number.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cctype>
#include <charconv>
#include <cmath>
#include <cstring>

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

/// Takes the digits off the front of `text`, and appends them to `value`, modulo 2^64.
[[gnu::always_inline]] inline int take_digits(std::string_view& text, std::uint64_t& value) {
  std::size_t count = 0;
  // Eight at a time: neighbours are joined into pairs, then fours, then all.
  for (constexpr std::uint64_t kOnes = ~std::uint64_t{0} / 0xFF; count + 8 <= text.size();
       count += 8) {
    std::uint64_t eight = 0;
    std::memcpy(&eight, &text[count], sizeof eight);
    eight ^= '0' * kOnes;
    if (((eight | (eight + 6 * kOnes)) & (0xF0 * kOnes)) != 0) {
      break;
    }
    eight = (eight * 10 + (eight >> 8)) & 0x00FF00FF00FF00FF;
    eight = (eight * 100 + (eight >> 16)) & 0x0000FFFF0000FFFF;
    value = value * 100'000'000 + ((eight * 10'000 + (eight >> 32)) & 0xFFFFFFFF);
  }
  for (; count < text.size() && static_cast<unsigned>(text[count] - '0') < 10; ++count) {
    value = 10 * value + static_cast<unsigned>(text[count] - '0');
  }
  text.remove_prefix(count);
  return static_cast<int>(count);
}

/// The digits of an integer below 10^15, with no branch. 1233 / 4096 is just below log10(2).
int digits_in(std::uint64_t value) {
  const auto fewer = static_cast<int>(std::bit_width(value) * 1233 / 4096);
  return fewer + (static_cast<double>(static_cast<std::int64_t>(value)) >= kExactPowersOfTen[fewer]
                      ? 1
                      : 0);
}

/// Says whether `number.text` is a decimal, an infinity or a NaN, and fills in the rest. This is
/// the hot path, on which copies of a Number would cost more than the parsing.
bool measure_decimal(Number& number) {
  const std::string_view text = number.text;
  if (text.empty()) {
    return false;
  }
  // A branch on the sign would be mispredicted half of the time.
  const auto minus = static_cast<std::uint64_t>(text.front() == '-');
  std::string_view rest = text;
  rest.remove_prefix(minus);
  std::uint64_t significand = 0;
  const int whole_digits = take_digits(rest, significand);
  const bool has_point = rest.starts_with('.');
  rest.remove_prefix(has_point ? 1 : 0);
  const int places = take_digits(rest, significand);
  const std::string_view digits(text.begin(), rest.begin());

  const int length = whole_digits + places;
  if (rest.empty() && length > 0 && length < std::ssize(kExactPowersOfTen)) {
    // Both are exact, so the quotient is rounded correctly.
    const double size =
        static_cast<double>(static_cast<std::int64_t>(significand)) / kExactPowersOfTen[places];
    number.value = std::copysign(size, std::bit_cast<double>(minus << 63));
    number.digits = digits_in(significand);
  } else if (const std::optional<double> value =
                 parse_all<double>(text, std::chars_format::general)) {
    number.value = *value;
    if (!std::isfinite(*value)) {
      number.spelling = Spelling::exact;
      return true;
    }
    const std::string_view lead(digits.begin(),
                                std::ranges::find_if(digits, Characters("123456789")));
    number.digits = length - static_cast<int>(std::ranges::count(lead, '0'));
  } else {
    return false;
  }
  number.last_place = -places;
  if (has_point) {
    number.spelling = Spelling::positional;
    number.padded = places > 1 && digits.back() == '0';
  }
  if (!rest.empty()) {
    number.spelling = Spelling::scientific;
    number.last_place += parse_all<std::int16_t>(trimmed(rest.substr(1), "+"), 10).value_or(0);
  }
  return true;
}

/// Says whether `spelled` is a real number, and then puts it in `number`, which must be fresh.
bool parse_real(std::string_view spelled, Number& number) {
  number.text = spelled.substr(spelled.starts_with('+') ? 1 : 0);
  if (measure_decimal(number)) {
    number.bare_hex = number.spelling != Spelling::positional && has_only(spelled, kHexDigits);
    return true;
  }
  if (spells(spelled, "true") || spells(spelled, "false")) {
    number.text = spells(spelled, "true") ? "1" : "0";
    return measure_decimal(number);
  }
  const bool negative = spelled.starts_with('-');
  const std::string_view magnitude = negative ? spelled.substr(1) : number.text;
  const bool is_prefixed = magnitude.starts_with("0x") || magnitude.starts_with("0X");
  if (!is_prefixed && !has_only(spelled, kHexDigits)) {
    return false;
  }
  const std::optional<Number> hex = parse_hex(magnitude.substr(is_prefixed ? 2 : 0), negative);
  number = hex.value_or(Number{});
  number.bare_hex = !is_prefixed;
  return hex.has_value();
}

bool parse_parts(std::string_view real, std::string_view imaginary, Scalar& scalar) {
  scalar = {{}, Number{}};
  return parse_real(real, scalar.real) && parse_real(imaginary, *scalar.imaginary);
}

bool parse_complex(std::string_view text, Scalar& scalar) {
  // Round a real number, a spreadsheet's brackets stand for a minus sign.
  if (text.starts_with('(') && text.ends_with("j)")) {
    text = text.substr(1, text.size() - 2);
  }
  if (const std::size_t colon = text.find(':'); colon != std::string_view::npos) {
    // Two words in hex. A time of day has shorter ones.
    return colon >= 8 && parse_parts(text.substr(0, colon), text.substr(colon + 1), scalar);
  }
  if (!text.ends_with('j') && !text.ends_with('i')) {
    return false;
  }
  text.remove_suffix(1);
  for (std::size_t sign = 1; sign < text.size(); ++sign) {
    if (has_any(text.substr(sign, 1), "+-") && !has_any(text.substr(sign - 1, 1), "eEpP")) {
      return parse_parts(trimmed(text.substr(0, sign)), text.substr(sign), scalar);
    }
  }
  return !has_only(text, "abcdefABCDEF") && parse_parts("0", text, scalar);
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

bool parse_scalar(std::string_view text, Scalar& scalar) {
  if (text.size() > kMaxLength && has_only(text, "0123456789+-.eE")) {
    refuse("the number {} has more than {} characters", excerpt(text), kMaxLength);
  }
  return text.size() <= kMaxLength &&
         (parse_real(text, scalar.real) || parse_complex(text, scalar));
}

std::optional<Scalar> parse_scalar(std::string_view text) {
  Scalar scalar;
  return parse_scalar(text, scalar) ? std::optional(scalar) : std::nullopt;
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
