// The measuring half of bounds.hpp.

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <stdexcept>
#include <type_traits>
#include <vector>

#include "bounds/bounds.hpp"
#include "bounds/error_filter.hpp"

namespace samebits::conformance {
namespace {

constexpr std::size_t kBatch = 256;
constexpr std::size_t kMostOperands = 3;

template <typename Real>
using Batch = std::array<Real, kBatch>;

/// to_float of every 16-bit float, since a look-up is several times faster than the call.
template <typename Narrow>
const float* widened_values() {
  static const std::vector<float> kValues = [] {
    std::vector<float> values(1 << 16);
    for (std::size_t bits = 0; bits < values.size(); ++bits) {
      values[bits] = to_float(Narrow{static_cast<std::uint16_t>(bits)});
    }
    return values;
  }();
  return kValues.data();
}

template <typename Stored, typename Real>
void widen(const ConstView& array, std::size_t start, std::span<Real> out) {
  const auto* bytes = static_cast<const std::byte*>(array.data()) + start * sizeof(Stored);
  for (Real& wide : out) {
    Stored value;
    std::memcpy(&value, bytes, sizeof value);
    bytes += sizeof value;
    if constexpr (std::is_class_v<Stored>) {
      wide = widened_values<Stored>()[value.bits];
    } else {
      wide = static_cast<Real>(value);
    }
  }
}

template <typename Real>
void load(const ConstView& array, std::size_t start, std::span<Real> out) {
  switch (array.dtype()) {
    case DType::float16:
      return widen<Float16>(array, start, out);
    case DType::bfloat16:
      return widen<BFloat16>(array, start, out);
    case DType::float32:
      return widen<float>(array, start, out);
    case DType::uint32:
      return widen<std::uint32_t>(array, start, out);
    case DType::uint64:  // As signed, so that words which fold to small values stay exact.
      return widen<std::int64_t>(array, start, out);
    default:
      return widen<double>(array, start, out);
  }
}

template <typename Real>
FloatType<Real> format_of(DType dtype) {
  switch (dtype) {
    case DType::float16:
      return {10, 15};
    case DType::bfloat16:
      return {7, 127};
    case DType::float32:
      return {23, 127};
    case DType::float64:
      return {52, 1023};
    default:
      throw std::invalid_argument("results of type " + std::string(name_of(dtype)) +
                                  " have no error bound");
  }
}

/// The place of the nearest value of type `Narrow` among all of them in order.
template <typename Narrow, typename Bits, typename Real>
Bits rank_as(Real x) {
  const auto magnitude = std::bit_cast<Bits>(static_cast<Narrow>(std::fabs(x)));
  constexpr Bits kZero = Bits{1} << (8 * sizeof(Bits) - 1);
  return x < 0 ? kZero - magnitude : kZero + magnitude;
}

std::uint64_t rank(double x) { return rank_as<float, std::uint32_t>(x); }
std::uint64_t rank(long double x) { return rank_as<double, std::uint64_t>(x); }

template <typename Real>
double steps_between(Real a, Real b) {
  const std::uint64_t from = rank(a);
  const std::uint64_t to = rank(b);
  return static_cast<double>(std::max(from, to) - std::min(from, to));
}

struct Error {
  double measured;
  double ulps;
};

void keep_larger(LargestError& largest, const LargestError& other) {
  if (other.error > largest.error ||
      (other.error == largest.error && other.index < largest.index)) {
    largest = other;
  }
}

template <typename Real>
class Judge {
 public:
  Judge(const TrueMaths& truth, const Tolerance& tolerance, DType result_dtype)
      : truth_(truth), tolerance_(tolerance), format_(format_of<Real>(result_dtype)) {}

  Accuracy measure(std::span<const ConstView> operands, const ConstView& results,
                   std::uint64_t first, Accuracy accuracy) const {
    std::array<Batch<Real>, kMostOperands> x{};
    Batch<Real> y{};
    Batch<Real> truths{};
    const auto count = static_cast<std::size_t>(results.count());
    for (std::size_t start = 0; start < count; start += kBatch) {
      const std::size_t size = std::min(kBatch, count - start);
      for (std::size_t n = 0; n < operands.size(); ++n) {
        load<Real>(operands[n], start, {x[n].data(), size});
      }
      load<Real>(results, start, {y.data(), size});
      find_truths(x, y, truths);
      const Batch<Real> doubts = doubts_about(y, truths, accuracy);
      if (std::memcmp(std::as_bytes(std::span(doubts)).data(),
                      std::as_bytes(std::span(kNoDoubts)).data(), sizeof doubts) == 0) {
        continue;
      }
      for (std::size_t i = 0; i < size; ++i) {
        if (doubts[i] != 0) {
          judge({x[0][i], x[1][i], x[2][i]}, y[i], truths[i], first + start + i, accuracy);
        }
      }
    }
    return accuracy;
  }

 private:
  static constexpr bool kInDouble = std::is_same_v<Real, double>;
  static constexpr Batch<Real> kNoDoubts{};

  Real truth_at(Real a, Real b, Real c) const {
    if constexpr (kInDouble) {
      return truth_.in_double(a, b, c);
    } else {
      return truth_.in_long_double(a, b, c);
    }
  }

  /// Outside the tolerance's domain a result stands for its own true value.
  void find_truths(const std::array<Batch<Real>, kMostOperands>& x, const Batch<Real>& results,
                   Batch<Real>& truths) const {
    if constexpr (kInDouble) {
      if (tolerance_.domain == kInfinite) {
        return truth_.on_arrays(x[0].data(), x[1].data(), x[2].data(), truths);
      }
    }
    for (std::size_t i = 0; i < kBatch; ++i) {
      const bool covered = std::fabs(x[0][i]) <= tolerance_.domain || !std::isfinite(x[0][i]);
      truths[i] = covered ? truth_at(x[0][i], x[1][i], x[2][i]) : results[i];
    }
  }

