// ks.*: a backend's sample against its recipe's distribution.

#include "samebits/stats/ks.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/held_values.hpp"
#include "cases/catalogue.hpp"
#include "cases/recipe_case.hpp"
#include "diagnosis/explanation.hpp"
#include "elements.hpp"
#include "law.hpp"
#include "samebits/detail/plan.hpp"
#include "samebits/detail/triton_release.hpp"
#include "sample/picture.hpp"

namespace samebits::conformance {
namespace {

using reports::Outcome;
using reports::Status;

/// The chance that a sound backend with other bits than ours fails any KS case of a run.
constexpr double kFalseAlarmBudget = 1e-6;

constexpr std::int64_t kQuickCount = std::int64_t{1} << 18;
constexpr std::int64_t kLargeCount = std::int64_t{1} << 24;

/// The format that the values were last rounded to, which widening does not change.
stats::Format format_of(const Recipe& recipe) {
  const bool made_in_float32 =
      detail::has_block_plan(recipe) &&
      detail::block_plan_of(recipe).transform.visit([]<typename Transform>(const Transform&) {
        return std::is_same_v<typename Transform::Value, float>;
      });
  switch (recipe.dtype()) {
    case DType::float16:
      return stats::Format::float16;
    case DType::bfloat16:
      return stats::Format::bfloat16;
    default:
      return made_in_float32 ? stats::Format::float32 : stats::Format::float64;
  }
}

Outcome test_distribution(const Recipe& recipe, double threshold, const Trial& trial) {
  const RecipeRequest request{.recipe = recipe, .any_stream = true};
  const Law law = law_of(recipe.distribution(), recipe.dtype());
  stats::Histogram histogram({law.distribution, format_of(recipe), {}, kPictureBins});
  stats::KsResult ks;
  Outcome outcome;
  if (const auto held = trial.backend.hold(request)) {
    ks = stats::detail::ks_test(*held, format_of(recipe), law.distribution);
    histogram.add(*held);
    outcome.digest = held->digest();
  } else {
    Output out(recipe.dtype(), recipe.shape());
    trial.backend.answer(request, out);
    const std::vector<double> values = widened(out.view());
    ks = stats::ks_test({std::span(values), format_of(recipe)}, law.distribution);
    histogram.add(values);
  }

  outcome.pictures.shape = shape_of(histogram, law, threshold);
  outcome.ks = {ks.count, ks.nan_count, ks.statistic, ks.p.value, ks.p.log10, threshold};
  if (ks.nan_count > 0) {
    outcome.cause = name_of(Cause::out_of_range);
    outcome.reason = fmt::format("{} of {} values are NaN", ks.nan_count, ks.count + ks.nan_count);
  } else if (ks.p.value < threshold) {
    outcome.cause = name_of(Cause::wrong_distribution);
    outcome.reason =
        fmt::format("the CDF is {:.3g} from the {} distribution's at {:.6g}: p = 10^{:.1f}",
                    ks.statistic, recipe.distribution().name, ks.location, ks.p.log10);
  }
  outcome.status = outcome.cause.empty() ? Status::pass : Status::fail;
  return outcome;
}

struct Variant {
  /// What follows the recipe's name in the id.
  std::string suffix;
  Parameters parameters;
};

/// Other locations and scales. A variant goes to each recipe that takes all its parameters.
std::vector<Variant> parameter_variants() {
  return {{".median-5.sigma-2", {{"median", 5}, {"sigma", 2}}},
          {".median-negative.narrow", {{"median", -3.5}, {"sigma", 0.01}}},
          {".wide", {{"median", 0.5}, {"sigma", 1000}}},
          {".few-floats-wide", {{"median", 1e6}, {"sigma", 0.25}}},
          {".shifted", {{"mean", -1.5}, {"std", 0.5}}},
          {".shifted", {{"low", -7}, {"high", 12}}},
          {".rate-30", {{"rate", 30}}},
          {".p-small", {{"p", 0.03}}}};
}

std::vector<Variant> variants_of(const RecipeInfo& info) {
  std::vector<Variant> variants{{"", {}}, {".large", {{"count", kLargeCount}}}};
  for (const Variant& variant : parameter_variants()) {
    if (std::ranges::all_of(variant.parameters,
                            [&](const auto& entry) { return takes(info, entry.first); })) {
      variants.push_back(variant);
    }
  }
  if (info.traits.system != System::triton) {
    for (std::size_t i = 1; i < info.dtypes.size(); ++i) {
      variants.push_back(
          {fmt::format(".{}", name_of(info.dtypes[i])), {{"dtype", info.dtypes[i]}}});
    }
  } else if (detail::block_plan_of(recipe_for_case(info, {})).pieces.front().layout.outputs == 4) {
    for (const detail::TritonRelease& release : detail::triton_releases()) {
      const int bits = release.wide_offsets == detail::WideOffsets::refused ? 32 : 64;
      variants.push_back({fmt::format(".triton-{}", release.first),
                          {{"triton", release.first}, {"offset-bits", bits}}});
    }
  }
  return variants;
}

/// A seed of the case's own, which stays when other cases come and go: FNV-1a of its id.
std::uint32_t seed_of(std::string_view id) {
  std::uint32_t hash = 2166136261;
  for (const char letter : id) {
    hash = (hash ^ static_cast<unsigned char>(letter)) * 16777619;
  }
  return hash;
}

}  // namespace

void add_ks_cases(std::vector<Case>& cases) {
  std::vector<std::pair<std::string, Recipe>> samples;
  for (const RecipeInfo& info : recipes()) {
    for (Variant& variant : info.traits.audited ? variants_of(info) : std::vector<Variant>{}) {
      std::string id = fmt::format("ks.{}{}", info.name, variant.suffix);
      variant.parameters.try_emplace("count", kQuickCount);
      variant.parameters.try_emplace("seed", seed_of(id));
      samples.emplace_back(std::move(id), recipe_for_case(info, variant.parameters));
    }
  }
  // Bonferroni over every level's cases, so that no filter or level changes a verdict.
  const double threshold = kFalseAlarmBudget / static_cast<double>(samples.size());
  for (const auto& [id, recipe] : samples) {
    cases.push_back(recipe_case(
        id, Layer::distribution, recipe, [recipe = recipe, threshold](const Trial& trial) {
          return test_distribution(as_run_by(recipe, trial.backend), threshold, trial);
        }));
    cases.back().level = recipe.count() > kQuickCount ? Level::full : Level::quick;
    cases.back().cost += 10 * static_cast<double>(recipe.count());
  }
}

}  // namespace samebits::conformance
