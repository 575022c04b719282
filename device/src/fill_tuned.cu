// The kernel that fills packed memory at the speed of the memory. A thread has four blocks in
// flight and stores four values at once. It has no loop: a launch has as many threads as it needs.

#include "fill_tuned.cuh"

#include <array>
#include <type_traits>
#include <variant>

#include "launch.cuh"
#include "philox.cuh"
#include "torch_operators.cuh"
#include "tuned.cuh"

namespace samebits::cuda {
namespace {

constexpr unsigned kWholeWarp = ~0U;

template <Spread kSpread, typename Value>
using Quads = std::array<Quad<Value>, Share<kSpread>::kQuads>;

/// `values[b][j]` is output j of the thread's block b.
template <Spread kSpread, typename Value>
__device__ Quads<kSpread, Value> quads_of(const std::array<std::array<Value, 4>, kQuad>& values) {
  Quads<kSpread, Value> quads;
#pragma unroll
  for (std::uint32_t q = 0; q < quads.size(); ++q) {
    quads[q] = kSpread == Spread::together
                   ? Quad<Value>{values[q][0], values[q][1], values[q][2], values[q][3]}
                   : Quad<Value>{values[0][q], values[1][q], values[2][q], values[3][q]};
  }
  return quads;
}

/// A warp's room in shared memory, for a quad from each thread.
template <typename Value>
__device__ Quad<Value>* staging_of_warp() {
  __shared__ std::array<Quad<Value>, kBlockThreads> staged;
  return &staged[threadIdx.x / kWarpThreads * kWarpThreads];
}

/// For a misaligned output, and at the ends of a batch. The warp's threads first swap values, so
/// that neighbours still store neighbours.
template <Spread kSpread, typename T, typename Value>
__device__ __noinline__ void store_singly(T* out, std::uint32_t first, std::uint32_t last,
                                          Share<kSpread> share, Quads<kSpread, Value> quads) {
  const std::uint32_t thread = threadIdx.x % kWarpThreads;
  Quad<Value>* const staged = staging_of_warp<Value>();
  std::array<std::uint32_t, kQuad> starts;
#pragma unroll
  for (std::uint32_t k = 0; k < kQuad; ++k) {
    const auto owner = static_cast<int>((k * kWarpThreads + thread) / kQuad);
    starts[k] = __shfl_sync(kWholeWarp, share.start(), owner) + thread % kQuad;
  }
#pragma unroll
  for (std::uint32_t q = 0; q < quads.size(); ++q) {
    __syncwarp();
    staged[thread] = quads[q];
    __syncwarp();
#pragma unroll
    for (std::uint32_t k = 0; k < kQuad; ++k) {
      const std::uint32_t index = starts[k] + q * share.spacing();
      const Value value = reinterpret_cast<const Value*>(staged)[k * kWarpThreads + thread];
      if (index - first < last - first) {
        out[index] = static_cast<T>(value);
      }
    }
  }
}

/// `out` is where value 0 goes.
template <Spread kSpread, typename T, typename Value>
__device__ void store(T* out, const Batch& batch, const Share<kSpread>& share,
                      const Quads<kSpread, Value>& quads) {
  const std::uint32_t end = share.start() + (Share<kSpread>::kQuads - 1) * share.spacing() + kQuad;
  if (__any_sync(kWholeWarp,
                 !starts_a_quad(out) || share.start() < batch.first || end > batch.last)) {
    store_singly(out, batch.first, batch.last, share, quads);
    return;
  }
  out += share.start();
#pragma unroll
  for (const Quad<Value>& quad : quads) {
    *reinterpret_cast<Quad<T>*>(out) = {static_cast<T>(quad.x), static_cast<T>(quad.y),
                                        static_cast<T>(quad.z), static_cast<T>(quad.w)};
    out += share.spacing();
  }
}

/// With `kByLane` the rule is the subsequence's. Either way the four counters differ in one word
/// only, so the compiler computes much of the first two rounds once.
template <Spread kSpread, bool kByLane, typename Transform>
__global__ void __launch_bounds__(kBlockThreads)
    tuned_kernel(Transform transform, RoundKeys keys, Batch batch, Destination out) {
  const Share<kSpread> share(batch, blockIdx.x * kBlockThreads + threadIdx.x);
  std::array<tuned::Outputs<Transform>, kQuad> values;
#pragma unroll
  for (std::uint32_t b = 0; b < kQuad; ++b) {
    const Words32 counter = kByLane
                                ? Words32{batch.low + share.step(), batch.high, share.lane(b), 0}
                                : Words32{batch.low + share.block(b), batch.high, 0, 0};
    values[b] = tuned::outputs(transform, philox_block(counter, keys));
  }
  const auto quads = quads_of<kSpread>(values);
  out.visit<typename Transform::Value>([&](auto* first) { store(first, batch, share, quads); });
}

template <typename Transform, typename... Listed>
constexpr bool kIsOneOf = (std::is_same_v<Transform, Listed> || ...);

/// Whether a recipe has this transform in this layout. The others are not worth compiling.
template <Spread kSpread, bool kByLane, typename Transform>
constexpr bool is_used() {
  using namespace detail;
  if (kByLane && kSpread == Spread::together) {
    return kIsOneOf<Transform, Bits<std::uint32_t>, CurandUniform, CurandNormal<float>, TorchMask>;
  }
  if (kByLane) {
    return kSpread == Spread::apart &&
           kIsOneOf<Transform, TorchUniform<float>, CurandNormal<float>, TorchLogNormal<float>,
                    TorchCauchy<float>, TorchExponential<float>, TorchBernoulli<float>, TorchMask,
                    TorchRandint<std::uint32_t>, TorchGeometric<float>>;
  }
  if (kSpread == Spread::apart) {
    return kIsOneOf<Transform, TritonUniform<std::uint32_t>, FlagGemsCauchy, FlagGemsUniform,
                    FlagGemsMask>;
  }
  return kIsOneOf<Transform, Bits<std::uint32_t>, TritonUniform<std::uint32_t>,
                  TritonNormal<std::uint32_t>> ||
         (kSpread == Spread::together && kIsOneOf<Transform, FlagGemsCauchy>);
}

template <Spread kSpread, bool kByLane, typename Transform>
bool launch_if_suited(const Transform& transform, const Source& source, const Destination& out,
                      Stream stream) {
  if constexpr (is_used<kSpread, kByLane, Transform>()) {
    if (spread_of(source) == kSpread && tuned::serves(transform) &&
        (source.layout.rule == CounterRule::subsequence) == kByLane) {
      for (const Batch& batch : batches_of(source)) {
        launch_grid("the tuned fill", tuned_kernel<kSpread, kByLane, Transform>,
                    (batch.blocks - 1) / (kQuad * kBlockThreads) + 1, stream, transform,
                    RoundKeys(source.seed), batch, out.from(batch.origin));
      }
      return true;
    }
  }
  return false;
}

}  // namespace

bool fill_tuned(const detail::Transform& transform, const Source& source, const Destination& out,
                Stream stream) {
  return transform.visit([&](const auto& chosen) {
    return launch_if_suited<Spread::together, false>(chosen, source, out, stream) ||
           launch_if_suited<Spread::together, true>(chosen, source, out, stream) ||
           launch_if_suited<Spread::apart, false>(chosen, source, out, stream) ||
           launch_if_suited<Spread::apart, true>(chosen, source, out, stream) ||
           launch_if_suited<Spread::first_only, false>(chosen, source, out, stream);
  });
}

}  // namespace samebits::cuda
