// A layout from the blocks' side: a batch's counters, and where its values go.
//
// Blocks are numbered as their values lie in the stream. Where a block's values lie apart
// (`run` is less than `outputs`), block step·lanes + lane is that lane's at that step.

HWY_BEFORE_NAMESPACE();
namespace samebits::vector::HWY_NAMESPACE {

/// Calls `visit(at, step, lane, count)` for each range of a batch that lies within one step.
template <typename Visit>
HWY_INLINE void for_each_step(const detail::Layout& layout, std::uint64_t first_block,
                              std::size_t blocks, Visit visit) {
  std::uint64_t step = first_block / layout.lanes;
  std::uint64_t lane = first_block % layout.lanes;
  for (std::size_t at = 0; at < blocks; ++step, lane = 0) {
    const std::size_t count = std::min<std::uint64_t>(blocks - at, layout.lanes - lane);
    visit(at, step, lane, count);
    at += count;
  }
}

/// Steps through the counters of consecutive blocks.
class CounterWalk {
 public:
  CounterWalk(const detail::Layout& layout, std::uint64_t block)
      : layout_(layout),
        blocks_per_run_(std::max(layout.run / layout.outputs, 1U)),
        low_(layout.offset + block) {
    if (layout.rule == detail::CounterRule::subsequence) {
      in_run_ = block % blocks_per_run_;
      lane_ = block / blocks_per_run_ % layout.lanes;
      low_ = layout.offset + block / blocks_per_run_ / layout.lanes * blocks_per_run_;
    }
  }

  template <typename Word>
  Block<Word> counter() const {
    const std::uint64_t low = repeats_blocks(layout_.rule)
                                  ? scalar::repeated_counter(layout_, low_ - layout_.offset)
                                  : low_ + in_run_;
    if constexpr (sizeof(Word) == 8) {
      return {low, lane_, 0, 0};
    } else {
      return {detail::low_half(low), detail::high_half(wraps(layout_.rule) ? layout_.offset : low),
              detail::low_half(lane_), 0};
    }
  }

  void advance() {
    if (layout_.rule != detail::CounterRule::subsequence) {
      ++low_;
    } else if (++in_run_ == blocks_per_run_) {
      in_run_ = 0;
      if (++lane_ == layout_.lanes) {
        lane_ = 0;
        low_ += blocks_per_run_;
      }
    }
  }

  /// For how many blocks from here the 32-bit counters differ only in one word, which counts up:
  /// word 2 under the subsequence rule, and word 0 otherwise.
  std::uint64_t counting_blocks() const {
    if (layout_.rule == detail::CounterRule::subsequence) {
      return blocks_per_run_ == 1 ? layout_.lanes - lane_ : 1;
    }
    if (repeats_blocks(layout_.rule)) {
      return 1;
    }
    constexpr std::uint64_t kWordValues = std::uint64_t{1} << 32;
    return kWordValues -
           (layout_.rule == detail::CounterRule::carried ? detail::low_half(low_) : 0);
  }

  bool counts_in_lane() const { return layout_.rule == detail::CounterRule::subsequence; }

