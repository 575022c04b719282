#pragma once

// Philox as it comes out where umulhi sign-extends its operands.

#include <fmt/format.h>

#include <array>
#include <string_view>
#include <type_traits>

#include "diagnosis/explanation.hpp"
#include "samebits/philox.hpp"

namespace samebits::conformance {

struct SignedOperands {
  bool first;
  bool second;
  std::string_view name;
};

/// In Philox, the first operand is the multiplier and the second is the counter's word.
inline constexpr std::array<SignedOperands, 3> kSignedOperands{
    {{true, true, "both operands"}, {true, false, "one operand"}, {false, true, "one operand"}}};

inline Explanation signed_multiply(std::size_t bits, SignedOperands which) {
  return {Cause::signed_umulhi,
          fmt::format("Philox's {}-bit umulhi takes {} as signed", bits, which.name),
          {{"bits", std::to_string(bits)}}};
}

/// Taking an operand of n bits as negative lowers it by 2^n, and so the high half by the other one.
template <typename Word>
constexpr Word signed_umulhi(Word a, Word b, SignedOperands which) {
  const auto if_negative = [](Word word, Word then) {
    return static_cast<Word>(static_cast<std::make_signed_t<Word>>(word) >> (8 * sizeof word - 1)) &
           then;
  };
  return umulhi(a, b) - if_negative(a, which.first ? b : 0) - if_negative(b, which.second ? a : 0);
}

/// In place, on `count` counters given by columns.
template <typename Word>
void signed_philox(const std::array<Word*, 4>& c, std::size_t count, Key<Word> key, int rounds,
                   SignedOperands which) {
  using Constants = detail::PhiloxConstants<Word>;
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t i = 0; i < count; ++i) {
      const Word c0 = c[0][i];
      const Word c2 = c[2][i];
      c[0][i] = signed_umulhi(Constants::kMultiplier[1], c2, which) ^ c[1][i] ^ key[0];
      c[2][i] = signed_umulhi(Constants::kMultiplier[0], c0, which) ^ c[3][i] ^ key[1];
      c[1][i] = Constants::kMultiplier[1] * c2;
      c[3][i] = Constants::kMultiplier[0] * c0;
    }
    key = {key[0] + Constants::kKeyStep[0], key[1] + Constants::kKeyStep[1]};
  }
}

}  // namespace samebits::conformance
