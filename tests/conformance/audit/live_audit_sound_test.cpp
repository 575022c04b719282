// The live audit finds nothing in sound samplers, and says what it left out.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <stdexcept>

#include "sound_samplers.hpp"

namespace samebits::conformance {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::ThrowsMessage;

const Distribution kUniform{"uniform", {}};
const LiveAuditOptions kSmall{.sample_size = 1 << 14};

std::string reasons_of(const AuditResult& audit) {
  std::string reasons;
  for (const AuditFinding& finding : audit.findings) {
    reasons += finding.cause + ": " + finding.reason + "\n";
  }
  return reasons;
}

TEST(SoundSampler, RaisesNoAlarmInAnyDtype) {
  LiveAuditOptions options = kSmall;
  for (const SoundSampler& sound : sound_samplers()) {
    ++options.seed;
    EXPECT_EQ(reasons_of(audit_sampler(sound.sampler, sound.law, {{sound.dtype}}, options)), "")
        << sound.name << " in " << name_of(sound.dtype);
  }
}

TEST(SoundSampler, HasEveryProbeRunAtTheDefaultSize) {
  const AuditResult audit = audit_sampler(from_recipe("samebits.cauchy"), {"cauchy", {}});
  EXPECT_EQ(reasons_of(audit), "");
  EXPECT_THAT(audit.notes,
              ElementsAre(HasSubstr("screened"), HasSubstr("float32: 262144 values could")));
}

TEST(SoundSampler, MayReserveFarMoreThanItUses) {
  const auto lavish = [](const View& out, Generator& generator) {
    const toy::State state = generator.reserve(std::uint64_t{1} << 32);
    toy::fill_with(out, [&](std::int64_t i) { return toy::unit(toy::word(state, i)); });
  };
  EXPECT_EQ(reasons_of(audit_sampler(lavish, kUniform, {}, kSmall)), "");
}

TEST(SoundSampler, MayHaveOnlyOneValueOrANarrowRangeOfHugeOnes) {
  const auto zeros = [](const View& out, Generator&) {
    toy::fill_with(out, [](std::int64_t) { return 0; });
  };
  EXPECT_EQ(reasons_of(audit_sampler(zeros, {"bernoulli", {{"p", 0}}}, {}, kSmall)), "");
  const Parameters range{{"low", INT64_MAX - 16}, {"high", INT64_MAX}};
  EXPECT_EQ(reasons_of(audit_sampler(from_recipe("torch.randint", range), {"randint", range},
                                     {{DType::int64}}, kSmall)),
            "");
}

TEST(SoundSampler, MayDeclineCalls) {
  const auto choosy = [](const View& out, Generator& generator) {
    if (out.dtype() != DType::float32 || !out.is_packed()) {
      throw Unsupported("packed float32 only");
    }
    EXPECT_LT(generator.offset(), 1 << 24);
    toy::from_words(toy::unit)(out, generator);
  };
  SamplerTraits traits{.dtypes = {DType::float64, DType::float32}, .largest_offset = 1 << 20};
  const AuditResult audit = audit_sampler(choosy, kUniform, traits, kSmall);
  EXPECT_EQ(reasons_of(audit), "");
  for (const char* note : {"float64 went unchecked: packed float32 only",
                           "strided outputs went unchecked", "offsets from 2^24 on went"}) {
    EXPECT_THAT(audit.notes, Contains(HasSubstr(note)));
  }
  traits.dtypes.pop_back();
  EXPECT_THROW(audit_sampler(choosy, kUniform, traits, kSmall), Unsupported);
}

TEST(LiveAuditPass, NeedsValuesThatWereHeldToTheDistribution) {
  const auto unchecked = [](const char* why) {
    return testing::ThrowsMessage<Unsupported>(HasSubstr(why));
  };
  const Sampler only_whole_vectors = [](const View& out, Generator& generator) {
    if (out.count() % 4 != 0) {
      throw Unsupported("no multiple of 4");
    }
    toy::from_words(toy::unit)(out, generator);
  };
  EXPECT_THAT([&] { audit_sampler(only_whole_vectors, {"normal", {}}, {}, kSmall); },
              unchecked("test its distribution: no multiple of 4"));

  const Sampler idle = [](const View& /*out*/, Generator& /*generator*/) {};
  LiveAuditOptions options = kSmall;
  EXPECT_FALSE(audit_sampler(idle, kUniform, {}, options).passed());
  options.waive = {"unwritten"};
  EXPECT_THAT([&] { audit_sampler(idle, kUniform, {}, options); }, unchecked("never written"));

  const Sampler idle_in_float64 = [](const View& out, Generator& generator) {
    if (out.dtype() == DType::float32) {
      toy::from_words(toy::unit)(out, generator);
    }
  };
  const SamplerTraits both{{DType::float32, DType::float64}};
  EXPECT_THAT([&] { audit_sampler(idle_in_float64, kUniform, both, options); },
              unchecked("float64 went unchecked"));

  const Sampler zeros = toy::from_words([](std::uint32_t) { return 0; });
  const Distribution rare{"bernoulli", {{"p", 1e-6}}};
  EXPECT_THAT([&] { audit_sampler(zeros, rare, {}, kSmall); }, unchecked("too few"));
}

TEST(LiveAuditWaiver, HidesNoOtherFinding) {
  const Distribution cauchy{"cauchy", {}};
  LiveAuditOptions options = kSmall;
  options.waive = {"stream-overlap"};
  const AuditResult faithful = audit_sampler(from_recipe("flaggems.cauchy"), cauchy, {}, options);
  EXPECT_TRUE(faithful.passed());
  EXPECT_THAT(
      faithful.findings,
      ElementsAre(Field(&AuditFinding::reason, HasSubstr("float32[5] at seed 0, offset 0, then "
                                                         "float32[1]: element 0 of the last "
                                                         "call equals element 4 of the first"))));
  const AuditResult wide =
      audit_sampler(from_recipe("flaggems.cauchy", {{"sigma", 1.5}}), cauchy, {}, options);
  EXPECT_FALSE(wide.passed());
  EXPECT_THAT(wide.findings, ElementsAre(Field(&AuditFinding::cause, "stream-overlap"),
                                         Field(&AuditFinding::cause, "wrong-distribution")));
}

TEST(LiveAuditInput, IsRefusedBeforeAnyCall) {
  const auto expect_refusal = [](const Distribution& law, const SamplerTraits& traits,
                                 const LiveAuditOptions& options, const char* why) {
    const auto never = [](const View&, Generator&) { FAIL(); };
    EXPECT_THAT([&] { audit_sampler(never, law, traits, options); },
                ThrowsMessage<std::invalid_argument>(HasSubstr(why)));
  };
  expect_refusal({"gauss", {}}, {}, {}, "gauss");
  expect_refusal(kUniform, {.dtypes = {}}, {}, "needs a dtype");
  expect_refusal(kUniform, {{DType::float32, DType::int32}}, {}, "needs floats");
  expect_refusal(kUniform, {}, {.false_alarms = 0}, "false-alarm budget");
  expect_refusal(kUniform, {}, {.waive = {"overlap"}}, "overlap");
  expect_refusal(kUniform, {}, {.sample_size = 100}, "sample size");
}

TEST(LiveAuditInput, ThatFailsEndsTheAudit) {
  const auto broken = [](const View&, Generator&) { throw std::runtime_error("no device"); };
  EXPECT_THAT([&] { audit_sampler(broken, kUniform); },
              ThrowsMessage<std::runtime_error>(HasSubstr("no device")));
}

}  // namespace
}  // namespace samebits::conformance
