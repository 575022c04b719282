// An id is conj.KERNEL.LAYOUT.DTYPE, where KERNEL is the CUDA kernel that the layout reaches.

#include <fmt/format.h>

#include <Eigen/Core>
#include <array>
#include <bit>
#include <complex>
#include <cstring>
#include <limits>

#include "cases/catalogue.hpp"
#include "diagnosis/conj.hpp"
#include "samebits/reports/detail/causes.hpp"

namespace samebits::conformance {
namespace {

/// Strides that are left out are row-major.
struct ConjLayout {
  std::string_view name;
  Dims shape;
  Dims input{};
  /// If given, the parts are separate arrays and `input` is for the real ones.
  Dims imag{};
  Dims output{};
  Conjugate conjugate = Conjugate::yes;
  /// Whether the arrays are aligned only to the real type.
  bool misaligned = false;
};

std::vector<ConjLayout> complex_layouts() {
  return {
      {"flat.rank0", {}},
      {"flat.rank1", {1025}},
      {"flat.3x4", {3, 4}},
      {"flat.2x3x5", {2, 3, 5}},
      {"flat.rank6", {2, 3, 1, 4, 3, 5}},
      {"flat.empty", {3, 0, 2}},
      {"flat.sliced", {301}, {3}},
      {"flat.reversed", {301}, {-1}},
      {"flat.broadcast", {7, 43}, {0, 0}},
      {"flat.column-major", {33, 65}, {1, 33}, {}, {1, 33}},
      {"flat.parts", {3, 101}, {101, 1}, {101, 1}},
      {.name = "flat.flag-off", .shape = {301}, .conjugate = Conjugate::no},
      {.name = "flat.misaligned", .shape = {301}, .misaligned = true},

      {"strided.transposed", {3, 4}, {1, 3}},
      {"strided.sliced", {19, 37}, {160, 2}},
      {"strided.broadcast-row", {19, 37}, {0, 1}},
      {"strided.broadcast-column", {19, 37}, {1, 0}},
      {"strided.reversed", {19, 37}, {-37, 1}},
      {"strided.rank4", {3, 4, 5, 6}, {1, 90, -3, 15}},
      {"strided.rank5", {2, 3, 4, 3, 5}, {5, 0, 31, -10, 1}},
      {"strided.rank6", {2, 3, 2, 4, 3, 5}, {1, 2, 6, 12, 48, 144}},
      {"strided.output", {19, 37}, {}, {}, {-80, 2}},
      {"strided.parts", {19, 37}, {40, 1}, {0, -2}},
      {"strided.flag-off", {19, 37}, {40, 1}, {37, 1}, {}, Conjugate::no},
      {.name = "strided.misaligned", .shape = {19, 37}, .input = {40, 1}, .misaligned = true},

      {"tiled.transposed", {33, 95}, {1, 33}},
      {"tiled.whole-tiles", {64, 32}, {1, 64}},
      {"tiled.sliced", {33, 47}, {2, 70}},
      {"tiled.reversed", {33, 47}, {-1, -33}},
      {"tiled.batched", {3, 33, 47}, {1551, 1, 33}},
      {"tiled.rank4", {17, 2, 3, 35}, {1, 0, 17, 51}},
      {"tiled.output", {33, 47}, {}, {}, {1, 40}},
      {"tiled.parts", {33, 47}, {1, 33}, {-2, 70}},
      {"tiled.flag-off", {33, 47}, {1, 33}, {}, {}, Conjugate::no},
      {.name = "tiled.misaligned", .shape = {33, 47}, .input = {1, 33}, .misaligned = true},
  };
}

/// FlagGems changes kernel above 10^6 elements, and our grids start to loop above 2^20.
std::vector<ConjLayout> layouts_below_a_million() {
  return {{"flat.999x1001", {999, 1001}},
          {"strided.999x1001", {999, 1001}, {1003, 1}},
          {"tiled.999x1001", {999, 1001}, {1, 999}}};
}
std::vector<ConjLayout> layouts_above_a_million() {
  return {{"flat.1023x1027", {1023, 1027}},
          {"strided.1023x1027", {1023, 1027}, {1029, 1}},
          {"tiled.1023x1027", {1023, 1027}, {1, 1023}}};
}

std::vector<ConjLayout> real_layouts() {
  return {{"flat.real", {301}},
          {"strided.real", {19, 37}, {-80, 2}},
          {"tiled.real", {33, 47}, {1, 33}}};
}

/// Each has room for every pair of edge values.
std::vector<ConjLayout> edge_layouts() {
  return {{"flat.edges", {16, 16}},
          {"flat.edges-parts", {16, 16}, {16, 1}, {-16, -1}},
          {.name = "flat.edges-flag-off", .shape = {16, 16}, .conjugate = Conjugate::no},
          {"strided.edges", {16, 16}, {-16, 1}},
          {"tiled.edges", {16, 16}, {1, 16}}};
}

/// The second conjugation writes with the strides of the input.
std::vector<ConjLayout> twice_layouts() {
  return {{"flat.twice", {33, 33}},
          {"strided.twice", {33, 33}, {-33, 1}},
          {"tiled.twice", {33, 33}, {1, 33}}};
}

/// Both signs of: zero, the least and greatest subnormals, one, infinity, two signalling NaNs and a
/// quiet one with a payload.
template <typename Real>
auto edge_bits(std::size_t index) {
  using Word = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;
  constexpr auto kLeastNormal = std::bit_cast<Word>(std::numeric_limits<Real>::min());
  constexpr auto kInfinity = std::bit_cast<Word>(std::numeric_limits<Real>::infinity());
  constexpr Word kQuiet = kLeastNormal / 2;
  constexpr std::array<Word, 8> kMagnitudes{0,
                                            1,
                                            kLeastNormal - 1,
                                            std::bit_cast<Word>(Real{1}),
                                            kInfinity,
                                            kInfinity | 1,
                                            kInfinity | (kQuiet - 1),
                                            kInfinity | kQuiet | 0x12345};
  return kMagnitudes.at(index % 8) | static_cast<Word>(index / 8 % 2) << (8 * sizeof(Word) - 1);
}

/// The arrays of one conjugation. The inputs are Outputs too, for their strides and alignment.
template <typename Real>
class Arrays {
 public:
  Arrays(const ConjLayout& layout, DType dtype) : layout_(layout), dtype_(dtype) {
    inputs_.push_back(array(layout.imag.empty() ? dtype : dtype_of<Real>, layout.input));
    if (!layout.imag.empty()) {
      inputs_.push_back(array(dtype_of<Real>, layout.imag));
    }
  }

