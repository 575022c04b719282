// However a tensor is cut up, laid out or computed, its values are those of the whole on the scalar
// form, which the recordings anchor.

#include "samebits/fill.hpp"

#include <gmock/gmock.h>

#include <Eigen/Core>
#include <algorithm>
#include <cstring>
#include <random>

namespace samebits {
namespace {

using Bytes = std::vector<std::byte>;

const Dims kShape{7, 33, 41};

std::vector<Recipe> recipes_of_every_layout() {
  const auto on_small_gpu = [](std::string_view name, Parameters parameters) {
    parameters.insert({{"seed", 3}, {"sm-count", 3}, {"threads-per-sm", 256}, {"shape", kShape}});
    return Recipe(name, parameters);
  };
  return {
      Recipe("triton.randn", {{"seed", 1}, {"offset", -100}, {"shape", kShape}}),
      Recipe("triton.randn4x",
             {{"seed", 1}, {"offset", 0xFFFFFF00}, {"offset-bits", 64}, {"shape", kShape}}),
      Recipe("triton.rand4x", {{"seed", 1}, {"offset", -1001}, {"shape", kShape}}),
      Recipe("triton.randint4x",
             {{"seed", 1}, {"offset", 0xFFFFFD05}, {"offset-bits", 64}, {"shape", kShape}}),
      Recipe("curand.bits", {{"seed", 4}, {"offset", 259003}, {"shape", kShape}}),
      on_small_gpu("torch.cauchy", {}),
      on_small_gpu("torch.exponential", {}),
      Recipe("triton.randint4x",
             {{"seed", 1}, {"offset-bits", 64}, {"triton", "3.1"}, {"shape", kShape}}),
      Recipe("flaggems.cauchy",
             {{"seed", 2}, {"block", 256}, {"dtype", "float16"}, {"shape", kShape}}),
      Recipe("flaggems.cauchy",
             {{"seed", 2}, {"block", 2}, {"dtype", "float64"}, {"shape", kShape}}),
      Recipe("curand.normal", {{"seed", 4}, {"offset", 262141}, {"shape", kShape}}),
      on_small_gpu("torch.normal", {{"dtype", "complex128"}}),
      on_small_gpu("torch.uniform", {{"dtype", "bfloat16"}, {"strides", Dims{1353, 1, 33}}}),
      on_small_gpu("torch.normal", {{"dtype", "complex64"}, {"strides", Dims{2, 1000, 20}}}),
      on_small_gpu("torch.randint", {{"dtype", "int8"}, {"high", 100}}),
      on_small_gpu("torch.dropout", {{"dtype", "float16"}, {"shape", Dims{8, 33, 41}}}),
  };
}

Bytes whole_of(const Recipe& recipe, Execution execution = {1, Target::scalar}) {
  Bytes bytes(recipe.count() * size_of(recipe.dtype()));
  fill(View(bytes.data(), recipe.dtype(), recipe.shape()), recipe, execution);
  return bytes;
}

class Fill : public testing::TestWithParam<Target> {
 protected:
  std::int64_t below(std::int64_t limit) { return static_cast<std::int64_t>(random_() % limit); }

 private:
  std::mt19937_64 random_{2024};
};

TEST_P(Fill, JoinedSlicesEqualTheWhole) {
  for (const Recipe& recipe : recipes_of_every_layout()) {
    const Bytes whole = whole_of(recipe);
    for (const std::int64_t longest : {9, 700, 5000}) {
      Bytes joined;
      for (std::int64_t first = 0; first < recipe.count();) {
        const std::int64_t count = std::min(below(longest), recipe.count() - first);
        Bytes slice(count * size_of(recipe.dtype()));
        fill_slice(View(slice.data(), recipe.dtype(), {count}), recipe, first, {1, GetParam()});
        joined.insert(joined.end(), slice.begin(), slice.end());
        first += count;
      }
      EXPECT_TRUE(joined == whole) << recipe.name() << ", slices shorter than " << longest;
    }
  }
}

TEST_P(Fill, AnyShardWithAnyStridesHoldsItsElementsAndNothingElse) {
  for (const Recipe& recipe : recipes_of_every_layout()) {
    const Bytes whole = whole_of(recipe);
    const auto size = static_cast<std::int64_t>(size_of(recipe.dtype()));
    const Dims packed = row_major_strides(recipe.shape());
    for (int trial = 0; trial < 30; ++trial) {
      Dims origin(3);
      Dims shape(3);
      Dims strides(3);
      std::int64_t reach = 1;
      std::int64_t corner = 0;
      const std::int64_t innermost = below(3);
      for (std::int64_t turn = 0; turn < 3; ++turn) {
        const std::int64_t dim = (innermost + 2 * turn) % 3;
        const bool full = below(3) == 0;
        origin[dim] = full ? 0 : below(recipe.shape()[dim]);
        shape[dim] = full ? recipe.shape()[dim] : 1 + below(recipe.shape()[dim] - origin[dim]);
        strides[dim] = reach + below(2);
        reach = strides[dim] * shape[dim];
        if (below(4) == 0) {
          corner += strides[dim] * (shape[dim] - 1);
          strides[dim] = -strides[dim];
        }
      }

      Bytes expected(reach * size);
      for (std::int64_t i = 0; i < element_count(shape); ++i) {
        const Dims index{i / (shape[1] * shape[2]), i / shape[2] % shape[1], i % shape[2]};
        std::int64_t from = 0;
        std::int64_t to = corner;
        for (std::size_t dim = 0; dim < 3; ++dim) {
          from += (origin[dim] + index[dim]) * packed[dim];
          to += index[dim] * strides[dim];
        }
        std::memcpy(&expected[to * size], &whole[from * size], size);
      }
      Bytes actual(reach * size);
      fill_shard(View(&actual[corner * size], recipe.dtype(), shape, strides), recipe, origin,
                 {1, GetParam()});
      ASSERT_TRUE(actual == expected) << recipe.name() << ", trial " << trial;
    }
  }
}

TEST_P(Fill, ThreadsChangeNoBit) {
  const Recipe recipe("torch.uniform", {{"seed", 5}, {"gpu", "t4"}, {"shape", Dims{900, 1001}}});
  const Bytes whole = whole_of(recipe);
  for (const unsigned threads : {0U, 2U, 5U}) {
    EXPECT_TRUE(whole_of(recipe, {threads, GetParam()}) == whole) << threads;
    // Short runs, which the threads share out among themselves.
    Bytes shard = whole;
    std::fill_n(shard.begin(), 1000 * sizeof(float), std::byte{0});
    fill_shard(View(shard.data(), DType::float32, {900, 1000}, {1001, 1}), recipe, {0, 0},
               {threads, GetParam()});
    EXPECT_TRUE(shard == whole) << threads;
  }
}

INSTANTIATE_TEST_SUITE_P(Targets, Fill, testing::ValuesIn(available_targets()),
                         [](const auto& target) { return std::string(name_of(target.param)); });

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

}  // namespace
}  // namespace samebits
