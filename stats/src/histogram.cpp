#include "samebits/stats/detail/histogram.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <stdexcept>
#include <utility>

#include "bins.hpp"
#include "log_p.hpp"
#include "samebits/stats/detail/held_sample.hpp"
#include "samebits/stats/ks.hpp"

namespace samebits::stats {
namespace {

using detail::between;
using detail::Bins;
using Counts = std::vector<std::uint64_t>;

constexpr double kSmallestExpectedCount = 32;
/// Above this count Massart's bound is within a few percent of the p-value, and much faster.
constexpr std::uint64_t kLargestExactCount = 100'000;

double edge_of(const Bins& bins, std::size_t index) {
  return index < bins.size() ? bins.edges[index] : kInfinity;
}

KsBound largest_gap(const Bins& bins, const Bins::Cdf& cdf, const Counts& running) {
  KsBound result{.location = edge_of(bins, 1)};
  for (std::size_t i = 0; i < bins.size(); ++i) {
    const double share = static_cast<double>(running[i]) / static_cast<double>(running.back());
    const double distance = std::max(share - cdf[i].most, cdf[i].least - share);
    if (distance > result.lower) {
      result = {distance, bins.edges[i]};
    }
  }
  return result;
}

std::vector<Cell> joined_cells(const Bins::Cdf& cdf, const Counts& running, double smallest) {
  std::vector<Cell> cells;
  const std::size_t last = cdf.size() - 1;
  for (std::size_t first = 0, end = 1; end <= last; ++end) {
    const double probability = middle(cdf[end]) - middle(cdf[first]);
    if (end == last || (probability >= smallest && 1 - middle(cdf[end]) >= smallest)) {
      const Chance chance = between(cdf[first], cdf[end]);
      const Chance conditional{chance.least > 0 ? chance.least / (1 - cdf[first].most) : 0,
                               chance.most / (1 - cdf[first].least)};
      cells.push_back({running[end] - running[first], probability, conditional});
      first = end;
    }
  }
  return cells;
}

/// The bins from `first` up to `end`.
struct BinRange {
  std::size_t first = 0;
  std::size_t end = 1;
};

/// The range whose count has the largest deviance.
RangeCount worst_range(const Bins& bins, const Counts& running, std::span<const BinRange> ranges) {
  const auto total = static_cast<double>(running.back());
  const auto count_in = [&](BinRange range) { return running[range.end] - running[range.first]; };
  const auto chance_of = [&](BinRange range) {
    return between(bins.envelope[range.first], bins.envelope[range.end]);
  };
  BinRange worst;
  double largest = -1;
  for (const BinRange range : ranges) {
    const double size = deviance(static_cast<double>(count_in(range)), total, chance_of(range));
    if (size > largest) {
      largest = size;
      worst = range;
    }
  }
  const PValue p = binomial_test(count_in(worst), running.back(), chance_of(worst));
  return {edge_of(bins, worst.first), edge_of(bins, worst.end), count_in(worst),
          bins.probability(worst.first, worst.end) * total, smallest_of(ranges.size(), p)};
}

}  // namespace

Histogram::Histogram(Model model) : model_(std::move(model)), counts_(model_.bins().size()) {}

void Histogram::add(std::span<const double> values) {
  const std::vector<std::uint32_t> found = model_.bins().locate(values);
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!std::isnan(values[i])) {
      ++counts_[found[i]];
      ++count_;
      min_ = std::min(min_, values[i]);
      max_ = std::max(max_, values[i]);
    }
  }
}

void Histogram::add(const detail::HeldSample& sample) {
  const detail::Tally tally = sample.tally(model_.bins().edges);
  Histogram part(model_);
  part.counts_ = tally.counts;
  part.count_ = std::reduce(tally.counts.begin(), tally.counts.end());
  part.min_ = tally.min;
  part.max_ = tally.max;
  merge(part);
}

void Histogram::merge(const Histogram& other) {
  detail::require_same_bins(model_, other.model_);
  std::ranges::transform(counts_, other.counts_, counts_.begin(), std::plus{});
  count_ += other.count_;
  min_ = std::min(min_, other.min_);
  max_ = std::max(max_, other.max_);
}

Histogram Histogram::under(Model model) const {
  Histogram other(std::move(model));
  other.merge(*this);
  return other;
}

Histogram Histogram::weighted(double weight) const {
  Histogram other = *this;
  other.count_ = 0;
  std::uint64_t running = 0;
  // Rounding the running count keeps the CDF, however small the bins' own counts become.
  for (std::uint64_t& count : other.counts_) {
    running += count;
    count = std::llround(weight * static_cast<double>(running)) - other.count_;
    other.count_ += count;
  }
  return other;
}

Counts Histogram::running_counts() const {
  if (count_ == 0) {
    throw std::invalid_argument("the sample is empty");
  }
  Counts running(counts_.size() + 1, 0);
  std::partial_sum(counts_.begin(), counts_.end(), running.begin() + 1);
  return running;
}

std::vector<CdfPoint> Histogram::cdf() const {
  const Bins& bins = model_.bins();
  const Counts running = running_counts();
  std::vector<CdfPoint> points;
  for (std::size_t edge = 1; edge < bins.size(); ++edge) {
    points.push_back({bins.edges[edge], running[edge], bins.envelope[edge]});
  }
  return points;
}

KsBound Histogram::ks() const {
  const Counts running = running_counts();
  KsBound best{.lower = kInfinity};
  for (const Bins::Cdf& cdf : model_.bins().cdfs) {
    best = std::ranges::min(best, largest_gap(model_.bins(), cdf, running), {}, &KsBound::lower);
  }
  const double z2 = static_cast<double>(count_) * best.lower * best.lower;
  best.p = count_ > kLargestExactCount && z2 >= 2 ? from_log(std::log(2.0) - 2 * z2)
                                                  : ks_p_value(count_, best.lower);
  return best;
}

ChiSquaredResult Histogram::chi_squared(std::size_t cells) const {
  const Counts running = running_counts();
  const double smallest = std::max(kSmallestExpectedCount / static_cast<double>(count_),
                                   0.999 / static_cast<double>(cells));
  std::vector<ChiSquaredResult> fits;
  for (const Bins::Cdf& cdf : model_.bins().cdfs) {
    fits.push_back(chi_squared_test(joined_cells(cdf, running, smallest)));
  }
  return std::ranges::max(fits, {}, [](const ChiSquaredResult& fit) { return fit.p.log10; });
}

RangeCount Histogram::worst_tail() const {
  const Bins& bins = model_.bins();
  std::vector<BinRange> tails;
  for (std::size_t edge = 1; edge < bins.size(); ++edge) {
    const bool is_lower = middle(bins.envelope[edge]) <= 0.5;
    tails.push_back(is_lower ? BinRange{0, edge} : BinRange{edge, bins.size()});
  }
  return worst_range(bins, running_counts(), tails);
}

RangeCount Histogram::worst_bin() const {
  std::vector<BinRange> each(counts_.size());
  for (std::size_t bin = 0; bin < each.size(); ++bin) {
    each[bin] = {bin, bin + 1};
  }
  return worst_range(model_.bins(), running_counts(), each);
}

}  // namespace samebits::stats
