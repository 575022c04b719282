#include "samebits/stats/detail/model.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>
#include <stdexcept>
#include <utility>

#include "bins.hpp"
#include "require.hpp"

namespace samebits::stats {
namespace {

using detail::Bins;

/// The outermost bins hold 2^-40 each.
constexpr int kTailDepth = 40;
constexpr std::size_t kFittedBins = 1024;
/// Covers the error of a CDF computed in double, so that no count meets a chance wrongly 0.
constexpr double kCdfError = 0x1p-50;

/// The chance of a value below x, with the tolerance's error but not yet its resolution.
Chance below_within_error(const Bins& bins, const RoundedDistribution& rounding, double x) {
  const Grid& grid = bins.grid;
  const double finite = std::clamp(x, -grid.largest(), grid.largest());
  const double error = bins.tolerance.error ? bins.tolerance.error(finite) : 0;
  if (error == 0 || x == -kInfinity) {
    const double exact = rounding.below(grid.round_up(x));
    return {exact, exact};
  }
  if (bins.tolerance.is_rounded_once) {
    return rounding.below(grid.round_up(x), error);
  }
  return {rounding.below(grid.round_down(finite - error)),
          x == kInfinity ? 1 : rounding.below(grid.round_up(finite + error))};
}

Chance with_resolution(const Bins& bins, Chance chance) {
  for (const auto& distort : bins.distortions) {
    const auto [least, most] = distort(chance);
    chance = {std::clamp(least, 0.0, 1.0), std::clamp(most, 0.0, 1.0)};
  }
  const auto gain = [&](double tail, End end) {
    const double resolution = bins.tolerance.resolution;
    return kCdfError +
           (end == End::tail ? std::min(resolution, kTailGrowth * (tail + kCdfError)) : resolution);
  };
  return {std::max(chance.least - gain(1 - chance.least, bins.traits.upper), 0.0),
          std::min(chance.most + gain(chance.most, bins.traits.lower), 1.0)};
}

Chance hull(Chance a, Chance b) { return {std::min(a.least, b.least), std::max(a.most, b.most)}; }

/// The edge that gives `value` a bin to itself.
double edge_after(const Bins& bins, double value) {
  return std::max(bins.grid.next(value), bins.discrete() ? bins.grid.round_up(value + 1) : value);
}

std::vector<double> edges_for(const Distribution& distribution, const Bins& bins,
                              std::size_t count) {
  const double width = 1 / static_cast<double>(count);
  std::vector<double> edges{-kInfinity};
  const auto add = [&](double p) {
    const double edge = bins.grid.round_to_nearest(quantile(distribution, p));
    edges.push_back(edge);
    // A value with much mass has a bin to itself.
    const RoundedDistribution& rounding = bins.roundings.front();
    if (rounding.at_most(edge) - rounding.below(edge) >= std::min({width, p, 1 - p}) / 4) {
      edges.push_back(edge_after(bins, edge));
    }
  };
  for (std::size_t i = 1; i < count; ++i) {
    add(static_cast<double>(i) * width);
  }
  for (int depth = kTailDepth; depth > 0 && std::ldexp(1.0, -depth) < width; --depth) {
    add(std::ldexp(1.0, -depth));
    add(1 - std::ldexp(1.0, -depth));
  }
  std::ranges::sort(edges);
  edges.erase(std::ranges::unique(edges).begin(), edges.end());
  return edges;
}

/// One value's mass is its density times the grid's spacing. Within a bin the density is monotone,
/// or nearly flat, and the spacing is within a factor of 2 of a monotone function. Only a table may
/// have an atom anywhere.
double largest_mass(const Bins& bins, const RoundedDistribution& rounding, std::size_t bin) {
  const Grid& grid = bins.grid;
  const auto mass = [&](double value) {
    return detail::between(below_within_error(bins, rounding, value),
                           below_within_error(bins, rounding, grid.next(value)))
        .most;
  };
  const double first = bins.edges[bin];
  const double last = bins.last_of(bin);
  return 2 *
         std::max({mass(first), mass(last), largest_atom(rounding.distribution(), {first, last})});
}

void tabulate(Bins& bins) {
  const std::size_t size = bins.size();
  bins.envelope.assign(size + 1, {1, 0});
  bins.masses.assign(size, 0);
  bins.cdfs.clear();
  for (const RoundedDistribution& rounding : bins.roundings) {
    Bins::Cdf& cdf = bins.cdfs.emplace_back(size + 1, Chance{0, 0});
    for (std::size_t i = 1; i < size; ++i) {
      cdf[i] = with_resolution(bins, below_within_error(bins, rounding, bins.edges[i]));
    }
    cdf[size] = {1, 1};
    std::ranges::transform(bins.envelope, cdf, bins.envelope.begin(), hull);
    for (std::size_t i = 0; i < size; ++i) {
      double mass = detail::between(cdf[i], cdf[i + 1]).most;
      if (i > 0 && i + 1 < size) {
        mass = std::min(
            mass, largest_mass(bins, rounding, i) + 2 * (bins.tolerance.resolution + kCdfError));
      }
      bins.masses[i] = std::max({bins.masses[i], mass, kCdfError});
    }
  }
}

/// The quantiles of a sorted sample, among which a value that recurs has a bin to itself.
std::vector<double> edges_of_sample(const Bins& bins, std::span<const double> sorted) {
  std::vector<double> edges{-kInfinity};
  const std::size_t step = std::max<std::size_t>(sorted.size() / kFittedBins, 1);
  for (std::size_t i = 0; i < sorted.size(); i += step) {
    edges.push_back(sorted[i]);
    if (std::ranges::equal_range(sorted, sorted[i]).size() > step / 2) {
      edges.push_back(edge_after(bins, sorted[i]));
    }
  }
  std::ranges::sort(edges);
  edges.erase(std::ranges::unique(edges).begin(), edges.end());
  return edges;
}

/// A generous bound on the share of a bin's sorted values that any one of them should have.
double largest_share(const Bins& bins, std::span<const double> values) {
  const auto step_at = [&](double x) {
    return edge_after(bins, x) - x + 2 * (bins.tolerance.error ? bins.tolerance.error(x) : 0);
  };
  const double width = values.empty() ? 0 : values.back() - values.front();
  return width > 0 && std::isfinite(width)
             ? std::min(1.0, 4 * std::max(step_at(values.front()), step_at(values.back())) / width)
             : 1;
}

}  // namespace

namespace detail {

double Bins::last_of(std::size_t bin) const {
  const double last = grid.previous(edges[bin + 1]);
  return discrete() ? std::floor(last) : last;
}

std::vector<std::uint32_t> Bins::locate(std::span<const double> values) const {
  // Binary searches without branches, a batch at a time so that their loads overlap.
  constexpr std::size_t kBatch = 64;
  std::vector<std::uint32_t> found(values.size(), 0);
  for (std::size_t first = 0; first < values.size(); first += kBatch) {
    const std::size_t end = std::min(first + kBatch, values.size());
    for (auto length = static_cast<std::uint32_t>(size()); length > 1; length -= length / 2) {
      const std::uint32_t half = length / 2;
      for (std::size_t i = first; i < end; ++i) {
        found[i] += half * static_cast<std::uint32_t>(edges[found[i] + half] <= values[i]);
      }
    }
  }
  return found;
}

Chance between(Chance first, Chance last) {
  return {std::max(last.least - first.most, 0.0), std::max(last.most - first.least, 0.0)};
}

void require_same_bins(const Model& first, const Model& second) {
  if (first.bins().edges != second.bins().edges) {
    throw std::invalid_argument("only tests of the same model can be merged");
  }
}

}  // namespace detail

Model::Model(const Distribution& distribution, Format format, Tolerance tolerance,
             std::size_t bins) {
  validate(distribution);
  require(bins >= 1 && bins <= (1U << 24U), "bins", "from 1 to 2^24", static_cast<double>(bins));
  require(tolerance.resolution >= 0 && tolerance.resolution <= 1, "resolution", "in [0, 1]",
          tolerance.resolution);
  const Grid grid(format);
  Bins table{grid, traits_of(distribution), std::move(tolerance),
             RoundedDistribution::all_sound(distribution, grid)};
  table.edges = edges_for(distribution, table, bins);
  tabulate(table);
  bins_ = std::make_shared<const Bins>(std::move(table));
}

Model::Model(Bins bins) : bins_(std::make_shared<const Bins>(std::move(bins))) {}

Model Model::distorted(std::function<Chance(Chance)> distort) const {
  Bins bins = *bins_;
  bins.distortions.push_back(std::move(distort));
  tabulate(bins);
  return Model(std::move(bins));
}

Model Model::fitted_to(std::span<const double> values) const {
  std::vector<double> sorted;
  std::ranges::copy_if(values, std::back_inserter(sorted), [](double x) { return !std::isnan(x); });
  if (sorted.empty()) {
    return *this;
  }
  std::ranges::sort(sorted);
  const auto share = [&](std::ptrdiff_t count) {
    return static_cast<double>(count) / static_cast<double>(sorted.size());
  };
  Bins bins = *bins_;
  bins.edges = edges_of_sample(bins, sorted);
  bins.envelope = {{0, 0}};
  bins.masses.clear();
  auto first = sorted.cbegin();
  for (std::size_t bin = 1; bin <= bins.size(); ++bin) {
    const auto end =
        bin < bins.size() ? std::lower_bound(first, sorted.cend(), bins.edges[bin]) : sorted.cend();
    bins.envelope.push_back({share(end - sorted.cbegin()), share(end - sorted.cbegin())});
    // A longer stream than the sample may have values in a bin that the sample leaves empty.
    bins.masses.push_back(std::min(
        1.0, share(std::max<std::ptrdiff_t>(end - first, 1)) * largest_share(bins, {first, end}) +
                 2 * (bins.tolerance.resolution + kCdfError)));
    first = end;
  }
  bins.cdfs = {bins.envelope};
  return Model(std::move(bins));
}

std::vector<std::pair<double, double>> Model::cuts(std::span<const double> shares) const {
  constexpr double kMuchMass = 1.0 / 8;
  const Bins& bins = *bins_;
  std::vector<std::pair<double, double>> found;
  const auto add = [&](std::size_t edge) {
    if (edge > 0 && edge < bins.size() &&
        (found.empty() || bins.edges[edge] > found.back().first)) {
      found.emplace_back(bins.edges[edge], middle(bins.envelope[edge]));
    }
  };
  std::size_t edge = 1;
  for (const double share : shares) {
    while (edge < bins.size() && middle(bins.envelope[edge]) < share * (1 - 0x1p-12)) {
      ++edge;
    }
    if (bins.probability(edge - 1, edge) >= kMuchMass) {
      add(edge - 1);
    }
    add(edge);
  }
  return found;
}

Chance Model::below(double x) const {
  require(!std::isnan(x), "x", "a number", x);
  Chance chance{1, 0};
  for (const RoundedDistribution& rounding : bins_->roundings) {
    chance = hull(chance, below_within_error(*bins_, rounding, x));
  }
  return with_resolution(*bins_, chance);
}

Chance Model::above(double x) const {
  require(!std::isnan(x), "x", "a number", x);
  if (x == kInfinity) {
    return {0, 0};
  }
  return detail::between(below(bins_->grid.next(bins_->grid.round_down(x))), {1, 1});
}

double rounded(double x, Format format) {
  const Grid grid(format);
  const double nearest = std::isfinite(x) ? grid.round_to_nearest(x) : x;
  return grid.saturates() ? std::clamp(nearest, -grid.largest(), grid.largest()) : nearest;
}

Interval rounding_to(double value, Format format) {
  const Grid grid(format);
  const double end = grid.saturates() ? grid.largest() : kInfinity;
  constexpr long double kBeyond = std::numeric_limits<long double>::infinity();
  return {value <= -end ? -kBeyond : grid.boundary_below(value),
          value >= end ? kBeyond : grid.boundary_below(grid.next(value))};
}

Interval neighbours_of(double x, Format format) {
  return {Grid(format).round_down(x), Grid(format).round_up(x)};
}

}  // namespace samebits::stats
