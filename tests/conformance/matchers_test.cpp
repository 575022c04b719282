#include "samebits/matchers.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest-spi.h>

#include <complex>
#include <vector>

#include "samebits/samebits.hpp"

namespace samebits::matchers {
namespace {

using testing::Not;

std::vector<float> normals(double std) {
  std::vector<float> values(1000);
  fill(values, "torch.normal", {{"seed", 7}, {"std", std}});
  return values;
}

TEST(Matchers, HoldAnArrayToARecipe) {
  const auto is_right = HasBitsOf("torch.normal", {{"seed", 7}, {"std", 3}});
  EXPECT_THAT(normals(3), is_right);
  EXPECT_THAT(normals(9), Not(is_right));
  EXPECT_NONFATAL_FAILURE(EXPECT_THAT(normals(9), is_right), "cause: wrong-parameter");
  EXPECT_NONFATAL_FAILURE(EXPECT_THAT(normals(9), is_right), "as with a variance for a std");
}

TEST(Matchers, HoldAnArrayToAnother) {
  const std::vector<float> zeros{0.0F, 0.0F};
  const std::vector<float> signed_zeros{0.0F, -0.0F};
  EXPECT_THAT(zeros, HasBitsOf(zeros));
  EXPECT_NONFATAL_FAILURE(EXPECT_THAT(signed_zeros, HasBitsOf(zeros)), "1 of 2 elements differ");
}

TEST(Matchers, HoldAnArrayToAConjugate) {
  using Complex = std::vector<std::complex<float>>;
  const Complex input{{1, 2}, {3, 0}, {-5, -6}};
  EXPECT_THAT((Complex{{1, -2}, {3, -0.0F}, {-5, 6}}), IsConjugateOf(input));
  const Complex subtracted{{1, -2}, {3, 0}, {-5, 6}};
  EXPECT_NONFATAL_FAILURE(EXPECT_THAT(subtracted, IsConjugateOf(input)), "cause: signed-zero");
}

TEST(Matchers, AuditASampler) {
  const auto sampler_of = [](const char* recipe) {
    return [=](const View& out, Generator& generator) { generator.fill(out, recipe); };
  };
  conformance::LiveAuditOptions quick{.sample_size = 1 << 14};
  EXPECT_THAT(sampler_of("samebits.cauchy"), IsSound({"cauchy", {}}, {}, quick));
  EXPECT_NONFATAL_FAILURE(
      EXPECT_THAT(sampler_of("samebits.cauchy"), IsSound({"cauchy", {{"sigma", 2}}}, {}, quick)),
      "cause: wrong-distribution");
  EXPECT_THAT(sampler_of("flaggems.cauchy"), Not(IsSound({"cauchy", {}}, {}, quick)));
  quick.waive = {"stream-overlap"};
  EXPECT_THAT(sampler_of("flaggems.cauchy"), IsSound({"cauchy", {}}, {}, quick));
}

}  // namespace
}  // namespace samebits::matchers
