#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "law.hpp"
#include "samebits/conformance/audit.hpp"
#include "samebits/stats/detail/model.hpp"
#include "samebits/stats/detail/traits.hpp"

namespace samebits::conformance {

/// How finely the values are given.
struct Precision {
  /// The coarsest that holds them all, since values are often widened before they are saved.
  stats::Format format = stats::Format::float64;
  /// The format by which the ends of the range are judged: `format`, unless that may be chance.
  stats::Format format_of_ends = stats::Format::float64;
  /// The largest errors of printed decimals: of any, relative to the value, and of a zero.
  double absolute = 0;
  double relative = 0;
  double at_zero = 0;
  /// The step of a 16-bit uniform that was made from as few bits as its type has; else 0.
  double step = 0;
  /// The step between values that have lost precision, relative to them; else 0.
  double relative_step = 0;
  /// Whether the user named `format`, so that a value outside it cannot occur.
  bool is_stated = false;
  /// For quantiles: how far arithmetic may have moved their CDF, and any one of them.
  double slack = 0;
  double slack_of_one = 0;

  double printing_error(double x) const;
};

/// That of values that have all the bits of `dtype`, or of the `format` that is named, if one is.
Precision precision_of(DType dtype, std::string_view format = {});
/// That which the calls' values show. Unless `dtype_is_known`, they may have been widened.
Precision precision_of(std::span<const CallOutput> calls, const Law& law, bool dtype_is_known);

/// Why a sound sampler does not return a value.
enum class Stray : std::uint8_t {
  nan,
  infinite,
  below,
  above,
  excluded_end,
  fraction,
  outlier,
  forbidden,
  outside_format,
  no_mass,
  repeated
};
/// What follows "the value is".
std::string_view describe(Stray stray);

/// Not even the smallest double, as a uniform, gives a value in a tail of mass e^-800.
inline constexpr double kDeepestTail = 800;

/// The largest relative error of one step of a sampler's arithmetic.
double unit_roundoff(const Precision& precision);
/// How far from an exact draw a sound sampler's arithmetic may leave a value near x.
std::function<double(double x)> arithmetic_error(const stats::Distribution& law,
                                                 const Precision& precision);
/// A sound sampler, with its rounding, has less than e^-depth of its mass beyond either end.
stats::Interval range_of(const Law& law, long double depth, const Precision& precision,
                         bool integers);
/// The edges of a continuous law that a value can be: it has no mass there, but rounding gives
/// some.
std::vector<double> ends_of(const stats::Distribution& law, stats::Format format);
/// Whether some integers between its least and its greatest may have no mass.
bool has_holes(const stats::Distribution& law);
/// A NaN, a value that is forbidden, or one outside a format that was named.
std::optional<Stray> objection_in_any_law(const Law& law, const Precision& precision, double value);
/// "Exactly 0 occurs, ...", with `where` in it.
std::string note_on_end(double value, std::string_view where);

/// What a sound sampler of one law, in one dtype, may return.
class NullHypothesis {
 public:
  /// `count` is the number of values that will be tested. A value is an outlier if a sound one is
  /// as far out, on that side, with a chance below `rarest`.
  NullHypothesis(Law law, DType dtype, const Precision& precision, bool closed, double count,
                 double rarest);

  /// For the tests of independence, when `values` do not fit the law.
  NullHypothesis fitted_to(std::span<const double> values) const;

  const Law& law() const { return law_; }
  const Precision& precision() const { return precision_; }

  /// The model of the values less origin().
  const stats::Model& model() const { return model_; }
  /// The model of a sampler of unlimited resolution. It has no bins to speak of.
  const stats::Model& ideal() const { return ideal_; }
  /// A randint's `low` if the values are integers, so that their low bits survive; else 0.
  long double origin() const { return origin_; }
  /// The mass that limited resolution may move.
  double resolution() const;

  double rarest() const { return rarest_; }
  bool has_one_value() const { return support_.least == support_.most; }

  /// Nothing if a sound sampler can return `value`.
  std::optional<Stray> objection_to(long double value) const;
  bool is_end(double value) const;
  /// Whether some values between two possible ones are not, other than a discrete law's fractions.
  bool has_gaps() const;
  /// There is no objection to a value strictly between these, and it is no end. There may be none.
  std::pair<double, double> interior() const;

 private:
  std::optional<Stray> objection_to_real(double value) const;

  Law law_;
  Precision precision_;
  bool closed_;
  double rarest_;
  long double origin_;
  stats::Model model_;
  stats::Model ideal_;
  /// No value outside the first can occur, but for an infinity. Any outside the second is an
  /// outlier.
  stats::Interval support_{};
  stats::Interval reach_{};
  std::vector<double> ends_;
  bool overflows_down_;
  bool overflows_up_;
};

}  // namespace samebits::conformance
