// audit.RECIPE.* and audit.PRIMITIVE.*: the live audit of a backend's recipes and transforms.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <tuple>

#include "cases/catalogue.hpp"
#include "cases/primitive_case.hpp"
#include "cases/recipe_case.hpp"
#include "samebits/conformance/transform_audit.hpp"
#include "samebits/detail/inputs.hpp"
#include "samebits/detail/plan.hpp"

namespace samebits::conformance {
namespace {

constexpr std::int64_t kQuickSample = std::int64_t{1} << 15;

/// How far a caller must move the offset of a recipe that has no generator.
std::uint64_t offsets_used(const Recipe& recipe) {
  if (recipe.next_offset()) {
    return 0;
  }
  if (const auto* const plan = std::get_if<detail::StatePlan>(&detail::plan_of(recipe))) {
    // The device API's counts a thread's words, of which a Poisson count may take many.
    return plan->spent.empty() ? 256 : 4 * (recipe.count() + plan->threads);
  }
  const detail::Layout& layout = detail::block_plan_of(recipe).pieces.front().layout;
  const std::uint64_t values_per_offset = layout.lanes == 1 ? layout.outputs : 1;
  return (recipe.count() + values_per_offset - 1) / values_per_offset;
}

/// The one value that every element of an input has, by the input's name.
using Constants = std::map<std::string, double>;

/// Enough matrices of 64 by 128 for `count` values. Their number is a power of two, since cuDNN
/// compiles a kernel for each shape.
Dims matrices_holding(std::int64_t count) {
  const auto heads = std::bit_ceil(static_cast<std::uint64_t>(count + 8191) / 8192);
  return {1, static_cast<std::int64_t>(heads), 64, 128};
}

/// A configuration is a block size.
Sampler sampler_of(const Recipe& model, const Constants& constants, Backend& backend) {
  Inputs inputs;
  for (const auto& [name, value] : constants) {
    inputs.emplace(name, ConstView(&value, Dims{}));
  }
  return [&model, &backend, inputs](Output& out, Generator& generator, std::string_view block) {
    Parameters parameters = model.parameters();
    parameters.erase("count");
    parameters["shape"] =
        model.traits().of_matrices ? matrices_holding(out.view().count()) : out.view().shape();
    parameters["seed"] = generator.seed();
    parameters["offset"] = generator.offset();
    if (!block.empty()) {
      parameters["block"] = block;
    }
    const Recipe recipe = on_gpu(detail::with_inputs({model.name(), parameters}, inputs), backend);
    backend.answer(RecipeRequest{recipe}, out);
    generator.set_state({generator.seed(), recipe.next_offset().value_or(generator.offset())});
    generator.reserve(offsets_used(recipe));
  };
}

struct AuditVariant {
  /// What follows the recipe's name in the id.
  std::string suffix;
  Parameters parameters{};
  Level level = Level::quick;
  std::int64_t sample_size = kQuickSample;
  SamplerTraits traits{};
  /// They are the distribution's parameters too.
  Constants inputs{};
};

AuditVariant in_full(std::string suffix, Parameters parameters, SamplerTraits traits = {}) {
  return {std::move(suffix), std::move(parameters), Level::full, LiveAuditOptions{}.sample_size,
          std::move(traits)};
}

/// The cases that reach a fault or a generator of one recipe that its plain cases do not.
std::vector<std::pair<std::string_view, AuditVariant>> known_faults() {
  AuditVariant old_triton{".triton-1.1.1", {{"triton", "1.1.1"}, {"offset-bits", 32}}};
  old_triton.traits.largest_offset = INT32_MAX;
  return {{"triton.rand", old_triton},
          {"flaggems.cauchy", {".block-1", {{"block", 1}}}},
          {"flaggems.randint", {".range-2p40", {{"high", std::int64_t{1} << 40}}}},
          {"curand.uniform", {".xorwow", {{"generator", "xorwow"}}}},
          {"torch.attention_flash", {".p-0.1", {{"p", 0.1}}, Level::full, 1 << 23}},
          {"torch.randint", {".range-2e8", {{"high", 200'000'000}}, Level::quick, 1 << 18}},
          {"torch.randint", in_full(".range-3e9", {{"high", 3'000'000'000}})}};
}

std::vector<AuditVariant> audit_variants(const RecipeInfo& info) {
  SamplerTraits traits;
  if (info.traits.launch == Launch::autotuned_block) {
    traits.configurations = {"1024", "256"};
  }
  std::vector<AuditVariant> variants{{.suffix = "", .traits = traits}};
  // Triton's other dtypes are the same words, or those of other releases.
  const std::size_t dtypes = info.traits.system == System::triton ? 1 : info.dtypes.size();
  for (const DType dtype : std::span(info.dtypes).first(dtypes)) {
    variants.push_back(in_full(fmt::format(".{}", name_of(dtype)), {{"dtype", dtype}}, traits));
  }
  return variants;
}

/// Bonferroni, over more cases than any level has, so that no filter or level changes a verdict.
LiveAuditOptions options_for(bool includes_upper_bound, std::int64_t sample_size) {
  constexpr double kMostCases = 512;
  return {.false_alarms = LiveAuditOptions{}.false_alarms / kMostCases,
          .closed = includes_upper_bound,
          .sample_size = sample_size};
}

Case sampler_case(const RecipeInfo& info, AuditVariant variant) {
  const std::string id = fmt::format("audit.{}{}", info.name, variant.suffix);
  if (info.traits.system == System::triton) {
    variant.parameters.try_emplace("offset-bits", 64);
  }
  if (info.traits.launch == Launch::gpu) {  // So small a GPU is outgrown by a quick audit's calls.
    variant.parameters.insert({{"sm-count", 1}, {"threads-per-sm", 256}});
  }
  const Recipe recipe = recipe_for_case(info, variant.parameters);
  variant.traits.dtypes = {recipe.dtype()};
  variant.traits.uses_philox = true;
  Distribution law = recipe.distribution();
  law.parameters.insert(variant.inputs.begin(), variant.inputs.end());
  Case result = recipe_case(id, Layer::distribution, recipe, [=](const Trial& trial) {
    return audit_sampler(sampler_of(recipe, variant.inputs, trial.backend), law, variant.traits,
                         options_for(recipe.traits().includes_upper_bound, variant.sample_size))
        .outcome();
  });
  result.level = variant.level;
  result.cost = 1e6 + 40 * static_cast<double>(variant.sample_size);
  return result;
}

struct TransformRow {
  /// Primitives of one word each. The transform is their product.
  std::vector<std::string> factors;
  std::string_view distribution;
  DType word = DType::uint32;
  bool includes_upper_bound = false;
};

WordTransform product_of(const TransformRow& row, Backend& backend) {
  const auto apply = [&](std::span<const ConstView> words, Output& out) {
    const std::span values(static_cast<float*>(out.view().data()), out.view().count());
    std::ranges::fill(values, 1.0F);
    for (std::size_t k = 0; k < words.size(); ++k) {
      Output factor(DType::float32, out.view().shape());
      backend.answer(PrimitiveRequest{row.factors[k], {words[k]}}, {&factor, 1});
      const std::span factors(static_cast<const float*>(factor.view().data()), values.size());
      std::ranges::transform(values, factors, values.begin(), std::multiplies{});
    }
  };
  return {apply, DType::float32, row.word, row.factors.size()};
}

Case transform_case(const TransformRow& row) {
  Case result = primitive_case("audit", primitive_named(row.factors.front(), row.word), "", {});
  result.run = [row](const Trial& trial) {
    return audit_transform(product_of(row, trial.backend), {row.distribution, {}},
                           options_for(row.includes_upper_bound, kQuickSample))
        .outcome();
  };
  result.cost = 1e6;
  result.primitive = {};  // No other case builds on an audit.
  return result;
}

}  // namespace

void add_audit_cases(std::vector<Case>& cases) {
  for (const RecipeInfo& info : recipes()) {
    for (const AuditVariant& variant :
         info.traits.audited ? audit_variants(info) : std::vector<AuditVariant>{}) {
      cases.push_back(sampler_case(info, variant));
    }
  }
  for (const auto& [recipe, variant] : known_faults()) {
    cases.push_back(sampler_case(recipe_info(recipe), variant));
  }
  for (const auto& [recipe, rate, sample_size] :
       std::to_array<std::tuple<std::string_view, double, int>>(
           {{"torch.poisson", 5, kQuickSample},
            {"torch.poisson", 50, kQuickSample},
            {"torch.poisson", 500, kQuickSample},
            {"flaggems.poisson", 4, kQuickSample},
            {"flaggems.poisson", 30, 1 << 19}})) {
    cases.push_back(sampler_case(recipe_info(recipe), {.suffix = fmt::format(".rate-{}", rate),
                                                       .sample_size = sample_size,
                                                       .inputs = {{"rate", rate}}}));
  }
  const std::array transforms = std::to_array<TransformRow>({
      {{"uniform.triton"}, "uniform"},
      {{"uniform.triton64"}, "uniform", DType::uint64},
      {{"uniform.triton_1_1"}, "uniform"},
      {{"uniform.triton_1_1_1"}, "uniform"},
      {{"uniform.curand"}, "uniform", DType::uint32, true},
      {{"box_muller.radius", "box_muller.cos"}, "normal"},
      {{"cauchy"}, "cauchy"},
  });
  std::ranges::transform(transforms, std::back_inserter(cases), transform_case);
}

}  // namespace samebits::conformance
