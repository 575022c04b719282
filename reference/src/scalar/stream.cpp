// The statement of every recipe: index to counter, counter to block, block to value.

#include "scalar/stream.hpp"

#include <utility>

#include "fill/inputs.hpp"
#include "fill/stored_type.hpp"
#include "samebits/detail/variation.hpp"
#include "scalar/curand.hpp"
#include "scalar/dealer.hpp"
#include "scalar/flaggems.hpp"
#include "scalar/inductor.hpp"
#include "scalar/stateless.hpp"
#include "scalar/torch.hpp"
#include "scalar/torch_operators.hpp"
#include "scalar/triton.hpp"

namespace samebits::scalar {
namespace {

using detail::BlockPlan;

/// The block that a value comes from, and which of its outputs the value is.
template <typename Word>
[[gnu::noinline]] std::pair<Block<Word>, unsigned> block_at(const BlockPlan& plan,
                                                            const detail::Layout& layout,
                                                            std::uint64_t index) {
  const detail::Source source = source_of(layout, deal_of(layout, index / layout.repeat));
  Block<Word> counter = counter_words<Word>(source.counter);
  if (plan.variation) {
    plan.variation->rewrite<Word>({counter.data(), &counter[1], &counter[2], &counter[3]}, 1);
  }
  return {philox(counter, key_of<Word>(plan.seed), plan.rounds),
          plan.variation ? plan.variation->outputs[source.output] : source.output};
}

}  // namespace

void fill(const BlockPlan& plan, const detail::Window& window, std::byte* out) {
  plan.transform.visit([&]<typename Transform>(const Transform& transform) {
    const auto store = storer_of<typename Transform::Value>(plan.dtype);
    const std::size_t size = size_of(plan.dtype);
    for (std::uint64_t i = 0; i < window.last - window.first; ++i) {
      const auto drawn = block_at<typename Transform::Word>(plan, *window.layout, window.first + i);
      const auto value = [&](auto... inputs) {
        return output(transform, drawn.first, drawn.second, inputs...);
      };
      store(with_inputs_at<Transform::kInputs>(plan, window.position + i, value), out + i * size);
    }
  });
}

}  // namespace samebits::scalar

namespace samebits::detail {

Source source_of(const BlockPlan& plan, std::uint64_t index) {
  return scalar::Dealer(plan).source_at(index);
}

}  // namespace samebits::detail
