#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstring>
#include <memory>

#include "reference/recordings.hpp"
#include "samebits/samebits.h"

namespace samebits {
namespace {

using Handle = std::unique_ptr<samebits_recipe, decltype(&samebits_recipe_destroy)>;
using CParameters = std::vector<samebits_parameter>;
using Numbers = std::array<std::int64_t, 2>;

class CApi : public testing::Test {
 public:
  Handle create(const char* name, const CParameters& parameters) {
    samebits_recipe* recipe = nullptr;
    expect_ok(samebits_recipe_create(name, parameters.data(), parameters.size(), &recipe, &error));
    return {recipe, samebits_recipe_destroy};
  }

  Handle matrix() {
    return create("torch.normal", {{"seed", "1234"}, {"shape", "256,64"}, {"gpu", "h200"}});
  }

  void expect_ok(samebits_status status) const { EXPECT_EQ(status, SAMEBITS_OK) << error.message; }

  void expect_refusal(samebits_status status, const std::string& reason) {
    EXPECT_EQ(status, SAMEBITS_INVALID_ARGUMENT) << reason;
    EXPECT_THAT(error.message, testing::HasSubstr(reason));
    error = {};
  }

  samebits_error error{};
};

/// What matrix() holds, from PyTorch.
std::vector<std::uint32_t> recorded_matrix() {
  std::vector<std::uint32_t> bits(std::size_t{256} * 64);
  const std::streamsize size = std::ssize(bits) * 4;
  std::ifstream file(SAMEBITS_SOURCE_DIR "/tests/data/torch_randn_latent.npy", std::ios::binary);
  file.seekg(-size, std::ios::end).read(reinterpret_cast<char*>(bits.data()), size);
  return bits;
}

// Probabilities of 0 and 1 make the recipe copy its input, whatever it draws.
TEST_F(CApi, ReadsInputs) {
  const Handle recipe = create("torch.bernoulli_tensor", {{"seed", "1"}, {"shape", "2,3"}});
  const std::array<double, 6> p{1, 0, 0, 1, 1, 1};
  const Numbers shape{2, 3};
  const Numbers column_major{1, 2};
  const samebits_input input{"p", "float64", p.data(), sizeof p, 2, shape.data(), nullptr};
  std::array<float, 4> out{};
  const auto slice = [&](const std::vector<samebits_input>& inputs) {
    return samebits_fill_slice_with_inputs(recipe.get(), inputs.data(), inputs.size(), 1, 4,
                                           out.data(), sizeof out, 0, &error);
  };
  const auto changed = [&](auto field, auto value) {
    samebits_input other = input;
    other.*field = value;
    return other;
  };
  expect_ok(slice({input}));
  EXPECT_THAT(out, testing::ElementsAre(0, 0, 1, 1));

  const Numbers origin{0, 1};
  const Numbers box{2, 2};
  const samebits_shard shard{2, origin.data(), box.data(), nullptr};
  const samebits_input strided = changed(&samebits_input::strides, column_major.data());
  expect_ok(samebits_fill_shard_with_inputs(recipe.get(), &strided, 1, &shard, out.data(),
                                            sizeof out, 0, &error));
  EXPECT_THAT(out, testing::ElementsAre(0, 1, 1, 1));

  expect_refusal(slice({}), "needs the input p");
  expect_refusal(slice({input, input}), "p is given twice");
  expect_refusal(slice({changed(&samebits_input::name, "q")}), "has no input 'q'");
  expect_refusal(slice({changed(&samebits_input::dtype, "int64")}), "not int64");
  expect_refusal(slice({changed(&samebits_input::dtype, nullptr)}), "p's dtype must not be null");
  expect_refusal(slice({changed(&samebits_input::data, nullptr)}), "p's data must not be null");
  expect_refusal(slice({changed(&samebits_input::data_bytes, sizeof p - 1)}), "p's data_bytes");
  expect_refusal(slice({changed(&samebits_input::shape, box.data())}), "does not broadcast");
  EXPECT_THAT(out, testing::ElementsAre(0, 1, 1, 1));
}

TEST_F(CApi, AsksForAGpuWhereTwoDisagree) {
  const CParameters large{{"seed", "1"}, {"count", "6145"}};
  samebits_recipe* refused = nullptr;
  expect_refusal(
      samebits_recipe_create("torch.normal", large.data(), large.size(), &refused, &error),
      "depends on the GPU");
  const Handle mask =
      create("torch.dropout",
             {{"seed", "1"}, {"count", "32768"}, {"dtype", "float16"}, {"torch", "2.11"}});
  samebits_description tensor{};
  expect_refusal(samebits_recipe_describe(mask.get(), &tensor, &error), "depends on the GPU");
}

TEST_F(CApi, DescribesARecipe) {
  const Handle recipe = matrix();
  samebits_description tensor{};
  expect_ok(samebits_recipe_describe(recipe.get(), &tensor, &error));
  EXPECT_STREQ(tensor.dtype, "float32");
  EXPECT_EQ(tensor.element_bytes, 4);
  EXPECT_EQ(tensor.count, 16384);
  EXPECT_EQ(Dims(tensor.shape, tensor.shape + tensor.rank), (Dims{256, 64}));
  EXPECT_THAT(tensor.next_offset, testing::Pointee(4));

  const Handle stateless = create("triton.rand", {{"seed", "1"}, {"count", "1"}});
  expect_ok(samebits_recipe_describe(stateless.get(), &tensor, &error));
  EXPECT_EQ(tensor.next_offset, nullptr);
}

TEST_F(CApi, FillsASliceAndShardsAsRecorded) {
  const Handle recipe = matrix();
  const auto all = recorded_matrix();
  const auto at = [&](int row, int column) { return all.at(row * 64 + column); };
  std::array<std::uint32_t, 5> out{};
  expect_ok(samebits_fill_slice(recipe.get(), 63, 2, out.data(), 8, 0, &error));
  EXPECT_THAT(out, testing::ElementsAre(at(0, 63), at(1, 0), 0, 0, 0));

  const Numbers origin{100, 7};
  const Numbers shape{2, 2};
  samebits_shard shard{2, origin.data(), shape.data(), nullptr};
  expect_ok(samebits_fill_shard(recipe.get(), &shard, out.data(), 16, 1, &error));
  EXPECT_THAT(out, testing::ElementsAre(at(100, 7), at(100, 8), at(101, 7), at(101, 8), 0));

  const Numbers strides{1, 3};
  shard.strides = strides.data();
  out = {};
  expect_refusal(samebits_fill_shard(recipe.get(), &shard, out.data(), 19, 1, &error),
                 "enough for float32 of shape (2,2) and strides (1,3), not '19'");
  EXPECT_THAT(out, testing::Each(0));
  expect_ok(samebits_fill_shard(recipe.get(), &shard, out.data(), 20, 1, &error));
  EXPECT_THAT(out, testing::ElementsAre(at(100, 7), at(101, 7), 0, at(100, 8), at(101, 8)));
}

TEST_F(CApi, TheGeneratorReplaysARecordedProgram) {
  samebits_generator generator{static_cast<std::uint64_t>(-20240229), 0, "h200"};
  std::array<std::uint8_t, SAMEBITS_RNG_STATE_BYTES> state{};
  for (const Json& call : recorded_cases("tests/data/torch_program.json")) {
    std::map<std::string, std::string> texts;
    CParameters parameters;
    for (const auto& [name, value] : recorded_parameters(call)) {
      if (name != "sm-count" && name != "threads-per-sm") {
        const auto& [held_name, text] = *texts.emplace(name, value.text()).first;
        parameters.push_back({held_name.c_str(), text.c_str()});
      }
    }
    samebits_recipe* recipe = nullptr;
    expect_ok(samebits_generator_next(&generator, call["recipe"].get<std::string>().c_str(),
                                      parameters.data(), parameters.size(), &recipe, &error));
    samebits_recipe_destroy(recipe);
    expect_ok(samebits_generator_get_rng_state(&generator, state.data(), state.size(), &error));
    EXPECT_EQ(hex_of(state), call["state_after"].get<std::string>());
  }
  samebits_generator restored{};
  expect_ok(samebits_generator_set_rng_state(&restored, state.data(), state.size(), &error));
  EXPECT_EQ(restored.seed, generator.seed);
  EXPECT_EQ(restored.offset, 68);
}

TEST_F(CApi, PhiloxGivesTheWordsOfTheCxxStandard) {
  std::array<std::uint32_t, 4> narrow{2499};
  std::array<std::uint64_t, 4> wide{2499};
  const std::array<std::uint32_t, 2> narrow_key{20111115};
  const std::array<std::uint64_t, 2> wide_key{20111115};
  expect_ok(samebits_philox4x32(narrow.data(), narrow_key.data(), 10, narrow.data(), &error));
  expect_ok(samebits_philox4x64(wide.data(), wide_key.data(), 10, wide.data(), &error));
  EXPECT_EQ(narrow[3], 1955073260);
  EXPECT_EQ(wide[3], 3409172418970261260);

  expect_refusal(samebits_philox4x64(wide.data(), wide.data(), -1, wide.data(), &error), "rounds");
  expect_refusal(samebits_philox4x64(nullptr, wide.data(), 10, wide.data(), &error), "counter");
  expect_refusal(samebits_philox4x64(wide.data(), nullptr, 10, wide.data(), &error), "key");
  expect_refusal(samebits_philox4x64(wide.data(), wide.data(), 10, nullptr, &error), "out");
}

TEST_F(CApi, RefusesBadRecipes) {
  samebits_recipe* recipe = nullptr;
  const auto attempt = [&](const char* name, const CParameters& parameters) {
    return samebits_recipe_create(name, parameters.data(), parameters.size(), &recipe, &error);
  };
  expect_refusal(attempt(nullptr, {}), "name must not be null");
  expect_refusal(attempt("torch.randn", {}), "unknown recipe 'torch.randn'; try torch.normal");
  expect_refusal(attempt("cupy.random.randn", {}), "try curand.normal");
  expect_refusal(attempt("curandGenerateUniform", {}), "default generator is xorwow");
  expect_refusal(attempt("triton.rand", {{"seed", "x"}}), "seed must be an integer");
  expect_refusal(attempt("triton.rand", {{"seed", nullptr}}), "seed must not be null");
  expect_refusal(attempt("triton.rand", {{nullptr, "1"}}), "name must not be null");
  expect_refusal(attempt("triton.rand", {{"seed", "1"}, {"seed", "2"}}), "seed is given twice");
  expect_refusal(samebits_recipe_create("triton.rand", nullptr, 1, &recipe, &error), "parameters");
  expect_refusal(samebits_recipe_create("triton.rand", nullptr, 0, nullptr, &error), "recipe must");
  EXPECT_EQ(samebits_recipe_create("", nullptr, 0, &recipe, nullptr), SAMEBITS_INVALID_ARGUMENT);
  EXPECT_EQ(recipe, nullptr);

  attempt(std::string(5000, 'x').c_str(), {});
  EXPECT_EQ(std::strlen(error.message), sizeof error.message - 1);

  samebits_description tensor{};
  expect_refusal(samebits_recipe_describe(nullptr, &tensor, &error), "recipe must");
  expect_refusal(samebits_recipe_describe(matrix().get(), nullptr, &error), "description must");
}

TEST_F(CApi, RefusesBadFills) {
  const Handle recipe = matrix();
  float out = 0;
  expect_refusal(samebits_fill_slice(nullptr, 0, 1, &out, 4, 0, &error), "recipe must");
  expect_refusal(samebits_fill_slice(recipe.get(), 0, 1, nullptr, 4, 0, &error), "out must");
  expect_refusal(samebits_fill_slice(recipe.get(), 0, 1, &out, 3, 0, &error), "out_bytes");
  expect_refusal(samebits_fill_slice(recipe.get(), 0, -1, &out, 4, 0, &error), "count");
  expect_refusal(samebits_fill_slice(recipe.get(), 16384, 1, &out, 4, 0, &error), "16384");
  expect_ok(samebits_fill_slice(recipe.get(), 0, 0, nullptr, 0, 0, &error));

  const auto attempt = [&](samebits_shard shard) {
    return samebits_fill_shard(recipe.get(), &shard, &out, 4, 0, &error);
  };
  const Numbers ones{1, 1};
  const Numbers threes{3, 3};
  const Numbers backwards{1, -1};
  const Numbers huge{INT64_MAX, 1};
  expect_refusal(samebits_fill_shard(recipe.get(), nullptr, &out, 4, 0, &error), "shard must");
  expect_refusal(attempt({2, nullptr, ones.data(), nullptr}), "origin must");
  expect_refusal(attempt({2, ones.data(), nullptr, nullptr}), "shape must");
  expect_refusal(attempt({65, ones.data(), ones.data(), nullptr}), "rank must be at most 64");
  expect_refusal(attempt({2, ones.data(), ones.data(), backwards.data()}), "strides must");
  expect_refusal(attempt({2, ones.data(), threes.data(), huge.data()}), "out_bytes");
  EXPECT_EQ(out, 0);
}

TEST_F(CApi, RefusesBadGenerators) {
  samebits_recipe* recipe = nullptr;
  const auto attempt = [&](samebits_generator generator) {
    return samebits_generator_next(&generator, "torch.normal", nullptr, 0, &recipe, &error);
  };
  expect_refusal(attempt({1, 2, nullptr}), "offset must be a multiple of 4");
  expect_refusal(attempt({1, 0, "voodoo"}), "voodoo");

  samebits_generator generator{1, 8, nullptr};
  std::array<std::uint8_t, SAMEBITS_RNG_STATE_BYTES> state{};
  expect_refusal(samebits_generator_get_rng_state(nullptr, state.data(), 16, &error),
                 "generator must");
  expect_refusal(samebits_generator_get_rng_state(&generator, state.data(), 15, &error),
                 "out_bytes");
  expect_refusal(samebits_generator_set_rng_state(&generator, nullptr, 16, &error), "state must");
  expect_refusal(samebits_generator_set_rng_state(&generator, state.data(), 15, &error),
                 "16 bytes");
  EXPECT_EQ(generator.offset, 8);
}

TEST(RecipeNames, AnUpstreamCallPointsToItsRecipe) {
  for (const auto& [call, advice] : {std::pair{"torch.Tensor.uniform_", "try torch.uniform,"},
                                     {"torch.randint_like", "try torch.randint,"},
                                     {"torch._standard_gamma", "try torch.gamma,"},
                                     {"tl.randn", "try triton.randn,"},
                                     {"flag_gems.randn", "try flaggems.randn,"},
                                     {"curandGenerateNormal", "try curand.normal,"},
                                     {"curand_poisson", "try curand.device.poisson,"},
                                     {"torch.magic", "choose from torch."}}) {
    samebits_recipe* recipe = nullptr;
    samebits_error error;
    EXPECT_EQ(samebits_recipe_create(call, nullptr, 0, &recipe, &error), SAMEBITS_INVALID_ARGUMENT);
    EXPECT_NE(std::string_view(error.message).find(advice), std::string_view::npos)
        << error.message;
  }
}

}  // namespace
}  // namespace samebits
