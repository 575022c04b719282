// Two plain kernels can serve every transform: one with a thread for each
// block, when a range of the stream goes to packed memory and there are no inputs, and one with a
// thread for each value, for everything else. The tuned kernel takes the first one's place where it
// can.

#include "samebits/cuda/fill.hpp"

#include <stdexcept>
#include <string>

#include "bernoulli.cuh"
#include "box.cuh"
#include "curand.cuh"
#include "fill_tuned.cuh"
#include "flaggems_operators.cuh"
#include "inductor.cuh"
#include "inputs.cuh"
#include "lanes.cuh"
#include "launch.cuh"
#include "philox.cuh"
#include "samebits/detail/inputs.hpp"
#include "samebits/detail/plan.hpp"
#include "samebits/detail/region.hpp"
#include "stateless.cuh"
#include "states.cuh"
#include "tiles.cuh"
#include "torch.cuh"
#include "torch_operators.cuh"
#include "triton.cuh"

namespace samebits::cuda {
namespace {

using detail::Region;

// What no transform changes is kept out of line, or it would be compiled again for each of them.

template <typename Word>
__device__ __noinline__ Words<Word> encrypted(Words<Word> counter, std::uint64_t seed, int rounds) {
  const auto k0 = static_cast<Word>(seed);
  const auto k1 = static_cast<Word>(sizeof(Word) == 4 ? seed >> 32 : 0);
  // A constant lets the loop be unrolled.
  return rounds == kDefaultRounds ? philox_block(counter, k0, k1, kDefaultRounds)
                                  : philox_block(counter, k0, k1, rounds);
}

template <typename Word>
__device__ Words<Word> draw(const Source& source, std::uint64_t step, std::uint64_t lane) {
  const Layout& layout = source.layout;
  const bool by_lane = layout.rule == CounterRule::subsequence;
  std::uint64_t position = layout.offset + (by_lane ? step : step * layout.lanes + lane);
  if (repeats_blocks(layout.rule)) {
    position =
        layout.offset +
        (layout.rule == CounterRule::one_step ? lane : 4 * ((step + 1) / 2 * layout.lanes + lane));
  }
  if constexpr (sizeof(Word) == 8) {
    return encrypted<Word>({position, 0, 0, 0}, source.seed, source.rounds);
  } else {
    const std::uint64_t high = wraps(layout.rule) ? layout.offset : position;
    const Words<Word> counter{static_cast<Word>(position), static_cast<Word>(high >> 32),
                              static_cast<Word>(by_lane ? lane : 0), 0};
    return encrypted(counter, source.seed, source.rounds);
  }
}

/// The index of output 0 of a lane's block at a step.
__device__ std::uint64_t index_of_block(const Layout& layout, std::uint64_t step,
                                        std::uint64_t lane) {
  const std::uint64_t in_lane = step * layout.outputs;
  if (layout.run == 1) {
    return in_lane * layout.lanes + lane;
  }
  const std::uint64_t in_run = layout.run == layout.outputs ? 0 : in_lane % layout.run;
  return (in_lane - in_run) * layout.lanes + lane * layout.run + in_run;
}

template <typename Transform>
__global__ void fill_by_block(Transform transform, Source source, Destination out,
                              std::uint64_t first_step, std::int64_t blocks) {
  const Layout& layout = source.layout;
  const std::uint64_t spacing = layout.run == 1 ? layout.lanes : 1;
  for (const std::uint64_t i : GridStride(blocks)) {
    const std::uint64_t step = first_step + i / layout.lanes;
    const std::uint64_t lane = i % layout.lanes;
    const auto block = draw<typename Transform::Word>(source, step, lane);
    // Modulo 2^64, since it may lie before the first.
    std::uint64_t place = index_of_block(layout, step, lane) - source.first;
    // A pair shares the work of a Box-Muller transform.
#pragma unroll 1
    for (unsigned pair = 0; pair < layout.outputs; pair += 2) {
#pragma unroll
      for (unsigned k = 0; k < 2; ++k, place += spacing) {
        const auto value = output(transform, block, (pair & 2) + k);
        if (place < source.last - source.first) {
          out.store(static_cast<std::int64_t>(place), value);
        }
        if (layout.outputs == 1) {
          break;
        }
      }
    }
  }
}

/// The block that value `index` comes from, and which of its outputs that is.
template <typename Word>
__device__ __noinline__ std::pair<Words<Word>, unsigned> block_of(const Source& source,
                                                                  std::uint64_t index) {
  const Layout& layout = source.layout;
  index /= layout.repeat;
  const std::uint64_t round_values = layout.run * layout.lanes;
  const std::uint64_t in_lane = index / round_values * layout.run + index % layout.run;
  return {draw<Word>(source, in_lane / layout.outputs, index % round_values / layout.run),
          static_cast<unsigned>(in_lane % layout.outputs)};
}

/// The box's corner is value `corner` of the stream, and the source's first is value `position`.
template <typename Transform>
__global__ void fill_by_value(Transform transform, const __grid_constant__ Source source,
                              Destination out, Box box, std::uint64_t corner,
                              std::uint64_t position, Operands<Transform::kInputs> inputs) {
  for (const std::int64_t number : GridStride(box.count)) {
    const Box::Distance distance = box.distance_of(number);
    const std::uint64_t in_stream = corner + distance.in_stream;
    // Modulo 2^64, since the value may lie in an earlier piece.
    const std::uint64_t index = in_stream - position + source.first;
    if (index >= source.first && index < source.last) {
      const auto drawn = block_of<typename Transform::Word>(source, index);
      out.store(distance.in_memory, inputs.apply(in_stream, [&](auto... elements) {
        return output(transform, drawn.first, drawn.second, elements...);
      }));
    }
  }
}

template <typename Transform>
void launch_by_block(const Transform& transform, const Source& source, const Destination& out,
                     Stream stream) {
  // After this many steps every lane has finished a run.
  const Layout& layout = source.layout;
  const std::uint64_t steps = std::max(layout.run / layout.outputs, 1U);
  const std::uint64_t values = steps * layout.outputs * layout.lanes;
  const std::uint64_t first_step = source.first / values * steps;
  const std::uint64_t last_step = ((source.last - 1) / values + 1) * steps;
  const auto blocks = static_cast<std::int64_t>((last_step - first_step) * layout.lanes);
  launch("fill_by_block", fill_by_block<Transform>, blocks, stream, transform, source, out,
         first_step, blocks);
}

void fill_blocks(const detail::BlockPlan& plan, const Region& region, Stream stream) {
  const Box box(region);
  const auto corner = static_cast<std::uint64_t>(region.first);
  for_each_window(plan, corner, corner + box.reach + 1, [&](const detail::Window& window) {
    const Source source{plan.seed, plan.rounds, *window.layout, window.first, window.last};
    const Destination out{region.out, plan.dtype, static_cast<int>(size_of(plan.dtype))};
    const Layout& layout = source.layout;
    const bool has_whole_blocks = region.is_packed() &&
                                  (layout.run == 1 || layout.run >= layout.outputs) &&
                                  window.last - window.first >= layout.lanes;
    const auto fill = [&]<typename Transform>(const Transform& transform) {
      if constexpr (Transform::kInputs == 0) {
        if (has_whole_blocks) {
          const Destination rest = out.from(static_cast<std::int64_t>(window.position - corner));
          if (!fill_tuned(plan.transform, source, rest, stream)) {
            launch_by_block(transform, source, rest, stream);
          }
          return;
        }
      }
      launch("fill_by_value", fill_by_value<Transform>, box.count, stream, transform, source, out,
             box, corner, window.position, Operands<Transform::kInputs>(plan));
    };
    plan.transform.visit([&](const auto& transform) { with_kernel_form(transform, stream, fill); });
  });
}

void fill_regions(const Recipe& recipe, const std::vector<Region>& regions, Stream stream) {
  if (!can_fill(recipe)) {
    throw Error(std::string(recipe.name()) + " has no CUDA kernel");
  }
  detail::require_inputs(recipe);
  const std::size_t alignment = size_of(detail::tensor_of(recipe).dtype);
  for (const Region& region : regions) {
    if (reinterpret_cast<std::uintptr_t>(region.out) % alignment != 0) {
      throw std::invalid_argument("the output must be aligned to " + std::to_string(alignment) +
                                  " bytes");
    }
  }
  if (regions.size() == 1 && fill_bernoulli(recipe, regions.front(), stream)) {
    return;
  }
  check_inputs(recipe, regions, stream);
  for (const Region& region : regions) {
    std::visit(
        [&]<typename Plan>(const Plan& plan) {
          if constexpr (std::is_same_v<Plan, detail::BlockPlan>) {
            fill_blocks(plan, region, stream);
          } else if constexpr (!std::is_same_v<Plan, detail::WholePlan>) {
            fill_region(plan, region, stream);
          }
        },
        detail::plan_of(recipe));
  }
}

}  // namespace

bool can_fill(const Recipe& recipe) {
  // Each Poisson count would run its thread's earlier ones again.
  constexpr std::uint64_t kMostCountsInThread = 4096;
  const auto* const states = std::get_if<detail::StatePlan>(&detail::plan_of(recipe));
  if (states != nullptr && std::holds_alternative<detail::CurandPoisson>(states->function)) {
    return std::max(recipe.count() / states->threads, states->run) <= kMostCountsInThread;
  }
  return !detail::has_whole_plan(recipe);
}

void fill(const View& out, const Recipe& recipe, Stream stream) {
  fill_regions(recipe, detail::whole_regions(out, recipe), stream);
}

void fill_slice(const View& out, const Recipe& recipe, std::int64_t first, Stream stream) {
  fill_regions(recipe, detail::slice_regions(out, recipe, first), stream);
}

void fill_shard(const View& out, const Recipe& recipe, const Dims& origin, Stream stream) {
  fill_regions(recipe, detail::shard_regions(out, recipe, origin), stream);
}

}  // namespace samebits::cuda
