// Streams that should have nothing to do with each other: those of neighbouring seeds and of
// successive calls, and the lanes of one short call.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <set>

#include "elements.hpp"
#include "live/probes.hpp"
#include "live/twins.hpp"
#include "samebits/stats/detail/correlation.hpp"
#include "samebits/stats/detail/histogram.hpp"

namespace samebits::conformance::live {
namespace {

/// A whole block and a remainder, which kernels often handle apart.
constexpr std::int64_t kShortCall = 7;
constexpr std::int64_t kLongestShortCall = 1024;
constexpr std::uint64_t kHighHalf = std::uint64_t{1} << 32;

using Values = std::vector<double>;

Values column(const std::vector<Drawn>& drawn, std::size_t index) {
  Values values;
  for (const Drawn& each : drawn) {
    values.push_back(each.values[index]);
  }
  return values;
}

std::vector<std::int64_t> lags_between(std::int64_t first, std::int64_t last) {
  std::vector<std::int64_t> lags(last - first + 1);
  std::iota(lags.begin(), lags.end(), first);
  return lags;
}

Proof correlation_in(const stats::Correlations& correlations, double threshold,
                     std::string_view between) {
  const stats::CorrelationResult found = correlations.strongest();
  if (found.p.value >= threshold) {
    return std::nullopt;
  }
  return fmt::format("{} correlate by {:.2g} at lag {} (p = 10^{:.1f})", between, found.coefficient,
                     found.lag, found.p.log10);
}

/// Whether each element of equally short calls, taken over all of them, follows the law.
Proof misfit(const stats::Model& model, const std::vector<Drawn>& drawn, double threshold) {
  const std::size_t width = drawn.front().values.size();
  for (std::size_t index = 0; index < width; ++index) {
    stats::Histogram histogram(model);
    histogram.add(column(drawn, index));
    const stats::KsBound ks = histogram.count() > 0 ? histogram.ks() : stats::KsBound{};
    if (const stats::PValue p = stats::smallest_of(width, ks.p); p.value < threshold) {
      return fmt::format(
          "over the calls, the CDF of value {} is {:.2g} from the law's (p = 10^{:.1f})", index,
          ks.lower, p.log10);
    }
  }
  return std::nullopt;
}

/// Whether any element of short calls depends on itself in the calls before. `fits` says that the
/// values follow the model.
Proof dependence_along(const stats::Model& model, bool fits, const std::vector<Drawn>& drawn,
                       double threshold) {
  const std::size_t width = drawn.front().values.size();
  for (std::size_t index = 0; index < width; ++index) {
    const Values values = column(drawn, index);
    stats::Correlations along(fits ? model : model.fitted_to(values), lags_between(1, 4));
    along.add(values);
    if (Proof found = correlation_in(along, threshold / static_cast<double>(width),
                                     fmt::format("the calls' values {}", index))) {
      return found;
    }
  }
  return std::nullopt;
}

/// Whether any element of short calls depends on those beside it.
Proof dependence_across(const stats::Model& model, const std::vector<Drawn>& drawn,
                        double threshold) {
  Values all;
  for (const Drawn& each : drawn) {
    all.insert(all.end(), each.values.begin(), each.values.end());
  }
  stats::Correlations across(model, lags_between(1, 2 * std::ssize(drawn.front().values)));
  across.add(all);
  return correlation_in(across, threshold, "the calls' values, one after another,");
}

/// Whether the calls are successive, or their seeds evenly spaced.
bool is_series(const Script& calls) {
  const auto seed = [&](std::size_t i) { return calls[i].state.value_or(*calls[0].state).seed; };
  return seed(2) - seed(1) == seed(1) - seed(0);
}

class Neighbours {
 public:
  explicit Neighbours(Examination& exam)
      : exam_(exam),
        model_(exam.model()),
        calls_(std::clamp<std::int64_t>(exam.sample_size() / 2048, 96, 4096)) {}

  /// With nothing to tie the calls together, a misfit is the element's own.
  void check_unrelated_seeds() {
    Script calls;
    for (std::int64_t i = 0; i < calls_; ++i) {
      calls.push_back(exam_.call({short_count(false)}, State{exam_.fresh_seed(), 0}));
    }
    check_short_calls(calls, Cause::wrong_distribution);
  }

  /// Seeds `step` apart, or with no step, successive calls.
  void check(std::optional<std::uint64_t> step) {
    const auto series = [&](std::uint64_t seed, std::int64_t length, std::int64_t count) {
      Script calls{exam_.call({count}, State{seed, 0})};
      for (std::int64_t i = 1; i < length; ++i) {
        calls.push_back(step ? exam_.call({count}, State{seed + i * *step, 0})
                             : exam_.call({count}));
      }
      return calls;
    };
    // Small seeds are the ones in use, and the ones that a weak seeding spreads least.
    check_short_calls(series(exam_.fresh_seed() >> 48, calls_, short_count(!step)),
                      Cause::correlated);
    check_long_calls(series(exam_.fresh_seed(), 2, exam_.sample_size() / 32));
  }

