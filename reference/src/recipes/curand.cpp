// cuRAND (10.4): its host API in the default ordering, and a kernel whose threads call its device
// API.

#include <algorithm>
#include <array>

#include "recipes/curand_host.hpp"
#include "recipes/poisson_table.hpp"
#include "recipes/row.hpp"
#include "recipes/torch_layout.hpp"
#include "scalar/curand.hpp"
#include "scalar/sampler_constants.hpp"

namespace samebits {
namespace {

using detail::StateFunction;

constexpr double kLeastNormalRate = 2000;
constexpr double kGreatestHostRate = 400'000;

/// What a row draws, in either API.
struct CurandDraw {
  StateFunction function;
  Distribution distribution;
};

curand::Generator generator_of(const Arguments& arguments) {
  return curand::generator_named(arguments.has("generator") ? arguments.text("generator")
                                                            : "philox");
}

CurandDraw curand_bits_call(const Arguments& /*arguments*/) {
  return {detail::Bits<std::uint32_t>{}, {"bits", {}}};
}

CurandDraw curand_uniform_call(const Arguments& arguments) {
  const bool is_double = arguments.dtype == DType::float64;
  return {is_double ? StateFunction(scalar::kCurandDouble) : detail::CurandUniform{},
          {"uniform", {{"low", 0.0}, {"high", 1.0}}}};
}

CurandDraw device_uniform(const Arguments& arguments) {
  CurandDraw draw = curand_uniform_call(arguments);
  if (arguments.dtype == DType::float64 && generator_of(arguments) == curand::Generator::philox) {
    draw.function = detail::CurandShortDouble{};
  }
  return draw;
}

template <bool kIsLog>
CurandDraw of_normals(const Arguments& arguments) {
  const std::string_view law = kIsLog ? "log_normal" : "normal";
  if (arguments.dtype == DType::float64) {
    const detail::CurandNormal<double> normal{{}, arguments.real("mean"), arguments.real("std")};
    return {kIsLog ? StateFunction(detail::TorchLogNormal<double>{{}, normal}) : normal,
            {law, {{"mean", normal.mean}, {"std", scalar::abs(normal.std)}}}};
  }
  const detail::CurandNormal<float> normal{{}, arguments.real32("mean"), arguments.real32("std")};
  return {kIsLog ? StateFunction(detail::CurandLogNormal{{}, normal}) : normal,
          {law, {{"mean", normal.mean}, {"std", scalar::abs(normal.std)}}}};
}

CurandDraw host_poisson(const Arguments& arguments) {
  const double rate = arguments.real("rate");
  if (rate > kGreatestHostRate) {
    arguments.reject("rate", "at most 400000, as in cuRAND");
  }
  CurandDraw draw{detail::CurandNormalPoisson<float>{{}, rate}, {"poisson", {{"rate", rate}}}};
  if (rate < kLeastNormalRate) {
    draw.function = detail::CurandAliasPoisson{
        {}, rate, std::make_shared<std::vector<detail::AliasColumn>>(poisson_table(rate))};
  }
  return draw;
}

CurandDraw device_poisson(const Arguments& arguments) {
  const double rate = arguments.real("rate");
  return {rate > scalar::kGreatestRejectionRate
              ? StateFunction(detail::CurandNormalPoisson<double>{{}, rate})
              : detail::CurandPoisson{{}, rate},
          {"poisson", {{"rate", rate}}}};
}

template <auto draw_of>
Planned on_host(const Arguments& arguments) {
  const auto [function, distribution] = draw_of(arguments);
  return {curand_host_plan(generator_of(arguments), function, arguments), distribution};
}

template <auto draw_of>
Planned on_device(const Arguments& arguments) {
  const auto [function, distribution] = draw_of(arguments);
  const std::uint64_t run = arguments.word("run");
  const std::uint64_t runs = std::max<std::uint64_t>(ceil_div(arguments.count, run), 1);
  const std::uint64_t threads =
      arguments.has("lanes") ? std::min(arguments.word("lanes"), runs) : runs;
  return {detail::StatePlan{{arguments.dtype},
                            generator_of(arguments),
                            arguments.word("seed"),
                            arguments.word("subsequence"),
                            arguments.word("offset"),
                            {},
                            threads,
                            run,
                            0,
                            0,
                            function},
          distribution};
}

constexpr auto kCurandGenerators = std::to_array<std::string_view>({"philox", "xorwow"});
constexpr Parameter kCurandGenerator{
    .name = "generator",
    .help = "philox, the default here, or xorwow, which is cuRAND's",
    .kind = Kind::text,
    .choices = kCurandGenerators};

constexpr std::array kOfHost = std::to_array<Parameter>({
    kCurandGenerator,
    {"after", "the generator's earlier calls, such as uniform:100,normal.float64:50", Kind::text},
});

constexpr std::array kOfDevice = std::to_array<Parameter>({
    kCurandGenerator,
    {"subsequence", "that of thread 0", Kind::word, "0"},
    {"lanes", "the threads, which take turns; by default each has one turn", Kind::integer, "", 1,
     kMaxCount},
    {"run", "the elements in a row that a thread draws in its turn", Kind::integer, "1", 1,
     kMaxCount},
});

constexpr std::array kMeanAndStd = std::to_array<Parameter>({
    {"mean", "the normal's mean", Kind::real, "0"},
    {"std", "its standard deviation; a negative one mirrors it", Kind::real, "1"},
});

constexpr std::array kCurandRate{Parameter{"rate", "the mean", Kind::positive, "1"}};

template <const auto& kOwn, const auto& kOfApi>
constexpr auto kBoth = [] {
  std::array<Parameter, kOwn.size() + kOfApi.size()> both{};
  std::ranges::copy(kOfApi, std::ranges::copy(kOwn, both.begin()).out);
  return both;
}();

constexpr std::array kCurandWords{DType::uint32};
constexpr std::array kCurandFloats{DType::float32, DType::float64};

constexpr RecipeTraits curand_traits(bool includes_upper_bound = false) {
  return {.system = System::curand,
          .launch = Launch::irrelevant,
          .includes_upper_bound = includes_upper_bound,
          .dtype_is_of_input = false,
          .audited = true,
          .max_count = at_most<>,
          .of_matrices = false,
          .order = Order::of_output,
          .dispatches = false};
}

// clang-format off
constexpr std::array kCurandRows = std::to_array<RecipeRow>({
    {"curand.bits", "cuRAND's curandGenerate",
     kOfHost, {}, kCurandWords, on_host<curand_bits_call>, curand_traits()},
    {"curand.uniform", "cuRAND's curandGenerateUniform, in (0, 1]",
     kOfHost, {}, kCurandFloats, on_host<curand_uniform_call>, curand_traits(true)},
    {"curand.normal", "cuRAND's curandGenerateNormal",
     kBoth<kMeanAndStd, kOfHost>, {}, kCurandFloats, on_host<of_normals<false>>, curand_traits()},
    {"curand.log_normal", "cuRAND's curandGenerateLogNormal",
     kBoth<kMeanAndStd, kOfHost>, {}, kCurandFloats, on_host<of_normals<true>>, curand_traits()},
    {"curand.poisson", "cuRAND's curandGeneratePoisson",
     kBoth<kCurandRate, kOfHost>, {}, kCurandWords, on_host<host_poisson>, curand_traits()},
    {"curand.device.bits", "threads that call curand",
     kOfDevice, {}, kCurandWords, on_device<curand_bits_call>, curand_traits()},
    {"curand.device.uniform", "threads that call curand_uniform or curand_uniform_double",
     kOfDevice, {}, kCurandFloats, on_device<device_uniform>, curand_traits(true)},
    {"curand.device.normal", "threads that call curand_normal or curand_normal_double",
     kBoth<kMeanAndStd, kOfDevice>, {}, kCurandFloats, on_device<of_normals<false>>, curand_traits()},
    {"curand.device.log_normal", "threads that call curand_log_normal or curand_log_normal_double",
     kBoth<kMeanAndStd, kOfDevice>, {}, kCurandFloats, on_device<of_normals<true>>, curand_traits()},
    {"curand.device.poisson", "threads that call curand_poisson",
     kBoth<kCurandRate, kOfDevice>, {}, kCurandWords, on_device<device_poisson>, curand_traits()},
});
// clang-format on

}  // namespace

std::span<const RecipeRow> curand_rows() { return kCurandRows; }

}  // namespace samebits
