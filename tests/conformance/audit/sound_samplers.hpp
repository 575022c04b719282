#pragma once

// Samplers in which an audit must find nothing: the project's own and <random>'s, in every dtype.

#include <random>
#include <string>
#include <vector>

#include "samebits/conformance/live_audit.hpp"
#include "toy_samplers.hpp"

namespace samebits::conformance {

struct SoundSampler {
  std::string name;
  Sampler sampler;
  Distribution law;
  DType dtype;
};

inline Sampler from_recipe(const std::string& recipe, const Parameters& parameters = {}) {
  return [=](const View& out, Generator& generator) {
    Generator on_gpu(0, "t4", "2.11");
    on_gpu.set_state(generator.state());
    on_gpu.fill(out, recipe, parameters, {.threads = 1});
    generator.set_state(on_gpu.state());
  };
}

/// A fresh engine for each call, seeded with all of the generator's state.
template <typename Engine, typename Standard>
Sampler from_std(Standard distribution) {
  return [distribution = std::move(distribution)](const View& out, Generator& generator) {
    const auto [seed, offset] = generator.reserve(4);
    std::seed_seq words{seed, seed >> 32, offset, offset >> 32};
    Engine engine(words);
    Standard fresh = distribution;
    toy::fill_with(out, [&](std::int64_t) { return fresh(engine); });
  };
}

/// <random> has no 16-bit uniform. This one keeps below the values that would round up to 1.
inline auto clamped_uniform(DType dtype) {
  return [largest = dtype == DType::float16 ? 1 - 0x1p-11F : 1 - 0x1p-8F](auto& engine) {
    return std::min(std::uniform_real_distribution<float>()(engine), largest);
  };
}

template <typename Engine, typename Real>
void add_std_floats(std::vector<SoundSampler>& all, DType dtype) {
  const auto add = [&](const char* name, const auto& distribution, const Distribution& law) {
    all.push_back({name, from_std<Engine>(distribution), law, dtype});
  };
  if (size_of(dtype) == 2) {
    add("std.uniform", clamped_uniform(dtype), {"uniform", {}});
  } else {
    add("std.uniform", std::uniform_real_distribution<Real>(), {"uniform", {}});
  }
  add("std.normal", std::normal_distribution<Real>(3, 2), {"normal", {{"mean", 3}, {"std", 2}}});
  add("std.cauchy", std::cauchy_distribution<Real>(), {"cauchy", {}});
  add("std.exponential", std::exponential_distribution<Real>(4), {"exponential", {{"rate", 4}}});
  add("std.log_normal", std::lognormal_distribution<Real>(),
      {"log_normal", {{"mean", 0}, {"std", 1}}});
  add("std.gamma", std::gamma_distribution<Real>(2, 0.5),
      {"gamma", {{"concentration", 2}, {"rate", 2}}});
  // In float, libstdc++'s is infinite once in 2^25 values.
  add("std.extreme_value", std::extreme_value_distribution<double>(), {"gumbel", {}});
  add("std.weibull", std::weibull_distribution<Real>(1.5),
      distribution_with([](double x) { return -std::expm1(-x * std::sqrt(x)); }, 0));
}

inline std::vector<SoundSampler> sound_samplers() {
  using enum DType;
  std::vector<SoundSampler> all;
  const auto add_recipe = [&](const char* name, const Distribution& law, DType dtype,
                              const Parameters& parameters = {}) {
    all.push_back({name, from_recipe(name, parameters), law, dtype});
  };
  for (const DType dtype : {float32, float16, bfloat16, float64}) {
    add_recipe("samebits.cauchy", {"cauchy", {{"median", 5}, {"sigma", 2}}}, dtype,
               {{"median", 5}, {"sigma", 2}});
    add_recipe("torch.uniform", {"uniform", {{"low", -1}, {"high", 3}}}, dtype,
               {{"low", -1}, {"high", 3}});
    add_recipe("torch.normal", {"normal", {}}, dtype);
    add_recipe("torch.log_normal", {"log_normal", {{"mean", 1}, {"std", 2}}}, dtype);
    add_recipe("torch.cauchy", {"cauchy", {}}, dtype);
    add_recipe("torch.exponential", {"exponential", {}}, dtype);
    add_recipe("torch.bernoulli", {"bernoulli", {{"p", 0.3}}}, dtype, {{"p", 0.3}});
    (dtype == float64 ? add_std_floats<std::mt19937_64, double>
                      : add_std_floats<std::mt19937, float>)(all, dtype);
  }
  for (const DType dtype : {complex64, complex128}) {
    add_recipe("torch.uniform", {"uniform", {}}, dtype);
  }
  for (const DType dtype : {int8, uint8, int16, uint16, int32, uint32, int64, uint64}) {
    const std::int64_t high = size_of(dtype) < 4 ? 100 : 200'000'000;
    add_recipe("torch.randint", {"randint", {{"low", 0}, {"high", 64}}}, dtype, {{"high", 64}});
    all.push_back({"std.randint",
                   from_std<std::mt19937>(std::uniform_int_distribution<std::int64_t>(3, high - 1)),
                   {"randint", {{"low", 3}, {"high", high}}},
                   dtype});
  }
  all.push_back({"std.bernoulli",
                 from_std<std::mt19937>(std::bernoulli_distribution(0.02)),
                 {"bernoulli", {{"p", 0.02}}},
                 uint8});
  const auto add_counts = [&](const char* name, const auto& distribution, const Distribution& law) {
    all.push_back({name, from_std<std::mt19937>(distribution), law, int32});
  };
  add_counts("std.poisson", std::poisson_distribution<int>(3), {"poisson", {{"rate", 3}}});
  add_counts("std.poisson", std::poisson_distribution<int>(1e9), {"poisson", {{"rate", 1e9}}});
  add_counts("std.binomial", std::binomial_distribution<int>(20, 0.3),
             {"binomial", {{"trials", 20}, {"p", 0.3}}});
  add_counts("std.geometric", std::geometric_distribution<int>(0.1),
             {"geometric", {{"p", 0.1}, {"low", 0}}});
  add_counts("std.discrete", std::discrete_distribution<int>{4, 0, 3, 1},
             {"categorical", {{"probabilities", "4,0,3,1"}}});
  return all;
}

}  // namespace samebits::conformance
