#include "samebits/conj.hpp"

#include <gmock/gmock.h>

#include <array>
#include <complex>

#include "reference/random_arrays.hpp"
#include "samebits/detail/conj_plan.hpp"

namespace samebits {
namespace {

using detail::ConjAxis;
using testing::ElementsAre;
using Complex = std::complex<float>;

auto refuses(const std::string& why) {
  return testing::ThrowsMessage<std::invalid_argument>(testing::HasSubstr(why));
}

TEST(Conj, FlipsOnlyTheSignOfTheImaginaryPart) {
  // 1 + 0i, a subnormal pair, and signalling NaNs.
  std::array<std::uint32_t, 6> narrow{0x3F800000, 0, 1, 0x80000001, 0x7F800001, 0x7FA12345};
  const View narrow_view(narrow.data(), DType::complex64, {3});
  conj(narrow_view, narrow_view);
  EXPECT_THAT(narrow, ElementsAre(0x3F800000, 0x80000000, 1, 1, 0x7F800001, 0xFFA12345));

  std::array<std::uint64_t, 2> wide{0x7FF0000000000001, 0xFFF0000080000001};
  const View wide_view(wide.data(), DType::complex128, {});
  conj(wide_view, wide_view);
  EXPECT_THAT(wide, ElementsAre(0x7FF0000000000001, 0x7FF0000080000001));
}

TEST(Conj, TakesContainers) {
  const std::vector<float> real{1, 3};
  const std::vector<float> imag{2, -4};
  std::vector<Complex> output(2);
  conj(real, imag, output);
  EXPECT_THAT(output, ElementsAre(Complex(1, -2), Complex(3, 4)));
  conj(real, imag, output, Conjugate::no);
  EXPECT_THAT(output, ElementsAre(Complex(1, 2), Complex(3, -4)));
}

TEST(Conj, WorksInPlaceFromViewsOfTheParts) {
  std::array<float, 4> parts{1, 2, 3, 4};
  conj(View(parts.data(), {2}, {2}), View(&parts[1], {2}, {2}),
       View(parts.data(), DType::complex64, {2}));
  EXPECT_THAT(parts, ElementsAre(1, -2, 3, -4));
}

TEST(Conj, WritesBetweenTheElementsOfItsInput) {
  std::array<Complex, 4> values{{{1, 2}, {}, {3, 4}, {}}};
  conj(View(values.data(), {2}, {2}), View(&values[1], {2}, {2}));
  EXPECT_THAT(values, ElementsAre(Complex(1, 2), Complex(1, -2), Complex(3, 4), Complex(3, -4)));
}

TEST(Conj, TakesEmptyViewsWithAnyPointersAndStrides) {
  const View empty(nullptr, DType::complex64, {3, 0, 2}, {0, 0, 0});
  EXPECT_NO_THROW(conj(empty, empty));
}

TEST(Conj, IgnoresTheStridesOfDimensionsOfOne) {
  Dims strides(kMaxRank, INT64_MIN);
  strides[1] = 0;
  Complex value(1, 2);
  const View view(&value, Dims(kMaxRank, 1), strides);
  conj(view, view);
  EXPECT_EQ(value, Complex(1, -2));
}

TEST(Conj, RefusesMismatchedArguments) {
  std::vector<Complex> output(6);
  const std::vector<Complex> input(6);
  std::vector<float> floats(6);
  const std::vector<double> doubles(6);
  EXPECT_THAT([&] { conj(ConstView(input.data(), {2, 3}), output); },
              refuses("the input has the shape (2, 3), but the output has (6)"));
  EXPECT_THAT([&] { conj(doubles, output); },
              refuses("the input is float64, but a complex64 output needs complex64"));
  EXPECT_THAT([&] { conj(floats, doubles, output); },
              refuses("the imaginary part is float64, but a complex64 output needs float32"));
  EXPECT_THAT([&] { conj(View(floats.data(), {5}), floats, output); },
              refuses("the real part has the shape (5)"));
  EXPECT_THAT([&] { conj(floats, floats, floats); }, refuses("need a complex output"));
  EXPECT_THAT([&] { conj(input, View(nullptr, DType::complex64, {6})); },
              refuses("the output is a null pointer"));
}

TEST(Conj, RefusesEvidentOverlaps) {
  std::array<Complex, 8> values{};
  const auto at = [&](int first, const Dims& strides) {
    return View(&values.at(first), {2, 2}, strides);
  };
  EXPECT_THAT([&] { conj(at(4, {2, 1}), at(0, {1, 0})); },
              refuses("dimension 1 has a stride of 0"));
  EXPECT_THAT([&] { conj(at(4, {2, 1}), at(0, {1, 1})); },
              refuses("dimensions 0 and 1 reach the same element"));
  for (const View& input : {at(2, {1, 2}), at(0, {2, 1}), at(4, {2, 1}), at(5, {-2, -1})}) {
    EXPECT_THAT([&] { conj(input, at(2, {2, 1})); }, refuses("the input overlaps the output"));
  }
  EXPECT_NO_THROW(conj(at(4, {2, 1}), at(0, {2, 1})));
  EXPECT_NO_THROW(conj(at(0, {2, 1}), at(4, {2, 1})));
}

detail::ConjPlan plan_for(const Dims& shape, const Dims& from, const Dims& to) {
  Operand input(DType::complex64, shape, from);
  Operand output(DType::complex64, shape, to);
  return detail::plan_conj(input.view(), output.view(), Conjugate::yes);
}

TEST(ConjPlan, MergesDimensionsInWhateverOrderAndDirectionTheyLie) {
  for (const Dims& strides : {Dims{12, 4, 1}, Dims{1, 2, 6}, Dims{-3, 1, -6}}) {
    const detail::ConjPlan plan = plan_for({2, 3, 4}, strides, strides);
    EXPECT_THAT(plan.axes, ElementsAre(ConjAxis{24, {8, 8, 8}}));
    EXPECT_TRUE(plan.packed_rows());
  }
}

TEST(ConjPlan, PutsTheAxisOfTheInputSecond) {
  const detail::ConjPlan plan = plan_for({2, 3, 4}, {1, 0, 2}, {12, 4, 1});
  EXPECT_TRUE(plan.transposed);
  EXPECT_THAT(plan.axes, ElementsAre(ConjAxis{4, {16, 16, 8}}, ConjAxis{2, {8, 8, 96}},
                                     ConjAxis{3, {0, 0, 32}}));
}

}  // namespace
}  // namespace samebits
