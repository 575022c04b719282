#include <gmock/gmock.h>

#include <array>
#include <cstdint>

#include "device/gpu_test.hpp"

namespace samebits::cuda {
namespace {

using GpuDevice = GpuTest;

TEST_F(GpuDevice, IsDescribed) {
  const GpuProperties gpu = *query_gpu().gpu;
  EXPECT_FALSE(gpu.name.empty());
  EXPECT_GE(gpu.compute_capability, 50);
  EXPECT_GT(gpu.sm_count, 0);
  EXPECT_GE(gpu.threads_per_sm, 1024);
  EXPECT_THAT(gpu.driver_version, testing::MatchesRegex("[1-9][0-9]\\.[0-9]+"));
  EXPECT_THAT(gpu.runtime_version, testing::MatchesRegex("[1-9][0-9]\\.[0-9]+"));
}

TEST_F(GpuDevice, BufferCopiesBothWaysAtAnOffset) {
  std::array<std::uint8_t, 4> values{1, 2, 3, 4};
  const std::span bytes = std::as_writable_bytes(std::span(values));
  Buffer buffer(bytes);
  buffer.upload(bytes.first(2), 2);
  buffer.download(bytes.first(3), 1);
  EXPECT_THAT(values, testing::ElementsAre(2, 1, 2, 4));
}

TEST_F(GpuDevice, BufferRefusesCopiesThatDoNotFit) {
  std::array<std::byte, 4> bytes{};
  Buffer buffer(bytes.size());
  EXPECT_THROW(buffer.upload(bytes, 1), std::invalid_argument);
  EXPECT_THROW(buffer.download(bytes, SIZE_MAX), std::invalid_argument);
  EXPECT_THROW(Buffer(0).upload(bytes), std::invalid_argument);
}

}  // namespace
}  // namespace samebits::cuda
