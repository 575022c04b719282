// Philox on a batch.

HWY_BEFORE_NAMESPACE();
namespace samebits::vector::HWY_NAMESPACE {

/// A vector of blocks. Packing a product's halves swaps the two middle lanes of each four, and a
/// round carries each product to the other pair of words. So with c0 and c1 held swapped and c2 and
/// c3 not, no round has to put lanes back.
struct BlockVector {
  U32 c0, c1, c2, c3;
};

/// How a loop over blocks is scheduled.
struct Schedule {
  /// Vectors that go through the rounds side by side, to hide the latency of the multiplies.
  std::size_t in_flight = 1;
  /// Whether loads do a round's two shifts. That spares the two ports for 512-bit arithmetic
  /// that Intel's cores have. AMD's have four, and would only wait for the loads.
  bool shifts_by_load = false;
};

inline constexpr Schedule kUsualSchedule{HWY_TARGET == HWY_AVX3 ? 4 : 3};
inline constexpr Schedule kScheduleWithLoads{6, true};

HWY_INLINE bool gains_by_loads() {
#if HWY_TARGET == HWY_AVX3 && defined(__GNUC__)
  return __builtin_cpu_is("intel") != 0;
#else
  return false;
#endif
}

HWY_INLINE U32 middle_swapped(U32 v) {
#if HWY_TARGET == HWY_AVX2
  return U32{_mm256_shuffle_epi32(v.raw, 0xD8)};
#elif HWY_TARGET == HWY_AVX3
  return U32{_mm512_shuffle_epi32(v.raw, _MM_PERM_DBCA)};
#else
  return hn::ConcatEven(kU32, high_halves(v), v);
#endif
}

/// With the middle lanes swapped.
struct Product {
  U32 high, low;
};

/// high_halves() by way of memory.
HWY_INLINE U32 high_halves_by_load(U32 words) {
#if HWY_TARGET == HWY_AVX3 && defined(__GNUC__)
  __m512 stored = as_f32(words).raw;
  asm("" : "+m"(stored));  // Or the compiler would keep it in its register.
  return as_u32(F32{_mm512_movehdup_ps(stored)});
#else
  return high_halves(words);
#endif
}

HWY_INLINE Product multiply(U32 words, std::uint32_t multiplier, bool by_load) {
  const U64 even = hn::MulEven(words, u32(multiplier));
  const U64 odd =
      hn::MulEven(by_load ? high_halves_by_load(words) : high_halves(words), u32(multiplier));
  return {pack_halves<true>(even, odd), pack_halves<false>(even, odd)};
}

/// a ^ b on floats, which GCC will not reorder with an integer xor of the result. Left to itself it
/// puts both of a round's xors after the multiply, where they lengthen the critical path.
HWY_INLINE U32 early_xor(U32 a, U32 b) {
  // AVX-512 does both in one instruction.
  return HWY_TARGET == HWY_AVX2 ? as_u32(hn::Xor(as_f32(a), as_f32(b))) : a ^ b;
}

HWY_INLINE void philox_round(BlockVector& b, U32 k0, U32 k1, bool by_load = false) {
  using Constants = detail::PhiloxConstants<std::uint32_t>;
  const Product first = multiply(b.c0, Constants::kMultiplier[0], by_load);
  const Product second = multiply(b.c2, Constants::kMultiplier[1], by_load);
  b = {second.high ^ early_xor(b.c1, k0), second.low, first.high ^ early_xor(b.c3, k1), first.low};
}

/// Calls `use(i, blocks)` for each vector from block `first` to `last - 1`.
/// `counters(i)` gives the counters. `kRounds` is `rounds` when that is known early
/// enough to unroll, and 0 otherwise.
template <int kRounds, Schedule kSchedule = Schedule{}, typename Counters, typename Use>
HWY_INLINE void philox_rounds(Counters counters, std::size_t first, std::size_t last,
                              Key<std::uint32_t> key, int rounds, Use use) {
  using Constants = detail::PhiloxConstants<std::uint32_t>;
  constexpr std::size_t kVectors = kSchedule.in_flight;
  for (; first < last; first += kVectors * kLanes) {
    // Without the braces GCC makes a constructor that lacks the target, and on Arm that fails.
    std::array<BlockVector, kVectors> vectors{};
    HWY_UNROLL(6)
    for (std::size_t v = 0; v < kVectors; ++v) {
      vectors[v] = counters(first + v * kLanes);
    }
    U32 k0 = u32(key[0]);
    U32 k1 = u32(key[1]);
    HWY_UNROLL(10)
    for (int round = 0; round < (kRounds > 0 ? kRounds : rounds); ++round) {
      HWY_UNROLL(6)
      for (BlockVector& b : vectors) {
        // The first two rounds have constant words, whose shifts are hoisted.
        philox_round(b, k0, k1, kSchedule.shifts_by_load && round >= 2);
      }
      k0 += u32(Constants::kKeyStep[0]);
      k1 += u32(Constants::kKeyStep[1]);
    }
    HWY_UNROLL(6)
    for (std::size_t v = 0; v < kVectors; ++v) {
      use(first + v * kLanes, vectors[v]);
    }
  }
}

template <std::size_t kWords = 4>
HWY_INLINE void store_blocks(const BlockVector& b, Planes<std::uint32_t>& planes, std::size_t i) {
  hn::Store(middle_swapped(b.c0), kU32, &planes[0][i]);
  hn::Store(middle_swapped(b.c1), kU32, &planes[1][i]);
  if constexpr (kWords > 2) {
    hn::Store(b.c2, kU32, &planes[2][i]);
    hn::Store(b.c3, kU32, &planes[3][i]);
  }
}

/// In place: counters in, blocks out.
inline void philox_batch(Planes<std::uint32_t>& planes, std::size_t blocks, Key<std::uint32_t> key,
                         int rounds) {
  const auto counters = [&](std::size_t i) HWY_ATTR {
    return BlockVector{middle_swapped(hn::Load(kU32, &planes[0][i])),
                       middle_swapped(hn::Load(kU32, &planes[1][i])), hn::Load(kU32, &planes[2][i]),
                       hn::Load(kU32, &planes[3][i])};
  };
  philox_rounds<0>(counters, 0, blocks, key, rounds,
                   [&](std::size_t i, const BlockVector& b)
                       HWY_ATTR { store_blocks(b, planes, i); });
}

/// The usual blocks: the default rounds, on counters that go up from `first` in one word alone.
struct CountingBlocks {
  Block<std::uint32_t> first;
  /// Whether that is word 2, and not word 0.
  bool in_word_2;
  /// A multiple of kLanes.
  std::size_t count;
  Key<std::uint32_t> key;
};

/// Lane j of the vector from block i on holds block i + order[j]. The counters never touch memory,
/// and the compiler hoists what their constant words do in the first rounds. A direct loop stores
/// straight to the output; one that fills planes gains nothing by loads.
template <std::size_t kWord, bool kIsDirect, typename Use>
HWY_INLINE void philox_counting(CountingBlocks blocks, U32 order, Use use) {
  const U32 lanes = u32(blocks.first[kWord]) + (kWord == 0 ? middle_swapped(order) : order);
  const auto counters = [&](std::size_t i) HWY_ATTR {
    const U32 counting = lanes + u32(static_cast<std::uint32_t>(i));
    return BlockVector{kWord == 0 ? counting : u32(blocks.first[0]), u32(blocks.first[1]),
                       kWord == 2 ? counting : u32(blocks.first[2]), u32(blocks.first[3])};
  };
  constexpr int kRounds = kDefaultRounds;
  const bool with_loads = kIsDirect && gains_by_loads();
  const std::size_t at_once = (with_loads ? kScheduleWithLoads : kUsualSchedule).in_flight * kLanes;
  const std::size_t whole = blocks.count / at_once * at_once;
  if (!with_loads) {
    philox_rounds<kRounds, kUsualSchedule>(counters, 0, whole, blocks.key, kRounds, use);
  } else if constexpr (kIsDirect && HWY_TARGET == HWY_AVX3) {
    philox_rounds<kRounds, kScheduleWithLoads>(counters, 0, whole, blocks.key, kRounds, use);
  }
  philox_rounds<kRounds>(counters, whole, blocks.count, blocks.key, kRounds, use);
}

inline constexpr std::size_t kCacheLineBytes = 64;

HWY_INLINE void prefetch(const std::byte* first, std::size_t bytes) {
  for (std::size_t byte = 0; byte < bytes; byte += kCacheLineBytes) {
    hwy::Prefetch(first + byte);
  }
}

/// Fetches the part of `destination` that the vector of blocks from `i` on goes to. It comes only
/// as far as L2, since the planes need L1.
HWY_INLINE void prefetch(const Destination& destination, std::size_t i) {
  for (std::size_t row = 0; row < destination.rows; ++row) {
    const std::byte* const first =
        destination.start + row * destination.row_bytes + i * destination.block_bytes;
    for (std::size_t byte = 0; byte < kLanes * destination.block_bytes; byte += kCacheLineBytes) {
#ifdef __GNUC__
      __builtin_prefetch(first + byte, 0, 2);
#else
      hwy::Prefetch(first + byte);
#endif
    }
  }
}

/// The first `kWords` words of each block, which if they are two need only half of the last round.
/// `destination` is fetched a little at a time meanwhile; the stores that follow would stall on it.
template <std::size_t kWord, std::size_t kWords>
HWY_NOINLINE void philox_to_planes(const CountingBlocks& blocks, Planes<std::uint32_t>& planes,
                                   const Destination& destination) {
  philox_counting<kWord, false>(blocks, hn::Iota(kU32, 0),
                                [&planes, destination](std::size_t i, const BlockVector& b)
                                    HWY_ATTR {
                                      prefetch(destination, i);
                                      store_blocks<kWords>(b, planes, i);
                                    });
}

inline void philox_to_planes(const CountingBlocks& blocks, bool first_pair_only,
                             Planes<std::uint32_t>& planes, const Destination& destination) {
  constexpr std::array kForms{std::array{philox_to_planes<0, 4>, philox_to_planes<0, 2>},
                              std::array{philox_to_planes<2, 4>, philox_to_planes<2, 2>}};
  kForms[blocks.in_word_2 ? 1 : 0][first_pair_only ? 1 : 0](blocks, planes, destination);
}

/// How far ahead of its stores a loop fetches memory, unless that is past `bytes`.
HWY_INLINE std::size_t fetch_ahead(std::size_t byte, std::size_t bytes, std::size_t rows = 1) {
  const std::size_t ahead = byte + 4096 / rows;
  return ahead < bytes ? ahead : byte;
}

/// Block after block straight to `out`, with each word through `map`. The lanes are dealt so that
/// transposing each 128 bits leaves the blocks in order.
template <std::size_t kWord, typename Map>
HWY_NOINLINE void philox_to_blocks(const CountingBlocks& blocks, std::byte* out, Map map) {
  constexpr std::size_t kBlockBytes = sizeof(Block<std::uint32_t>);
  const std::size_t bytes = blocks.count * kBlockBytes;
  const U32 lane = hn::Iota(kU32, 0);
  const U32 order = (lane & u32(3)) * u32(kLanes / 4) + hn::ShiftRight<2>(lane);
  philox_counting<kWord, true>(blocks, order, [=](std::size_t i, const BlockVector& b) HWY_ATTR {
    prefetch(out + fetch_ahead(i * kBlockBytes, bytes), kLanes * kBlockBytes);
    const U64 front_0_2 = hn::BitCast(kU64, hn::InterleaveLower(kU32, b.c0, b.c1));
    const U64 front_1_3 = hn::BitCast(kU64, hn::InterleaveUpper(kU32, b.c0, b.c1));
    const U64 back_0_1 = hn::BitCast(kU64, hn::InterleaveLower(kU32, b.c2, b.c3));
    const U64 back_2_3 = hn::BitCast(kU64, hn::InterleaveUpper(kU32, b.c2, b.c3));
    const auto store = [&](U64 words, std::size_t vector) HWY_ATTR {
      hn::StoreU(as_u32(map(as_u32(words))), kU32,
                 reinterpret_cast<std::uint32_t*>(out) + 4 * i + vector * kLanes);
    };
    store(hn::InterleaveLower(kU64, front_0_2, back_0_1), 0);
    store(hn::OddEven(back_0_1, front_1_3), 1);
    store(hn::CombineShiftRightBytes<8>(kU64, back_2_3, front_0_2), 2);
    store(hn::InterleaveUpper(kU64, front_1_3, back_2_3), 3);
  });
}

/// Word j of each block straight to row j, through `map`. There are at most `kRows` rows. The lanes
/// are dealt so that words 0 and 1 come out in order.
template <std::size_t kWord, std::size_t kRows, typename Map>
HWY_NOINLINE void philox_to_rows(const CountingBlocks& blocks, Destination to, Map map) {
  const std::size_t bytes = blocks.count * sizeof(std::uint32_t);
  const U32 order = middle_swapped(hn::Iota(kU32, 0));
  philox_counting<kWord, true>(blocks, order, [=](std::size_t i, const BlockVector& b) HWY_ATTR {
    const std::size_t ahead = fetch_ahead(i * sizeof(std::uint32_t), bytes, kRows);
    const auto store = [&](std::size_t j, U32 words) HWY_ATTR {
      if (j == 0 || (j < kRows && j < to.rows)) {
        std::byte* const row = to.start + j * to.row_bytes;
        hwy::Prefetch(row + ahead);
        hn::StoreU(as_u32(map(words)), kU32, reinterpret_cast<std::uint32_t*>(row) + i);
      }
    };
    store(0, b.c0);
    store(1, b.c1);
    store(2, middle_swapped(b.c2));
    store(3, middle_swapped(b.c3));
  });
}

/// Blocks that count in word `kWord` straight to memory, with each word through `map`.
template <std::size_t kWord, typename Map>
HWY_INLINE void philox_to_rows(const CountingBlocks& blocks, const Destination& to, Map map) {
  if (to.rows == 1) {
    philox_to_rows<kWord, 1>(blocks, to, map);
  } else {
    philox_to_rows<kWord, 4>(blocks, to, map);
  }
}

/// No target multiplies 64-bit lanes to 128 bits, so this one goes block by block.
inline void philox_batch(Planes<std::uint64_t>& planes, std::size_t blocks, Key<std::uint64_t> key,
                         int rounds) {
  for (std::size_t i = 0; i < blocks; ++i) {
    const auto block =
        philox({planes[0][i], planes[1][i], planes[2][i], planes[3][i]}, key, rounds);
    for (std::size_t j = 0; j < block.size(); ++j) {
      planes[j][i] = block[j];
    }
  }
}

}  // namespace samebits::vector::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
