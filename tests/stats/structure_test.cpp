#include "samebits/stats/detail/structure.hpp"

#include <gtest/gtest.h>

#include <array>
#include <random>

#include "calibration.hpp"

namespace samebits::stats {
namespace {

constexpr int kRange = 256;

/// Those of triples, bits, collisions and balance.
std::array<double, 4> p_values_of(const std::vector<std::uint64_t>& integers) {
  static const Model model(Randint{0, kRange}, Format::float64);
  const std::vector<double> values(integers.begin(), integers.end());
  Histogram histogram(model);
  histogram.add(values);
  return {test_triples(values, model).p.value, test_bits(integers, kRange).p.value,
          test_collisions(values, kRange).p.value, test_balance(histogram).p.value};
}

template <typename Next>
std::vector<std::uint64_t> integers_from(Next next) {
  std::vector<std::uint64_t> integers;
  while (integers.size() < 2048) {
    integers.push_back(next(integers) % kRange);
  }
  return integers;
}

TEST(Structure, IsConservativeForSoundIntegers) {
  std::mt19937 engine(1);
  std::array<std::vector<double>, 4> all;
  for (int sample = 0; sample < 1000; ++sample) {
    const auto p_values = p_values_of(integers_from([&](const auto&) { return engine(); }));
    for (std::size_t test = 0; test < all.size(); ++test) {
      all[test].push_back(p_values[test]);
    }
  }
  std::ranges::for_each(all, expect_conservative);
}

TEST(Structure, EachTestHasAFaultThatItFinds) {
  std::mt19937 engine(1);
  const auto sums = integers_from([&](const auto& before) {
    return before.size() < 2 ? engine() : before.back() + before[before.size() - 2];
  });
  const auto alternating =
      integers_from([&](const auto& before) { return engine() * 2 + before.size() % 2; });
  const auto counting = integers_from([](const auto& before) { return before.size() * 77; });
  auto shuffled = counting;
  std::ranges::shuffle(shuffled, engine);
  EXPECT_LT(p_values_of(sums)[0], 1e-9);
  EXPECT_LT(p_values_of(alternating)[1], 1e-9);
  EXPECT_LT(p_values_of(counting)[2], 1e-9);
  EXPECT_LT(p_values_of(shuffled)[3], 1e-9);
}

}  // namespace
}  // namespace samebits::stats
