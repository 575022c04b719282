#include "samebits/stats/detail/model.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <utility>

#include "bins.hpp"
#include "cdf.hpp"
#include "require.hpp"

namespace samebits::stats {
namespace {

using detail::Bins;

constexpr double kInfinity = std::numeric_limits<double>::infinity();
/// The outermost bins hold 2^-40 each.
constexpr int kTailDepth = 40;
/// Covers the error of a CDF computed in double, so that no count meets a chance wrongly 0.
constexpr double kCdfError = 0x1p-50;

/// Of a value below x, with the tolerance's error but not yet its resolution.
Chance below_within_error(const Bins& bins, const RoundedDistribution& rounding, double x) {
  const Grid& grid = bins.grid;
  const double finite = std::clamp(x, -grid.largest(), grid.largest());
  const double error = bins.tolerance.error ? bins.tolerance.error(finite) : 0;
  if (error == 0 || x == -kInfinity) {
    const double exact = rounding.below(grid.round_up(x));
    return {exact, exact};
  }
  return {rounding.below(grid.round_down(finite - error)),
          x == kInfinity ? 1 : rounding.below(grid.round_up(finite + error))};
}

Chance with_resolution(const Bins& bins, Chance chance) {
  const double slack = bins.tolerance.resolution + kCdfError;
  return {std::max(chance.least - slack, 0.0), std::min(chance.most + slack, 1.0)};
}

Chance hull(Chance a, Chance b) { return {std::min(a.least, b.least), std::max(a.most, b.most)}; }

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
      edges.push_back(
          std::max(bins.grid.next(edge), bins.discrete ? bins.grid.round_up(edge + 1) : edge));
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
/// or nearly flat, and the spacing is within a factor of 2 of a monotone function.
double largest_mass(const Bins& bins, const RoundedDistribution& rounding, std::size_t bin) {
  const Grid& grid = bins.grid;
  const auto mass = [&](double value) {
    return detail::between(below_within_error(bins, rounding, value),
                           below_within_error(bins, rounding, grid.next(value)))
        .most;
  };
  return 2 * std::max(mass(bins.edges[bin]), mass(bins.last_of(bin)));
}

void tabulate(Bins& bins) {
  const std::size_t size = bins.size();
  bins.envelope.assign(size + 1, {1, 0});
  bins.masses.assign(size, 0);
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

}  // namespace

namespace detail {

double Bins::last_of(std::size_t bin) const {
  const double last = grid.previous(edges[bin + 1]);
  return discrete ? std::floor(last) : last;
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
  Bins table{grid, is_discrete(distribution), std::move(tolerance),
             RoundedDistribution::all_sound(distribution, grid)};
  table.edges = edges_for(distribution, table, bins);
  tabulate(table);
  bins_ = std::make_shared<const Bins>(std::move(table));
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
  return std::isfinite(x) ? Grid(format).round_to_nearest(x) : x;
}

}  // namespace samebits::stats
