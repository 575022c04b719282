#include "cases/recipe_case.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "cases/needs.hpp"
#include "compare.hpp"
#include "diagnosis/survey.hpp"
#include "samebits/detail/gpu_size.hpp"
#include "samebits/detail/inputs.hpp"
#include "samebits/detail/torch_release.hpp"
#include "samebits/detail/triton_release.hpp"

namespace samebits::conformance {
namespace {

/// From 2.0 on, releases differ only in what they make of 64-bit offsets.
bool share_stream(const detail::TritonRelease& a, const detail::TritonRelease& b, bool wide) {
  return &a == &b || (!wide && !detail::triton_is_before(a.first, "2.0") &&
                      !detail::triton_is_before(b.first, "2.0"));
}

/// Each input's examples over and over, or its first alone in a tensor too large for that.
Recipe with_example_inputs(const RecipeInfo& info, const Recipe& recipe) {
  constexpr std::int64_t kMostElements = std::int64_t{1} << 22;
  detail::InputLists lists;
  for (const InputInfo& input : info.inputs) {
    const auto examples =
        recipe.count() <= kMostElements ? input.examples : input.examples.first(1);
    lists[std::string(input.name)].assign(examples.begin(), examples.end());
  }
  return detail::with_repeated_inputs(recipe, std::move(lists));
}

/// `number` as a product of two factors, the first as large as it can be without passing `most`.
std::array<std::int64_t, 2> factors_of(std::int64_t number, double most) {
  auto factor = std::max<std::int64_t>(static_cast<std::int64_t>(most), 1);
  while (number % factor != 0) {
    --factor;
  }
  return {factor, number / factor};
}

/// A flat tensor would be one row of one matrix, so a count becomes a few that are nearly square.
Dims matrices_for(const Parameters& parameters) {
  const auto given = parameters.find("count");
  if (given == parameters.end()) {
    return {2, 3, 37, 41};
  }
  const std::int64_t count = std::stoll(given->second.text());
  const auto [all_rows, columns] =
      count == 0 ? std::array<std::int64_t, 2>{1, 0} : factors_of(count, std::sqrt(count));
  const auto [heads, rows] = factors_of(all_rows, std::sqrt(all_rows) / 2);
  return {1, heads, rows, columns};
}

}  // namespace

std::int64_t columns_read(const RecipeInfo& info) {
  for (const ParameterInfo& parameter : info.parameters) {
    if (std::ranges::count(info.inputs, parameter.name, &InputInfo::columns) > 0) {
      return std::stoll(std::string(parameter.example));
    }
  }
  return 1;
}

Recipe recipe_for_case(const RecipeInfo& info, Parameters parameters) {
  parameters.try_emplace("seed", 42);
  if (info.traits.of_matrices) {
    parameters.try_emplace("shape", matrices_for(parameters));
  } else if (!parameters.contains("shape")) {
    const Value& count = parameters.try_emplace("count", kOrdinaryCount).first->second;
    if (columns_read(info) > 1) {  // Few enough samples in a row for its categories.
      const auto [columns, rows] = factors_of(std::stoll(count.text()), 40);
      parameters["shape"] = Dims{rows, columns};
    }
  }
  const bool is_bool = parameters.contains("dtype") && parameters.at("dtype").text() == "bool";
  for (const ParameterInfo& parameter : info.parameters) {
    if (is_bool && !parameter.example_in_bool.empty()) {
      parameters.try_emplace(std::string(parameter.name), parameter.example_in_bool);
    } else if (!parameter.example.empty()) {
      parameters.try_emplace(std::string(parameter.name), parameter.example);
    }
  }
  for (const detail::Setting* setting : detail::settings_of(info.name)) {
    if (!parameters.contains(setting->name)) {
      parameters.merge(setting->example());
    }
  }
  try {
    return with_example_inputs(info, {info.name, parameters});
  } catch (const detail::NotInRelease&) {
    return with_example_inputs(
        info, {info.name, detail::changed(parameters, in_release(detail::kTorchReleases.back()))});
  }
}

Recipe on_gpu(const Recipe& recipe, const Backend& backend) {
  const std::optional<Gpu> gpu = backend.traits().gpu;
  if (!gpu || !detail::kGpuSetting.is_given(recipe.parameters())) {
    return recipe;
  }
  return detail::with_parameters(recipe,
                                 detail::changed(recipe.parameters(), detail::figures_of(*gpu)));
}

Parameters in_release(std::string_view torch) {
  return {{std::string(detail::kTorchSetting.name), torch}};
}

Recipe as_run_by(const Recipe& recipe, const Backend& backend) {
  const std::string& own = backend.traits().torch;
  const auto named = recipe.parameters().find(detail::kTorchSetting.name);
  if (own.empty() || named == recipe.parameters().end() ||
      named->second.text() != detail::kBaselineTorch) {
    return on_gpu(recipe, backend);
  }
  try {
    return on_gpu(
        detail::with_parameters(recipe, detail::changed(recipe.parameters(), in_release(own))),
        backend);
  } catch (const detail::ParameterError& refusal) {
    throw Unsupported(refusal.what());
  }
}

Case recipe_case(std::string id, Layer layer, const Recipe& recipe,
                 std::function<reports::Outcome(const Trial&)> run) {
  Case result{std::move(id), layer, std::move(run)};
  result.subject = recipe.name();
  result.needs = needs_of(recipe);
  if (layer == Layer::recipe) {
    result.family = recipe.name();
  }
  if (recipe.traits().system == System::triton) {
    result.holds_for_triton = [release = &detail::triton_release_of(recipe),
                               wide = recipe.parameters().at("offset-bits").text() ==
                                      "64"](std::string_view other) {
      return share_stream(*release, detail::triton_release(other), wide);
    };
  }
  return result;
}

reports::Outcome diagnosed(reports::Outcome outcome, const RecipeRequest& request,
                           const Dims& shape, const Data& answer, const Trial& trial) {
  if (!has_wrong_elements(outcome)) {
    return outcome;
  }
  reports::Outcome judged = judge_recipe(request.recipe, {request.start, shape}, answer,
                                         {trial.require, {trial.threads}, trial.searches});
  // A backend that is asked again may answer otherwise, and has failed all the same.
  return judged.status == reports::Status::fail ? judged : outcome;
}

}  // namespace samebits::conformance