  /// No two numbers alike, so that one from the wrong place shows.
  void fill_distinct() {
    std::int32_t number = 0;
    fill([&](std::size_t, std::size_t) {
      ++number;
      return static_cast<Real>(number % 3 == 0 ? -number : number);
    });
  }

  /// Any 256 elements in a row hold every pair of edge values.
  void fill_edges() {
    const std::size_t parts = inputs_.size() == 1 ? 2 : 1;
    fill([&](std::size_t input, std::size_t word) {
      const bool imaginary = input + word % parts == 1;
      return edge_bits<Real>(word / parts / (imaginary ? 16 : 1));
    });
  }

  Output answer_of(Backend& backend) const {
    ConjRequest request{inputs_.front().view(), std::nullopt, layout_.conjugate};
    if (inputs_.size() == 2) {
      request.imag = inputs_.back().view();
    }
    Output out = array(dtype_, layout_.output);
    backend.answer(request, out);
    return out;
  }

  std::span<Output> inputs() { return inputs_; }

 private:
  Output array(DType dtype, const Dims& strides) const {
    return {dtype, layout_.shape, strides.empty() ? row_major_strides(layout_.shape) : strides,
            layout_.misaligned ? sizeof(Real) : 0};
  }

  template <typename Make>
  void fill(Make make) {
    for (std::size_t input = 0; input < inputs_.size(); ++input) {
      const std::span<std::byte> bytes = inputs_[input].storage();
      for (std::size_t word = 0; word < bytes.size() / sizeof(Real); ++word) {
        const auto value = make(input, word);
        std::memcpy(&bytes[word * sizeof(Real)], &value, sizeof(Real));
      }
    }
  }

