// Nothing that a caller does to the floating-point unit changes a bit.

#include <gtest/gtest.h>

#include <bit>
#include <cfenv>
#include <set>
#include <tuple>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

#include "primitive_vectors.hpp"
#include "reference/random_recipes.hpp"
#include "reference/stream_recordings.hpp"
#include "samebits/samebits.hpp"

namespace samebits {
namespace {

#ifdef __x86_64__
constexpr std::array<unsigned, 4> kFlushModes{0, 0x8000, 0x0040, 0x8040};  // FTZ and DAZ.
unsigned read_modes() { return _mm_getcsr() & ~_MM_EXCEPT_MASK; }
void add_modes(unsigned modes) { _mm_setcsr(_mm_getcsr() | modes); }
#else
constexpr std::array<unsigned, 2> kFlushModes{0, 1U << 24};  // Arm's FZ.
unsigned read_modes() {
  std::uint64_t modes = 0;
  asm volatile("mrs %0, fpcr" : "=r"(modes));
  return static_cast<unsigned>(modes);
}
void add_modes(unsigned modes) {
  asm volatile("msr fpcr, %0" : : "r"(std::uint64_t{read_modes() | modes}));
}
#endif

/// Calls `check` in each mode, and expects it to leave the mode as it was.
template <typename Check>
void in_every_mode(const Check& check) {
  for (const int rounding : {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO}) {
    for (const unsigned flush : kFlushModes) {
      SCOPED_TRACE(testing::Message() << std::hex << "rounding " << rounding << " flush " << flush);
      std::fesetround(rounding);
      add_modes(flush);
      const unsigned modes = read_modes();
      check();
      EXPECT_EQ(read_modes(), modes);
      EXPECT_EQ(std::fegetround(), rounding);
      std::fesetenv(FE_DFL_ENV);
    }
  }
}

TEST(FloatMode, TheModesOfThisTestChangePlainArithmetic) {
  std::set<std::array<std::uint32_t, 4>> outcomes;
  in_every_mode([&] {
    const volatile float third = 1.0F / 3;
    const volatile float subnormal = 0x1p-140F;
    outcomes.insert(std::bit_cast<std::array<std::uint32_t, 4>>(std::array{
        third * 3.3F + 100, third * -3.3F - 100, subnormal * 0x1p40F, third * 0x1p-126F}));
  });
  EXPECT_GE(outcomes.size(), 3 * kFlushModes.size());
}

// The parameters are decimal text, and many of them and of the results are subnormal.
TEST(FloatMode, EveryRecipeMatchesItsRecordings) {
  std::vector<RecordedSlice> slices = stream_recordings(1, 10000);
  // No real system draws samebits.cauchy, but short of 2^32 it is FlagGems' at BLOCK 1.
  for (RecordedSlice slice : stream_recordings(1, 10000)) {
    if (slice.recipe == "flaggems.cauchy" && slice.parameters["block"].text() == "1") {
      slice.recipe = "samebits.cauchy";
      slice.parameters.erase("block");
      slices.push_back(slice);
    }
  }
  std::set<std::string> covered;
  in_every_mode([&] {
    for (const RecordedSlice& slice : slices) {
      const Recipe recipe = recipe_of(slice);
      for (const Target target : available_targets()) {
        expect_as_recorded(recipe, slice.entry, {.target = target});
      }
      covered.insert(slice.recipe);
    }
  });
  for (const RecipeInfo& info : recipes()) {
    // That one only picks another recipe.
    EXPECT_TRUE(covered.contains(std::string(info.name)) || info.name == "torch.attention")
        << info.name;
  }
}

TEST(FloatMode, ChangesNoBitOfAnyRecipe) {
  Random random(1);
  for (const RecipeInfo& info : recipes()) {
    for (const DType dtype : info.dtypes) {
      const Recipe recipe = draw_recipe(random, info, dtype, {100});
      const Bytes expected = bytes_of(recipe);
      in_every_mode([&] {
        EXPECT_EQ(bytes_of(detail::with_parameters(recipe, recipe.parameters())), expected)
            << info.name << " in " << name_of(dtype);
      });
    }
  }
}

TEST(FloatMode, WorkerThreadsDoNotInheritIt) {
  // A tensor that starts with a recording of subnormal results, and whose rest goes to workers.
  const Json recorded = recorded_cases("conformance/vectors/flaggems.json").at(5);
  Parameters parameters = recorded_parameters(recorded);
  expect_as_recorded(Recipe("flaggems.cauchy", parameters), recorded);
  ASSERT_EQ(parameters["sigma"].text(), "1e-40");
  parameters["count"] = 1 << 19;
  const Recipe recipe("flaggems.cauchy", parameters);
  const Bytes expected = bytes_of(recipe, 0, recipe.count(), {.threads = 1});
  in_every_mode([&] {
    for (const Target target : available_targets()) {
      EXPECT_TRUE(bytes_of(recipe, 0, recipe.count(), {4, target}) == expected) << name_of(target);
    }
  });
}

TEST(FloatMode, ParametersKeepTheirValues) {
  in_every_mode([] {
    const auto sigma_bits = [](const Value& sigma) {
      const Recipe recipe("flaggems.cauchy", {{"seed", 1}, {"count", 1}, {"sigma", sigma}});
      return std::bit_cast<std::uint64_t>(
          std::get<double>(recipe.parameters().at("sigma").variant()));
    };
    EXPECT_EQ(sigma_bits("0.1"), 0x3FB999999999999A);
    EXPECT_EQ(sigma_bits("0.3"), 0x3FD3333333333333);
    EXPECT_EQ(sigma_bits(0x1p-140F), std::bit_cast<std::uint64_t>(0x1p-140));
    EXPECT_EQ(sigma_bits((1LL << 53) + 1), std::bit_cast<std::uint64_t>(0x1p53));
    EXPECT_EQ(Value(5e-324).text(), "5e-324");
    EXPECT_THROW(sigma_bits("-1"), std::invalid_argument);
  });
}

TEST(FloatMode, EveryPrimitiveMatchesItsRecordings) {
  std::vector<recordings::EdgeCase> cases = recordings::edge_cases();
  in_every_mode([&] {
    for (const Primitive& primitive : primitives()) {
      const auto edges = std::ranges::find_if(cases, [&](const recordings::EdgeCase& each) {
        return each.primitive == primitive.name && each.dtype == primitive.operand_dtype;
      });
      ASSERT_NE(edges, cases.end()) << primitive.name;
      for (const Target target : available_targets()) {
        std::vector<recordings::BitArray> results(
            primitive.results, {primitive.result_dtype, edges->operands[0].size()});
        evaluate(primitive.name, views_of(edges->operands), recordings::views_of<View>(results),
                 {.target = target});
        EXPECT_TRUE(results == edges->results) << primitive.name << ' ' << name_of(target);
      }
    }
  });
}

TEST(FloatMode, ConversionsAndHelpersKeepTheirBits) {
  const auto uniform_bits = [] {
    return std::bit_cast<Block<std::uint32_t>>(flaggems::uniform(42, 0, 0));
  };
  const Block<std::uint32_t> uniforms = uniform_bits();
  in_every_mode([&] {
    EXPECT_EQ(to_float16(0x1.8p-24F).bits, 2);
    EXPECT_EQ(to_float16(0x1.002p0F).bits, 0x3C00);
    EXPECT_EQ(to_bfloat16(0x1.8p-133F).bits, 2);
    EXPECT_EQ(std::bit_cast<std::uint32_t>(to_float(Float16{1})), 0x33800000);
    EXPECT_EQ(std::bit_cast<std::uint32_t>(to_float(Float16{0})), 0);
    EXPECT_EQ(std::bit_cast<std::uint32_t>(to_float(BFloat16{1})), 0x00010000);
    EXPECT_EQ(uniform_bits(), uniforms);
  });
}

}  // namespace
}  // namespace samebits
