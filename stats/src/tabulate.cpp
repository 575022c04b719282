// Tables of CDFs: from weights, and from a function that is asked a batch at a time, since it may
// be Python's.

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <map>
#include <numbers>
#include <numeric>
#include <utility>

#include "require.hpp"
#include "samebits/stats/detail/traits.hpp"
#include "samebits/stats/distribution.hpp"

namespace samebits::stats {
namespace {

using Table = std::map<double, double>;

/// No double's CDF shows a smaller upper tail.
constexpr double kLeastTail = 0x1p-53;
constexpr double kLargestError = 0x1p-27;
constexpr double kErrorInTail = 0x1p-10;
/// A CDF that is symmetric about a midpoint has no error there, so the mass is limited too.
constexpr double kLargestMass = 0x1p-10;
/// What a CDF's own rounding may take back.
constexpr double kLargestFall = 1e-6;
constexpr std::size_t kMostKnots = std::size_t{1} << 20;

void ask(const Cdf& cdf, const std::vector<double>& points, Table& table) {
  const std::vector<double> chances = cdf(points);
  require(chances.size() == points.size(), "the number of the CDF's values", "that of its points",
          static_cast<double>(chances.size()));
  for (std::size_t i = 0; i < points.size(); ++i) {
    require(!std::isnan(chances[i]), "the CDF", "a number between low and high, but it is NaN at x",
            points[i]);
    table[points[i]] = std::clamp(chances[i], 0.0, 1.0);
  }
}

/// Doubles the distance from `start` until the tail on that side is empty, or `end` is reached.
void reach_out(const Cdf& cdf, double start, double end, Table& table) {
  const double sign = end < start ? -1 : 1;
  double x = start;
  for (double step = 1;
       x != end && std::abs(x) < 1e300 && (sign < 0 ? table[x] : 1 - table[x]) > kLeastTail;
       step *= 2) {
    const double before = table[x];
    x = sign * std::min(sign * start + step, sign * end);
    ask(cdf, {x}, table);
    // A CDF that is a numerical integral may break down so far out.
    if (sign * (table[x] - before) < 0 && (sign < 0 ? before : 1 - before) <= kLargestError) {
      table.erase(x);
      return;
    }
  }
}

using Ends = std::pair<double, double>;

std::vector<Ends> intervals_of(const Table& table) {
  std::vector<Ends> intervals;
  for (auto next = std::next(table.begin()); next != table.end(); ++next) {
    intervals.emplace_back(std::prev(next)->first, next->first);
  }
  return intervals;
}

void require_room(const Table& table) {
  require(table.size() <= kMostKnots, "the CDF",
          "smooth enough for a table of 2^20 knots, and precise to 10^-8",
          static_cast<double>(table.size()));
}

double allowed_error(double tail) {
  return std::min(kLargestError, kErrorInTail * tail) + 4 * kLeastTail;
}

/// The polynomial through five points of a table.
struct Quartic {
  std::array<double, 5> x{};
  std::array<double, 5> y{};

  Quartic(const Table& table, std::span<const double> points, std::size_t step) {
    for (std::size_t n = 0; n < x.size(); ++n) {
      x[n] = points[n * step];
      y[n] = table.at(x[n]);
    }
  }

