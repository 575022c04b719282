// Lane plans in their vector form: each of a vector's lanes runs one of the plan's.

#include "vector/lane_plans.hpp"

#include <algorithm>
#include <limits>
#include <span>
#include <vector>

#include "fill/inputs.hpp"
#include "fill/stored_type.hpp"
#include "scalar/math64_constants.hpp"
#include "scalar/math_constants.hpp"
#include "scalar/sampler_constants.hpp"
#include "scalar/samplers.hpp"
#include "scalar/sfu.hpp"
#include "vector/batch.hpp"
#include "vector/dispatch.hpp"
#include "vector/sfu_rows.hpp"
#include "vector/two_over_pi.hpp"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "vector/lane_plans.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
#include <hwy/cache_control.h>

#if HWY_TARGET & SAMEBITS_VECTOR_TARGETS
#include "vector/lanes-inl.hpp"
#include "vector/philox-inl.hpp"
#include "vector/interpolator-inl.hpp"
#include "vector/sfu-inl.hpp"
#include "vector/math-inl.hpp"
#include "vector/math64-inl.hpp"
#include "vector/narrow-inl.hpp"
#include "vector/torch-inl.hpp"
#include "vector/arithmetic-inl.hpp"
#include "vector/full_range-inl.hpp"
#include "vector/cuda_math-inl.hpp"
#include "vector/cursors-inl.hpp"
#include "vector/samplers-inl.hpp"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace samebits::vector::HWY_NAMESPACE {
namespace {

template <typename Sampler, std::size_t... kInput>
void run_lanes(const Sampler& sampler, const detail::LanePlan& plan, std::uint64_t first,
               std::uint64_t last, std::byte* out, std::index_sequence<kInput...> /*inputs*/) {
  using Real = typename Sampler::Value;
  constexpr hn::ScalableTag<Real> kTag;
  constexpr std::size_t kAtOnce = hn::MaxLanes(kTag);
  const std::uint64_t tile = plan.width * plan.depth;
  Cursors<Real> cursors(plan.seed, plan.offset);
  HWY_ALIGN std::array<std::array<Real, kLaneSpan + kAtOnce>, sizeof...(kInput)> inputs;
  HWY_ALIGN std::array<Real, kLaneSpan> values;
  for (std::uint64_t start = first - first % tile; start < last; start += kLaneSpan) {
    const std::size_t count = std::min<std::uint64_t>(kLaneSpan, last - start);
    (read_input(plan.inputs[kInput], start, std::span(inputs[kInput]).first(count)), ...);
    // A lane beyond the last value gets 0, which no sampler spends time on.
    (std::fill_n(&inputs[kInput][count], kAtOnce, Real{0}), ...);
    std::uint64_t lane = start / plan.depth;
    for (std::size_t corner = 0; corner < count; corner += std::max<std::size_t>(tile, kAtOnce)) {
      const std::size_t end = std::min<std::size_t>(corner + tile, count);
      for (std::size_t column = 0; column < plan.width; column += kAtOnce, lane += kAtOnce) {
        cursors.start(lane);
        for (std::size_t i = corner + column; i < end; i += plan.width) {
          hn::Store(draw(sampler, cursors, hn::Load(kTag, &inputs[kInput][i])...), kTag,
                    &values[i]);
        }
      }
    }
    const std::uint64_t from = std::max(first, start);
    store_all<Real>(std::span(values).first(count).subspan(from - start), plan.dtype,
                    out + (from - first) * size_of(plan.dtype));
  }
}

void fill_lanes(const detail::LanePlan& plan, std::uint64_t first, std::uint64_t last,
                std::byte* out) {
  std::visit(
      [&]<typename Sampler>(const Sampler& sampler) {
        run_lanes(sampler, plan, first, last, out, std::make_index_sequence<Sampler::kInputs>{});
      },
      plan.sampler);
}

}  // namespace
}  // namespace samebits::vector::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace samebits::vector {

void fill(Target target, const detail::LanePlan& plan, std::uint64_t first, std::uint64_t last,
          std::byte* out) {
  using FillLanes = void(const detail::LanePlan&, std::uint64_t, std::uint64_t, std::byte*);
  SAMEBITS_DISPATCH(FillLanes, fill_lanes, target)(plan, first, last, out);
}

}  // namespace samebits::vector
#endif
