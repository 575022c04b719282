#pragma once

// Hashes of short runs of values, and how much such a run can tell.

#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>

#include "bins.hpp"

namespace samebits::stats {

/// SplitMix64's finaliser: one to one.
inline std::uint64_t mixed(std::uint64_t word) {
  word = (word ^ (word >> 30U)) * 0xBF58476D1CE4E5B9;
  word = (word ^ (word >> 27U)) * 0x94D049BB133111EB;
  return word ^ (word >> 31U);
}

/// A hash that takes both zeros for one value.
inline std::uint64_t hash_of(double value) {
  return mixed(std::bit_cast<std::uint64_t>(value + 0.0));
}

/// Calls visit(start, hash) for each `length` successive values. The hash rolls, so the time does
/// not depend on `length`.
template <typename Visit>
void for_each_window(std::span<const double> values, std::size_t length, Visit visit) {
  constexpr std::uint64_t kBase = 0x9E3779B97F4A7C15;
  // A NaN equals nothing, not even another.
  const auto hash_at = [&](std::size_t i) {
    return std::isnan(values[i]) ? mixed(~i) : hash_of(values[i]);
  };
  std::uint64_t leaving = 1;
  std::uint64_t hash = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    hash = hash * kBase + hash_at(i);
    if (i < length) {
      leaving *= kBase;
    } else {
      hash -= leaving * hash_at(i - length);
    }
    if (i + 1 >= length) {
      visit(i + 1 - length, mixed(hash + kBase));
    }
  }
}

/// The mean evidence, in bits, of one value's being repeated.
inline double bits_per_value(const detail::Bins& bins) {
  double bits = 0;
  for (std::size_t bin = 0; bin < bins.size(); ++bin) {
    bits -= bins.probability(bin, bin + 1) * std::log2(bins.masses[bin]);
  }
  return bits;
}

}  // namespace samebits::stats
