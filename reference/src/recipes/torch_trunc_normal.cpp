// torch.nn.init.trunc_normal_, which is Python around other operators. It inverts the normal's CDF
// up to PyTorch 2.11, and from 2.12 on draws whole tensors again until every element is accepted.

#include <algorithm>
#include <array>
#include <cmath>
#include <string>

#include "recipes/torch_release.hpp"
#include "recipes/torch_row.hpp"
#include "scalar/torch.hpp"
#include "scalar/trunc_normal.hpp"

namespace samebits {
namespace {

/// With the C library's erf, as Python's math.erf is.
double normal_cdf_at(const Arguments& arguments, std::string_view bound) {
  const double z = (arguments.real(bound) - arguments.real("mean")) / arguments.real("std");
  return (1 + ::erf(z / scalar::sqrt_rn(2.0))) / 2;
}

/// A bound may be infinite, though no finite one may round to that.
template <typename Real>
Real bound_of(const Arguments& arguments, std::string_view name) {
  const double bound = arguments.real(name);
  return scalar::is_finite(bound) ? real<Real>(arguments, name) : static_cast<Real>(bound);
}

/// The call of another recipe on the same tensor and generator.
Recipe sampler_for(const Arguments& arguments, std::string_view name, Parameters own) {
  Parameters given = arguments.parameters();
  for (const char* each : {"mean", "std", "low", "high"}) {
    given.erase(each);
  }
  given.merge(own);
  return {name, given};
}

template <typename Real>
Planned by_inversion(const Arguments& arguments) {
  const Recipe uniforms = sampler_for(arguments, "torch.uniform",
                                      {{"low", 2 * normal_cdf_at(arguments, "low") - 1},
                                       {"high", 2 * normal_cdf_at(arguments, "high") - 1}});
  Planned planned = detail::state_of(uniforms).planned;
  detail::Transform& transform = std::get<detail::BlockPlan>(planned.plan).transform;
  transform = detail::TorchTruncNormal<Real>{
      {},
      transform.template get<detail::TorchUniform<Real>>(),
      static_cast<Real>(arguments.real("std") * scalar::sqrt_rn(2.0)),
      real<Real>(arguments, "mean"),
      bound_of<Real>(arguments, "low"),
      bound_of<Real>(arguments, "high"),
      arguments.dtype};
  return planned;
}

Planned rejecting(const Arguments& arguments, std::vector<Recipe> sources,
                  const detail::TorchRejection& rejection) {
  if (arguments.count > INT32_MAX) {
    reject("count", "at most 2147483647 where PyTorch may reject an element", arguments.count);
  }
  Planned planned(
      detail::WholePlan{
          {arguments.dtype}, arguments.count, arguments.count, std::move(sources), rejection},
      {});
  planned.next_offset_of = scalar::offset_after_rejections;
  return planned;
}

template <typename Real>
Planned by_rejecting_normals(const Arguments& arguments) {
  const Recipe normals =
      sampler_for(arguments, "torch.normal",
                  {{"mean", arguments.value("mean")}, {"std", arguments.value("std")}});
  // No standard value is this far out, so wider bounds reject nothing, and it is only normal_.
  constexpr Real kReach = 9;
  const Real mean = real<Real>(arguments, "mean");
  const Real std = real<Real>(arguments, "std");
  const auto low = static_cast<Real>(arguments.real("low"));
  const auto high = static_cast<Real>(arguments.real("high"));
  if (low <= scalar::fma(-kReach, std, mean) && scalar::fma(kReach, std, mean) <= high) {
    return detail::state_of(normals).planned;
  }
  return rejecting(arguments, {normals},
                   {.low = scalar::narrowed(low, arguments.dtype),
                    .high = scalar::narrowed(high, arguments.dtype)});
}

Planned by_rejecting_uniforms(const Arguments& arguments) {
  const double mean = arguments.real("mean");
  const double std = arguments.real("std");
  const double z = (std::clamp(mean, arguments.real("low"), arguments.real("high")) - mean) / std;
  // The density is within reach of its peak over about 1/(|z| + 0.4) deviations.
  if (!((arguments.real("high") - arguments.real("low")) / std * (std::abs(z) + 0.4) < 1000)) {
    arguments.reject("high",
                     "closer to low, since from PyTorch 2.12 on fewer than one draw in 1000 "
                     "would be accepted");
  }
  return rejecting(
      arguments,
      {sampler_for(arguments, "torch.uniform",
                   {{"low", arguments.value("low")}, {"high", arguments.value("high")}}),
       sampler_for(arguments, "torch.uniform", {})},
      {.mean = mean, .inverse_std = 1 / std, .log_peak = -0.5 * (z * z)});
}

template <typename Real>
Planned by_method(const Arguments& arguments) {
  if (arguments.count == 0 || !torch_has(arguments, kTruncNormalRejects)) {
    return by_inversion<Real>(arguments);
  }
  const double mass = normal_cdf_at(arguments, "high") - normal_cdf_at(arguments, "low");
  return mass > 0.3 ? by_rejecting_normals<Real>(arguments) : by_rejecting_uniforms(arguments);
}

Planned plan_trunc_normal(const Arguments& arguments) {
  if (scalar::is_nan(arguments.real("low"))) {
    arguments.reject("low", "a number");
  }
  if (!(arguments.real("high") >= arguments.real("low"))) {
    arguments.reject("high", "at least low");
  }
  Planned planned = by_precision<by_method<float>, by_method<double>>(arguments);
  planned.distribution = {"truncated_normal", {}};
  for (const char* name : {"mean", "std", "low", "high"}) {
    planned.distribution.parameters.emplace(name, arguments.value(name));
  }
  return planned;
}

constexpr auto kTruncNormal =
    parameters(Parameter{"mean", "the mean before truncation", Kind::real, "0"},
               Parameter{"std", "the standard deviation before truncation", Kind::positive, "1"},
               Parameter{"low", "the lower bound, which PyTorch calls a", Kind::any_real, "-2"},
               Parameter{"high", "the upper bound, which PyTorch calls b", Kind::any_real, "2"});

// clang-format off
constexpr std::array kTruncNormalRows = std::to_array<RecipeRow>({
    {"torch.trunc_normal", "PyTorch's nn.init.trunc_normal_", kTruncNormal, {}, kFloats,
     plan_trunc_normal, on_grid(false)},
});
// clang-format on

}  // namespace

std::span<const RecipeRow> torch_trunc_normal_rows() { return kTruncNormalRows; }

}  // namespace samebits
