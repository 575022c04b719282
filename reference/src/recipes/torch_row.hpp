#pragma once

// What the rows of PyTorch's operators share.

#include <array>
#include <limits>
#include <type_traits>
#include <utility>

#include "recipes/row.hpp"
#include "recipes/torch_layout.hpp"

namespace samebits {

/// The type of one value: of a complex element's part, or else of the element.
inline DType value_type(const Arguments& arguments) {
  switch (arguments.dtype) {
    case DType::complex64:
      return DType::float32;
    case DType::complex128:
      return DType::float64;
    default:
      return arguments.dtype;
  }
}

/// The bits of a float's significand, or of an integer without its sign.
inline int digits_of(DType dtype) {
  switch (dtype) {
    case DType::boolean:
      return 1;
    case DType::float16:
      return 11;
    case DType::bfloat16:
      return 8;
    case DType::float32:
      return 24;
    case DType::float64:
      return 53;
    case DType::uint8:
    case DType::uint16:
    case DType::uint32:
      return 8 * static_cast<int>(size_of(dtype));
    default:  // PyTorch bounds uint64 as it does int64.
      return 8 * static_cast<int>(size_of(dtype)) - 1;
  }
}

inline int parts_of(const Arguments& arguments) {
  return value_type(arguments) == arguments.dtype ? 1 : 2;
}

inline Planned planned(const Arguments& arguments, detail::Transform transform, DType dtype,
                       TorchLayout layout, Distribution distribution) {
  Planned result{detail::BlockPlan{{dtype, parts_of(arguments), std::move(layout.steps)},
                                   arguments.word("seed"),
                                   kDefaultRounds,
                                   std::move(transform),
                                   std::move(layout.pieces)},
                 std::move(distribution), layout.next_offset};
  result.next_offset_needs_gpu = layout.next_offset_needs_gpu;
  return result;
}

/// A transform whose draws are `Draw`s, in the kernel that the samplers share.
template <typename Draw>
Planned sampled(const Arguments& arguments, detail::Transform transform,
                Distribution distribution) {
  return planned(arguments, std::move(transform), value_type(arguments),
                 distribution_layout(arguments, 16 / sizeof(Draw), parts_of(arguments)),
                 std::move(distribution));
}

/// PyTorch computes float64 in double and every other dtype in float.
template <auto in_float, auto in_double>
Planned by_precision(const Arguments& arguments) {
  return value_type(arguments) == DType::float64 ? in_double(arguments) : in_float(arguments);
}

template <typename Real>
Real real(const Arguments& arguments, std::string_view name) {
  if constexpr (std::is_same_v<Real, float>) {
    return arguments.real32(name);
  } else {
    return arguments.real(name);
  }
}

/// A row's own parameters, and those on which the layout of a grid-stride kernel depends.
template <typename... Own>
constexpr auto parameters(Own... own) {
  return std::array{own..., kStrides, kGpu, kSmCount, kThreadsPerSm};
}

inline constexpr auto kGpuSize = std::to_array({kGpu, kSmCount, kThreadsPerSm});

template <typename... More>
constexpr auto floats_and(More... more) {
  return std::array{DType::float32, DType::float16, DType::bfloat16, DType::float64, more...};
}

inline constexpr auto kFloats = floats_and();
/// What PyTorch calls "all types", with both 16-bit floats.
inline constexpr auto kFloatsAndIntegers =
    floats_and(DType::int64, DType::int32, DType::int16, DType::int8, DType::uint8);
inline constexpr auto kFloatsIntegersAndBool =
    floats_and(DType::int64, DType::int32, DType::int16, DType::int8, DType::uint8, DType::boolean);

/// Data as a model has it, with elements that overflow or are subnormal in some dtype.
inline constexpr std::array kSomeActivations = [] {
  using Double = std::numeric_limits<double>;
  return std::array{-0.7,
                    1.3,
                    0.0,
                    -0.0,
                    -6e4,
                    3e38,
                    -1e-6,
                    2e-39,
                    -3e-310,
                    Double::infinity(),
                    -Double::infinity(),
                    Double::quiet_NaN(),
                    -123.456};
}();

/// For the samplers that share one grid-stride kernel, and for dropout.
constexpr RecipeTraits on_grid(bool audited, bool dtype_is_of_input = false) {
  return {.system = System::torch,
          .launch = Launch::gpu,
          .includes_upper_bound = false,
          .dtype_is_of_input = dtype_is_of_input,
          .audited = audited,
          .max_count = at_most<>,
          .of_matrices = false,
          .order = Order::of_output,
          .dispatches = false};
}

inline constexpr RecipeTraits kAudited = on_grid(true);

/// For the operators with a kernel of their own, whose distributions the audit does not know.
constexpr RecipeTraits unaudited(Launch launch, std::int64_t (*max_count)(DType)) {
  return {.system = System::torch,
          .launch = launch,
          .includes_upper_bound = false,
          .dtype_is_of_input = false,
          .audited = false,
          .max_count = max_count,
          .of_matrices = false,
          .order = Order::of_output,
          .dispatches = false};
}

constexpr RecipeTraits in_order(Order order, RecipeTraits traits) {
  traits.order = order;
  return traits;
}

/// A kernel that numbers its threads in 32 bits is followed only as far as they are distinct.
inline constexpr std::int64_t kMaxThreads = std::int64_t{1} << 32;

}  // namespace samebits
