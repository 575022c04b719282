#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

#include "recordings.hpp"
#include "samebits/detail/triton_release.hpp"

namespace samebits {
namespace {

using detail::triton_release;

constexpr const char* kRecordings = "conformance/vectors/triton-releases.json";

Recipe randn(Parameters parameters) {
  parameters.insert({{"seed", 1}, {"count", 8}});
  return {"triton.randn", parameters};
}

void expect_refused(const Parameters& parameters, const std::string& message) {
  EXPECT_THAT([&] { randn(parameters); },
              testing::ThrowsMessage<std::invalid_argument>(testing::HasSubstr(message)));
}

TEST(TritonReleases, GiveWhatTheirOwnCompilersGave) {
  std::set<std::string_view> rows;
  for (const Json& recorded : recorded_cases(kRecordings)) {
    const Recipe recipe(recorded.at("recipe").get<std::string>(), recorded_parameters(recorded));
    expect_as_recorded(recipe, recorded);
    rows.insert(triton_release(recipe.parameters().at("triton").text()).first);
  }
  EXPECT_EQ(rows.size(), detail::triton_releases().size());
}

// Else the table could have a row too many, or the recordings could miss what sets one apart.
TEST(TritonReleases, AreEachToldFromThePreviousRowByARecording) {
  const auto releases = detail::triton_releases();
  std::set<std::string_view> told_apart;
  for (const Json& recorded : recorded_cases(kRecordings)) {
    const auto name = recorded.at("recipe").get<std::string>();
    Parameters parameters = recorded_parameters(recorded);
    const detail::TritonRelease* row = &triton_release(parameters.at("triton").text());
    if (row == releases.data()) {
      continue;
    }
    const Bytes bytes = bytes_of(Recipe(name, parameters));
    parameters["triton"] = (row - 1)->first;
    try {
      if (bytes_of(Recipe(name, parameters)) != bytes) {
        told_apart.insert(row->first);
      }
    } catch (const std::invalid_argument&) {
      told_apart.insert(row->first);
    }
  }
  EXPECT_EQ(told_apart.size(), releases.size() - 1);
}

TEST(TritonReleases, TakeAnyRealVersionNumber) {
  for (const auto& [version, row] : {std::pair{"1.1", "1.1"},
                                     {"1.1.0", "1.1"},
                                     {"1.1-dev", "1.1-dev"},
                                     {"1.1.1", "1.1.1"},
                                     {"1.1.2", "1.1.1"},
                                     {"2.0.0.post1", "2.0"},
                                     {"2.1.0", "2.0"},
                                     {"2.2", "2.2"},
                                     {"3.1.0.post17", "2.2"},
                                     {"3.3.1", "2.2"},
                                     {"v3.4.0", "3.4"},
                                     {"3.6.0+git1a2b3c", "3.4"},
                                     {"3.9.1rc1", "3.4"},
                                     {"latest", "3.4"}}) {
    EXPECT_EQ(triton_release(version).first, row) << version;
  }
}

TEST(TritonReleases, RefuseAVersionWithoutRandomNumbersAndWhatIsNoVersion) {
  for (const char* version : {"1.0.0", "0.4.2", "3", "3.x", "newest", "-3.6"}) {
    expect_refused({{"triton", version}}, "a version from 1.1 to 3.9");
  }
}

TEST(TritonReleases, RefuseWideOffsetsBefore2_2) {
  expect_refused({{"triton", "1.1.1"}, {"offset-bits", 64}}, "32 for Triton 1.1.1");
  expect_refused({{"triton", "2.1.0"}, {"offset-bits", 64}}, "32 for Triton 2.1.0");
}

TEST(TritonReleases, RefuseAChoiceOfRoundsBefore2_0) {
  for (const std::string version : {"1.1", "1.1-dev", "1.1.1"}) {
    expect_refused({{"triton", version}, {"rounds", 7}}, "10 for Triton " + version);
  }
}

TEST(TritonReleases, RefuseAWideSeedIn1_1_0) {
  for (const char* seed : {"0x100000000", "-2147483649", "0xFFFFFFFFFFFFFFFF"}) {
    expect_refused({{"triton", "1.1.0"}, {"seed", seed}}, "fits 32 bits for Triton 1.1.0");
  }
  EXPECT_EQ(bytes_of(randn({{"triton", "1.1.0"}, {"seed", -1}})),
            bytes_of(randn({{"triton", "1.1.0"}, {"seed", 0xFFFFFFFF}})));
}

TEST(TritonRecipes, RefuseAnOffsetThatItsTypeCannotHold) {
  expect_refused({{"offset", "0x100000000"}}, "unless offset-bits is 64");
  expect_refused({{"offset", "-2147483649"}}, "unless offset-bits is 64");
  expect_refused({{"offset-bits", 48}}, "32 or 64");
}

}  // namespace
}  // namespace samebits
