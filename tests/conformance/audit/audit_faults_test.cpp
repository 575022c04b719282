// Each faulty sampler is caught, and has one cause.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <limits>
#include <numbers>

#include "audit_samples.hpp"

namespace samebits::conformance {
namespace {

using testing::HasSubstr;

constexpr std::size_t kCount = 1 << 16;
constexpr double kInfinity = std::numeric_limits<double>::infinity();
const Distribution kNormal{"normal", {}};
const Distribution kUniform{"uniform", {}};

void expect_only(const AuditResult& result, const std::string& cause,
                 const std::string& words = "") {
  EXPECT_EQ(causes_in(result), Causes{cause}) << reasons_in(result);
  EXPECT_THAT(reasons_in(result), HasSubstr(words));
}

AuditResult of_sampler(const Distribution& law, const std::function<double(Engine&)>& one,
                       DType dtype = DType::float32, std::size_t count = kCount) {
  return audit_of({drawn(count, 1, one)}, law, dtype);
}

Values part(const Values& values, std::ptrdiff_t first, std::ptrdiff_t count) {
  return {values.begin() + first, values.begin() + first + count};
}

double coin(Engine& engine) { return static_cast<double>(engine() & 1U); }

TEST(AuditFaults, OverlapInEveryKindOfValue) {
  const Values stream = drawn(kCount, 1, normal);
  for (const DType dtype : {DType::bfloat16, DType::float16, DType::float32, DType::float64}) {
    expect_only(audit_of({part(stream, 0, 100), part(stream, 28, 100)}, kNormal, dtype),
                "stream-overlap",
                "72 of the second call's 100 values repeat the first's, 28 places earlier");
  }
  expect_only(audit_of({part(stream, 0, 30'000), part(stream, 29'996, 30'000)}, kNormal),
              "stream-overlap", "4 of the second call's");
  expect_only(audit_of({stream, stream, stream}, kNormal), "stream-overlap", "in the same places");
  const Values bits = drawn(kCount, 1, coin);
  expect_only(
      audit_of({part(bits, 0, 5000), part(bits, 4900, 5000)}, {"bernoulli", {}}, DType::int64),
      "stream-overlap", "4900 places earlier");
}

TEST(AuditFaults, OverlapInAnotherOrder) {
  const Values first = drawn(5000, 1, normal);
  Values second = first;
  std::ranges::shuffle(second, Engine(2));
  expect_only(audit_of({first, second}, kNormal), "stream-overlap", "in no fixed order");
}

TEST(AuditFaults, TilesRowsAndLanesThatRepeat) {
  for (const auto& [count, period] : {std::pair(20, 5), {4096, 1024}, {65'536, 37}}) {
    Values values = drawn(count, 1, normal);
    for (int i = period; i < count; ++i) {
      values[i] = values[i - period];
    }
    expect_only(audit_of({values}, kNormal), "repeats", std::to_string(period) + " places before");
  }
  Values values = drawn(kCount, 1, normal);
  for (std::size_t i = 3; i < kCount; i += 4) {
    values[i] = values[i - 1];
  }
  expect_only(audit_of({values}, kNormal, DType::bfloat16), "repeats", "1 place before");
}

TEST(AuditFaults, TooFewBits) {
  expect_only(of_sampler(kUniform, [](Engine& e) { return uniform(e, 16); }), "repeats",
              "or too few random bits");
}

TEST(AuditFaults, AConstantThatANarrowerFormatHolds) {
  const Distribution narrow{"uniform", {{"low", 256}, {"high", 257}}};
  expect_only(audit_of({Values(1000, 256)}, narrow), "wrong-distribution");
  const Distribution bell{"normal", {{"mean", 1024}, {"std", 0.5}}};
  expect_only(audit_of({Values(1000, 1024)}, bell), "wrong-distribution");

  const auto coarse = [](Engine& e) -> double {
    return to_float(to_bfloat16(static_cast<float>(100 + normal(e))));
  };
  EXPECT_EQ(reasons_in(of_sampler({"normal", {{"mean", 100}}}, coarse)), "");
}

TEST(AuditFaults, OneValueThatRecurs) {
  Values values = drawn(2 * kCount, 1, normal);
  for (std::size_t i = 0; i < values.size(); i += 4099) {  // No lane's fault, then.
    values[i] = 0;
  }
  expect_only(audit_of({values}, kNormal), "repeats", "32 of 131072 values are exactly 0;");
}

TEST(AuditFaults, ARepeatBeyondWhatIsKeptInMemory) {
  Values values = drawn(5'000'000, 1, coin);
  std::copy_n(values.begin() + 1'000'000, 300'000, values.begin() + 2'300'000);
  expect_only(audit_of({values}, {"bernoulli", {}}, DType::float16), "repeats",
              "1300000 places before");
}

TEST(AuditFaults, ValuesThatCannotOccur) {
  expect_only(of_sampler(
                  kUniform, [](Engine& e) { return uniform(e); }, DType::bfloat16),
              "out-of-range", "the excluded end");
  const auto closed = [](Engine& e) { return static_cast<double>(e() % 1001); };
  expect_only(of_sampler({"randint", {{"high", 1000}}}, closed, DType::int64), "out-of-range");
  const std::vector<std::pair<Distribution, double>> strays{
      {kNormal, std::nan("")},     {kNormal, -kInfinity},        {kNormal, 1e30},
      {{"cauchy", {}}, kInfinity}, {{"exponential", {}}, -1e-9}, {{"log_normal", {}}, 0},
      {{"poisson", {}}, 2.5},      {{"bernoulli", {}}, 2}};
  for (const auto& [law, stray] : strays) {
    expect_only(audit_of({{1, stray}}, law), "out-of-range", "at index 1 of the first call");
  }
  expect_only(audit_of({{std::nan("")}}, kNormal), "out-of-range", "is NaN");
}

TEST(AuditFaults, OutliersWhereTheLawHasNoMass) {
  const auto with = [](const Distribution& law, const std::function<double(Engine&)>& one,
                       double outlier, std::size_t copies) {
    Values values = drawn(100'000, 1, one);
    for (std::size_t i = 1; i <= copies; ++i) {
      values[i * 9973] = outlier;
    }
    return audit_of({values}, law);
  };
  const Distribution exponential{"exponential", {}};
  const std::exponential_distribution<double> waiting;
  expect_only(with(kNormal, normal, -20, 5), "out-of-range", "5 of 100000 values");
  expect_only(with(kNormal, normal, 9, 1), "out-of-range", "at index 9973");
  expect_only(with(exponential, waiting, 700, 1), "out-of-range");
  expect_only(with(exponential, waiting, 46, 1), "out-of-range");
  expect_only(with({"cauchy", {}}, std::cauchy_distribution<double>(), -1.6e16, 1), "out-of-range");
  expect_only(with({"poisson", {{"rate", 4}}}, std::poisson_distribution(4), 40, 1),
              "out-of-range");
  expect_only(with({"poisson", {{"rate", 400}}}, std::poisson_distribution(400), 0, 1),
              "out-of-range");
  expect_only(with({"log_normal", {}}, std::lognormal_distribution<double>(1, 2), 1e-20, 1),
              "out-of-range");
  // Each is possible alone, but not five times.
  expect_only(with(kNormal, normal, -6.5, 5), "wrong-distribution");
  EXPECT_EQ(reasons_in(with(kNormal, normal, -6.5, 1)), "");
  // At an edge of the support, resolution does gather mass.
  EXPECT_EQ(reasons_in(with(exponential, waiting, 0, 1)), "");
}

TEST(AuditFaults, AMisfitIsNotCalledAnythingElse) {
  for (const double p : {0.05, 0.25, 0.28, 0.35, 0.9}) {
    expect_only(
        of_sampler({"bernoulli", {{"p", 0.3}}}, std::bernoulli_distribution(p), DType::int64),
        "wrong-distribution");
  }
  for (const double rate : {0.5, 3.7, 4.4}) {
    expect_only(
        of_sampler({"poisson", {{"rate", 4}}}, std::poisson_distribution(rate), DType::int64),
        "wrong-distribution");
  }
  const auto word = [](Engine& e) { return static_cast<double>(e() >> 32U); };
  for (const double high : {4.6e9, 5e9, 8e9}) {
    expect_only(of_sampler({"randint", {{"high", high}}}, word, DType::int64),
                "wrong-distribution");
  }
}

TEST(AuditFaults, LostPrecisionWhereTheDtypeIsKnown) {
  const auto keeping = [](int bits, DType dtype, bool dtype_is_known) {
    const Values values = drawn(kCount, 1, [bits](Engine& e) {
      const double x = normal(e);
      const double step = std::ldexp(1, std::ilogb(x) + 1 - bits);
      return std::trunc(x / step) * step;
    });
    return audit_of({values}, kNormal, dtype, {.dtype_is_known = dtype_is_known});
  };
  for (const int bits : {5, 8, 11, 16, 21}) {
    expect_only(keeping(bits, DType::float32, true), "lost-precision",
                "more than " + std::to_string(bits) + " significant bits");
  }
  expect_only(keeping(8, DType::float16, true), "lost-precision");
  expect_only(keeping(4, DType::bfloat16, true), "lost-precision");
  expect_only(keeping(11, DType::float64, true), "lost-precision");
  EXPECT_EQ(reasons_in(keeping(24, DType::float64, true)), "");
  EXPECT_EQ(reasons_in(keeping(8, DType::float32, false)), "");
}

TEST(AuditFaults, MoreInfinitiesThanOverflowExplains) {
  const auto overflowing = [](Engine& e) {
    const double x = std::cauchy_distribution<double>()(e);
    return std::abs(x) > 500 ? x * kInfinity : x;
  };
  expect_only(of_sampler({"cauchy", {}}, overflowing, DType::float16), "out-of-range", "infinite");
}

TEST(AuditFaults, AClosedUniformMayReachItsEnd) {
  EXPECT_EQ(reasons_in(audit_of({{0.3, 1}}, kUniform, DType::float32, {.closed = true})), "");
  expect_only(audit_of({{0.3, 1.1}}, kUniform, DType::float32, {.closed = true}), "out-of-range");
}

TEST(AuditFaults, WrongShapes) {
  const std::string cause = "wrong-distribution";
  const auto floored = [](Engine& e) { return 0.11 - 0.89 * std::log1p(-uniform(e)); };
  expect_only(of_sampler({"exponential", {}}, floored), cause, "is below 0.11");
  for (const double scale : {0.001, 0.9, 1.05, 3.0}) {
    for (const DType dtype : {DType::bfloat16, DType::float32}) {
      expect_only(of_sampler(kNormal, [&](Engine& e) { return scale * normal(e); }, dtype), cause);
    }
  }
  expect_only(of_sampler(kNormal, [](Engine&) { return 0.0; }), cause);
  expect_only(of_sampler(kNormal, [](Engine& e) { return e() % 200 == 0 ? 0 : normal(e); }), cause);
  expect_only(of_sampler(kNormal, [](Engine& e) { return normal(e) * (e() % 300 == 0 ? 5 : 1); }),
              cause);
  for (const double p : {0.01, 0.48, 0.99}) {
    expect_only(of_sampler({"bernoulli", {{"p", p}}}, coin, DType::int64), cause);
    expect_only(of_sampler({"bernoulli", {}}, std::bernoulli_distribution(p), DType::int64), cause);
  }
  const auto bell = [](Engine& e) {
    return std::max(0.0, std::round(20 + std::sqrt(20) * normal(e)));
  };
  expect_only(of_sampler({"poisson", {{"rate", 20}}}, bell, DType::int64), cause);
  const auto even = [](Engine& e) { return static_cast<double>(e() >> 33U << 1U); };
  expect_only(of_sampler({"randint", {{"high", 0x1p32}}}, even, DType::int64), cause, "bit 0");
}

TEST(AuditFaults, CutTails) {
  const std::string cause = "truncated-tail";
  expect_only(of_sampler(kNormal, [](Engine& e) { return std::clamp(normal(e), -3.0, 3.0); }),
              cause, "below -3 or above 3");
  const auto rejected = [](Engine& e) { return -std::log1p(-0.99 * uniform(e)); };
  expect_only(of_sampler({"exponential", {}}, rejected), cause, "none of 65536 values is above 4.");
  const auto cauchy = [](Engine& e) {
    return std::tan(0.998 * std::numbers::pi * (uniform(e) - 0.5));
  };
  expect_only(of_sampler({"cauchy", {}}, cauchy, DType::float16), cause);
}

TEST(AuditFaults, ModuloBias) {
  for (const auto& [bits, range] : {std::pair(32, 200'000'000), {16, 10'000}, {8, 100}}) {
    const auto reduced = [&, bits = bits, range = range](Engine& e) {
      return static_cast<double>((e() >> (64 - bits)) % range) - 5;
    };
    expect_only(of_sampler({"randint", {{"low", -5}, {"high", range - 5}}}, reduced, DType::int64,
                           bits == 32 ? 1 << 20 : kCount),
                "modulo-bias", std::to_string(bits) + "-bit word");
  }
  const auto tilted = [](Engine& e) { return std::floor(2e8 * std::pow(uniform(e, 53), 1.1)); };
  expect_only(of_sampler({"randint", {{"high", 2e8}}}, tilted, DType::int64), "wrong-distribution");
}

TEST(AuditFaults, Correlation) {
  for (const double rho : {0.1, 0.99}) {
    double last = 0;
    const auto drifting = [&](Engine& e) {
      return last = rho * last + std::sqrt(1 - rho * rho) * normal(e);
    };
    expect_only(of_sampler(kNormal, drifting), "correlated", "values 1 apart");
  }
  const Values first = drawn(3000, 1, normal);
  Values sorted = drawn(kCount, 1, normal);
  std::ranges::sort(sorted);
  expect_only(audit_of({sorted}, kNormal), "correlated");
  Values mirrored = first;
  std::ranges::transform(first, mirrored.begin(), std::negate{});
  expect_only(audit_of({first, mirrored}, kNormal), "correlated", "a correlation of -1");
  expect_only(audit_of({first, part(mirrored, 777, 2000)}, kNormal), "correlated", "i - 777");
  Values joined = drawn(5000, 2, normal);
  std::transform(joined.begin(), joined.begin() + 1000, joined.begin() + 1357, std::negate{});
  expect_only(audit_of({joined}, kNormal), "correlated", "values 1357 apart");
}

TEST(AuditFaults, Seeds) {
  const auto compare = [](const Values& a, const Values& b, Calls calls) {
    return audit_of({a, b}, kNormal, DType::float32, {.calls = calls});
  };
  const Values first = drawn(1000, 1, normal);
  Values swapped = first;
  std::swap(swapped[10], swapped[20]);
  EXPECT_EQ(reasons_in(compare(first, first, Calls::same_seed)), "");
  EXPECT_EQ(reasons_in(compare(first, drawn(1000, 2, normal), Calls::different_seeds)), "");
  expect_only(compare(first, swapped, Calls::same_seed), "not-reproducible",
              "2 of 1000 places, from index 10 on: the same values in another order");
  expect_only(compare(first, first, Calls::different_seeds), "seed-ignored");
  expect_only(compare(first, part(first, 1, 999), Calls::different_seeds), "correlated");
}

TEST(AuditFaults, ASampleThatCouldShowNothingIsUndecided) {
  const auto fit_of = [](const AuditResult& result) {
    return *std::ranges::find(result.findings, "audit.distribution", &AuditFinding::id);
  };
  const Distribution rare{"bernoulli", {{"p", 0.001}}};
  const Distribution narrow{"normal", {{"mean", 1024}, {"std", 0.5}}};
  for (const AuditResult& result :
       {audit_of({{0.0}}, kNormal), of_sampler(kNormal, normal, DType::float32, 30),
        audit_of({Values(5000, 0)}, rare, DType::int64),
        audit_of({Values(5000, 1024)}, narrow, DType::bfloat16)}) {
    EXPECT_EQ(fit_of(result).status, reports::Status::error);
    EXPECT_THAT(fit_of(result).reason, testing::StartsWith("undecided: "));
  }
  for (const AuditResult& result :
       {of_sampler(kNormal, normal, DType::float32, 40),
        of_sampler(rare, std::bernoulli_distribution(0.001), DType::int64),
        audit_of({Values(3, 1)}, {"bernoulli", {{"p", 1}}}, DType::int64)}) {
    EXPECT_EQ(fit_of(result).status, reports::Status::pass);
  }
  expect_only(audit_of({Values(50'000, 0)}, rare, DType::int64), "wrong-distribution");
}

TEST(AuditFaults, WhatIsSaidToBeDetectableIs) {
  const auto cut_by = [](double mass) {
    return of_sampler({"exponential", {}},
                      [=](Engine& e) { return -std::log1p((mass - 1) * uniform(e)); });
  };
  const AuditResult sound = cut_by(0);
  const double mass =
      std::ranges::find(sound.findings, "audit.tails", &AuditFinding::id)->audit->detectable;
  expect_only(cut_by(1.01 * mass), "truncated-tail");
  EXPECT_EQ(reasons_in(cut_by(mass / 2)), "");
}

}  // namespace
}  // namespace samebits::conformance
