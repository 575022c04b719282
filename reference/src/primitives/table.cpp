// Every primitive, by the function that states it. A row's types are that function's.

#include "primitives/table.hpp"

#include <cstring>
#include <utility>

#include "scalar/arithmetic.hpp"
#include "scalar/math.hpp"
#include "scalar/sfu.hpp"
#include "scalar/torch.hpp"
#include "scalar/triton.hpp"

namespace samebits {
namespace {

namespace gpu = scalar::gpu;
namespace sfu = scalar::sfu;
using detail::UniformRule;
using std::int16_t, std::int32_t, std::int64_t, std::int8_t;
using std::uint16_t, std::uint32_t, std::uint64_t, std::uint8_t;

template <typename T>
T load(const std::byte* array, std::size_t i) {
  T value;
  std::memcpy(&value, array + i * sizeof(T), sizeof(T));
  return value;
}

template <typename T>
void store(std::byte* array, std::size_t i, T value) {
  std::memcpy(array + i * sizeof(T), &value, sizeof(T));
}

template <typename T, auto kFunction, std::size_t... kOperand>
void map_elements(Elements elements, std::size_t begin, std::size_t end) {
  for (std::size_t i = begin; i < end; ++i) {
    store(elements.results[0], i, kFunction(load<T>(elements.operands[kOperand], i)...));
  }
}

template <typename T, typename Result, Result (*kFunction)(T)>
constexpr PrimitiveRow converts(std::string_view name) {
  return {{name, dtype_of<T>, 1, dtype_of<Result>}, map_elements<T, kFunction, 0>};
}

template <typename T, T (*kFunction)(T)>
constexpr PrimitiveRow unary(std::string_view name) {
  return converts<T, T, kFunction>(name);
}

template <typename T, T (*kFunction)(T, T)>
constexpr PrimitiveRow binary(std::string_view name) {
  return {{name, dtype_of<T>, 2, dtype_of<T>}, map_elements<T, kFunction, 0, 1>};
}

template <typename T>
constexpr PrimitiveRow fma_row() {
  constexpr T (*kFunction)(T, T, T) = gpu::fma;
  return {{"math.fma", dtype_of<T>, 3, dtype_of<T>}, map_elements<T, kFunction, 0, 1, 2>};
}

template <typename Word>
void map_philox(Elements elements, std::size_t begin, std::size_t end) {
  for (std::size_t i = begin; i < end; ++i) {
    const auto word = [&](std::size_t n) { return load<Word>(elements.operands[n], i); };
    const Block<Word> block =
        philox<Word>({word(0), word(1), word(2), word(3)}, {word(4), word(5)}, elements.rounds);
    for (std::size_t n = 0; n < block.size(); ++n) {
      store(elements.results[n], i, block[n]);
    }
  }
}

template <typename Word>
constexpr PrimitiveRow philox_row(std::string_view name) {
  return {{name, dtype_of<Word>, 6, dtype_of<Word>, 4}, map_philox<Word>};
}

/// 0 - x modulo 2^width, so the lowest integer is its own negation.
template <typename Integer>
Integer wrapping_neg(Integer x) {
  return static_cast<Integer>(0 - static_cast<uint64_t>(x));
}

template <typename Integer>
Integer wrapping_abs(Integer x) {
  return std::cmp_less(x, 0) ? wrapping_neg(x) : x;
}

template <typename Integer>
constexpr PrimitiveRow integer_abs_row() {
  return unary<Integer, wrapping_abs<Integer>>("math.abs");
}

template <typename Integer>
constexpr PrimitiveRow integer_neg_row() {
  return unary<Integer, wrapping_neg<Integer>>("math.neg_by_subtraction");
}

// Triton's abs, and its negation from 3.8 on, touch only the sign bit. They run on a float's bits,
// so that even a signalling NaN keeps its payload.
template <typename Bits>
constexpr Bits kSign = Bits{1} << (8 * sizeof(Bits) - 1);

template <typename Bits>
Bits clear_sign(Bits x) {
  return x & (kSign<Bits> - 1);
}

template <typename Bits>
Bits flip_sign(Bits x) {
  return x ^ kSign<Bits>;
}

template <typename Bits>
constexpr PrimitiveRow float_abs_row(DType dtype) {
  return {{"math.abs", dtype, 1, dtype}, map_elements<Bits, clear_sign<Bits>, 0>};
}

template <typename Bits>
constexpr PrimitiveRow float_neg_row(DType dtype) {
  return {{"math.neg", dtype, 1, dtype}, map_elements<Bits, flip_sign<Bits>, 0>};
}

template <UniformRule kRule = UniformRule::folded, typename Word = uint32_t>
float uniform(Word word) {
  return scalar::uint_to_uniform_float(word, kRule);
}

float curand_uniform(uint32_t word) { return scalar::curand_uniform<float>({word}, 0); }

float box_muller_radius(uint32_t word) { return scalar::box_muller_radius(uniform(word)); }
float box_muller_cos(uint32_t word) { return scalar::box_muller_cos(uniform(word)); }
float box_muller_sin(uint32_t word) { return scalar::box_muller_sin(uniform(word)); }
float cauchy(uint32_t word) { return scalar::uniform_to_cauchy(uniform(word), 0, 1); }

constexpr std::array kRows{
    binary<int32_t, umulhi>("umulhi"),
    binary<uint32_t, umulhi>("umulhi"),
    binary<int64_t, umulhi>("umulhi"),
    binary<uint64_t, umulhi>("umulhi"),
    philox_row<uint32_t>("philox4x32"),
    philox_row<uint64_t>("philox4x64"),

    unary<float, sfu::rcp>("sfu.rcp"),
    unary<float, sfu::sqrt>("sfu.sqrt"),
    unary<float, sfu::rsqrt>("sfu.rsqrt"),
    unary<float, sfu::lg2>("sfu.lg2"),
    unary<float, sfu::ex2>("sfu.ex2"),
    unary<float, sfu::sin>("sfu.sin"),
    unary<float, sfu::cos>("sfu.cos"),

    unary<float, scalar::exp>("math.exp"),
    unary<float, sfu::ex2>("math.exp2"),
    unary<float, scalar::log>("math.log"),
    unary<float, scalar::log2>("math.log2"),
    unary<float, scalar::cos>("math.cos"),
    unary<float, scalar::sin>("math.sin"),
    unary<float, sfu::sqrt>("math.sqrt"),
    unary<double, gpu::sqrt_rn>("math.sqrt"),
    unary<float, gpu::sqrt_rn>("math.sqrt_rn"),
    unary<float, gpu::sqrt_rn_ftz>("math.sqrt_rn_ftz"),
    unary<float, sfu::rsqrt>("math.rsqrt"),
    unary<float, scalar::erf>("math.erf"),
    unary<float, scalar::erf_3_9>("math.erf_3_9"),
    unary<float, gpu::floor>("math.floor"),
    unary<double, gpu::floor>("math.floor"),
    unary<float, gpu::ceil>("math.ceil"),
    unary<double, gpu::ceil>("math.ceil"),

    unary<float, scalar::accurate_exp>("cuda.exp"),
    unary<float, scalar::log1p>("cuda.log1p"),
    binary<float, scalar::pow>("cuda.pow"),
    unary<float, scalar::erfinv>("cuda.erfinv"),

    // Triton compiles the 16-bit forms from 3.9 on.
    binary<Float16, gpu::fdiv>("math.fdiv"),
    binary<BFloat16, gpu::fdiv>("math.fdiv"),
    binary<float, gpu::fdiv>("math.fdiv"),
    binary<double, gpu::fdiv>("math.fdiv"),
    binary<float, gpu::div_rn>("math.div_rn"),
    binary<float, gpu::div_rn_ftz>("math.div_rn_ftz"),
    fma_row<Float16>(),
    fma_row<BFloat16>(),
    fma_row<float>(),
    fma_row<double>(),

    integer_abs_row<int8_t>(),
    integer_abs_row<uint8_t>(),
    integer_abs_row<int16_t>(),
    integer_abs_row<uint16_t>(),
    integer_abs_row<int32_t>(),
    integer_abs_row<uint32_t>(),
    integer_abs_row<int64_t>(),
    integer_abs_row<uint64_t>(),
    float_abs_row<uint16_t>(DType::float16),
    float_abs_row<uint16_t>(DType::bfloat16),
    float_abs_row<uint32_t>(DType::float32),
    float_abs_row<uint64_t>(DType::float64),

    float_neg_row<uint16_t>(DType::float16),
    float_neg_row<uint16_t>(DType::bfloat16),
    float_neg_row<uint32_t>(DType::float32),
    float_neg_row<uint64_t>(DType::float64),

    // What -x means for integers, and for floats up to Triton 3.7.
    integer_neg_row<int8_t>(),
    integer_neg_row<uint8_t>(),
    integer_neg_row<int16_t>(),
    integer_neg_row<uint16_t>(),
    integer_neg_row<int32_t>(),
    integer_neg_row<uint32_t>(),
    integer_neg_row<int64_t>(),
    integer_neg_row<uint64_t>(),
    unary<Float16, gpu::neg_by_subtraction>("math.neg_by_subtraction"),
    unary<BFloat16, gpu::neg_by_subtraction>("math.neg_by_subtraction"),
    unary<float, gpu::neg_by_subtraction>("math.neg_by_subtraction"),
    unary<double, gpu::neg_by_subtraction>("math.neg_by_subtraction"),

    converts<uint32_t, float, uniform<>>("uniform.triton"),
    converts<uint64_t, float, uniform<>>("uniform.triton64"),
    converts<uint32_t, float, uniform<UniformRule::mantissa>>("uniform.triton_1_1"),
    converts<uint32_t, float, uniform<UniformRule::folded_to_one>>("uniform.triton_1_1_1"),
    converts<uint32_t, float, curand_uniform>("uniform.curand"),
    converts<uint32_t, float, box_muller_radius>("box_muller.radius"),
    converts<uint32_t, float, box_muller_cos>("box_muller.cos"),
    converts<uint32_t, float, box_muller_sin>("box_muller.sin"),
    converts<uint32_t, float, cauchy>("cauchy"),
    converts<float, Float16, to_float16>("narrow.float16"),
    converts<float, BFloat16, to_bfloat16>("narrow.bfloat16"),
};

}  // namespace

std::span<const PrimitiveRow> primitive_rows() { return kRows; }

}  // namespace samebits
