// What the recordings of attention's masks cannot show: the choice of a backend, the other
// releases, the refusals and the scales.

#include "samebits/attention.hpp"

#include <gmock/gmock.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "samebits/fill.hpp"
#include "samebits/generator.hpp"
#include "samebits/samebits.h"

namespace samebits {
namespace {

using testing::HasSubstr;
using Mask = std::vector<std::uint8_t>;

Parameters attention_with(Parameters changes) {
  changes.merge(Parameters{{"seed", 7}, {"shape", "2,3,37,75"}, {"dtype", "float16"}, {"p", 0.25}});
  return changes;
}

/// The backend, or else the message of the refusal.
std::string backend_or_refusal(const Parameters& call) {
  try {
    return std::string(attention_backend(call));
  } catch (const std::invalid_argument& error) {
    return error.what();
  }
}

std::string choice_for(Parameters changes) {
  changes.try_emplace("head-size", 64);
  return backend_or_refusal(attention_with(std::move(changes)));
}

std::string attention_refusal(std::string_view name, const Parameters& changes) {
  try {
    return std::string(Recipe(name, attention_with(changes)).name()) + " is accepted";
  } catch (const std::invalid_argument& error) {
    return error.what();
  }
}

Mask mask_of(std::string_view name, const Parameters& changes, std::int64_t first = 0) {
  Mask mask(4000);
  fill_slice(mask, Recipe(name, attention_with(changes)), first);
  return mask;
}

/// `number` is PyTorch's answer, as tools/make_attention_choices.py packs it.
void expect_answer(Parameters call, int minor, std::size_t number) {
  constexpr std::array kNames{"math", "flash", "efficient", "cudnn"};
  const bool cudnn_could = (number & 4) != 0;
  const bool is_16_bit = call.at("dtype").text().ends_with("16");
  const bool is_unbatched = minor >= 14 && std::ranges::count(call.at("shape").text(), ',') == 2;
  if (is_unbatched) {  // _fused_sdp_choice adds the batch below autograd, and so sees no gradient.
    call["requires-grad"] = call["mask-requires-grad"] = 0;
  }
  const std::string choice = backend_or_refusal(call);
  if (minor == 1 && is_16_bit) {
    ASSERT_THAT(choice, HasSubstr("2.2 or later"));
    return;
  }
  if (choice.find("depends on the build") != std::string::npos) {
    ASSERT_TRUE(is_16_bit && (minor == 5 || minor == 9 || minor == 10));
    call["backend"] = "flash,efficient,math";
    ASSERT_TRUE(number / 8 == 3 || backend_or_refusal(call) == kNames.at(number / 8));
  } else {
    ASSERT_EQ(choice, kNames.at(number / 8));
  }
  // Release 2.1 does not say which backends could take a call, nor do they for an unbatched one.
  for (std::size_t backend = 1; minor > 1 && !is_unbatched && backend < (minor < 11 ? 3U : 4U);
       ++backend) {
    call["backend"] = kNames.at(backend);
    const bool could = backend == 3 ? cudnn_could : (number & backend) != 0;
    ASSERT_EQ(backend_or_refusal(call) == kNames.at(backend), could) << kNames.at(backend);
  }
}

TEST(AttentionBackend, IsPyTorchsOwnChoiceInEveryReleaseAndArchitecture) {
  const auto data = nlohmann::json::parse(
      std::ifstream(SAMEBITS_SOURCE_DIR "/tests/data/attention_choices.json"));
  const std::string letters = data.at("letters");
  std::vector<Parameters> calls;
  for (const auto& row : data.at("calls")) {
    Parameters& call = calls.emplace_back();
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string text = row[i].is_string() ? row[i].get<std::string>() : row[i].dump();
      call[data.at("names")[i]] = row[i].is_array() ? Value(row[i].get<Dims>()) : Value(text);
    }
  }
  int sources = 0;
  for (const auto& [answers, found] : data.at("answers").items()) {
    for (const auto& source : found) {
      const std::string release = source[0];
      ++sources;
      for (std::size_t n = 0; n < calls.size(); ++n) {
        Parameters call = calls[n];
        call["torch"] = release;
        call["capability"] = source[1].get<std::string>();
        if (answers.at(n) == '-') {
          ASSERT_THAT(backend_or_refusal(call), HasSubstr("needs PyTorch 2.5"));
        } else {
          ASSERT_NO_FATAL_FAILURE(
              expect_answer(call, std::stoi(release.substr(2)), letters.find(answers[n])))
              << source << data.at("calls")[n];
        }
      }
    }
  }
  EXPECT_GE(sources, 16 * 11);
}

TEST(AttentionBackend, NeedsTheGpuAndTheReleaseOnlyWhereTheyMatter) {
  EXPECT_EQ(choice_for({{"dtype", "float32"}}), "efficient");
  EXPECT_EQ(choice_for({{"dtype", "float64"}}), "math");
  EXPECT_THAT(choice_for({{"torch", "2.11"}}), HasSubstr("--gpu"));
  EXPECT_THAT(choice_for({{"gpu", "h200"}}), HasSubstr("--torch"));
  EXPECT_EQ(choice_for({{"gpu", "h200"}, {"torch", "2.11"}}), "cudnn");
  EXPECT_EQ(choice_for({{"gpu", "a100"}, {"torch", "2.11"}}), "flash");
  EXPECT_EQ(choice_for({{"gpu", "t4"}, {"torch", "2.11"}}), "efficient");
  EXPECT_EQ(choice_for({{"sm-count", 132}, {"threads-per-sm", 2048}, {"torch", "2.11"}}), "cudnn");
  EXPECT_THAT(choice_for({{"sm-count", 3}, {"threads-per-sm", 2048}, {"torch", "2.11"}}),
              HasSubstr("--capability"));
}

TEST(AttentionBackend, RefusesWhatIsNoCall) {
  EXPECT_THAT(choice_for({{"gpu", "t4"}, {"capability", 9}}), HasSubstr("must be 7.5"));
  EXPECT_THAT(choice_for({{"capability", 90}}), HasSubstr("8.9 or 9.0"));
  EXPECT_THAT(choice_for({{"backend", "flash,"}}), HasSubstr("unknown attention backend ''"));
  EXPECT_THAT(choice_for({{"key-heads", 2}}), HasSubstr("unless enable-gqa"));
  EXPECT_THAT(choice_for({{"key-heads", 2}, {"enable-gqa", 1}}), HasSubstr("a divisor"));
  EXPECT_THAT(choice_for({{"backend", "flash"}, {"gpu", "t4"}}), HasSubstr("takes this call"));
  EXPECT_THAT(backend_or_refusal(attention_with({})), HasSubstr("head-size is required"));
}

TEST(AttentionMask, IsThatOfTheBackendThatTheGeneratorsGpuPicks) {
  const Parameters call{{"shape", "2,3,37,75"},
                        {"dtype", "float16"},
                        {"p", 0.25},
                        {"head-size", 64},
                        {"torch", "2.11"}};
  for (const auto& [gpu, backend] : {std::pair{"a100", "flash"}, {"t4", "efficient"}}) {
    Mask mask(4000);
    fill_slice(mask, Generator(7, gpu).next("torch.attention", call), 0);
    EXPECT_EQ(mask, mask_of(std::string("torch.attention_") + backend, {{"torch", "2.11"}}));
  }
  const Parameters cudnn{{"shape", "2,3,37,75"}, {"torch", "2.11"}};
  EXPECT_EQ(Generator(7, "h200").next("torch.attention_cudnn", cudnn).next_offset(), 16652);
  EXPECT_THROW(Generator(7, "b200").next("torch.attention_cudnn", cudnn), std::invalid_argument);
}

TEST(AttentionMask, IsRefusedWhereItIsNotKnown) {
  const auto cudnn = [](Parameters changes) {
    changes.try_emplace("torch", "2.11");
    return attention_refusal("torch.attention_cudnn", changes);
  };
  EXPECT_THAT(cudnn({}), HasSubstr("depends on the GPU's architecture"));
  EXPECT_THAT(cudnn({{"gpu", "a100"}}), HasSubstr("known only on GPUs of capability 9.0"));
  EXPECT_THAT(cudnn({{"gpu", "h200"}, {"torch", "2.10"}}), HasSubstr("2.11 or later"));
  EXPECT_THAT(cudnn({{"gpu", "h200"}, {"torch", "2.12"}, {"p", 0.1}}), HasSubstr("1/16"));
  EXPECT_THAT(cudnn({{"gpu", "h200"}, {"torch", "2.12"}}), HasSubstr("is accepted"));
  EXPECT_THAT(attention_refusal("torch.attention_flash", {{"torch", "2.1"}}), HasSubstr("2.2 or"));
  EXPECT_THAT(attention_refusal("torch.attention_flash", {}), HasSubstr("--torch"));
  EXPECT_THAT(attention_refusal("torch.attention_flash", {{"torch", "2.2"}, {"p", 1}}),
              HasSubstr("below 1"));
}

TEST(AttentionMask, OfTheMathBackendIsDrawnInFloat32From2_5) {
  const auto mask = [](std::string_view name, const char* release, const char* dtype) {
    return mask_of(name, {{"shape", "2,3,32,80"}, {"torch", release}, {"dtype", dtype}});
  };
  EXPECT_EQ(mask("torch.attention_math", "2.4", "float16"),
            mask("torch.dropout", "2.4", "float16"));
  EXPECT_EQ(mask("torch.attention_math", "2.11", "float16"),
            mask("torch.dropout", "2.11", "float32"));
  EXPECT_NE(mask("torch.attention_math", "2.11", "float16"),
            mask("torch.dropout", "2.11", "float16"));
}

TEST(AttentionMask, OfTheEfficientBackendStartsAgainAfter2To32WeightsBefore2_14) {
  constexpr std::int64_t k2To32 = std::int64_t{1} << 32;
  const auto mask = [](const char* release, std::int64_t first) {
    return mask_of("torch.attention_efficient", {{"shape", "9,32,4096,4096"}, {"torch", release}},
                   first);
  };
  EXPECT_EQ(mask("2.13", k2To32), mask("2.13", 0));
  EXPECT_EQ(mask("2.14", 0), mask("2.13", 0));
  EXPECT_EQ(mask("2.14", k2To32), mask_of("torch.attention_efficient", {{"offset", k2To32}}));
  const Parameters long_head{{"shape", "1,1,70000,70000"}, {"torch", "2.12"}};
  EXPECT_THAT(attention_refusal("torch.attention_efficient", long_head), HasSubstr("2.13 or"));
}

TEST(AttentionScale, IsRoundedAsEachBackendRoundsIt) {
  EXPECT_EQ(attention_scale("math", 0.1, DType::float64), 1 / 0.9);
  EXPECT_EQ(attention_scale("math", 0.1, DType::float16), 0x1.1c71c8p0);
  EXPECT_EQ(attention_scale("efficient", 0.1, DType::float16), 0x1.1c8p0);
  EXPECT_EQ(attention_scale("efficient", 0.1, DType::bfloat16), 0x1.1cp0);
  EXPECT_EQ(attention_scale("flash", 0.1, DType::bfloat16), 0x1.1c71c8p0);
  EXPECT_THROW(attention_scale("flash", 0.1, DType::float32), std::invalid_argument);
  EXPECT_THROW(attention_scale("math", 1, DType::float32), std::invalid_argument);
  EXPECT_THROW(attention_scale("auto", 0.1, DType::float32), std::invalid_argument);
}

TEST(AttentionInC, NamesTheBackendAndItsScale) {
  const std::array<samebits_parameter, 2> call{{{"shape", "1,2,3,4"}, {"head-size", "64"}}};
  const char* backend = nullptr;
  double scale = 0;
  samebits_error error{};
  EXPECT_EQ(samebits_attention_backend(call.data(), 1, &backend, &error),
            SAMEBITS_INVALID_ARGUMENT);
  ASSERT_EQ(samebits_attention_backend(call.data(), 2, &backend, &error), SAMEBITS_OK);
  EXPECT_STREQ(backend, "efficient");
  EXPECT_EQ(samebits_attention_scale(backend, 0.75, "float16", &scale, &error), SAMEBITS_OK);
  EXPECT_EQ(scale, 4);
  EXPECT_EQ(samebits_attention_scale(backend, 0.75, nullptr, &scale, &error),
            SAMEBITS_INVALID_ARGUMENT);
}

}  // namespace
}  // namespace samebits
