// triton::random in its vector form: the stages of stream-inl.hpp, on counters that are read from
// memory.

HWY_BEFORE_NAMESPACE();
namespace samebits::vector::HWY_NAMESPACE {

template <typename Word>
void load_counters(OffsetArrays arrays, std::size_t first, std::size_t count, Planes<Word>& words) {
  words = {};
  for (std::size_t i = 0; i < count; ++i) {
    const Block<Word> counter = arrays.counter<Word>(first + i);
    words[0][i] = counter[0];
    words[1][i] = counter[1];
  }
}

template <typename Value>
void store_results(const Planes<Value>& values, std::size_t first, std::size_t count,
                   const OffsetArrays& arrays) {
  for (std::size_t j = 0; j < values.size() && j < arrays.outputs; ++j) {
    std::memcpy(arrays.results[j] + first * sizeof(Value), values[j].data(), count * sizeof(Value));
  }
}

template <template <typename> typename Kind, typename Word>
HWY_NOINLINE void draw(const Kind<Word>& transform, const detail::BlockPlan& plan,
                       const OffsetArrays& arrays, std::size_t begin, std::size_t end) {
  Planes<Word> words;
  for (std::size_t first = begin; first < end; first += kBatchBlocks) {
    const std::size_t count = std::min(kBatchBlocks, end - first);
    const Extent extent{hwy::RoundUpTo(count, kLanes), arrays.outputs};
    load_counters(arrays, first, count, words);
    philox_batch(words, extent.blocks, OffsetArrays::words_of<Word>(plan.seed), plan.rounds);
    if constexpr (std::is_same_v<Kind<Word>, detail::Bits<Word>>) {
      store_results(words, first, count, arrays);
    } else {
      Planes<float> values;
      apply(transform, words, values, extent);
      store_results(values, first, count, arrays);
    }
  }
}

inline void draw_any(const detail::BlockPlan& plan, const OffsetArrays& arrays, std::size_t begin,
                     std::size_t end) {
  visit_triton_transform(plan,
                         [&](const auto& transform) { draw(transform, plan, arrays, begin, end); });
}

}  // namespace samebits::vector::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
