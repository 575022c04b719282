// PyTorch's CUDA samplers (2.11): their parameters, the limits on them, and how they are rounded.

#include <algorithm>
#include <array>
#include <cfloat>
#include <string>
#include <utility>

#include "recipes/torch_release.hpp"
#include "recipes/torch_row.hpp"
#include "scalar/ieee.hpp"
#include "scalar/torch.hpp"

namespace samebits {
namespace {

using scalar::float_from;
using scalar::narrowed;

double largest(DType dtype) {
  switch (dtype) {
    case DType::float16:
      return 0x1.ffcp15;
    case DType::bfloat16:
      return 0x1.fep127;
    case DType::float32:
      return FLT_MAX;
    default:
      return DBL_MAX;
  }
}

void check_uniform_bounds(const Arguments& arguments) {
  const double limit = largest(value_type(arguments));
  const std::string dtype(name_of(value_type(arguments)));
  for (const std::string_view bound : {"low", "high"}) {
    if (arguments.real(bound) < -limit || arguments.real(bound) > limit) {
      arguments.reject(bound, "within the range of " + dtype);
    }
  }
  if (arguments.real("high") < arguments.real("low")) {
    arguments.reject("high", "at least low");
  }
  if (arguments.real("high") - arguments.real("low") > limit) {
    arguments.reject("high", "no further from low than the largest " + dtype);
  }
}

/// The least and the greatest float that narrow to `x`, which is a value of `dtype`.
std::pair<float, float> narrowing_to(float x, DType dtype) {
  if (size_of(dtype) > 2) {
    return {x, x};
  }
  const auto first_magnitude = [&](auto reached) {
    std::uint32_t low = 0;
    for (std::uint32_t high = scalar::kInfinityBits; low < high;) {
      const std::uint32_t middle = low + (high - low) / 2;
      if (reached(narrowed(float_from(middle), dtype))) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  };
  const float size = scalar::abs(x);
  const float inner = float_from(first_magnitude([&](float y) { return y >= size; }));
  const float outer = float_from(first_magnitude([&](float y) { return y > size; }) - 1);
  return {x > 0 ? inner : -outer, x < 0 ? -inner : outer};
}

Planned plan_uniform_float(const Arguments& arguments) {
  check_uniform_bounds(arguments);
  const float low = narrowed(arguments.real32("low"), arguments.dtype);
  const float high = narrowed(arguments.real32("high"), arguments.dtype);
  const auto [high_from, high_to] = narrowing_to(high, arguments.dtype);
  const float range = narrowed(high - low, arguments.dtype);
  return sampled<float>(arguments, detail::TorchUniform<float>{{}, low, range, high_from, high_to},
                        {"uniform", {{"low", low}, {"high", high}}});
}

Planned plan_uniform_double(const Arguments& arguments) {
  check_uniform_bounds(arguments);
  const double low = arguments.real("low");
  const double high = arguments.real("high");
  return sampled<double>(arguments, detail::TorchUniform<double>{{}, low, high - low, high, high},
                         {"uniform", {{"low", low}, {"high", high}}});
}

template <typename Real>
detail::CurandNormal<Real> normal_of(const Arguments& arguments) {
  detail::CurandNormal<Real> normal{
      {}, real<Real>(arguments, "mean"), real<Real>(arguments, "std")};
  if (parts_of(arguments) == 2) {  // Each part has half of the variance, and all of the mean.
    normal.std = static_cast<Real>(arguments.real("std") / scalar::sqrt_rn(2.0));
  }
  return normal;
}

template <typename Real>
Planned plan_normal(const Arguments& arguments) {
  const auto normal = normal_of<Real>(arguments);
  return sampled<Real>(arguments, normal, {"normal", {{"mean", normal.mean}, {"std", normal.std}}});
}

template <typename Real>
Planned plan_log_normal(const Arguments& arguments) {
  const auto normal = normal_of<Real>(arguments);
  return sampled<Real>(arguments, detail::TorchLogNormal<Real>{{}, normal},
                       {"log_normal", {{"mean", normal.mean}, {"std", normal.std}}});
}

template <typename Real>
Planned plan_cauchy(const Arguments& arguments) {
  const detail::TorchCauchy<Real> cauchy{
      {}, real<Real>(arguments, "median"), real<Real>(arguments, "sigma")};
  return sampled<Real>(arguments, cauchy,
                       {"cauchy", {{"median", cauchy.median}, {"sigma", cauchy.sigma}}});
}

template <typename Real>
Planned plan_exponential(const Arguments& arguments) {
  const Real rate = real<Real>(arguments, "rate");
  detail::Transform transform = detail::TorchExponential<Real>{{}, rate};
  if (std::is_same_v<Real, float> && torch_has(arguments, kFineExponential)) {
    transform = detail::TorchFineExponential{
        {}, static_cast<float>(rate), arguments.dtype == DType::float16 ? 0x1p-24F : 0};
  }
  return sampled<Real>(arguments, transform, {"exponential", {{"rate", rate}}});
}

template <typename Real>
Planned plan_bernoulli(const Arguments& arguments) {
  const Real p = real<Real>(arguments, "p");
  detail::Transform transform = detail::TorchBernoulli<Real>{{}, p};
  if (is_integer(arguments.dtype)) {
    transform = detail::TorchMask{{}, arguments.real32("p")};
  }
  return sampled<Real>(arguments, transform, {"bernoulli", {{"p", p}}});
}

/// bernoulli_tensor_cuda_kernel (PyTorch 2.11): thread t draws one block, for elements 4t to
/// 4t + 3, whatever the GPU's size.
Planned plan_bernoulli_tensor(const Arguments& arguments) {
  detail::Transform transform = detail::TorchBernoulliTensor<float>{};
  if (arguments.dtype == DType::float64) {
    transform = detail::TorchBernoulliTensor<double>{};
  } else if (is_integer(arguments.dtype)) {
    transform = detail::TorchBernoulliTensor<std::uint32_t>{};
  }
  const std::uint64_t offset = generator_offset(arguments);
  const std::uint64_t threads = std::max<std::uint64_t>((arguments.count + 3) / 4, 1);
  const detail::Layout layout{detail::CounterRule::subsequence, offset / 4, threads, 4, 4};
  return planned(arguments, transform, arguments.dtype,
                 {{{0, arguments.count, layout}}, offset + (arguments.count > 0 ? 12 : 0)},
                 {"bernoulli", {}});
}

template <typename Real>
Planned plan_geometric(const Arguments& arguments) {
  if (arguments.real("p") == 0 || arguments.real("p") == 1) {
    arguments.reject("p", "above 0 and below 1");
  }
  const Real p = real<Real>(arguments, "p");
  detail::Transform transform = detail::TorchGeometric<Real>{{}, p};
  if (arguments.dtype == DType::int64) {
    transform = detail::TorchGeometric<float, std::uint64_t>{{}, arguments.real32("p")};
  } else if (is_integer(arguments.dtype)) {
    transform = detail::TorchGeometric<float, std::uint32_t>{{}, arguments.real32("p")};
  }
  return sampled<Real>(arguments, transform, {"geometric", {{"p", p}}});
}

/// gamma_cuda_kernel (PyTorch 2.11): a thread for each element, whatever the GPU's size. It
/// reserves 12 words, though a thread that rejects often reads more.
template <typename Real>
Planned plan_gamma(const Arguments& arguments) {
  const std::uint64_t offset = generator_offset(arguments);
  const detail::TorchGamma<Real> gamma{{}, arguments.dtype};
  return {detail::LanePlan{{arguments.dtype}, arguments.word("seed"), offset, gamma},
          {"gamma", {}},
          offset + 12};
}

/// Enough bits that 9 calls in 10 have no two keys equal: the logarithm, rounded up, of
/// n - (6n² + 1) / (12 ln 0.9).
int randperm_key_bits(std::uint64_t count) {
  constexpr double kTwelveLogs = -0x1.43aae18c7b105p+0;
  const auto n = static_cast<double>(count);
  const double keys = n - (6 * n * n + 1) / kTwelveLogs;
  int bits = 1;
  while (bits < 64 && static_cast<double>(std::uint64_t{1} << bits) < keys) {
    ++bits;
  }
  return bits;
}

/// randperm_out_cuda (PyTorch 2.11), whose keys are a call of random_ over all of their type.
Planned plan_randperm(const Arguments& arguments) {
  const int bits = randperm_key_bits(arguments.count);
  Parameters parameters = arguments.parameters();
  parameters.erase("shape");
  parameters["count"] = arguments.count;
  parameters["dtype"] = bits <= 32 ? DType::int32 : DType::int64;
  parameters["low"] = bits <= 32 ? INT32_MIN : INT64_MIN;
  parameters["high"] = bits <= 32 ? INT32_MAX : INT64_MAX;
  const Recipe keys("torch.randint", parameters);
  const std::uint64_t offset = keys.next_offset().value_or(0);
  const detail::TorchRandperm randperm{bits, arguments.word("seed"), offset};
  // The shuffle reserves a word for each element, whether or not any keys tie.
  return {detail::WholePlan{{arguments.dtype}, arguments.count, arguments.count, {keys}, randperm},
          {"permutation", {}},
          offset + (arguments.count + 3) / 4 * 4};
}

/// The dtype must hold every index exactly, and the sort counts in an int.
constexpr std::int64_t longest_permutation(DType dtype) {
  switch (dtype) {
    case DType::int8:
      return 1 << 7;
    case DType::uint8:
      return 1 << 8;
    case DType::int16:
      return 1 << 15;
    case DType::float16:
      return (1 << 11) + 1;
    case DType::float32:
      return (1 << 24) + 1;
    default:
      return INT32_MAX;
  }
}

constexpr auto kUniform =
    parameters(Parameter{"low", "the lower bound", Kind::real, "0"},
               Parameter{"high", "the upper bound, which does not occur", Kind::real, "1"});
constexpr auto kNormal =
    parameters(Parameter{"mean", "the mean", Kind::real, "0"},
               Parameter{"std", "the standard deviation", Kind::non_negative, "1"});
constexpr auto kLogNormal =
    parameters(Parameter{"mean", "the mean of the logarithm", Kind::real, "1"},
               Parameter{"std", "the standard deviation of the logarithm", Kind::positive, "2"});
constexpr auto kCauchy = parameters(Parameter{"median", "the location", Kind::real, "0"},
                                    Parameter{"sigma", "the scale", Kind::positive, "1"});
constexpr auto kExponential =
    parameters(Parameter{"rate", "the rate, which PyTorch calls lambd", Kind::positive, "1"});
constexpr auto kBernoulli =
    parameters(Parameter{"p", "the probability of 1", Kind::probability, "0.5"});
constexpr auto kGeometric =
    parameters(Parameter{.name = "p",
                         .help = "the probability of success, neither 0 nor 1",
                         .kind = Kind::probability,
                         .example = "0.2"});

constexpr std::array kOnlyStrides{kStrides};

constexpr auto kFloatsAndComplex = floats_and(DType::complex64, DType::complex128);

constexpr std::array kSomeProbabilities{0.3, 0.0, 1.0, 0.5, 0.999, 1e-3, 0.75};
constexpr std::array kProbabilities{
    InputRow{{"p", "each element's probability of 1", Kind::probability}, kSomeProbabilities}};

constexpr std::array kSomeConcentrations{2.5, 0.5, 1.0, 0.0, 0.02, 0.999, 300.0};
constexpr std::array kConcentrations{InputRow{
    {"concentration", "each element's shape parameter", Kind::non_negative}, kSomeConcentrations}};

constexpr std::array kIndices{DType::int64, DType::int32,   DType::int16,   DType::int8,
                              DType::uint8, DType::float32, DType::float16, DType::float64};

// clang-format off
constexpr std::array kTorchRows = std::to_array<RecipeRow>({
    {"torch.uniform", "PyTorch's uniform_ and rand", kUniform, {}, kFloatsAndComplex,
     by_precision<plan_uniform_float, plan_uniform_double>, kAudited},
    {"torch.normal", "PyTorch's normal_ and randn", kNormal, {}, kFloatsAndComplex,
     by_precision<plan_normal<float>, plan_normal<double>>, kAudited},
    {"torch.log_normal", "PyTorch's log_normal_", kLogNormal, {}, kFloats,
     by_precision<plan_log_normal<float>, plan_log_normal<double>>, kAudited},
    {"torch.cauchy", "PyTorch's cauchy_", kCauchy, {}, kFloats,
     by_precision<plan_cauchy<float>, plan_cauchy<double>>, kAudited},
    {"torch.exponential", "PyTorch's exponential_", kExponential, {}, kFloats,
     by_precision<plan_exponential<float>, plan_exponential<double>>, kAudited},
    {"torch.bernoulli", "PyTorch's bernoulli_ with one probability", kBernoulli, {},
     kFloatsIntegersAndBool, by_precision<plan_bernoulli<float>, plan_bernoulli<double>>, kAudited},
    {"torch.bernoulli_tensor", "PyTorch's bernoulli with a tensor of probabilities",
     kOnlyStrides, kProbabilities, kFloatsIntegersAndBool, plan_bernoulli_tensor,
     in_order(Order::of_both, unaudited(Launch::irrelevant, at_most<kMaxThreads>))},
    {"torch.geometric", "PyTorch's geometric_", kGeometric, {}, kFloatsAndIntegers,
     by_precision<plan_geometric<float>, plan_geometric<double>>, on_grid(false)},
    {"torch.gamma", "PyTorch's _standard_gamma, behind distributions.Gamma", {}, kConcentrations,
     kFloats, by_precision<plan_gamma<float>, plan_gamma<double>>,
     unaudited(Launch::irrelevant, at_most<kMaxThreads>)},
    {"torch.randperm", "PyTorch's randperm", kGpuSize, {}, kIndices, plan_randperm,
     unaudited(Launch::gpu, longest_permutation)},
});
// clang-format on

}  // namespace

std::span<const RecipeRow> torch_rows() { return kTorchRows; }

}  // namespace samebits
