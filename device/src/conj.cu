// Elements move as integers, because the GPU's float negation may replace a NaN's payload. No
// pointer is __restrict__: the output may be the input.

#include "samebits/cuda/conj.hpp"

#include "conj_schedule.hpp"
#include "launch.cuh"

namespace samebits::cuda {
namespace {

struct alignas(kChunkSize) Chunk {
  std::uint64_t low;
  std::uint64_t high;

  __device__ Chunk operator^(Chunk other) const { return {low ^ other.low, high ^ other.high}; }
};

// Moves a Value, which is one or more whole elements, with one access.
template <typename Bits>
struct WholeMover {
  using Value = Bits;

  const std::byte* input;
  std::byte* output;
  Value flip;

  __device__ Value load(ConjOffsets at) const {
    return *reinterpret_cast<const Value*>(input + at.real);
  }
  __device__ void store(ConjOffsets at, Value value) const {
    *reinterpret_cast<Value*>(output + at.output) = static_cast<Value>(value ^ flip);
  }
};

// Moves a complex element with an access for each part.
template <typename Word>
struct PartMover {
  struct Value {
    Word real;
    Word imag;
  };

  const std::byte* real;
  const std::byte* imag;
  std::byte* output;
  Word flip;

  __device__ Value load(ConjOffsets at) const {
    return {*reinterpret_cast<const Word*>(real + at.real),
            *reinterpret_cast<const Word*>(imag + at.imag)};
  }
  __device__ void store(ConjOffsets at, Value value) const {
    auto* const parts = reinterpret_cast<Word*>(output + at.output);
    parts[0] = value.real;
    parts[1] = value.imag ^ flip;
  }
};

template <typename Mover>
__global__ void flat_kernel(Mover mover, ConjOffsets step, std::int64_t first, std::int64_t count) {
  for (const std::int64_t i : GridStride(count)) {
    const ConjOffsets at = (first + i) * step;
    mover.store(at, mover.load(at));
  }
}

template <typename Mover>
__global__ void strided_kernel(Mover mover, const AxisList axes, std::int64_t count) {
  for (const std::int64_t i : GridStride(count)) {
    const ConjOffsets at = axes.offsets_of(i);
    mover.store(at, mover.load(at));
  }
}

// A warp reads a column of a tile and writes a row, so that both accesses coalesce.
template <typename Mover>
__global__ void tiled_kernel(Mover mover, const Tiling tiling) {
  constexpr int kWarps = kBlockThreads / kTileSide;
  // The spare column spreads a column over the banks.
  __shared__ std::array<std::array<typename Mover::Value, kTileSide + 1>, kTileSide> staged;
  const auto lane = static_cast<int>(threadIdx.x % kTileSide);
  const auto warp = static_cast<int>(threadIdx.x / kTileSide);

  for (std::int64_t index = blockIdx.x; index < tiling.count(); index += gridDim.x) {
    const Tile tile = tiling.tile(index);
#pragma unroll
    for (int pass = 0; pass < kTileSide; pass += kWarps) {
      const int column = pass + warp;
      if (lane < tile.rows && column < tile.columns) {
        staged[lane][column] = mover.load(tiling.offsets_of(tile, lane, column));
      }
    }
    __syncthreads();
#pragma unroll
    for (int pass = 0; pass < kTileSide; pass += kWarps) {
      const int row = pass + warp;
      if (row < tile.rows && lane < tile.columns) {
        mover.store(tiling.offsets_of(tile, row, lane), staged[row][lane]);
      }
    }
    __syncthreads();
  }
}

// The top bit of a Word, if the plan negates. GPUs are little-endian, so that of a whole element is
// the sign of its imaginary part.
template <typename Word>
Word flip_of(const ConjPlan& plan) {
  return static_cast<Word>(Word{plan.negate} << (8 * sizeof(Word) - 1));
}

WholeMover<Chunk> chunk_mover(const ConjPlan& plan) {
  const auto flip = flip_of<std::uint64_t>(plan);
  return {plan.real, plan.output, {plan.element_size == kChunkSize ? 0 : flip, flip}};
}

template <typename Word>
WholeMover<Word> whole_mover(const ConjPlan& plan) {
  return {plan.real, plan.output, flip_of<Word>(plan)};
}

template <typename Word>
PartMover<Word> part_mover(const ConjPlan& plan) {
  return {plan.real, plan.imag, plan.output, flip_of<Word>(plan)};
}

template <typename Mover>
void launch_flat(const Mover& mover, ConjOffsets step, std::int64_t first, std::int64_t count,
                 Stream stream) {
  // Blocks that each move one piece and end keep the accesses in order, which memory serves
  // fastest.
  launch_grid("conj's flat kernel", flat_kernel<Mover>, blocks_for(count), stream, mover, step,
              first, count);
}

template <typename Mover>
void launch_conj(const ConjPlan& plan, const Mover& mover, Stream stream) {
  switch (kernel_for(plan)) {
    case ConjKernel::flat: {
      const std::int64_t chunks = chunk_count(plan);
      const std::int64_t done = chunks * (kChunkSize / plan.element_size);
      launch_flat(chunk_mover(plan), kChunkSize * ConjOffsets{1, 1, 1}, 0, chunks, stream);
      launch_flat(mover, plan.axes[0].step, done, plan.count - done, stream);
      break;
    }
    case ConjKernel::strided:
      launch("conj's strided kernel", strided_kernel<Mover>, plan.count, stream, mover,
             AxisList(plan.axes), plan.count);
      break;
    case ConjKernel::tiled: {
      const Tiling tiling(plan);
      launch_grid("conj's tiled kernel", tiled_kernel<Mover>, tiling.count(), stream, mover,
                  tiling);
      break;
    }
  }
}

void carry_out(const ConjPlan& plan, Stream stream) {
  if (plan.count == 0) {
    return;
  }
  require_aligned_parts(plan);
  if (!moves_whole_elements(plan)) {
    if (plan.part_size == 4) {
      launch_conj(plan, part_mover<std::uint32_t>(plan), stream);
    } else {
      launch_conj(plan, part_mover<std::uint64_t>(plan), stream);
    }
  } else if (plan.element_size == 1) {
    launch_conj(plan, whole_mover<std::uint8_t>(plan), stream);
  } else if (plan.element_size == 2) {
    launch_conj(plan, whole_mover<std::uint16_t>(plan), stream);
  } else if (plan.element_size == 4) {
    launch_conj(plan, whole_mover<std::uint32_t>(plan), stream);
  } else if (plan.element_size == 8) {
    launch_conj(plan, whole_mover<std::uint64_t>(plan), stream);
  } else {
    launch_conj(plan, chunk_mover(plan), stream);
  }
}

}  // namespace

void conj(const ConstView& input, const View& output, Conjugate conjugate, Stream stream) {
  carry_out(samebits::detail::plan_conj(input, output, conjugate), stream);
}

void conj(const ConstView& real, const ConstView& imag, const View& output, Conjugate conjugate,
          Stream stream) {
  carry_out(samebits::detail::plan_conj(real, imag, output, conjugate), stream);
}

}  // namespace samebits::cuda
