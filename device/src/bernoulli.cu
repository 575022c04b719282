// A bad probability must be refused before anything is written, and a second reading of them all
// would take as long as the draw. So one pass checks and draws, and keeps a byte for each block;
// another writes the values out.

#include "bernoulli.cuh"

#include "destination.cuh"
#include "inputs.cuh"
#include "launch.cuh"
#include "scratch.cuh"
#include "torch.cuh"

namespace samebits::cuda {
namespace {

/// The blocks that a thread has in flight, which it takes to reach the speed of the memory.
constexpr unsigned kInFlight = 4;

/// The blocks from `first_lane` on, whose values count from that one's first. Only `first` to
/// `last - 1` are wanted.
struct Trials {
  std::uint32_t first_lane;
  std::uint32_t blocks;
  std::uint64_t first;
  std::uint64_t last;
  std::uint8_t* outcomes;

  __device__ static std::uint32_t block(unsigned n) {
    return (blockIdx.x * kInFlight + n) * kBlockThreads + threadIdx.x;
  }
  __device__ bool wants(std::uint64_t index) const { return index >= first && index < last; }
  /// Whether all of this thread's values are wanted.
  __device__ bool wants_all() const {
    return wants(4 * std::uint64_t{block(0)}) && wants(4 * std::uint64_t{block(kInFlight - 1)} + 3);
  }
};

__global__ void draw_outcomes(Trials trials, const float* probabilities, float least,
                              float greatest, RoundKeys keys, uint2 counter,
                              std::uint8_t* has_outlier) {
  std::array<std::array<float, 4>, kInFlight> p;
  if (trials.wants_all() && starts_a_quad(probabilities)) {
#pragma unroll
    for (unsigned n = 0; n < kInFlight; ++n) {
      const auto quad = reinterpret_cast<const Quad<float>*>(probabilities)[Trials::block(n)];
      p[n] = {quad.x, quad.y, quad.z, quad.w};
    }
  } else {
#pragma unroll
    for (unsigned k = 0; k < 4 * kInFlight; ++k) {
      const std::uint64_t index = 4 * std::uint64_t{Trials::block(k / 4)} + k % 4;
      p[k / 4][k % 4] = trials.wants(index) ? probabilities[index] : least;
    }
  }
  bool admits_all = true;
#pragma unroll
  for (unsigned n = 0; n < kInFlight; ++n) {
    const Words32 block =
        philox_block({counter.x, counter.y, trials.first_lane + Trials::block(n), 0}, keys);
    unsigned outcome = 0;
#pragma unroll
    for (unsigned j = 0; j < 4; ++j) {
      admits_all &= least <= p[n][j] && p[n][j] <= greatest;
      outcome |= curand_uniform<float>(block, j) <= p[n][j] ? 1U << j : 0;
    }
    if (Trials::block(n) < trials.blocks) {
      trials.outcomes[Trials::block(n)] = static_cast<std::uint8_t>(outcome);
    }
  }
  if (!admits_all) {
    *has_outlier = 1;
  }
}

/// `out` is where value 0 would go.
template <typename Value>
__global__ void write_outcomes(Trials trials, Destination out) {
  std::array<unsigned, kInFlight> outcomes;
#pragma unroll
  for (unsigned n = 0; n < kInFlight; ++n) {
    outcomes[n] = trials.outcomes[min(Trials::block(n), trials.blocks - 1)];
  }
  out.visit<Value>([&]<typename T>(T* elements) {
    const bool in_quads = trials.wants_all() && starts_a_quad(elements);
#pragma unroll
    for (unsigned n = 0; n < kInFlight; ++n) {
      const auto value = [&](unsigned j) {
        return static_cast<T>((outcomes[n] >> j & 1) != 0 ? Value{1} : Value{0});
      };
      if (in_quads) {
        reinterpret_cast<Quad<T>*>(elements)[Trials::block(n)] = {value(0), value(1), value(2),
                                                                  value(3)};
        continue;
      }
#pragma unroll 1
      for (unsigned j = 0; j < 4; ++j) {
        if (const std::uint64_t index = 4 * std::uint64_t{Trials::block(n)} + j;
            trials.wants(index)) {
          elements[index] = value(j);
        }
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
  const auto* const probabilities = input.packed<float>(first + count);
  if (probabilities == nullptr) {
    return false;
  }

  const std::uint64_t skipped = first % 4;
  const auto blocks = static_cast<std::uint32_t>((skipped + count + 3) / 4);
  const Scratch<std::uint8_t> scratch(blocks + 1, stream);
  const Trials trials{static_cast<std::uint32_t>(first / 4), blocks, skipped, skipped + count,
                      scratch.data()};
  const std::int64_t grid = blocks_for((blocks + kInFlight - 1) / kInFlight);
  const std::uint64_t counter = plan->pieces.front().layout.offset;
  std::uint8_t* const has_outlier = scratch.data() + blocks;
  check(cudaMemsetAsync(has_outlier, 0, 1, stream), "cudaMemsetAsync");
  launch_grid("draw_outcomes", draw_outcomes, grid, stream, trials,
              probabilities + (first - skipped), static_cast<float>(input.limits->least),
              static_cast<float>(input.limits->greatest), RoundKeys(plan->seed),
              {detail::low_half(counter), detail::high_half(counter)}, has_outlier);
  if (read_back(has_outlier, stream) != 0) {
    return false;
  }
  const Destination out{region.out, plan->dtype, static_cast<int>(size_of(plan->dtype))};
  launch_grid("write_outcomes",
              gives_floats ? write_outcomes<float> : write_outcomes<std::uint32_t>, grid, stream,
              trials, out.from(-(region.first % 4)));
  return true;
}

}  // namespace samebits::cuda
