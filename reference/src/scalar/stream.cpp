// The statement of every recipe: index to counter, counter to block, block to value.

#include "scalar/stream.hpp"

#include <stdexcept>

#include "fill/inputs.hpp"
#include "fill/stored_type.hpp"
#include "samebits/detail/uniforms.hpp"
#include "samebits/detail/variation.hpp"
#include "scalar/curand.hpp"
#include "scalar/flaggems.hpp"
#include "scalar/inductor.hpp"
#include "scalar/stateless.hpp"
#include "scalar/torch.hpp"
#include "scalar/torch_operators.hpp"
#include "scalar/triton.hpp"

namespace samebits::scalar {
namespace {

using detail::BlockPlan;
using detail::CounterRule;
using detail::high_half;
using detail::Layout;
using detail::low_half;
using detail::Uniforms;

/// Which block of which lane a value comes from, and which of its outputs it is.
struct Draw {
  std::uint64_t lane;
  std::uint64_t step;
  unsigned output;
};

Draw draw_of(const Layout& layout, std::uint64_t index) {
  index /= layout.repeat;
  const std::uint64_t run = index / layout.run;
  const std::uint64_t in_lane = run / layout.lanes * layout.run + index % layout.run;
  return {run % layout.lanes, in_lane / layout.outputs,
          static_cast<unsigned>(in_lane % layout.outputs)};
}

/// The draws of one index after another, without draw_of's divisions. `repeat` must be 1.
struct Dealer {
  const Layout* layout;
  std::uint64_t place_in_run;
  Draw draw;
  Draw start_of_run;

  void advance() {
    if (++draw.output == layout->outputs) {
      draw = {draw.lane, draw.step + 1, 0};
    }
    if (++place_in_run == layout->run) {
      place_in_run = 0;
      if (++start_of_run.lane == layout->lanes) {
        start_of_run = {0, draw.step, draw.output};
      }
      draw = start_of_run;
    }
  }
};

[[gnu::noinline]] Dealer dealer_at(const BlockPlan& plan, std::uint64_t index) {
  Dealer dealer{};
  for_each_window(plan, index, index + 1, [&](const detail::Window& window) {
    const std::uint64_t place = window.first % window.layout->run;
    dealer = {window.layout, place, draw_of(*window.layout, window.first),
              draw_of(*window.layout, window.first - place)};
  });
  return dealer;
}

/// The counter's low and high 64 bits.
std::array<std::uint64_t, 2> counter_of(const Layout& layout, Draw draw) {
  if (layout.rule == CounterRule::subsequence) {
    return {layout.offset + draw.step, draw.lane};
  }
  const std::uint64_t block = draw.step * layout.lanes + draw.lane;
  const std::uint64_t sum =
      repeats_blocks(layout.rule) ? repeated_counter(layout, block) : layout.offset + block;
  if (wraps(layout.rule)) {
    return {std::uint64_t{high_half(layout.offset)} << 32 | low_half(sum), 0};
  }
  return {sum, 0};
}

template <typename Word>
Block<Word> block_at(const BlockPlan& plan, const Layout& layout, Draw draw) {
  Block<Word> counter = counter_words<Word>(counter_of(layout, draw));
  Key<Word> key{static_cast<Word>(plan.seed), 0};
  if constexpr (sizeof(Word) == 4) {
    key[1] = high_half(plan.seed);
  }
  if (plan.variation) {
    plan.variation->rewrite<Word>({counter.data(), &counter[1], &counter[2], &counter[3]}, 1);
  }
  return philox(counter, key, plan.rounds);
}

unsigned output_at(const BlockPlan& plan, Draw draw) {
  return plan.variation ? plan.variation->outputs[draw.output] : draw.output;
}

template <detail::Variate kVariate, typename Real, typename Word>
Uniforms uniforms_of(const Block<Word>& block, unsigned j, detail::UniformRule rule) {
  using detail::Variate;
  if constexpr (kVariate == Variate::triton_uniform) {
    return {uint_to_uniform_float(block[j], rule)};
  } else if constexpr (kVariate == Variate::triton_pair) {
    return {uint_to_uniform_float(block[j & 2], rule), uint_to_uniform_float(block[j | 1], rule),
            j % 2 == 1};
  } else if constexpr (kVariate == Variate::curand_uniform) {
    return {curand_uniform<Real>(block, j)};
  } else if constexpr (kVariate == Variate::curand_pair) {
    return {curand_uniform<Real>(block, j & 2), curand_uniform<Real>(block, j | 1), j % 2 == 0};
  } else {
    static_assert(kVariate == Variate::curand_complement);
    const double v = nearer_end(block[j]);
    return {block[j] < detail::TorchFineExponential::kSeriesLimit ? 1 - v : v};
  }
}

/// Flattened, so that the dealer and the block stay in registers.
template <detail::Variate kVariate, typename Real, typename Word>
[[gnu::flatten]] std::vector<Uniforms> uniforms_of(const BlockPlan& plan,
                                                   std::span<const std::uint64_t> indices,
                                                   detail::UniformRule rule) {
  constexpr std::uint64_t kMostSteps = 8;
  const bool can_step = plan.pieces.size() == 1 && plan.pieces.front().layout.repeat == 1;
  std::vector<Uniforms> uniforms(indices.size());
  Dealer dealer{};
  Block<Word> block{};
  for (std::size_t n = 0; n < indices.size(); ++n) {
    const Draw last = dealer.draw;
    const bool is_near = n > 0 && can_step && indices[n] - indices[n - 1] <= kMostSteps;
    if (is_near) {
      for (std::uint64_t index = indices[n - 1]; index < indices[n]; ++index) {
        dealer.advance();
      }
    } else {
      dealer = dealer_at(plan, indices[n]);
    }
    if (!is_near || dealer.draw.lane != last.lane || dealer.draw.step != last.step) {
      block = block_at<Word>(plan, *dealer.layout, dealer.draw);
    }
    uniforms[n] = uniforms_of<kVariate, Real>(block, output_at(plan, dealer.draw), rule);
  }
  return uniforms;
}

}  // namespace

void fill(const BlockPlan& plan, const detail::Window& window, std::byte* out) {
  plan.transform.visit([&]<typename Transform>(const Transform& transform) {
    const auto store = storer_of<typename Transform::Value>(plan.dtype);
    const std::size_t size = size_of(plan.dtype);
    for (std::uint64_t i = 0; i < window.last - window.first; ++i) {
      const Draw draw = draw_of(*window.layout, window.first + i);
      const auto block = block_at<typename Transform::Word>(plan, *window.layout, draw);
      const auto value = [&](auto... inputs) {
        return output(transform, block, output_at(plan, draw), inputs...);
      };
      store(with_inputs_at<Transform::kInputs>(plan, window.position + i, value), out + i * size);
    }
  });
}

}  // namespace samebits::scalar

namespace samebits::detail {

std::vector<Uniforms> uniforms_at(const BlockPlan& plan, std::span<const std::uint64_t> indices) {
  return plan.transform.visit(
      [&]<typename Transform>(const Transform& transform) -> std::vector<Uniforms> {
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

Source source_of(const BlockPlan& plan, std::uint64_t index) {
  Source source;
  for_each_window(plan, index, index + 1, [&](const Window& window) {
    const scalar::Draw draw = scalar::draw_of(*window.layout, window.first);
    source = {window.layout, scalar::counter_of(*window.layout, draw), draw.output};
  });
  return source;
}

}  // namespace samebits::detail
