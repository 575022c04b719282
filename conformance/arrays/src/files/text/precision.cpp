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

void MostPlaces::add(const Number& number) {
  ++count;
  if (-number.last_place > places) {
    places = -number.last_place;
    count_with_all = 0;
    fewest_digits = INT_MAX;
  }
  if (-number.last_place == places) {
    ++count_with_all;
    fewest_digits = number.digits > 0 ? std::min(fewest_digits, number.digits) : fewest_digits;
  }
}

void PrintedPrecision::add(const Number& number) {
  if (!is_decimal(number)) {
    return;
  }
  rounded_ = rounded_ || number.padded || !is_short_binary_fraction(number);
  if (number.spelling == Spelling::scientific) {
    scientific_digits_ = std::max(scientific_digits_, number.digits);
    scientific_.add(number);
  } else {
    positional_digits_ = std::max(positional_digits_, number.digits);
    positional_.add(number);
  }
}

bool PrintedPrecision::has_fixed_exponents() const {
  return scientific_.count > positional_.count && scientific_.most_have_all() &&
         scientific_.fewest_digits < scientific_digits_ &&
         scientific_.places >= std::max(positional_.places, 1);
}

bool PrintedPrecision::is_limited_in_places(bool printout) const {
  // Only a spreadsheet prints further places behind an exponent, and then with 6 digits.
  if (scientific_.places > positional_.places &&
      (positional_.places < 8 || scientific_digits_ > 6)) {
    return false;
  }
  // Many places that few numbers reach are the leading zeros of small ones, not a limit. A
  // spreadsheet's limit of 9 places looks the same when most numbers are large.
  return positional_.count > 0 &&
         (printout || positional_.places <= 9 || positional_.most_have_all());
}

PrintedRounding PrintedPrecision::rounding(DType dtype, bool printout) const {
  const int digits = std::max(positional_digits_, scientific_digits_);
  if (rounded_ && has_fixed_exponents()) {
    return {{digits, scientific_.places}, {digits, scientific_.places}};
  }
  const int places = is_limited_in_places(printout) ? positional_.places : 0;
  // A lone 1e-05 among long numbers has lost its zeros, unless a spreadsheet has shortened it.
  const bool like_a_spreadsheet = scientific_digits_ <= 6 && positional_digits_ <= 11;
  const PrintedLimit scientific{like_a_spreadsheet ? std::min(digits, 6) : digits,
                                scientific_.places <= positional_.places ? places : 0};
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
  const int places = std::max(positional_.places, scientific_.places);
  const bool in_places =
      has_fixed_exponents() ||
      (is_limited_in_places(printout) && positional_.places > 0 &&
       (scientific_digits_ == 0 ||
        (0 < scientific_.places && scientific_.places <= positional_.places)) &&
       (positional_.places <= positional_digits_ || positional_.most_have_all()));
  const int count = in_places ? places : std::max(positional_digits_, scientific_digits_);
  return fmt::format("{} {}{}", count, in_places ? "decimal place" : "significant digit",
                     count == 1 ? "" : "s");
}

}  // namespace samebits::conformance
