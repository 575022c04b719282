// The quadratic interpolator behind every instruction of the special function unit, as
// scalar/sfu.cpp states it, in 32-bit lanes.

HWY_BEFORE_NAMESPACE();
namespace samebits::vector::HWY_NAMESPACE::sfu {

/// coarse·2^kFineBits + the lowest kFineBits bits of `fine`
struct Sum {
  I32 coarse;
  I32 fine;
};

/// The unit's square of the variable high·2^10 + 4l, from a lane that has l in its low byte and
/// `high` in the seven bits above. That is 2·high², and a 64th of high·l without those products of
/// two bits that are worth less than 64.
HWY_INLINE U16 truncated_square(U16 variable) {
  const U16 low_bytes = (hn::Iota(kU16, 0) & u16(7)) * u16(0x0202);
  const U16 l = hn::TableLookupBytes(variable, low_bytes);
  const U16 high = hn::TableLookupBytes(variable, low_bytes + u16(0x0101));
  // Each byte pairs some bits of l with the bits of `high` that they keep. What bit 4 should drop
  // comes to 48 at most, and so goes in the shift.
  const U16 cross = dot_of_bytes(l & u16(0x0201), high & u16(0x6040)) +
                    dot_of_bytes(l & u16(0x0804), high & u16(0x7870)) +
                    dot_of_bytes(l & u16(0xD020), high & u16(0x7F7E));
  return dot_of_bytes(high & u16(0x7F7F), high & u16(0x7F7F)) + hn::ShiftRight<6>(cross);
}

struct Row {
  I32 c0_coarse;
  I32 c1_and_c2;
};

#if HWY_TARGET == HWY_AVX3
template <std::size_t kRows>
HWY_INLINE auto is_among_32(I32 number, std::int32_t first) {
  if constexpr (kRows == 64) {
    return first == 0 ? number < i32(32) : number > i32(31);
  } else {
    return hn::ShiftRight<5>(number) == i32(first / 32);
  }
}

/// A permute reads 32 rows from two registers, and its other lanes keep their numbers for the next.
template <std::size_t kRows>
HWY_INLINE Row rows_at(const PackedTable<kRows>& table, I32 argument,
                       const std::uint32_t* /*row_numbers*/) {
  const I32 number = hn::ShiftRight<kVariableBits>(argument);
  Row row{number, number};
  HWY_UNROLL(4)
  for (std::size_t first = 0; first < kRows; first += 32) {
    const auto is_here = is_among_32<kRows>(number, static_cast<std::int32_t>(first));
    const auto read = [&](const std::int32_t* column, I32 numbers) HWY_ATTR {
      return I32{_mm512_mask2_permutex2var_epi32(hn::Load(kI32, column).raw, numbers.raw,
                                                 is_here.raw, hn::Load(kI32, column + 16).raw)};
    };
    row = {read(&table.c0_coarse[first], row.c0_coarse),
           read(&table.c1_and_c2[first], row.c1_and_c2)};
  }
  return row;
}
#else
/// In each 128 bits, the rows of the first two of four numbers.
template <typename D>
HWY_INLINE hn::Vec<D> load_rows(D d, const std::uint64_t* rows, const std::uint32_t* numbers) {
  constexpr std::size_t kRows = hn::MaxLanes(D());
  if constexpr (kRows == 1) {
    return hn::Load(d, &rows[*numbers]);
  } else {
    const hn::Half<D> half;
    return hn::Combine(d, load_rows(half, rows, numbers + (kRows == 2 ? 1 : kRows)),
                       load_rows(half, rows, numbers));
  }
}

/// Eight plain loads take half the time of one gather on Zen 3, and bring twice the bits.
template <std::size_t kRows>
HWY_INLINE Row rows_at(const PackedTable<kRows>& table, I32 /*argument*/,
                       const std::uint32_t* row_numbers) {
  const U64 first = load_rows(kU64, table.rows.data(), row_numbers);
  const U64 second = load_rows(kU64, table.rows.data(), row_numbers + 2);
  return {as_i32(pack_halves<false>(first, second)), as_i32(pack_halves<true>(first, second))};
}
#endif

/// What c1 and c2 multiply in the fine part: the variable's fine bits, and above them its square.
struct Factors {
  I32 of_a, of_b;
};

/// Two vectors' cost little more than one's, since a square has 16 bits.
HWY_INLINE Factors factors_of(I32 a, I32 b) {
  const U16 variables =
      hn::OddEven(hn::BitCast(kU16, hn::ShiftLeft<14>(b)), hn::BitCast(kU16, hn::ShiftRight<2>(a)));
  const I32 squares = as_i32(truncated_square(variables));
  return {hn::OrAnd(hn::ShiftLeft<16>(squares), a, i32(kFineMask)),
          hn::OrAnd(squares & i32(-0x10000), b, i32(kFineMask))};
}

/// `row_numbers` are those of the argument's lanes.
template <const auto& kTable>
HWY_INLINE Sum interpolate(I32 argument, I32 factors, const std::uint32_t* row_numbers) {
  constexpr int kSlopeBits = std::countr_zero(static_cast<std::uint32_t>(kTable.slope));
  const Row row = rows_at(kTable, argument, row_numbers);
  const I32 line = hn::ShiftLeft<kSlopeBits - kFineBits>(argument);
  const I32 high =
      hn::ShiftRight<kFineBits>(argument) & i32((1 << (kVariableBits - kFineBits)) - 1);
  const I32 coarse = row.c0_coarse + dot_of_halves(row.c1_and_c2, high);
  const I32 fine = i32(kTable.c0_fine) + dot_of_halves(row.c1_and_c2, factors);
  return {(kTable.slope > 0 ? coarse + line : coarse - line) + hn::ShiftRight<kFineBits>(fine),
          fine};
}

HWY_INLINE void store_row_numbers(I32 argument, std::uint32_t* to) {
  hn::Store(hn::ShiftRight<kVariableBits>(as_u32(argument)), kU32, to);
}

// A `Function` has a kTable, the argument(operand) at which to read it, and a result(sum, operand).

template <typename Function, typename Operand>
HWY_INLINE auto evaluate(Operand x) {
  HWY_ALIGN std::array<std::uint32_t, kLanes> row_numbers;
  const I32 argument = Function::argument(x);
  store_row_numbers(argument, row_numbers.data());
  return Function::result(interpolate<Function::kTable>(
                              argument, factors_of(argument, argument).of_a, row_numbers.data()),
                          x);
}

/// Calls `use(i, function of operand(i))` for each vector of a plane. Each of its passes is short
/// enough for the processor to overlap several vectors, and to keep its constants in registers.
template <typename Function, typename Operand, typename Use>
HWY_INLINE void evaluate_plane(std::size_t count, Operand operand, Use use) {
  const hn::DFromV<decltype(operand(count))> d;
  HWY_ALIGN std::array<hn::TFromD<decltype(d)>, kBatchBlocks> operands;
  HWY_ALIGN std::array<std::int32_t, kBatchBlocks> arguments;
  HWY_ALIGN std::array<std::int32_t, kBatchBlocks> factors;
  HWY_ALIGN std::array<std::uint32_t, kBatchBlocks> row_numbers;
  for (std::size_t i = 0; i < count; i += kLanes) {
    const auto x = operand(i);
    const I32 argument = Function::argument(x);
    hn::Store(x, d, &operands[i]);
    hn::Store(argument, kI32, &arguments[i]);
    store_row_numbers(argument, &row_numbers[i]);
  }
  for (std::size_t i = 0; i < count; i += 2 * kLanes) {
    const std::size_t next = std::min(i + kLanes, count - kLanes);
    const auto both = factors_of(hn::Load(kI32, &arguments[i]), hn::Load(kI32, &arguments[next]));
    hn::Store(both.of_a, kI32, &factors[i]);
    hn::Store(both.of_b, kI32, &factors[next]);
  }
  for (std::size_t i = 0; i < count; i += kLanes) {
    const Sum sum = interpolate<Function::kTable>(hn::Load(kI32, &arguments[i]),
                                                  hn::Load(kI32, &factors[i]), &row_numbers[i]);
    use(i, Function::result(sum, hn::Load(d, &operands[i])));
  }
}

/// The bits of a non-negative result rounded toward zero, from the nearest float and the exact
/// result's excess over that.
HWY_INLINE I32 toward_zero(F32 nearest, F32 excess) {
  return as_i32(nearest) + hn::BroadcastSignBit(as_i32(excess));
}

inline constexpr int kLowerBits = 23;
inline constexpr std::int32_t kLowerMask = (1 << kLowerBits) - 1;

/// upper·2^kLowerBits + lower, each part exact in a float.
struct SplitSum {
  I32 upper;
  I32 lower;
};

HWY_INLINE SplitSum split(Sum sum) {
  return {hn::ShiftRight<kLowerBits - kFineBits>(sum.coarse),
          (hn::ShiftLeft<kFineBits>(sum.coarse) & i32(kLowerMask)) | (sum.fine & i32(kFineMask))};
}

/// a·b + c, rounded toward zero, where that is not negative and a·b is exact and the greater.
HWY_INLINE F32 mul_add_toward_zero(F32 a, F32 b, F32 c) {
#if HWY_TARGET == HWY_AVX3
  return F32{_mm512_fmadd_round_ps(a.raw, b.raw, c.raw, _MM_FROUND_TO_ZERO | _MM_FROUND_NO_EXC)};
#else
  const F32 nearest = hn::MulAdd(a, b, c);
  return as_f32(toward_zero(nearest, hn::MulSub(a, b, nearest) + c));
#endif
}

/// The sum's 24 leading bits.
HWY_INLINE F32 cut(SplitSum sum) {
  return mul_add_toward_zero(hn::ConvertTo(kF32, sum.upper), f32(1 << kLowerBits),
                             hn::ConvertTo(kF32, sum.lower));
}

HWY_INLINE F32 cut(Sum sum) {
#if HWY_TARGET == HWY_AVX3
  // Where the coarse part is cut, the fine part is less than its last bit.
  const F32 coarse{
      _mm512_cvt_roundepi32_ps(sum.coarse.raw, _MM_FROUND_TO_ZERO | _MM_FROUND_NO_EXC)};
  return mul_add_toward_zero(coarse, f32(1 << kFineBits),
                             hn::ConvertTo(kF32, sum.fine & i32(kFineMask)));
#else
  return cut(split(sum));
#endif
}

/// A sum's 24 leading bits, for a table whose sums lie from 2^kPower to less than an ULP over twice
/// that. Added to an exponent field, the first of them raises it by 1.
template <int kPower>
HWY_INLINE I32 significand_in_binade(Sum sum) {
  return as_i32(hn::ShiftRight<kPower - 23 - kFineBits>(as_u32(sum.coarse)));
}

template <int kPower>
HWY_INLINE I32 cut_in_binade(Sum sum) {
  return significand_in_binade<kPower>(sum) + i32((126 + kPower) << 23);
}

}  // namespace samebits::vector::HWY_NAMESPACE::sfu
HWY_AFTER_NAMESPACE();
