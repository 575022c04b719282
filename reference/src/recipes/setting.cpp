#include "samebits/detail/setting.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <iterator>

#include "recipes/torch_layout.hpp"
#include "recipes/torch_release.hpp"
#include "samebits/detail/gpu_size.hpp"
#include "samebits/detail/triton_release.hpp"

namespace samebits::detail {
namespace {

constexpr std::array kGpuFigures{kSmCount.name, kThreadsPerSm.name};

template <typename Rows, typename Name>
std::vector<Value> names_in(const Rows& rows, Name name) {
  std::vector<Value> names;
  std::ranges::transform(rows, std::back_inserter(names), name);
  return names;
}

Parameters no_example() { return {}; }

constexpr std::array kSettings{&kGpuSetting, &kBlockSetting, &kTritonSetting, &kTorchSetting};

}  // namespace

Parameters figures_of(Gpu gpu) {
  return {{std::string(kSmCount.name), gpu.sm_count},
          {std::string(kThreadsPerSm.name), gpu.threads_per_sm}};
}

// The example is so small that a few thousand elements pass its thread limit.
constexpr Setting kGpuSetting{kGpu.name,
                              "GPU",
                              Search::launches,
                              kGpuFigures,
                              [] { return names_in(gpus(), &NamedGpu::name); },
                              [](const Value& name) { return figures_of(gpu_named(name.text())); },
                              [] { return figures_of({2, 512}); }};

// FlagGems' own comes first. The diagnosis tries every other power of two.
constexpr Setting kBlockSetting{"block",
                                "BLOCK",
                                Search::launches,
                                {},
                                [] { return std::vector<Value>{1024}; },
                                [](const Value& size) { return Parameters{{"block", size}}; },
                                no_example};

constexpr Setting kTritonSetting{
    "triton",
    "Triton",
    Search::none,
    {},
    [] { return names_in(triton_releases(), &TritonRelease::first); },
    [](const Value& version) {
      return Parameters{{"triton", triton_release(version.text()).first}};
    },
    no_example,
    [](const Value& first) { return Value(triton_release(first.text()).last); }};

constexpr Setting kTorchSetting{
    kTorchVersion.name,
    "PyTorch",
    Search::releases,
    {},
    [] { return names_in(kTorchReleases, std::identity{}); },
    [](const Value& version) { return Parameters{{"torch", torch_release(version.text())}}; },
    [] { return Parameters{{"torch", kBaselineTorch}}; }};

bool Setting::is_given(const Parameters& parameters) const {
  return parameters.contains(name) ||
         std::ranges::any_of(figures, [&](auto figure) { return parameters.contains(figure); });
}

std::vector<const Setting*> settings_of(std::string_view recipe) {
  const std::span<const Parameter> own = own_parameters(recipe_row(recipe));
  std::vector<const Setting*> taken;
  std::ranges::copy_if(kSettings, std::back_inserter(taken), [&](const Setting* setting) {
    return std::ranges::count(own, setting->name, &Parameter::name) > 0;
  });
  return taken;
}

Parameters changed(Parameters parameters, const Parameters& changes) {
  for (const Setting* setting : kSettings) {
    if (setting->is_given(changes)) {
      std::erase_if(parameters, [&](const auto& entry) { return setting->is_given({entry}); });
    }
  }
  for (const auto& [name, value] : changes) {
    parameters[name] = value;
  }
  return parameters;
}

Parameters spelled_out(const Recipe& recipe) {
  Parameters parameters = recipe.parameters();
  for (const Setting* setting : kSettings) {
    if (const auto given = recipe.parameters().find(setting->name);
        given != recipe.parameters().end()) {
      parameters = changed(std::move(parameters), setting->spelled_out(given->second));
    }
  }
  return parameters;
}

}  // namespace samebits::detail
