#include "diagnosis/any_launch.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>
#include <string>

#include "diagnosis/candidates.hpp"
#include "samebits/detail/gpu_size.hpp"

namespace samebits::conformance {
namespace {

using reports::Outcome;

/// How many launches are held to all the data in one search.
constexpr int kMostPasses = 4;

Outcome at_launch(Outcome outcome, const Candidate& launch) {
  outcome.reason += fmt::format("; {}", launch.explanation.sentence);
  outcome.diagnosis.particulars.insert(launch.explanation.particulars.begin(),
                                       launch.explanation.particulars.end());
  return outcome;
}

std::uint64_t lanes_of(const Recipe& recipe) {
  if (const auto* whole = std::get_if<detail::WholePlan>(&detail::plan_of(recipe))) {
    return whole->sources.empty() ? UINT64_MAX : lanes_of(whole->sources.front());
  }
  return detail::has_block_plan(recipe) ? detail::block_plan_of(recipe).pieces.front().layout.lanes
                                        : UINT64_MAX;
}

Candidates candidates_of(const Recipe& recipe, Launches launches) {
  if (launches == Launches::own) {
    return {{{}, recipe}};
  }
  Candidates candidates;
  add_launches(candidates, recipe);
  std::erase_if(candidates, [&](const Candidate& each) {
    return launches == Launches::real_gpus &&
           lanes_of(each.recipe) < detail::fewest_resident_threads();
  });
  return candidates;
}

Fit verified_fit(Screen& screen, const Prediction& prediction) {
  return screen.fit(prediction) == Fit::none ? Fit::none : screen.verify({&prediction, 1}).front();
}

/// Says which of the named GPUs fit data that `launch` fits. A slice may fit several sizes.
Candidate with_gpus_that_fit(Candidate launch, const Slice& slice, Screen& screen,
                             Execution execution) {
  std::map<std::uint64_t, bool> fits_by_lanes{{lanes_of(launch.recipe), true}};
  std::vector<std::string_view> fitting;
  std::vector<std::string_view> others;
  for (const NamedGpu& row : gpus()) {
    Candidates there;
    add_with_flags(there, launch.recipe, {Cause::other_gpu, "", {}, {{"gpu", row.name}}});
    const Recipe& recipe = there.front().recipe;
    const auto [fits, is_new] = fits_by_lanes.try_emplace(lanes_of(recipe));
    if (is_new) {
      fits->second = verified_fit(screen, prediction_of(recipe, slice, execution)) != Fit::none;
    }
    (fits->second ? fitting : others).push_back(row.name);
  }
  Explanation& told = launch.explanation;
  if (fitting.empty()) {
    told.sentence += ", as no named one does";
    return launch;
  }
  told.particulars["gpu"] = fmt::format("{}", fmt::join(fitting, ", "));
  if (std::ranges::count_if(fits_by_lanes, [](const auto& size) { return size.second; }) > 1) {
    told.particulars.erase("threads");
  }
  told.sentence = fitting.size() <= others.size()
                      ? fmt::format("of the named GPUs they fit {}", told.particulars["gpu"])
                      : fmt::format("they fit every named GPU{}{}", others.empty() ? "" : " but ",
                                    fmt::join(others, ", "));
  return launch;
}

/// Whether the wrong values in some short stretches are all the same, as unwritten ones are.
bool looks_unwritten(const Prediction& prediction, const Data& data) {
  constexpr std::int64_t kStretches = 16;
  const std::int64_t length = std::min<std::int64_t>(64, data.count);
  const std::size_t size = size_of(data.dtype);
  std::set<std::string> values;
  for (std::int64_t n = 0; n <= kStretches && values.size() <= 1; ++n) {
    const std::int64_t first = (data.count - length) * n / kStretches;
    const Stretch stretch = stretch_of(prediction, first, data.read(first, length));
    for (const std::int64_t i : stretch.wrong(prediction)) {
      values.emplace(reinterpret_cast<const char*>(&stretch.actual.bytes[i * size]), size);
    }
  }
  return values.size() <= 1;
}

/// Diagnoses the common launches at which a glance suggests one fault.
std::optional<Outcome> find_faulty_launch(const Recipe& recipe, const Slice& slice,
                                          const Data& data, const JudgeOptions& options) {
  if (detail::has_whole_plan(recipe)) {
    return std::nullopt;  // Every glance would cost all of a tensor.
  }
  Candidates launches;
  add_common_launches(launches, recipe);
  const Screen screen(data);
  int passes = 0;
  for (const Candidate& launch : launches) {
    Candidates faults;
    for (const AddCandidates add : stream_faults_of(launch.recipe)) {
      add(faults, launch.recipe);
    }
    const auto fits = [&](const Candidate& fault) {
      return screen.fit(prediction_of(fault.recipe, slice, options.execution)) != Fit::none;
    };
    if (std::ranges::none_of(faults, fits) &&
        !looks_unwritten(prediction_of(launch.recipe, slice, options.execution), data)) {
      continue;
    }
    Outcome outcome = judge_recipe(launch.recipe, slice, data, options);
    if (outcome.cause != Cause::unknown) {
      return at_launch(std::move(outcome), launch);
    }
    if (++passes == kMostPasses) {
      break;
    }
  }
  return std::nullopt;
}

}  // namespace

Outcome judge_launches(const Recipe& recipe, Launches launches, const Slice& slice,
                       const Data& data, const JudgeOptions& options) {
  if (launches == Launches::own) {
    return judge_recipe(recipe, slice, data, options);
  }
  Screen screen(data);
  int passes = 0;
  for (const Candidate& launch : candidates_of(recipe, launches)) {
    if (screen.fit(prediction_of(launch.recipe, slice, options.execution)) == Fit::none) {
      continue;
    }
    Outcome outcome = judge_recipe(launch.recipe, slice, data, options);
    const reports::Comparison& comparison = *outcome.comparison;
    if (comparison.mismatches == comparison.within_bounds) {
      return at_launch(std::move(outcome),
                       launch.explanation.cause == Cause::other_gpu
                           ? with_gpus_that_fit(launch, slice, screen, options.execution)
                           : launch);
    }
    if (const auto* first = std::get_if<std::int64_t>(&slice.start)) {
      screen.add(static_cast<std::int64_t>(comparison.first_mismatches.front().index) - *first);
    }
    if (outcome.cause != Cause::wrong_block && outcome.cause != Cause::other_gpu) {
      return outcome;
    }
    if (++passes == kMostPasses) {
      break;
    }
  }
  Outcome outcome = judge_recipe(recipe, slice, data, options);
  if (outcome.cause != Cause::unknown) {
    return outcome;
  }
  const std::string_view open =
      (recipe.traits().launch == Launch::gpu ? detail::kGpuSetting : detail::kBlockSetting).name;
  outcome.reason += fmt::format("; no {0} fits, and the differences are those from {0} {1}", open,
                                recipe.parameters().find(open)->second.text());
  return find_faulty_launch(recipe, slice, data, options).value_or(outcome);
}

Fit fit_of_launches(const Recipe& recipe, Launches launches, const Slice& slice, const Data& data,
                    Execution execution) {
  Screen screen(data);
  for (const Candidate& launch : candidates_of(recipe, launches)) {
    if (const Fit fit = verified_fit(screen, prediction_of(launch.recipe, slice, execution));
        fit != Fit::none) {
      return fit;
    }
  }
  return Fit::none;
}

}  // namespace samebits::conformance
