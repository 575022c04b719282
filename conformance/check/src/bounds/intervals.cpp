#include "bounds/intervals.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <stdexcept>

#include "bounds/steps.hpp"
#include "elements.hpp"
#include "samebits/detail/interruption.hpp"

namespace samebits::conformance {
namespace {

using detail::UniformColumns, detail::Uniforms;

constexpr double kTritonLowest = 1e-7F;

/// Rounding is monotonic, so the ends' roundings enclose that of every value between them. A 16-bit
/// result may be rounded once or twice.
inline Interval narrowed(Interval x, DType dtype) {
  return {float_of(nearest_bits(x.low, dtype), dtype),
          float_of(nearest_bits(x.high, dtype), dtype)};
}

/// The transforms. Each has the steps that it has on the GPU.
class Transforms {
 public:
  static const Transforms& of_this_thread() {
    // A static would be made under a lock, which a fork could leave taken.
    thread_local const Transforms transforms;
    return transforms;
  }

  template <typename Real>
  const Steps<Real>& precise() const {
    return std::get<const Steps<Real>&>(std::tie(singles_[0], doubles_));
  }

  template <typename Real>
  const Steps<Real>& approximate() const {
    return std::get<const Steps<Real>&>(std::tie(singles_[1], doubles_));
  }

  static Steps<float>::Range triton_radius(const Steps<float>& steps, double u) {
    return steps.radius(std::max(u, kTritonLowest));
  }

  static Steps<float>::Range flaggems_tangent(const Steps<float>& steps, double u) {
    return steps.tangent(std::clamp(u, kTritonLowest, 1 - 0x1p-23));
  }

  template <typename Word>
  auto range_of(const detail::TritonNormal<Word>& normal, const Uniforms& u) const {
    const Steps<float>& steps = singles_[normal.approximate ? 1 : 0];
    return steps.times(triton_radius(steps, u.first), steps.turn(u.second, u.sine));
  }

  auto range_of(const detail::FlagGemsCauchy& cauchy, const Uniforms& u) const {
    const auto& steps = precise<float>();
    return steps.affine(flaggems_tangent(steps, u.first), cauchy.sigma, cauchy.median);
  }

  /// The source has a product and a sum. Fusing them is the compiler's choice.
  auto range_of(const detail::FlagGemsUniform& uniform, const Uniforms& u) const {
    return precise<float>().affine({u.first, u.first}, uniform.range, uniform.low);
  }

  auto range_of(const detail::FlagGemsRandn& /*randn*/, const Uniforms& u) const {
    const auto& steps = precise<float>();
    return steps.times(triton_radius(steps, u.first), steps.taylor_turn(u.second, u.sine));
  }

  template <typename Real>
  auto range_of(const detail::FlagGemsNormal<Real>& normal, const Uniforms& u) const {
    const Interval z =
        narrowed(precise<float>().stored(range_of(detail::FlagGemsRandn{}, u)), normal.dtype);
    return precise<Real>().affine({z.low, z.high}, normal.std, normal.mean);
  }

  auto range_of(const detail::FlagGemsLogNormal& log_normal, const Uniforms& u) const {
    const auto& steps = precise<float>();
    return steps.exp(
        steps.affine(range_of(detail::FlagGemsRandn{}, u), log_normal.std, log_normal.mean));
  }

  auto range_of(const detail::FlagGemsExponential& exponential, const Uniforms& u) const {
    const auto& steps = precise<float>();
    const double least = exponential.least;
    return steps.affine(
        u.first >= 1 - least ? Steps<float>::Range{least, least} : steps.taylor_minus_log(u.first),
        exponential.scale, 0);
  }

  auto range_of(const detail::FlagGemsGeometric& geometric, const Uniforms& u) const {
    const auto& steps = precise<float>();
    return steps.trials(steps.minus_log(u.first), geometric.p);
  }

  template <typename Real>
  auto range_of(const detail::InductorQuantile<Real>& quantile, const Uniforms& u) const {
    using detail::InductorFormula;
    const auto& steps = precise<Real>();
    if (quantile.formula == InductorFormula::cauchy) {
      return steps.affine(steps.unclamped_tangent(u.first), quantile.scale, quantile.shift);
    }
    const double argument = quantile.formula == InductorFormula::log ? u.first : 1 - u.first;
    auto range = steps.affine(steps.minus_log(argument), -quantile.scale, 0);
    if (quantile.formula == InductorFormula::geometric) {
      range = {std::floor(range.low) + 1, std::floor(range.high) + 1};
    }
    return range;
  }

