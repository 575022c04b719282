#include "sample/picture.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "samebits/reports/detail/picture_data.hpp"

namespace samebits::conformance {
namespace {

using reports::SampleShape;
using reports::shortened;
using reports::with_digits;

constexpr std::size_t kGaps = 64;
constexpr std::size_t kFewestEdges = 8;
/// In decades of odds.
constexpr double kQuantileSpacing = 0.45;
constexpr double kLongestOdds = 15;

double odds_of(double chance) {
  return shortened(std::clamp(std::log10(chance / (1 - chance)), -kLongestOdds, kLongestOdds));
}

double share_below(const stats::CdfPoint& point, std::uint64_t count) {
  return static_cast<double>(point.count) / static_cast<double>(count);
}

/// Among the chances that the model allows, the one that suits the sample best.
double nearest(double share, stats::Chance chance) {
  return std::min(std::max(share, chance.least), chance.most);
}

std::vector<double> gaps_of(std::span<const stats::CdfPoint> cdf, const SampleShape& shape) {
  std::array<std::optional<double>, kGaps> largest;
  for (const stats::CdfPoint& point : cdf) {
    const double share = share_below(point, shape.count);
    const double gap = share - nearest(share, point.chance);
    std::optional<double>& kept =
        largest.at(std::min(static_cast<std::size_t>(middle(point.chance) * kGaps), kGaps - 1));
    if (!kept || std::abs(gap) > std::abs(*kept)) {
      kept = gap;
    }
  }
  std::vector<double> gaps;
  double gap = 0;
  for (const std::optional<double>& each : largest) {
    gap = each.value_or(gap);
    gaps.push_back(std::round(100 * gap / shape.band) + 0.0);
  }
  return gaps;
}

std::vector<reports::Quantile> quantiles_of(const stats::Histogram& histogram,
                                            std::span<const stats::CdfPoint> cdf) {
  const auto of_value = [&](double value, double share) {
    const stats::Model& model = histogram.model();
    const stats::Chance own{model.below(value).least, 1 - model.above(value).least};
    return reports::Quantile{odds_of(nearest(share, own)), odds_of(share)};
  };
  // The median chance beyond a sample's extreme value.
  const double beyond = 1 - std::exp2(-1 / static_cast<double>(histogram.count()));
  std::vector quantiles{of_value(histogram.min(), beyond)};
  for (const stats::CdfPoint& point : cdf) {
    const double share = share_below(point, histogram.count());
    const reports::Quantile next{odds_of(nearest(share, point.chance)), odds_of(share)};
    const double step = std::max(next.in_law - quantiles.back().in_law,
                                 next.in_sample - quantiles.back().in_sample);
    if (share > 0 && share < 1 && step >= kQuantileSpacing) {
      quantiles.push_back(next);
    }
  }
  quantiles.push_back(of_value(histogram.max(), 1 - beyond));
  return quantiles;
}

/// With the fewest digits, but at least three, that keep it well apart from `other`.
std::string decimal_of(double value, double other) {
  const double more = std::ceil(std::log10(std::abs(value / (value - other))));
  const int digits = more > 1 && more < 15 ? 2 + static_cast<int>(more) : 3;
  return fmt::format("{:.{}g}", with_digits(value, digits), std::max(digits, 6));
}

/// Rounded, a sample's highest value might read as the end that its range excludes.
std::string exact_decimal(double value) {
  const auto single = static_cast<float>(value);
  return single == value ? fmt::format("{}", single) : fmt::format("{}", value);
}

/// At the median, and at even steps of the odds to either side.
std::vector<reports::Landmark> landmarks_of(std::span<const stats::CdfPoint> cdf,
                                            std::uint64_t count) {
  const double step = std::max(1.0, std::floor(std::log10(static_cast<double>(count)) / 2));
  std::vector<const stats::CdfPoint*> chosen;
  for (int n = -2; n <= 2; ++n) {
    const double chance = 1 / (1 + std::pow(10.0, -n * step));
    const auto distance = [&](const stats::CdfPoint& point) {
      return std::abs(middle(point.chance) - chance);
    };
    const stats::CdfPoint* const point = &*std::ranges::min_element(cdf, {}, distance);
    if (chosen.empty() || point != chosen.back()) {
      chosen.push_back(point);
    }
  }
  std::vector<reports::Landmark> landmarks;
  for (std::size_t n = 0; n < chosen.size(); ++n) {
    const double other = chosen[2 * n < chosen.size() - 1 ? n + 1 : n - (n > 0 ? 1 : 0)]->edge;
    landmarks.push_back({odds_of(middle(chosen[n]->chance)), decimal_of(chosen[n]->edge, other)});
  }
  return landmarks;
}

}  // namespace

std::optional<SampleShape> shape_of(const stats::Histogram& histogram, const Law& law,
                                    double threshold) {
  const std::uint64_t count = histogram.count();
  const std::vector<stats::CdfPoint> cdf =
      count > 1 ? histogram.cdf() : std::vector<stats::CdfPoint>{};
  const auto is_central = [](const stats::CdfPoint& point) {
    return std::abs(middle(point.chance) - 0.5) < 0.499;
  };
  if (std::cmp_less(std::ranges::count_if(cdf, is_central), kFewestEdges)) {
    return std::nullopt;
  }
  // Massart's bound, which is within a fraction of a percent of the test's own at such thresholds.
  SampleShape shape{law.name, count,
                    std::sqrt(std::log(2 / threshold) / (2 * static_cast<double>(count)))};
  shape.gaps = gaps_of(cdf, shape);
  if (!stats::is_discrete(law.distribution)) {
    shape.quantiles = quantiles_of(histogram, cdf);
    shape.landmarks = landmarks_of(cdf, count);
    shape.lowest = exact_decimal(histogram.min());
    shape.highest = exact_decimal(histogram.max());
  }
  return shape;
}

}  // namespace samebits::conformance