  /// Neville's scheme.
  double operator()(double at) const {
    std::array<double, 5> p = y;
    for (std::size_t order = 1; order < p.size(); ++order) {
      for (std::size_t n = 0; n + order < p.size(); ++n) {
        p[n] += (p[n + 1] - p[n]) * ((at - x[n]) / (x[n + order] - x[n]));
      }
    }
    return p[0];
  }
};

std::array<double, 9> eighths_of(const Ends& ends) {
  std::array<double, 9> x{ends.first, 0, 0, 0, 0, 0, 0, 0, ends.second};
  for (const std::size_t n : {4, 2, 6, 1, 3, 5, 7}) {
    const std::size_t reach = n & -n;
    x[n] = std::midpoint(x[n - reach], x[n + reach]);
  }
  return x;
}

/// A point off every lattice. At the eighths alone, a staircase can look like a line.
double golden_section(const Ends& ends) {
  return std::lerp(ends.first, ends.second, std::numbers::phi - 1);
}

/// Halves each interval until a quartic through five of its points predicts five more. That takes
/// a tenth of the points that lines do, and a CDF that is an integral takes a millisecond for each.
/// The quartics are listed by their upper ends.
std::map<double, Quartic> fit_quartics(const Cdf& cdf, Table& table) {
  std::map<double, Quartic> quartics;
  for (std::vector<Ends> open = intervals_of(table); !open.empty();) {
    std::erase_if(open, [&](const Ends& ends) {
      const std::array<double, 9> x = eighths_of(ends);
      return table[ends.second] - table[ends.first] <= kLeastTail ||
             std::ranges::adjacent_find(x) != x.end();
    });
    std::vector<double> unknown;
    for (const Ends& ends : open) {
      std::ranges::copy_if(eighths_of(ends), std::back_inserter(unknown),
                           [&](double x) { return !table.contains(x); });
      unknown.push_back(golden_section(ends));
    }
    ask(cdf, unknown, table);
    require_room(table);
    for (const auto& [low, high] : std::exchange(open, {})) {
      const std::array<double, 9> x = eighths_of({low, high});
      const Quartic coarse(table, x, 2);
      const double allowed = allowed_error(std::min(table[low], 1 - table[high]));
      const auto is_predicted = [&](double at) {
        return std::abs(coarse(at) - table[at]) <= allowed;
      };
      if (table[high] - table[low] <= 8 * kLargestMass && std::ranges::all_of(x, is_predicted) &&
          is_predicted(golden_section({low, high}))) {
        quartics.emplace(x[4], Quartic(table, x, 1));
        quartics.emplace(high, Quartic(table, std::span(x).subspan(4), 1));
      } else {
        open.insert(open.end(), {{low, x[4]}, {x[4], high}});
      }
    }
  }
  return quartics;
}

/// `cdf`, which is asked only where no quartic stands for it.
Cdf with_quartics(const Cdf& cdf, std::map<double, Quartic> quartics) {
  return [&cdf, quartics = std::move(quartics)](std::span<const double> points) {
    std::vector<double> chances(points.size());
    for (std::size_t i = 0; i < points.size(); ++i) {
      const auto above = quartics.lower_bound(points[i]);
      const bool is_covered = above != quartics.end() && above->second.x.front() <= points[i];
      chances[i] = is_covered ? above->second(points[i]) : cdf(points.subspan(i, 1)).at(0);
    }
    return chances;
  };
}

/// Halves each interval until the CDF is a line there.
void refine(const Cdf& cdf, bool on_integers, Table& table) {
  std::vector<Ends> open = intervals_of(table);
  const auto middle_of = [&](const Ends& ends) {
    const double middle = std::midpoint(ends.first, ends.second);
    return on_integers ? std::floor(middle) : middle;
  };
  while (!open.empty()) {
    std::erase_if(open, [&](const auto& ends) {
      return table[ends.second] - table[ends.first] <= kLeastTail ||
             middle_of(ends) <= ends.first || middle_of(ends) >= ends.second;
    });
    std::vector<double> middles(open.size());
    std::ranges::transform(open, middles.begin(), middle_of);
    ask(cdf, middles, table);
    require_room(table);
    std::vector<Ends> halves;
    for (const auto& [low, high] : open) {
      const double middle = middle_of({low, high});
      const double error = std::abs(
          table[middle] - std::lerp(table[low], table[high], (middle - low) / (high - low)));
      const double tail = std::min(table[high], 1 - table[low]);
      if (error > allowed_error(tail) ||
          table[high] - table[low] > (on_integers
                                          ? 16 * kLargestError * (high - low) + kLargestMass / 16
                                          : kLargestMass)) {
        halves.insert(halves.end(), {{low, middle}, {middle, high}});
      }
    }
    open = std::move(halves);
  }
}

/// For a table of integers.
bool is_flat_between_integers(const Cdf& cdf, const Table& table, double high) {
  std::vector<double> points;
  std::vector<double> chances;
  for (const auto& [x, chance] : table) {
    if (x != std::floor(x)) {
      return false;
    }
    if (x < high && std::abs(x) < 0x1p50) {
      points.push_back(x + 1 - std::max(0x1p-20, std::abs(x) * 0x1p-51));
      chances.push_back(chance);
    }
  }
  Table between;
  ask(cdf, points, between);
  return std::ranges::equal(between, chances, {}, &Table::value_type::second);
}

}  // namespace

bool Tabulated::Knots::jumps_at(std::size_t n) const {
  return std::nextafter(x[n - 1], x[n]) == x[n];
}

bool has_atoms(const Distribution& distribution) {
  const auto* const table = std::get_if<Tabulated>(&distribution);
  double mass = 0;
  for (std::size_t n = 1; table != nullptr && n < table->knots->x.size(); ++n) {
    mass += table->knots->jumps_at(n) ? table->knots->cdf[n] - table->knots->cdf[n - 1] : 0;
  }
  return mass > kLargestMass || is_discrete(distribution);
}

double largest_atom(const Distribution& distribution, Interval interval) {
  const auto* const table = std::get_if<Tabulated>(&distribution);
  if (table == nullptr) {
    return 0;
  }
  const Tabulated::Knots& knots = *table->knots;
  const std::vector<double>& x = knots.x;
  double largest = 0;
  std::size_t n = std::lower_bound(x.begin() + 1, x.end(), interval.least) - x.begin();
  for (; n < x.size() && x[n] <= interval.most; ++n) {
    const double rise = knots.cdf[n] - knots.cdf[n - 1];
    if (knots.is_discrete || knots.jumps_at(n)) {
      largest = std::max(largest, knots.is_discrete ? rise / (x[n] - x[n - 1]) : rise);
    }
  }
  return largest;
}

Tabulated categorical(std::span<const double> weights) {
  for (const double weight : weights) {
    require(std::isfinite(weight) && weight >= 0, "each probability", "finite and 0 or more",
            weight);
  }
  const long double total = std::accumulate(weights.begin(), weights.end(), 0.0L);
  require(total > 0, "the sum of the probabilities", "positive", static_cast<double>(total));
  Tabulated::Knots knots{{-1}, {0}, true, -1, 0};
  long double sum = 0;
  for (const double weight : weights) {
    const double x = knots.x.back() + 1;
    knots.low = sum == 0 ? x : knots.low;
    knots.high = weight > 0 ? x : knots.high;
    knots.x.push_back(x);
    knots.cdf.push_back(static_cast<double>((sum += weight) / total));
  }
  return {std::make_shared<const Tabulated::Knots>(std::move(knots))};
}

Tabulated tabulate(const Cdf& cdf, double low, double high) {
  require(low <= high, "high", "at least low", high);
  const double start = std::clamp(0.0, low, high);
  Table table;
  ask(cdf, {start}, table);
  reach_out(cdf, start, low, table);
  reach_out(cdf, start, high, table);
  if (is_flat_between_integers(cdf, table, high)) {
    refine(cdf, true, table);
  }
  Tabulated::Knots knots{{}, {}, is_flat_between_integers(cdf, table, high), low, high};
  if (!knots.is_discrete) {
    refine(with_quartics(cdf, fit_quartics(cdf, table)), false, table);
    // A law with no mass below 0 is taken to end there.
    knots.low = start == 0 && table[0] == 0 ? 0 : low;
  }
  const auto [first, first_chance] = *table.begin();
  require(first == low || first_chance <= kLargestError, "the CDF", "0 far enough down",
          first_chance);
  require(table.rbegin()->second >= 1 - kLargestError, "the CDF", "1 far enough up",
          table.rbegin()->second);
  knots.x = {std::min(knots.is_discrete ? first - 1 : first, std::nextafter(first, -1e308))};
  knots.cdf = {0};
  for (const auto& [x, chance] : table) {
    require(chance >= knots.cdf.back() - kLargestFall, "the CDF",
            "non-decreasing between low and high, but it falls before x", x);
    knots.x.push_back(x);
    knots.cdf.push_back(std::max(chance, knots.cdf.back()));
  }
  knots.cdf.back() = 1;
  return {std::make_shared<const Tabulated::Knots>(std::move(knots))};
}

}  // namespace samebits::stats
