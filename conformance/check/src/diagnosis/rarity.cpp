#include "diagnosis/rarity.hpp"

#include <algorithm>
#include <cmath>

#include "diagnosis/offset_search.hpp"
#include "digest.hpp"
#include "elements.hpp"
#include "samebits/fill.hpp"

namespace samebits::conformance {
namespace {

constexpr std::int64_t kRarityValues = 4096;
/// No element counts for more, since some uniforms have only 23 bits.
constexpr double kMostBitsOfFloat = 23;
constexpr double kMostBitsOfInteger = 32;
/// The neighbours on each side from which the density at a value is estimated.
constexpr std::ptrdiff_t kNeighbours = 16;
/// A share of a value's distance from the bulk: hundreds of times the error of a sound transform.
constexpr double kInexactShare = 0x1p-13;

/// Counts bits of evidence until there are `enough`.
double evidence_in(const Data& data, const Rarity& rarity, Fit fit, double enough) {
  double bits = 0;
  for_each_chunk(data, 0, [&](std::int64_t, ArrayChunk chunk) {
    // A decimal that is all zeros has a sign, but a stream of any smaller scale has the same signs.
    for (auto& [low, high] : chunk.intervals) {
      if (low <= 0 && high >= 0) {
        high = std::max(-low, high);
        low = -high;
      }
    }
    const std::int64_t count = chunk.view().count();
    for (std::int64_t i = 0; i < count && bits < enough; ++i) {
      bits += rarity.bits(chunk, i, fit);
    }
    return bits < enough;
  });
  return std::min(bits, enough);
}

// A stream whose first values are distributed as those of `recipe` are.

Recipe sample_of(const Recipe& /*recipe*/, detail::BlockPlan plan) {
  plan.seed = mix(plan.seed + kGoldenGamma);
  plan.rounds = kDefaultRounds;
  return bare_stream(plan, {detail::CounterRule::carried, 0, 1, 1, 1}, kRarityValues);
}

Recipe sample_of(const Recipe& /*recipe*/, detail::TilePlan plan) {
  plan.seed = mix(plan.seed + kGoldenGamma);
  plan.rounds = kDefaultRounds;
  plan.columns = kRarityValues;  // In one row, no two elements have the same bits.
  return bare_stream(std::move(plan), kRarityValues);
}

Recipe sample_of(const Recipe& /*recipe*/, detail::LanePlan plan) {
  plan.seed = mix(plan.seed + kGoldenGamma);
  return bare_stream(std::move(plan), kRarityValues);
}

Recipe sample_of(const Recipe& /*recipe*/, detail::StatePlan plan) {
  plan.seed = mix(plan.seed + kGoldenGamma);
  plan.spent.clear();
  plan.threads = plan.run = 1;
  return bare_stream(std::move(plan), kRarityValues);
}

Recipe sample_of(const Recipe& recipe, const detail::WholePlan& /*plan*/) { return recipe; }

}  // namespace

Output values_like(const Recipe& recipe) {
  const Recipe like = std::visit([&](const auto& plan) { return sample_of(recipe, plan); },
                                 detail::plan_of(recipe));
  Output sample(like.dtype(), {std::min(like.count(), kRarityValues)});
  fill_slice(sample.view(), like, 0);
  return sample;
}

Rarity rarity_of(const Recipe& recipe) { return Rarity(values_like(recipe).view()); }

bool has_evidence(const Data& data, const Rarity& rarity, Fit fit, double bits) {
  return evidence_in(data, rarity, fit, bits) >= bits;
}

bool is_too_coarse(const Data& data, const Rarity& rarity) {
  if (!data.printed) {
    return false;
  }
  const Data every_bit{data.dtype, data.count, [&](std::int64_t first, std::int64_t count) {
                         return ArrayChunk{data.dtype, data.read(first, count).bytes, {}};
                       }};
  const double needed = evidence_in(every_bit, rarity, Fit::exact, 2 * kEvidenceBits) / 2;
  return !has_evidence(data, rarity, Fit::exact, needed);
}

double spacing_at(double x, DType dtype) {
  if (is_integer(dtype)) {
    return 1;
  }
  if (dtype == DType::float16) {
    return std::max(std::fabs(x) * 0x1p-10, 0x1p-24);
  }
  return std::max(std::fabs(x) * (dtype == DType::bfloat16 ? 0x1p-7 : 0x1p-23), 0x1p-149);
}

Rarity::Rarity(const ConstView& sample) : sorted_(widened(sample)) {
  std::erase_if(sorted_, [](double x) { return !std::isfinite(x); });
  if (sorted_.empty()) {
    sorted_.push_back(0);
  }
  std::ranges::sort(sorted_);
  least_spacing_ =
      std::ranges::all_of(sorted_, [](double x) { return x == std::trunc(x); }) ? 1 : 0;
}

Interval Rarity::reach(const ArrayChunk& chunk, std::int64_t index, Fit fit) const {
  const std::int64_t at = index * parts_of(chunk.dtype);
  const double x = part_at(chunk.view(), at);
  const Interval own = chunk.intervals.empty()
                           ? Interval{x, x}
                           : Interval{chunk.intervals[at].low, chunk.intervals[at].high};
  if (fit == Fit::exact || !std::isfinite(x)) {
    return own;
  }
  const auto quartile = [&](std::size_t n) { return sorted_[sorted_.size() * n / 4]; };
  const double slack = 2 * spacing_at(x, chunk.dtype) +
                       kInexactShare * (std::fabs(x - quartile(2)) + quartile(3) - quartile(1));
  return {own.low - slack, own.high + slack};
}

double Rarity::bits(const ArrayChunk& chunk, std::int64_t index, Fit fit) const {
  const auto [low, high] = reach(chunk, index, fit);
  const double most = is_integer(chunk.dtype) ? kMostBitsOfInteger : kMostBitsOfFloat;
  if (!std::isfinite(high - low)) {
    return std::isnan(low) ? most : 0;
  }
  const auto first = std::ranges::lower_bound(sorted_, low);
  const auto last = std::ranges::upper_bound(sorted_, high);
  const auto before = first - std::min(kNeighbours, first - sorted_.begin());
  const auto after = last + std::min(kNeighbours, sorted_.end() - last);
  const double width = high - low + std::max(spacing_at(low, chunk.dtype), least_spacing_);
  const double span = std::max(*(after - 1), high) - std::min(*before, low);
  // A crowded value is counted. One that the sample rarely hits takes its neighbours' density.
  const double hits = last - first >= kNeighbours
                          ? static_cast<double>(last - first)
                          : static_cast<double>(after - before) * width / std::max(span, width);
  return std::min(std::log2(static_cast<double>(sorted_.size()) / hits), most);
}

double Rarity::share_below(double x) const {
  return static_cast<double>(std::ranges::lower_bound(sorted_, x) - sorted_.begin()) /
         static_cast<double>(sorted_.size());
}

}  // namespace samebits::conformance
