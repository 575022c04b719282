#include "samebits/generator.hpp"

#include <gmock/gmock.h>

#include <stdexcept>

#include "reference/recordings.hpp"

namespace samebits {
namespace {

using State = Generator::State;

Bytes from_hex(const std::string& text) {
  Bytes bytes;
  for (std::size_t i = 0; i < text.size(); i += 2) {
    bytes.push_back(static_cast<std::uint8_t>(std::stoi(text.substr(i, 2), nullptr, 16)));
  }
  return bytes;
}

void expect_next_as_recorded(Generator& generator, const Json& call) {
  Parameters parameters = recorded_parameters(call);
  parameters.erase("sm-count");
  parameters.erase("threads-per-sm");
  expect_as_recorded(generator.next(call.at("recipe").get<std::string>(), parameters), call);
  EXPECT_EQ(hex_of(generator.get_rng_state()), call.at("state_after").get<std::string>());
}

TEST(Generator, ReplaysAPyTorchProgram) {
  Generator generator(-20240229, "h200");
  for (const Json& call : recorded_cases("tests/data/torch_program.json")) {
    expect_next_as_recorded(generator, call);
  }
  EXPECT_GT(generator.offset(), 0);
}

TEST(Generator, ResumesFromPyTorchsStateBytes) {
  const Json call = recorded_cases("tests/data/torch_program.json").back();
  Generator generator(0);
  generator.set_rng_state(from_hex(call.at("state_before")));
  expect_next_as_recorded(generator, call);

  generator.set_rng_state(from_hex("0201000000000080"));
  EXPECT_EQ(generator.state(), (State{0x8000000000000102, 0}));
}

TEST(Generator, AdvancesAsFlagGemsDoes) {
  int calls = 0;
  for (const Json& call : recorded_cases("conformance/vectors/streams.json")) {
    if (call.at("recipe") == "flaggems.cauchy") {
      Parameters parameters = recorded_parameters(call);
      const std::uint64_t offset = std::stoull(parameters.extract("offset").mapped().text());
      if (offset % 4 == 0) {
        parameters.erase("seed");
        Generator generator(0, "t4");
        generator.set_state({1, offset});
        generator.next("flaggems.cauchy", parameters);
        EXPECT_EQ(std::to_string(generator.offset()), call.at("next_offset").get<std::string>());
        ++calls;
      }
    }
  }
  EXPECT_GT(calls, 0);
}

TEST(Generator, ReservesWholeBlocks) {
  Generator generator(7);
  EXPECT_EQ(generator.reserve(0), (State{7, 0}));
  EXPECT_EQ(generator.reserve(1), (State{7, 0}));
  EXPECT_EQ(generator.reserve(8), (State{7, 4}));
  EXPECT_EQ(generator.offset(), 12);
  generator.set_state({7, ~std::uint64_t{3}});
  generator.next("torch.uniform", {{"count", 3}});
  EXPECT_EQ(generator.offset(), 0);  // PyTorch's wraps too.
}

TEST(Generator, FillTakesTheDtypeAndShapeFromTheOutput) {
  Generator generator(11);
  std::vector<double> drawn(100);
  std::vector<double> expected(100);
  for (const int offset : {0, 4}) {
    generator.fill(drawn, "torch.normal", {{"std", 2}});
    fill(expected, "torch.normal", {{"seed", 11}, {"offset", offset}, {"std", 2}});
    EXPECT_EQ(drawn, expected);
  }
}

TEST(Generator, IsUnchangedByACallThatThrows) {
  Generator generator(5);
  generator.reserve(8);
  std::vector<float> out(10);
  const auto expect_refused = [&](auto call, const char* cause) {
    EXPECT_THAT(call, testing::ThrowsMessage<std::invalid_argument>(testing::HasSubstr(cause)));
    EXPECT_EQ(generator.state(), (State{5, 8})) << cause;
  };
  expect_refused([&] { generator.fill(out, "torch.normal", {{"std", -1}}); }, "std");
  expect_refused([&] { generator.fill(out, "torch.normal", {{"count", 11}}); }, "11");
  expect_refused([&] { generator.fill(out, "torch.normal", {{"seed", 1}}); }, "from the generator");
  expect_refused([&] { generator.fill(out, "curand.normal"); }, "does not draw from");
  expect_refused([&] { generator.next("torch.normal", {{"count", 1 << 20}}); }, "--gpu");
  expect_refused([&] { generator.set_state({1, 2}); }, "multiple of 4");
  expect_refused([&] { generator.set_rng_state(Bytes(16, 1)); }, "multiple of 4");
  expect_refused([&] { generator.set_rng_state(Bytes(5056)); }, "not 5056");
}

}  // namespace
}  // namespace samebits
