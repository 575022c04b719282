#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "primitive_vectors.hpp"
#include "samebits/primitive.hpp"
#include "sweep/inputs.hpp"

namespace samebits::conformance {
namespace {

using detail::sweep::Float32Tuples, detail::sweep::power_tuple;

using recordings::BitArray;
using recordings::views_of;

std::uint64_t digest_of_chunk(const Primitive& primitive, std::uint64_t chunk) {
  const std::uint64_t size = sweep_size(primitive.operand_dtype, primitive.operands);
  const std::size_t batch = std::min<std::uint64_t>(size, 1 << 16);
  std::vector<BitArray> operands(primitive.operands, {primitive.operand_dtype, batch});
  BitArray results(primitive.result_dtype, batch);
  const std::uint64_t end = std::min(size, (chunk + 1) * kChunkSize);
  std::uint64_t digest = 0;
  for (std::uint64_t first = chunk * kChunkSize; first < end; first += batch) {
    sweep_operands(primitive.name, first, views_of<View>(operands));
    evaluate(primitive.name, views_of(operands), {results.view()});
    digest += digest_of(results.view(), first);
  }
  return digest;
}

void expect_recorded_chunk(std::string_view name, DType dtype, std::uint64_t chunk,
                           const char* file = "sweeps.json") {
  const std::vector<nlohmann::json> sweeps = recordings::recorded(file)["sweeps"];
  const auto sweep = std::ranges::find_if(sweeps, [&](const nlohmann::json& entry) {
    return entry["primitive"] == name && entry["dtype"] == name_of(dtype);
  });
  ASSERT_NE(sweep, sweeps.end()) << name;
  EXPECT_EQ(digest_of_chunk(primitive_named(name, dtype), chunk),
            recordings::from_hex((*sweep)["digests"]).at(chunk))
      << name << ' ' << name_of(dtype) << ", chunk " << chunk;
}

// Chunk 63 is [0.5, 2) and chunk 64 is [2, 8): they read every row of every table.
TEST(SweepInputs, EveryRowOfTheUnitsTablesGivesTheRecordedDigest) {
  for (const char* name : {"sfu.rcp", "sfu.sqrt", "sfu.rsqrt", "sfu.lg2", "sfu.ex2"}) {
    expect_recorded_chunk(name, DType::float32, 63);
  }
  expect_recorded_chunk("sfu.sin", DType::float32, 64);
}

TEST(SweepInputs, EachKindOfTupleGivesTheRecordedDigest) {
  expect_recorded_chunk("math.abs", DType::int8, 0);
  expect_recorded_chunk("math.fdiv", DType::float16, 60);
  expect_recorded_chunk("umulhi", DType::uint32, 3);
  expect_recorded_chunk("uniform.triton64", DType::uint64, 5);
  expect_recorded_chunk("math.div_rn", DType::float32, 5);
  expect_recorded_chunk("math.fma", DType::float32, 31);
  expect_recorded_chunk("math.fma", DType::bfloat16, 20);
  expect_recorded_chunk("cuda.pow", DType::float32, 63, "cuda-maths.json");
}

TEST(SweepInputs, MixIsSplitMix64s) {
  EXPECT_EQ(mix(kGoldenGamma), 0xE220A8397B1DCDAF);  // The first output from the seed 0.
}

TEST(SweepInputs, DigestSeesAFlippedBitAndASwapAndAddsUp) {
  std::vector<std::uint32_t> results{5, 6, 7, 8};
  const std::uint64_t digest = digest_of(results, 100);
  EXPECT_EQ(digest, digest_of(std::span(results).first(1), 100) +
                        digest_of(std::span(results).last(3), 101));
  EXPECT_NE(digest, digest_of(std::vector<std::uint32_t>{5, 6, 7, 8 | 1U << 31}, 100));
  EXPECT_NE(digest, digest_of(std::vector<std::uint32_t>{6, 5, 7, 8}, 100));
}

double value_of(std::uint64_t bits) {
  return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
}

TEST(SweepInputs, ShapedChunksReachWhatTheyAimAt) {
  int subnormal = 0;
  int near_overflow = 0;
  int cancelled = 0;
  for (std::uint64_t i = 0; i < 1000; ++i) {
    const Tuple at_limits = Float32Tuples::quotient(kChunkSize + i);
    const double quotient = std::abs(value_of(at_limits.a) / value_of(at_limits.b));
    subnormal += quotient >= 0x1p-149 && quotient < 0x1p-126 ? 1 : 0;
    near_overflow += quotient >= 0x1p126 && quotient < 0x1p130 ? 1 : 0;
    const Tuple x = Float32Tuples::multiply_add(31 * kChunkSize + i);
    const double product = value_of(x.a) * value_of(x.b);
    cancelled += std::abs(product + value_of(x.c)) < 0x1p-20 * std::abs(product) ? 1 : 0;
  }
  EXPECT_GT(subnormal, 250);
  EXPECT_GT(near_overflow, 30);
  EXPECT_GT(cancelled, 900);
}

TEST(SweepInputs, PowersAreOftenOrdinaryNumbersEvenOfNegativeBases) {
  for (const std::uint64_t base :
       {0x00400000U, 0x3F000000U, 0x3F7FF000U, 0x7E000000U, 0xBF000000U}) {
    int ordinary = 0;
    for (std::uint64_t index = base; index < base + 1000; ++index) {
      const Tuple x = power_tuple(index);
      ASSERT_EQ(x.a, index);
      const double size = std::abs(std::log2(std::abs(std::pow(value_of(x.a), value_of(x.b)))));
      ordinary += size > 0x1p-20 && size < 126 ? 1 : 0;
    }
    // A negative base needs an integer exponent, and a small one.
    EXPECT_GT(ordinary, base >> 31 == 0 ? 100 : 25) << std::hex << base;
  }
}

TEST(SweepInputs, RefusesWhatIsNoSweep) {
  const auto refuses = [](std::uint64_t first, std::vector<BitArray> operands, const char* reason) {
    EXPECT_THAT([&] { sweep_operands("math.abs", first, views_of<View>(operands)); },
                testing::ThrowsMessage<std::invalid_argument>(testing::HasSubstr(reason)));
  };
  refuses(0, {}, "at least one operand");
  refuses(0, {{DType::float64, 2}}, "no sweep has 1 operands of type float64");
  refuses(255, {{DType::int8, 2}}, "only 256 indices");
  refuses(0, {{DType::float32, 2}, {DType::float32, 3}}, "one length");
}

}  // namespace
}  // namespace samebits::conformance