  /// 0 for each result that surely breaks no bound and sets no record, as nearly all of a sweep's
  /// do not. These are spared the full measurement.
  Batch<Real> doubts_about(const Batch<Real>& results, const Batch<Real>& truths,
                           const Accuracy& so_far) const {
    Batch<Real> doubts;
    if constexpr (kInDouble) {
      const ErrorFilter filter(tolerance_, format_, so_far);
      for (std::size_t i = 0; i < kBatch; ++i) {
        doubts[i] = filter.doubt_about(results[i], truths[i]);
      }
    } else {
      doubts.fill(1);
    }
    return doubts;
  }

  void judge(std::array<Real, kMostOperands> operands, Real result, Real truth, std::uint64_t index,
             Accuracy& accuracy) const {
    const auto [a, b, c] = operands;
    Error error = error_of(result, truth);
    if (tolerance_.flushes && (is_subnormal(a) || is_subnormal(b) || is_subnormal(c))) {
      const Error flushed = error_of(result, truth_at(flush(a), flush(b), flush(c)));
      error = flushed.measured < error.measured ? flushed : error;
    }
    keep_larger(accuracy.largest, {error.measured, index});
    keep_larger(accuracy.largest_ulps, {error.ulps, index});
    if (error.measured > tolerance_.limit && error.measured > limit_at(a)) {
      ++accuracy.violations;
      accuracy.first_violation = std::min(accuracy.first_violation, index);
    }
  }

  /// A growing limit stops where exp's every result is 0 or infinite, lest it excuse any result.
  double limit_at(Real x) const {
    constexpr Real kSaturated = 104;
    const double size = std::fabs(x) < kSaturated ? static_cast<double>(std::fabs(x)) : 0;
    return tolerance_.limit + std::floor(tolerance_.growth * size);
  }

  bool is_subnormal(Real x) const { return std::fabs(x) < format_.smallest_normal && x != 0; }
  Real flush(Real x) const { return is_subnormal(x) ? std::copysign(Real{0}, x) : x; }
  Real finite(Real x) const { return std::clamp(x, -format_.overflow, format_.overflow); }

  Error error_of(Real result, Real truth) const {
    constexpr Error kNone{0, 0};
    constexpr Error kWrong{kInfinite, kInfinite};
    if (std::isnan(result) || std::isnan(truth)) {
      return std::isnan(result) && std::isnan(truth) ? kNone : kWrong;
    }
    if (result == truth) {
      return std::signbit(result) == std::signbit(truth) ? kNone : kWrong;
    }
    if (std::isinf(truth)) {
      return kWrong;
    }
    if (result == 0 && tolerance_.flushes && is_subnormal(truth)) {
      return kNone;
    }
    const Real distance = std::fabs(finite(result) - finite(truth));
    const Real size = std::fabs(finite(truth));
    const Real ulp = ulp_at(size);
    const auto ulps = static_cast<double>(distance / ulp);
    if (tolerance_.measure == Measure::steps) {
      return {steps_between(result, truth), ulps};
    }
    return {static_cast<double>(distance / unit(size, ulp)), ulps};
  }

  Real ulp_at(Real size) const {
    return format_.epsilon *
           (size > format_.smallest_normal ? power_below(size) : format_.smallest_normal);
  }

  /// The distance that counts as an error of 1 at a true value of magnitude `size`.
  Real unit(Real size, Real ulp) const {
    switch (tolerance_.measure) {
      case Measure::relative:
        return size;
      case Measure::absolute:
        return 1;
      case Measure::absolute_below_one:
        return std::max(size, Real{1});
      default:
        return ulp;
    }
  }

  TrueMaths truth_;
  Tolerance tolerance_;
  FloatType<Real> format_;
};

}  // namespace

void Accuracy::merge(const Accuracy& other) {
  keep_larger(largest, other.largest);
  keep_larger(largest_ulps, other.largest_ulps);
  violations += other.violations;
  first_violation = std::min(first_violation, other.first_violation);
}

Accuracy measure_accuracy(const ErrorBound& bound, Vendor vendor,
                          std::span<const ConstView> operands, const ConstView& results,
                          std::uint64_t first, const std::optional<Accuracy>& earlier) {
  const bool suits = std::ranges::all_of(operands, [&](const ConstView& operand) {
    return operand.dtype() == bound.dtype && operand.count() == results.count() &&
           operand.is_packed();
  });
  const bool is_float64 = bound.dtype == DType::float64;
  if (!suits || operands.empty() || operands.size() > kMostOperands || !results.is_packed() ||
      is_float64 != (results.dtype() == DType::float64)) {
    throw std::invalid_argument(std::string(bound.primitive) + " is measured on packed " +
                                std::string(name_of(bound.dtype)) +
                                " operands and their results, all of one length");
  }
  const Tolerance& tolerance = bound.tolerance(vendor);
  const Accuracy start =
      earlier.value_or(Accuracy{.largest = {0, first}, .largest_ulps = {0, first}});
  if (!is_float64) {
    return Judge<double>(bound.truth, tolerance, results.dtype())
        .measure(operands, results, first, start);
  }
  if (std::numeric_limits<long double>::digits <= std::numeric_limits<double>::digits) {
    throw std::runtime_error("float64 errors cannot be measured: long double is no wider here");
  }
  return Judge<long double>(bound.truth, tolerance, results.dtype())
      .measure(operands, results, first, start);
}

}  // namespace samebits::conformance
