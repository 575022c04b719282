#include "diagnosis/symptoms.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "elements.hpp"
#include "inference/formula.hpp"
#include "samebits/detail/variation.hpp"
#include "samebits/stats/ks.hpp"

namespace samebits::conformance {
namespace {

constexpr double kLawSignificance = 1e-6;
/// Beyond it, a count of ULPs says nothing.
constexpr double kMostUlps = 4096;

std::string direction_of(std::size_t count, std::size_t above, std::size_t further) {
  for (const auto& [share, words] : std::to_array<std::pair<std::size_t, std::string_view>>(
           {{above, "too high"},
            {count - above, "too low"},
            {further, "too far from zero"},
            {count - further, "too near to zero"}})) {
    if (share == count) {
      return fmt::format("{} {}", count == 1 ? "it is" : "all are", words);
    }
  }
  return fmt::format("{}% are too high and {}% too far from zero", 100 * above / count,
                     100 * further / count);
}

template <typename Word>
void describe_block(reports::Diagnosis& diagnosis, const Block<Word>& counter, const Key<Word>& key,
                    int rounds) {
  const auto in_hex = [](const auto& words) {
    return fmt::format("{:0{}x}", fmt::join(words, " "), 2 * sizeof(Word));
  };
  diagnosis.particulars.insert({{"counter", in_hex(counter)},
                                {"key", in_hex(key)},
                                {"words", in_hex(philox(counter, key, rounds))}});
}

}  // namespace

double quantile_of(std::vector<double> values, double share) {
  const auto at = values.begin() + std::lround(share * static_cast<double>(values.size() - 1));
  std::ranges::nth_element(values, at);
  return *at;
}

std::string describe_errors(const Stretch& stretch, std::span<const std::int64_t> wrong) {
  const std::vector<double> got = widened(stretch.actual.view());
  const std::vector<double> expected = widened(stretch.expected.view());
  const inference::Rounding format = inference::rounding_of(stretch.actual.dtype);
  const std::int64_t parts = parts_of(stretch.actual.dtype);
  std::vector<double> errors;
  std::vector<double> ulps;
  std::size_t above = 0;
  std::size_t further = 0;
  std::size_t not_finite = 0;
  for (std::int64_t n = 0; n < std::ssize(wrong) * parts; ++n) {
    const std::int64_t i = wrong[n / parts] * parts + n % parts;
    const double error = std::fabs(got[i] - expected[i]);
    not_finite += std::isfinite(got[i]) ? 0 : 1;
    if (std::isfinite(error) && error > 0) {
      errors.push_back(error);
      ulps.push_back(error / format.ulp(expected[i]));
      above += got[i] > expected[i] ? 1 : 0;
      further += std::fabs(got[i]) > std::fabs(expected[i]) ? 1 : 0;
    }
  }
  std::vector<std::string> clauses;
  if (!errors.empty()) {
    const bool in_ulps = !is_integer(stretch.actual.dtype) && quantile_of(ulps, 0.5) <= kMostUlps;
    const std::vector<double>& sizes = in_ulps ? ulps : errors;
    const std::string_view unit = in_ulps ? " ULP" : "";
    clauses.push_back(
        errors.size() == 1
            ? fmt::format("one value is off by {:.4g}{}", sizes.front(), unit)
            : fmt::format("{0} values are off by {1:.4g}{3} at the median and {2:.4g}{3} at most",
                          errors.size(), quantile_of(sizes, 0.5), quantile_of(sizes, 1), unit));
    clauses.push_back(direction_of(errors.size(), above, further));
  }
  if (not_finite > 0) {
    clauses.push_back(
        fmt::format("{} {} NaN or infinite", not_finite, not_finite == 1 ? "is" : "are"));
  }
  if (clauses.empty()) {
    clauses.emplace_back(
        "the values differ only in bits that a float64 does not show, such as a zero's sign");
  }
  return fmt::format("in {} elements from the first that is wrong, {}",
                     stretch.actual.view().count(), fmt::join(clauses, "; "));
}

std::string describe_law(const ConstView& values, const ConstView& sample) {
  constexpr std::size_t kFewest = 32;
  std::array both{widened(values), widened(sample)};
  for (std::vector<double>& each : both) {
    std::erase_if(each, [](double x) { return std::isnan(x); });
    if (each.size() < kFewest) {
      return "the values are too few to show their distribution";
    }
  }
  const stats::KsResult ks =
      stats::ks_test(std::span<const double>(both[0]), std::span<const double>(both[1]));
  if (ks.p.value >= kLawSignificance) {
    return fmt::format(
        "the values fit the recipe's distribution (KS distance {:.2g} on {} of them)", ks.statistic,
        both[0].size());
  }
  const auto percentiles = [](const std::vector<double>& each) {
    return fmt::format("{:.3g}, {:.3g} and {:.3g}", quantile_of(each, 0.1), quantile_of(each, 0.5),
                       quantile_of(each, 0.9));
  };
  return fmt::format(
      "the values do not fit the recipe's distribution (KS distance {:.2g}): their 10th, 50th and "
      "90th percentiles are {}, and should be about {}",
      ks.statistic, percentiles(both[0]), percentiles(both[1]));
}

void describe_source(reports::Diagnosis& diagnosis, const Recipe& recipe, std::int64_t element) {
  using detail::high_half;
  using detail::low_half;
  const detail::BlockPlan& plan = detail::block_plan_of(recipe);
  const std::uint64_t position = position_of(recipe, element) * plan.parts;
  const detail::Source source = source_of(plan, position);
  const auto [low, high] = source.counter;
  if (uses_philox4x64(plan)) {
    describe_block<std::uint64_t>(diagnosis, {low, high}, {plan.seed}, plan.rounds);
  } else {
    describe_block<std::uint32_t>(diagnosis,
                                  {low_half(low), high_half(low), low_half(high), high_half(high)},
                                  {low_half(plan.seed), high_half(plan.seed)}, plan.rounds);
  }
  auto& particulars = diagnosis.particulars;
  std::string line = fmt::format(
      "element {} is output {} of the counter {} under the key {}, whose words are {}", element,
      source.output, particulars["counter"], particulars["key"], particulars["words"]);
  const detail::Variate variate =
      plan.transform.visit([](const auto& each) { return each.kTraits.variate; });
  if (variate != detail::Variate::word) {
    const detail::Uniforms uniforms = uniforms_at(plan, {&position, 1}).at(0);
    const bool is_pair =
        variate == detail::Variate::triton_pair || variate == detail::Variate::curand_pair;
    particulars["uniforms"] = is_pair
                                  ? fmt::format("{:.9g} {:.9g}", uniforms.first, uniforms.second)
                                  : fmt::format("{:.9g}", uniforms.first);
    line += fmt::format("; its uniform{} {}", is_pair ? "s are" : " is", particulars["uniforms"]);
  }
  diagnosis.observations.push_back(std::move(line));
}

}  // namespace samebits::conformance
