#include "samebits/cuda/primitive.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>
#include <string>

#include "launch.cuh"
#include "math.cuh"
#include "samebits/detail/primitive_check.hpp"
#include "torch.cuh"
#include "triton.cuh"

namespace samebits {

template <>
struct DTypeOf<__half> : DTypeOf<Float16> {};
template <>
struct DTypeOf<__nv_bfloat16> : DTypeOf<BFloat16> {};

}  // namespace samebits

namespace samebits::cuda {
namespace {

using detail::UniformRule;
using std::uint16_t, std::uint32_t, std::uint64_t, std::uint8_t;

struct Arguments {
  std::array<const void*, 6> operands;
  std::array<void*, 4> results;
  std::int64_t count;
  int rounds;
};

// With `auto kFunction`, the host stub that nvcc writes cannot tell overloads apart.
template <typename T, typename Result, typename Function, Function kFunction,
          std::size_t... kOperand>
__global__ void map_kernel(Arguments arguments) {
  for (const std::int64_t i : GridStride(arguments.count)) {
    static_cast<Result*>(arguments.results[0])[i] =
        kFunction(static_cast<const T*>(arguments.operands[kOperand])[i]...);
  }
}

template <typename Word>
__global__ void philox_kernel(Arguments arguments) {
  for (const std::int64_t i : GridStride(arguments.count)) {
    const auto word = [&](int n) { return static_cast<const Word*>(arguments.operands[n])[i]; };
    const Words<Word> block = philox_block(Words<Word>{word(0), word(1), word(2), word(3)}, word(4),
                                           word(5), arguments.rounds);
    for (unsigned j = 0; j < 4; ++j) {
      static_cast<Word*>(arguments.results[j])[i] = block[j];
    }
  }
}

struct Row {
  Primitive primitive;
  void (*kernel)(Arguments);
};

template <typename T, typename Result, Result (*kFunction)(T)>
Row converts(std::string_view name) {
  return {{name, dtype_of<T>, 1, dtype_of<Result>},
          map_kernel<T, Result, decltype(kFunction), kFunction, 0>};
}

/// `dtype` is for a function that takes the bits of another type as a T.
template <typename T, T (*kFunction)(T)>
Row unary(std::string_view name, DType dtype = dtype_of<T>) {
  return {{name, dtype, 1, dtype}, map_kernel<T, T, decltype(kFunction), kFunction, 0>};
}

template <typename T, T (*kFunction)(T, T)>
Row binary(std::string_view name, DType dtype = dtype_of<T>) {
  return {{name, dtype, 2, dtype}, map_kernel<T, T, decltype(kFunction), kFunction, 0, 1>};
}

template <typename T, T (*kFunction)(T, T, T)>
Row ternary(std::string_view name) {
  return {{name, dtype_of<T>, 3, dtype_of<T>},
          map_kernel<T, T, decltype(kFunction), kFunction, 0, 1, 2>};
}

template <typename Word, UniformRule kRule = UniformRule::folded>
__device__ float uniform(Word word) {
  return uint_to_uniform_float(word, kRule);
}

__device__ float curand(uint32_t word) { return curand_uniform<float>({word, 0, 0, 0}, 0); }
__device__ float radius(uint32_t word) { return box_muller_radius(uniform(word)); }
__device__ float angle_cos(uint32_t word) { return box_muller_cos(uniform(word)); }
__device__ float angle_sin(uint32_t word) { return box_muller_sin(uniform(word)); }
__device__ float cauchy(uint32_t word) { return uniform_to_cauchy(uniform(word), 0, 1); }

// Unlike nvcc, Clang picks among overloads of a device function only for code that may run there.
#ifdef __clang__
#pragma clang force_cuda_host_device begin
#endif

template <typename Bits>
void add_integer_rows(std::vector<Row>& rows) {
  constexpr DType kSigned = dtype_of<std::make_signed_t<Bits>>;
  rows.push_back(unary<Bits, math::signed_abs<Bits>>("math.abs", kSigned));
  rows.push_back(unary<Bits, math::unsigned_abs<Bits>>("math.abs"));
  for (const DType dtype : {kSigned, dtype_of<Bits>}) {
    rows.push_back(unary<Bits, math::integer_neg<Bits>>("math.neg_by_subtraction", dtype));
    if constexpr (sizeof(Bits) >= 4) {
      rows.push_back(binary<Bits, math::umulhi>("umulhi", dtype));
    }
  }
}

template <typename Float, typename Bits>
void add_float_rows(std::vector<Row>& rows) {
  rows.push_back(unary<Bits, math::float_abs<Bits>>("math.abs", dtype_of<Float>));
  rows.push_back(unary<Bits, math::float_neg<Bits>>("math.neg", dtype_of<Float>));
  rows.push_back(unary<Float, math::zero_minus>("math.neg_by_subtraction"));
  rows.push_back(binary<Float, math::fdiv>("math.fdiv"));
  rows.push_back(ternary<Float, math::fma>("math.fma"));
  if constexpr (sizeof(Float) >= 4) {
    rows.push_back(unary<Float, math::exp>("math.exp"));
    rows.push_back(unary<Float, math::log>("math.log"));
    rows.push_back(unary<Float, math::log2>("math.log2"));
    rows.push_back(unary<Float, math::sin>("math.sin"));
    rows.push_back(unary<Float, math::cos>("math.cos"));
    rows.push_back(unary<Float, math::floor>("math.floor"));
    rows.push_back(unary<Float, math::ceil>("math.ceil"));
  }
}

std::vector<Row> all_rows() {
  std::vector<Row> rows{
      {{"philox4x32", DType::uint32, 6, DType::uint32, 4}, philox_kernel<uint32_t>},
      {{"philox4x64", DType::uint64, 6, DType::uint64, 4}, philox_kernel<uint64_t>},
      unary<float, sfu::rcp>("sfu.rcp"),
      unary<float, sfu::sqrt>("sfu.sqrt"),
      unary<float, sfu::rsqrt>("sfu.rsqrt"),
      unary<float, sfu::lg2>("sfu.lg2"),
      unary<float, sfu::ex2>("sfu.ex2"),
      unary<float, sfu::sin>("sfu.sin"),
      unary<float, sfu::cos>("sfu.cos"),
      unary<float, sfu::ex2>("math.exp2"),
      unary<float, sfu::sqrt>("math.sqrt"),
      unary<float, sfu::rsqrt>("math.rsqrt"),
      unary<float, math::erf>(CUDART_VERSION < 12010 ? "math.erf" : "math.erf_3_9"),
      unary<float, math::sqrt_rn>("math.sqrt_rn"),
      unary<float, math::sqrt_rn_ftz>("math.sqrt_rn_ftz"),
      binary<float, math::div_rn>("math.div_rn"),
      binary<float, math::div_rn_ftz>("math.div_rn_ftz"),
      unary<float, math::accurate_exp>("cuda.exp"),
      unary<float, math::log1p>("cuda.log1p"),
      binary<float, math::pow>("cuda.pow"),
      unary<float, math::erfinv>("cuda.erfinv"),
      unary<double, math::exp2>("math.exp2"),
      unary<double, math::sqrt_rn>("math.sqrt"),
      unary<double, math::rsqrt>("math.rsqrt"),
      unary<double, math::erf>("math.erf"),
      converts<uint32_t, float, uniform<uint32_t>>("uniform.triton"),
      converts<uint64_t, float, uniform<uint64_t>>("uniform.triton64"),
      converts<uint32_t, float, uniform<uint32_t, UniformRule::mantissa>>("uniform.triton_1_1"),
      converts<uint32_t, float, uniform<uint32_t, UniformRule::folded_to_one>>(
          "uniform.triton_1_1_1"),
      converts<uint32_t, float, curand>("uniform.curand"),
      converts<uint32_t, float, radius>("box_muller.radius"),
      converts<uint32_t, float, angle_cos>("box_muller.cos"),
      converts<uint32_t, float, angle_sin>("box_muller.sin"),
      converts<uint32_t, float, cauchy>("cauchy"),
      converts<float, __half, math::to_half>("narrow.float16"),
      converts<float, __nv_bfloat16, math::to_bfloat>("narrow.bfloat16"),
  };
  add_integer_rows<uint8_t>(rows);
  add_integer_rows<uint16_t>(rows);
  add_integer_rows<uint32_t>(rows);
  add_integer_rows<uint64_t>(rows);
  add_float_rows<__half, uint16_t>(rows);
  add_float_rows<__nv_bfloat16, uint16_t>(rows);
  add_float_rows<float, uint32_t>(rows);
  add_float_rows<double, uint64_t>(rows);
  return rows;
}

#ifdef __clang__
#pragma clang force_cuda_host_device end
#endif

const Row* find_row(std::string_view name, DType dtype) {
  static const std::vector<Row> kRows = all_rows();
  const auto row = std::ranges::find_if(kRows, [&](const Row& each) {
    return each.primitive.name == name && each.primitive.operand_dtype == dtype;
  });
  return row == kRows.end() ? nullptr : &*row;
}

template <typename Void>
Void* aligned_data(std::string_view name, const BasicView<Void>& view) {
  if (reinterpret_cast<std::uintptr_t>(view.data()) % size_of(view.dtype()) != 0) {
    throw std::invalid_argument(std::string(name) + " needs arrays aligned to their elements");
  }
  return view.data();
}

}  // namespace

bool can_evaluate(std::string_view name, DType operand_dtype) {
  return find_row(name, operand_dtype) != nullptr;
}

void evaluate(std::string_view name, const std::vector<ConstView>& operands,
              const std::vector<View>& results, Stream stream, int rounds) {
  const DType dtype = detail::operand_dtype(name, operands);
  const Row* const row = find_row(name, dtype);
  if (row == nullptr) {
    // The reference refuses a bad name or type with the choices.
    throw std::invalid_argument(std::string(primitive_named(name, dtype).name) +
                                " is no function of this CUDA's library");
  }
  detail::check_arguments(row->primitive, operands, results, rounds);
  Arguments arguments{{}, {}, operands.front().count(), rounds};
  const auto data = [&](const auto& view) { return aligned_data(name, view); };
  std::ranges::transform(operands, arguments.operands.begin(), data);
  std::ranges::transform(results, arguments.results.begin(), data);
  launch(name, row->kernel, arguments.count, stream, arguments);
}

}  // namespace samebits::cuda