 private:
  detail::Layout layout_;
  std::uint32_t blocks_per_run_;
  std::uint64_t low_;
  std::uint64_t lane_ = 0;
  std::uint64_t in_run_ = 0;
};

/// The `wanted` blocks from `walk` on and whatever fills the last vector, if they are of that kind.
HWY_INLINE std::optional<CountingBlocks> as_counting(const detail::BlockPlan& plan,
                                                     const CounterWalk& walk, std::size_t wanted) {
  if (plan.rounds != kDefaultRounds || plan.variation || wanted > walk.counting_blocks()) {
    return std::nullopt;
  }
  return CountingBlocks{walk.counter<std::uint32_t>(), walk.counts_in_lane(),
                        hwy::RoundUpTo(wanted, kLanes), scalar::key_of<std::uint32_t>(plan.seed)};
}

/// In place: the layout's counters in, blocks out. `blocks` is a multiple of kLanes.
template <typename Word>
void draw_blocks(const detail::BlockPlan& plan, std::size_t blocks, Planes<Word>& planes) {
  if (plan.variation) {
    plan.variation->rewrite<Word>(
        {planes[0].data(), planes[1].data(), planes[2].data(), planes[3].data()}, blocks);
  }
  philox_batch(planes, blocks, scalar::key_of<Word>(plan.seed), plan.rounds);
}

/// Philox of any blocks from `walk` on.
template <typename Word>
void draw_blocks(const detail::BlockPlan& plan, CounterWalk walk, std::size_t blocks,
                 Planes<Word>& planes) {
  for (std::size_t i = 0; i < blocks; ++i, walk.advance()) {
    const Block<Word> counter = walk.counter<Word>();
    for (std::size_t j = 0; j < counter.size(); ++j) {
      planes[j][i] = counter[j];
    }
  }
  draw_blocks(plan, blocks, planes);
}

/// Writes `count` values as `Stored`, touching nothing after them.
template <typename Stored, typename Value>
void store_as(const Value* values, std::size_t count, std::byte* out) {
  if constexpr (sizeof(Stored) == sizeof(Value)) {
    std::memcpy(out, values, count * sizeof(Value));
  } else if constexpr (std::is_same_v<Stored, Float16> || std::is_same_v<Stored, BFloat16>) {
    const hn::Rebind<std::uint16_t, hn::DFromV<I32>> d16;
    const auto narrow = [&](const float* from, std::byte* to) HWY_ATTR {
      const F32 x = hn::LoadU(kF32, from);
      const I32 bits = std::is_same_v<Stored, Float16> ? float16_bits(x) : bfloat16_bits(x);
      hn::StoreU(hn::DemoteTo(d16, bits), d16, reinterpret_cast<std::uint16_t*>(to));
    };
    const std::size_t whole = count - count % kLanes;
    for (std::size_t i = 0; i < whole; i += kLanes) {
      narrow(values + i, out + i * sizeof(Stored));
    }
    std::array<float, kLanes> rest{};
    std::array<std::uint16_t, kLanes> narrowed{};
    std::copy(values + whole, values + count, rest.begin());
    narrow(rest.data(), reinterpret_cast<std::byte*>(narrowed.data()));
    std::memcpy(out + whole * sizeof(Stored), narrowed.data(), (count - whole) * sizeof(Stored));
  } else {
    for (std::size_t i = 0; i < count; ++i) {
      const auto stored = static_cast<Stored>(values[i]);
      std::memcpy(out + i * sizeof(Stored), &stored, sizeof(Stored));
    }
  }
}

template <typename Value>
using Store = void (*)(const Value* values, std::size_t count, std::byte* out);

template <typename Value>
Store<Value> store_for(DType dtype) {
  Store<Value> store = nullptr;
  visit_stored_type<Value>(dtype,
                           [&]<typename Stored>(Stored) { store = store_as<Stored, Value>; });
  return store;
}

template <typename V, typename T>
HWY_INLINE void store_interleaved(V a, V b, V c, V d, T* to) {
#if HWY_TARGET == HWY_AVX3
  if constexpr (sizeof(T) == 4) {
    // Permutes of two vectors take half the shuffles of Highway's form.
    const U32 lane = hn::Iota(kU32, 0);
    const U32 words = hn::ShiftRight<1>(lane) + hn::ShiftLeft<4>(lane & u32(1));
    const U32 pairs = hn::ShiftLeft<1>(hn::ShiftRight<2>(lane)) + hn::ShiftLeft<3>(lane & u32(2)) +
                      (lane & u32(1));
    const auto zip = [](auto x, U32 order, std::uint32_t half, auto y) HWY_ATTR {
      return U32{
          _mm512_permutex2var_epi32(as_u32(x).raw, (order + u32(8 * half)).raw, as_u32(y).raw)};
    };
    HWY_UNROLL(4)
    for (std::uint32_t n = 0; n < 4; ++n) {
      const U32 quarter = zip(zip(a, words, n / 2, b), pairs, n % 2, zip(c, words, n / 2, d));
      hn::StoreU(quarter, kU32, reinterpret_cast<std::uint32_t*>(to) + n * kLanes);
    }
    return;
  }
#endif
  hn::StoreInterleaved4(a, b, c, d, hn::DFromV<V>(), to);
}

/// Takes a layout's values from number `first` on, in place of memory.
template <typename Value>
using Sink = std::function<void(std::span<const Value> values, std::uint64_t first)>;

/// Puts batches of values into a window, dropping those that lie outside it.
template <typename Value>
class WindowWriter {
 public:
  HWY_INLINE WindowWriter(const detail::Window& window, DType dtype, std::byte* out)
      : window_(window),
        layout_(*window.layout),
        size_(size_of(dtype)),
        out_(out),
        store_(store_for<Value>(dtype)) {}
  HWY_INLINE WindowWriter(const detail::Window& window, const Sink<Value>* sink)
      : window_(window), layout_(*window.layout), sink_(sink) {}

