#include "samebits/flaggems.hpp"

#include <gmock/gmock.h>

#include <bit>
#include <cstdint>
#include <limits>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

#include "flaggems_recording.hpp"
#include "recordings.hpp"
#include "samebits/generator.hpp"

namespace samebits {
namespace {

TEST(FlagGems, CauchyGivesTheRecordedBitsAtEdgeParameters) {
  const Json cases = recorded_cases("conformance/vectors/flaggems.json");
  ASSERT_FALSE(cases.empty());
  for (const Json& recorded : cases) {
    expect_as_recorded(Recipe("flaggems.cauchy", recorded_parameters(recorded)), recorded);
  }
}

TEST(FlagGems, SamplersGiveTheRecordedBitsThroughAGenerator) {
  std::set<std::string> covered;
  for (const Json& call : recorded_cases("conformance/vectors/flaggems-samplers.json")) {
    Parameters parameters = recorded_parameters(call);
    Generator generator(0, "t4");
    generator.set_state({std::stoull(parameters.extract("seed").mapped().text()),
                         std::stoull(parameters.extract("offset").mapped().text())});
    const std::string recipe = call.at("recipe");
    expect_as_recorded(generator.next(recipe, parameters), call);
    EXPECT_EQ(std::to_string(generator.offset()), call.at("next_offset").get<std::string>());
    covered.insert(recipe);
  }
  EXPECT_THAT(covered,
              testing::ElementsAre("flaggems.dropout", "flaggems.rand", "flaggems.uniform"));
}

TEST(FlagGems, DropoutFillsBytesWhateverItsInput) {
  std::vector<std::uint8_t> mask(1000);
  fill(mask, "flaggems.dropout", {{"seed", 1}});
  EXPECT_EQ(mask, bytes_of(Recipe("flaggems.dropout",
                                  {{"seed", 1}, {"count", 1000}, {"dtype", "float16"}})));
}

TEST(FlagGems, UniformRefusesBoundsThatMakeNoInterval) {
  const auto expect_refused = [](double low, double high, const char* cause) {
    const Parameters parameters{{"seed", 1}, {"count", 1}, {"low", low}, {"high", high}};
    EXPECT_THAT([&] { return Recipe("flaggems.uniform", parameters); },
                testing::ThrowsMessage<std::invalid_argument>(testing::HasSubstr(cause)));
  };
  expect_refused(2, 1, "at least low");
  expect_refused(-3e38, 3e38, "no further from low");
  expect_refused(-1e39, 0, "low");
}

TEST(FlagGems, UniformGivesTheRecordedBits) {
  const std::vector<UniformRecording> recordings = uniform_recordings();
  ASSERT_FALSE(recordings.empty());
  for (const UniformRecording& recording : recordings) {
    std::vector<std::uint32_t> bits;
    for (const std::uint32_t offset : recording.offsets) {
      for (const float u : flaggems::uniform(recording.seed, recording.philox_offset, offset)) {
        bits.push_back(std::bit_cast<std::uint32_t>(u));
      }
    }
    ASSERT_FALSE(bits.empty());
    EXPECT_EQ(bits, recording.bits) << "seed " << recording.seed;
  }
}

TEST(FlagGems, PerThreadOffsetRoundsUp) {
  EXPECT_EQ(flaggems::per_thread_offset(0, 3, 4), 0);
  EXPECT_EQ(flaggems::per_thread_offset(1, 3, 4), 1);
  EXPECT_EQ(flaggems::per_thread_offset(384, 3, 4), 1);
  EXPECT_EQ(flaggems::per_thread_offset(385, 3, 4), 2);
  EXPECT_EQ(flaggems::per_thread_offset(769, 3, 4, 64), 2);
  constexpr std::int64_t kMost = std::numeric_limits<std::int64_t>::max();
  EXPECT_EQ(flaggems::per_thread_offset(kMost, kMost, 4), 1);
  EXPECT_EQ(flaggems::per_thread_offset(kMost, 1, 1), std::int64_t{1} << 58);
}

TEST(FlagGems, PerThreadOffsetRefusesNonsense) {
  EXPECT_THROW(flaggems::per_thread_offset(-1, 1, 1), std::invalid_argument);
  EXPECT_THROW(flaggems::per_thread_offset(1, 0, 1), std::invalid_argument);
  EXPECT_THROW(flaggems::per_thread_offset(1, 1, 0), std::invalid_argument);
  EXPECT_THROW(flaggems::per_thread_offset(1, 1, 1, 0), std::invalid_argument);
}

}  // namespace
}  // namespace samebits
