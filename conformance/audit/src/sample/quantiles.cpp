#include "sample/quantiles.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "digest.hpp"

namespace samebits::conformance {
namespace {

/// A narrower range of shares gets its middle, so that a value which repeats still does.
constexpr double kNegligibleRange = 0x1p-22;
/// The sampler may be SplitMix64 too.
constexpr std::uint64_t kSalt = 0x71756E74696C6573;
constexpr std::size_t kSlackBands = 8;

}  // namespace

QuantileTransform::QuantileTransform(Law law, const PlacementRules& rules)
    : law_(std::move(law)), rules_(rules), placer_(law_.each->placer(rules)) {}

std::vector<double> QuantileTransform::operator()(std::span<const double> values,
                                                  stats::Place first) {
  std::vector<double> quantiles(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    const stats::Place at{first.stream, first.index + i};
    const double value = values[i];
    // A NaN is placed too, since a permutation keeps count.
    Placement place =
        placer_(at.index, std::isnan(value) ? -std::numeric_limits<double>::max() : value);
    if (const std::optional<Stray> stray = objection_in_any_law(law_, rules_.precision, value)) {
      place.stray = stray;
    }
    if (place.stray && strays_.count++ == 0) {
      strays_ = {1, 0, 0, at, value, *place.stray};
    }
    if (place.is_end && !place.stray && !end_) {
      end_ = {value, at};
    }
    const double range = place.up_to - place.below;
    if (const std::pair<std::uint64_t, std::uint64_t> next(at.stream, at.index + 1);
        next > counted_) {
      surprise_ -= std::log(std::max(range, kNegligibleRange));
      counted_ = next;
    }
    const double share =
        range < kNegligibleRange
            ? 0.5
            : static_cast<double>(mix(mix(at.stream + kSalt) + at.index * kGoldenGamma) >> 11) *
                  0x1p-53;
    quantiles[i] = place.stray ? std::numeric_limits<double>::quiet_NaN()
                               : std::clamp(place.below + share * range, 0.0, 1.0);
  }
  return quantiles;
}

NullHypothesis QuantileTransform::hypothesis(std::span<const double> values, std::uint64_t step,
                                             double count) const {
  PlacementRules rules = rules_;
  rules.wants_slack = true;
  const Placer placer = law_.each->placer(rules);
  // Values that each move by their slack move the CDF by their mean slack there.
  std::array<double, kSlackBands> sums{};
  Precision precision;
  const std::size_t used = law_.each->is_continuous() ? values.size() : 0;
  for (std::size_t i = 0; i < used; ++i) {
    if (const Placement place = placer(i * step, std::isnan(values[i]) ? 0 : values[i]);
        !place.stray) {
      sums[std::min(static_cast<std::size_t>(std::midpoint(place.below, place.up_to) * kSlackBands),
                    kSlackBands - 1)] += place.slack;
      precision.slack_of_one = std::max(precision.slack_of_one, place.slack);
    }
  }
  precision.slack = std::min(2 * std::ranges::max(sums) * kSlackBands /
                                 static_cast<double>(std::max<std::size_t>(used, 1)),
                             precision.slack_of_one);
  return {{"uniform", stats::Uniform{}}, DType::float64, precision, true, count, rules_.rarest};
}

}  // namespace samebits::conformance
