#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <numeric>
#include <random>
#include <stdexcept>

#include "samebits/triton.hpp"
#include "stream_recordings.hpp"

namespace samebits {
namespace {

/// The recipe's tensor, from its offsets in a shuffled order.
template <typename Offset>
Bytes from_shuffled_offsets(const Recipe& recipe, Target target) {
  const std::size_t outputs = recipe.name().ends_with("4x") ? 4 : 1;
  const std::size_t size = size_of(recipe.dtype());
  const std::size_t count = (recipe.count() + outputs - 1) / outputs;
  const auto first = static_cast<Offset>(std::stoull(recipe.parameters().at("offset").text()));
  std::vector<Offset> offsets(count);
  std::iota(offsets.begin(), offsets.end(), first);
  std::ranges::shuffle(offsets, std::mt19937(static_cast<unsigned>(count)));

  std::vector<Bytes> planes(outputs, Bytes(count * size));
  std::vector<View> results;
  results.reserve(outputs);
  for (Bytes& plane : planes) {
    results.emplace_back(plane.data(), recipe.dtype(), Dims{std::ssize(offsets)});
  }
  triton::random(recipe, offsets, results, {.target = target});

  Bytes tensor(count * outputs * size);
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t j = 0; j < outputs; ++j) {
      const std::size_t element = static_cast<Offset>(offsets[i] - first) * outputs + j;
      std::memcpy(&tensor[element * size], &planes[j][i * size], size);
    }
  }
  tensor.resize(recipe.count() * size);
  return tensor;
}

TEST(TritonRandom, GivesTheRecordedValuesAtShuffledOffsets) {
  int checked = 0;
  for (const RecordedSlice& slice : stream_recordings(1, 5000)) {
    const Recipe recipe(slice.recipe, slice.parameters);
    if (!slice.recipe.starts_with("triton.") || slice.last - slice.first != recipe.count()) {
      continue;
    }
    const bool wide = recipe.parameters().at("offset-bits").text() == "64";
    for (const Target target : available_targets()) {
      const Bytes bytes = wide ? from_shuffled_offsets<std::uint64_t>(recipe, target)
                               : from_shuffled_offsets<std::uint32_t>(recipe, target);
      std::array<std::uint8_t, SHA256_DIGEST_LENGTH> digest{};
      SHA256(bytes.data(), bytes.size(), digest.data());
      EXPECT_EQ(hex_of(digest), slice.entry.at("sha256").get<std::string>())
          << slice.recipe << slice.entry.at("params").dump() << name_of(target);
    }
    ++checked;
  }
  EXPECT_GT(checked, 100);
}

TEST(TritonRandom, RefusesWhatDoesNotFitAndWritesNothing) {
  const std::vector<std::int32_t> narrow(3);
  const std::vector<std::int64_t> wide(3);
  std::vector<float> out(3, -1);
  const auto expect_refused = [&](const char* name, const ConstView& offsets, const char* why) {
    const Recipe recipe(name, {{"seed", 1}, {"count", 0}});
    EXPECT_THAT([&] { triton::random(recipe, offsets, {out}); },
                testing::ThrowsMessage<std::invalid_argument>(testing::HasSubstr(why)));
  };
  expect_refused("torch.uniform", narrow, "no function of Triton's");
  expect_refused("triton.rand", wide, "int32 or uint32, not int64");
  expect_refused("triton.rand4x", narrow, "4 in number");
  expect_refused("triton.randint", narrow, "to be uint32");
  expect_refused("triton.rand", std::span(narrow).first(2), "as long as");
  EXPECT_THAT(out, testing::Each(-1));
}

}  // namespace
}  // namespace samebits
