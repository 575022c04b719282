#include "samebits/cuda/flaggems.hpp"

#include <gtest/gtest.h>

#include <span>
#include <stdexcept>
#include <vector>

#include "device/gpu_test.hpp"
#include "reference/flaggems_recording.hpp"

namespace samebits::cuda {
namespace {

using FlagGemsOnGpu = GpuTest;

TEST_F(FlagGemsOnGpu, UniformGivesTheRecordedBits) {
  const std::vector<UniformRecording> recordings = uniform_recordings();
  ASSERT_FALSE(recordings.empty());
  for (const auto& [seed, philox_offset, offsets, expected] : recordings) {
    std::vector<std::uint32_t> bits(expected.size(), 0xDEADBEEF);
    const Buffer in(std::as_bytes(std::span(offsets)));
    const Buffer out(std::as_bytes(std::span(bits)));
    flaggems::uniform({reinterpret_cast<float*>(out.data()), bits.size()}, seed, philox_offset,
                      {reinterpret_cast<const std::uint32_t*>(in.data()), offsets.size()});
    out.download(std::as_writable_bytes(std::span(bits)));
    EXPECT_EQ(bits, expected) << "seed " << seed;
  }
}

TEST_F(FlagGemsOnGpu, UniformRefusesAnOutputOfTheWrongSize) {
  const Buffer out(sizeof(float));
  EXPECT_THROW(flaggems::uniform({reinterpret_cast<float*>(out.data()), 1}, 0, 0, {}),
               std::invalid_argument);
}

}  // namespace
}  // namespace samebits::cuda