  template <typename Real>
  auto range_of(const detail::InductorLogNormal<Real>& log_normal, const Uniforms& u) const {
    const auto normal = range_of(detail::TritonNormal<std::uint32_t>{}, u);
    const auto& steps = precise<Real>();
    return steps.exp(steps.affine({normal.low, normal.high}, log_normal.std, log_normal.mean));
  }

  /// Its pairs are in the other order than cuRAND's.
  auto range_of(const detail::StatelessNormal<float>& normal, const Uniforms& u) const {
    const auto& steps = approximate<float>();
    return steps.affine(steps.times(steps.radius(u.first), steps.turn(u.second, !u.sine)),
                        normal.std, normal.mean);
  }

  template <typename Real>
  auto range_of(const detail::CurandNormal<Real>& normal, const Uniforms& u) const {
    const auto& steps = precise<Real>();
    const auto turn = approximate<Real>().turn(u.second, u.sine);
    return steps.affine(steps.times(steps.radius(u.first), turn), normal.std, normal.mean);
  }

  auto range_of(const detail::CurandLogNormal& log_normal, const Uniforms& u) const {
    return precise<float>().exp(range_of(log_normal.normal, u));
  }

  template <typename Real>
  auto range_of(const detail::TorchLogNormal<Real>& log_normal, const Uniforms& u) const {
    return precise<Real>().exp(range_of(log_normal.normal, u));
  }

  template <typename Real>
  auto range_of(const detail::TorchCauchy<Real>& cauchy, const Uniforms& u) const {
    const double margin = std::is_same_v<Real, float> ? 0x1p-23 : 0;
    const auto& steps = approximate<Real>();
    return steps.affine(steps.tangent(std::clamp(u.first, margin, 1 - margin)), cauchy.sigma,
                        cauchy.median);
  }

  template <typename Real>
  auto range_of(const detail::TorchExponential<Real>& exponential, const Uniforms& u) const {
    const double highest = 1 - double{std::numeric_limits<Real>::epsilon()} / 2;
    const auto& steps = approximate<Real>();
    return steps.over(steps.minus_log(std::min(u.first, highest)), exponential.rate);
  }

  auto range_of(const detail::TorchFineExponential& exponential, const Uniforms& u) const {
    const auto& steps = approximate<float>();
    return steps.over(steps.minus_log(u.first), exponential.rate);
  }

  template <typename Real, typename Value>
  auto range_of(const detail::TorchGeometric<Real, Value>& geometric, const Uniforms& u) const {
    const auto& steps = approximate<Real>();
    return steps.trials(steps.minus_log(u.first), geometric.p);
  }

