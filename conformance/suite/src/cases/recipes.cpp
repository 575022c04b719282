// bitwise.RECIPE.*: a backend against the scalar reference, where kernels tend to go wrong.
// The cases follow from each recipe's row, so a new recipe gets them with no line here.

#include <fmt/format.h>

#include <algorithm>

#include "cases/catalogue.hpp"
#include "cases/recipe_case.hpp"
#include "compare.hpp"
#include "diagnosis/recipe.hpp"
#include "diagnosis/releases.hpp"
#include "samebits/detail/inputs.hpp"
#include "samebits/detail/plan.hpp"
#include "samebits/detail/torch_release.hpp"
#include "samebits/detail/triton_release.hpp"

namespace samebits::conformance {
namespace {

constexpr std::int64_t k2To32 = std::int64_t{1} << 32;
constexpr std::uint64_t kWideSeed = 0xDEADBEEF0BADCAFE;
/// The Triton backend compiles this seed into its kernel, as a user's `tl.rand(271828, i)` does.
constexpr int kLiteralSeed = 271828;

reports::Outcome check(const RecipeRequest& request, const Dims& shape, const Dims& strides,
                       const Trial& trial) {
  Output actual(request.recipe.dtype(), shape, strides);
  trial.backend.answer(request, actual);
  const Output expected(request.recipe.dtype(), shape);
  fill_from(expected.view(), request.recipe, request.start, {trial.threads, Target::scalar});
  const auto* first = std::get_if<std::int64_t>(&request.start);
  BitComparison comparison;
  comparison.add(expected.view(), actual, first != nullptr ? *first : 0, {},
                 bound_for(request.recipe, request.start, trial.threads));
  return diagnosed(comparison.outcome(trial.require), request, shape, data_of(actual.packed()),
                   trial);
}

/// One value more than the GPU's threads take from their first blocks.
Recipe past_thread_limit(const RecipeInfo& info, const Gpu& gpu) {
  return recipe_for_case(
      info,
      {{"sm-count", gpu.sm_count},
       {"threads-per-sm", gpu.threads_per_sm},
       {"count", std::int64_t{4} * gpu.sm_count * gpu.threads_per_sm / columns_read(info) + 1}});
}

class RecipeCases {
 public:
  RecipeCases(const RecipeInfo& info, std::vector<Case>& cases) : info_(info), cases_(cases) {}

  void add_all() {
    add_counts();
    add_seeds_and_offsets();
    add_parts();
    add_choices();
    if (info_.traits.system == System::triton) {
      add_triton();
    } else {
      add_dtypes();
    }
    if (info_.traits.launch == Launch::block || info_.traits.launch == Launch::autotuned_block) {
      add_blocks();
    }
    if (info_.traits.launch == Launch::gpu) {
      add_gpus();
    }
    if (takes(info_, detail::kTorchSetting.name)) {
      add_releases();
    }
    if (takes(info_, "strides")) {
      add("channels-last", {{"shape", Dims{3, 5, 23, 29}}, {"strides", Dims{3335, 1, 145, 5}}});
    }
  }

 private:
  /// A box of `shape` with these `strides` in memory, from `start` in the tensor.
  void add(std::string_view name, const RecipeRequest& request, const Dims& shape,
           const Dims& strides) {
    const auto run = [=](const Trial& trial) {
      return check({as_run_by(request.recipe, trial.backend), request.start}, shape, strides,
                   trial);
    };
    cases_.push_back(recipe_case(fmt::format("bitwise.{}.{}", info_.name, name), Layer::recipe,
                                 request.recipe, run));
    cases_.back().cost += 20 * static_cast<double>(element_count(shape));
  }

  void add(std::string_view name, const Parameters& parameters) {
    const Recipe recipe = recipe_for_case(info_, parameters);
    add(name, {recipe}, {recipe.count()}, {1});
  }

  /// On both sides of a block, a vector batch and the default tile.
  void add_counts() {
    for (const int count : {0, 1, 5, 1023, 1025, 4095, 4096, 4097}) {
      add(fmt::format("n{}", count), {{"count", count}});
    }
  }

  void add_seeds_and_offsets() {
    add("seed-negative", {{"seed", -5}});
    add("seed-2p32", {{"seed", k2To32}});
    add("seed-64-bits", {{"seed", kWideSeed}});
    add("offset-across-2p32", {{"offset", k2To32 - 4}});
    if (info_.traits.system != System::triton) {
      // Where four outputs make one step of the counter, this is where its low word carries.
      add("offset-across-2p34", {{"offset", 4 * k2To32 - 4}});
    }
  }

