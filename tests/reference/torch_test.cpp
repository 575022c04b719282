#include <gmock/gmock.h>

#include <cmath>
#include <iterator>
#include <stdexcept>

#include "reference/recordings.hpp"
#include "samebits/gpu.hpp"

namespace samebits {
namespace {

using testing::HasSubstr;

/// Why the recipe is refused, with a seed added.
std::string refusal(std::string_view name, Parameters parameters) {
  parameters.try_emplace("seed", 1);
  try {
    const Recipe recipe(name, parameters);
  } catch (const std::invalid_argument& error) {
    return error.what();
  }
  return "accepted";
}

class OnEachTarget : public testing::TestWithParam<Target> {
 protected:
  static void expect_file_matches(const std::string& path) {
    const Json cases = recorded_cases(path);
    ASSERT_FALSE(cases.empty());
    for (const Json& recorded : cases) {
      const Recipe recipe(recorded.at("recipe").get<std::string>(), recorded_parameters(recorded));
      expect_as_recorded(recipe, recorded, {.target = GetParam()});
    }
  }
};

TEST_P(OnEachTarget, MatchesPyTorch) { expect_file_matches("conformance/vectors/torch.json"); }

TEST_P(OnEachTarget, MatchesCurand) { expect_file_matches("conformance/vectors/curand.json"); }

INSTANTIATE_TEST_SUITE_P(Torch, OnEachTarget, testing::ValuesIn(available_targets()),
                         [](const auto& each) { return std::string(name_of(each.param)); });

TEST(Torch, ReproducesALatentWithNoGpuNamed) {
  std::ifstream file(SAMEBITS_SOURCE_DIR "/tests/data/torch_randn_latent.npy", std::ios::binary);
  file.seekg(128);  // Past the header.
  const Bytes latent(std::istreambuf_iterator<char>(file), {});
  EXPECT_EQ(
      bytes_of(Recipe("torch.normal", {{"seed", 1234}, {"shape", "1,4,64,64"}, {"gpu", "h200"}})),
      latent);
}

TEST(Torch, RefusesWhatPyTorchRefuses) {
  const Json cases = recorded_cases("tests/data/torch_refusals.json");
  ASSERT_FALSE(cases.empty());
  for (const Json& refused : cases) {
    EXPECT_THAT(refusal(refused.at("recipe").get<std::string>(), recorded_parameters(refused)),
                HasSubstr(" must be "))
        << refused;
  }
}

TEST(Torch, RefusesWhatItCannotModel) {
  EXPECT_THAT(refusal("torch.normal", {{"count", 1}, {"mean", 1e39}}), HasSubstr("float32"));
  EXPECT_THAT(refusal("torch.randint", {{"count", 1}}), HasSubstr("high is required"));
  EXPECT_THAT(refusal("torch.dropout", {{"count", 2}, {"strides", "-1"}}), HasSubstr("strides"));
  EXPECT_THAT(refusal("torch.normal", {{"count", std::int64_t{1} << 58}, {"gpu", "t4"}}),
              HasSubstr("2^48 bytes"));
}

TEST(Torch, TakesAGpuByNameOrBySize) {
  const auto draw = [](Parameters gpu) {
    gpu.insert({{"seed", 5}, {"count", 50000}});
    return bytes_of(Recipe("torch.uniform", gpu));
  };
  EXPECT_EQ(draw({{"gpu", "t4"}}), draw({{"sm-count", 40}, {"threads-per-sm", 1024}}));
  EXPECT_NE(draw({{"gpu", "t4"}}), draw({{"gpu", "a100"}}));
  EXPECT_THAT(refusal("torch.uniform", {{"count", 1}, {"sm-count", 40}}), HasSubstr("give both"));
  EXPECT_THAT(refusal("torch.uniform", {{"count", 1}, {"gpu", "t5"}}), HasSubstr("unknown gpu"));
  EXPECT_THAT(refusal("torch.uniform",
                      {{"count", 1}, {"gpu", "t4"}, {"sm-count", 41}, {"threads-per-sm", 1024}}),
              HasSubstr("gpu must be"));
}

struct LargestWithNoGpu {
  std::string_view recipe;
  DType dtype;
  int count;
  /// To the next count that takes the same kernel.
  int step;
};

constexpr std::array kLargestWithNoGpu = std::to_array<LargestWithNoGpu>({
    {"torch.normal", DType::float32, 6144, 1},
    {"torch.normal", DType::float64, 6144, 1},
    {"torch.normal", DType::complex64, 3072, 1},
    {"torch.dropout", DType::float32, 6143, 2},
    {"torch.dropout", DType::float64, 12288, 2},
    {"torch.dropout", DType::float32, 24576, 4},
    {"torch.dropout", DType::float16, 49152, 8},
});

TEST(Torch, NeedsNoGpuWhereEveryGpuAgrees) {
  for (const auto& [name, dtype, count, step] : kLargestWithNoGpu) {
    Parameters parameters{{"seed", 3}, {"dtype", dtype}, {"count", count}, {"torch", "2.11"}};
    const Recipe anywhere(name, parameters);
    const Bytes expected = bytes_of(anywhere);
    for (const NamedGpu& gpu : gpus()) {
      parameters["gpu"] = gpu.name;
      const Recipe there(name, parameters);
      EXPECT_EQ(bytes_of(there), expected) << name << " on " << gpu.name;
      if (count <= 24576) {
        EXPECT_EQ(there.next_offset(), anywhere.next_offset()) << name << " on " << gpu.name;
      }
    }
  }
}

TEST(Torch, AsksForAGpuBeyondThat) {
  for (const auto& [name, dtype, count, step] : kLargestWithNoGpu) {
    Parameters parameters{
        {"seed", 3}, {"dtype", dtype}, {"count", count + step}, {"torch", "2.11"}};
    EXPECT_THAT(refusal(name, parameters),
                HasSubstr("--gpu, or give --sm-count and --threads-per-sm"));
    // One element of a mask may agree by chance, so look a little further.
    const auto on = [&, name = name, count = count, step = step](std::string_view gpu) {
      parameters["gpu"] = gpu;
      parameters["count"] = count + (name == "torch.dropout" ? 33 : 1) * step;
      return bytes_of(Recipe(name, parameters));
    };
    EXPECT_NE(on("orin-4sm"), on("h200")) << name;
  }
  EXPECT_EQ(refusal("torch.dropout", {{"count", 1 << 30}, {"p", 0}}), "accepted");
}

TEST(Torch, AsksForAGpuForANextOffsetThatDependsOnOne) {
  Parameters mask{{"seed", 3}, {"dtype", "float16"}, {"count", 24584}, {"torch", "2.11"}};
  const Recipe anywhere("torch.dropout", mask);
  EXPECT_THROW(anywhere.next_offset(), std::invalid_argument);
  mask["gpu"] = "orin-4sm";
  EXPECT_EQ(Recipe("torch.dropout", mask).next_offset(), 8);
  mask["gpu"] = "h200";
  EXPECT_EQ(Recipe("torch.dropout", mask).next_offset(), 4);
}

TEST(Torch, FillsInTheOrderOfMemory) {
  std::array<float, 6> flat{};
  std::array<float, 6> transposed{};
  fill(flat, "torch.uniform", {{"seed", 9}});
  fill(View(transposed.data(), {2, 3}), "torch.uniform", {{"seed", 9}, {"strides", "1,2"}});
  EXPECT_THAT(transposed,
              testing::ElementsAre(flat[0], flat[2], flat[4], flat[1], flat[3], flat[5]));
}

TEST(Torch, NamesTheLawOfItsValues) {
  const auto law = [](std::string_view name, Parameters parameters, const std::string& wanted) {
    parameters.insert({{"seed", 1}, {"count", 1}});
    const Distribution distribution = Recipe(name, parameters).distribution();
    return std::pair(distribution.name, std::stod(distribution.parameters.at(wanted).text()));
  };
  using testing::Pair;
  EXPECT_THAT(law("torch.dropout", {{"p", 0.25}}, "p"), Pair("bernoulli", 0.75));
  EXPECT_THAT(law("torch.log_normal", {}, "std"), Pair("log_normal", 2));
  EXPECT_THAT(law("torch.normal", {{"dtype", "complex128"}}, "std"),
              Pair("normal", testing::DoubleEq(std::sqrt(0.5))));
  EXPECT_THAT(law("torch.uniform", {{"dtype", "bfloat16"}, {"high", 257}}, "high"),
              Pair("uniform", 256));
}

}  // namespace
}  // namespace samebits
