// torch.compile with its default backend, Inductor, which draws one seed for each random operator
// of a graph and then uses Triton's functions.

#include <algorithm>
#include <array>
#include <optional>

#include "recipes/torch_release.hpp"
#include "recipes/torch_row.hpp"
#include "samebits/detail/gpu_size.hpp"
#include "scalar/math64.hpp"
#include "scalar/stream.hpp"
#include "scalar/torch.hpp"

namespace samebits {
namespace {

using detail::InductorFormula;
using detail::UniformRule;

/// An operator's layout, and the Philox key that goes with it.
struct InductorStream {
  std::uint64_t seed = 0;
  TorchLayout layout;
  UniformRule rule = UniformRule::folded;
};

/// A graph's seeds are randint(-2^63, 2^63 - 1, [K]). While K is within the smallest GPU's threads,
/// seed k is thread k's first draw, whatever K is.
std::uint64_t seed_of_operator(const Arguments& arguments) {
  using detail::high_half;
  using detail::low_half;
  const std::uint64_t seed = arguments.word("seed");
  const std::uint64_t counter = generator_offset(arguments) / 4;
  const auto block = philox<std::uint32_t>(
      {low_half(counter), high_half(counter), low_half(arguments.word("op")), 0},
      scalar::key_of<std::uint32_t>(seed));
  return scalar::output(detail::TorchRandint<std::uint64_t>{{}, std::uint64_t{1} << 63, UINT64_MAX},
                        block, 0);
}

/// rand_like and its kin number their elements in the order of memory only from some release on.
Dims steps_of_like(const Arguments& arguments) {
  std::vector<std::size_t> order = memory_order(arguments);
  std::erase_if(order, [&](std::size_t dim) { return arguments.shape[dim] <= 1; });
  return std::ranges::is_sorted(order, std::greater{}) || torch_has(arguments, kLikeInMemoryOrder)
             ? Dims{}
             : row_major_strides(arguments.shape);
}

/// Element i is output i mod `outputs` of the block at i div `outputs`.
InductorStream seeded_stream(const Arguments& arguments, std::uint32_t outputs) {
  const detail::Layout layout{detail::CounterRule::low_word, 0, 1, outputs, outputs};
  return {seed_of_operator(arguments),
          {{{0, arguments.count, layout}},
           generator_offset(arguments) + (arguments.count > 0 ? 4 : 0),
           steps_of_like(arguments)}};
}

/// rand_eager_kernel (PyTorch 2.12), which imitates fused dropout on the generator's own seed.
/// `dtype` is that of the call of rand.
InductorStream aligned_stream(const Arguments& arguments, DType dtype) {
  require_torch(arguments, kAlignRandomEager, "align_random_eager");
  const std::uint32_t run = size_of(dtype) == 2 ? 8 : 4;
  const std::uint32_t reserved = run > 4 && torch_has(arguments, kDropoutReservesAll) ? run : 4;
  const std::optional<Gpu> gpu = chosen_gpu(arguments);
  const std::uint64_t threads =
      gpu ? detail::resident_threads(*gpu) : detail::fewest_resident_threads();
  if (!gpu && arguments.count > threads * run) {
    ask_for_gpu("what PyTorch draws for a tensor this large");
  }
  const std::uint64_t offset = generator_offset(arguments);
  const std::uint64_t passes = (arguments.count + threads * reserved - 1) / (threads * reserved);
  const detail::Layout layout{detail::CounterRule::subsequence, offset / 4, threads, run, 4};
  return {arguments.word("seed"),
          {{{0, arguments.count, layout}}, offset + passes * reserved, {}, !gpu && passes > 1},
          UniformRule::curand_complement};
}

std::string_view variant_of(const Arguments& arguments) {
  if (arguments.has("variant")) {
    return arguments.text("variant");
  }
  if (torch_has(arguments, kRand4x) && !torch_has(arguments, kRand4xOff)) {
    throw detail::ParameterError(
        "in PyTorch 2.13 and 2.14 this stream depends on the kernel into which Inductor fuses it: "
        "give " +
        detail::spelled("variant") +
        " as rand4x if that kernel's code calls triton_helpers.rand4x or randn4x, and else as "
        "plain; cauchy is known only as plain");
  }
  return "plain";
}

/// The stream of a call of rand in `dtype`, or with none of randn, which is never aligned.
InductorStream inductor_stream(const Arguments& arguments, std::optional<DType> dtype) {
  const std::string_view variant = variant_of(arguments);
  if (variant == "rand4x") {
    require_torch(arguments, kRand4x, "Inductor's rand4x");
    return seeded_stream(arguments, 4);
  }
  return variant == "aligned" && dtype ? aligned_stream(arguments, *dtype)
                                       : seeded_stream(arguments, 1);
}

Planned planned_on(InductorStream stream, const Arguments& arguments,
                   const detail::Transform& transform, DType dtype, Distribution distribution) {
  Planned result =
      planned(arguments, transform, dtype, std::move(stream.layout), std::move(distribution));
  std::get<detail::BlockPlan>(result.plan).seed = stream.seed;
  return result;
}

/// Inductor regroups rand4x's outputs among its threads, or not, as its autotuner chooses. Only
/// where it does not can the compiler fuse their last product with a sum that follows.
void refuse_fusion_after_rand4x(const Arguments& arguments) {
  if (arguments.dtype != DType::float64 && variant_of(arguments) == "rand4x") {
    arguments.reject(
        "variant",
        "another for this call, whose last bits under rand4x can depend on the autotuner");
  }
}

Planned plan_compiled_rand(const Arguments& arguments) {
  const InductorStream stream = inductor_stream(arguments, arguments.dtype);
  return planned_on(stream, arguments, detail::TritonUniform<std::uint32_t>{{}, stream.rule},
                    arguments.dtype, {"uniform", {{"low", 0.0}, {"high", 1.0}}});
}

Planned plan_compiled_randn(const Arguments& arguments) {
  return planned_on(inductor_stream(arguments, std::nullopt), arguments,
                    detail::TritonNormal<std::uint32_t>{}, arguments.dtype,
                    {"normal", {{"mean", 0.0}, {"std", 1.0}}});
}

Planned plan_compiled_randint(const Arguments& arguments) {
  // The bounds must be those that PyTorch takes without a compiler.
  const Recipe eager("torch.randint", {{"seed", 0},
                                       {"count", 0},
                                       {"dtype", arguments.dtype},
                                       {"low", arguments.value("low")},
                                       {"high", arguments.value("high")},
                                       {"torch", detail::kBaselineTorch}});
  const std::uint64_t low = arguments.word("low");
  return planned_on(seeded_stream(arguments, 1), arguments,
                    detail::LittleEndianRandint{{}, low, arguments.word("high") - low},
                    arguments.dtype, eager.distribution());
}

/// Inductor drops a cast to 16 bits within a kernel, so the float32 uniform is what it compares.
Planned plan_compiled_dropout(const Arguments& arguments) {
  const double p = arguments.real("p");
  const Distribution law{"bernoulli", {{"p", 1 - p}}};
  detail::InductorMask<std::uint32_t> mask{{}, UniformRule::folded, static_cast<float>(p), true};
  if (p == 0 || p == 1) {
    mask.bound = p == 0 ? -1 : 1;
    return planned(arguments, mask, DType::uint8, idle_layout(arguments), law);
  }
  if (arguments.dtype == DType::float64 && mask.bound > p) {
    // The same test as a float uniform against a double.
    mask.bound = scalar::float_from(scalar::bits_of(mask.bound) - 1);
  }
  const InductorStream stream = inductor_stream(arguments, arguments.dtype);
  mask.rule = stream.rule;
  return planned_on(stream, arguments, mask, DType::uint8, law);
}

Planned plan_compiled_bernoulli(const Arguments& arguments) {
  const InductorStream stream = inductor_stream(arguments, DType::float32);
  const float p = arguments.real32("p");
  detail::Transform mask = detail::InductorMask<float>{{}, stream.rule, p};
  if (is_integer(arguments.dtype)) {
    mask = detail::InductorMask<std::uint32_t>{{}, stream.rule, p};
  }
  return planned_on(stream, arguments, mask, arguments.dtype, {"bernoulli", {{"p", p}}});
}

/// `scale` is what Python makes, in double, of the parameter `name`.
template <typename Real>
Planned plan_quantile(const Arguments& arguments, InductorFormula formula, std::string_view name,
                      double scale, Real shift, Distribution law) {
  const auto rounded = static_cast<Real>(scale);
  if (rounded == 0 || !scalar::is_finite(rounded)) {
    arguments.reject(name, "nearer to 1, since the kernel's factor would be 0 or infinite");
  }
  const InductorStream stream = inductor_stream(arguments, dtype_of<Real>);
  return planned_on(stream, arguments,
                    detail::InductorQuantile<Real>{{}, stream.rule, formula, rounded, shift},
                    arguments.dtype, std::move(law));
}

template <typename Real>
Planned plan_compiled_exponential(const Arguments& arguments) {
  InductorFormula formula = InductorFormula::log1p;
  if (torch_has(arguments, kCompiledExponentialByLog1p)) {
    formula = InductorFormula::log1p_of_nonzero;
  } else if (torch_has(arguments, kCompiledExponentialByLog)) {
    formula = InductorFormula::log;
  }
  const double rate = arguments.real("rate");
  return plan_quantile<Real>(arguments, formula, "rate", -1 / rate, 0,
                             {"exponential", {{"rate", rate}}});
}

template <typename Real>
Planned plan_compiled_cauchy(const Arguments& arguments) {
  const Real median = real<Real>(arguments, "median");
  const double sigma = arguments.real("sigma");
  return plan_quantile<Real>(arguments, InductorFormula::cauchy, "sigma", sigma, median,
                             {"cauchy", {{"median", median}, {"sigma", sigma}}});
}

template <typename Real>
Planned plan_compiled_geometric(const Arguments& arguments) {
  const double p = arguments.real("p");
  if (p == 0 || p == 1) {
    arguments.reject("p", "above 0 and below 1");
  }
  if (!torch_has(arguments, kDividesByReciprocal)) {
    arguments.reject(kTorchVersion.name,
                     std::string(kDividesByReciprocal.since) +
                         " or later, since the earlier quotient is not followed");
  }
  return plan_quantile<Real>(arguments, InductorFormula::geometric, "p",
                             1 / scalar::f64::log1p_of_negative(-p), 0, {"geometric", {{"p", p}}});
}

template <typename Real>
Planned plan_compiled_log_normal(const Arguments& arguments) {
  const detail::InductorLogNormal<Real> log_normal{
      {},
      real<Real>(arguments, "mean"),
      real<Real>(arguments, "std"),
      std::is_same_v<Real, float> && !torch_has(arguments, kCompiledAccurateExp)};
  if (log_normal.std == 1 && log_normal.mean != 0) {
    refuse_fusion_after_rand4x(arguments);
  }
  return planned_on(inductor_stream(arguments, std::nullopt), arguments, log_normal,
                    arguments.dtype,
                    {"log_normal", {{"mean", log_normal.mean}, {"std", log_normal.std}}});
}

constexpr Parameter kOp{
    "op", "how many random operators come before it in its graph", Kind::integer, "0", 0, 6143};
constexpr auto kVariants = std::to_array<std::string_view>({"plain", "aligned", "rand4x"});

constexpr Parameter variant_among(std::size_t count) {
  return {.name = "variant",
          .help = "Inductor's way to draw; aligned is its align_random_eager",
          .kind = Kind::text,
          .choices = std::span(kVariants).first(count)};
}

template <typename... Own>
constexpr auto in_graph(Own... own) {
  return parameters(own..., kOp, variant_among(3));
}

constexpr auto kCompiledPlain = in_graph();
constexpr auto kCompiledRandint =
    parameters(Parameter{"low", "the least value", Kind::integer, "0"},
               Parameter{.name = "high",
                         .help = "1 above the greatest value",
                         .kind = Kind::integer,
                         .example = "100"},
               kOp);
constexpr auto kCompiledDropout = in_graph(
    Parameter{"p", "the probability of dropping, which gives 0", Kind::probability, "0.5"});
constexpr auto kCompiledBernoulli =
    in_graph(Parameter{"p", "the probability of 1", Kind::probability, "0.5"});
constexpr auto kCompiledExponential =
    in_graph(Parameter{"rate", "the rate, which PyTorch calls lambd", Kind::positive, "1"});
/// Under rand4x, its last bits can depend on the autotuner.
constexpr auto kCompiledCauchy =
    parameters(Parameter{"median", "the location", Kind::real, "0"},
               Parameter{"sigma", "the scale", Kind::positive, "1"}, kOp, variant_among(2));
constexpr auto kCompiledGeometric =
    in_graph(Parameter{.name = "p",
                       .help = "the probability of success, neither 0 nor 1",
                       .kind = Kind::probability,
                       .example = "0.2"});
constexpr auto kCompiledLogNormal =
    in_graph(Parameter{"mean", "the mean of the logarithm", Kind::real, "1"},
             Parameter{"std", "the standard deviation of the logarithm", Kind::positive, "2"});

constexpr std::array kCompiledIntegers{DType::int64, DType::int32, DType::int16, DType::int8,
                                       DType::uint8};
constexpr auto kCompiledMasks = floats_and(DType::uint8, DType::boolean);

/// Inductor numbers the elements in 32 bits. The GPU's size matters only to the variant `aligned`.
constexpr RecipeTraits in_inductor(bool dtype_is_of_input = false) {
  RecipeTraits traits = unaudited(Launch::gpu, at_most<kMaxThreads>);
  traits.dtype_is_of_input = dtype_is_of_input;
  return traits;
}

// clang-format off
constexpr std::array kCompiledRows = std::to_array<RecipeRow>({
    {"torch.compile.rand", "rand under torch.compile", kCompiledPlain, {}, kFloats,
     plan_compiled_rand, in_inductor()},
    {"torch.compile.randn", "randn under torch.compile", kCompiledPlain, {}, kFloats,
     plan_compiled_randn, in_inductor()},
    {"torch.compile.randint", "randint under torch.compile", kCompiledRandint, {},
     kCompiledIntegers, plan_compiled_randint, in_inductor()},
    {"torch.compile.dropout", "the uint8 mask of dropout under torch.compile", kCompiledDropout, {},
     kFloats, plan_compiled_dropout, in_inductor(true)},
    {"torch.compile.bernoulli", "bernoulli_ with one probability under torch.compile",
     kCompiledBernoulli, {}, kCompiledMasks, plan_compiled_bernoulli, in_inductor()},
    {"torch.compile.exponential", "exponential_ under torch.compile", kCompiledExponential, {},
     kFloats, by_precision<plan_compiled_exponential<float>, plan_compiled_exponential<double>>,
     in_inductor()},
    {"torch.compile.cauchy", "cauchy_ under torch.compile", kCompiledCauchy, {}, kFloats,
     by_precision<plan_compiled_cauchy<float>, plan_compiled_cauchy<double>>, in_inductor()},
    {"torch.compile.geometric", "geometric_ under torch.compile", kCompiledGeometric, {}, kFloats,
     by_precision<plan_compiled_geometric<float>, plan_compiled_geometric<double>>, in_inductor()},
    {"torch.compile.log_normal", "log_normal_ under torch.compile", kCompiledLogNormal, {}, kFloats,
     by_precision<plan_compiled_log_normal<float>, plan_compiled_log_normal<double>>,
     in_inductor()},
});
// clang-format on

}  // namespace

std::span<const RecipeRow> torch_compile_rows() { return kCompiledRows; }

}  // namespace samebits
