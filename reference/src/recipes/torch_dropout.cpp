// PyTorch's dropouts: the mask of the fused kernel, and the output and the gradient of them all.

#include <algorithm>
#include <array>
#include <numeric>
#include <string>
#include <utility>

#include "recipes/torch_release.hpp"
#include "recipes/torch_row.hpp"
#include "samebits/detail/names.hpp"
#include "scalar/torch.hpp"

namespace samebits {
namespace {

/// What draws a dropout's mask.
enum class MaskKernel : std::uint8_t {
  /// The kernel that also writes the output. At p = 0 it is not run.
  fused,
  /// That kernel, called by name, which runs it even at p = 0.
  native,
  /// bernoulli_ on a tensor like the input.
  each_element,
  /// bernoulli_ on a tensor of the input's first two dimensions.
  each_channel,
};

struct DropoutOperator {
  std::string_view name;
  MaskKernel kernel;
  bool is_alpha;
};

constexpr std::array kDropoutOperators = std::to_array<DropoutOperator>({
    {"dropout", MaskKernel::fused, false},
    {"native_dropout", MaskKernel::native, false},
    {"dropout_", MaskKernel::each_element, false},
    {"feature_dropout", MaskKernel::each_channel, false},
    {"alpha_dropout", MaskKernel::each_element, true},
    {"feature_alpha_dropout", MaskKernel::each_channel, true},
});

constexpr auto kDropoutNames = [] {
  std::array<std::string_view, kDropoutOperators.size()> names;
  std::ranges::transform(kDropoutOperators, names.begin(), &DropoutOperator::name);
  return names;
}();

const DropoutOperator& dropout_operator(const Arguments& arguments) {
  return arguments.has("operator")
             ? row_named(kDropoutOperators, arguments.text("operator"), "operator")
             : kDropoutOperators.front();
}

bool is_fused(MaskKernel kernel) {
  return kernel == MaskKernel::fused || kernel == MaskKernel::native;
}

bool is_idle(const Arguments& arguments, MaskKernel kernel) {
  const double p = arguments.real("p");
  return p == 1 || (p == 0 && kernel != MaskKernel::native) || arguments.count == 0;
}

/// infer_dense_strides (PyTorch 2.11), by which empty_like keeps a tensor's order without its gaps.
/// A stride of 0 says nothing of where its dimension goes.
Dims dense_like(const Dims& shape, const Dims& strides) {
  std::vector<std::size_t> order(shape.size());
  std::iota(order.rbegin(), order.rend(), std::size_t{0});
  for (std::size_t next = 1; next < order.size(); ++next) {
    for (std::size_t at = next, before = next; before-- > 0;) {
      const std::size_t inner = order[before];
      const std::size_t outer = order[at];
      if (strides[inner] == 0 || strides[outer] == 0) {
        continue;
      }
      if (strides[inner] < strides[outer]) {
        break;
      }
      if (strides[inner] > strides[outer] || shape[inner] > shape[outer]) {
        std::swap(order[before], order[std::exchange(at, before)]);
      }
    }
  }
  Dims dense(shape.size());
  std::int64_t stride = 1;
  for (const std::size_t dim : order) {
    dense[dim] = std::exchange(stride, stride * shape[dim]);
  }
  return dense;
}

/// The layout of bernoulli_ on _dropout_impl's noise (PyTorch 2.11), over the input's elements.
TorchLayout noise_layout(const Arguments& arguments, MaskKernel kernel) {
  const Dims& shape = arguments.shape;
  Arguments noise = arguments;
  noise.erase(kStrides.name);
  Dims steps = row_major_strides(shape);
  if (kernel == MaskKernel::each_channel) {
    if (shape.size() < 2) {
      reject("shape", "of two dimensions or more in a feature dropout", shape);
    }
    noise.shape = {shape[0], shape[1]};
    noise.count = shape[0] * shape[1];
  } else if (arguments.has(kStrides.name)) {
    const Dims dense =
        dense_like(shape, detail::checked_strides(shape, arguments.dims(kStrides.name)));
    if (!detail::is_row_major(shape, dense) && torch_has(arguments, kNoiseInMemoryOrder)) {
      noise.set(kStrides.name, dense);
      steps = dense;
    }
  }
  TorchLayout layout = distribution_layout(noise, arguments.dtype == DType::float64 ? 2 : 4, 1);
  const std::uint64_t repeat = arguments.count / noise.count;
  for (detail::Piece& piece : layout.pieces) {
    piece.first *= repeat;
    piece.count *= repeat;
    piece.layout.repeat = repeat;
  }
  layout.steps = std::move(steps);
  return layout;
}

TorchLayout mask_layout(const Arguments& arguments, MaskKernel kernel) {
  if (arguments.has(kStrides.name) &&
      std::ranges::any_of(arguments.dims(kStrides.name), [](auto stride) { return stride < 0; })) {
    arguments.reject(kStrides.name, "0 or more");
  }
  if (is_idle(arguments, kernel)) {
    return idle_layout(arguments);
  }
  return is_fused(kernel) ? dropout_layout(arguments) : noise_layout(arguments, kernel);
}

/// The fused kernel keeps an element where a float32 uniform is below this, in every dtype.
float fused_threshold(const Arguments& arguments) {
  const double keep = 1 - arguments.real("p");
  const auto nearest = static_cast<float>(keep);
  // Rounding up gives the same test as a float against a double.
  return arguments.dtype == DType::float64 && nearest < keep
             ? scalar::float_from(scalar::bits_of(nearest) + 1)
             : nearest;
}

Planned plan_dropout_mask(const Arguments& arguments) {
  const MaskKernel kernel = dropout_operator(arguments).kernel;
  const double p = arguments.real("p");
  // A uniform can be 1, so it takes more than that to keep them all.
  const float threshold = p == 0 && kernel == MaskKernel::fused ? 2 : fused_threshold(arguments);
  return planned(arguments, detail::TorchMask{{}, threshold}, DType::uint8,
                 mask_layout(arguments, kernel), {"bernoulli", {{"p", 1 - p}}});
}

enum class Pass : std::uint8_t { forward, backward };

/// dropout_cuda and native_dropout_backward (PyTorch 2.11). The kernel divides in its own
/// precision, and autograd in double, so their scales can differ by one ULP.
template <typename Real>
detail::TorchDropout<Real, float> fused_dropout(const Arguments& arguments, Pass pass) {
  const double keep = 1 - arguments.real("p");
  const Real scale =
      pass == Pass::forward ? 1 / static_cast<Real>(keep) : static_cast<Real>(1 / keep);
  return {{}, arguments.dtype, {{}, fused_threshold(arguments)}, scale};
}

/// _dropout_impl (PyTorch 2.11), which makes a tensor of factors from the mask, and for alpha
/// dropout one of shifts. Each step of that takes its scalar as a `Real` and rounds to the dtype.
template <typename Real>
detail::TorchDropout<Real> composed_dropout(const Arguments& arguments, bool is_alpha, Pass pass) {
  const auto round = [&](double x) {
    return scalar::narrowed(static_cast<Real>(x), arguments.dtype);
  };
  const double p = arguments.real("p");
  detail::TorchDropout<Real> dropout{{}, arguments.dtype, {{}, static_cast<Real>(1 - p)}};
  if (!is_alpha) {
    // div_ multiplies by the reciprocal.
    dropout.factor = by_release(arguments, kReciprocalInDouble, round(1 / static_cast<Real>(1 - p)),
                                round(1 / (1 - p)));
    return dropout;
  }
  // A dropped element goes to SELU's limit, and then all are brought back to mean 0 and variance 1.
  constexpr double kSaturation = 1.7580993408473766;
  const double scale = 1 / scalar::sqrt_rn((kSaturation * kSaturation * p + 1) * (1 - p));
  dropout.factor = round(scale);
  if (pass == Pass::forward) {
    const auto shift = static_cast<Real>(kSaturation * scale * p);
    dropout.kept_shift = round(shift);
    dropout.dropped_shift = round(shift - round(kSaturation * scale));
  }
  return dropout;
}

/// At p = 0 a dropout returns its input, and at p = 1 multiplies it by 0. Only native_dropout
/// makes zeros afresh.
template <typename Real>
detail::TorchDropout<Real, float> idle_dropout(const Arguments& arguments, MaskKernel kernel,
                                               Pass pass) {
  detail::TorchDropout<Real, float> dropout{{}, arguments.dtype, {{}, 0}};
  if (arguments.real("p") == 0) {
    dropout.rule = detail::DropoutRule::copy;
  } else if (kernel == MaskKernel::native && pass == Pass::forward) {
    dropout.rule = detail::DropoutRule::zero;
  }
  return dropout;
}

template <typename Real, Pass kPass>
Planned plan_dropout_pass(const Arguments& arguments) {
  const auto& [name, kernel, is_alpha] = dropout_operator(arguments);
  detail::Transform transform;
  if (is_idle(arguments, kernel)) {
    transform = idle_dropout<Real>(arguments, kernel, kPass);
  } else if (is_fused(kernel)) {
    transform = fused_dropout<Real>(arguments, kPass);
  } else {
    transform = composed_dropout<Real>(arguments, is_alpha, kPass);
  }
  return planned(arguments, transform, arguments.dtype, mask_layout(arguments, kernel),
                 {"dropout", {{"p", arguments.real("p")}}});
}

constexpr auto kPlanOutput =
    by_precision<plan_dropout_pass<float, Pass::forward>, plan_dropout_pass<double, Pass::forward>>;
constexpr auto kPlanGradient = by_precision<plan_dropout_pass<float, Pass::backward>,
                                            plan_dropout_pass<double, Pass::backward>>;

constexpr Parameter kDropoutP{"p", "the probability of dropping, which gives 0", Kind::probability,
                              "0.5"};
constexpr auto kDropoutMask =
    parameters(kDropoutP,
               Parameter{.name = "operator",
                         .help = "PyTorch's operator; dropout if left out",
                         .kind = Kind::text,
                         .choices = std::span(kDropoutNames).first(2)},
               kStorageOffset);
constexpr auto kAnyDropout = parameters(kDropoutP,
                                        Parameter{.name = "operator",
                                                  .help = "PyTorch's operator",
                                                  .kind = Kind::text,
                                                  .default_value = "dropout",
                                                  .choices = kDropoutNames},
                                        kStorageOffset);

constexpr std::array kDropoutInput{InputRow{{"x", "the input", Kind::any_real}, kSomeActivations}};
constexpr std::array kDropoutGradient{
    InputRow{{"gradient", "the gradient of the output", Kind::any_real}, kSomeActivations}};

constexpr RecipeTraits kDropoutValues = in_order(Order::of_input, on_grid(false));

// clang-format off
constexpr std::array kDropoutRows = std::to_array<RecipeRow>({
    {"torch.dropout", "the uint8 mask of PyTorch's dropout on an input of the dtype", kDropoutMask,
     {}, kFloats, plan_dropout_mask, in_order(Order::of_input, on_grid(true, true))},
    {"torch.dropout_output", "the output of any of PyTorch's dropouts", kAnyDropout, kDropoutInput,
     kFloats, kPlanOutput, kDropoutValues},
    {"torch.dropout_gradient", "the gradient of the input of any of PyTorch's dropouts",
     kAnyDropout, kDropoutGradient, kFloats, kPlanGradient, kDropoutValues},
});
// clang-format on

}  // namespace

std::span<const RecipeRow> torch_dropout_rows() { return kDropoutRows; }

}  // namespace samebits
