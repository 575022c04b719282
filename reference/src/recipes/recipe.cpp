#include "samebits/recipe.hpp"

#include <algorithm>
#include <array>
#include <iterator>
#include <numeric>
#include <unordered_map>
#include <utility>

#include "recipes/flaggems_row.hpp"
#include "recipes/row.hpp"
#include "recipes/torch_layout.hpp"
#include "recipes/torch_release.hpp"
#include "recipes/upstream_names.hpp"
#include "samebits/detail/names.hpp"
#include "samebits/detail/setting.hpp"
#include "scalar/float_mode.hpp"

namespace samebits {
namespace {

constexpr std::array kCommonParameters = std::to_array<Parameter>({
    {"seed", "the seed, signed or unsigned", Kind::word},
    {"offset", "where the stream starts", Kind::word, "0"},
    {"count", "the number of elements", Kind::integer, "", 0, kMaxCount},
    {"shape", "the extents, such as 1,4,64,64, in place of count", Kind::dims},
    {"dtype", "the element type", Kind::text},
});

/// Stands in for std::views::join, which Apple's standard library lacks.
template <typename T>
std::vector<T> concatenated(std::initializer_list<std::span<const T>> groups) {
  std::vector<T> all;
  all.reserve(std::transform_reduce(groups.begin(), groups.end(), std::size_t{0}, std::plus{},
                                    std::ranges::size));
  for (const std::span<const T> group : groups) {
    std::ranges::copy(group, std::back_inserter(all));
  }
  return all;
}

bool lists(const RecipeRow& row, const Parameter& parameter) {
  return std::ranges::count(row.parameters, parameter.name, &Parameter::name) > 0;
}

/// A row and what it takes, worked out once, since that is much of the cost of a small call.
struct Signature {
  explicit Signature(const RecipeRow& listed)
      : row(listed), known(concatenated<Parameter>({kCommonParameters, row.parameters})) {
    if (row.traits.system == System::torch && !lists(row, kTorchVersion)) {
      known.push_back(kTorchVersion);
    }
    if (row.traits.system == System::flaggems && !lists(row, kFlagGemsVersion)) {
      known.push_back(kFlagGemsVersion);
    }
    for (const Parameter& parameter : known) {
      if (!parameter.default_value.empty()) {
        defaults.emplace_back(parameter.name, parameter.read(parameter.default_value));
      }
    }
  }

