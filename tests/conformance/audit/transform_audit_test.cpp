#include "samebits/conformance/transform_audit.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "samebits/primitive.hpp"
#include "toy_samplers.hpp"

namespace samebits::conformance {
namespace {

using std::uint32_t;
using std::uint64_t;
using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;

template <typename Function>
TransformAudit audit_of(Function function, std::string_view law, Parameters parameters = {}) {
  return audit_transform(transform_of(function), {law, std::move(parameters)},
                         {.sample_size = 1 << 14});
}

float primitive(std::string_view name, uint32_t word) {
  float value = 0;
  evaluate(name, {ConstView(&word, {1})}, {View(&value, {1})}, {.threads = 1});
  return value;
}

auto only(const char* cause, const char* words = "") {
  return ElementsAre(
      AllOf(Field(&AuditFinding::cause, cause), Field(&AuditFinding::reason, HasSubstr(words))));
}

TEST(TransformAudit, FindsTritonsNormalCutAt5678) {
  const TransformAudit audit = audit_of(
      [](uint32_t a, uint32_t b) {
        return primitive("box_muller.radius", a) * primitive("box_muller.cos", b);
      },
      "normal");
  EXPECT_THAT(audit.findings, only("truncated-tail", "5.6776"));
  const double cut = std::sqrt(-2 * std::log(1e-7));
  EXPECT_NEAR(audit.greatest.value, cut, 1e-5);
  EXPECT_NEAR(audit.least.value, -cut, 1e-5);
  EXPECT_NEAR(audit.greatest.missing_mass, std::erfc(cut / std::numbers::sqrt2) / 2, 1e-12);
}

TEST(TransformAudit, FindsThatTriton111sUniformReachesOne) {
  const TransformAudit audit =
      audit_of([](uint32_t w) { return primitive("uniform.triton_1_1_1", w); }, "uniform");
  EXPECT_THAT(audit.findings, only("out-of-range", "excluded end"));
  EXPECT_EQ(audit.greatest.value, 1);
  EXPECT_EQ(primitive("uniform.triton_1_1_1", uint32_t(audit.greatest.words.at(0))), 1);
}

TEST(TransformAudit, NotesWhatIsOnlyResolution) {
  const TransformAudit triton =
      audit_of([](uint32_t w) { return primitive("uniform.triton", w); }, "uniform");
  EXPECT_THAT(triton.findings, IsEmpty());
  EXPECT_THAT(triton.notes, Contains(HasSubstr("5.96e-08 of its mass: only the resolution of f")));

  const auto unclamped = [](uint32_t a, uint32_t b) {
    return static_cast<float>(toy::normal(a, b));
  };
  const TransformAudit normal = audit_of(unclamped, "normal");
  EXPECT_THAT(normal.findings, IsEmpty());
  EXPECT_THAT(normal.notes, Contains(HasSubstr("only the resolution of a word")));

  const auto in_double = [](uint64_t w) {
    return -std::log1p(-static_cast<double>(w >> 11) * 0x1p-53);
  };
  EXPECT_THAT(audit_of(in_double, "exponential").findings, IsEmpty());
  const auto narrow = [](uint32_t w) { return to_bfloat16(static_cast<float>(w >> 24) / 256); };
  EXPECT_THAT(audit_of(narrow, "uniform").findings, IsEmpty());
}

TEST(TransformAudit, AcceptsOverflowThatIsCorrectRounding) {
  const auto cauchy = [](uint32_t w) { return to_float16(primitive("cauchy", w)); };
  const TransformAudit audit = audit_of(cauchy, "cauchy");
  EXPECT_THAT(audit.findings, IsEmpty());
  EXPECT_EQ(audit.greatest.value, INFINITY);
}

TEST(TransformAudit, NamesTheWordThatGivesAnInfinityOrANaN) {
  const auto log_of_zero = [](uint64_t w) {
    return -std::log(static_cast<double>(w >> 11) * 0x1p-53);
  };
  EXPECT_THAT(audit_of(log_of_zero, "exponential").findings,
              only("out-of-range", "inf, from the word 0000000000000000"));
  const auto in_the_middle = [](uint32_t w) { return w == 0x40000000 ? NAN : toy::unit(w); };
  EXPECT_THAT(audit_of(in_the_middle, "uniform").findings, only("out-of-range", "word 40000000"));
}

TEST(TransformAudit, SearchesForExtremesThatLieAtNoEdge) {
  const auto hidden = [](uint32_t w) {
    return static_cast<float>((std::rotl(w, 11) ^ 0x5BD1E995) * 0x1p-32);
  };
  EXPECT_THAT(audit_of(hidden, "uniform").findings, only("out-of-range"));
  const auto floored = [](uint32_t w) {
    return std::max(-std::log(((w + 0x12345678) + 0.5) * 0x1p-32), 0x1p-24);
  };
  const TransformAudit audit = audit_of(floored, "exponential");
  EXPECT_THAT(audit.findings, only("truncated-tail", "least value is 5.96"));
  EXPECT_NEAR(audit.greatest.value, 33 * std::numbers::ln2, 1e-9);
}

TEST(TransformAudit, BlamesNoTailOnWordsThatItCannotSteer) {
  const auto hashed = [](uint32_t w) { return -std::log(toy::unit(toy::block(1, w)[0])); };
  const TransformAudit audit = audit_of(hashed, "exponential");
  EXPECT_THAT(audit.findings, IsEmpty());
  EXPECT_THAT(audit.notes, Contains(HasSubstr("scrambled")));
}

TEST(TransformAudit, CallsAWrongShapeNoMereTail) {
  const auto shifted = [](uint32_t w) { return 0.11 - 0.89 * std::log(toy::unit(w)); };
  EXPECT_THAT(audit_of(shifted, "exponential").findings, only("wrong-distribution"));
}

TEST(TransformAudit, FindsModuloBiasThatNoSampleWould) {
  const auto findings = [](auto word, uint32_t range) {
    const auto reduce = [range](decltype(word) w) { return std::int64_t(w % range); };
    return audit_of(reduce, "randint", {{"high", range}}).findings;
  };
  EXPECT_THAT(findings(uint32_t{}, 1'000'000), only("modulo-bias", "0.00023"));
  EXPECT_THAT(findings(uint32_t{}, 1 << 20), IsEmpty());
  EXPECT_THAT(findings(uint64_t{}, 1'000'000), IsEmpty());
}

TEST(TransformAudit, RefusesOtherWords) {
  EXPECT_THROW(audit_of([](std::uint16_t w) { return static_cast<float>(w); }, "uniform"),
               std::invalid_argument);
  EXPECT_THROW(audit_transform({.apply = {}, .words_per_value = 3}, {"uniform", {}}),
               std::invalid_argument);
}

}  // namespace
}  // namespace samebits::conformance
