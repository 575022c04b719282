// Recipes, filling arrays with them, and the lists of recipes and GPUs.

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <cstdint>
#include <memory>

#include "arrays.hpp"
#include "gil.hpp"
#include "module.hpp"
#include "parameters.hpp"
#include "samebits/attention.hpp"
#include "samebits/detail/gpu_size.hpp"
#include "samebits/detail/inputs.hpp"
#include "samebits/detail/plan.hpp"
#include "samebits/detail/region.hpp"
#include "samebits/detail/setting.hpp"
#include "samebits/detail/torch_release.hpp"
#include "samebits/fill.hpp"
#include "samebits/generator.hpp"
#include "samebits/gpu.hpp"

namespace samebits::python {
namespace {

using namespace nb::literals;

void fill_whole(const Recipe& recipe, nb::handle array, unsigned threads) {
  const Borrowed<View> out = writable(array, "out");
  const WithoutGil unlocked;
  fill(out.view, recipe, {.threads = threads});
}

/// `data` is packed, and has the recipe's dtype and shape.
void fill_packed(const Recipe& recipe, void* data, unsigned threads) {
  constexpr std::int64_t kFewValues = 1024;  // They take less time than a change of threads.
  std::optional<WithoutGil> unlocked;
  if (recipe.count() > kFewValues || !detail::has_block_plan(recipe)) {
    unlocked.emplace();
  }
  const Execution execution{.threads = threads};
  if (!detail::fill_if_plain({data, recipe.dtype(), recipe.count()}, recipe, 0, execution)) {
    fill(View(data, recipe.dtype(), recipe.shape()), recipe, execution);
  }
}

nb::object generated(const Recipe& recipe, unsigned threads) {
  const Borrowed<void*> fresh = empty_array(recipe.shape(), recipe.dtype());
  fill_packed(recipe, fresh.view, threads);
  return fresh.owner;
}

nb::object filled_if_whole(const Recipe& recipe, const Borrowed<View>& out, unsigned threads) {
  if (out.view.dtype() != recipe.dtype() || out.view.shape() != recipe.shape()) {
    return nb::none();
  }
  fill_packed(recipe, out.view.data(), threads);
  return out.owner;
}

/// The filled `array`, or a new one for None. None if it is not plainly that of the whole tensor.
nb::object fill_if_plain(const Recipe& recipe, nb::handle array, unsigned threads) {
  if (array.is_none()) {
    return generated(recipe, threads);
  }
  const std::optional<Borrowed<View>> out = plainly_writable(array);
  return out ? filled_if_whole(recipe, *out, threads) : nb::none();
}

/// As fill_if_plain(), by name. The array gives the dtype and the shape that the keywords do not.
template <typename Plan>
nb::object plan_and_fill(std::string_view name, const nb::dict& keywords, nb::handle array,
                         unsigned threads, Plan plan) {
  if (array.is_none()) {
    return generated(plan(parameters_from(keywords)), threads);
  }
  const std::optional<Borrowed<View>> out = plainly_writable(array);
  if (!out) {
    return nb::none();
  }
  return filled_if_whole(plan(detail::parameters_for(out->view, name, parameters_from(keywords))),
                         *out, threads);
}

nb::object generate_if_plain(std::string_view name, const nb::dict& keywords, nb::handle array,
                             unsigned threads) {
  return plan_and_fill(name, keywords, array, threads,
                       [&](const Parameters& parameters) { return Recipe(name, parameters); });
}

/// The generator moves on only if there is a result.
nb::object draw_if_plain(Generator& generator, std::string_view name, const nb::dict& keywords,
                         nb::handle array) {
  const Generator::State before = generator.state();
  try {
    nb::object drawn = plan_and_fill(name, keywords, array, 0, [&](Parameters parameters) {
      return generator.next(name, std::move(parameters));
    });
    if (drawn.is_none()) {
      generator.set_state(before);
    }
    return drawn;
  } catch (...) {
    generator.set_state(before);
    throw;
  }
}

void fill_range(const Recipe& recipe, nb::handle array, std::int64_t first, unsigned threads) {
  const Borrowed<View> out = writable(array, "out");
  const WithoutGil unlocked;
  fill_slice(out.view, recipe, first, {.threads = threads});
}

void fill_box(const Recipe& recipe, nb::handle array, const Dims& origin, unsigned threads) {
  const Borrowed<View> out = writable(array, "out");
  const WithoutGil unlocked;
  fill_shard(out.view, recipe, origin, {.threads = threads});
}

Recipe holding(const Recipe& recipe, const nb::dict& arrays) {
  const auto inputs = std::make_shared<const BorrowedInputs>(arrays);
  return samebits::detail::with_inputs(recipe, inputs->views, inputs);
}

nb::list input_rows(std::string_view recipe) {
  nb::list rows;
  for (const InputInfo& each : recipe_info(recipe).inputs) {
    rows.append(nb::make_tuple(each.name, each.help, each.limits));
  }
  return rows;
}

std::string_view order_of(std::string_view recipe) {
  switch (Order{recipe_info(recipe).traits.order}) {
    case Order::of_input:
      return "input";
    case Order::of_both:
      return "both";
    case Order::of_output:
      break;
  }
  return "output";
}

/// Whether a recipe reads a parameter of this name as text, even where it looks like a number.
bool is_text(std::string_view name) {
  return std::ranges::any_of(recipes(), [name](const RecipeInfo& recipe) {
    const auto found = std::ranges::find(recipe.parameters, name, &ParameterInfo::name);
    return found != recipe.parameters.end() && found->is_text;
  });
}

nb::list recipe_rows() {
  nb::list rows;
  for (const RecipeInfo& recipe : recipes()) {
    nb::list parameters;
    for (const auto& group : {common_parameters(), recipe.parameters}) {
      for (const ParameterInfo& each : group) {
        parameters.append(nb::make_tuple(each.name, each.help, each.limits, each.default_value));
      }
    }
    nb::list dtypes;
    for (const DType dtype : recipe.dtypes) {
      dtypes.append(name_of(dtype));
    }
    rows.append(nb::make_tuple(recipe.name, recipe.summary, parameters, dtypes));
  }
  return rows;
}

nb::tuple tuple_of(Gpu gpu) { return nb::make_tuple(gpu.sm_count, gpu.threads_per_sm); }

nb::dict gpu_rows() {
  nb::dict rows;
  for (const NamedGpu& each : gpus()) {
    rows[nb::cast(each.name)] = tuple_of(each.gpu);
  }
  return rows;
}

}  // namespace

void bind_recipes(nb::module_& module) {
  nb::class_<Recipe>(module, "Recipe")
      .def(
          "__init__",
          [](Recipe* self, std::string_view name, const nb::dict& keywords) {
            std::construct_at(self, name, parameters_from(keywords));
          },
          "name"_a, "keywords"_a)
      .def_prop_ro("name", &Recipe::name)
      .def_prop_ro("parameters", [](const Recipe& self) { return keywords_of(self.parameters()); })
      .def_prop_ro("dtype", [](const Recipe& self) { return name_of(self.dtype()); })
      .def_prop_ro("shape", [](const Recipe& self) { return nb::tuple(nb::cast(self.shape())); })
      .def_prop_ro("count", &Recipe::count)
      .def_prop_ro("next_offset", &Recipe::next_offset)
      .def_prop_ro("distribution",
                   [](const Recipe& self) {
                     const Distribution& law = self.distribution();
                     return nb::make_tuple(law.name, keywords_of(law.parameters));
                   })
      .def("spelled_out",
           [](const Recipe& self) { return keywords_of(samebits::detail::spelled_out(self)); })
      .def("with_inputs", holding, "inputs"_a)
      .def("fill", fill_whole, "out"_a, "threads"_a)
      .def("fill_if_plain", fill_if_plain, "out"_a.none(), "threads"_a)
      .def("fill_slice", fill_range, "out"_a, "first"_a, "threads"_a)
      .def("fill_shard", fill_box, "out"_a, "origin"_a, "threads"_a);

  module.def(
      "keywords_for",
      [](nb::handle out, std::string_view recipe, const nb::dict& keywords) {
        const std::optional<Borrowed<View>> plain = plainly_writable(out);
        return keywords_of(samebits::detail::parameters_for(
            plain ? plain->view : writable(out, "out").view, recipe, parameters_from(keywords)));
      },
      "out"_a, "recipe"_a, "keywords"_a);
  module.def("generate_if_plain", generate_if_plain, "recipe"_a, "keywords"_a, "out"_a.none(),
             "threads"_a);
  module.def("draw_if_plain", draw_if_plain, "generator"_a, "recipe"_a, "keywords"_a,
             "out"_a.none());
  module.def("recipes", recipe_rows);
  module.def("inputs_of", input_rows, "recipe"_a);
  module.def(
      "is_audited",
      [](std::string_view recipe) -> bool { return recipe_info(recipe).traits.audited; },
      "recipe"_a);
  module.def("order_of", order_of, "recipe"_a);
  module.def("is_text", is_text, "parameter"_a);
  module.def("torch_release", samebits::detail::torch_release, "version"_a);
  module.def("torch_is_too_new", samebits::detail::torch_is_too_new, "version"_a);
  module.attr("BASELINE_TORCH") = samebits::detail::kBaselineTorch;
  module.attr("NEWEST_TORCH") = samebits::detail::kTorchReleases.back();
  module.def(
      "attention_backend",
      [](const nb::dict& keywords) { return attention_backend(parameters_from(keywords)); },
      "keywords"_a);
  module.def(
      "attention_scale",
      [](std::string_view backend, double p, std::string_view dtype) {
        return attention_scale(backend, p, dtype_named(dtype));
      },
      "backend"_a, "p"_a, "dtype"_a);
  module.def("gpus", gpu_rows);
  module.def(
      "gpu_named", [](std::string_view name) { return tuple_of(gpu_named(name)); }, "name"_a);
  module.def(
      "gpu_capability", [](std::string_view name) { return detail::gpu_row(name).capability; },
      "name"_a);
}

}  // namespace samebits::python
