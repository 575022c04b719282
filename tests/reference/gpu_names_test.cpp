#include <gmock/gmock.h>

#include <stdexcept>

#include "samebits/gpu.hpp"

namespace samebits {
namespace {

auto fails_with(const char* text) {
  return testing::ThrowsMessage<std::invalid_argument>(testing::HasSubstr(text));
}

TEST(GpuNames, EveryRowIsFoundAndHasASource) {
  for (const NamedGpu& row : gpus()) {
    EXPECT_EQ(gpu_named(row.name), row.gpu) << row.name;
    EXPECT_FALSE(row.source.empty()) << row.name;
  }
}

TEST(GpuNames, ForgivesSpelling) {
  for (const char* name : {"rtx4090", "4090", "RTX 4090", "rtx-4090", "NVIDIA GeForce RTX 4090"}) {
    EXPECT_EQ(gpu_named(name), (Gpu{128, 1536})) << name;
  }
  EXPECT_EQ(gpu_named("Tesla T4"), (Gpu{40, 1024}));
  EXPECT_EQ(gpu_named("NVIDIA H100 80GB HBM3"), (Gpu{132, 2048}));
  EXPECT_EQ(gpu_named("NVIDIA H100 PCIe"), (Gpu{114, 2048}));
  EXPECT_EQ(gpu_named("NVIDIA A100-SXM4-80GB"), (Gpu{108, 2048}));
  EXPECT_EQ(gpu_named("a100-80gb"), (Gpu{108, 2048}));
  EXPECT_EQ(gpu_named("4070 Ti Super"), (Gpu{66, 1536}));
}

TEST(GpuNames, DoesNotGuess) {
  EXPECT_THAT([] { gpu_named("H100"); },
              fails_with("several sizes; choose from h100-sxm, h100-pcie"));
  EXPECT_THAT([] { gpu_named("RTX 3080"); }, fails_with("rtx3080-10gb, rtx3080-12gb"));
  EXPECT_THAT([] { gpu_named("3080"); }, fails_with("rtx3080-10gb, rtx3080-12gb"));
  EXPECT_THAT([] { gpu_named("RTX 4090 Laptop GPU"); }, fails_with("give sm-count"));
  EXPECT_THAT([] { gpu_named(""); }, fails_with("unknown gpu ''"));
}

}  // namespace
}  // namespace samebits
