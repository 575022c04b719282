// A faulty sampler of each kind is caught, named by one cause, and shrunk.

#include "samebits/conformance/live_audit.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <string>
#include <vector>

#include "samebits/fill.hpp"
#include "toy_samplers.hpp"

namespace samebits::conformance {
namespace {

using testing::ElementsAre;
using toy::fill_with;
using toy::from_words;
using toy::State;
using toy::uniform_from;
using toy::unit;
using toy::word;

constexpr std::int64_t kSmallSample = std::int64_t{1} << 17;

struct Subject {
  Sampler sampler;
  Distribution law = {"uniform", {}};
  SamplerTraits traits{};
  LiveAuditOptions options{.sample_size = kSmallSample};
};

Subject in(DType dtype, Subject subject) {
  subject.traits.dtypes = {dtype};
  return subject;
}

Subject at_default_size(Subject subject) {
  subject.options.sample_size = LiveAuditOptions{}.sample_size;
  return subject;
}

/// The counts of the smallest calls, if the audit finds `cause` and nothing else.
Dims witness_of(std::string_view cause, const Subject& subject) {
  const AuditResult audit =
      audit_sampler(subject.sampler, subject.law, subject.traits, subject.options);
  std::vector<std::string> causes;
  std::string reasons;
  Dims counts;
  for (const AuditFinding& finding : audit.findings) {
    causes.push_back(finding.cause);
    reasons += finding.reason + "\n";
    for (const Call& call : finding.calls) {
      counts.push_back(element_count(call.shape));
    }
  }
  EXPECT_THAT(causes, ElementsAre(cause)) << reasons;
  return counts;
}

auto one_call_of_at_most(std::int64_t count) { return ElementsAre(testing::Le(count)); }

/// Takes its words in order, and reserves `reserved(out)` blocks.
template <typename Reserved>
Subject reserving(Reserved reserved) {
  return {[reserved](const View& out, Generator& generator) {
    const State state = generator.reserve(reserved(out));
    fill_with(out, [&](std::int64_t i) { return unit(word(state, i)); });
  }};
}

/// Draws from `change(state)` instead of the state.
template <typename Change>
Subject with_state(Change change) {
  return {uniform_from(
      [change](State state, std::int64_t i, const View&) { return word(change(state), i); })};
}

TEST(AuditResult, FindsAReservationThatRoundsDown) {
  const Subject subject = reserving([](const View& out) { return out.count() / 4; });
  EXPECT_THAT(witness_of("stream-overlap", subject), ElementsAre(1, 1));
  EXPECT_THAT(witness_of("stream-overlap", in(DType::float64, subject)), ElementsAre(1, 1));
}

TEST(AuditResult, FindsOneSharedElementOfAMask) {
  const auto mask = [](const View& out, Generator& generator) {
    const State state = generator.reserve(std::max<std::int64_t>(1, (out.count() + 2) / 4));
    fill_with(out, [&](std::int64_t i) { return unit(word(state, i)) < 0.1; });
  };
  EXPECT_THAT(witness_of("stream-overlap", in(DType::uint8, {mask, {"bernoulli", {{"p", 0.1}}}})),
              ElementsAre(17, 1));
}

TEST(AuditResult, FindsAReservationForOneRow) {
  const Subject subject = reserving([](const View& out) { return (out.shape().back() + 3) / 4; });
  EXPECT_THAT(witness_of("stream-overlap", subject), ElementsAre(testing::Le(20), 1));
}

TEST(AuditResult, FindsOverlapThatOnlyLargeCallsHave) {
  for (const std::int64_t most : {1000, 20000, 1 << 17}) {
    const Subject subject =
        reserving([most](const View& out) { return (std::min(out.count(), most) + 3) / 4; });
    EXPECT_THAT(witness_of("stream-overlap", subject),
                ElementsAre(testing::Le(most + most / 4), testing::_));
  }
}

TEST(AuditResult, FindsAnIgnoredOffset) {
  const Subject subject = with_state([](State state) { return State{state.seed, 0}; });
  EXPECT_THAT(witness_of("stream-overlap", subject), ElementsAre(1, 1));
}

TEST(AuditResult, FindsACounterThatWraps) {
  const Subject truncated =
      with_state([](State state) { return State{state.seed, state.offset & 0xFFFFFFFF}; });
  EXPECT_THAT(witness_of("stream-overlap", truncated), ElementsAre(testing::Le(64), 1, 1));
  const Subject no_carry{uniform_from([](State state, std::int64_t i, const View&) {
    const std::uint64_t counter = state.offset >> 32 << 32 | ((state.offset + i / 4) & 0xFFFFFFFF);
    return toy::block(state.seed, counter).at(i % 4);
  })};
  EXPECT_THAT(witness_of("stream-overlap", no_carry), ElementsAre(1, 17));
}

TEST(AuditResult, FindsTilesThatShareCounters) {
  for (const std::int64_t tile : {1, 4, 1024, 16384}) {
    const Subject subject{uniform_from(
        [tile](State state, std::int64_t i, const View&) { return word(state, i % tile); })};
    EXPECT_THAT(witness_of("repeats", subject), one_call_of_at_most(tile + 1 + tile / 4));
  }
}

TEST(AuditResult, FindsRowsThatShareCounters) {
  const Subject subject{uniform_from([](State state, std::int64_t i, const View& out) {
    return word(state, i % out.shape().back());
  })};
  EXPECT_THAT(witness_of("repeats", subject), ElementsAre(2));
}

TEST(AuditResult, FindsALaneThatIsStoredTwice) {
  const Subject subject{uniform_from([](State state, std::int64_t i, const View&) {
    return word(state, i % 4 == 3 ? i - 1 : i);
  })};
  EXPECT_THAT(witness_of("repeats", subject), ElementsAre(4));
}

TEST(AuditResult, FindsAUniformThatNarrowsToOne) {
  for (const DType dtype : {DType::bfloat16, DType::float16}) {
    EXPECT_THAT(witness_of("out-of-range", in(dtype, {from_words(unit)})), one_call_of_at_most(16));
  }
}

TEST(AuditResult, FindsWhatOnlyAnEdgeWordGives) {
  const auto to_one = [](std::uint32_t w) { return w * 0x1p-32; };
  EXPECT_THAT(witness_of("out-of-range", {from_words(to_one)}), one_call_of_at_most(16));
  const auto log_of_zero = [](std::uint32_t w) { return -std::log(w * 0x1p-32); };
  EXPECT_THAT(witness_of("out-of-range", {from_words(log_of_zero), {"exponential", {}}}),
              one_call_of_at_most(16));
}

TEST(AuditResult, FindsTheLogarithmOfZeroUnderAnotherGeneratorThanPhilox) {
  const auto gumbel = [](double least) -> Subject {
    const auto draw = [least](const View& out, Generator& generator) {
      const State state = generator.reserve(4);
      std::seed_seq seeds{state.seed, state.seed >> 32, state.offset, state.offset >> 32};
      std::mt19937 engine(seeds);
      fill_with(out, [&](std::int64_t) {
        return -std::log(-std::log(std::max(static_cast<double>(engine() >> 8) * 0x1p-24, least)));
      });
    };
    return at_default_size({draw, {"gumbel", {}}});
  };
  witness_of("out-of-range", gumbel(0));
  const Subject guarded = gumbel(0x1p-25);
  EXPECT_THAT(audit_sampler(guarded.sampler, guarded.law).findings, testing::IsEmpty());
}

TEST(AuditResult, DrawsNoLongSampleWhereTheEdgeWordsDo) {
  for (const std::string_view name : {"triton.randn", "triton.randn4x", "torch.normal"}) {
    std::int64_t drawn = 0;
    const auto draw = [&](const View& out, Generator& generator) {
      drawn += out.count();
      const auto [seed, offset] = generator.reserve(out.count() + 4);
      Parameters parameters{{"seed", seed}, {"offset", offset}};
      parameters.emplace(name == "torch.normal" ? Parameters::value_type{"gpu", "a100"}
                                                : Parameters::value_type{"offset-bits", 64});
      fill(out, name, parameters);
    };
    audit_sampler(draw, {"normal", {}});
    EXPECT_LT(drawn, 1 << 25) << name;
  }
}

TEST(AuditResult, FindsAClampFarBeyondTheTail) {
  const auto clamped = [](std::uint32_t w) { return -std::log(std::max(w * 0x1p-32, 1e-38)); };
  EXPECT_THAT(witness_of("out-of-range", {from_words(clamped), {"exponential", {}}}),
              one_call_of_at_most(16));
}

TEST(AuditResult, FindsATripThroughANarrowerType) {
  const auto narrowed = [](std::uint32_t w) {
    return to_float(to_bfloat16(static_cast<float>(-std::log(unit(w)))));
  };
  witness_of("lost-precision", {from_words(narrowed), {"exponential", {}}});
}

TEST(AuditResult, FindsARareNaNAndAClosedIntegerRange) {
  const auto nan = [](std::uint32_t w) { return w % 20000 == 7 ? NAN : unit(w); };
  EXPECT_THAT(witness_of("out-of-range", {from_words(nan)}), one_call_of_at_most(16));
  const auto closed = [](std::uint32_t w) { return std::floor(unit(w) * 1001); };
  EXPECT_THAT(
      witness_of("out-of-range",
                 in(DType::int32, {from_words(closed), {"randint", {{"low", 0}, {"high", 1000}}}})),
      one_call_of_at_most(16));
}

TEST(AuditResult, FindsAWrongShapeWithTheRightMoments) {
  const auto pareto_like = [](std::uint32_t w) {
    const double x = -std::log(unit(w));
    return 0.11 + 0.89 * x * (0.94 + 0.03 * x);
  };
  EXPECT_THAT(witness_of("wrong-distribution", {from_words(pareto_like), {"exponential", {}}}),
              one_call_of_at_most(4000));
  const auto triangular = [](std::uint32_t w) {
    const double u = unit(w);
    return u < 0.5 ? std::sqrt(12 * u) - std::sqrt(6) : std::sqrt(6) - std::sqrt(12 * (1 - u));
  };
  witness_of("wrong-distribution", {from_words(triangular), {"normal", {}}});
}

TEST(AuditResult, FindsAConstant) {
  witness_of("wrong-distribution", {from_words([](std::uint32_t) { return 0.5; })});
}

TEST(AuditResult, FindsAWrongLawOnOnePathAlone) {
  const Subject remainder{uniform_from([](State state, std::int64_t i, const View& out) {
    return word(state, i) >> (i >= out.count() / 4 * 4 ? 1 : 0);
  })};
  EXPECT_THAT(witness_of("wrong-distribution", remainder), testing::Each(1));
  const Subject strided{uniform_from([](State state, std::int64_t i, const View& out) {
    return word(state, i) >> (out.strides().back() == 1 ? 0 : 1);
  })};
  witness_of("wrong-distribution", strided);
}

TEST(AuditResult, FindsACutTail) {
  const auto cut = [](std::uint32_t w) { return -std::log(std::max(unit(w), 1e-4)); };
  witness_of("truncated-tail", at_default_size({from_words(cut), {"exponential", {}}}));
  const auto rejecting = [](const View& out, Generator& generator) {
    const State state = generator.reserve(out.count());
    fill_with(out, [&](std::int64_t i) {
      const double first = toy::normal(word(state, 4 * i), word(state, 4 * i + 1));
      const double second = toy::normal(word(state, 4 * i + 2), word(state, 4 * i + 3));
      return std::abs(first) < 3.5 ? first : std::clamp(second, -3.5, 3.5);
    });
  };
  witness_of("truncated-tail", at_default_size({rejecting, {"normal", {}}}));
}

TEST(AuditResult, FindsModuloBias) {
  for (const std::uint32_t range : {200'000'000U, 3'000'000'000U}) {
    const Subject subject{from_words([range](std::uint32_t w) { return w % range; }),
                          {"randint", {{"low", 0}, {"high", range}}}};
    EXPECT_THAT(witness_of("modulo-bias", at_default_size(in(DType::int64, subject))),
                one_call_of_at_most(1 << 18));
  }
  const Subject of_a_byte{from_words([](std::uint32_t w) { return (w & 0xFF) % 100; }),
                          {"randint", {{"low", 0}, {"high", 100}}}};
  witness_of("modulo-bias", in(DType::uint8, of_a_byte));
}

/// Fills `size(count)` packed elements, whatever the strides.
template <typename Size>
Subject writing(Size size) {
  return {[size](const View& out, Generator& generator) {
    from_words(unit)(View(out.data(), out.dtype(), {size(out.count())}), generator);
  }};
}

TEST(AuditResult, FindsIgnoredStrides) {
  EXPECT_THAT(witness_of("out-of-bounds", writing([](std::int64_t count) { return count; })),
              ElementsAre(2));
}

TEST(AuditResult, FindsAMissingMask) {
  for (const std::int64_t tile : {4, 16384}) {
    const auto whole_tiles = [tile](std::int64_t n) { return (n + tile - 1) / tile * tile; };
    EXPECT_THAT(witness_of("out-of-bounds", in(DType::float64, writing(whole_tiles))),
                ElementsAre(1));
  }
}

TEST(AuditResult, FindsAStrayWriteUnderOneConfigurationAlone) {
  Subject subject{[](const View& out, Generator& generator, std::string_view configuration) {
    from_words(unit)(out, generator);
    if (configuration == "second") {
      toy::store(out, -1, 0);
    }
  }};
  subject.traits.configurations = {"first", "second"};
  EXPECT_THAT(witness_of("out-of-bounds", subject), ElementsAre(1));
}

TEST(AuditResult, FindsAStrayWriteThatOnlyLargeCallsMake) {
  const auto sampler = [](const View& out, Generator& generator) {
    from_words(unit)(out, generator);
    if (out.count() > 50000) {
      toy::store(out, -1, 0);
    }
  };
  EXPECT_THAT(witness_of("out-of-bounds", {sampler}), ElementsAre(50001));
}

TEST(AuditResult, FindsARemainderThatIsNeverWritten) {
  const auto whole_blocks = [](const View& out, Generator& generator) {
    Dims shape = out.shape();
    shape.back() -= shape.back() % 4;
    from_words(unit)(View(out.data(), out.dtype(), shape, out.strides()), generator);
  };
  EXPECT_THAT(witness_of("unwritten", {whole_blocks}), ElementsAre(1));
}

TEST(AuditResult, FindsAnIgnoredSeedOrPartOfOne) {
  for (const std::uint64_t kept : {0UL, 0xFFFFFFFFUL, ~0UL >> 1, ~1UL}) {
    const Subject subject =
        with_state([kept](State state) { return State{state.seed & kept, state.offset}; });
    EXPECT_THAT(witness_of("seed-ignored", subject), ElementsAre(testing::Le(20), testing::Le(20)));
  }
  witness_of("seed-ignored", with_state([](State state) {
               return State{(state.seed ^ state.seed >> 32) & 0xFFFFFFFF, state.offset};
             }));
}

TEST(AuditResult, FindsAGeneratorThatStandsStill) {
  EXPECT_THAT(witness_of("seed-ignored", reserving([](const View&) { return 0; })), ElementsAre(1));
}

TEST(AuditResult, FindsTheDefaultGeneratorInPlaceOfAPrivateOne) {
  Generator global(7);
  const Subject instead{[&](const View& out, Generator&) { from_words(unit)(out, global); }};
  EXPECT_THAT(witness_of("seed-ignored", instead), ElementsAre(1));

  Subject as_well{[&](const View& out, Generator& generator) {
    global.reserve(4);
    from_words(unit)(out, generator);
  }};
  as_well.traits.default_generator = [&] { return global.state(); };
  EXPECT_THAT(witness_of("seed-ignored", as_well), ElementsAre(1));
}

TEST(AuditResult, FindsHiddenState) {
  std::uint64_t calls = 0;
  const auto sampler = [&](bool only_at_zero) {
    return [&calls, only_at_zero](const View& out, Generator& generator) {
      State state = toy::reserve_words(generator, out.count());
      state.seed += only_at_zero && state.seed != 0 ? 0 : ++calls * 0x9E3779B97F4A7C15;
      fill_with(out, [&](std::int64_t i) { return unit(word(state, i)); });
    };
  };
  EXPECT_THAT(witness_of("not-reproducible", {sampler(false)}), ElementsAre(1, 1));
  EXPECT_THAT(witness_of("not-reproducible", {sampler(true)}), ElementsAre(1, 1));
}

TEST(AuditResult, FindsAnOrderThatFollowsTheBlockSize) {
  Subject subject{[](const View& out, Generator& generator, std::string_view configuration) {
    const std::int64_t block = std::stoi(std::string(configuration));
    const State state = generator.reserve((out.count() + 2047) / 2048 * 512);
    fill_with(out, [&](std::int64_t i) {
      return unit(word(state, i / (4 * block) * 4 * block + i % block * 4 + i / block % 4));
    });
  }};
  subject.traits.configurations = {"256", "512"};
  EXPECT_THAT(witness_of("not-reproducible", subject), ElementsAre(257, 257));
}

TEST(AuditResult, FindsASeedThatOnlyShiftsTheStream) {
  const Subject subject =
      with_state([](State state) { return State{1, state.seed + state.offset}; });
  EXPECT_THAT(witness_of("correlated", subject), ElementsAre(testing::Le(16), testing::Le(16)));
}

TEST(AuditResult, FindsNeighbouringSeedsThatCorrelate) {
  // Each seed adds a little to the same words, as with a linear congruential generator.
  const Subject linear{uniform_from([](State state, std::int64_t i, const View&) {
    const std::uint64_t step = (state.seed ^ state.seed >> 29) * 0x00109E3779B97F4B;
    const std::uint64_t own = word({state.seed, state.offset + (std::uint64_t{1} << 60)}, i) >> 8;
    return word({state.seed >> 8, state.offset}, i) +
           static_cast<std::uint32_t>((step >> 32) + own);
  })};
  witness_of("correlated", linear);
  const Subject first_value{uniform_from([](State state, std::int64_t i, const View&) {
    const std::uint32_t own = word(state, i);
    return i > 0 ? own : (word({state.seed >> 10, state.offset}, 5) & 0xF0000000) | own >> 4;
  })};
  EXPECT_THAT(witness_of("correlated", first_value), testing::Each(1));
}

TEST(AuditResult, FindsNeighbouringSeedsThatCorrelateBesideAnyOtherFault) {
  const auto beside = [](auto change_state, auto change_index) -> Sampler {
    return [=](const View& out, Generator& generator) {
      const State state = change_state(toy::reserve_words(generator, out.count()));
      fill_with(out, [&](std::int64_t i) {
        const std::uint32_t own = word(state, change_index(i));
        const std::uint32_t shared = word({state.seed >> 10, state.offset}, 5) & 0xF0000000;
        return unit(change_index(i) > 0 ? own : shared | own >> 4);
      });
    };
  };
  const std::identity same;
  const auto low_seed = [](State state) { return State{state.seed & 0xFFFFFFFF, state.offset}; };
  const auto tiled = [](std::int64_t i) { return i % 1024; };
  for (const auto& [cause, sampler] :
       {std::pair("seed-ignored", beside(low_seed, same)), {"repeats", beside(same, tiled)}}) {
    const AuditResult audit = audit_sampler(sampler, {"uniform", {}}, {},
                                            {.waive = {cause}, .sample_size = kSmallSample});
    EXPECT_THAT(audit.findings, ElementsAre(testing::Field(&AuditFinding::cause, cause),
                                            testing::Field(&AuditFinding::cause, "correlated")));
  }
}

TEST(AuditResult, FindsSuccessiveCallsThatCorrelate) {
  const Subject subject{uniform_from([](State state, std::int64_t i, const View&) {
    return (word({state.seed, std::uint64_t{1} << 60}, i) & 0x80000000) | word(state, i) >> 1;
  })};
  witness_of("correlated", subject);
}

TEST(AuditResult, FindsLanesThatCorrelate) {
  const Subject antithetic{uniform_from([](State state, std::int64_t i, const View&) {
    return i % 2 == 0 ? word(state, i) : ~word(state, i - 1);
  })};
  EXPECT_THAT(witness_of("correlated", antithetic), one_call_of_at_most(2000));
  const Subject far_apart{uniform_from([](State state, std::int64_t i, const View&) {
    return (word(state, i / 2048 * 2048 + i % 1024) & 0x80000000) | (word(state, i) & 0x7FFFFFFF);
  })};
  witness_of("correlated", far_apart);
}

}  // namespace
}  // namespace samebits::conformance