 private:
  std::array<Steps<float>, 2> singles_{Steps<float>(false), Steps<float>(true)};
  Steps<double> doubles_{false};
};

template <typename Transform>
concept Bounded = Transform::kTraits.tolerance == detail::Tolerance::interval;

struct IntervalColumns {
  std::array<double, UniformColumns::kLength> low;
  std::array<double, UniformColumns::kLength> high;
};

#ifdef __x86_64__
template <typename Loop>
[[gnu::target("avx512f"), gnu::flatten]] void with_avx512(Loop loop) {
  loop();
}

template <typename Loop>
[[gnu::target("avx2"), gnu::flatten]] void with_avx2(Loop loop) {
  loop();
}

/// An element is one long chain of steps, so the time falls with the width of the vectors.
template <typename Loop>
void with_widest_vectors(const Loop& loop) {
  if (__builtin_cpu_supports("avx512f")) {
    with_avx512(loop);
  } else if (__builtin_cpu_supports("avx2")) {
    with_avx2(loop);
  } else {
    loop();
  }
}
#else
template <typename Loop>
[[gnu::flatten]] void with_widest_vectors(Loop loop) {
  loop();
}
#endif

template <Bounded Transform>
IntervalColumns bound_columns(const Transform& transform, const UniformColumns& u,
                              std::size_t count) {
  IntervalColumns ends;
  // NOLINTNEXTLINE(readability-redundant-typename): Clang 14 needs it.
  using Real = typename Transform::Real;
  // Copies, since the compiler must see that no store changes them.
  const auto loop = [transforms = Transforms::of_this_thread(), transform, count, &u, &ends] {
    // Whole vectors, so that the compiler needs no second loop for the rest.
    constexpr std::size_t kWidth = std::is_same_v<Real, float> ? UniformColumns::kPadding : 1;
    const std::size_t padded = (count + kWidth - 1) / kWidth * kWidth;
    for (std::size_t i = 0; i < padded; ++i) {
      const Interval allowed =
          transforms.precise<Real>().stored(transforms.range_of(transform, u.at(i)));
      ends.low[i] = allowed.low;
      ends.high[i] = allowed.high;
    }
  };
  if constexpr (std::is_same_v<Real, float>) {
    with_widest_vectors(loop);
  } else {
    loop();
  }
  return ends;
}

void bound(const detail::BlockPlan& plan, const UniformColumns& uniforms,
           std::span<Interval> allowed) {
  const IntervalColumns ends =
      plan.transform.visit([&]<typename Transform>(const Transform& transform) {
        if constexpr (Bounded<Transform>) {
          return bound_columns(transform, uniforms, allowed.size());
        } else {
          return IntervalColumns{};
        }
      });
  // An integer is converted from a float32.
  const DType dtype = is_integer(plan.dtype) ? DType::float32 : plan.dtype;
  for (std::size_t i = 0; i < allowed.size(); ++i) {
    allowed[i] = narrowed({ends.low[i], ends.high[i]}, dtype);
  }
}

const detail::BlockPlan& bounded_plan_of(const Recipe& recipe) {
  if (!has_bound(recipe)) {
    throw std::invalid_argument(std::string(recipe.name()) + " is always exact");
  }
  return detail::block_plan_of(recipe);
}

template <auto kRangeOf>
Interval as_float32(double u) {
  const Transforms& transforms = Transforms::of_this_thread();
  const Steps<float>& steps = transforms.precise<float>();
  return narrowed(steps.stored(kRangeOf(steps, u)), DType::float32);
}

}  // namespace

std::uint64_t position_of(const Recipe& recipe, std::int64_t index) {
  const Dims& shape = recipe.shape();
  std::uint64_t position = 0;
  for (std::size_t dim = shape.size(); dim-- > 0; index /= shape[dim]) {
    position += index % shape[dim] * detail::tensor_of(recipe).steps[dim];
  }
  return position;
}

bool has_bound(const Recipe& recipe) {
  return detail::has_block_plan(recipe) &&
         detail::block_plan_of(recipe).transform.visit(
             []<typename Transform>(const Transform&) { return Bounded<Transform>; });
}

std::vector<Interval> allowed_intervals(const Recipe& recipe,
                                        std::span<const std::int64_t> indices) {
  constexpr std::uint64_t kDrawsPerBound = 10;
  detail::interruption_point(kDrawsPerBound * indices.size());
  const detail::BlockPlan& plan = bounded_plan_of(recipe);
  const bool is_row_major = plan.steps == row_major_strides(recipe.shape());
  const auto is_outside = [count = recipe.count()](std::int64_t index) {
    return index < 0 || index >= count;
  };
  if (std::ranges::count_if(indices, is_outside) > 0) {
    throw std::invalid_argument("index " +
                                std::to_string(*std::ranges::find_if(indices, is_outside)) +
                                " is outside the tensor");
  }
  const auto parts = static_cast<std::size_t>(plan.parts);
  std::vector<Interval> allowed(indices.size() * parts);
  std::array<std::uint64_t, UniformColumns::kLength> positions{};
  for (std::size_t done = 0; done < allowed.size(); done += positions.size()) {
    const std::size_t some = std::min(positions.size(), allowed.size() - done);
    if (is_row_major && parts == 1) {
      std::copy_n(&indices[done], some, positions.begin());
    } else {
      for (std::size_t n = 0; n < some; ++n) {
        positions[n] = position_of(recipe, indices[(done + n) / parts]) * parts + n % parts;
      }
    }
    bound(plan, uniforms_at(plan, std::span(positions).first(some)),
          std::span(allowed).subspan(done, some));
  }
  return allowed;
}

Interval allowed_interval(const Recipe& recipe, const Uniforms& uniforms) {
  UniformColumns columns{};
  columns.set(0, uniforms);
  Interval allowed{};
  bound(bounded_plan_of(recipe), columns, {&allowed, 1});
  return allowed;
}

UniformBound find_uniform_bound(std::string_view primitive) {
  if (primitive == "box_muller.radius") {
    return as_float32<Transforms::triton_radius>;
  }
  if (primitive == "box_muller.cos") {
    return as_float32<[](const Steps<float>& steps, double u) { return steps.turn(u, false); }>;
  }
  if (primitive == "box_muller.sin") {
    return as_float32<[](const Steps<float>& steps, double u) { return steps.turn(u, true); }>;
  }
  return primitive == "cauchy" ? as_float32<Transforms::flaggems_tangent> : nullptr;
}

}  // namespace samebits::conformance
