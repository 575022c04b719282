#pragma once

// cuRAND's device API (10.4), bit for bit, for Philox4_32_10 and XORWOW.
//
//     samebits::curand::State state(samebits::curand::Generator::xorwow, seed, thread, 0);
//     const float u = state.uniform();
//
// curand_kernel.hpp has the same under cuRAND's own names.

#include <array>
#include <cstdint>
#include <string_view>

#include "samebits/philox.hpp"

namespace samebits::curand {

enum class Generator : std::uint8_t { philox, xorwow };

/// "philox" or "xorwow". Throws std::invalid_argument for any other.
Generator generator_named(std::string_view name);

/// One thread's place in a stream. It is plain data, which may be copied.
class State {
 public:
  /// As curand_init. The offset counts words.
  State(Generator generator, std::uint64_t seed, std::uint64_t subsequence, std::uint64_t offset);

  /// As curand.
  std::uint32_t word() { return generator_ == Generator::xorwow ? xorwow_word() : philox_word(); }

  /// These take a time that grows with the logarithm of the count, and keep a spare value.
  void skip(std::uint64_t words);
  void skip_subsequences(std::uint64_t count);

  /// In (0, 1].
  float uniform();
  /// A double takes one word under Philox, and two under XORWOW.
  double uniform_double();
  /// Each double takes two words.
  std::array<double, 2> uniform2_double();

  /// These make a pair, and keep its second value for the next call of the same function.
  float normal();
  double normal_double();
  float log_normal(float mean, float std);
  double log_normal_double(double mean, double std);

  /// These neither take nor leave a spare value.
  std::array<float, 2> normal2();
  std::array<double, 2> normal2_double();
  std::array<float, 2> log_normal2(float mean, float std);
  std::array<double, 2> log_normal2_double(double mean, double std);

  /// Throws std::invalid_argument unless the rate is finite and not negative.
  std::uint32_t poisson(double rate);

 private:
  enum class Kept : std::uint8_t { nothing, normal, log_normal };

  template <typename Real>
  struct Spare {
    Real value = 0;
    Kept kept = Kept::nothing;

    template <typename Pair>
    Real next(Kept wanted, Pair pair);
  };

  std::uint32_t xorwow_word() {
    const std::uint32_t t = words_[0] ^ words_[0] >> 2;
    words_ = {words_[1], words_[2], words_[3], words_[4], words_[4] ^ words_[4] << 4 ^ t ^ t << 1};
    weyl_ += kWeylStep;
    return words_[4] + weyl_;
  }

  std::uint32_t philox_word() {
    if (used_ == 4) {
      used_ = 0;
      advance_counter(1);
    }
    return words_[used_++];
  }

  void advance_counter(std::uint64_t blocks);
  /// By count·2^power steps, but for the Weyl sequence.
  void jump(std::uint64_t count, int power);

  static constexpr std::uint32_t kWeylStep = 362437;

  Generator generator_;
  /// XORWOW's shift register, or Philox's block.
  std::array<std::uint32_t, 5> words_{};
  std::uint32_t weyl_ = 0;
  /// How many of the block's words are spent.
  std::uint32_t used_ = 0;
  std::uint64_t seed_;
  std::uint64_t counter_ = 0;
  std::uint64_t subsequence_ = 0;
  Spare<float> spare_;
  Spare<double> spare_double_;
};

}  // namespace samebits::curand
