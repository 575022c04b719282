#pragma once

// Philox on the GPU's multiplier. It repeats the reference's constants on purpose: the two are
// compared with each other, so they share nothing.

#include <array>
#include <cstdint>

namespace samebits::cuda {

template <typename Word>
struct Words {
  Word x, y, z, w;

  __device__ Word operator[](unsigned j) const {
    const Word even = j == 0 ? x : z;
    const Word odd = j == 1 ? y : w;
    return j % 2 == 0 ? even : odd;
  }
};

inline constexpr std::uint32_t kWeyl0 = 0x9E3779B9;
inline constexpr std::uint32_t kWeyl1 = 0xBB67AE85;

struct Product {
  std::uint32_t low;
  std::uint32_t high;
};

/// Both halves from one instruction.
__device__ inline Product multiply_wide(std::uint32_t a, std::uint32_t b) {
  Product product{};
  asm("{.reg .b64 wide; mul.wide.u32 wide, %2, %3; mov.b64 {%0, %1}, wide;}"
      : "=r"(product.low), "=r"(product.high)
      : "r"(a), "r"(b));
  return product;
}

__device__ inline Words<std::uint32_t> philox_round(Words<std::uint32_t> c, std::uint32_t k0,
                                                    std::uint32_t k1) {
  const Product a = multiply_wide(c.x, 0xD2511F53);
  const Product b = multiply_wide(c.z, 0xCD9E8D57);
  return {b.high ^ c.y ^ k0, b.low, a.high ^ c.w ^ k1, a.low};
}

__device__ inline Words<std::uint32_t> philox_block(Words<std::uint32_t> c, std::uint32_t k0,
                                                    std::uint32_t k1, int rounds) {
  for (int round = 0; round < rounds; ++round, k0 += kWeyl0, k1 += kWeyl1) {
    c = philox_round(c, k0, k1);
  }
  return c;
}

/// The keys of ten rounds. As a kernel's parameter they cost its threads no arithmetic.
struct RoundKeys {
  explicit RoundKeys(std::uint64_t seed) {
    for (std::uint32_t round = 0; round < keys.size(); ++round) {
      keys[round] = {static_cast<std::uint32_t>(seed) + round * kWeyl0,
                     static_cast<std::uint32_t>(seed >> 32) + round * kWeyl1};
    }
  }

  std::array<uint2, 10> keys{};
};

__device__ inline Words<std::uint32_t> philox_block(Words<std::uint32_t> c,
                                                    const RoundKeys& schedule) {
#pragma unroll
  for (const uint2 key : schedule.keys) {
    c = philox_round(c, key.x, key.y);
  }
  return c;
}

__device__ inline Words<std::uint64_t> philox_block(Words<std::uint64_t> c, std::uint64_t k0,
                                                    std::uint64_t k1, int rounds) {
  constexpr std::uint64_t kA = 0xD2E7470EE14C6C93;
  constexpr std::uint64_t kB = 0xCA5A826395121157;
  for (int round = 0; round < rounds; ++round, k0 += 0x9E3779B97F4A7C15, k1 += 0xBB67AE8584CAA73B) {
    c = {__umul64hi(kB, c.z) ^ c.y ^ k0, kB * c.z, __umul64hi(kA, c.x) ^ c.w ^ k1, kA * c.x};
  }
  return c;
}

}  // namespace samebits::cuda
