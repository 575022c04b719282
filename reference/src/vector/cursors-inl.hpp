// A vector of cuRAND states, as scalar/cursor.hpp states one, and what lets a sampler be written
// once for floats and doubles. A vector of doubles has half the lanes, so beside it only the lower
// half of a vector of floats or words counts.

HWY_BEFORE_NAMESPACE();
namespace samebits::vector::HWY_NAMESPACE {

template <typename Real>
using Reals = hn::Vec<hn::ScalableTag<Real>>;
template <typename Real>
using MaskOf = hn::Mask<hn::ScalableTag<Real>>;

template <typename Real>
HWY_INLINE bool any(MaskOf<Real> mask) {
  return !hn::AllFalse(hn::ScalableTag<Real>(), mask);
}

template <typename Real>
HWY_INLINE Reals<Real> from_floats(F32 x) {
  if constexpr (std::is_same_v<Real, float>) {
    return x;
  } else {
    return to_doubles(x).lower;
  }
}

HWY_INLINE F32 to_floats(F32 x) { return x; }
HWY_INLINE F32 to_floats(F64 x) { return to_floats(x, x); }

/// `function` of the operands as doubles, rounded back to their own type.
template <typename Function, typename V, typename... More>
HWY_INLINE V in_double(Function function, V x, More... more) {
  if constexpr (std::is_same_v<V, F64>) {
    return function(x, more...);
  } else {
    return to_floats(function(to_doubles(x).lower, to_doubles(more).lower...),
                     function(to_doubles(x).upper, to_doubles(more).upper...));
  }
}

/// Replaces each element with `function(element, lane)`.
template <typename V, typename Function>
HWY_INLINE V lane_by_lane(V x, Function function) {
  using Real = hn::TFromV<V>;
  HWY_ALIGN std::array<Real, sizeof(V) / sizeof(Real)> elements;
  hn::Store(x, hn::DFromV<V>(), elements.data());
  for (std::size_t lane = 0; lane < elements.size(); ++lane) {
    elements[lane] = static_cast<Real>(function(elements[lane], lane));
  }
  return hn::Load(hn::DFromV<V>(), elements.data());
}

/// Every lane's blocks are drawn at once, as far as the foremost lane has read, and each lane keeps
/// its own place in them.
template <typename Real>
class Cursors {
 public:
  Cursors(std::uint64_t seed, std::uint64_t offset) : seed_(seed), offset_(offset) {}

  /// Puts lane i in subsequence `first + columns[i]`, `words_read[i]` words past the plan's offset.
  HWY_INLINE void start(std::uint64_t first, U32 columns, U32 words_read) {
    const U32 place = words_read + u32(offset_ % 4);
    first_ = first;
    columns_ = columns;
    blocks_before_ = hn::ShiftRight<2>(place);
    places_ = from_floats<Real>(hn::ConvertTo(kF32, as_i32(place & u32(3))));
    drawn_ = 0;
  }

  HWY_INLINE U32 words_read() const {
    return hn::ShiftLeft<2>(blocks_before_) + as_u32(integer_part(to_floats(places_))) -
           u32(offset_ % 4);
  }

  /// Each lane's next word. Only the `moving` lanes go on to the one after it.
  HWY_INLINE U32 word(MaskOf<Real> moving) {
    if (any<Real>(places_ >= all(static_cast<Real>(drawn_)))) {
      draw_blocks();
    }
    const I32 row = hn::ConvertTo(kI32, to_floats(places_) * f32(kLanes));
    places_ = places_ + hn::IfThenElseZero(moving, all(Real{1}));
    return hn::GatherIndex(kU32, words_.data(), row + hn::Iota(kI32, 0));
  }

  HWY_INLINE F32 uniform(MaskOf<Real> moving) { return curand_uniform(word(moving)); }

 private:
  struct Halves {
    U32 low, high;
  };

  static HWY_INLINE Halves sum_in_halves(std::uint64_t base, U32 more) {
    const U32 low = u32(detail::low_half(base)) + more;
    return {low, u32(detail::high_half(base)) + hn::IfThenElseZero(low < more, u32(1))};
  }

  HWY_NOINLINE void draw_blocks() {
    words_.resize(std::max(words_.size(), (drawn_ + 4) * kLanes));
    const auto [c0, c1] = sum_in_halves(offset_ / 4 + drawn_ / 4, middle_swapped(blocks_before_));
    const auto [c2, c3] = sum_in_halves(first_, columns_);
    const BlockVector counters{c0, c1, c2, c3};
    philox_rounds<kDefaultRounds>(
        [&](std::size_t /*i*/) HWY_ATTR { return counters; }, 0, kLanes,
        scalar::key_of<std::uint32_t>(seed_), kDefaultRounds,
        [&](std::size_t /*i*/, const BlockVector& b) HWY_ATTR {
          for (const U32 word : {middle_swapped(b.c0), middle_swapped(b.c1), b.c2, b.c3}) {
            hn::StoreU(word, kU32, &words_[drawn_++ * kLanes]);
          }
        });
  }

  U32 columns_{};
  U32 blocks_before_{};
  Reals<Real> places_{};
  std::uint64_t seed_;
  std::uint64_t offset_;
  std::uint64_t first_ = 0;
  /// How many words of each lane `words_` holds, with the lanes side by side.
  std::size_t drawn_ = 0;
  std::vector<std::uint32_t> words_;
};

}  // namespace samebits::vector::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