  /// How many of each block's outputs it takes to reach the last that lies in the window.
  unsigned outputs_wanted(std::uint64_t first_block, std::size_t blocks) const {
    if (takes_first_outputs()) {
      return 1;
    }
    if (is_interleaved()) {
      return layout_.outputs;
    }
    unsigned wanted = 0;
    for_each_row(first_block, blocks,
                 [&](unsigned j, std::size_t /*at*/, std::uint64_t first, std::size_t count) {
                   if (first < window_.last && first + count > window_.first) {
                     wanted = std::max(wanted, j + layout_.run);
                   }
                 });
    return wanted;
  }

  /// Where a batch goes, if its rows are each wholly inside the window or after it; else nowhere.
  HWY_INLINE Destination destination(std::uint64_t first_block, std::size_t blocks) const {
    if (is_interleaved()) {
      return holds(first_block * layout_.outputs, blocks * layout_.outputs)
                 ? Destination{address_of(first_block * layout_.outputs), size_ * layout_.outputs,
                               1, 0}
                 : Destination{};
    }
    const std::uint64_t lane = first_block % layout_.lanes;
    const std::uint64_t first = (first_block - lane) * layout_.outputs + lane;
    std::size_t rows = 1;
    while (rows < layout_.outputs && first + rows * layout_.lanes < window_.last) {
      ++rows;
    }
    return layout_.run == 1 && holds(first, (rows - 1) * layout_.lanes + blocks)
               ? Destination{address_of(first), size_, rows, size_ * layout_.lanes}
               : Destination{};
  }

  /// How many blocks from this one on have the same rows in the window, and need no conversion.
  std::uint64_t blocks_alike(std::uint64_t block) const {
    if (size_ != sizeof(Value)) {
      return 0;
    }
    if (is_interleaved()) {
      return std::max(window_.last / layout_.outputs, block) - block;
    }
    const std::uint64_t lane = block % layout_.lanes;
    const std::uint64_t last_lane = window_.last % layout_.lanes;
    const bool is_last_step = (block - lane + layout_.lanes) * layout_.outputs > window_.last;
    return (is_last_step && lane < last_lane ? last_lane : layout_.lanes) - lane;
  }

  HWY_INLINE void write(const Planes<Value>& values, std::uint64_t first_block,
                        std::size_t blocks) const {
    if (takes_first_outputs()) {
      write_clipped(values[0].data(), first_block, blocks);
    } else if (is_interleaved()) {
      write_interleaved(values, first_block, blocks);
    } else {
      for_each_row(first_block, blocks,
                   [&](unsigned j, std::size_t at, std::uint64_t first, std::size_t count) {
                     if (layout_.run == 1) {
                       write_clipped(&values[j][at], first, count);
                     } else {
                       write_pairs(&values[j][at], &values[j + 1][at], first, count);
                     }
                   });
    }
  }

