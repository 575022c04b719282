#include "samebits/curand.hpp"

#include <gmock/gmock.h>

#include <vector>

#include "samebits/samebits.h"
#include "samebits/samebits.hpp"

namespace samebits::curand {
namespace {

TEST(CurandState, GivesTheValuesThatArePrintedInPublic) {
  State state(Generator::xorwow, 0, 0, 0);
  EXPECT_EQ(state.uniform(), 0.74021935F);
  EXPECT_EQ(state.uniform(), 0.43845114F);
}

TEST(CurandState, SkipsAsItSteps) {
  for (const Generator generator : {Generator::xorwow, Generator::philox}) {
    State stepped(generator, 7, 3, 0);
    for (std::uint64_t words = 0; words < 3000; ++words) {
      EXPECT_EQ(State(generator, 7, 3, words).word(), stepped.word()) << words;
    }
  }
}

TEST(CurandState, HasASubsequenceOf2To67StepsUnderXorwow) {
  State state(Generator::xorwow, 7, 0, 0);
  for (int n = 0; n < 16; ++n) {
    state.skip(std::uint64_t{1} << 63);
  }
  EXPECT_EQ(state.word(), State(Generator::xorwow, 7, 1, 0).word());
}

TEST(CurandState, IsALaneOfTheRecipe) {
  std::vector<float> values(60);
  fill(values, "curand.device.normal",
       {{"seed", 5},
        {"offset", 9},
        {"generator", "xorwow"},
        {"lanes", 4},
        {"run", 3},
        {"subsequence", 10}});
  State state(Generator::xorwow, 5, 12, 9);
  for (int n = 0; n < 15; ++n) {
    EXPECT_EQ(state.normal(), values[n / 3 * 12 + 2 * 3 + n % 3]);
  }
}

TEST(CurandState, IsTheSameFromC) {
  State own(Generator::philox, 1, 2, 3);
  samebits_curand_state state;
  ASSERT_EQ(samebits_curand_init("philox", 1, 2, 3, &state, nullptr), SAMEBITS_OK);
  EXPECT_EQ(samebits_curand_normal(&state), own.normal());
  samebits_curand_skipahead(5, &state);
  own.skip(5);
  samebits_curand_skipahead_sequence(6, &state);
  own.skip_subsequences(6);
  EXPECT_EQ(samebits_curand(&state), own.word());
  EXPECT_EQ(samebits_curand_uniform(&state), own.uniform());
  EXPECT_EQ(samebits_curand_uniform_double(&state), own.uniform_double());
  EXPECT_EQ(samebits_curand_normal_double(&state), own.normal_double());
  EXPECT_EQ(samebits_curand_log_normal(&state, 1, 2), own.log_normal(1, 2));
  EXPECT_EQ(samebits_curand_log_normal_double(&state, 1, 2), own.log_normal_double(1, 2));
  std::uint32_t count = 0;
  ASSERT_EQ(samebits_curand_poisson(&state, 300, &count, nullptr), SAMEBITS_OK);
  EXPECT_EQ(count, own.poisson(300));

  samebits_error error;
  EXPECT_EQ(samebits_curand_poisson(&state, -1, &count, &error), SAMEBITS_INVALID_ARGUMENT);
  EXPECT_THAT(error.message, testing::HasSubstr("not negative"));
  EXPECT_EQ(samebits_curand_init("mrg32k3a", 1, 2, 3, &state, &error), SAMEBITS_INVALID_ARGUMENT);
  EXPECT_THAT(error.message, testing::HasSubstr("philox or xorwow"));
}

}  // namespace
}  // namespace samebits::curand
