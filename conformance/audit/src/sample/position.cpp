#include "sample/position.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>

namespace samebits::conformance {
namespace {

/// Every power of two up to 4096 divides it, and three times each.
constexpr std::size_t kUsualPeriod = 3 * std::size_t{4096};
constexpr std::size_t kParts = 64;
constexpr std::size_t kLastPlaces = 8;
constexpr std::array<std::uint64_t, 4> kTiles{4, 32, 256, 1024};
constexpr std::array kCellShares{1 / 256.0, 1 / 16.0, 1 / 8.0, 1 / 4.0,   3 / 8.0,    1 / 2.0,
                                 5 / 8.0,   3 / 4.0,  7 / 8.0, 15 / 16.0, 255 / 256.0};

/// The places that kernels treat apart, wherever they fall in a call.
Grouping by_landmark() {
  constexpr std::array<std::string_view, 6> kNames{"the first element", "element N/2",
                                                   "element N/2 - 1",   "element N/2 + 1",
                                                   "element N/4",       "element 3N/4"};
  return {kNames.size() + kLastPlaces,
          [=](std::uint64_t index, std::uint64_t count) {
            const std::array places{std::uint64_t{0}, count / 2, count / 2 - 1,
                                    count / 2 + 1,    count / 4, 3 * count / 4};
            const auto landmark =
                static_cast<std::size_t>(std::ranges::find(places, index) - places.begin());
            return landmark < places.size() ? landmark : landmark + (count - 1 - index);
          },
          [=](std::size_t group) {
            return fmt::format("at {} of calls of N",
                               group < kNames.size()
                                   ? std::string(kNames[group])
                                   : fmt::format("element N - {}", group - kNames.size() + 1));
          }};
}

Grouping by_part() {
  return {kParts, [](std::uint64_t index, std::uint64_t count) { return index * kParts / count; },
          [](std::size_t part) {
            return fmt::format("in part {} of {} equal parts of a call", part + 1, kParts);
          }};
}

/// A place is in the class of the least tile that is not full there.
Grouping by_last_tile() {
  return {
      kTiles.size(),
      [](std::uint64_t index, std::uint64_t count) {
        return static_cast<std::size_t>(std::ranges::count_if(
            kTiles, [&](std::uint64_t tile) { return index < (count & -tile); }));
      },
      [](std::size_t n) { return fmt::format("after a call's last multiple of {}", kTiles[n]); }};
}

}  // namespace

Grouping by_index(std::size_t count) {
  return {count, [](std::uint64_t index, std::uint64_t) { return index; },
          [](std::size_t index) { return fmt::format("at index {} of each call", index); }};
}

Grouping by_index_modulo(std::size_t period) {
  return {period, [=](std::uint64_t index, std::uint64_t) { return index % period; },
          [=](std::size_t rest) { return fmt::format("at index {} modulo {}", rest, period); }};
}

std::vector<Grouping> usual_groupings(std::uint64_t count, std::uint64_t row, std::size_t calls) {
  std::vector groupings{by_landmark(), by_index_modulo(kUsualPeriod), by_last_tile(), by_part()};
  groupings[1].has_divisors = true;
  if (row > 1 && row < count && row <= kLongestPeriod && kUsualPeriod % row != 0) {
    groupings.push_back(by_index_modulo(row));
  }
  if (row > 1 && row < count && count / row <= kLongestPeriod) {
    groupings.push_back({count / row,
                         [=](std::uint64_t index, std::uint64_t) { return index / row; },
                         [](std::size_t number) { return fmt::format("in row {}", number); }});
  }
  if (calls > 2 && count <= kLongestPeriod) {
    groupings.insert(groupings.begin(), by_index(count));
  }
  return groupings;
}

PositionCounts::PositionCounts(const stats::Model& model, std::vector<Grouping> groupings)
    : groupings_(std::move(groupings)) {
  for (const auto& cut : model.cuts(kCellShares)) {
    edges_.push_back(cut.first);
  }
  totals_.resize(edges_.size() + 1);
  for (const Grouping& grouping : groupings_) {
    tables_.emplace_back(grouping.classes * totals_.size());
  }
}

void PositionCounts::add(std::span<const double> values, std::uint64_t first, std::uint64_t count) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (std::isnan(values[i])) {
      continue;
    }
    const auto cell = std::ranges::count_if(edges_, [&](double edge) { return edge <= values[i]; });
    ++totals_[cell];
    for (std::size_t n = 0; n < groupings_.size(); ++n) {
      if (const std::size_t group = groupings_[n].class_of(first + i, count);
          group < groupings_[n].classes) {
        ++tables_[n][group * totals_.size() + cell];
      }
    }
  }
}