  void add_parts() {
    // A slice of a whole plan costs all of its tensor.
    const std::int64_t most = detail::has_whole_plan(recipe_for_case(info_, {}))
                                  ? 50'000
                                  : info_.traits.max_count(info_.dtypes.front());
    const Recipe flat = recipe_for_case(info_, {{"count", std::min(4 * k2To32, most)}});
    add("slice.short", {flat, 4093}, {7}, {1});
    if (flat.count() > k2To32) {
      add("slice.across-2p32", {flat, k2To32 - 5001}, {10001}, {1});
    } else {
      add("slice.last", {flat, flat.count() - 10001}, {10001}, {1});
    }
    add("slice.strided", {flat, 3}, {2000}, {-3});
    const Recipe shaped = recipe_for_case(info_, {{"shape", Dims{6, 50, 70}}});
    add("shard", {shaped, Dims{1, 7, 3}}, {4, 30, 61}, row_major_strides({4, 30, 61}));
    add("shard.transposed", {shaped, Dims{2, 0, 0}}, {3, 50, 70}, {1, 3, 160});
  }

  void add_choices() {
    for (const ParameterInfo& parameter : info_.parameters) {
      for (const std::string_view choice : parameter.choices) {
        add(fmt::format("{}-{}", parameter.name, choice),
            {{std::string(parameter.name), choice}, {"shape", Dims{30, 41, 6}}});
      }
    }
  }

  /// Each stream that another release of PyTorch draws for an ordinary call.
  void add_releases() {
    const Recipe ordinary = recipe_for_case(info_, {});
    const auto make = [&](const Parameters& release) -> std::optional<Recipe> {
      try {
        return detail::with_parameters(ordinary, detail::changed(ordinary.parameters(), release));
      } catch (const std::invalid_argument&) {
        return std::nullopt;
      }
    };
    for (const auto& [recipe, releases] :
         streams_by_release<Recipe>(detail::kTorchSetting, make, detail::same_values)) {
      if (!detail::same_values(recipe, ordinary)) {
        add(fmt::format("torch-{}", detail::kTorchReleases.at(*releases.begin())),
            recipe.parameters());
      }
    }
  }

  void add_dtypes() {
    for (std::size_t i = 1; i < info_.dtypes.size(); ++i) {
      const DType dtype = info_.dtypes[i];
      const std::int64_t count = std::min(kOrdinaryCount, info_.traits.max_count(dtype));
      add(name_of(dtype), {{"dtype", dtype}, {"seed", kWideSeed}, {"count", count}});
    }
  }

  void add_triton() {
    for (const int rounds : {0, 1, 7, 13}) {
      add(fmt::format("rounds-{}", rounds), {{"rounds", rounds}});
    }
    add("offset-negative", {{"offset", -100}});
    add("seed-literal", {{"seed", kLiteralSeed}});
    for (const detail::TritonRelease& release : detail::triton_releases()) {
      const std::string name = fmt::format("triton-{}", release.first);
      const std::uint64_t seed = release.wide_seed ? kWideSeed : detail::low_half(kWideSeed);
      Parameters parameters{{"triton", release.first}, {"seed", seed}, {"offset", 1000}};
      add(name, parameters);
      if (release.wide_offsets != detail::WideOffsets::refused) {
        parameters["offset-bits"] = 64;
        parameters["offset"] = k2To32 - 1000;
        add(name + ".offset64-across-2p32", parameters);
        parameters["offset"] = -1000;
        add(name + ".offset64-negative", parameters);
      }
    }
  }

  void add_blocks() {
    for (const int block : {1, 2, 32, 128, 256, 512, 2048, 4096}) {
      add(fmt::format("block-{}", block), {{"block", block}, {"count", 8 * block + 1001}});
    }
  }

  void add_gpus() {
    const Gpu t4 = gpu_named("t4");
    add("past-thread-limit", past_thread_limit(info_, t4).parameters());
    cases_.back().run = [info = info_, t4](const Trial& trial) {
      const Recipe recipe = past_thread_limit(info, trial.backend.traits().gpu.value_or(t4));
      return check({as_run_by(recipe, trial.backend)}, {recipe.count()}, {1}, trial);
    };
  }

  const RecipeInfo& info_;
  std::vector<Case>& cases_;
};

}  // namespace

void add_recipe_cases(std::vector<Case>& cases) {
  for (const RecipeInfo& info : recipes()) {
    RecipeCases(info, cases).add_all();
  }
}

}  // namespace samebits::conformance
