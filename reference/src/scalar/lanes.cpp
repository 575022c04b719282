#include "scalar/lanes.hpp"

#include <algorithm>

#include "fill/inputs.hpp"
#include "fill/stored_type.hpp"
#include "scalar/samplers.hpp"

namespace samebits::scalar {
namespace {

template <typename Sampler>
void fill_lanes(const Sampler& sampler, const detail::LanePlan& plan, std::uint64_t first,
                std::uint64_t last, std::byte* out) {
  static_assert(Sampler::kTraits.tolerance == detail::Tolerance::none, "a lane has no bound");
  const auto store = storer_of<typename Sampler::Value>(plan.dtype);
  const std::size_t size = size_of(plan.dtype);
  const std::uint64_t tile_values = plan.width * plan.depth;
  for (std::uint64_t wanted = first; wanted < last; ++wanted) {
    if (wanted % tile_values >= plan.width && wanted - first >= plan.width) {
      continue;  // Its lane has been run for the value above it.
    }
    const std::uint64_t tile = wanted / tile_values;
    const std::uint64_t column = wanted % plan.width;
    curand::State state(curand::Generator::philox, plan.seed, tile * plan.width + column,
                        plan.offset);
    const std::uint64_t end = std::min(last, (tile + 1) * tile_values);
    for (std::uint64_t index = tile * tile_values + column; index < end; index += plan.width) {
      const auto value = with_inputs_at<Sampler::kInputs>(
          plan, index, [&](auto... inputs) { return draw(sampler, state, inputs...); });
      if (index >= first) {
        store(value, out + (index - first) * size);
      }
    }
  }
}

}  // namespace

void fill(const detail::LanePlan& plan, std::uint64_t first, std::uint64_t last, std::byte* out) {
  std::visit([&](const auto& sampler) { fill_lanes(sampler, plan, first, last, out); },
             plan.sampler);
}

}  // namespace samebits::scalar
