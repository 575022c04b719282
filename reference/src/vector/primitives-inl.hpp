// The primitives in their vector form. primitives/table.cpp lists the scalar ones.

HWY_BEFORE_NAMESPACE();
namespace samebits::vector::HWY_NAMESPACE {

static_assert(kMostLanes % kLanes == 0);

// Elements travel as bytes, which may alias anything and need no alignment.
template <typename T>
using BytesOf = hn::FixedTag<std::uint8_t, kLanes * sizeof(T)>;
inline constexpr hn::FixedTag<std::uint16_t, kLanes> kHalfWords;

/// Floats of any width load as F32, and integers as U32.
template <typename T>
HWY_INLINE auto load(const std::byte* array, std::size_t i) {
  const auto bytes =
      hn::LoadU(BytesOf<T>(), reinterpret_cast<const std::uint8_t*>(array) + i * sizeof(T));
  if constexpr (std::is_same_v<T, Float16>) {
    return widen_float16(hn::PromoteTo(kI32, hn::BitCast(kHalfWords, bytes)));
  } else if constexpr (std::is_same_v<T, BFloat16>) {
    return as_f32(hn::ShiftLeft<16>(hn::PromoteTo(kI32, hn::BitCast(kHalfWords, bytes))));
  } else if constexpr (std::is_same_v<T, float>) {
    return as_f32(bytes);
  } else {
    return as_u32(bytes);
  }
}

template <typename T, typename V>
HWY_INLINE auto narrowed(V v) {
  if constexpr (std::is_same_v<T, Float16>) {
    return hn::DemoteTo(kHalfWords, float16_bits(canonical(v)));
  } else if constexpr (std::is_same_v<T, BFloat16>) {
    return hn::DemoteTo(kHalfWords, bfloat16_bits(canonical(v)));
  } else {
    return v;
  }
}

template <typename T, typename Result, auto kFunction, std::size_t... kOperand>
void map_elements(Elements elements, std::size_t begin, std::size_t end) {
  auto* const out = reinterpret_cast<std::uint8_t*>(elements.results[0]);
  for (std::size_t i = begin; i < end; i += kLanes) {
    const auto result = narrowed<Result>(kFunction(load<T>(elements.operands[kOperand], i)...));
    hn::StoreU(hn::BitCast(BytesOf<Result>(), result), BytesOf<Result>(), out + i * sizeof(Result));
  }
}

/// Philox4x32 with a key for each lane, on `kVectors` vectors from element `first` on.
template <std::size_t kVectors>
HWY_INLINE void philox_with_keys(const Elements& elements, std::size_t first) {
  using Constants = detail::PhiloxConstants<std::uint32_t>;
  std::array<BlockVector, kVectors> blocks{};
  // Word 0 of a key meets the words that are held swapped.
  std::array<std::array<U32, 2>, kVectors> keys{};
  HWY_UNROLL(4)
  for (std::size_t v = 0; v < kVectors; ++v) {
    const auto word = [&](std::size_t n) HWY_ATTR {
      return load<std::uint32_t>(elements.operands[n], first + v * kLanes);
    };
    blocks[v] = {middle_swapped(word(0)), middle_swapped(word(1)), word(2), word(3)};
    keys[v] = {middle_swapped(word(4)), word(5)};
  }
  for (int round = 0; round < elements.rounds; ++round) {
    HWY_UNROLL(4)
    for (std::size_t v = 0; v < kVectors; ++v) {
      philox_round(blocks[v], keys[v][0], keys[v][1]);
      keys[v] = {keys[v][0] + u32(Constants::kKeyStep[0]),
                 keys[v][1] + u32(Constants::kKeyStep[1])};
    }
  }
  HWY_UNROLL(4)
  for (std::size_t v = 0; v < kVectors; ++v) {
    const auto store = [&](U32 words, std::size_t n) HWY_ATTR {
      constexpr BytesOf<std::uint32_t> kBytes;
      hn::StoreU(hn::BitCast(kBytes, words), kBytes,
                 reinterpret_cast<std::uint8_t*>(elements.results[n]) + 4 * (first + v * kLanes));
    };
    store(middle_swapped(blocks[v].c0), 0);
    store(middle_swapped(blocks[v].c1), 1);
    store(blocks[v].c2, 2);
    store(blocks[v].c3, 3);
  }
}

inline void map_philox(Elements elements, std::size_t begin, std::size_t end) {
  for (; begin + 2 * kLanes <= end; begin += 2 * kLanes) {
    philox_with_keys<2>(elements, begin);
  }
  if (begin < end) {
    philox_with_keys<1>(elements, begin);
  }
}

struct Row {
  std::string_view name;
  DType dtype;
  Kernel* kernel;
};

template <auto kFunction, typename T = float, typename Result = T>
constexpr Row unary(std::string_view name) {
  return {name, dtype_of<T>, map_elements<T, Result, kFunction, 0>};
}

template <auto kFunction, typename T = float>
constexpr Row binary(std::string_view name) {
  return {name, dtype_of<T>, map_elements<T, T, kFunction, 0, 1>};
}

template <auto kFunction, typename T = float>
constexpr Row ternary(std::string_view name) {
  return {name, dtype_of<T>, map_elements<T, T, kFunction, 0, 1, 2>};
}

template <F32 (*kFunction)(U32)>
constexpr Row from_word(std::string_view name) {
  return unary<kFunction, std::uint32_t, float>(name);
}

template <detail::UniformRule kRule = detail::UniformRule::folded>
HWY_INLINE F32 uniform(U32 word) {
  return uint_to_uniform_float(word, kRule);
}

HWY_INLINE F32 radius(U32 word) {
  return sfu::evaluate<sfu::Sqrt>(box_muller_square(uniform(word)));
}
HWY_INLINE F32 angle_cos(U32 word) { return box_muller_angle(uniform(word)).cos; }
HWY_INLINE F32 angle_sin(U32 word) { return box_muller_angle(uniform(word)).sin; }
HWY_INLINE F32 cauchy(U32 word) {
  const SinCos angle = cauchy_angle(uniform(word));
  return hn::MulAdd(sfu::evaluate<sfu::Rcp>(angle.cos) * angle.sin, f32(1), f32(0));
}
HWY_INLINE F32 unchanged(F32 x) { return x; }

inline constexpr std::array kRows{
    binary<umulhi, std::int32_t>("umulhi"),
    binary<umulhi, std::uint32_t>("umulhi"),
    Row{"philox4x32", DType::uint32, map_philox},
    unary<sfu::rcp>("sfu.rcp"),
    unary<sfu::sqrt>("sfu.sqrt"),
    unary<sfu::rsqrt>("sfu.rsqrt"),
    unary<sfu::lg2>("sfu.lg2"),
    unary<sfu::ex2>("sfu.ex2"),
    unary<sfu::sin>("sfu.sin"),
    unary<sfu::cos>("sfu.cos"),
    unary<exp>("math.exp"),
    unary<sfu::ex2>("math.exp2"),
    unary<log>("math.log"),
    unary<log2>("math.log2"),
    unary<cos>("math.cos"),
    unary<sin>("math.sin"),
    unary<sfu::sqrt>("math.sqrt"),
    unary<gpu::sqrt_rn>("math.sqrt_rn"),
    unary<sfu::rsqrt>("math.rsqrt"),
    unary<erf<scalar::kErfTailPolynomial>>("math.erf"),
    unary<erf<scalar::kNewErfTailPolynomial>>("math.erf_3_9"),
    unary<accurate_exp>("cuda.exp"),
    unary<log1p>("cuda.log1p"),
    binary<pow>("cuda.pow"),
    unary<erfinv>("cuda.erfinv"),
    unary<gpu::sqrt_rn_ftz>("math.sqrt_rn_ftz"),
    binary<gpu::div_rn_ftz>("math.div_rn_ftz"),
    unary<gpu::floor>("math.floor"),
    unary<gpu::ceil>("math.ceil"),
    binary<gpu::fdiv, Float16>("math.fdiv"),
    binary<gpu::fdiv, BFloat16>("math.fdiv"),
    binary<gpu::fdiv>("math.fdiv"),
    binary<gpu::div_rn>("math.div_rn"),
    ternary<gpu::fma_rounded_to_odd, Float16>("math.fma"),
    ternary<gpu::fma_rounded_to_odd, BFloat16>("math.fma"),
    ternary<gpu::fma>("math.fma"),
    unary<gpu::neg_by_subtraction, Float16>("math.neg_by_subtraction"),
    unary<gpu::neg_by_subtraction, BFloat16>("math.neg_by_subtraction"),
    unary<gpu::neg_by_subtraction>("math.neg_by_subtraction"),
    from_word<uniform<>>("uniform.triton"),
    from_word<uniform<detail::UniformRule::mantissa>>("uniform.triton_1_1"),
    from_word<uniform<detail::UniformRule::folded_to_one>>("uniform.triton_1_1_1"),
    from_word<curand_uniform>("uniform.curand"),
    from_word<radius>("box_muller.radius"),
    from_word<angle_cos>("box_muller.cos"),
    from_word<angle_sin>("box_muller.sin"),
    from_word<cauchy>("cauchy"),
    unary<unchanged, float, Float16>("narrow.float16"),
    unary<unchanged, float, BFloat16>("narrow.bfloat16"),
};

inline Kernel* find_kernel(std::string_view name, DType dtype) {
  for (const Row& row : kRows) {
    if (row.name == name && row.dtype == dtype) {
      return row.kernel;
    }
  }
  return nullptr;
}

}  // namespace samebits::vector::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
