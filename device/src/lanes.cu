// Lane plans. A thread runs one lane from its start, which is at most eight values back.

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

/// A GPU divides slowly, and most plans have one lane to a tile and one value to a lane.
__device__ std::uint64_t quotient(std::uint64_t x, std::uint64_t y) { return y == 1 ? x : x / y; }

/// A packed box has a thread for each lane in its tiles, which stores all that lane's values. Any
/// other has one for each value.
template <typename Sampler>
__global__ void fill_lanes(Sampler sampler, Lanes lanes, Destination out, Box box,
                           std::uint64_t corner, bool is_packed, std::int64_t threads,
                           Operands<Sampler::kInputs> inputs) {
  for (const std::int64_t number : GridStride(threads)) {
    const Box::Distance distance = is_packed ? Box::Distance{} : box.distance_of(number);
    const std::uint64_t first = corner + distance.in_stream;
    const std::uint64_t across = is_packed ? number : first;
    const std::uint64_t row = quotient(across, lanes.width);
    const std::uint64_t column = across - row * lanes.width;
    const std::uint64_t tile = quotient(first, lanes.tile_values) + (is_packed ? row : 0);
    const std::uint64_t last =
        is_packed ? std::min(corner + box.count, (tile + 1) * lanes.tile_values) : first + 1;
    ThreadState state(lanes.seed, tile * lanes.width + column, lanes.offset);
    for (std::uint64_t i = tile * lanes.tile_values + column; i < last; i += lanes.width) {
      const auto value =
          inputs.apply(i, [&](auto... elements) { return sample(sampler, state, elements...); });
      if (i >= first) {
        out.store(distance.in_memory + static_cast<std::int64_t>(i - first), value);
      }
    }
  }
}

/// The usual call: a lane for each value, and packed float32 in and out.
template <typename Sampler>
__global__ void fill_float_lanes(std::uint64_t seed, std::uint64_t offset, std::uint64_t first,
                                 std::int64_t count, const float* input, float* out) {
  for (const std::int64_t i : GridStride(count)) {
    ThreadState state(seed, first + i, offset);
    out[i] = sample(Sampler{{}, DType::float32}, state, input[first + i]);
  }
}

}  // namespace

void fill_region(const detail::LanePlan& plan, const detail::Region& region, Stream stream) {
  const Lanes lanes{plan.seed, plan.offset, plan.width, plan.width * plan.depth};
  const Destination out{region.out, plan.dtype, static_cast<int>(size_of(plan.dtype))};
  const Box box(region);
  const auto corner = static_cast<std::uint64_t>(region.first);
  const bool is_packed = region.is_packed() && std::cmp_greater_equal(box.count, plan.width);
  const std::uint64_t tiles =
      (corner + box.reach) / lanes.tile_values - corner / lanes.tile_values + 1;
  const std::int64_t threads =
      is_packed ? static_cast<std::int64_t>(tiles * plan.width) : box.count;
  std::visit(
      [&]<typename Sampler>(const Sampler& sampler) {
        const Operands<Sampler::kInputs> inputs(plan);
        if constexpr (Sampler::kInputs == 1 && std::is_same_v<typename Sampler::Value, float>) {
          const auto* const floats = plan.inputs.front().template packed<float>(corner + box.count);
          if (floats != nullptr && is_packed && lanes.tile_values == 1 &&
              sampler.dtype == DType::float32 && plan.dtype == DType::float32) {
            return launch("fill_float_lanes", fill_float_lanes<Sampler>, box.count, stream,
                          plan.seed, plan.offset, corner, box.count, floats,
                          reinterpret_cast<float*>(region.out));
          }
        }
        launch("fill_lanes", fill_lanes<Sampler>, threads, stream, sampler, lanes, out, box, corner,
               is_packed, threads, inputs);
      },
      plan.sampler);
}

}  // namespace samebits::cuda
