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
constexpr std::size_t kValuesForSlack = std::size_t{1} << 14;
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
    const double share =
        range < kNegligibleRange
            ? 0.5
            : static_cast<double>(mix(mix(at.stream + kGoldenGamma) + at.index * kGoldenGamma) >>
                                  11) *
                  0x1p-53;
    quantiles[i] = place.stray ? std::numeric_limits<double>::quiet_NaN()
                               : std::clamp(place.below + share * range, 0.0, 1.0);
  }
  return quantiles;
}

NullHypothesis QuantileTransform::hypothesis(std::span<const double> values, double count) const {
  PlacementRules rules = rules_;
  rules.wants_slack = true;
  const Placer placer = law_.each->placer(rules);
  // Values that each move by their slack move the CDF by their mean slack there.
  std::array<double, kSlackBands> sums{};
  Precision precision;
  const std::size_t used = std::min(values.size(), kValuesForSlack);
  for (std::size_t i = 0; i < used; ++i) {
    if (const Placement place = placer(i, std::isnan(values[i]) ? 0 : values[i]); !place.stray) {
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
