// Lane plans in their vector form: each of a vector's lanes runs one of the plan's.

#include "vector/lane_plans.hpp"

#include <algorithm>
#include <limits>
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
  const auto store = storer_of<Real>(plan.dtype);
  const std::size_t size = size_of(plan.dtype);
  const std::uint64_t tile_values = plan.width * plan.depth;
  const std::uint64_t end = ((last - 1) / tile_values + 1) * plan.width;
  Cursors<Real> cursors(plan.seed, plan.offset);
  std::array<std::uint64_t, kAtOnce> indices{};
  HWY_ALIGN std::array<Real, kAtOnce> elements{};
  // A lane beyond the last value gets 0, which no sampler spends time on.
  const auto input = [&](std::size_t n) HWY_ATTR {
    for (std::size_t i = 0; i < kAtOnce; ++i) {
      elements[i] = indices[i] < last ? static_cast<Real>(input_at(plan.inputs[n], indices[i])) : 0;
    }
    return hn::Load(kTag, elements.data());
  };
  for (std::uint64_t lane = first / tile_values * plan.width; lane < end; lane += kAtOnce) {
    cursors.start(lane);
    for (std::size_t i = 0; i < kAtOnce; ++i) {
      indices[i] = (lane + i) / plan.width * tile_values + (lane + i) % plan.width;
    }
    for (std::uint64_t row = 0; row < plan.depth && indices[0] < last; ++row) {
      hn::Store(draw(sampler, cursors, input(kInput)...), kTag, elements.data());
      for (std::size_t i = 0; i < kAtOnce; ++i) {
        if (indices[i] >= first && indices[i] < last) {
          store(elements[i], out + (indices[i] - first) * size);
        }
        indices[i] += plan.width;
      }
    }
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
