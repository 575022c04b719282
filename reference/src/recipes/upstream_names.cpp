#include "recipes/upstream_names.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "samebits/detail/names.hpp"
#include "samebits/recipe.hpp"

namespace samebits {
namespace {

struct Synonym {
  std::string_view upstream;
  std::string_view ours;
  /// What a call has by default, and the recipe has not.
  std::string_view defaults{};
};

constexpr std::string_view kCurandDefaults = "; cuRAND's default generator is xorwow";
constexpr std::string_view kCupyDefaults = "; CuPy has the generator xorwow and the dtype float64";

constexpr std::array kModules = std::to_array<Synonym>({
    {"tl.", "triton."},
    {"triton.", "triton."},
    {"flag_gems.", "flaggems."},
    {"flaggems.", "flaggems."},
    {"curand_", "curand.device.", kCurandDefaults},
    {"curand", "curand.", kCurandDefaults},
    {"cupy.", "curand.", kCupyDefaults},
    {"cp.", "curand.", kCupyDefaults},
    {"", "torch."},
});

constexpr std::array kFunctions = std::to_array<Synonym>({
    {"randn", "normal"},
    {"rand", "uniform"},
    {"standard_gamma", "gamma"},
    {"sample_dirichlet", "dirichlet"},
    {"scaled_dot_product_attention", "attention"},
    {"Generate", "bits"},
    {"GenerateUniform", "uniform"},
    {"GenerateNormal", "normal"},
    {"GenerateLogNormal", "log_normal"},
    {"GeneratePoisson", "poisson"},
});

/// Without its modules, and what marks it as private, in place or shaped like another tensor.
std::string_view bare_function(std::string_view call) {
  call.remove_prefix(call.rfind('.') + 1);
  call.remove_prefix(call.starts_with('_') ? 1 : 0);
  for (const std::string_view suffix : {"_", "_like"}) {
    call.remove_suffix(call.ends_with(suffix) ? suffix.size() : 0);
  }
  return call;
}

}  // namespace

std::string advice_on_unknown(std::string_view name) {
  const Synonym& module = *std::ranges::find_if(
      kModules, [&](const Synonym& each) { return name.starts_with(each.upstream); });
  const std::string_view function = bare_function(name.substr(module.upstream.size()));
  const auto* const synonym = std::ranges::find(kFunctions, function, &Synonym::upstream);
  std::vector<RecipeInfo> choices = recipes();
  for (const std::string_view word : {function, synonym == kFunctions.end() ? "" : synonym->ours}) {
    const std::string meant = std::string(module.ours).append(word);
    if (const auto row = std::ranges::find(choices, meant, &RecipeInfo::name);
        row != choices.end()) {
      return "try " + meant + ", which is " + std::string(row->summary).append(module.defaults);
    }
  }
  if (!module.upstream.empty() || name.starts_with(module.ours)) {
    std::erase_if(choices,
                  [&](const RecipeInfo& row) { return !row.name.starts_with(module.ours); });
  }
  return "choose from " + joined(choices, &RecipeInfo::name);
}

}  // namespace samebits
