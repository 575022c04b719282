#include "diagnosis/unwritten.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>

#include "elements.hpp"

namespace samebits::conformance {
namespace {

/// A value that comes up more often than once in 2^3 draws is no sign of a gap by itself.
constexpr double kUncommonBits = 3;
/// Another explanation that chance would suggest less than once in 2^8 times withholds the cause.
constexpr double kDoubtBits = 8;
constexpr std::size_t kMostLostValues = 1024;
constexpr std::int64_t kLongestTail = std::int64_t{1} << 20;

/// The values that should differ from the constant and do not. Complex parts count singly.
struct Gaps {
  std::int64_t count = 0;
  std::int64_t first = 0;
  std::int64_t last = 0;
  /// Divides the distance between any two.
  std::int64_t period = 0;
  /// The first value after `first` that is not the constant.
  std::int64_t first_written = INT64_MAX;
  /// Whether some other values are only within their bounds.
  bool inexact = false;
  /// What the first of them should have held.
  std::vector<double> lost{};

  void add(std::int64_t at) {
    first = count++ == 0 ? at : first;
    period = period == 1 ? 1 : std::gcd(period, at - first);
    last = at;
  }
  bool is_one_range() const { return first_written > last; }
  bool ends_the_data() const { return first_written == INT64_MAX; }
  /// One place has no pattern, and a few may share a divisor by chance.
  bool has_a_pattern() const {
    return (count > 1 && is_one_range()) ||
           (period > 1 && static_cast<double>(count) > kEvidenceBits);
  }
};

/// Returns the elements that differ in some other way.
template <typename Word>
std::vector<std::int64_t> add_gaps(const Stretch& stretch, Word constant, Gaps& gaps) {
  const std::int64_t parts = parts_of(stretch.actual.dtype);
  const std::int64_t count = stretch.actual.view().count() * parts;
  std::vector<std::int64_t> others;
  for (std::int64_t i = 0; i < count; ++i) {
    const Word actual = word_at<Word>(stretch.actual.bytes.data(), i);
    const bool differs = actual != word_at<Word>(stretch.expected.bytes.data(), i);
    const std::int64_t at = stretch.first * parts + i;
    if (actual == constant) {
      if (differs) {
        gaps.add(at);
        if (gaps.lost.size() < kMostLostValues) {
          gaps.lost.push_back(part_at(stretch.expected.view(), i));
        }
      }
      continue;
    }
    if (gaps.count > 0) {
      gaps.first_written = std::min(gaps.first_written, at);
    }
    if (differs) {
      others.push_back(i / parts);
    }
  }
  return others;
}

std::optional<Gaps> find_gaps(const Prediction& prediction, const Data& data,
                              std::int64_t first_wrong, const ArrayChunk& constant) {
  Gaps gaps;
  bool fits = true;
  for_each_chunk(data, first_wrong, [&](std::int64_t first, ArrayChunk chunk) {
    const Stretch stretch = stretch_of(prediction, first, std::move(chunk));
    std::vector<std::int64_t> others;
    detail::visit_bits(constant.bytes.size(), [&]<typename Word>(Word) {
      others = add_gaps(stretch, word_at<Word>(constant.bytes.data(), 0), gaps);
    });
    if (!others.empty() && prediction.clear_allowed) {
      gaps.inexact = true;
      prediction.clear_allowed(first, stretch.actual, others);
    }
    fits = others.empty();
    return fits;
  });
  return fits ? std::optional(gaps) : std::nullopt;
}

/// The first part of the stretch that differs.
ArrayChunk first_difference(const Stretch& stretch) {
  const auto size = static_cast<std::ptrdiff_t>(part_size(stretch.actual.dtype));
  const std::vector<std::byte>& bytes = stretch.actual.bytes;
  const auto at = std::ranges::mismatch(bytes, stretch.expected.bytes).in1 - bytes.begin();
  const auto part = bytes.begin() + at / size * size;
  return {part_dtype(stretch.actual.dtype), {part, part + size}, {}};
}

bool is_all(const ArrayChunk& constant, std::byte byte) {
  return std::ranges::count(constant.bytes, byte) == std::ssize(constant.bytes);
}

/// Whether people fill memory with it and a wrong result would hardly be it. Every large float is
/// a whole number, and maths that breaks down gives a NaN anywhere.
bool looks_like_a_fill(const ArrayChunk& constant, const Gaps& gaps) {
  constexpr std::uint32_t kDeadBeef = 0xDEADBEEF;
  const std::vector<std::byte>& bytes = constant.bytes;
  if (is_all(constant, std::byte{0}) || is_all(constant, std::byte{0xFF})) {
    return true;
  }
  if (bytes.size() >= 4 &&
      (is_all(constant, bytes[0]) || word_at<std::uint32_t>(bytes.data(), 0) == kDeadBeef)) {
    return true;
  }
  const double x = part_at(constant.view(), 0);
  return std::isnan(x) ? gaps.ends_the_data()
                       : std::trunc(x) == x && x != 0 &&
                             spacing_at(x, constant.dtype) <= std::exp2(-kEvidenceBits);
}

/// A clamp, a flush to zero or maths that breaks down also leaves a constant, but only in place of
/// values on one side of it, very near to it or in the tails.
bool follows_the_values(const std::vector<double>& lost, double constant, const Rarity& rarity) {
  double least = rarity.share_below(std::isnan(constant) ? lost.front() : constant);
  double most = least;
  double tail = 0;
  for (const double x : lost) {
    const double below = rarity.share_below(x);
    const double up_to =
        rarity.share_below(std::nextafter(x, std::numeric_limits<double>::infinity()));
    least = std::min(least, below);
    most = std::max(most, std::isnan(constant) ? up_to : below);
    tail = std::max(tail, std::min(up_to, 1 - below));
  }
  // A NaN has no place among the values, so the first that it replaced stands in for it.
  const auto count = static_cast<double>(lost.size());
  const double chance = std::min(std::pow(most - least, std::isnan(constant) ? count - 1 : count),
                                 std::pow(2 * tail, count));
  return chance < std::exp2(-kDoubtBits);
}

/// Whether half of the values or more are roughly right, as they are from a remainder loop with
/// maths of its own.
bool resembles_prediction(const Stretch& stretch) {
  constexpr double kRoughly = 0x1p-4;
  const std::vector<double> actual = widened(stretch.actual.view());
  const std::vector<double> expected = widened(stretch.expected.view());
  std::size_t close = 0;
  for (std::size_t i = 0; i < actual.size(); ++i) {
    close += std::fabs(actual[i] - expected[i]) <= kRoughly * std::fabs(expected[i]) ? 1 : 0;
  }
  return 2 * close >= actual.size();
}

bool is_convincing(const Gaps& gaps, const ArrayChunk& constant, std::int64_t values,
                   const Rarity& rarity) {
  if (is_all(constant, Output::kPoison)) {
    return true;
  }
  const double bits = rarity.bits(constant, 0, Fit::exact);
  // Any one wrong value is some constant, so the first counts only if it looks chosen.
  const bool is_fill = looks_like_a_fill(constant, gaps);
  const std::int64_t telling = gaps.count - (is_fill ? 0 : 1);
  const double place_bits =
      gaps.ends_the_data()
          ? std::log2(static_cast<double>(values) / static_cast<double>(values - gaps.first))
          : 0;
  return telling > 0 && (gaps.has_a_pattern() || bits >= kUncommonBits) &&
         static_cast<double>(telling) * bits + place_bits >= kEvidenceBits &&
         ((is_fill && gaps.has_a_pattern()) ||
          !follows_the_values(gaps.lost, part_at(constant.view(), 0), rarity));
}

std::string where(const Gaps& gaps, std::int64_t parts, const Numbering& index_of) {
  const std::int64_t first = index_of(gaps.first / parts);
  const std::int64_t last = index_of(gaps.last / parts);
  if (first == last) {
    return fmt::format("element {} was", first);
  }
  if (gaps.is_one_range()) {
    return fmt::format("elements {} to {} were", first, last);
  }
  return fmt::format(
      "{} values from element {} to {}{} were", gaps.count, first, last,
      gaps.period > 1 ? fmt::format(", at multiples of {} apart,", gaps.period) : "");
}

}  // namespace

std::optional<Explanation> find_unwritten(const Prediction& prediction, const Data& data,
                                          std::int64_t first_wrong, const Rarity& rarity,
                                          const Numbering& index_of) {
  const ArrayChunk constant =
      first_difference(stretch_of(prediction, first_wrong, data.read(first_wrong, 1)));
  const std::optional<Gaps> gaps = find_gaps(prediction, data, first_wrong, constant);
  const std::int64_t parts = parts_of(data.dtype);
  if (!gaps || !is_convincing(*gaps, constant, data.count * parts, rarity)) {
    return std::nullopt;
  }
  const reports::Element held = element_at(constant.view(), 0);
  return Explanation{
      Cause::unwritten,
      fmt::format("{} never written, leaving {} ({}){}", where(*gaps, parts, index_of), held.hex,
                  held.decimal, gaps->inexact ? ", and the rest are within their bounds" : ""),
      {{"value", held.hex},
       {"first", std::to_string(index_of(gaps->first / parts))},
       {"last", std::to_string(index_of(gaps->last / parts))}}};
}

bool looks_chosen(const ArrayChunk& constant) {
  constexpr std::size_t kShortDecimal = 6;
  return looks_like_a_fill(constant, {}) ||
         element_at(constant.view(), 0).decimal.size() <= kShortDecimal;
}

bool is_wrong_to_the_end(const Prediction& prediction, const Data& data, std::int64_t first) {
  const std::int64_t count = data.count - first;
  return count <= kLongestTail &&
         std::ssize(stretch_of(prediction, first, data.read(first, count)).wrong(prediction)) ==
             count;
}

std::optional<Explanation> find_leftovers(const Prediction& prediction, const Data& data,
                                          std::int64_t first_wrong, const Numbering& index_of) {
  // In a shorter tensor, too many places are the start of some last tile.
  constexpr std::int64_t kLeastWritten = 32;
  const std::int64_t count = data.count - first_wrong;
  const auto tile = std::max<std::int64_t>(
      4, static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(count) + 1)));
  if (index_of.place_of || first_wrong < kLeastWritten || first_wrong % tile != 0 ||
      !is_wrong_to_the_end(prediction, data, first_wrong) ||
      resembles_prediction(stretch_of(prediction, first_wrong, data.read(first_wrong, count)))) {
    return std::nullopt;
  }
  const Gaps gaps{.first = first_wrong, .last = data.count - 1};
  return Explanation{
      Cause::unwritten,
      fmt::format("{} probably never written: all that follows the last multiple of {} is "
                  "unrelated to the right values, as leftovers in memory are",
                  where(gaps, 1, index_of), tile),
      {{"first", std::to_string(index_of(gaps.first))},
       {"last", std::to_string(index_of(gaps.last))}}};
}

}  // namespace samebits::conformance
