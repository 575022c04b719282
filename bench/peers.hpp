#pragma once

// Other libraries' Philox4x32-10, each with its own conversions, which match no GPU's.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

namespace samebits::bench {

inline constexpr std::uint32_t kSeed = 42;

enum class Law : std::uint8_t { bits, uniform, normal, exponential, cauchy };

struct Peer {
  Law law;
  const char* name;
  /// Writes `count` values of 32 bits, which is a multiple of 4.
  std::function<void(void* out, int count)> draw;
};

std::vector<Peer> random123_peers();
/// Each of MKL's methods. None in a build without it.
std::vector<Peer> mkl_peers();

}  // namespace samebits::bench
