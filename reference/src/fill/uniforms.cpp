#include "samebits/detail/uniforms.hpp"

#include <algorithm>
#include <stdexcept>
#include <type_traits>

#include "samebits/detail/philox_columns.hpp"
#include "scalar/dealer.hpp"
#include "scalar/stream.hpp"
#include "scalar/torch.hpp"
#include "scalar/triton.hpp"

namespace samebits::scalar {
namespace {

using detail::Uniforms;

/// `word(k)` is word k of the value's block, and the value is output j.
template <detail::Variate kVariate, typename Real>
Uniforms uniforms_of(auto word, unsigned j, detail::UniformRule rule) {
  using detail::Variate;
  const auto uniform = [&](unsigned k) -> double {
    if constexpr (kVariate == Variate::triton_uniform || kVariate == Variate::triton_pair) {
      return uint_to_uniform_float(word(k), rule);
    } else if constexpr (std::is_same_v<Real, float>) {
      return centred_word(word(k));
    } else {
      return curand_uniform<Real>({word(0), word(1), word(2), word(3)}, k);
    }
  };
  if constexpr (kVariate == Variate::triton_pair || kVariate == Variate::curand_pair) {
    return {uniform(j & 2), uniform(j | 1), j % 2 == (kVariate == Variate::triton_pair ? 1 : 0)};
  } else if constexpr (kVariate == Variate::curand_complement) {
    const double v = nearer_end(word(j));
    return {word(j) < detail::TorchFineExponential::kSeriesLimit ? 1 - v : v};
  } else {
    return {uniform(j)};
  }
}

/// The blocks of some indices. Neighbours that have the same one share it.
template <typename Word>
class SharedBlocks {
 public:
  /// Flattened, so that the dealer stays in registers.
  [[gnu::flatten, gnu::noinline]] SharedBlocks(const detail::BlockPlan& plan,
                                               std::span<const std::uint64_t> indices) {
    Dealer dealer(plan);
    std::array<std::uint64_t, 2> last{};
    std::size_t count = 0;
    for (std::size_t n = 0; n < indices.size(); ++n) {
      const detail::Source source = dealer.source_at(indices[n]);
      if (count == 0 || source.counter[0] != last[0] || source.counter[1] != last[1]) {
        last = source.counter;
        set(count++, counter_words<Word>(last));
      }
      places_[n] = static_cast<std::uint16_t>(4 * (count - 1) + source.output);
    }
    encrypt(plan, count);
  }

  Word word_of(std::size_t n, unsigned k) const { return words_[k][places_[n] / 4]; }
  unsigned output_of(std::size_t n) const { return places_[n] % 4; }

 private:
  static constexpr std::size_t kLength = detail::UniformColumns::kLength;
  using Column = std::array<Word, kLength>;

  Block<Word> get(std::size_t i) const {
    return {words_[0][i], words_[1][i], words_[2][i], words_[3][i]};
  }

  void set(std::size_t i, const Block<Word>& block) {
    words_[0][i] = block[0];
    words_[1][i] = block[1];
    words_[2][i] = block[2];
    words_[3][i] = block[3];
  }

  [[gnu::noinline]] void encrypt(const detail::BlockPlan& plan, std::size_t count) {
    const std::array columns{words_[0].data(), words_[1].data(), words_[2].data(),
                             words_[3].data()};
    if (plan.variation) {
      plan.variation->rewrite<Word>(columns, count);
    }
    const Key<Word> key = key_of<Word>(plan.seed);
    if constexpr (sizeof(Word) == 4) {
      std::array<Column, 2> keys;
      std::fill_n(keys[0].begin(), count, key[0]);
      std::fill_n(keys[1].begin(), count, key[1]);
      detail::philox_columns(
          {columns[0], columns[1], columns[2], columns[3], keys[0].data(), keys[1].data()}, columns,
          count, plan.rounds, Target::best);
    } else {
      for (std::size_t i = 0; i < count; ++i) {
        set(i, philox(get(i), key, plan.rounds));
      }
    }
  }

  std::array<Column, 4> words_;
  std::array<std::uint16_t, kLength> places_;
};

template <detail::Variate kVariate, typename Real, typename Word>
detail::UniformColumns uniforms_of(const detail::BlockPlan& plan,
                                   std::span<const std::uint64_t> indices,
                                   detail::UniformRule rule) {
  const auto outputs = plan.variation ? plan.variation->outputs : detail::Variation{}.outputs;
  const SharedBlocks<Word> blocks(plan, indices);
  detail::UniformColumns uniforms;
  for (std::size_t n = 0; n < indices.size(); ++n) {
    const auto word = [&](unsigned k) { return blocks.word_of(n, k); };
    uniforms.set(n, uniforms_of<kVariate, Real>(word, outputs[blocks.output_of(n)], rule));
  }
  for (std::size_t n = indices.size(); n % detail::UniformColumns::kPadding != 0; ++n) {
    uniforms.set(n, uniforms.at(n - 1));
  }
  return uniforms;
}

}  // namespace
}  // namespace samebits::scalar

namespace samebits::detail {

UniformColumns uniforms_at(const BlockPlan& plan, std::span<const std::uint64_t> indices) {
  return plan.transform.visit(
      [&]<typename Transform>(const Transform& transform) -> UniformColumns {
        constexpr Variate kVariate = Transform::kTraits.variate;
        if constexpr (kVariate == Variate::word) {
          throw std::logic_error("a transform of words has no uniforms");
        } else {
          UniformRule rule{};
          if constexpr (kVariate == Variate::triton_uniform || kVariate == Variate::triton_pair) {
            rule = transform.rule;
          }
          return scalar::uniforms_of<kVariate, typename Transform::Real, typename Transform::Word>(
              plan, indices, rule);
        }
      });
}

}  // namespace samebits::detail
