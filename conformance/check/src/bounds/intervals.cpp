#include "bounds/intervals.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <stdexcept>

#include "bounds/steps.hpp"
#include "samebits/detail/interruption.hpp"

namespace samebits::conformance {
namespace {

using detail::Uniforms;

constexpr double kTritonLowest = 1e-7F;

/// Rounding is monotonic, so the ends' roundings enclose that of every value between them. A 16-bit
/// result may be rounded once or twice.
inline double narrowed(double end, DType dtype) {
  const auto single = static_cast<float>(end);
  if (dtype == DType::float16) {
    return to_float(to_float16(single));
  }
  if (dtype == DType::bfloat16) {
    return to_float(to_bfloat16(single));
  }
  return dtype == DType::float64 ? end : single;
}

inline Interval narrowed(Interval x, DType dtype) {
  return {narrowed(x.low, dtype), narrowed(x.high, dtype)};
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

/// Uniforms and their intervals, field by field, as vector code needs them.
struct Columns {
  static constexpr std::size_t kLength = 256;
  std::array<double, kLength> first;
  std::array<double, kLength> second;
  std::array<double, kLength> sine;
  std::array<double, kLength> low;
  std::array<double, kLength> high;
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
void bound_columns(const Transform& transform, Columns& u, std::size_t count) {
  // NOLINTNEXTLINE(readability-redundant-typename): Clang 14 needs it.
  using Real = typename Transform::Real;
  // Copies, since the compiler must see that no store changes them.
  const auto loop = [transforms = Transforms::of_this_thread(), transform, count, &u] {
    for (std::size_t i = 0; i < count; ++i) {
      const Interval allowed = transforms.precise<Real>().stored(
          transforms.range_of(transform, {u.first[i], u.second[i], u.sine[i] > 0}));
      u.low[i] = allowed.low;
      u.high[i] = allowed.high;
    }
  };
  if constexpr (std::is_same_v<Real, float>) {
    with_widest_vectors(loop);
  } else {
    loop();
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
  const std::int64_t count = recipe.count();
  std::vector<std::uint64_t> positions(indices.size() * plan.parts);
  std::uint64_t* next = positions.data();
  for (const std::int64_t index : indices) {
    if (index < 0 || index >= count) {
      throw std::invalid_argument("index " + std::to_string(index) + " is outside the tensor");
    }
    const std::uint64_t position = is_row_major ? index : position_of(recipe, index);
    for (int part = 0; part < plan.parts; ++part) {
      *next++ = position * plan.parts + part;
    }
  }
  return allowed_intervals(recipe, uniforms_at(plan, positions));
}

std::vector<Interval> allowed_intervals(const Recipe& recipe, std::span<const Uniforms> uniforms) {
  const detail::BlockPlan& plan = bounded_plan_of(recipe);
  std::vector<Interval> allowed(uniforms.size());
  const DType dtype = plan.dtype;
  Columns columns{};
  for (std::size_t done = 0; done < uniforms.size(); done += Columns::kLength) {
    const std::size_t count = std::min(Columns::kLength, uniforms.size() - done);
    for (std::size_t i = 0; i < count; ++i) {
      columns.first[i] = uniforms[done + i].first;
      columns.second[i] = uniforms[done + i].second;
      columns.sine[i] = static_cast<double>(uniforms[done + i].sine);
    }
    plan.transform.visit([&]<typename Transform>(const Transform& transform) {
      if constexpr (Bounded<Transform>) {
        bound_columns(transform, columns, count);
      }
    });
    for (std::size_t i = 0; i < count; ++i) {
      allowed[done + i] = narrowed({columns.low[i], columns.high[i]}, dtype);
    }
  }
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
