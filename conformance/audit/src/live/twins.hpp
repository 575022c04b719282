#pragma once

// Twins are two elements that are equal at every seed, because they take the same random words.
// One pair in one draw proves nothing, least of all in a mask; the same pair at many seeds does.

#include <optional>
#include <span>

#include "live/driver.hpp"

namespace samebits::conformance::live {

/// Two twins, with the calls that hold them and those that lead from the one to the other.
struct Twins {
  std::optional<Counterexample> in_one_call;
  std::optional<Counterexample> in_two_calls;
};

/// Makes `calls` at some seeds to nominate pairs, and at fresh ones to test them. `entropy` is that
/// of one value, in bits. Whatever its distribution, a sampler whose values are independent gives
/// twins with a chance below `threshold`.
Twins find_twins(Driver& driver, const Script& calls, double entropy, double threshold);

/// At about how many seeds find_twins() makes calls of `count` values in all.
std::int64_t seeds_to_nominate(std::int64_t count, double entropy);

/// For independent values with one distribution, given which they are: log10 of the chance that
/// they come in this order. It is the p-value of their being equal, place by place, to some others.
double log10_chance_of_order(std::span<const double> values);

inline constexpr double kLeastEntropy = 1.0 / 256;

/// -log2 of the chance that two of the values are equal, and at least kLeastEntropy.
double collision_entropy(std::span<const double> values);

/// Word `index` of a stream that has nothing to do with any sampler's.
std::uint64_t unrelated_word(std::uint64_t seed, std::uint64_t index);

}  // namespace samebits::conformance::live
