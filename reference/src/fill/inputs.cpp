#include "fill/inputs.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>
#include <stdexcept>
#include <string>
#include <type_traits>

#include "fill/shown.hpp"
#include "recipes/row.hpp"
#include "samebits/detail/inputs.hpp"
#include "samebits/detail/names.hpp"

namespace samebits {
namespace {

std::string title_of(const InputRow& input) {
  return "the input " + std::string(input.element.name);
}

/// The strides with which `view` is a tensor of `shape`, by NumPy's rules of broadcasting.
std::optional<Dims> broadcast_strides(const ConstView& view, const Dims& shape) {
  if (view.shape().size() > shape.size()) {
    return std::nullopt;
  }
  Dims strides(shape.size());
  const std::size_t added = shape.size() - view.shape().size();
  for (std::size_t dim = 0; dim < view.shape().size(); ++dim) {
    if (view.shape()[dim] == shape[added + dim]) {
      strides[added + dim] = view.strides()[dim];
    } else if (view.shape()[dim] != 1) {
      return std::nullopt;
    }
  }
  return strides;
}

ConstView as_tensor(const InputRow& input, const ConstView& view, const Dims& shape) {
  constexpr std::array kFloats{DType::float16, DType::bfloat16, DType::float32, DType::float64};
  if (std::ranges::count(kFloats, view.dtype()) == 0) {
    throw std::invalid_argument(title_of(input) +
                                " must be float16, bfloat16, float32 or float64, not " +
                                std::string(name_of(view.dtype())));
  }
  if (view.data() == nullptr && view.count() > 0) {
    throw std::invalid_argument(title_of(input) + " is a null pointer");
  }
  if (std::optional<Dims> strides = broadcast_strides(view, shape)) {
    return {view.data(), view.dtype(), shape, *std::move(strides)};
  }
  const bool either_is_flat = view.shape().size() == 1 || shape.size() == 1;
  if (either_is_flat && view.is_packed() && view.count() == element_count(shape)) {
    return {view.data(), view.dtype(), shape};
  }
  throw std::invalid_argument(title_of(input) + " has shape " + shown(view.shape()) +
                              ", which does not broadcast to the tensor's, " + shown(shape));
}

std::vector<detail::Axis> axes_of(const ConstView& view, const Dims& steps) {
  std::vector<detail::Axis> axes;
  for (std::size_t dim = 0; dim < steps.size(); ++dim) {
    if (view.shape()[dim] > 1 && view.strides()[dim] != 0) {
      axes.push_back({view.shape()[dim], steps[dim], view.strides()[dim]});
    }
  }
  if (!axes.empty()) {
    axes = detail::simplified(std::move(axes));
  }
  std::ranges::reverse(axes);
  return axes;
}

/// Where the element for value `index` is, counting from the view's first.
std::int64_t place_of(const detail::Input& input, std::uint64_t index) {
  std::int64_t place = 0;
  for (const detail::Axis& axis : input.axes) {
    place += static_cast<std::int64_t>(index) / axis.step % axis.extent * axis.stride;
  }
  return place;
}

template <typename Visit>
auto visit_float_type(DType dtype, Visit visit) {
  switch (dtype) {
    case DType::float16:
      return visit(Float16{});
    case DType::bfloat16:
      return visit(BFloat16{});
    case DType::float32:
      return visit(float{});
    default:
      return visit(double{});
  }
}

template <typename Real, typename Stored>
Real load(const std::byte* data, std::int64_t place) {
  Stored element;
  std::memcpy(&element, data + place * std::int64_t{sizeof element}, sizeof element);
  if constexpr (std::is_floating_point_v<Stored>) {
    return static_cast<Real>(element);
  } else {
    return to_float(element);
  }
}

/// A run goes along the input's first axis, or else stays on one element until that axis moves.
template <typename Stored, typename Real>
void read_runs(const detail::Input& input, std::uint64_t first, std::span<Real> elements) {
  const auto* const data = static_cast<const std::byte*>(input.view.data());
  const detail::Axis axis = input.axes.empty() ? detail::Axis{INT64_MAX, 1, 0} : input.axes.front();
  const auto period = static_cast<std::uint64_t>(axis.step == 1 ? axis.extent : axis.step);
  const std::int64_t stride = axis.step == 1 ? axis.stride : 0;
  while (!elements.empty()) {
    const auto run =
        elements.first(std::min<std::uint64_t>(elements.size(), period - first % period));
    const std::int64_t start = place_of(input, first);
    const auto read = [&](auto spacing) {
      for (std::int64_t i = 0; i < std::ssize(run); ++i) {
        run[i] = load<Real, Stored>(data, start + i * spacing);
      }
    };
    if (stride == 1 && std::is_same_v<Stored, Real>) {
      std::memcpy(run.data(), data + start * std::int64_t{sizeof(Real)}, run.size_bytes());
    } else if (stride == 1) {
      read(std::integral_constant<std::int64_t, 1>{});  // A constant lets the loop be vectorised.
    } else {
      read(stride);
    }
    first += run.size();
    elements = elements.subspan(run.size());
  }
}

constexpr std::size_t kCheckedAtOnce = 1024;

/// Whether all these elements are surely within the input's limits. It compares as `Real`s, without
/// a branch, so that the loop is vectorised.
template <typename Real>
bool are_within(const detail::Input& input, std::uint64_t first, std::size_t count) {
  constexpr double kLargest = std::numeric_limits<Real>::max();
  const auto least = static_cast<Real>(std::max(input.limits->least, -kLargest));
  const auto greatest = static_cast<Real>(std::min(input.limits->greatest, kLargest));
  std::array<Real, kCheckedAtOnce> staged;
  const Real* elements = packed_input<Real>(input, first, count);
  if (elements == nullptr) {
    read_input(input, first, std::span(staged).first(count));
    elements = staged.data();
  }
  unsigned admitted = 0;
  for (std::size_t i = 0; i < count; ++i) {
    admitted += unsigned{least <= elements[i]} & unsigned{elements[i] <= greatest};
  }
  return admitted == count && input.limits->admit(least) && input.limits->admit(greatest);
}

Dims shape_of(const Recipe& recipe, const InputRow& input) {
  Dims shape = recipe.shape();
  if (!input.columns.empty()) {
    shape.resize(std::max<std::size_t>(shape.size(), 1));
    shape.back() = detail::state_of(recipe).arguments.integer(input.columns);
  }
  return shape;
}

/// An input with rows of its own is read in row-major order, and any other in the stream's.
Dims steps_of(const Recipe& recipe, const InputRow& input) {
  return input.columns.empty() ? detail::tensor_of(recipe).steps
                               : row_major_strides(shape_of(recipe, input));
}

[[noreturn]] void refuse_missing(const RecipeRow& row, const InputRow& input) {
  throw std::invalid_argument(std::string(row.name) + " needs " + title_of(input) + ": " +
                              std::string(input.element.help));
}

}  // namespace

template <typename Real>
void read_input(const detail::Input& input, std::uint64_t first, std::span<Real> elements) {
  visit_float_type(input.view.dtype(),
                   [&]<typename Stored>(Stored) { read_runs<Stored>(input, first, elements); });
}

template void read_input(const detail::Input&, std::uint64_t, std::span<float>);
template void read_input(const detail::Input&, std::uint64_t, std::span<double>);

double element_at(const void* data, DType dtype, std::int64_t place) {
  const auto* const bytes = static_cast<const std::byte*>(data);
  return visit_float_type(
      dtype, [&]<typename Stored>(Stored) { return load<double, Stored>(bytes, place); });
}

double input_at(const detail::Input& input, std::uint64_t index) {
  return element_at(input.view.data(), input.view.dtype(), place_of(input, index));
}

void check_inputs(const Recipe& recipe, std::uint64_t first, std::uint64_t last) {
  const std::vector<detail::Input>& inputs = detail::tensor_of(recipe).inputs;
  for (; first < last; first += kCheckedAtOnce) {
    const std::size_t count = std::min<std::uint64_t>(kCheckedAtOnce, last - first);
    for (std::size_t n = 0; n < inputs.size(); ++n) {
      const auto all_pass =
          inputs[n].view.dtype() == DType::float64 ? are_within<double> : are_within<float>;
      if (!inputs[n].limits || all_pass(inputs[n], first, count)) {
        continue;
      }
      for (std::uint64_t index = first; index < first + count; ++index) {
        if (const double element = input_at(inputs[n], index); !inputs[n].limits->admit(element)) {
          detail::refuse_element(recipe, n, index, element);
        }
      }
    }
  }
}

void detail::require_inputs(const Recipe& recipe) {
  const RecipeRow& row = state_of(recipe).row;
  if (!row.inputs.empty() && tensor_of(recipe).inputs.empty()) {
    refuse_missing(row, row.inputs.front());
  }
}

void detail::refuse_element(const Recipe& recipe, std::size_t n, std::uint64_t index,
                            double element) {
  const InputRow& row = state_of(recipe).row.inputs[n];
  const Dims steps = steps_of(recipe, row);
  Dims coordinates = shape_of(recipe, row);
  for (std::size_t dim = 0; dim < coordinates.size(); ++dim) {
    coordinates[dim] = static_cast<std::int64_t>(index) / steps[dim] % coordinates[dim];
  }
  reject(title_of(row) + " at " + shown(coordinates), row.element.limits(), element);
}

Recipe detail::with_inputs(const Recipe& recipe, const Inputs& inputs,
                           std::shared_ptr<const void> owner) {
  const RecipeRow& row = state_of(recipe).row;
  const auto name = [](const InputRow& input) { return input.element.name; };
  for (const auto& given : inputs) {
    if (std::ranges::count(row.inputs, given.first, name) == 0) {
      throw std::invalid_argument(std::string(row.name) + " has no input " +
                                  in_quotes(given.first) + "; it takes " +
                                  (row.inputs.empty() ? "none" : joined(row.inputs, name)));
    }
  }
  if (row.inputs.empty()) {
    return recipe;
  }
  Plan plan = plan_of(recipe);
  Tensor& tensor = tensor_of(plan);
  tensor.inputs.clear();
  for (const InputRow& input : row.inputs) {
    const auto given = inputs.find(input.element.name);
    if (given == inputs.end()) {
      refuse_missing(row, input);
    }
    const ConstView view = as_tensor(input, given->second, shape_of(recipe, input));
    tensor.inputs.push_back(
        {view, axes_of(view, steps_of(recipe, input)), input.element.real_limits()});
  }
  tensor.owner_of_inputs = std::move(owner);
  return with_plan(recipe, std::move(plan));
}

Recipe detail::with_repeated_inputs(const Recipe& recipe, InputLists lists) {
  const auto held = std::make_shared<InputLists>(std::move(lists));
  Inputs inputs(held->begin(), held->end());
  for (const InputRow& row : state_of(recipe).row.inputs) {
    const Dims shape = shape_of(recipe, row);
    const auto list = held->find(row.element.name);
    if (list != held->end() && !list->second.empty() && !broadcast_strides(list->second, shape)) {
      std::vector<double>& elements = list->second;
      const std::size_t period = elements.size();
      elements.resize(element_count(shape));
      for (std::size_t i = period; i < elements.size(); ++i) {
        elements[i] = elements[i - period];
      }
      inputs.insert_or_assign(list->first, ConstView(elements.data(), shape));
    }
  }
  return with_inputs(recipe, inputs, held);
}

Inputs detail::inputs_of(const Recipe& recipe) {
  Inputs inputs;
  for (const Input& input : tensor_of(recipe).inputs) {
    inputs.emplace(state_of(recipe).row.inputs[inputs.size()].element.name, input.view);
  }
  return inputs;
}

Recipe detail::with_parameters(const Recipe& recipe, const Parameters& parameters) {
  const Recipe changed(recipe.name(), parameters);
  const Tensor& tensor = tensor_of(recipe);
  return tensor.inputs.empty() ? changed
                               : with_inputs(changed, inputs_of(recipe), tensor.owner_of_inputs);
}

}  // namespace samebits
