#pragma once

// Tests on counts, whose p-values hold however small the counts and the p-values are.

#include <cstddef>
#include <cstdint>
#include <span>

#include "samebits/stats/p_value.hpp"

namespace samebits::stats {

/// A probability that is known only to lie between two bounds.
struct Chance {
  double least = 0;
  double most = 0;
};

inline double middle(Chance chance) { return (chance.least + chance.most) / 2; }

/// Twice the log-likelihood ratio of `count` in `trials`, at the chance that suits it best.
double deviance(double count, double trials, Chance chance);

/// P(K <= count) and P(K >= count) for a binomial K. Exact down to 10^-300, and bounds below that.
/// They throw std::invalid_argument unless count <= trials and 0 <= chance <= 1.
PValue binomial_at_most(std::uint64_t count, std::uint64_t trials, double chance);
PValue binomial_at_least(std::uint64_t count, std::uint64_t trials, double chance);

/// Two-sided: twice the smaller tail, at the chance that suits `count` best.
PValue binomial_test(std::uint64_t count, std::uint64_t trials, Chance chance);

struct ChiSquaredResult {
  /// Pearson's.
  double statistic = 0;
  std::size_t degrees_of_freedom = 0;
  /// The textbook p-value of `statistic`. With small counts it can be far too small.
  PValue approximate_p{};
  /// A proven bound, from the likelihood ratio with a continuity correction. Judge by this one.
  PValue p{};
};

struct Cell {
  std::uint64_t count = 0;
  double probability = 0;
  /// The chance of this cell, for a value that is in no earlier one.
  Chance conditional{};
};

ChiSquaredResult chi_squared_test(std::span<const Cell> cells);

}  // namespace samebits::stats
