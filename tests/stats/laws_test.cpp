#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "data_file.hpp"
#include "samebits/stats/detail/traits.hpp"

namespace samebits::stats {
namespace {

TEST(Laws, HaveSciPysCdfs) {
  const std::vector<Distribution> laws{Gamma{0.05, 4},
                                       Gamma{2, 4},
                                       Gamma{1e6, 4},
                                       Beta{0.5, 0.5},
                                       Beta{2, 5},
                                       Beta{3000, 1e5},
                                       Binomial{40, 0.3},
                                       Binomial{1e9, 0.3},
                                       Geometric{0.2},
                                       Gumbel{1, 2},
                                       Laplace{1, 2},
                                       TruncatedNormal{1, 2, -1, 7},
                                       TruncatedNormal{0, 1, 8, 9},
                                       Poisson{2e5}};
  for (const auto& [number, x, chance] : data_rows<3>("cdf.txt")) {
    EXPECT_NEAR(probability_at_most(laws.at(static_cast<std::size_t>(number)), x), chance,
                1e-6 * std::min(chance, 1 - chance) + 1e-14)
        << "law " << number << " at " << x;
  }
}

TEST(Laws, ATableFollowsItsFunction) {
  const auto logistic = [](double x) { return 1 / (1 + std::exp(-x)); };
  std::size_t asked = 0;
  const Distribution table = tabulate([&](std::span<const double> points) {
    asked += points.size();
    std::vector<double> chances(points.size());
    std::ranges::transform(points, chances.begin(), logistic);
    return chances;
  });
  for (int n = -300; n <= 300; ++n) {
    const double x = n / 9.7;
    const double tail = logistic(-std::fabs(x));
    EXPECT_NEAR(probability_at_most(table, x), logistic(x), std::min(0x1p-26, tail / 256) + 1e-15);
  }
  // A CDF that is an integral takes a millisecond for each.
  EXPECT_LT(asked, 3000);
}

}  // namespace
}  // namespace samebits::stats
