#include "samebits/detail/xorwow.hpp"

#include <bitset>
#include <cstddef>

#include "samebits/curand.hpp"

namespace samebits::detail {
namespace {

/// Over GF(2). Bit n is the coefficient of x^n.
using Polynomial = std::bitset<std::size_t{2} * kXorwowBits>;

/// By Berlekamp and Massey's algorithm, from one bit of each word.
Polynomial minimal_polynomial() {
  curand::State state(curand::Generator::xorwow, 0, 0, 0);
  Polynomial history;
  Polynomial feedback = 1;
  Polynomial correction = 1;
  int length = 0;
  for (int n = 0; n < 2 * kXorwowBits; ++n) {
    history <<= 1;
    history[0] = ((state.word() ^ n) & 1) != 0;  // The Weyl sequence's low bit alternates.
    correction <<= 1;
    if ((history & feedback).count() % 2 == 1) {
      const Polynomial before = feedback;
      feedback ^= correction;
      if (2 * length <= n) {
        length = n + 1 - length;
        correction = before;
      }
    }
  }
  Polynomial reversed;
  for (int n = 0; n <= length; ++n) {
    reversed[n] = feedback[length - n];
  }
  return reversed;
}

Polynomial squared(const Polynomial& a, const Polynomial& modulus) {
  Polynomial square;
  for (std::size_t n = 0; n < kXorwowBits; ++n) {
    square[2 * n] = a[n];
  }
  for (std::size_t n = kXorwowBits; n-- > 0;) {
    if (square[n + kXorwowBits]) {
      square ^= modulus << n;
    }
  }
  return square;
}

XorwowJumps all_jumps() {
  const Polynomial modulus = minimal_polynomial();
  XorwowJumps jumps{};
  Polynomial power = 2;
  for (auto& jump : jumps) {
    for (int n = 0; n < kXorwowBits; ++n) {
      jump[n / 32] |= std::uint32_t{power[n]} << n % 32;
    }
    power = squared(power, modulus);
  }
  return jumps;
}

}  // namespace

const XorwowJumps& xorwow_jumps() {
  // A static would be made under a lock, which a fork could leave taken.
  thread_local const XorwowJumps jumps = all_jumps();
  return jumps;
}

}  // namespace samebits::detail
