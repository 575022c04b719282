#include <stdexcept>
#include <string>

#include "samebits/curand.hpp"
#include "samebits/detail/names.hpp"
#include "samebits/detail/xorwow.hpp"
#include "samebits/recipe.hpp"
#include "scalar/curand.hpp"
#include "scalar/float_mode.hpp"
#include "scalar/samplers.hpp"

namespace samebits::curand {
namespace {

using detail::high_half;
using detail::low_half;

template <typename Function>
std::array<typename Function::Value, 2> pair_of(const Function& function, State& state) {
  const DefaultFloatMode mode;
  const Block<std::uint32_t> block =
      scalar::block_from(state, sizeof(typename Function::Value) / 2);
  return {scalar::output(function, block, 0), scalar::output(function, block, 1)};
}

}  // namespace

Generator generator_named(std::string_view name) {
  if (name != "philox" && name != "xorwow") {
    throw std::invalid_argument("generator must be philox or xorwow, not " + in_quotes(name));
  }
  return name == "philox" ? Generator::philox : Generator::xorwow;
}

State::State(Generator generator, std::uint64_t seed, std::uint64_t subsequence,
             std::uint64_t offset)
    : generator_(generator), seed_(seed) {
  if (generator == Generator::philox) {
    subsequence_ = subsequence;
    used_ = offset % 4;
    advance_counter(offset / 4);
    return;
  }
  const std::uint32_t a = (low_half(seed) ^ 0xAAD26B49) * 1099087573U;
  const std::uint32_t b = (high_half(seed) ^ 0xF7DCEFDD) * 2591861531U;
  words_ = {123456789 + a, 362436069 ^ a, 521288629 + b, 88675123 ^ b, 5783321 + a};
  weyl_ = 6615241 + a + b;
  skip_subsequences(subsequence);
  skip(offset);
}

void State::advance_counter(std::uint64_t blocks) {
  counter_ += blocks;
  subsequence_ += counter_ < blocks ? 1 : 0;
  const auto block = philox<std::uint32_t>(
      {low_half(counter_), high_half(counter_), low_half(subsequence_), high_half(subsequence_)},
      {low_half(seed_), high_half(seed_)});
  words_ = {block[0], block[1], block[2], block[3], 0};
}

void State::jump(std::uint64_t count, int power) {
  for (; count != 0; count >>= 1, ++power) {
    if (count % 2 == 0) {
      continue;
    }
    const auto& coefficients = detail::xorwow_jumps()[power];
    State later = *this;
    std::array<std::uint32_t, 5> sum{};
    for (int n = 0; n < detail::kXorwowBits; ++n, later.xorwow_word()) {
      const std::uint32_t mask = 0 - (coefficients[n / 32] >> n % 32 & 1);
      for (std::size_t i = 0; i < sum.size(); ++i) {
        sum[i] ^= later.words_[i] & mask;
      }
    }
    words_ = sum;
  }
}

void State::skip(std::uint64_t words) {
  if (generator_ == Generator::philox) {
    const std::uint32_t place = used_ + words % 4;
    used_ = place % 4;
    advance_counter(words / 4 + place / 4);
    return;
  }
  // A jump costs as much as some hundreds of steps.
  constexpr int kSteppedBits = 8;
  const std::uint64_t stepped = words % (1U << kSteppedBits);
  jump(words >> kSteppedBits, kSteppedBits);
  weyl_ += low_half(words - stepped) * kWeylStep;
  for (std::uint64_t n = 0; n < stepped; ++n) {
    xorwow_word();
  }
}

void State::skip_subsequences(std::uint64_t count) {
  if (generator_ == Generator::philox) {
    subsequence_ += count;
    advance_counter(0);
  } else {
    jump(count, detail::kSubsequencePower);
  }
}

float State::uniform() {
  const DefaultFloatMode mode;
  return scalar::curand_uniform<float>({word()}, 0);
}

double State::uniform_double() {
  const DefaultFloatMode mode;
  return generator_ == Generator::philox ? scalar::output(detail::CurandShortDouble{}, {word()}, 0)
                                         : scalar::curand_uniform<double>({word(), word()}, 0);
}

std::array<double, 2> State::uniform2_double() { return pair_of(scalar::kCurandDouble, *this); }

std::array<float, 2> State::normal2() {
  return pair_of(detail::CurandNormal<float>{{}, -0.0F, 1}, *this);
}

std::array<double, 2> State::normal2_double() {
  return pair_of(detail::CurandNormal<double>{{}, -0.0, 1}, *this);
}

std::array<float, 2> State::log_normal2(float mean, float std) {
  return pair_of(detail::CurandLogNormal{{}, {{}, mean, std}}, *this);
}

std::array<double, 2> State::log_normal2_double(double mean, double std) {
  return pair_of(detail::TorchLogNormal<double>{{}, {{}, mean, std}}, *this);
}

template <typename Real>
template <typename Pair>
Real State::Spare<Real>::next(Kept wanted, Pair pair) {
  if (kept == wanted) {
    kept = Kept::nothing;
    return value;
  }
  const auto [first, second] = pair();
  *this = {second, wanted};
  return first;
}

float State::normal() {
  return spare_.next(Kept::normal, [&] { return normal2(); });
}

double State::normal_double() {
  return spare_double_.next(Kept::normal, [&] { return normal2_double(); });
}

float State::log_normal(float mean, float std) {
  return spare_.next(Kept::log_normal, [&] { return log_normal2(mean, std); });
}

double State::log_normal_double(double mean, double std) {
  return spare_double_.next(Kept::log_normal, [&] { return log_normal2_double(mean, std); });
}

std::uint32_t State::poisson(double rate) {
  const DefaultFloatMode mode;
  if (!(rate >= 0) || !scalar::is_finite(rate)) {
    throw std::invalid_argument("rate must be finite and not negative, not " + Value(rate).text());
  }
  return static_cast<std::uint32_t>(scalar::draw(detail::TorchPoisson<double>{}, *this, rate));
}

}  // namespace samebits::curand
