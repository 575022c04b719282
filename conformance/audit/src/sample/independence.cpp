// The tests of correlation, within a call and between calls.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "sample/tests.hpp"

namespace samebits::conformance {
namespace {

/// Every lag is searched in this many values from the start of a call, for the first few calls.
constexpr std::size_t kSearchedCount = std::size_t{1} << 15;
/// Up to this many calls, every pair is compared; beyond, only neighbours.
constexpr std::size_t kFewCalls = 5;

std::span<const double> searched(std::span<const double> values) {
  return values.first(std::min(values.size(), kSearchedCount));
}

/// The lag was picked from all that there are, which p must allow for.
stats::CorrelationResult at_likeliest_lag(const stats::Model& model, std::span<const double> first,
                                          std::span<const double> second, std::int64_t least_lag) {
  stats::Correlations correlations(
      model, {stats::likeliest_lag(model, searched(first), searched(second), least_lag)});
  correlations.add(first, second);
  stats::CorrelationResult result = correlations.strongest();
  result.p = stats::smallest_of(searched(first).size() + searched(second).size(), result.p);
  return result;
}

/// `subject` is what it is between.
Finding finding_of(const stats::CorrelationResult& result, const std::string& subject) {
  std::string_view scores = "between one's rank and the other's distance from the median";
  if (result.first_score == result.second_score) {
    scores = result.first_score == stats::Score::rank ? "in rank" : "in distance from the median";
  }
  return {result.p,
          fmt::format("{} have a correlation of {:.3g} {}, over {} pairs", subject,
                      result.coefficient, scores, result.pairs),
          std::abs(result.coefficient)};
}

Finding within_calls(const stats::CorrelationResult& result) {
  return finding_of(result, fmt::format("values {} apart", result.lag));
}

Finding between_calls(const stats::CorrelationResult& result, const std::string& first,
                      const std::string& second) {
  if (result.lag == 0) {
    return finding_of(
        result, fmt::format("values of {} and those of {} in the same places", second, first));
  }
  return finding_of(result, fmt::format("value i of {} and value i {} {} of {}", first,
                                        result.lag < 0 ? '-' : '+', std::abs(result.lag), second));
}

void add_pairs_of_calls(const TestContext& context, std::vector<Finding>& findings) {
  const Excerpt& excerpt = context.observed.excerpt;
  const stats::Model& model = context.expected.model();
  const std::size_t calls = context.observed.counts.size();
  const stats::Correlations empty(model, {0});
  stats::Correlations neighbours = empty;
  for (std::size_t later = 1; later < calls; ++later) {
    for (std::size_t earlier = later < kFewCalls ? 0 : later - 1; earlier < later; ++earlier) {
      const std::span<const double> first = excerpt.start_of(earlier);
      const std::span<const double> second = excerpt.start_of(later);
      const auto add = [&](const stats::CorrelationResult& result) {
        findings.push_back(between_calls(result, call_name(earlier), call_name(later)));
      };
      stats::Correlations pair = empty;
      pair.add(first, second);
      add(pair.strongest());
      if (earlier + 1 == later) {
        neighbours.merge(pair);
        if (later < kFewCalls) {
          add(at_likeliest_lag(model, first, second, -std::ssize(first)));
        }
      }
    }
  }
  if (calls > 2) {
    findings.push_back(between_calls(neighbours.strongest(), "the call before", "each call"));
  }
}

}  // namespace

Dependence judge_correlation(const TestContext& context) {
  const std::span<const double> start = context.observed.excerpt.start_of(0);
  std::vector<Finding> findings{
      within_calls(context.observed.serial.strongest()),
      within_calls(at_likeliest_lag(context.expected.model(), start, start, 1))};
  const std::ptrdiff_t serial_count = std::ssize(findings);
  add_pairs_of_calls(context, findings);

  Dependence dependence{least_likely(findings), {}};
  std::fill(findings.begin() + serial_count, findings.end(), Finding{});
  dependence.serial = least_likely(findings);
  dependence.serial.detectable = dependence.finding.detectable = context.observed.serial.detectable(
      context.significance_level / static_cast<double>(findings.size()));
  return dependence;
}

}  // namespace samebits::conformance