  /// Tests calls of one size, and each from a state of its own.
  void check_given(const Script& calls) {
    if (calls.size() == 2) {
      check_long_calls(calls);
    } else if (element_count(calls.front().shape) <= kLongestShortCall) {
      check_short_calls(calls, is_series(calls) ? Cause::correlated : Cause::wrong_distribution);
    }
  }

 private:
  /// Whether a known fault can make whole calls equal.
  bool may_be_copies(bool successive) const {
    return exam_.found(Cause::seed_ignored) || (successive && exam_.found(Cause::stream_overlap));
  }

  /// Whether a known fault ties elements to others, so that only like places can be compared.
  bool shares_elements(const Script& calls) const {
    return exam_.found(Cause::repeats) ||
           (!calls.back().state && exam_.found(Cause::stream_overlap));
  }

  std::int64_t short_count(bool successive) const {
    return may_be_copies(successive) ? std::min(exam_.telling_count(), kLongestShortCall)
                                     : kShortCall;
  }

  /// Up to `width` values of each call, less those calls that a known fault makes copies.
  std::vector<Drawn> draw(const Script& calls, std::size_t width) {
    std::vector<Drawn> drawn = exam_.driver().draw_for_tests(calls);
    std::set<std::vector<std::byte>> seen;
    std::erase_if(drawn, [&](const Drawn& each) {
      return may_be_copies(!calls.back().state) && !seen.insert(each.bytes).second;
    });
    for (Drawn& each : drawn) {
      each.values.resize(std::min(each.values.size(), width));
    }
    return drawn;
  }

  void check_short_calls(const Script& calls, Cause cause_of_misfit) {
    const double threshold = exam_.next_threshold() / 4;
    const std::size_t width = kShortCall * parts_of(exam_.dtype());
    const std::vector<Drawn> drawn = draw(calls, width);
    const auto check_with = [&](Cause cause, auto test) {
      const Proof evidence = test(drawn);
      if (evidence) {
        const Shows shows = [&](const Script& some) { return test(draw(some, width)); };
        exam_.report(cause, {calls, *evidence}, shows, Effort::rough);
      }
      return evidence.has_value();
    };
    const auto law = [&](const auto& some) { return misfit(model_, some, 2 * threshold); };
    if (!exam_.has_wrong_law && check_with(cause_of_misfit, law)) {
      exam_.has_wrong_law = true;
    }
    const bool fits = !exam_.has_wrong_law;
    check_with(Cause::correlated,
               [&](const auto& some) { return dependence_along(model_, fits, some, threshold); });
    if (fits && !shares_elements(calls)) {
      check_with(Cause::correlated,
                 [&](const auto& some) { return dependence_across(model_, some, threshold); });
    }
  }

  void check_long_calls(const Script& pair) {
    const double threshold = exam_.next_threshold();
    const Shows shows = [&](const Script& calls) -> Proof {
      const std::vector<Drawn> drawn = draw(calls, SIZE_MAX);
      if (drawn.size() != 2) {
        return std::nullopt;
      }
      stats::Correlations correlations(
          exam_.has_wrong_law ? model_.fitted_to(drawn[1].values) : model_, lags_between(-4, 4));
      correlations.add(drawn[0].values, drawn[1].values);
      return correlation_in(correlations, threshold, "the two calls");
    };
    if (!shares_elements(pair)) {
      exam_.check(Cause::correlated, pair, shows, Effort::rough);
    }
  }

  Examination& exam_;
  stats::Model model_;
  std::int64_t calls_;
};

}  // namespace

void probe_neighbours(Examination& exam) {
  Neighbours neighbours(exam);
  neighbours.check_unrelated_seeds();
  for (const auto step : std::to_array<std::optional<std::uint64_t>>({1, kHighHalf, {}})) {
    if (!exam.found(Cause::correlated)) {
      neighbours.check(step);
    }
  }
}

void probe_neighbours_in(Examination& exam, const Script& calls) {
  const Call& first = calls.front();
  const bool are_neighbours = std::all_of(calls.begin() + 1, calls.end(), [&](const Call& call) {
    return call.shape == first.shape && (!call.state || call.state->seed != first.state->seed);
  });
  if (calls.size() > 1 && are_neighbours && element_count(first.shape) > 0) {
    Neighbours(exam).check_given(calls);
  }
}

}  // namespace samebits::conformance::live