/// Keeps the class, and the range of cells, with the largest deviance.
struct PositionCounts::Search {
  const PositionCounts& counts;
  double slack;
  double total = static_cast<double>(std::reduce(counts.totals_.begin(), counts.totals_.end()));
  OddPlace oddest{};
  double largest = 0;
  std::size_t tests = 0;

  void look_at(const Table& table, const Grouping& grouping) {
    const std::size_t cells = counts.totals_.size();
    for (std::size_t group = 0; group < grouping.classes; ++group) {
      const std::span row = std::span(table).subspan(group * cells, cells);
      const std::uint64_t values = std::reduce(row.begin(), row.end());
      // Each cell, and all the cells up to each.
      std::uint64_t below = 0;
      std::uint64_t all_below = 0;
      for (std::size_t cell = 0; cell < cells && values > 1; ++cell) {
        below += row[cell];
        all_below += counts.totals_[cell];
        const bool is_odder = consider(below, values, all_below, 0, cell);
        if (consider(row[cell], values, counts.totals_[cell], cell, cell) || is_odder) {
          oddest.where = grouping.name(group);
        }
      }
    }
  }

  bool consider(std::uint64_t count, std::uint64_t values, std::uint64_t in_all, std::size_t first,
                std::size_t last) {
    constexpr double kInfinity = std::numeric_limits<double>::infinity();
    ++tests;
    const double share = static_cast<double>(in_all) / total;
    const double excess = static_cast<double>(count) - share * static_cast<double>(values);
    // Twice Pearson's statistic is above the deviance, and needs no logarithm.
    if (2 * excess * excess <= largest * static_cast<double>(values) * share * (1 - share)) {
      return false;
    }
    const double size =
        stats::deviance(static_cast<double>(count), static_cast<double>(values),
                        {std::max(share - slack, 0.0), std::min(share + slack, 1.0)});
    if (size <= largest) {
      return false;
    }
    largest = size;
    const std::vector<double>& edges = counts.edges_;
    oddest = {{},
              "",
              values,
              count,
              first == 0 ? -kInfinity : edges[first - 1],
              last < edges.size() ? edges[last] : kInfinity,
              share};
    return true;
  }
};

OddPlace PositionCounts::oddest(double weight, double slack) const {
  Search search{*this, slack};
  const std::size_t cells = totals_.size();
  for (std::size_t n = 0; n < groupings_.size(); ++n) {
    const std::size_t period = groupings_[n].classes;
    for (std::size_t divisor = 2; groupings_[n].has_divisors && divisor < period; ++divisor) {
      if (period % divisor == 0) {
        Table folded(divisor * cells);
        for (auto part = tables_[n].begin(); part != tables_[n].end(); part += std::ssize(folded)) {
          std::ranges::transform(folded, std::span(part, folded.size()), folded.begin(),
                                 std::plus{});
        }
        search.look_at(folded, by_index_modulo(divisor));
      }
    }
    search.look_at(tables_[n], groupings_[n]);
  }
  const double log10_p = -weight * search.largest / 2 / std::numbers::ln10;
  search.oddest.p = stats::smallest_of(2 * std::max<std::size_t>(search.tests, 1),
                                       {std::pow(10, log10_p), log10_p});
  return search.oddest;
}

}  // namespace samebits::conformance
