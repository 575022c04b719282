#pragma once

// Tests of what pairs of ranks do not show: triples, single bits, and values that avoid each other
// or come too evenly.

#include <cstdint>
#include <span>

#include "samebits/stats/detail/histogram.hpp"
#include "samebits/stats/p_value.hpp"

namespace samebits::stats {

struct TriplesResult {
  PValue p{};
  /// What the two values before tell of the next one's cell.
  double bits = 0;
  std::size_t cells = 0;
};

/// Whether a value's cell depends on those of the two before it. The likelihood of a Dirichlet
/// mixture of second-order chains, over that of the best independent law, is an e-value. So the
/// p-value holds for any law, and the model only places the cells. A NaN starts the chain anew.
TriplesResult test_triples(std::span<const double> values, const Model& model);

struct BitPair {
  PValue p{};
  /// Bit `first` of an integer, and bit `second` of the one `lag` later.
  int first = 0;
  int second = 0;
  std::size_t lag = 0;
  std::uint64_t equal = 0;
  std::uint64_t pairs = 0;
};

/// The two bits that are equal too often or too seldom, of integers that should be uniform below
/// `range`: any two of one integer or of neighbours, and each with itself at the usual lags.
BitPair test_bits(std::span<const std::uint64_t> integers, long double range);

struct Collisions {
  PValue p{};
  std::size_t window = 0;
  std::uint64_t seen = 0;
  double expected = 0;
};

/// Whether too few values equal an earlier one of their window, for `range` equally likely values.
/// Each has a known chance of that, given those before, so Ville's inequality bounds the p-value.
Collisions test_collisions(std::span<const double> values, double range);

struct Balance {
  PValue p{};
  std::size_t cells = 0;
  /// The counts' deviation from their means, as a share of what chance gives.
  double deviation = 0;
};

/// Whether the counts lie too near to their means, as in a shuffled or stratified list. Each is
/// binomial given those before, and no value of a binomial has a chance above 0.4688 / sigma
/// (Baillon, Cominetti and Vaisman), so a bet on nearness is an e-value.
Balance test_balance(const Histogram& histogram);

}  // namespace samebits::stats
