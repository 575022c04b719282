#pragma once

// What the p-values of many sound samples must look like.

#include <gtest/gtest.h>

#include <algorithm>
#include <span>
#include <vector>

#include "draws.hpp"
#include "samebits/stats/detail/counts.hpp"
#include "samebits/stats/ks.hpp"

namespace samebits::stats {

inline void expect_uniform(const std::vector<double>& p_values) {
  EXPECT_GT(ks_test(std::span(p_values), Uniform{}).p.value, kPasses);
}

/// At each level, no more of them are below it than chance allows a uniform.
inline void expect_conservative(const std::vector<double>& p_values) {
  for (const double level : {0.5, 0.1, 0.01, 0.001, 1e-5}) {
    const auto below = std::ranges::count_if(p_values, [&](double p) { return p <= level; });
    EXPECT_GT(binomial_at_least(below, p_values.size(), level).value, kPasses) << level;
  }
}

}  // namespace samebits::stats
