// Hash tables only nominate lags. Each is then judged on the values themselves, with a bound that
// covers every lag, so that no way of choosing them can raise a false alarm.

#include "samebits/stats/detail/repeats.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>
#include <set>

#include "bins.hpp"
#include "require.hpp"
#include "wager.hpp"
#include "windows.hpp"

namespace samebits::stats {
namespace {

constexpr std::size_t kLagsPerSearch = 3;
/// The recent values, which a scattered repeat must equal, have at most this mass together.
constexpr double kRecentMass = 0.125;

/// For each window of values, the earlier ones that are equal to it.
struct Occurrences {
  /// How far back the latest is; 0 if there is none.
  std::vector<std::uint32_t> distance;
  /// How many equal windows there are in all, itself included.
  std::vector<std::uint32_t> count;
};

Occurrences occurrences_of(std::span<const double> values, std::size_t length) {
  std::vector<std::uint64_t> hashes;
  hashes.reserve(values.size());
  for_each_window(values, length, [&](std::size_t, std::uint64_t hash) { hashes.push_back(hash); });

  // Open addressing. A slot holds some bits of a hash above its latest position plus 1.
  constexpr std::uint64_t kPosition = 0xFFFFFFFF;
  std::vector<std::uint64_t> slots(std::bit_ceil(2 * hashes.size() + 1), 0);
  const std::size_t mask = slots.size() - 1;
  Occurrences found{std::vector<std::uint32_t>(hashes.size(), 0),
                    std::vector<std::uint32_t>(hashes.size(), 1)};
  for (std::size_t i = 0; i < hashes.size(); ++i) {
    std::size_t slot = hashes[i] & mask;
    while (slots[slot] != 0 && ((slots[slot] ^ hashes[i]) > kPosition ||
                                hashes[(slots[slot] & kPosition) - 1] != hashes[i])) {
      slot = (slot + 1) & mask;
    }
    if (slots[slot] != 0) {
      const std::size_t latest = (slots[slot] & kPosition) - 1;
      found.distance[i] = static_cast<std::uint32_t>(i - latest);
      found.count[i] = found.count[latest] + 1;
    }
    slots[slot] = (hashes[i] & ~kPosition) | (i + 1);
  }
  for (std::size_t i = hashes.size(); i-- > 0;) {
    found.count[i - found.distance[i]] = found.count[i];
  }
  return found;
}

double mean_count(const Occurrences& occurrences) {
  const double sum = std::accumulate(occurrences.count.begin(), occurrences.count.end(), 0.0);
  return occurrences.count.empty() ? 1 : sum / static_cast<double>(occurrences.count.size());
}

/// Adds the lags with the highest scores; of equal ones the shortest.
void nominate(std::vector<std::pair<double, std::size_t>> scored, std::set<std::size_t>& lags) {
  const auto end = scored.begin() + std::min<std::ptrdiff_t>(kLagsPerSearch, std::ssize(scored));
  std::ranges::partial_sort(
      scored, end, {}, [](const auto& entry) { return std::pair(-entry.first, entry.second); });
  std::for_each(scored.begin(), end, [&](const auto& entry) { lags.insert(entry.second); });
}

void nominate_commonest(const Occurrences& occurrences, std::set<std::size_t>& lags) {
  std::vector<std::uint32_t> tally(occurrences.distance.size(), 0);
  for (const std::uint32_t distance : occurrences.distance) {
    ++tally[distance];
  }
  std::vector<std::pair<double, std::size_t>> scored;
  for (std::size_t lag = 1; lag < tally.size(); ++lag) {
    if (tally[lag] > 0) {
      scored.emplace_back(tally[lag], lag);
    }
  }
  nominate(std::move(scored), lags);
}

/// Narrow values that repeat only here and there make no window equal, so the lags of lanes,
/// tiles and `hints` are counted directly.
void nominate_usual(std::span<const double> values, std::span<const std::size_t> hints,
                    double chance, std::set<std::size_t>& lags) {
  std::set<std::size_t> usual(hints.begin(), hints.end());
  usual.insert(3);
  for (std::size_t lag = 1; lag < values.size(); lag *= 2) {
    usual.insert(lag);
  }
  std::vector<std::pair<double, std::size_t>> scored;
  for (const std::size_t lag : usual) {
    if (lag > 0 && lag < values.size()) {
      const std::size_t pairs = std::min<std::size_t>(values.size() - lag, 1U << 18U);
      double excess = -chance * static_cast<double>(pairs);
      for (std::size_t i = 0; i < pairs; ++i) {
        excess += static_cast<double>(values[i] == values[i + lag]);
      }
      scored.emplace_back(excess / std::sqrt(static_cast<double>(pairs)), lag);
    }
  }
  nominate(std::move(scored), lags);
}

double pairs_among(double count) { return count * count / 2; }

/// `chance(i)` bounds the chance of `repeats(i)`, given the values before position i.
template <typename Repeats, typename ChanceAt>
Stretch judge(std::size_t first, std::size_t end, double starts, Repeats repeats, ChanceAt chance) {
  Wager wager;
  for (std::size_t i = first; i < end; ++i) {
    if (repeats(i)) {
      wager.win(i, chance(i));
    } else {
      wager.lose();
    }
  }
  Stretch stretch = wager.best_stretch(starts);
  for (std::size_t i = stretch.first; i < stretch.end; ++i) {
    stretch.repeats += repeats(i) ? 1 : 0;
    stretch.expected += chance(i);
  }
  return stretch;
}

Stretch scattered_repeats(std::span<const double> values, std::span<const double> masses,
                          const Occurrences& singles) {
  std::vector<double> chances(values.size(), 1);
  std::vector<bool> repeats(values.size());
  long double recent = 0;
  for (std::size_t i = 1, oldest = 0; i < values.size(); ++i) {
    recent += masses[i - 1];
    while (recent > kRecentMass && oldest + 1 < i) {
      recent -= masses[oldest++];
    }
    chances[i] = std::clamp(static_cast<double>(recent), masses[i - 1], 1.0);
    const std::size_t distance = singles.distance[i];
    repeats[i] = distance > 0 && distance <= i - oldest && !std::isnan(values[i]);
  }
  return judge(
      1, values.size(), static_cast<double>(values.size()),
      [&](std::size_t i) -> bool { return repeats[i]; }, [&](std::size_t i) { return chances[i]; });
}

}  // namespace

RepeatsResult find_repeats(std::span<const double> values, const Model& model,
                           std::span<const std::size_t> hints) {
  const auto n = static_cast<double>(values.size());
  require(n < 0x1p31, "the number of values", "below 2^31", n);
  RepeatsResult result{{}, {}, n};
  if (values.size() < 2) {
    return result;
  }
  std::vector<double> masses(values.size());
  std::ranges::transform(model.bins().locate(values), masses.begin(),
                         [&](std::uint32_t bin) { return model.bins().masses[bin]; });
  const Occurrences singles = occurrences_of(values, 1);
  result.scattered = scattered_repeats(values, masses, singles);

  const double chance = mean_count(singles) / n;
  std::set<std::size_t> lags;
  nominate_usual(values, hints, chance, lags);
  // Windows that are seldom equal by chance, for many short runs; then never, for one longer run.
  const auto length_for = [&](double bits) {
    return static_cast<std::size_t>(
        std::clamp(std::round(bits / std::max(-std::log2(chance), 1e-9)), 1.0, n / 2));
  };
  const std::size_t short_length = length_for(std::log2(n));
  nominate_commonest(short_length == 1 ? singles : occurrences_of(values, short_length), lags);
  const Occurrences runs = occurrences_of(values, length_for(2 * std::log2(n) + 12));
  nominate_commonest(runs, lags);
  result.effective_count = n / mean_count(runs);

  for (const std::size_t lag : lags) {
    // A value that is far too common belongs to a wrong distribution, and is no evidence here.
    const auto chance_at = [&](std::size_t i) {
      return std::max(masses[i - lag], (static_cast<double>(singles.count[i - lag]) - 2) / (n - 1));
    };
    result.echoes.push_back(
        {lag, judge(
                  lag, values.size(), pairs_among(n),
                  [&](std::size_t i) { return values[i] == values[i - lag]; }, chance_at)});
  }
  std::ranges::stable_sort(result.echoes, {},
                           [](const Echo& echo) { return echo.stretch.p.log10; });
  return result;
}

double detectable_run(const Model& model, std::uint64_t count, double threshold) {
  const double bits = bits_per_value(model.bins());
  const double needed =
      (Wager::log_gamblers(pairs_among(static_cast<double>(count))) - std::log(threshold)) /
      std::numbers::ln2;
  return bits > 0 ? std::ceil(needed / bits) : std::numeric_limits<double>::infinity();
}

}  // namespace samebits::stats
