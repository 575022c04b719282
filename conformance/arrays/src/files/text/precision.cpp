#include "files/text/precision.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <climits>
#include <cmath>
#include <limits>

namespace samebits::conformance {
namespace {

bool is_decimal(const Number& number) { return number.spelling <= Spelling::scientific; }

/// A binary fraction has as many decimal places as it has bits after the point.
bool is_short_binary_fraction(const Number& number) {
  const double scaled = std::ldexp(number.value, -number.last_place);
  return number.last_place <= 0 && number.digits < 15 && scaled == std::trunc(scaled);
}

/// std::pow would take a fifth of the time of reading.
double power_of_ten(int exponent) {
  return exponent <= 0 && -exponent < std::ssize(kExactPowersOfTen)
             ? 1 / kExactPowersOfTen[-exponent]
             : std::pow(10.0, exponent);
}

}  // namespace

void PrintedPrecision::add(const Number& number) {
  if (!is_decimal(number)) {
    return;
  }
  rounded_ = rounded_ || number.padded || !is_short_binary_fraction(number);
  if (number.spelling == Spelling::scientific) {
    scientific_digits_ = std::max(scientific_digits_, number.digits);
    scientific_places_ = std::max(scientific_places_, -number.last_place);
    return;
  }
  positional_digits_ = std::max(positional_digits_, number.digits);
  ++positional_count_;
  if (-number.last_place > places_) {
    places_ = -number.last_place;
    count_with_all_places_ = 0;
  }
  count_with_all_places_ += -number.last_place == places_ ? 1 : 0;
}

bool PrintedPrecision::is_limited_in_places(bool printout) const {
  // Only a spreadsheet prints further places behind an exponent, and then with 6 digits.
  if (scientific_places_ > places_ && (places_ < 8 || scientific_digits_ > 6)) {
    return false;
  }
  // Many places that few numbers reach are the leading zeros of small ones, not a limit. A
  // spreadsheet's limit of 9 places looks the same when most numbers are large.
  return positional_count_ > 0 &&
         (printout || places_ <= 9 || 2 * count_with_all_places_ > positional_count_);
}

PrintedRounding PrintedPrecision::rounding(DType dtype, bool printout) const {
  const int digits = std::max(positional_digits_, scientific_digits_);
  const int places = is_limited_in_places(printout) ? places_ : 0;
  // A lone 1e-05 among long numbers has lost its zeros, unless a spreadsheet has shortened it.
  const bool like_a_spreadsheet = scientific_digits_ <= 6 && positional_digits_ <= 11;
  const PrintedLimit scientific{like_a_spreadsheet ? std::min(digits, 6) : digits,
                                scientific_places_ <= places_ ? places : 0};
  const int enough = dtype == DType::float64 ? std::numeric_limits<double>::max_digits10
                                             : std::numeric_limits<float>::max_digits10;
  const bool gives_every_bit =
      places == 0 && (scientific_digits_ > 0 ? scientific.digits : digits) >= enough;
  return rounded_ && !gives_every_bit ? PrintedRounding{{digits, places}, scientific}
                                      : PrintedRounding{};
}

double PrintedRounding::half_unit(const Number& number) const {
  const auto [digits, places] = number.spelling == Spelling::scientific ? scientific : positional;
  constexpr int kNone = INT_MIN;
  const int place =
      std::max(digits > 0 && number.digits > 0 ? number.last_place + number.digits - digits : kNone,
               places > 0 ? -places : kNone);
  return place == kNone || !is_decimal(number) ? 0 : power_of_ten(place) / 2;
}

std::string PrintedPrecision::description(bool printout) const {
  const bool in_places =
      is_limited_in_places(printout) && places_ > 0 &&
      (scientific_digits_ == 0 || (0 < scientific_places_ && scientific_places_ <= places_)) &&
      (places_ <= positional_digits_ || 2 * count_with_all_places_ > positional_count_);
  const int count = in_places ? places_ : std::max(positional_digits_, scientific_digits_);
  return fmt::format("{} {}{}", count, in_places ? "decimal place" : "significant digit",
                     count == 1 ? "" : "s");
}

}  // namespace samebits::conformance
