// PyTorch's operators that go on from a sampler's values: normal with tensors, and rrelu.

#include <array>

#include "recipes/torch_row.hpp"
#include "scalar/ieee.hpp"

namespace samebits {
namespace {

template <typename Real>
Planned plan_normal_tensor(const Arguments& arguments) {
  const detail::TorchNormalTensor<Real, 2> normal{{}, {}, arguments.dtype};
  return sampled<Real>(arguments, normal, {"normal", {}});
}

/// A number for std goes into normal_ itself, which scales before it rounds to the dtype.
template <typename Real>
Planned plan_normal_mean(const Arguments& arguments) {
  const Real std = real<Real>(arguments, "std");
  const detail::TorchNormalTensor<Real, 1> normal{{}, {{}, 0, std}, arguments.dtype};
  return sampled<Real>(arguments, normal, {"normal", {{"std", std}}});
}

/// _rrelu_with_noise_cuda_train (PyTorch 2.11). It has the samplers' grid on a row-major copy of
/// its input, and is never split.
template <typename Real, bool kIsNoise>
Planned plan_rrelu(const Arguments& arguments) {
  const double lower = arguments.real("lower");
  const double upper = arguments.real("upper");
  if (upper < lower) {
    arguments.reject("upper", "at least lower");
  }
  if (!scalar::is_finite(upper - lower)) {
    arguments.reject("upper", "no further from lower than the largest float64");
  }
  Arguments unsplit = arguments;
  unsplit.dtype = DType::uint8;
  const detail::TorchRrelu<Real> rrelu{{}, lower, upper - lower, kIsNoise, arguments.dtype};
  return planned(arguments, rrelu, arguments.dtype,
                 distribution_layout(unsplit, 16 / sizeof(Real), 1),
                 {"rrelu", {{"lower", lower}, {"upper", upper}}});
}

constexpr auto kOnlyLayout = parameters();
constexpr auto kOneStd =
    parameters(Parameter{"std", "the standard deviation", Kind::non_negative, "1"});
constexpr std::array kRrelu{
    Parameter{"lower", "the least slope", Kind::real, "0.125"},
    Parameter{"upper", "the greatest slope", Kind::real, "0.3333333333333333"}, kGpu, kSmCount,
    kThreadsPerSm};

constexpr std::array kSomeDeviations{0.7, 0.0, 1.0, 0.02, 6e4, 3.3, 1e-6};
constexpr InputRow kMeans{{"mean", "each element's mean", Kind::any_real}, kSomeActivations};
constexpr std::array kOnlyMeans{kMeans};
constexpr std::array kMeansAndDeviations{
    kMeans,
    InputRow{{"std", "each element's standard deviation", Kind::non_negative}, kSomeDeviations}};
constexpr std::array kRreluInput{InputRow{{"x", "the input", Kind::any_real}, kSomeActivations}};

/// The kernel rounds its count up to whole grids in an int.
constexpr RecipeTraits kRreluTraits = unaudited(Launch::gpu, at_most<2'000'000'000>);

// clang-format off
constexpr std::array kOperatorRows = std::to_array<RecipeRow>({
    {"torch.normal_tensor", "PyTorch's normal with a tensor of standard deviations", kOnlyLayout,
     kMeansAndDeviations, kFloats,
     by_precision<plan_normal_tensor<float>, plan_normal_tensor<double>>, on_grid(false)},
    {"torch.normal_mean", "PyTorch's normal with a tensor of means and one standard deviation",
     kOneStd, kOnlyMeans, kFloats, by_precision<plan_normal_mean<float>, plan_normal_mean<double>>,
     on_grid(false)},
    {"torch.rrelu", "the output of PyTorch's rrelu in training", kRrelu, kRreluInput, kFloats,
     by_precision<plan_rrelu<float, false>, plan_rrelu<double, false>>, kRreluTraits},
    {"torch.rrelu_noise", "the slopes of PyTorch's rrelu in training", kRrelu, kRreluInput, kFloats,
     by_precision<plan_rrelu<float, true>, plan_rrelu<double, true>>, kRreluTraits},
});
// clang-format on

}  // namespace

std::span<const RecipeRow> torch_operator_rows() { return kOperatorRows; }

}  // namespace samebits
