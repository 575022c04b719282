#pragma once

// A variate as a table over the leading bits of its words.

#include <vector>

#include "inference/kernel.hpp"

namespace samebits::conformance::inference {

/// Divides the blocks into equally likely cells, and holds the variates that each can give.
class Cells {
 public:
  static constexpr int kBits = 12;

  /// For the block's value `output`. The variate is neither opaque nor reduced to a range.
  Cells(const Formula& formula, unsigned output);

  /// The words that the cell depends on. They are one word unless the variate takes a pair.
  const std::array<unsigned, 2>& words() const { return words_; }
  /// The function from those two words to their cell. It is a value, which a loop keeps in
  /// registers.
  auto indexer() const {
    return [shifts = shifts_](std::uint32_t first, std::uint32_t second) {
      return (first >> shifts[0] & kHalfMask) << kHalfBits | (second >> shifts[1] & kHalfMask);
    };
  }

  /// For each cell, 1 if it can give a variate in `wanted`.
  std::vector<std::uint8_t> that_meet(Interval wanted) const;
  /// About the chance of a variate in `wanted`.
  double chance_of(Interval wanted) const;
  /// Encloses the variates between these shares of the distribution.
  Interval quantiles(Interval shares) const;

 private:
  static constexpr int kHalfBits = kBits / 2;
  static constexpr std::uint32_t kHalfMask = (1U << kHalfBits) - 1;

  std::array<unsigned, 2> words_{};
  std::array<int, 2> shifts_{};
  std::vector<Interval> variates_;
  std::vector<double> sorted_lows_;
  std::vector<double> sorted_highs_;
};

/// In so many first values, no block size or GPU makes a difference.
inline constexpr std::size_t kMostClues = 128;
inline constexpr std::size_t kFewestToRank = 256;

/// A value of the data, and where its variate must lie.
struct Clue {
  Observation value;
  Interval variate;
};

/// For the formula's own parameters. Empty if the values cannot be its own.
std::vector<Clue> clues_by_value(const Formula& formula, const Observations& values);

/// For any positive scale and any shift, from each value's rank among kFewestToRank or more. Empty
/// if no scale and shift give their distribution.
std::vector<Clue> clues_by_rank(const Formula& formula, const Observations& values);

}  // namespace samebits::conformance::inference