 private:
  static constexpr hn::ScalableTag<Value> kTag{};

  bool is_interleaved() const { return layout_.run >= layout_.outputs; }

  /// Whether value i is block i's first output, as in all of a small PyTorch tensor.
  bool takes_first_outputs() const {
    return layout_.outputs == 1 || (layout_.run == 1 && window_.last <= layout_.lanes);
  }

  /// Whether the window has memory for all these values.
  bool holds(std::uint64_t first, std::uint64_t count) const {
    return sink_ == nullptr && first >= window_.first && first + count <= window_.last;
  }

  /// Calls `visit(j, at, first, count)` where the runs that start at planes[j][at] are values
  /// `first` on.
  template <typename Visit>
  void for_each_row(std::uint64_t first_block, std::size_t blocks, Visit visit) const {
    for_each_step(layout_, first_block, blocks,
                  [&](std::size_t at, std::uint64_t step, std::uint64_t lane, std::size_t count) {
                    for (unsigned j = 0; j < layout_.outputs; j += layout_.run) {
                      visit(j, at,
                            (step * layout_.outputs + j) * layout_.lanes + lane * layout_.run,
                            count * layout_.run);
                    }
                  });
  }

  std::byte* address_of(std::uint64_t index) const {
    return out_ + (index - window_.first) * size_;
  }

  void write_clipped(const Value* values, std::uint64_t first, std::size_t count) const {
    const std::uint64_t begin = std::max(first, window_.first);
    const std::uint64_t end = std::min(first + count, window_.last);
    if (begin < end && sink_ != nullptr) {
      (*sink_)(std::span(values + (begin - first), end - begin), begin);
    } else if (begin < end) {
      store_(values + (begin - first), end - begin, address_of(begin));
    }
  }

  HWY_NOINLINE void write_pairs(const Value* even, const Value* odd, std::uint64_t first,
                                std::size_t count) const {
    std::array<Value, 2 * kBatchBlocks> staged;
    for (std::size_t i = 0; i < count / 2; ++i) {
      staged[2 * i] = even[i];
      staged[2 * i + 1] = odd[i];
    }
    write_clipped(staged.data(), first, count);
  }

  void interleave(const Planes<Value>& values, std::size_t blocks, Value* to) const {
    const unsigned outputs = layout_.outputs;
    for (std::size_t i = 0; i < blocks; i += hn::Lanes(kTag)) {
      const auto v0 = hn::Load(kTag, &values[0][i]);
      const auto v1 = hn::Load(kTag, &values[1][i]);
      if (outputs == 2) {
        hn::StoreInterleaved2(v0, v1, kTag, to + 2 * i);
      } else {
        store_interleaved(v0, v1, hn::Load(kTag, &values[2][i]), hn::Load(kTag, &values[3][i]),
                          to + 4 * i);
      }
    }
  }

  void write_interleaved(const Planes<Value>& values, std::uint64_t first_block,
                         std::size_t blocks) const {
    const Destination place = destination(first_block, blocks);
    if (place.rows > 0 && size_ == sizeof(Value) && blocks % kLanes == 0) {
      interleave(values, blocks, reinterpret_cast<Value*>(place.start));
    } else {
      HWY_ALIGN std::array<Value, 4 * kBatchBlocks> staged;
      interleave(values, blocks, staged.data());
      write_clipped(staged.data(), first_block * layout_.outputs, blocks * layout_.outputs);
    }
  }

  detail::Window window_;
  detail::Layout layout_;
  std::size_t size_ = 0;
  std::byte* out_ = nullptr;
  Store<Value> store_ = nullptr;
  const Sink<Value>* sink_ = nullptr;
};

}  // namespace samebits::vector::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
