// The test of whether values have the bits of their dtype.

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>
#include <utility>

#include "elements.hpp"
#include "sample/tests.hpp"

namespace samebits::conformance {
namespace {

/// A sound 2u - 1, whose u fills a mantissa, has two bits fewer than its type.
constexpr int kSpareBits = 2;
/// That uniform is the likeliest sound one to lack a further bit, with this chance for each value.
constexpr double kChanceOfFewerBits = 0.75;

/// Too few bits, and a stuck one, share the threshold.
constexpr std::size_t kTestsOfBits = 2;

/// The distance between the numbers around x that have `bits` significant bits.
double step_at(double x, int bits) { return std::ldexp(1.0, std::ilogb(x) + 1 - bits); }

bool has_at_most(int bits, double value, const PrintedInterval& printed) {
  const double step = step_at(value, bits);
  const double nearest = std::round(value / step) * step;
  return nearest == value || (printed.low <= nearest && nearest <= printed.high);
}

/// Whether some significant bit, from the ninth to the `last`, is the same in all the first values.
/// A density that reaches many values of the bits above it cannot keep to one half of each.
std::optional<Finding> find_stuck_bit(std::span<const CallOutput> calls, int last) {
  constexpr int kFirst = 9;
  constexpr std::size_t kInspected = 4096;
  std::vector<std::uint64_t> words;
  for_each_value(calls, [&](double value, const PrintedInterval& printed) {
    if (std::isnormal(static_cast<float>(value)) && printed.low == printed.high) {
      words.push_back(std::bit_cast<std::uint64_t>(value));
    }
    return words.size() < kInspected;
  });
  for (int bit = kFirst; bit <= last && !words.empty(); ++bit) {
    const int shift = 53 - bit;
    const std::uint64_t stuck = words.front() >> shift & 1;
    if (std::ranges::any_of(words, [&](auto word) { return (word >> shift & 1) != stuck; })) {
      continue;
    }
    std::set<std::uint64_t> above;
    for (const std::uint64_t word : words) {
      above.insert(word >> shift);
    }
    const double log10_p = std::log10(kChanceOfFewerBits) * static_cast<double>(above.size()) / 2;
    if (log10_p < -3) {
      return Finding{stats::smallest_of(kTestsOfBits * last, {std::pow(10, log10_p), log10_p}),
                     fmt::format("significant bit {}, counting from the leading one, is {} in all "
                                 "of the first {} values",
                                 bit, stuck, words.size()),
                     2 * step_at(1, bit), step_at(1, last - 1)};
    }
  }
  return std::nullopt;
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
    // In 16 bits, arithmetic can leave few values, and so any pattern.
    return owed < 24 ? finding : find_stuck_bit(calls, enough).value_or(finding);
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
  finding.p = stats::smallest_of(kTestsOfBits * enough, {std::pow(10, log10_p), log10_p});
  finding.reason = fmt::format("no {} value has more than {} significant bits, where {} are due",
                               name_of(dtype), bits, owed);
  finding.statistic = step_at(1, bits);
  return finding;
}

}  // namespace samebits::conformance
