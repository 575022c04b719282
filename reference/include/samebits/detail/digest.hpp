#pragma once

// What a digest sums, on the CPU and in CUDA kernels.

#include <cstdint>

namespace samebits::detail {

inline constexpr std::uint64_t kGoldenGamma = 0x9E3779B97F4A7C15;

/// SplitMix64's finalizer, a bijection.
constexpr std::uint64_t mix(std::uint64_t z) {
  z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9;
  z = (z ^ (z >> 27)) * 0x94D049BB133111EB;
  return z ^ (z >> 31);
}

/// `result` holds the result's bits, extended with zeros.
constexpr std::uint64_t digest_term(std::uint64_t index, std::uint64_t result) {
  return mix(result + index * kGoldenGamma);
}

}  // namespace samebits::detail
