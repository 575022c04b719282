#include "diagnosis/permutation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>
#include <utility>

#include "elements.hpp"

namespace samebits::conformance {
namespace {

constexpr std::int64_t kMostElements = std::int64_t{1} << 21;

/// The indices of the elements by their first parts, with -0 before 0 and NaNs at the ends.
std::vector<std::pair<std::int64_t, std::int64_t>> sorted(const ArrayChunk& chunk) {
  const std::vector<double> values = widened(chunk.view());
  const std::int64_t parts = parts_of(chunk.dtype);
  std::vector<std::pair<std::int64_t, std::int64_t>> order(values.size() / parts);
  for (std::int64_t i = 0; i < std::ssize(order); ++i) {
    const auto bits = std::bit_cast<std::int64_t>(values[i * parts]);
    order[i] = {bits < 0 ? bits ^ INT64_MAX : bits, i};
  }
  std::ranges::sort(order);
  return order;
}

}  // namespace

Fit fit_in_any_order(const Prediction& prediction, const Data& data) {
  if (data.count > kMostElements) {
    return Fit::none;
  }
  const ArrayChunk actual = data.read(0, data.count);
  const auto from = sorted(actual);
  const auto to = sorted(stretch_of(prediction, 0, {actual.dtype, actual.bytes, {}}).expected);
  ArrayChunk moved = actual;
  const std::size_t size = size_of(data.dtype);
  const std::size_t intervals = actual.intervals.size() / data.count;
  for (std::size_t n = 0; n < from.size(); ++n) {
    std::copy_n(&actual.bytes[from[n].second * size], size, &moved.bytes[to[n].second * size]);
    std::copy_n(actual.intervals.data() + from[n].second * intervals, intervals,
                moved.intervals.data() + to[n].second * intervals);
  }
  return fit_of(prediction, stretch_of(prediction, 0, std::move(moved)));
}

std::string origin_of(const Prediction& prediction, const Data& data, std::int64_t index,
                      const Numbering& index_of) {
  const ArrayChunk element = data.read(index, 1);
  const std::int64_t count = std::min(data.count - index, kMostElements);
  const std::size_t size = size_of(data.dtype);
  std::vector<std::byte> expected(count * size);
  prediction.fill(index, View(expected.data(), data.dtype, {count}));
  std::vector<std::int64_t> origins;
  for (std::int64_t i = 0; i < count && origins.size() < 2; ++i) {
    if (element.agrees(0, &expected[i * size])) {
      origins.push_back(index + i);
    }
  }
  return origins.size() != 1 ? ""
                             : fmt::format(": element {} holds the value of element {}",
                                           index_of(index), index_of(origins.front()));
}

// Each wrong value may be any of the others, so it tells less than it does of a stream. Among many,
// what tells is that each value comes up just as often as it should.
double permutation_evidence(const Rarity& rarity, const ArrayChunk& chunk,
                            std::span<const std::int64_t> wrong, std::uint64_t moved, Fit fit) {
  const auto count = static_cast<double>(moved);
  double of_each = 0;
  std::set<double> distinct;
  for (const std::int64_t i : wrong) {
    const double x = part_at(chunk.view(), i * parts_of(chunk.dtype));
    if (distinct.insert(rarity.share_below(x)).second) {
      of_each += std::max(rarity.bits(chunk, i, fit) - std::log2(count), 0.0);
    }
  }
  const auto kinds = static_cast<double>(distinct.size());
  return std::max(of_each, (kinds - 1) * std::max(std::log2(count / kinds) / 2, 1.0));
}

Explanation another_order(const Prediction& prediction, const Data& data, std::int64_t first_wrong,
                          const Numbering& index_of) {
  return {Cause::wrong_order,
          fmt::format("these are the right values in another order{}",
                      origin_of(prediction, data, first_wrong, index_of)),
          {{"order", "other"}}};
}

}  // namespace samebits::conformance
