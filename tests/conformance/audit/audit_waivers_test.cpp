// A waiver excuses its fault, and hides no second one.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "audit_samples.hpp"

namespace samebits::conformance {
namespace {

using reports::Status;
using Calls = std::vector<Values>;

constexpr std::size_t kCount = 1 << 15;

/// A mistake made in two successive calls of a normal sampler.
struct Mistake {
  std::string cause;
  std::function<void(Calls&)> make;
};

Mistake in_each_value(std::string cause, std::function<double(const Values&, std::size_t)> change) {
  return {std::move(cause), [change = std::move(change)](Calls& calls) {
            for (Values& values : calls) {
              for (std::size_t i = 0; i < values.size(); ++i) {
                values[i] = change(values, i);
              }
            }
          }};
}

/// In the order in which a kernel could make them, so that none undoes another.
std::vector<Mistake> mistakes() {
  return {
      in_each_value("correlated",
                    [](const Values& x, std::size_t i) {
                      return i < 3 ? x[i] : 0.1 * x[i - 3] + 0.995 * x[i];
                    }),
      in_each_value(
          "wrong-distribution",
          [](const Values& x, std::size_t i) { return i % 101 == 0 ? 0.5 + x[i] / 1e3 : x[i]; }),
      in_each_value("truncated-tail",
                    [](const Values& x, std::size_t i) { return std::max(x[i], -3.0); }),
      in_each_value("lost-precision",
                    [](const Values& x, std::size_t i) -> double {
                      return to_float(to_float16(static_cast<float>(x[i])));
                    }),
      in_each_value("repeats",
                    [](const Values& x, std::size_t i) { return i % 16 == 7 ? x[i - 1] : x[i]; }),
      {"stream-overlap",
       [](Calls& calls) { std::copy_n(calls[0].end() - 10'000, 10'000, calls[1].begin()); }},
      in_each_value("out-of-range",
                    [](const Values& x, std::size_t i) { return i % 4999 == 0 ? NAN : x[i]; }),
  };
}

AuditResult audit_with(std::initializer_list<Mistake> made, const Causes& waive) {
  Calls calls{drawn(kCount, 1, normal), drawn(kCount, 2, normal)};
  for (const Mistake& mistake : made) {
    mistake.make(calls);
  }
  return audit_of(calls, {"normal", {}}, DType::float32, {.waive = waive, .dtype_is_known = true});
}

std::size_t count_with(const AuditResult& result, Status status) {
  return std::ranges::count(result.findings, status,
                            [](const AuditFinding& each) { return each.status; });
}

TEST(AuditWaiver, LeavesEveryOtherCaseToPass) {
  for (const Mistake& mistake : mistakes()) {
    const AuditResult result = audit_with({mistake}, {mistake.cause});
    EXPECT_EQ(count_with(result, Status::waived), 1) << mistake.cause;
    EXPECT_EQ(count_with(result, Status::pass), result.findings.size() - 1) << reasons_in(result);
  }
}

TEST(AuditWaiver, HidesNoSecondFault) {
  const std::vector<Mistake> all = mistakes();
  for (auto first = all.begin(); first != all.end(); ++first) {
    for (auto second = first + 1; second != all.end(); ++second) {
      SCOPED_TRACE(first->cause + " and " + second->cause);
      // Beside another misfit, a cut tail is a part of the wrong distribution.
      const bool is_one = first->cause == "wrong-distribution" && second->cause == "truncated-tail";
      const AuditResult result = audit_with({*first, *second}, {second->cause});
      EXPECT_EQ(causes_in(result), Causes{first->cause}) << reasons_in(result);
      EXPECT_EQ(count_with(result, Status::waived), is_one ? 0 : 1) << reasons_in(result);
    }
  }
}

TEST(AuditWaiver, OfAGrossMisfitLeavesCorrelationToBeSeen) {
  const Mistake shrunk{"wrong-distribution", [](Calls& calls) {
                         for (Values& values : calls) {
                           std::ranges::for_each(values, [](double& x) { x = 0.5 + x / 1e4; });
                         }
                       }};
  EXPECT_EQ(causes_in(audit_with({shrunk}, {shrunk.cause})), Causes{});
  EXPECT_EQ(causes_in(audit_with({mistakes().front(), shrunk}, {shrunk.cause})),
            Causes{"correlated"});
}

TEST(AuditWaiver, OfARunOfOneValueLeavesTheRestItsFullWeight) {
  const auto ending_in_zeros = [](double p) {
    Values values = drawn(50'000, 1, std::bernoulli_distribution(p));
    std::fill_n(values.rbegin(), 1000, 0);
    return audit_of({values}, {"bernoulli", {{"p", 0.3}}}, DType::int64, {.waive = {"repeats"}});
  };
  EXPECT_EQ(causes_in(ending_in_zeros(0.3)), Causes{});
  EXPECT_EQ(causes_in(ending_in_zeros(0.27)), Causes{"wrong-distribution"});
}

TEST(AuditWaiver, OfValuesOutOfRangeCoversOnlyRareOnes) {
  for (const std::size_t count : {50, 50'000}) {
    const Values values =
        drawn(count, 1, [](Engine& e) { return uniform(e) < 0.4 ? NAN : normal(e); });
    EXPECT_EQ(
        causes_in(audit_of({values}, {"normal", {}}, DType::float32, {.waive = {"out-of-range"}})),
        Causes{"wrong-distribution"});
  }
  const Values die = drawn(kCount, 1, [](Engine& e) { return static_cast<double>(1 + e() % 6); });
  EXPECT_EQ(causes_in(audit_of({die}, {"randint", {{"high", 6}}}, DType::int64,
                               {.waive = {"out-of-range"}})),
            Causes{"wrong-distribution"});
}

TEST(AuditWaiver, OfModuloBiasCoversNoOtherMisfit) {
  const auto audit_of_words = [](std::uint64_t kept) {
    const Values values = drawn(kCount, 1, [kept](Engine& e) {
      return static_cast<double>(((e() >> 32U) & kept) % 3'000'000'000);
    });
    return audit_of({values}, {"randint", {{"high", 3e9}}}, DType::int64,
                    {.waive = {"modulo-bias"}});
  };
  EXPECT_EQ(causes_in(audit_of_words(~0U)), Causes{});
  EXPECT_EQ(causes_in(audit_of_words(~1U)), Causes{"wrong-distribution"});
}

}  // namespace
}  // namespace samebits::conformance