  ConjLayout layout_;
  DType dtype_;
  std::vector<Output> inputs_;
};

template <typename T>
using Rows = Eigen::Array<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// A view's elements as Eigen reads them, with a strided map of its last two dimensions for each
/// index of the others.
template <typename T>
Rows<T> read_with_eigen(const ConstView& view) {
  using Stride = Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>;
  Dims shape = view.shape();
  Dims strides = view.strides();
  shape.insert(shape.begin(), 2, 1);
  strides.insert(strides.begin(), 2, 0);
  const std::size_t row_dim = shape.size() - 2;
  const std::int64_t height = shape[row_dim];
  const std::int64_t width = shape.back();

  Rows<T> rows(view.count() / std::max<std::int64_t>(width, 1), width);
  for (std::int64_t top = 0; top < rows.rows(); top += height) {
    const T* origin = static_cast<const T*>(view.data());
    std::int64_t matrix = top / height;
    for (std::size_t dim = row_dim; dim-- > 0; matrix /= shape[dim]) {
      origin += matrix % shape[dim] * strides[dim];
    }
    rows.middleRows(top, height) = Eigen::Map<const Rows<T>, Eigen::Unaligned, Stride>(
        origin, height, width, Stride(strides[row_dim], strides.back()));
  }
  return rows;
}

template <typename Real>
reports::Outcome check_against_eigen(const ConjLayout& layout, Backend& backend) {
  using Complex = std::complex<Real>;
  Arrays<Real> arrays(layout, dtype_of<Complex>);
  arrays.fill_distinct();
  Rows<Complex> expected;
  if (const std::span<Output> inputs = arrays.inputs(); inputs.size() == 1) {
    expected = read_with_eigen<Complex>(inputs[0].view());
  } else {
    expected = read_with_eigen<Real>(inputs[0].view()).template cast<Complex>();
    expected.imag() = read_with_eigen<Real>(inputs[1].view());
  }
  if (layout.conjugate == Conjugate::yes) {
    expected = expected.conjugate();
  }
  Output out = arrays.answer_of(backend);
  return judge_conj(ConstView(expected.data(), layout.shape), out, arrays.inputs(),
                    layout.conjugate);
}

template <typename Real>
reports::Outcome check_real(const ConjLayout& layout, Backend& backend) {
  Arrays<Real> arrays(layout, dtype_of<Real>);
  arrays.fill_distinct();
  const Rows<Real> expected = read_with_eigen<Real>(arrays.inputs()[0].view());
  Output out = arrays.answer_of(backend);
  return judge_conj(ConstView(expected.data(), layout.shape), out, arrays.inputs(),
                    layout.conjugate);
}

/// On integers, since C++ does not promise that a NaN's bits survive even a copy.
template <typename Real>
reports::Outcome check_edges(const ConjLayout& layout, Backend& backend) {
  using Word = decltype(edge_bits<Real>(0));
  constexpr DType kDType = dtype_of<std::complex<Real>>;
  Arrays<Real> arrays(layout, kDType);
  arrays.fill_edges();
  const std::span<Output> inputs = arrays.inputs();
  std::vector<Word> expected(2 * element_count(layout.shape));
  for (std::size_t n = 0; n < inputs.size(); ++n) {
    const auto* words = static_cast<const Word*>(inputs[n].packed().data());
    for (std::size_t i = n; i < expected.size(); i += inputs.size()) {
      expected[i] = *words++;
    }
  }
  for (std::size_t i = 1; i < expected.size() && layout.conjugate == Conjugate::yes; i += 2) {
    expected[i] ^= std::bit_cast<Word>(-Real{0});
  }
  Output out = arrays.answer_of(backend);
  return judge_conj(ConstView(expected.data(), kDType, layout.shape), out, arrays.inputs(),
                    layout.conjugate);
}

template <typename Real>
reports::Outcome check_twice(const ConjLayout& layout, Backend& backend) {
  constexpr DType kDType = dtype_of<std::complex<Real>>;
  Arrays<Real> arrays(layout, kDType);
  arrays.fill_edges();
  Output& input = arrays.inputs()[0];
  const Output once = arrays.answer_of(backend);
  Output twice(kDType, layout.shape, input.view().strides());
  backend.answer(ConjRequest{once.view()}, twice);
  // A wrong negation shows as it does in one conjugation, and a wrong stride as in a plain copy.
  reports::Outcome outcome = judge_conj(input.packed(), twice, {}, Conjugate::yes);
  if (outcome.cause == reports::Cause::unknown) {
    outcome = judge_conj(input.packed(), twice, arrays.inputs(), Conjugate::no);
  }
  // The diagnosis has digested only the second answer. The runner's digest is of both.
  outcome.digest.reset();
  return outcome;
}

void add(std::vector<Case>& cases, const std::vector<ConjLayout>& layouts, DType dtype,
         reports::Outcome (*check)(const ConjLayout&, Backend&)) {
  for (const ConjLayout& layout : layouts) {
    cases.push_back({.id = fmt::format("conj.{}.{}", layout.name, name_of(dtype)),
                     .layer = Layer::conj,
                     .run = [=](const Trial& trial) { return check(layout, trial.backend); },
                     .cost = static_cast<double>(element_count(layout.shape)),
                     .subject = "conj"});
  }
}

template <typename Real>
void add_for(std::vector<Case>& cases) {
  constexpr DType kDType = dtype_of<std::complex<Real>>;
  add(cases, complex_layouts(), kDType, check_against_eigen<Real>);
  add(cases, edge_layouts(), kDType, check_edges<Real>);
  add(cases, twice_layouts(), kDType, check_twice<Real>);
  add(cases, real_layouts(), dtype_of<Real>, check_real<Real>);
  add(cases, layouts_below_a_million(), kDType, check_against_eigen<Real>);
  add(cases, layouts_above_a_million(), kDType, check_against_eigen<Real>);
}

}  // namespace

void add_conj_cases(std::vector<Case>& cases) {
  add_for<float>(cases);
  add_for<double>(cases);
}

}  // namespace samebits::conformance
