// The vector form, compiled once for each target (hwy/foreach_target.h). So the "-inl.hpp" files
// have no include guards and include nothing: they are listed here, each after those that it uses.

#include "vector/forms.hpp"

#include <algorithm>
#include <cstring>
#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <type_traits>
#include <vector>

#include "fill/inputs.hpp"
#include "fill/offsets.hpp"
#include "fill/stored_type.hpp"
#include "samebits/detail/variation.hpp"
#include "scalar/curand.hpp"
#include "scalar/dealer.hpp"
#include "scalar/flaggems.hpp"
#include "scalar/inductor.hpp"
#include "scalar/math64_constants.hpp"
#include "scalar/math_constants.hpp"
#include "scalar/sampler_constants.hpp"
#include "scalar/samplers.hpp"
#include "scalar/sfu.hpp"
#include "scalar/stateless.hpp"
#include "scalar/stream.hpp"
#include "scalar/tiles.hpp"
#include "scalar/torch.hpp"
#include "scalar/torch_operators.hpp"
#include "scalar/triton.hpp"
#include "vector/batch.hpp"
#include "vector/dispatch.hpp"
#include "vector/sfu_rows.hpp"
#include "vector/two_over_pi.hpp"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "vector/forms.cpp"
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
#include "vector/layout-inl.hpp"
#include "vector/triton-inl.hpp"
#include "vector/torch-inl.hpp"
#include "vector/arithmetic-inl.hpp"
#include "vector/full_range-inl.hpp"
#include "vector/cuda_math-inl.hpp"
#include "vector/primitives-inl.hpp"
#include "vector/torch_operators-inl.hpp"
#include "vector/flaggems-inl.hpp"
#include "vector/inputs-inl.hpp"
#include "vector/inductor-inl.hpp"
#include "vector/stateless-inl.hpp"
#include "vector/stream-inl.hpp"
#include "vector/offsets-inl.hpp"
#include "vector/tiles-inl.hpp"
#include "vector/cursors-inl.hpp"
#include "vector/samplers-inl.hpp"
#include "vector/lane_plans-inl.hpp"
#endif
// clang-format on

#if HWY_ONCE
namespace samebits::vector {

void fill(Target target, const detail::BlockPlan& plan, const detail::Window& window,
          std::uint64_t first_block, std::uint64_t last_block, std::byte* out) {
  using FillBlocks = void(const detail::BlockPlan&, const detail::Window&, std::uint64_t,
                          std::uint64_t, std::byte*);
  SAMEBITS_DISPATCH(FillBlocks, fill_blocks, target)(plan, window, first_block, last_block, out);
}

void gather(Target target, const detail::BlockPlan& plan, std::span<const std::uint64_t> indices,
            std::byte* out) {
  using Gather = void(const detail::BlockPlan&, std::span<const std::uint64_t>, std::byte*);
  SAMEBITS_DISPATCH(Gather, gather_values, target)(plan, indices, out);
}

bool transform(Target target, const detail::StateFunction& function,
               const Planes<std::uint32_t>& words, void* values, Extent extent) {
  using TransformBatch =
      bool(const detail::StateFunction&, const Planes<std::uint32_t>&, void*, Extent);
  return target != Target::scalar && SAMEBITS_DISPATCH(TransformBatch, transform_batch, target)(
                                         function, words, values, extent);
}

void draw_at_offsets(Target target, const detail::BlockPlan& plan, const OffsetArrays& arrays,
                     std::size_t begin, std::size_t end) {
  using Draw = void(const detail::BlockPlan&, const OffsetArrays&, std::size_t, std::size_t);
  SAMEBITS_DISPATCH(Draw, draw_any, target)(plan, arrays, begin, end);
}

void fill(Target target, const detail::TilePlan& plan, std::uint64_t first, std::uint64_t last,
          std::byte* out) {
  using FillRows = void(const detail::TilePlan&, std::uint64_t, std::uint64_t, std::byte*);
  SAMEBITS_DISPATCH(FillRows, fill_rows, target)(plan, first, last, out);
}

Kernel* kernel_for(Target target, std::string_view name, DType dtype) {
  using FindKernel = Kernel*(std::string_view, DType);
  return SAMEBITS_DISPATCH(FindKernel, find_kernel, target)(name, dtype);
}

void fill(Target target, const detail::LanePlan& plan, std::uint64_t first, std::uint64_t last,
          std::byte* out) {
  using FillLanes = void(const detail::LanePlan&, std::uint64_t, std::uint64_t, std::byte*);
  SAMEBITS_DISPATCH(FillLanes, fill_lanes, target)(plan, first, last, out);
}

}  // namespace samebits::vector
#endif