  RecipeRow row;
  std::vector<Parameter> known;
  Arguments::Values defaults;
};

const std::vector<RecipeRow>& all_rows() {
  static const std::vector<RecipeRow> kAll = concatenated(
      {triton_rows(), flaggems_rows(), flaggems_operator_rows(), torch_rows(), torch_random_rows(),
       torch_dropout_rows(), torch_operator_rows(), torch_trunc_normal_rows(), torch_count_rows(),
       torch_categorical_rows(), torch_attention_rows(), torch_compile_rows(),
       torch_stateless_rows(), curand_rows()});
  return kAll;
}

const Signature& signature_of(std::string_view name) {
  static const auto kSignatures = [] {
    std::unordered_map<std::string_view, Signature> signatures;
    for (const RecipeRow& row : all_rows()) {
      signatures.emplace(row.name, row);
    }
    return signatures;
  }();
  const auto found = kSignatures.find(name);
  if (found == kSignatures.end()) {
    throw std::invalid_argument("unknown recipe " + in_quotes(name) + "; " +
                                advice_on_unknown(name));
  }
  return found->second;
}

Arguments::Values read_parameters(const Signature& signature, const Parameters& given) {
  Arguments::Values values;
  values.reserve(given.size() + signature.defaults.size());
  for (const auto& [name, value] : given) {
    const auto parameter = std::ranges::find(signature.known, name, &Parameter::name);
    if (parameter == signature.known.end()) {
      throw detail::ParameterError(std::string(signature.row.name) + " has no parameter " +
                                   detail::spelled(in_quotes(name)) + "; it takes " +
                                   detail::spelled(joined(signature.known, &Parameter::name)));
    }
    values.emplace_back(parameter->name, parameter->read(value));
  }
  for (const auto& each : signature.defaults) {
    if (std::ranges::count(values, each.first, &Arguments::Values::value_type::first) == 0) {
      values.push_back(each);
    }
  }
  return values;
}

Dims shape_of(const Arguments& arguments) {
  if (!arguments.has("shape")) {
    return {arguments.integer("count")};
  }
  const Dims& shape = arguments.dims("shape");
  const std::int64_t count = element_count(shape);
  if (count > kMaxCount) {
    arguments.reject("shape", "of at most 2^58 elements");
  }
  if (arguments.has("count") && arguments.integer("count") != count) {
    arguments.reject("count", "the product of the shape, " + std::to_string(count));
  }
  return shape;
}

DType chosen_dtype(const RecipeRow& row, const Arguments& arguments) {
  if (!arguments.has("dtype")) {
    return row.dtypes.front();
  }
  const auto name = [](DType dtype) { return name_of(dtype); };
  const auto found = std::ranges::find(row.dtypes, arguments.text("dtype"), name);
  if (found == row.dtypes.end()) {
    arguments.reject("dtype", joined(row.dtypes, name, " or ") + " for " + std::string(row.name));
  }
  return *found;
}

Dims stream_steps(const Arguments& arguments) {
  Dims steps(arguments.shape.size());
  std::int64_t step = 1;
  for (const std::size_t dim : memory_order(arguments)) {
    steps[dim] = step;
    step *= std::max<std::int64_t>(arguments.shape[dim], 1);
  }
  return steps;
}

std::vector<ParameterInfo> described(std::span<const Parameter> parameters) {
  std::vector<ParameterInfo> infos;
  for (const Parameter& each : parameters) {
    infos.push_back({each.name, each.help, each.limits(), each.default_value, each.example,
                     each.choices, each.example_in_bool, each.kind == Kind::text});
  }
  return infos;
}

RecipeInfo described(const RecipeRow& row) {
  std::vector<InputInfo> inputs;
  for (const auto& [element, examples, columns] : row.inputs) {
    inputs.push_back({element.name, element.help, element.limits(), examples, columns});
  }
  return {row.name,
          row.summary,
          described(own_parameters(row)),
          {row.dtypes.begin(), row.dtypes.end()},
          std::move(inputs),
          row.traits};
}

void check_count(const RecipeRow& row, const Arguments& arguments) {
  const std::int64_t most = row.traits.max_count(arguments.dtype);
  if (std::cmp_greater(arguments.count, most)) {
    reject("count",
           "at most " + std::to_string(most) + " for " + std::string(row.name) + " in " +
               std::string(name_of(arguments.dtype)),
           arguments.count);
  }
}

Planned planned_by(const RecipeRow& row, const Arguments& arguments) {
  const auto plan = [&](const Arguments& given) {
    Planned planned = row.plan(given);
    if (Dims& steps = detail::tensor_of(planned.plan).steps; steps.empty()) {
      steps = stream_steps(given);
    }
    return planned;
  };
  if (arguments.has(kTorchVersion.name)) {
    detail::torch_release(arguments.text(kTorchVersion.name));
    return plan(arguments);
  }
  const bool takes_torch = row.traits.system == System::torch || lists(row, kTorchVersion);
  return takes_torch ? plan_in_any_release(arguments, plan) : plan(arguments);
}

}  // namespace

std::span<const Parameter> own_parameters(const RecipeRow& row) {
  return std::span(signature_of(row.name).known).subspan(kCommonParameters.size());
}

const RecipeRow& recipe_row(std::string_view name) { return signature_of(name).row; }

Arguments arguments_for(const RecipeRow& row, const Parameters& parameters) {
  Arguments arguments;
  arguments.values = read_parameters(signature_of(row.name), parameters);
  arguments.shape = shape_of(arguments);
  arguments.count = element_count(arguments.shape);
  arguments.dtype = chosen_dtype(row, arguments);
  check_count(row, arguments);
  if (row.traits.launch == Launch::gpu) {
    chosen_gpu(arguments);  // A misspelt one is refused, even where none matters.
  }
  is_flaggems_from(arguments, "0.0");  // So is a release that is not known.
  return arguments;
}

Recipe::Recipe(std::string_view name, const Parameters& parameters) {
  const DefaultFloatMode mode;
  const RecipeRow& row = recipe_row(name);
  Arguments arguments = arguments_for(row, parameters);
  Planned planned = planned_by(row, arguments);
  *this = detail::from_state({row, std::move(arguments), std::move(planned)});
}

std::string_view Recipe::name() const { return state_->row.name; }
const Dims& Recipe::shape() const { return state_->arguments.shape; }
std::int64_t Recipe::count() const { return static_cast<std::int64_t>(state_->arguments.count); }
const Distribution& Recipe::distribution() const { return state_->planned.distribution; }
const RecipeTraits& Recipe::traits() const { return state_->row.traits; }

const Parameters& Recipe::parameters() const {
  return state_->parameters.get([&] { return state_->arguments.parameters(); });
}

std::optional<std::uint64_t> Recipe::next_offset() const {
  if (state_->planned.next_offset_needs_gpu) {
    ask_for_gpu("where PyTorch leaves its generator after a tensor this large");
  }
  if (const std::string& releases = state_->planned.next_offset_changed_in; !releases.empty()) {
    ask_for_release("where PyTorch leaves its generator after this call", releases);
  }
  const Planned& planned = state_->planned;
  return planned.next_offset_of != nullptr ? planned.next_offset_of(planned.plan)
                                           : planned.next_offset;
}

std::uint64_t detail::next_offset_or(const Recipe& recipe, std::uint64_t otherwise) {
  try {
    return recipe.next_offset().value_or(otherwise);
  } catch (const SettingNeeded&) {
    return otherwise;
  }
}

DType Recipe::dtype() const {
  const detail::Tensor& tensor = detail::tensor_of(*this);
  return tensor.parts == 1 ? tensor.dtype : state_->arguments.dtype;
}

const detail::RecipeState& detail::state_of(const Recipe& recipe) { return *recipe.state_; }

Recipe detail::from_state(RecipeState state) {
  Recipe recipe;
  recipe.state_ = std::make_shared<const RecipeState>(std::move(state));
  return recipe;
}

const detail::Plan& detail::plan_of(const Recipe& recipe) { return state_of(recipe).planned.plan; }

Recipe detail::with_plan(const Recipe& recipe, Plan plan) {
  RecipeState state = state_of(recipe);
  state.planned.plan = std::move(plan);
  return from_state(std::move(state));
}

detail::Tensor& detail::tensor_of(Plan& plan) {
  return std::visit([](Tensor& tensor) -> Tensor& { return tensor; }, plan);
}

const detail::Tensor& detail::tensor_of(const Recipe& recipe) {
  return *std::visit([](const auto& plan) -> const Tensor* { return &plan; }, plan_of(recipe));
}

bool detail::uses_philox4x64(const BlockPlan& plan) {
  return plan.transform.visit(
      []<typename Chosen>(const Chosen&) { return sizeof(typename Chosen::Word) == 8; });
}

std::vector<RecipeInfo> recipes() {
  std::vector<RecipeInfo> infos;
  for (const RecipeRow& row : all_rows()) {
    infos.push_back(described(row));
  }
  return infos;
}

RecipeInfo recipe_info(std::string_view name) { return described(recipe_row(name)); }

bool takes(const RecipeInfo& info, std::string_view parameter) {
  return std::ranges::count(info.parameters, parameter, &ParameterInfo::name) > 0;
}

std::vector<ParameterInfo> common_parameters() { return described(kCommonParameters); }

}  // namespace samebits
