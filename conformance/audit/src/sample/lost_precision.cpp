// The test of whether values have the bits of their dtype.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "elements.hpp"
#include "sample/tests.hpp"

namespace samebits::conformance {
namespace {

/// A sound 2u - 1, whose u fills a mantissa, has two bits fewer than its type.
constexpr int kSpareBits = 2;
/// That uniform is the likeliest sound one to lack a further bit, with this chance for each value.
constexpr double kChanceOfFewerBits = 0.75;

/// The distance between the numbers around x that have `bits` significant bits.
double step_at(double x, int bits) { return std::ldexp(1.0, std::ilogb(x) + 1 - bits); }

bool has_at_most(int bits, double value, const PrintedInterval& printed) {
  const double step = step_at(value, bits);
  const double nearest = std::round(value / step) * step;
  return nearest == value || (printed.low <= nearest && nearest <= printed.high);
}

}  // namespace

Finding judge_precision(std::span<const CallOutput> calls) {
  const DType dtype = part_dtype(calls.front().dtype);
  const stats::FormatLimits limits = limits_of(precision_of(dtype).format);
  // Arithmetic in float32 is sound for float64 too, so a sampler owes no more than that has.
  const int owed = std::min(1 - std::ilogb(limits.epsilon), 24);
  const double smallest_normal = std::max(limits.smallest_normal, 0x1p-126);
  const int enough = owed - kSpareBits;
  Finding finding{.detectable = step_at(1, enough - 1)};
  int bits = 1;
  if (!for_each_value(calls, [&](double value, const PrintedInterval& printed) {
        while (std::isnormal(value) && bits < enough && !has_at_most(bits, value, printed)) {
          ++bits;
        }
        return bits < enough;
      })) {
    return finding;
  }

  // A narrow law may have most of its mass on one round value, so only changes of value are
  // evidence, and each of those may count one value twice.
  double log10_p = 0;
  double previous = 0;
  for_each_value(calls, [&](double value, const PrintedInterval& printed) {
    if (std::isnormal(value) && value != std::exchange(previous, value) &&
        std::abs(value) >= smallest_normal) {
      const double by_printing = 2 * (printed.high - printed.low) / step_at(value, bits);
      log10_p += std::log10(std::min(1.0, kChanceOfFewerBits + by_printing)) / 2;
    }
    return log10_p > kImpossible.log10;
  });
  finding.p = stats::smallest_of(enough, {std::pow(10, log10_p), log10_p});
  finding.reason = fmt::format("no {} value has more than {} significant bits, where {} are due",
                               name_of(dtype), bits, owed);
  finding.statistic = step_at(1, bits);
  return finding;
}

}  // namespace samebits::conformance
