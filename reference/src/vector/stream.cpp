// Every recipe in its vector form: counters, Philox, transform and store, a batch at a time.

#include "vector/stream.hpp"

#include <algorithm>
#include <cstring>
#include <functional>
#include <optional>
#include <span>

#include "fill/inputs.hpp"
#include "fill/stored_type.hpp"
#include "samebits/detail/variation.hpp"
#include "scalar/curand.hpp"
#include "scalar/flaggems.hpp"
#include "scalar/inductor.hpp"
#include "scalar/math64_constants.hpp"
#include "scalar/math_constants.hpp"
#include "scalar/sfu.hpp"
#include "scalar/stateless.hpp"
#include "scalar/torch.hpp"
#include "scalar/torch_operators.hpp"
#include "scalar/triton.hpp"
#include "vector/batch.hpp"
#include "vector/dispatch.hpp"
#include "vector/sfu_rows.hpp"
#include "vector/two_over_pi.hpp"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "vector/stream.cpp"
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
#include "vector/torch_operators-inl.hpp"
#include "vector/flaggems-inl.hpp"
#include "vector/inputs-inl.hpp"
#include "vector/inductor-inl.hpp"
#include "vector/stateless-inl.hpp"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace samebits::vector::HWY_NAMESPACE {
namespace {

/// How many of each block's outputs it takes to have the first `wanted` of the variation's.
unsigned outputs_needed(const detail::Variation& variation, unsigned wanted) {
  return 1U + *std::max_element(variation.outputs.begin(), variation.outputs.begin() + wanted);
}

template <typename Value>
HWY_NOINLINE void reorder(const detail::Variation& variation, unsigned wanted,
                          Planes<Value>& values) {
  if (variation.outputs != detail::Variation{}.outputs) {
    const Planes<Value> drawn = values;
    for (unsigned j = 0; j < wanted; ++j) {
      values[j] = drawn[variation.outputs[j]];
    }
  }
}

/// A transform needs no vector form: without one, the scalar form takes each of Philox's blocks.
template <typename Transform, typename Word, typename Value>
HWY_INLINE void apply_any(const Transform& transform, const Planes<Word>& words,
                          Planes<Value>& values, Extent extent) {
  if constexpr (requires { apply(transform, words, values, extent); }) {
    apply(transform, words, values, extent);
  } else {
    for (std::size_t i = 0; i < extent.blocks; ++i) {
      const Block<Word> block{words[0][i], words[1][i], words[2][i], words[3][i]};
      for (unsigned j = 0; j < extent.outputs; ++j) {
        values[j][i] = scalar::output(transform, block, j);
      }
    }
  }
}

/// Half a vector of blocks, with its words 2 and 3 in the idle lanes of words 0 and 1. Every
/// transform of 32-bit values treats the two pairs alike.
template <typename Transform, typename Value>
HWY_INLINE void apply_folded(const Transform& transform, Words& words, Planes<Value>& values) {
  const hn::ScalableTag<Value> d;
  for (unsigned j = 0; j < 2; ++j) {
    hn::Store(hn::ConcatLowerLower(kU32, hn::Load(kU32, words[j + 2].data()),
                                   hn::Load(kU32, words[j].data())),
              kU32, words[j].data());
  }
  apply_any(transform, words, values, {kLanes, 2});
  for (unsigned j = 0; j < 2; ++j) {
    const auto both = hn::Load(d, values[j].data());
    hn::Store(hn::ConcatUpperUpper(d, both, both), d, values[j + 2].data());
  }
}

/// The first `outputs` values of each of `blocks` blocks.
template <typename Transform, typename Word, typename Value>
Planes<Value>& transformed(const Transform& transform, Planes<Word>& words, Planes<Value>& values,
                           std::size_t blocks, unsigned outputs) {
  if constexpr (std::is_same_v<Transform, detail::Bits<Word>>) {
    return words;
  } else {
    if constexpr (sizeof(Word) == 4 && sizeof(Value) == 4) {
      if (blocks <= kLanes / 2 && outputs == 4) {
        apply_folded(transform, words, values);
        return values;
      }
    }
    apply_any(transform, words, values, {hwy::RoundUpTo(blocks, kLanes), outputs});
    return values;
  }
}

// A transform of a few operations on one word goes inside Philox's loop, and needs no planes.

bool draw_directly(const auto& /*transform*/, const CountingBlocks& /*blocks*/,
                   std::span<std::byte> /*out*/) {
  return false;
}

bool draw_directly(const detail::Bits<std::uint32_t>& /*bits*/, const CountingBlocks& blocks,
                   std::span<std::byte> out) {
  philox_to_memory(blocks, out, [](U32 word) HWY_ATTR { return word; });
  return true;
}

bool draw_directly(const detail::TritonUniform<std::uint32_t>& uniform,
                   const CountingBlocks& blocks, std::span<std::byte> out) {
  if (uniform.rule != detail::UniformRule::folded) {
    return false;
  }
  philox_to_memory(blocks, out, [](U32 word) HWY_ATTR { return uint_to_uniform_float(word); });
  return true;
}

template <typename Word>
HWY_INLINE void draw_words(const detail::BlockPlan& plan, const CounterWalk& walk,
                           std::size_t blocks, const std::optional<CountingBlocks>& counting,
                           const Destination& destination, Planes<Word>& words) {
  if constexpr (sizeof(Word) == 4) {
    if (counting) {
      return philox_to_planes(*counting, words, destination);
    }
  }
  draw_blocks(plan, walk, hwy::RoundUpTo(blocks, kLanes), words);
}

template <typename Transform>
HWY_NOINLINE void draw(const Transform& transform, const detail::BlockPlan& plan,
                       const detail::Window& window, std::uint64_t first_block,
                       std::uint64_t last_block, WindowWriter<typename Transform::Value> writer) {
  Planes<typename Transform::Word> words;
  Planes<typename Transform::Value> values;
  for (std::uint64_t block = first_block, blocks = 0; block < last_block; block += blocks) {
    const CounterWalk walk(*window.layout, block);
    blocks = std::min<std::uint64_t>(kBatchBlocks, last_block - block);
    if (walk.counting_blocks() >= kLanes) {
      blocks = std::min(blocks, walk.counting_blocks());
    }
    const std::span<std::byte> place = writer.place_for_blocks(block, blocks);
    const std::optional<CountingBlocks> counting = as_counting(plan, walk, blocks);
    if (counting && !place.empty() && window.layout->outputs == 4 &&
        draw_directly(transform, *counting, place)) {
      continue;
    }
    const unsigned wanted = writer.outputs_wanted(block, blocks);
    if (wanted == 0) {
      continue;
    }
    draw_words(plan, walk, blocks, counting, writer.destination(block, blocks), words);
    const unsigned outputs = plan.variation ? outputs_needed(*plan.variation, wanted) : wanted;
    auto& results = transformed(transform, words, values, blocks, outputs);
    if (plan.variation) {
      reorder(*plan.variation, wanted, results);
    }
    writer.write(results, block, blocks);
  }
}

void fill_blocks(const detail::BlockPlan& plan, const detail::Window& window,
                 std::uint64_t first_block, std::uint64_t last_block, std::byte* out) {
  std::visit(
      [&]<typename Transform>(const Transform& transform) {
        if constexpr (Transform::kInputs == 0) {
          draw(transform, plan, window, first_block, last_block, {window, plan.dtype, out});
        } else {
          const Combiner combiner(transform, plan, window, out);
          const Sink<typename Combiner<Transform>::Variate> sink = std::cref(combiner);
          const detail::Window dealt = dealt_for(window);
          draw(transform.variates, plan, dealt, first_block, last_block, {dealt, &sink});
        }
      },
      plan.transform);
}

bool transform_batch(const detail::StateFunction& any, const Words& words, void* values,
                     Extent extent) {
  return std::visit(
      [&]<typename Function>(const Function& function) {
        auto& planes = *static_cast<Planes<typename Function::Value>*>(values);
        if constexpr (requires { apply(function, words, planes, extent); }) {
          apply(function, words, planes, {hwy::RoundUpTo(extent.blocks, kLanes), extent.outputs});
          return true;
        }
        return false;
      },
      any);
}

}  // namespace
}  // namespace samebits::vector::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace samebits::vector {

void fill(Target target, const detail::BlockPlan& plan, const detail::Window& window,
          std::uint64_t first_block, std::uint64_t last_block, std::byte* out) {
  using FillBlocks = void(const detail::BlockPlan&, const detail::Window&, std::uint64_t,
                          std::uint64_t, std::byte*);
  SAMEBITS_DISPATCH(FillBlocks, fill_blocks, target)(plan, window, first_block, last_block, out);
}

bool transform(Target target, const detail::StateFunction& function,
               const Planes<std::uint32_t>& words, void* values, Extent extent) {
  using TransformBatch =
      bool(const detail::StateFunction&, const Planes<std::uint32_t>&, void*, Extent);
  return target != Target::scalar && SAMEBITS_DISPATCH(TransformBatch, transform_batch, target)(
                                         function, words, values, extent);
}

}  // namespace samebits::vector
#endif
