#include "samebits/fill.hpp"

#include <gmock/gmock.h>

#include <Eigen/Core>
#include <array>
#include <set>
#include <span>

namespace samebits {
namespace {

TEST(FillInOneCall, GivesAnEigenMatrixTheTensorsElementsWhateverItsOrder) {
  // Triton's first words with seed 0, as a 2 x 3 tensor.
  Eigen::Matrix<std::uint32_t, 2, 3> expected;
  expected << 0x6627e8d5, 0xf8e4cca4, 0x04faa329, 0xc990ef29, 0xef3dc354, 0x734893fb;

  Eigen::Matrix<std::uint32_t, 2, 3> column_major;
  fill(column_major, "triton.randint", {{"seed", 0}});
  EXPECT_EQ(column_major, expected);

  std::array<std::uint32_t, 6> memory{};
  fill(Eigen::Map<Eigen::Matrix<std::uint32_t, 2, 3, Eigen::RowMajor>>(memory.data()),
       "triton.randint", {{"seed", 0}});
  EXPECT_EQ(memory[1], expected(0, 1));

  Eigen::Matrix<std::uint32_t, 4, 5> larger = Eigen::Matrix<std::uint32_t, 4, 5>::Zero();
  fill(larger.block(1, 1, 2, 3), "triton.randint", {{"seed", 0}});
  EXPECT_EQ(larger.block(1, 1, 2, 3), expected);
  EXPECT_EQ(larger.count(), 6);

  fill(std::span(memory).first(2), "triton.randint", {{"seed", 0}, {"offset", 4}});
  EXPECT_EQ(memory[0], expected(1, 1));
}

TEST(FillInOneCall, TakesDropoutsInputToBeFloat32) {
  std::vector<std::uint8_t> mask(1000);
  std::vector<std::uint8_t> expected(1000);
  fill(mask, "torch.dropout", {{"seed", 1}});
  fill(expected, Recipe("torch.dropout", {{"seed", 1}, {"count", 1000}, {"dtype", "float32"}}));
  EXPECT_EQ(mask, expected);
}

TEST(FillSlice, GivesARangeWhatItGivesAViewOfIt) {
  for (const Dims& strides : {Dims{7, 1}, Dims{1, 5}}) {
    const Recipe recipe("torch.normal", {{"seed", 1}, {"shape", Dims{5, 7}}, {"strides", strides}});
    std::array<float, 35> whole{};
    fill_shard(View(whole.data(), {5, 7}), recipe, {0, 0});

    std::vector<float> out(35);
    fill(out, recipe);
    EXPECT_THAT(out, testing::ElementsAreArray(whole));
    out.resize(16);
    fill_slice(std::span(out), recipe, 9);
    EXPECT_THAT(out, testing::ElementsAreArray(&whole[9], 16));
  }
}

TEST(FillShard, TakesOneChannelOfManyStages) {
  const std::int64_t pixels = 1'500'001;
  const Recipe recipe("triton.randint4x", {{"seed", 1}, {"shape", Dims{pixels, 3}}});
  std::vector<std::uint32_t> whole(3 * pixels);
  std::vector<std::uint32_t> channel(pixels);
  fill(whole, recipe);
  fill_shard(View(channel.data(), {pixels, 1}), recipe, {0, 2});
  for (std::int64_t i = 0; i < pixels; ++i) {
    if (channel[i] != whole[3 * i + 2]) {
      FAIL() << i;
    }
  }
}

TEST(FillSlice, ReachesTheEndOfATensorThatCouldNeverBeComputed) {
  // 32-bit offsets wrap, so element 2^57 of the tensor is element 0.
  const Recipe recipe("triton.randint", {{"seed", 0}, {"count", (std::int64_t{1} << 57) + 1}});
  std::array<std::uint32_t, 1> last{};
  fill_slice(last, recipe, recipe.count() - 1);
  EXPECT_EQ(last[0], 0x6627e8d5);
}

TEST(FillErrors, NameTheCauseAndWriteNothing) {
  const Recipe recipe("triton.rand", {{"seed", 0}, {"shape", Dims{2, 3}}});
  std::vector<float> out(6, -1);
  std::vector<double> doubles(6);
  const auto refuses = [](const char* words) {
    return testing::ThrowsMessage<std::invalid_argument>(testing::HasSubstr(words));
  };
  EXPECT_THAT([&] { fill(doubles, recipe); }, refuses("is float64 but triton.rand gives float32"));
  EXPECT_THAT([&] { fill(std::span(out).first(5), recipe); }, refuses("shape (5)"));
  EXPECT_THAT([&] { fill(View(out.data(), {3, 2}), recipe); }, refuses("shape (3,2)"));
  EXPECT_THAT([&] { fill(View(out.data(), {2, 3}, {0, 1}), recipe); }, refuses("stride of 0"));
  EXPECT_THAT([&] { fill(View(nullptr, DType::float32, {6}), recipe); }, refuses("null"));
  EXPECT_THAT([&] { fill_slice(out, recipe, 1); }, refuses("does not lie"));
  EXPECT_THAT([&] { fill_slice(out, recipe, -1); }, refuses("does not lie"));
  EXPECT_THAT([&] { fill_shard(View(out.data(), {1, 2}), recipe, {1, 2}); },
              refuses("does not lie"));
  EXPECT_THAT([&] { fill_shard(View(out.data(), {1, 2}), recipe, {0}); }, refuses("does not lie"));
  EXPECT_THAT([&] { View(out.data(), {2, -3}); }, refuses("negative"));
  EXPECT_THAT([&] { View(out.data(), {2, 3}, {1}); }, refuses("as many strides"));
  EXPECT_THAT(out, testing::Each(-1));
}

/// By visiting every element.
bool overlaps(const Dims& shape, const Dims& strides) {
  std::set<std::int64_t> places;
  for (std::int64_t i = 0; i < shape[0] * shape[1] * shape[2]; ++i) {
    places.insert(i / shape[2] / shape[1] * strides[0] + i / shape[2] % shape[1] * strides[1] +
                  i % shape[2] * strides[2]);
  }
  return std::ssize(places) < shape[0] * shape[1] * shape[2];
}

/// Why `fill` refuses the layout, or nothing.
std::string refusal_of(const Dims& shape, const Dims& strides) try {
  std::array<std::uint32_t, 128> memory{};
  fill(View(&memory[64], shape, strides), "triton.randint", {{"seed", 0}});
  return "";
} catch (const std::invalid_argument& error) {
  return error.what();
}

TEST(FillErrors, RefuseEveryOverlapOfTwoDimensionsAndNoSoundOutput) {
  for (const Dims& shape : {Dims{1, 2, 2}, Dims{3, 1, 4}, Dims{5, 3, 1}, Dims{2, 3, 2}}) {
    const bool is_matrix = std::ranges::count(shape, 1) > 0;
    for (std::int64_t code = 0; code < 1000; ++code) {
      const Dims strides{code / 100 - 3, code / 10 % 10 - 3, code % 10 - 3};
      if (const bool overlap = overlaps(shape, strides); is_matrix || !overlap) {
        ASSERT_EQ(refusal_of(shape, strides).starts_with("the output overlaps itself"), overlap)
            << testing::PrintToString(shape) << testing::PrintToString(strides);
      }
    }
  }
}

TEST(FillErrors, RefuseMoreElementsThanPlaces) {
  // No two of these dimensions overlap by themselves.
  EXPECT_THAT(refusal_of({2, 2, 2}, {2, 4, 6}), testing::HasSubstr("8 elements in 7 places"));
}

}  // namespace
}  // namespace samebits
