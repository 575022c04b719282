// Every recipe in its vector form: counters, Philox, transform and store, a batch at a time.

HWY_BEFORE_NAMESPACE();
namespace samebits::vector::HWY_NAMESPACE {

/// How many of each block's outputs it takes to have the first `wanted` of the variation's.
inline unsigned outputs_needed(const detail::Variation& variation, unsigned wanted) {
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

template <typename Transform, typename Word, typename Value>
Planes<Value>& transformed_at(const void* self, Planes<Word>& words, Planes<Value>& values,
                              Extent extent) {
  if constexpr (std::is_same_v<Transform, detail::Bits<Word>>) {
    return words;
  } else {
    apply_any(*static_cast<const Transform*>(self), words, values, extent);
    return values;
  }
}

// A transform of a few operations on one word goes inside Philox's loop, and needs no planes. Each
// has this for the layouts that its recipes have.

inline bool draw_directly(const detail::Bits<std::uint32_t>& /*bits*/, const CountingBlocks& blocks,
                          const Destination& to) {
  const auto same = [](U32 word) HWY_ATTR { return word; };
  if (to.block_bytes == sizeof(Block<std::uint32_t>)) {
    if (blocks.in_word_2) {
      philox_to_blocks<2>(blocks, to.start, same);
    } else {
      philox_to_blocks<0>(blocks, to.start, same);
    }
    return true;
  }
  return false;
}

inline bool draw_directly(const detail::TritonUniform<std::uint32_t>& uniform,
                          const CountingBlocks& blocks, const Destination& to) {
  const auto map = [](U32 word) HWY_ATTR { return uint_to_uniform_float(word); };
  if (uniform.rule != detail::UniformRule::folded || blocks.in_word_2) {
    return false;
  }
  if (to.block_bytes == sizeof(Block<std::uint32_t>)) {
    philox_to_blocks<0>(blocks, to.start, map);
  } else {
    philox_to_rows<0>(blocks, to, map);
  }
  return true;
}

inline bool draw_directly(const detail::TorchUniform<float>& uniform, const CountingBlocks& blocks,
                          const Destination& to) {
  if (!blocks.in_word_2 || to.block_bytes != sizeof(float)) {
    return false;
  }
  philox_to_rows<2>(blocks, to, [uniform](U32 word) HWY_ATTR {
    return within_bounds(uniform, curand_uniform(word));
  });
  return true;
}

/// A transform behind pointers, so that the loops below are compiled once for each pair of types.
template <typename Word, typename Value>
struct AnyTransform {
  const void* self;
  Planes<Value>& (*transformed)(const void*, Planes<Word>&, Planes<Value>&, Extent);
  /// Null if it has no such form.
  bool (*draw_directly)(const void*, const CountingBlocks&, const Destination&);
  /// Whether its first two outputs read only the first two words.
  bool reads_pairs;
};

/// The first `outputs` values of each of `blocks` blocks.
template <typename Word, typename Value>
HWY_INLINE Planes<Value>& transformed(const AnyTransform<Word, Value>& transform,
                                      Planes<Word>& words, Planes<Value>& values,
                                      std::size_t blocks, unsigned outputs) {
  if constexpr (sizeof(Word) == 4 && sizeof(Value) == 4) {
    // Every transform of 32-bit values treats the two pairs of words alike, so the second pair of
    // half a vector of blocks can go in the idle lanes of the first.
    if (blocks <= kLanes / 2 && outputs == 4) {
      const hn::ScalableTag<Value> d;
      for (unsigned j = 0; j < 2; ++j) {
        hn::Store(hn::ConcatLowerLower(kU32, hn::Load(kU32, words[j + 2].data()),
                                       hn::Load(kU32, words[j].data())),
                  kU32, words[j].data());
      }
      Planes<Value>& results = transform.transformed(transform.self, words, values, {kLanes, 2});
      for (unsigned j = 0; j < 2; ++j) {
        const auto both = hn::Load(d, results[j].data());
        hn::Store(hn::ConcatUpperUpper(d, both, both), d, results[j + 2].data());
      }
      return results;
    }
  }
  return transform.transformed(transform.self, words, values,
                               {hwy::RoundUpTo(blocks, kLanes), outputs});
}

template <typename Transform>
bool draw_directly_at(const void* self, const CountingBlocks& blocks, const Destination& to) {
  return draw_directly(*static_cast<const Transform*>(self), blocks, to);
}

template <typename Transform, typename Word = typename Transform::Word,
          typename Value = typename Transform::Value>
HWY_INLINE AnyTransform<Word, Value> erased(const Transform& transform) {
  constexpr bool kReadsPairs = std::is_same_v<Transform, detail::Bits<Word>> ||
                               (Transform::kTraits.variate != detail::Variate::word &&
                                std::is_same_v<typename Transform::Real, float>);
  AnyTransform<Word, Value> any{&transform, transformed_at<Transform>, nullptr, kReadsPairs};
  if constexpr (requires(CountingBlocks blocks) { draw_directly(transform, blocks, {}); }) {
    any.draw_directly = draw_directly_at<Transform>;
  }
  return any;
}

/// Draws as many as it can of `most` blocks straight to memory, and returns their number.
template <typename Word, typename Value>
HWY_INLINE std::uint64_t draw_directly(const AnyTransform<Word, Value>& transform,
                                       const detail::BlockPlan& plan, const CounterWalk& walk,
                                       std::uint64_t block, std::uint64_t most,
                                       const WindowWriter<Value>& writer) {
  if (transform.draw_directly == nullptr || most < kLanes) {
    return 0;
  }
  const std::uint64_t blocks =
      std::min({most, walk.counting_blocks(), writer.blocks_alike(block)}) / kLanes * kLanes;
  const std::optional<CountingBlocks> counting = as_counting(plan, walk, blocks);
  const Destination to = writer.destination(block, blocks);
  const bool has_one_or_all = to.block_bytes == sizeof(Word) || to.block_bytes == 4 * sizeof(Word);
  return blocks > 0 && counting && has_one_or_all &&
                 transform.draw_directly(transform.self, *counting, to)
             ? blocks
             : 0;
}

template <typename Word>
HWY_INLINE void draw_words(const detail::BlockPlan& plan, const CounterWalk& walk,
                           std::size_t blocks, bool first_pair_only, const Destination& destination,
                           Planes<Word>& words) {
  if constexpr (sizeof(Word) == 4) {
    if (const std::optional<CountingBlocks> counting = as_counting(plan, walk, blocks)) {
      return philox_to_planes(*counting, first_pair_only, words, destination);
    }
  }
  draw_blocks(plan, walk, hwy::RoundUpTo(blocks, kLanes), words);
}

template <typename Word, typename Value>
HWY_NOINLINE void draw(const AnyTransform<Word, Value>& transform, const detail::BlockPlan& plan,
                       const detail::Window& window, std::uint64_t first_block,
                       std::uint64_t last_block, const WindowWriter<Value>& writer) {
  Planes<Word> words;
  Planes<Value> values;
  for (std::uint64_t block = first_block, blocks = 0; block < last_block; block += blocks) {
    const CounterWalk walk(*window.layout, block);
    blocks = draw_directly(transform, plan, walk, block, last_block - block, writer);
    if (blocks > 0) {
      continue;
    }
    blocks = std::min<std::uint64_t>(kBatchBlocks, last_block - block);
    if (walk.counting_blocks() >= kLanes) {
      blocks = std::min(blocks, walk.counting_blocks());
    }
    const unsigned wanted = writer.outputs_wanted(block, blocks);
    if (wanted == 0) {
      continue;
    }
    const unsigned outputs = plan.variation ? outputs_needed(*plan.variation, wanted) : wanted;
    draw_words(plan, walk, blocks, transform.reads_pairs && outputs <= 2,
               writer.destination(block, blocks), words);
    auto& results = transformed(transform, words, values, blocks, outputs);
    if (plan.variation) {
      reorder(*plan.variation, wanted, results);
    }
    writer.write(results, block, blocks);
  }
}

inline void fill_blocks(const detail::BlockPlan& plan, const detail::Window& window,
                        std::uint64_t first_block, std::uint64_t last_block, std::byte* out) {
  plan.transform.visit([&]<typename Transform>(const Transform& transform) HWY_ATTR {
    if constexpr (Transform::kInputs == 0) {
      draw(erased(transform), plan, window, first_block, last_block, {window, plan.dtype, out});
    } else {
      using Variate = typename decltype(transform.variates)::Value;
      const Combiner<Variate, typename Transform::Value> combiner(transform, plan, window, out);
      const Sink<Variate> sink = std::cref(combiner);
      const detail::Window dealt = dealt_for(window);
      draw(erased(transform.variates), plan, dealt, first_block, last_block, {dealt, &sink});
    }
  });
}

template <typename Word, typename Value>
HWY_NOINLINE void draw_each(const AnyTransform<Word, Value>& transform,
                            const detail::BlockPlan& plan, std::span<const std::uint64_t> indices,
                            std::byte* out) {
  Planes<Word> words;
  Planes<Value> values;
  std::array<unsigned, kBatchBlocks> outputs{};
  const std::size_t blocks = hwy::RoundUpTo(indices.size(), kLanes);
  scalar::Dealer dealer(plan);
  for (std::size_t i = 0; i < blocks; ++i) {
    const detail::Source source =
        i < indices.size() ? dealer.source_at(indices[i]) : detail::Source{};
    const Block<Word> counter = scalar::counter_words<Word>(source.counter);
    for (std::size_t j = 0; j < counter.size(); ++j) {
      words[j][i] = counter[j];
    }
    outputs[i] = plan.variation ? plan.variation->outputs[source.output] : source.output;
  }
  draw_blocks(plan, blocks, words);
  const unsigned wanted = 1 + std::ranges::max(std::span(outputs).first(indices.size()));
  auto& results = transformed(transform, words, values, blocks, wanted);
  for (std::size_t i = 0; i < indices.size(); ++i) {
    results[0][i] = results[outputs[i]][i];
  }
  store_for<Value>(plan.dtype)(results[0].data(), indices.size(), out);
}

inline void gather_values(const detail::BlockPlan& plan, std::span<const std::uint64_t> indices,
                          std::byte* out) {
  plan.transform.visit([&]<typename Transform>(const Transform& transform) HWY_ATTR {
    if constexpr (Transform::kInputs == 0) {
      draw_each(erased(transform), plan, indices, out);
    }
  });
}

inline bool transform_batch(const detail::StateFunction& any, const Words& words, void* values,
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

}  // namespace samebits::vector::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
