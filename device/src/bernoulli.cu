// A bad probability must be refused before anything is written, and a second reading of them all
// would take as long as the draw. So one pass checks and draws, and keeps a byte for each block;
// another writes the values out.

#include "bernoulli.cuh"

#include "destination.cuh"
#include "inputs.cuh"
#include "launch.cuh"
#include "scratch.cuh"
#include "torch_operators.cuh"

namespace samebits::cuda {
namespace {

/// What a thread has in flight, which it takes to reach the speed of the memory.
constexpr unsigned kBlocksToDraw = 2;
constexpr unsigned kValuesToWrite = 8;

/// Values `first` to `last - 1`. Block b is values 4b to 4b + 3, and outcomes[0] is `first`'s.
struct Trials {
  std::uint64_t first;
  std::uint64_t last;
  std::uint8_t* outcomes;
};

__global__ void draw_outcomes(Trials trials, const float* probabilities, detail::Limits limits,
                              RoundKeys keys, std::uint64_t counter, std::uint8_t* has_outlier) {
  const std::uint64_t start =
      std::uint64_t{blockIdx.x} * kBlocksToDraw * kBlockThreads + threadIdx.x;
  bool admits_all = true;
#pragma unroll
  for (unsigned n = 0; n < kBlocksToDraw; ++n) {
    // Past either end, a thread repeats the nearest value's work.
    const std::uint64_t lane =
        std::min(trials.first / 4 + start + n * kBlockThreads, (trials.last - 1) / 4);
    const Words32 block = philox_block(
        {static_cast<std::uint32_t>(counter), static_cast<std::uint32_t>(counter >> 32),
         static_cast<std::uint32_t>(lane), 0},
        keys);
    const bool is_whole = 4 * lane >= trials.first && 4 * lane + 4 <= trials.last;
    unsigned outcome = 0;
#pragma unroll
    for (unsigned j = 0; j < 4; ++j) {
      const std::uint64_t index = 4 * lane + j;
      const float p =
          probabilities[is_whole ? index
                                 : std::min(std::max(index, trials.first), trials.last - 1)];
      admits_all &= limits.admit(p);
      outcome |= output(detail::TorchBernoulliTensor<std::uint32_t>{}, block, j, p) << j;
    }
    trials.outcomes[lane - trials.first / 4] = static_cast<std::uint8_t>(outcome);
  }
  if (!admits_all) {
    *has_outlier = 1;
  }
}

template <typename Value>
__global__ void write_outcomes(Trials trials, Destination out) {
  const std::uint64_t start =
      std::uint64_t{blockIdx.x} * kValuesToWrite * kBlockThreads + threadIdx.x;
  const std::uint8_t* const __restrict__ outcomes = trials.outcomes;
  const std::uint64_t last = trials.last - trials.first - 1;
  std::array<unsigned, kValuesToWrite> values;
#pragma unroll
  for (unsigned n = 0; n < kValuesToWrite; ++n) {
    const std::uint64_t place = std::min(start + n * kBlockThreads, last) + trials.first % 4;
    values[n] = outcomes[place / 4] >> place % 4 & 1;
  }
  out.visit<Value>([&]<typename T>(T* elements) {
#pragma unroll
    for (unsigned n = 0; n < kValuesToWrite; ++n) {
      if (start + n * kBlockThreads <= last) {
        elements[start + n * kBlockThreads] = static_cast<T>(static_cast<Value>(values[n]));
      }
    }
  });
}

}  // namespace

bool fill_bernoulli(const Recipe& recipe, const detail::Region& region, Stream stream) {
  const auto* const plan = std::get_if<detail::BlockPlan>(&detail::plan_of(recipe));
  if (plan == nullptr || !region.is_packed()) {
    return false;
  }
  const bool gives_floats = plan->transform.holds<detail::TorchBernoulliTensor<float>>();
  if (!gives_floats && !plan->transform.holds<detail::TorchBernoulliTensor<std::uint32_t>>()) {
    return false;
  }
  const std::int64_t count = region.axes.front().extent;
  const auto first = static_cast<std::uint64_t>(region.first);
  const detail::Input& input = plan->inputs.front();
  const float* const probabilities = Operand(input).packed_floats(first + count);
  if (probabilities == nullptr) {
    return false;
  }

  const std::int64_t blocks = (region.first % 4 + count + 3) / 4;
  const Scratch<std::uint8_t> scratch(blocks + 1, stream);
  const Trials trials{first, first + count, scratch.data()};
  std::uint8_t* const has_outlier = scratch.data() + blocks;
  check(cudaMemsetAsync(has_outlier, 0, 1, stream), "cudaMemsetAsync");
  launch_grid("draw_outcomes", draw_outcomes,
              blocks_for((blocks + kBlocksToDraw - 1) / kBlocksToDraw), stream, trials,
              probabilities, *input.limits, RoundKeys(plan->seed),
              plan->pieces.front().layout.offset, has_outlier);
  if (read_back(has_outlier, stream) != 0) {
    return false;
  }
  launch_grid("write_outcomes",
              gives_floats ? write_outcomes<float> : write_outcomes<std::uint32_t>,
              blocks_for((count + kValuesToWrite - 1) / kValuesToWrite), stream, trials,
              {region.out, plan->dtype, static_cast<int>(size_of(plan->dtype))});
  return true;
}

}  // namespace samebits::cuda
