#include "samebits/dtype.hpp"

#include <gtest/gtest.h>

#include <Eigen/Core>
#include <bit>
#include <cmath>

namespace samebits {
namespace {

static_assert(dtype_of<std::int8_t> == DType::int8 && dtype_of<std::uint16_t> == DType::uint16);
static_assert(dtype_of<const int> == DType::int32 && dtype_of<unsigned long long> == DType::uint64);

template <typename Theirs, typename Ours>
void expect_rounding_as_eigen(Ours (*narrow)(float)) {
  // Every sign, exponent and kept fraction, with the dropped bits on and beside each tie.
  for (std::uint32_t upper = 0; upper < 1U << 20; ++upper) {
    for (const std::uint32_t lower : {0x000U, 0x001U, 0xFFFU}) {
      const auto x = std::bit_cast<float>(upper << 12 | lower);
      const auto expected = std::isnan(x) ? 0x7FFF : std::bit_cast<std::uint16_t>(Theirs(x));
      if (narrow(x).bits != expected) {
        FAIL() << std::hexfloat << x;
      }
    }
  }
}

TEST(Narrowing, Float16RoundsAsEigenDoes) { expect_rounding_as_eigen<Eigen::half>(to_float16); }

TEST(Narrowing, BFloat16RoundsAsEigenDoes) {
  expect_rounding_as_eigen<Eigen::bfloat16>(to_bfloat16);
}

TEST(Widening, EveryFloat16IsExact) {
  for (std::uint32_t pattern = 0; pattern < 1U << 16; ++pattern) {
    const auto bits = static_cast<std::uint16_t>(pattern);
    const auto expected = static_cast<float>(std::bit_cast<Eigen::half>(bits));
    const float actual = to_float(Float16{bits});
    ASSERT_TRUE(std::isnan(expected) ? std::isnan(actual) : actual == expected) << pattern;
    ASSERT_EQ(std::signbit(actual), pattern >= 0x8000);
  }
}

TEST(DTypeNames, ReadBack) {
  for (int value = 0; value <= static_cast<int>(DType::boolean); ++value) {
    EXPECT_EQ(dtype_named(name_of(static_cast<DType>(value))), static_cast<DType>(value));
  }
  EXPECT_THROW(dtype_named("float"), std::invalid_argument);
}

}  // namespace
}  // namespace samebits
