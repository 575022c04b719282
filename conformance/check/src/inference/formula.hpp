#pragma once

// How a kernel makes a value of its Philox block, as data in which any one step can be changed:
//
//   words --conversion--> uniforms --transform--> variate --scale, shift, rounding--> value
//
// It is evaluated in true maths, and gives the interval that any sound maths library would hit.

#include <array>
#include <cstdint>
#include <limits>
#include <optional>

#include "bounds/intervals.hpp"
#include "inference/rounding.hpp"
#include "samebits/detail/plan.hpp"

namespace samebits::conformance::inference {

inline constexpr double kUnbounded = std::numeric_limits<double>::infinity();

/// Place j takes what belongs in place order[j].
using Order = std::array<std::uint8_t, 4>;
inline constexpr Order kInOrder{0, 1, 2, 3};

/// A block, and which of its values is meant.
struct Draw {
  Block<std::uint32_t> block{};
  unsigned output = 0;
};

/// How words become one integer.
enum class Join : std::uint8_t {
  one_word,
  /// The first word xor the second shifted by 21, as in cuRAND's doubles: 53 bits.
  overlapped,
  /// As that, but shifted in 32 bits.
  overlapped_narrowly,
  high_first,
  low_first,
};

enum class Sign : std::uint8_t {
  none,
  twos_complement,
  /// A negative x becomes -x - 1, as in Triton.
  folded,
  magnitude,
};

/// Words to an integer of some bits, and that to u = (integer + steps)·scale / 2^bits + shift.
struct Conversion {
  Join join = Join::one_word;
  Sign sign = Sign::none;
  /// The low bits that are shifted out.
  int dropped = 0;
  /// The most bits that are then kept.
  int kept = 64;
  double scale = 1;
  double steps = 0;
  double shift = 0;
  /// Gives 1 - u.
  bool complements = false;
  Rounding of_integer = kToFloat32;
  Rounding of_uniform = kToFloat32;

  int bits() const;
  /// In two's complement.
  std::uint64_t integer(std::uint32_t first, std::uint32_t second) const;
  double uniform(std::uint32_t first, std::uint32_t second) const;
  bool operator==(const Conversion&) const = default;
};

/// One step below 1, which keeps Triton's uniform from rounding up to 1.
inline constexpr double kTritonScale = 1 - 0x1p-24;
inline constexpr Conversion kTritonConversion{.sign = Sign::folded, .scale = kTritonScale};
inline constexpr Conversion kCurandConversion{.steps = 0.5};

enum class Shape : std::uint8_t {
  /// Only the reference can compute it.
  opaque,
  /// The integer, reduced to a range.
  integer,
  /// u
  linear,
  /// -ln u
  logarithm,
  /// tan(angle·(u - centre))
  tangent,
  /// sqrt(-2 ln u1) times the sine or cosine of angle·u2
  box_muller,
};

enum class Reduction : std::uint8_t {
  /// With the dividend's sign, as in C.
  remainder,
  /// Never negative, as in Python.
  modulus,
  /// The high half of integer·range.
  product,
  /// integer & (range - 1)
  mask,
};

/// From a block to a standard variate.
struct Variate {
  Shape shape = Shape::opaque;
  Conversion conversion{};
  /// The words that a uniform has to itself.
  unsigned stride = 1;
  Order words = kInOrder;

  /// These are applied to u, or to Box-Muller's u1, in this order.
  bool reflects = false;
  double added = 0;
  double lowest = -kUnbounded;
  double highest = kUnbounded;

  double angle = 0;
  double centre = 0;
  bool has_root = true;
  /// For the first and the second value of a pair.
  std::array<bool, 2> is_sine{};

  Reduction reduction = Reduction::remainder;
  std::uint64_t low = 0;
  /// 0 reduces nothing.
  std::uint64_t range = 0;

  /// Each step's error is a few times this.
  double epsilon = 0x1p-23;
  /// Whether the functions may have the absolute errors of the special function unit.
  bool is_approximate = false;
  Rounding of_steps{};

  bool operator==(const Variate&) const = default;
};

/// The function of scale·variate + shift that is stored.
enum class Outer : std::uint8_t { none, exp, ceil, floor, below, at_most, above, at_least };

inline bool is_threshold(Outer outer) { return outer >= Outer::below; }

struct Formula {
  Variate variate{};
  /// Takes the reference's own variate, bit for bit, in place of that one.
  bool is_exact = false;

  double scale = 1;
  double shift = 0;
  /// The relative error that the product and the shift may have.
  double slack = 0;
  Rounding of_variate{};
  Rounding of_parameters = kToFloat32;
  /// Unset if it is fused with the sum.
  std::optional<Rounding> of_product{};
  Rounding of_sum = kToFloat32;

  /// A threshold compares with 0.
  Outer outer = Outer::none;
  /// A narrower format on the way to the dtype's.
  Rounding through{};
  Rounding of_value{};
  /// Moves the rounded value to its neighbour.
  std::optional<Direction> stray{};
  DType dtype = DType::float32;
  /// A value that equals it becomes the shift, as in PyTorch's uniform.
  double excluded = std::numeric_limits<double>::quiet_NaN();
  double least = -kUnbounded;
  double greatest = kUnbounded;
};

/// The index in the block of the word that uniform `n` of a value starts from. Only Box-Muller has
/// a uniform 1.
unsigned word_of_uniform(const Variate& variate, unsigned output, unsigned n);
double uniform_of(const Variate& variate, const Draw& draw, unsigned n);
std::uint64_t integer_of(const Variate& variate, const Draw& draw);

/// Both ends are NaN where the variate is. `exact` is the reference's.
Interval variate_of(const Formula& formula, const Draw& draw, double exact);
Interval value_of(const Formula& formula, Interval variate);

/// Whether `value`, which is wider than a point only if it was printed, can be that of the draw.
bool allows(const Formula& formula, const Draw& draw, double exact, Interval value);

/// The values of scale·variate + shift that can be stored as `value`.
Interval before_storing(const Formula& formula, Interval value);

/// For a tensor that was then converted to `dtype`.
Formula stored_as(Formula formula, DType dtype);

struct Model {
  /// The recipe's own.
  Formula formula;
  /// The recipe whose values are its exact variates. For an opaque one, that is itself.
  Recipe variates;
  /// Whether the formula has a maths function, and `variates` gives that function's very bits.
  bool has_variates = false;
};

/// Opaque for the transforms with inputs, for Philox4x64 and for all but block plans.
Model model_of(const Recipe& recipe);

}  // namespace samebits::conformance::inference
