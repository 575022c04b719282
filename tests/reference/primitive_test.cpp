#include "samebits/primitive.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cfenv>
#include <numeric>
#include <set>

#include "primitive_vectors.hpp"

namespace samebits {
namespace {

using recordings::BitArray;
using recordings::BitPatterns;
using recordings::EdgeCase;
using recordings::views_of;
using testing::HasSubstr;

auto refuses_with(const std::string& reason) {
  return testing::ThrowsMessage<std::invalid_argument>(HasSubstr(reason));
}

bool has_row(std::string_view name, DType dtype) {
  return std::ranges::any_of(primitives(), [&](const Primitive& primitive) {
    return primitive.name == name && primitive.operand_dtype == dtype;
  });
}

std::vector<BitArray> evaluated(const Primitive& primitive, std::vector<BitArray>& operands,
                                Execution execution) {
  std::vector<BitArray> results(primitive.results, {primitive.result_dtype, operands[0].size()});
  evaluate(primitive.name, views_of(operands), views_of<View>(results), execution);
  return results;
}

void expect_results(const Primitive& primitive, std::vector<BitArray>& operands,
                    const std::vector<BitArray>& expected, Execution execution) {
  const std::vector<BitArray> results = evaluated(primitive, operands, execution);
  if (results == expected) {
    return;
  }
  testing::Message where;
  where << primitive.name << ' ' << name_of(primitive.operand_dtype) << std::hex;
  for (std::size_t i = 0; i < results[0].size(); ++i) {
    if (results[0][i] != expected[0][i]) {
      for (const BitArray& operand : operands) {
        where << ' ' << operand[i];
      }
      where << " gives " << results[0][i] << ", not " << expected[0][i];
      break;
    }
  }
  ADD_FAILURE() << where;
}

void expect_recorded_edges(Target target) {
  for (EdgeCase& edges : recordings::edge_cases()) {
    if (has_row(edges.primitive, edges.dtype)) {
      expect_results(primitive_named(edges.primitive, edges.dtype), edges.operands, edges.results,
                     {.target = target});
    }
  }
}

class PrimitiveOnTarget : public testing::TestWithParam<Target> {};

INSTANTIATE_TEST_SUITE_P(Each, PrimitiveOnTarget, testing::ValuesIn(available_targets()),
                         [](const auto& test) { return std::string(name_of(test.param)); });

TEST_P(PrimitiveOnTarget, GivesTritonsBitsOnEdgeOperands) { expect_recorded_edges(GetParam()); }

TEST_P(PrimitiveOnTarget, IgnoresAndKeepsTheCallersRoundingMode) {
  ASSERT_EQ(std::fesetround(FE_UPWARD), 0);
  expect_recorded_edges(GetParam());
  EXPECT_EQ(std::fegetround(), FE_UPWARD);
  std::fesetround(FE_TONEAREST);
}

// The vector form takes it on trust that four of the tables' sums stay in one binade.
TEST(Primitive, VectorFormsEqualTheScalarFormOnEveryArgumentOfThoseTables) {
  std::vector<std::uint32_t> one_to_four(1 << 24);
  std::iota(one_to_four.begin(), one_to_four.end(), 0x3F800000);
  const auto results = [&](const char* name, Target target) {
    std::vector<std::uint32_t> bits(one_to_four.size());
    const Dims shape{std::ssize(bits)};
    evaluate(name, {{one_to_four.data(), DType::float32, shape}},
             {{bits.data(), DType::float32, shape}}, {.target = target});
    return bits;
  };
  for (const char* name : {"sfu.rcp", "sfu.sqrt", "sfu.rsqrt", "sfu.ex2"}) {
    const auto expected = results(name, Target::scalar);
    for (const Target target : available_targets()) {
      EXPECT_TRUE(target == Target::scalar || results(name, target) == expected)
          << name << " on " << name_of(target);
    }
  }
}

TEST(Primitive, RowsAreThoseThatTritonAcceptsButFloat64sApproximateOnes) {
  std::size_t rows = 0;
  std::set<std::string> only_bounded;
  for (const EdgeCase& edges : recordings::edge_cases()) {
    if (has_row(edges.primitive, edges.dtype)) {
      ++rows;
    } else {
      only_bounded.insert(edges.primitive);
      EXPECT_THAT([&] { primitive_named(edges.primitive, edges.dtype); },
                  refuses_with("no bit-exact reference for float64"));
    }
  }
  EXPECT_EQ(rows, primitives().size());
  EXPECT_THAT(only_bounded,
              testing::ElementsAre("math.cos", "math.erf", "math.exp", "math.exp2", "math.log",
                                   "math.log2", "math.rsqrt", "math.sin"));
}

TEST(Primitive, RefusesTheTypesThatTritonRefuses) {
  const nlohmann::json refused = recordings::recorded("primitives.json")["refused"];
  ASSERT_FALSE(refused.empty());
  for (const nlohmann::json& entry : refused) {
    const std::string name = entry["primitive"];
    for (const std::string& dtype : entry["dtypes"].get<std::vector<std::string>>()) {
      if (!recordings::is_float8(dtype)) {
        EXPECT_THAT([&] { primitive_named(name, dtype_named(dtype)); },
                    refuses_with(std::string(name).append(" does not take ").append(dtype)));
      }
    }
  }
}

TEST(Primitive, ListsTheChoicesWhenItRefuses) {
  EXPECT_THAT([] { primitive_named("math.tan", DType::float32); },
              refuses_with("unknown primitive 'math.tan'; choose from umulhi, philox4x32, "));
  EXPECT_THAT([] { primitive_named("umulhi", DType::float32); },
              refuses_with("choose from int32, uint32, int64, uint64"));
}

TEST(Primitive, PhiloxTakesItsRounds) {
  // Random123's known answer for 7 rounds of a counter and key of zeros.
  const std::array<std::uint32_t, 1> zero{};
  std::vector<BitArray> block(4, {DType::uint32, 1});
  evaluate("philox4x32", std::vector<ConstView>(6, zero), views_of<View>(block), {}, 7);
  EXPECT_THAT((BitPatterns{block[0][0], block[1][0], block[2][0], block[3][0]}),
              testing::ElementsAre(0x5F6FB709, 0x0D893F64, 0x4F121F81, 0x4F730A48));
}

TEST(Primitive, WorksInPlaceAndOnNothing) {
  std::vector<float> x(35, 2.5F);
  evaluate("math.floor", {x}, {x});
  EXPECT_THAT(x, testing::Each(2.0F));
  std::vector<float> none;
  EXPECT_NO_THROW(evaluate("math.floor", {none}, {none}));
}

TEST(Primitive, RefusesArraysThatDoNotFit) {
  std::array<float, 4> x{};
  std::array<float, 4> y{};
  std::array<double, 4> wide{};
  const auto call = [](std::string_view name, const std::vector<ConstView>& operands,
                       const View& result, int rounds = kDefaultRounds) {
    return [=] { evaluate(name, operands, {result}, {}, rounds); };
  };
  const View pair(y.data(), {2});
  EXPECT_THAT(call("math.exp", {}, y), refuses_with("no operands"));
  EXPECT_THAT(call("math.fdiv", {x}, y), refuses_with("operands to be 2 in number"));
  EXPECT_THAT(call("math.fdiv", {x, wide}, y), refuses_with("operands to be float32"));
  EXPECT_THAT(call("math.exp", {x}, wide), refuses_with("results to be float32"));
  EXPECT_THAT(call("math.exp", {x}, pair), refuses_with("as long as"));
  EXPECT_THAT(call("math.exp", {View(x.data(), {2}, {2})}, pair), refuses_with("packed"));
  EXPECT_THAT(call("math.exp", {View(nullptr, DType::float32, {2})}, pair), refuses_with("null"));
  EXPECT_THAT(call("math.exp", {View(&y[1], {2})}, pair), refuses_with("overlap"));
  EXPECT_THAT(call("math.exp", {x}, y, -1), refuses_with("rounds from 0"));
}

}  // namespace
}  // namespace samebits
