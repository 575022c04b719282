#include "inference/streams.hpp"

#include <algorithm>
#include <ranges>
#include <stdexcept>

#include "elements.hpp"
#include "samebits/detail/plan.hpp"
#include "samebits/detail/setting.hpp"

namespace samebits::conformance::inference {
namespace {

/// As Recipe, but with a GPU if the values need one.
std::optional<Recipe> on_some_gpu(std::string_view name, Parameters parameters) {
  try {
    return Recipe(name, parameters);
  } catch (const detail::SettingNeeded& needed) {
    const detail::Setting& open = needed.setting();
    parameters[std::string(open.name)] = open.candidates().front();
    return on_some_gpu(name, std::move(parameters));
  } catch (const std::invalid_argument&) {
    return std::nullopt;
  }
}

/// `parameters` in each release that they leave open, newest first, or with each open choice.
std::vector<Parameters> in_each_release(std::string_view name, const Parameters& parameters) {
  std::vector<Parameters> all;
  for (const detail::Setting* setting : detail::settings_of(name)) {
    if (setting->search != detail::Search::launches && !setting->is_given(parameters)) {
      const std::vector<Value> releases = setting->candidates();
      for (const Value& release : std::views::reverse(releases)) {
        all.push_back(detail::changed(parameters, {{std::string(setting->name), release}}));
      }
    }
  }
  for (const ParameterInfo& each : recipe_info(name).parameters) {
    const bool is_open =
        all.empty() && each.default_value.empty() && !parameters.contains(each.name);
    for (std::size_t n = 0; is_open && n < each.choices.size(); ++n) {
      // The first is what it means to give none.
      all.push_back(n == 0
                        ? parameters
                        : detail::changed(parameters, {{std::string(each.name), each.choices[n]}}));
    }
  }
  return all.empty() ? std::vector{parameters} : all;
}

/// Whether `wide`, once converted to the dtype of `narrow`, has its values.
bool differ_only_in_storing(const Recipe& narrow, const Recipe& wide) {
  if (!detail::has_block_plan(wide) || narrow.dtype() == wide.dtype()) {
    return false;
  }
  detail::BlockPlan plan = detail::block_plan_of(wide);
  plan.dtype = detail::tensor_of(narrow).dtype;
  return detail::same_values(narrow, detail::with_plan(wide, plan));
}

/// The data's own type first.
std::vector<DType> dtypes_for(DType held, const RecipeInfo& info) {
  std::vector<DType> dtypes;
  if (std::ranges::count(info.dtypes, held) > 0) {
    dtypes.push_back(held);
  }
  for (const DType dtype : info.dtypes) {
    const bool is_wide_float = dtype == DType::float32 || dtype == DType::float64;
    const bool converts = info.traits.dtype_is_of_input ||
                          (is_integer(held) ? dtypes.empty() && is_integer(dtype) : is_wide_float);
    if (dtype != held && converts && parts_of(dtype) == parts_of(held)) {
      dtypes.push_back(dtype);
    }
  }
  return dtypes;
}

}  // namespace

Parameters parameters_for(const RecipeInfo& info, const Parameters& given) {
  Parameters parameters = given;
  const std::vector<ParameterInfo> common = common_parameters();
  std::erase_if(parameters, [&](const auto& entry) {
    return !takes(info, entry.first) &&
           std::ranges::count(common, entry.first, &ParameterInfo::name) == 0;
  });
  for (const ParameterInfo& each : info.parameters) {
    if (!each.example.empty() && !detail::kGpuSetting.is_given({{std::string(each.name), 0}})) {
      parameters.try_emplace(std::string(each.name), each.example);
    }
  }
  return parameters;
}

std::vector<Recipe> streams_for(DType dtype, const Parameters& given,
                                std::span<const RecipeInfo> among) {
  std::vector<Recipe> streams;
  for (const RecipeInfo& info : among) {
    const auto first = std::ssize(streams);
    Parameters parameters = parameters_for(info, given);
    for (const DType choice :
         info.inputs.empty() ? dtypes_for(dtype, info) : std::vector<DType>{}) {
      parameters["dtype"] = choice;
      for (const Parameters& released : in_each_release(info.name, parameters)) {
        const std::optional<Recipe> stream = on_some_gpu(info.name, released);
        const auto is_same = [&](const Recipe& other) {
          return detail::same_values(other, *stream) || differ_only_in_storing(other, *stream);
        };
        if (stream && std::none_of(streams.begin() + first, streams.end(), is_same)) {
          streams.push_back(*stream);
        }
      }
    }
  }
  return streams;
}

Parameters stated_parameters(const Recipe& recipe) {
  RecipeInfo info = recipe_info(recipe.name());
  std::ranges::copy(common_parameters(), std::back_inserter(info.parameters));
  Parameters stated = recipe.parameters();
  for (const ParameterInfo& each : info.parameters) {
    const auto given = stated.find(each.name);
    if (given != stated.end() && given->second.text() == each.default_value) {
      stated.erase(given);
    }
  }
  if (const auto dtype = stated.find("dtype");
      dtype != stated.end() && dtype->second.text() == name_of(info.dtypes.front())) {
    stated.erase(dtype);
  }
  for (const detail::Setting* setting : detail::settings_of(recipe.name())) {
    Parameters without = stated;
    std::erase_if(without, [&](const auto& entry) { return setting->is_given({entry}); });
    try {
      stated = detail::same_values(Recipe(recipe.name(), without), recipe) ? without : stated;
    } catch (const std::invalid_argument&) {
      continue;  // The values depend on it.
    }
  }
  return stated;
}

}  // namespace samebits::conformance::inference
