#include "inference/evidence.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "diagnosis/rarity.hpp"
#include "elements.hpp"

namespace samebits::conformance::inference {
namespace {

constexpr std::int64_t kWitnesses = 4096;
/// Errors may be rare.
constexpr std::int64_t kWitnessesOfErrors = 65536;
/// Some uniforms have no more.
constexpr double kMostBitsOfAValue = 23;

/// The values that the kernel allows, and those that print as the observed one does.
Interval reach_of(const Observation& each, const Formula& formula) {
  const Interval allowed = each.predicted(formula);
  return {std::min(allowed.low, each.value.low), std::max(allowed.high, each.value.high)};
}

double step_at(double x, const Formula& formula) {
  return is_integer(formula.dtype) || formula.outer >= Outer::ceil ? 1 : formula.of_value.ulp(x);
}

/// The sum, less what the guesses cost. A fitted number uses up one value, or as much as it takes
/// to put a threshold between any two.
double net_of(const std::vector<double>& bits, const KernelFit& fit) {
  const double most = bits.empty() ? 0 : std::ranges::max(bits);
  const double each = std::max(most, std::log2(static_cast<double>(bits.size() + 1)));
  return std::accumulate(bits.begin(), bits.end(), 0.0) - fit.fitted * each - std::log2(fit.tried);
}

}  // namespace

double bits_against_chance(const KernelFit& fit, const Specimen& specimen) {
  const Observations values = specimen.observe(fit.kernel, 0, kWitnesses);
  std::vector<double> sorted;
  for (const Observation& each : values) {
    if (std::isfinite(each.value.low)) {
      sorted.push_back(each.value.low);
    }
  }
  std::ranges::sort(sorted);
  if (!sorted.empty() && sorted.front() == sorted.back() && fit.fitted == 0) {
    // A constant is one value, whose rarity only the recipe can tell.
    const Rarity rarity = rarity_of(fit.kernel.words.stream);
    return rarity.bits(specimen.data.read(0, 1), 0,
                       has_bound(fit.kernel.words.stream) ? Fit::bounded : Fit::exact) -
           std::log2(fit.tried);
  }
  const auto count = static_cast<double>(sorted.size());
  const double spread =
      sorted.empty() ? 0 : sorted[sorted.size() * 3 / 4] - sorted[sorted.size() / 4];
  std::vector<double> bits;
  for (const Observation& each : values) {
    const auto [low, high] = reach_of(each, fit.kernel.formula);
    if (std::isfinite(high - low)) {
      // The density is taken to be at most that within the quartiles, or as others show it.
      const double by_density = (high - low + step_at(low, fit.kernel.formula)) / spread;
      const auto others =
          std::ranges::upper_bound(sorted, high) - std::ranges::lower_bound(sorted, low) - 1;
      const double by_count = static_cast<double>(others + 1) / count;
      const double chance = others > 0 ? by_count : std::min(by_density, by_count);
      bits.push_back(std::min(-std::log2(chance),
                              is_integer(fit.kernel.formula.dtype) ? 32 : kMostBitsOfAValue));
    }
  }
  return net_of(bits, fit);
}

double bits_against_noise(const KernelFit& fit, const Specimen& specimen,
                          const Prediction& expected, std::int64_t first_wrong) {
  const std::int64_t count = std::min(kWitnessesOfErrors, specimen.data.count - first_wrong);
  const Stretch stretch = stretch_of(expected, first_wrong, specimen.data.read(first_wrong, count));
  const std::vector<double> right = widened(stretch.expected.view());
  const Observations values = specimen.observe(fit.kernel, first_wrong, count);
  std::vector<double> bits;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const auto [low, high] = reach_of(values[i], fit.kernel.formula);
    // An error counts only if the kernel rules out the right value.
    const double distance = std::max(low - right[i], right[i] - high);
    if (!(distance <= 0)) {
      const double steps = distance / (high - low + step_at(right[i], fit.kernel.formula));
      bits.push_back(std::isfinite(steps) ? std::min(std::log2(1 + steps), kMostBitsOfAValue)
                                          : kMostBitsOfAValue);
    }
  }
  // The kernel also says which elements are wrong, of all that it was held to.
  const auto wrong = static_cast<double>(bits.size());
  const double places = static_cast<double>(first_wrong) + static_cast<double>(values.size());
  const double of_places = wrong == 0 ? 0 : wrong * std::log2(places / wrong);
  return net_of(bits, fit) + of_places;
}

}  // namespace samebits::conformance::inference
