// Short names for whole vectors and what is done to them everywhere.

HWY_BEFORE_NAMESPACE();
namespace samebits::vector::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr hn::ScalableTag<float> kF32;
inline constexpr hn::ScalableTag<double> kF64;
inline constexpr hn::ScalableTag<std::uint16_t> kU16;
inline constexpr hn::ScalableTag<std::int32_t> kI32;
inline constexpr hn::ScalableTag<std::uint32_t> kU32;
inline constexpr hn::ScalableTag<std::uint64_t> kU64;

using F32 = hn::Vec<hn::ScalableTag<float>>;
using F64 = hn::Vec<hn::ScalableTag<double>>;
using U16 = hn::Vec<hn::ScalableTag<std::uint16_t>>;
using I32 = hn::Vec<hn::ScalableTag<std::int32_t>>;
using U32 = hn::Vec<hn::ScalableTag<std::uint32_t>>;
using I64 = hn::Vec<hn::ScalableTag<std::int64_t>>;
using U64 = hn::Vec<hn::ScalableTag<std::uint64_t>>;

/// The 32-bit lanes of a vector. The chosen targets all have vectors of a fixed size.
inline constexpr std::size_t kLanes = hn::MaxLanes(kF32);

HWY_INLINE F32 f32(float x) { return hn::Set(kF32, x); }
HWY_INLINE U16 u16(std::uint16_t x) { return hn::Set(kU16, x); }
HWY_INLINE I32 i32(std::int32_t x) { return hn::Set(kI32, x); }
HWY_INLINE U32 u32(std::uint32_t x) { return hn::Set(kU32, x); }

template <typename V>
HWY_INLINE F32 as_f32(V v) {
  return hn::BitCast(kF32, v);
}
template <typename V>
HWY_INLINE I32 as_i32(V v) {
  return hn::BitCast(kI32, v);
}
template <typename V>
HWY_INLINE U32 as_u32(V v) {
  return hn::BitCast(kU32, v);
}

HWY_INLINE F32 to_nearest_float(U32 word) { return hn::ConvertTo(kF32, word); }

/// For an x whose integer part fits. Highway's conversion saturates, at four more instructions.
HWY_INLINE I32 integer_part(F32 x) {
#if HWY_TARGET == HWY_AVX2
  return I32{_mm256_cvttps_epi32(x.raw)};
#elif HWY_TARGET == HWY_AVX3
  return I32{_mm512_cvttps_epi32(x.raw)};
#else
  return hn::ConvertTo(kI32, x);
#endif
}

/// Moves each odd lane to the even one before it, where MulEven reads.
HWY_INLINE U32 high_halves(U32 v) { return as_u32(hn::ShiftRight<32>(hn::BitCast(kU64, v))); }

/// In each 128 bits, the low (or high) halves of a's two 64-bit lanes and then of b's. Highway has
/// this only across a whole vector, which on x86 costs more.
template <bool kHigh>
HWY_INLINE U32 pack_halves(U64 a, U64 b) {
#if HWY_TARGET == HWY_AVX2
  return as_u32(F32{_mm256_shuffle_ps(as_f32(a).raw, as_f32(b).raw, kHigh ? 0xDD : 0x88)});
#elif HWY_TARGET == HWY_AVX3
  return as_u32(F32{_mm512_shuffle_ps(as_f32(a).raw, as_f32(b).raw, kHigh ? 0xDD : 0x88)});
#else
  static_assert(kLanes == 4);
  return kHigh ? hn::ConcatOdd(kU32, as_u32(b), as_u32(a))
               : hn::ConcatEven(kU32, as_u32(b), as_u32(a));
#endif
}

/// Each lane is a pair of signed halves, and becomes their dot product with the other's.
HWY_INLINE I32 dot_of_halves(I32 a, I32 b) {
#if HWY_TARGET == HWY_AVX2
  return I32{_mm256_madd_epi16(a.raw, b.raw)};
#elif HWY_TARGET == HWY_AVX3
  return I32{_mm512_madd_epi16(a.raw, b.raw)};
#else
  const int16x8_t x = vreinterpretq_s16_s32(a.raw);
  const int16x8_t y = vreinterpretq_s16_s32(b.raw);
  return I32(vpaddq_s32(vmull_s16(vget_low_s16(x), vget_low_s16(y)), vmull_high_s16(x, y)));
#endif
}

/// Each lane is a pair of bytes, and becomes their dot product with the other's. That, and each of
/// b's, must be below half of its range.
HWY_INLINE U16 dot_of_bytes(U16 a, U16 b) {
#if HWY_TARGET == HWY_AVX2
  return U16{_mm256_maddubs_epi16(a.raw, b.raw)};
#elif HWY_TARGET == HWY_AVX3
  return U16{_mm512_maddubs_epi16(a.raw, b.raw)};
#else
  const uint8x16_t x = vreinterpretq_u8_u16(a.raw);
  const uint8x16_t y = vreinterpretq_u8_u16(b.raw);
  return U16(vpaddq_u16(vmull_u8(vget_low_u8(x), vget_low_u8(y)), vmull_high_u8(x, y)));
#endif
}

/// Horner's rule, each step fused.
template <typename Float, std::size_t kTerms, typename V>
HWY_INLINE V polynomial(const std::array<Float, kTerms>& coefficients, V x) {
  const hn::DFromV<V> d;
  V sum = hn::Set(d, coefficients[0]);
  for (std::size_t term = 1; term < kTerms; ++term) {
    sum = hn::MulAdd(sum, x, hn::Set(d, coefficients[term]));
  }
  return sum;
}

/// Fetches the item `count` after `item`, which may lie outside any array.
template <typename T>
HWY_INLINE void prefetch_beyond(const T* item, std::size_t count) {
  hwy::Prefetch(std::bit_cast<const T*>(std::bit_cast<std::uintptr_t>(item) + count * sizeof(T)));
}

/// to[i] = map(from[i]) for `count` items, rounded up to whole vectors. The two may be one array.
template <typename From, typename To, typename Map>
HWY_INLINE void map_lanes(const From* from, To* to, std::size_t count, Map map) {
  static_assert(sizeof(From) == sizeof(To));
  const hn::ScalableTag<From> d;
  for (std::size_t i = 0; i < count; i += hn::Lanes(d)) {
    hn::StoreU(map(hn::LoadU(d, from + i)), hn::ScalableTag<To>(), to + i);
  }
}

/// Calls map_lanes on each wanted plane of a batch.
template <typename From, typename To, typename Map>
HWY_INLINE void map_planes(const Planes<From>& from, Planes<To>& to, Extent extent, Map map) {
  for (unsigned j = 0; j < extent.outputs; ++j) {
    map_lanes(from[j].data(), to[j].data(), extent.blocks, map);
  }
}

}  // namespace samebits::vector::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
