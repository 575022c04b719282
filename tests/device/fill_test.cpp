#include "samebits/cuda/fill.hpp"
#include "example_parameters.hpp"
#include "samebits/detail/plan.hpp"

#include <cuda_runtime.h>

#include <algorithm>
#include <cstring>
#include <vector>

#include "gpu_test.hpp"
#include "reference/stream_recordings.hpp"
#include "samebits/cuda/detail/inputs.hpp"
#include "samebits/detail/inputs.hpp"

namespace samebits::cuda {
namespace {

using GpuFill = GpuTest;

/// Fills every `stride`-th element of a buffer from element `margin` on, and returns those. The
/// rest of the buffer must stay as it was.
Bytes filled_on_gpu(const Recipe& recipe, std::int64_t first, std::int64_t count,
                    std::int64_t margin, std::int64_t stride) {
  constexpr std::uint8_t kPoison = 0xA5;
  const auto size = static_cast<std::int64_t>(size_of(recipe.dtype()));
  Bytes memory((margin + count * stride + 16) * size, kPoison);
  const Buffer buffer(std::as_bytes(std::span(memory)));
  cuda::fill_slice(View(buffer.data() + margin * size, recipe.dtype(), {count}, {stride}), recipe,
                   first);
  buffer.download(std::as_writable_bytes(std::span(memory)));
  Bytes elements(count * size);
  for (std::int64_t i = 0; i < count; ++i) {
    std::uint8_t* const element = &memory[(margin + i * stride) * size];
    std::memcpy(&elements[i * size], element, size);
    std::memset(element, kPoison, size);
  }
  EXPECT_TRUE(memory == Bytes(memory.size(), kPoison));
  return elements;
}

// A packed output takes the tuned kernel, and a strided one a plain kernel.
TEST_F(GpuFill, TunedAndPlainKernelsGiveTheRecordedBits) {
  const std::vector<RecordedSlice> slices = stream_recordings(1, 1 << 21);
  ASSERT_GT(slices.size(), 100);
  for (const RecordedSlice& slice : slices) {
    const Recipe recipe = recipe_of(slice);
    if (!can_fill(recipe) || !recipe_info(slice.recipe).inputs.empty()) {
      continue;  // The backend `cuda` takes those with inputs.
    }
    for (const int stride : {1, 2}) {
      EXPECT_EQ(sha256_of(filled_on_gpu(recipe, slice.first, slice.last - slice.first, 0, stride)),
                slice.entry.at("sha256").get<std::string>())
          << slice.recipe << " " << slice.entry.at("params") << ", stride " << stride;
    }
  }
}

TEST_F(GpuFill, EveryRecipeAndDtypeMatchesTheReferenceAtEveryAlignment) {
  for (const RecipeInfo& info : recipes()) {
    if (!info.inputs.empty()) {
      continue;
    }
    // cuRAND has 65536 lanes, and a shorter slice takes a plain kernel.
    const std::int64_t count = info.traits.system == System::curand ? 300001 : 9001;
    Parameters parameters{{"seed", -7}, {"offset", 0xFFFFFF00}, {"count", count + 11}};
    if (info.traits.launch == Launch::gpu) {
      parameters.insert({{"sm-count", 3}, {"threads-per-sm", 256}});
    }
    if (const Recipe recipe(info.name, with_examples(info, info.dtypes[0], parameters));
        !can_fill(recipe)) {
      const Buffer buffer(size_of(recipe.dtype()));
      EXPECT_THROW(cuda::fill_slice(View(buffer.data(), recipe.dtype(), {1}), recipe, 0, nullptr),
                   Error);
      EXPECT_TRUE(detail::has_whole_plan(recipe)) << info.name << " has lost its kernel";
      continue;
    }
    for (const DType dtype :
         std::span(info.dtypes)
             .first(info.traits.system == System::triton ? 1 : info.dtypes.size())) {
      const Recipe recipe(info.name, with_examples(info, dtype, parameters));
      for (const auto& [first, margin] :
           {std::pair{0, 0}, {0, 1}, {0, 2}, {3, 0}, {5, 1}, {8, 4}}) {
        EXPECT_TRUE(filled_on_gpu(recipe, first, count, margin, 1) ==
                    bytes_of(recipe, first, first + count))
            << info.name << " " << name_of(dtype) << " from " << first << " at " << margin;
      }
    }
  }
}

std::vector<float> some_probabilities() {
  std::vector<float> probabilities(10'007);
  samebits::fill(probabilities, "triton.rand4x", {{"seed", 1}});
  return probabilities;
}

Recipe bernoulli_of(const ConstView& probabilities, DType dtype) {
  const Recipe recipe("torch.bernoulli_tensor", {{"seed", -7},
                                                 {"offset", std::int64_t{1} << 40},
                                                 {"count", probabilities.count()},
                                                 {"dtype", dtype}});
  return detail::with_inputs(recipe, {{"p", probabilities}});
}

TEST_F(GpuFill, PackedProbabilitiesMatchTheReferenceFromAnyStartToAnyEnd) {
  const std::vector<float> probabilities = some_probabilities();
  for (const DType dtype : recipe_info("torch.bernoulli_tensor").dtypes) {
    const Recipe recipe = bernoulli_of(probabilities, dtype);
    const Recipe on_gpu = with_inputs_on_gpu(recipe);
    for (const auto& [first, count] :
         {std::pair(0, 10'007), {1, 1}, {2, 3}, {3, 4097}, {4, 2048}}) {
      Bytes expected(count * size_of(dtype));
      samebits::fill_slice(View(expected.data(), dtype, {count}), recipe, first);
      for (const int margin : {0, 1, 3}) {
        EXPECT_TRUE(filled_on_gpu(on_gpu, first, count, margin, 1) == expected)
            << name_of(dtype) << " from " << first << " after " << margin;
      }
    }
  }
}

TEST_F(GpuFill, ABadProbabilityIsRefusedBeforeAnythingIsWritten) {
  for (const std::size_t bad : {0, 5003, 10'006}) {
    std::vector<float> probabilities = some_probabilities();
    probabilities[bad] = 1.5F;
    const Recipe recipe = with_inputs_on_gpu(bernoulli_of(probabilities, DType::float32));
    const Bytes before(4 * probabilities.size(), 0xA5);
    const Buffer buffer(std::as_bytes(std::span(before)));
    EXPECT_THROW(cuda::fill(View(buffer.data(), DType::float32, recipe.shape()), recipe, nullptr),
                 std::invalid_argument);
    Bytes after(before.size());
    buffer.download(std::as_writable_bytes(std::span(after)));
    EXPECT_TRUE(after == before) << bad;
  }
}

TEST_F(GpuFill, AddressesMoreThan2To32ElementsInOneCall) {
  constexpr std::int64_t kCount = (std::int64_t{1} << 32) + 4096;
  for (const Recipe& recipe :
       {Recipe("torch.dropout",
               {{"seed", 1}, {"gpu", "a100"}, {"count", kCount}, {"torch", "2.11"}}),
        Recipe("torch.bernoulli",
               {{"seed", 1}, {"gpu", "a100"}, {"count", kCount}, {"dtype", "uint8"}})}) {
    const Buffer buffer(kCount);
    cuda::fill(View(buffer.data(), DType::uint8, {kCount}), recipe, nullptr);
    for (const std::int64_t first : {std::int64_t{0}, kCount / 2 - 4096, kCount - 8192}) {
      std::vector<std::uint8_t> expected(8192);
      std::vector<std::uint8_t> actual(8192);
      samebits::fill_slice(expected, recipe, first);
      buffer.download(std::as_writable_bytes(std::span(actual)), first);
      EXPECT_EQ(actual, expected) << recipe.name() << " from " << first;
    }
  }
}

TEST_F(GpuFill, WorksOnTheStreamThatItIsGiven) {
  const Recipe recipe("triton.randint", {{"seed", 0}, {"count", 1}});
  const Buffer buffer(4);
  cudaStream_t stream = nullptr;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t launchable = nullptr;
  // Work that went to any other stream would be missing from the graph.
  ASSERT_EQ(cudaStreamCreate(&stream), cudaSuccess);
  ASSERT_EQ(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), cudaSuccess);
  cuda::fill(View(buffer.data(), DType::uint32, {1}), recipe, stream);
  ASSERT_EQ(cudaStreamEndCapture(stream, &graph), cudaSuccess);
  ASSERT_EQ(cudaMemset(buffer.data(), 0, 4), cudaSuccess);
  ASSERT_EQ(cudaGraphInstantiate(&launchable, graph, 0), cudaSuccess);
  ASSERT_EQ(cudaGraphLaunch(launchable, stream), cudaSuccess);
  synchronize(stream);

  std::uint32_t word = 0;
  buffer.download(std::as_writable_bytes(std::span(&word, 1)));
  EXPECT_EQ(word, 0x6627e8d5);  // As Triton drew it.
  EXPECT_EQ(cudaGraphExecDestroy(launchable), cudaSuccess);
  EXPECT_EQ(cudaGraphDestroy(graph), cudaSuccess);
  EXPECT_EQ(cudaStreamDestroy(stream), cudaSuccess);
}

TEST_F(GpuFill, RefusesAMisalignedPointer) {
  const Buffer buffer(16);
  const Recipe recipe("triton.rand", {{"seed", 0}, {"count", 2}});
  EXPECT_THROW(cuda::fill(View(buffer.data() + 2, DType::float32, {2}), recipe, nullptr),
               std::invalid_argument);
}

}  // namespace
}  // namespace samebits::cuda
