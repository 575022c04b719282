// Lane plans, with a thread for each value. It runs that value's lane from the start, which is at
// most eight values back.

#include "lanes.cuh"

#include "box.cuh"
#include "destination.cuh"
#include "inputs.cuh"
#include "launch.cuh"
#include "samplers.cuh"

namespace samebits::cuda {
namespace {

/// A plan, less what only the host can hold.
struct Lanes {
  std::uint64_t seed;
  std::uint64_t offset;
  std::uint64_t width;
  std::uint64_t tile_values;
};

template <typename Sampler>
__global__ void fill_lanes(Sampler sampler, Lanes lanes, Destination out, Box box,
                           std::uint64_t corner, Operands<Sampler::kInputs> inputs) {
  for (const std::int64_t number : GridStride(box.count)) {
    const Box::Distance distance = box.distance_of(number);
    const std::uint64_t wanted = corner + distance.in_stream;
    const std::uint64_t tile = wanted / lanes.tile_values;
    const std::uint64_t column = wanted % lanes.width;
    ThreadState state(lanes.seed, tile * lanes.width + column, lanes.offset);
    typename Sampler::Value value{};
    for (std::uint64_t i = tile * lanes.tile_values + column; i <= wanted; i += lanes.width) {
      value =
          inputs.apply(i, [&](auto... elements) { return sample(sampler, state, elements...); });
    }
    out.store(distance.in_memory, value);
  }
}

}  // namespace

void fill_region(const detail::LanePlan& plan, const detail::Region& region, Stream stream) {
  const Lanes lanes{plan.seed, plan.offset, plan.width, plan.width * plan.depth};
  const Destination out{region.out, plan.dtype, static_cast<int>(size_of(plan.dtype))};
  const Box box(region);
  std::visit(
      [&]<typename Sampler>(const Sampler& sampler) {
        launch("fill_lanes", fill_lanes<Sampler>, box.count, stream, sampler, lanes, out, box,
               static_cast<std::uint64_t>(region.first), Operands<Sampler::kInputs>(plan));
      },
      plan.sampler);
}

}  // namespace samebits::cuda
