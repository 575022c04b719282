#pragma once

#include <climits>
#include <cstdint>
#include <string>

#include "files/text/number.hpp"
#include "samebits/dtype.hpp"

namespace samebits::conformance {

/// Where a printer has rounded the numbers of one spelling. 0 is no limit.
struct PrintedLimit {
  int digits = 0;
  int places = 0;

  bool operator==(const PrintedLimit&) const = default;
};

struct PrintedRounding {
  PrintedLimit positional;
  PrintedLimit scientific;

  bool operator==(const PrintedRounding&) const = default;
  /// How far a value can be from the decimal that it prints as.
  double half_unit(const Number& number) const;
};

/// The most decimal places that any of some numbers has.
struct MostPlaces {
  int places = 0;
  std::int64_t count = 0;
  /// How many have them all, and the fewest significant digits among those that are not 0.
  std::int64_t count_with_all = 0;
  int fewest_digits = INT_MAX;

  void add(const Number& number);
  bool most_have_all() const { return 2 * count_with_all > count; }
};

/// How finely a text's decimals are printed. A printer rounds to so many decimal places or so many
/// significant digits, and may then drop zeros, so 0.5 beside 0.1234 stands for 0.5000. The longest
/// numbers show both limits, and each number is given the looser one.
class PrintedPrecision {
 public:
  void add(const Number& number);

  /// No limits, if the decimals give every bit of `dtype`. A print-out's numbers may be cut at any
  /// number of places.
  PrintedRounding rounding(DType dtype, bool printout) const;
  /// "4 decimal places" or "6 significant digits".
  std::string description(bool printout) const;

 private:
  bool is_limited_in_places(bool printout) const;
  /// Whether numbers of fixed places were written again with exponents, as 0.012 is by 1.2e-02.
  bool has_fixed_exponents() const;

  /// Spreadsheets and NumPy give numbers with an exponent another length than those without.
  int positional_digits_ = 0;
  int scientific_digits_ = 0;
  MostPlaces positional_;
  MostPlaces scientific_;
  /// False while all are numbers such as 1 and 0.25, which rounding hardly ever gives.
  bool rounded_ = false;
};

}  // namespace samebits::conformance
