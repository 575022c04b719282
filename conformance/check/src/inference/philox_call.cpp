#include "inference/philox_call.hpp"

#include "samebits/detail/variation.hpp"

namespace samebits::conformance::inference {
namespace {

using detail::high_half;
using detail::low_half;
using Words32 = Block<std::uint32_t>;

Words32 in_order(const Words32& words, Order order) {
  return {words[order[0]], words[order[1]], words[order[2]], words[order[3]]};
}

Words32 round_of(const PhiloxCall& call, Words32 c, Key<std::uint32_t> key) {
  const auto mixed = [&](std::uint32_t product, std::uint32_t word, std::uint32_t of_key) {
    return call.adds ? product + word + of_key : product ^ word ^ of_key;
  };
  const auto [m0, m1] = call.multiplier;
  if (!call.in_place) {
    const Words32 half =
        in_order({call.high(m1, c[2]), m1 * c[2], call.high(m0, c[0]), m0 * c[0]}, call.halves);
    return {mixed(half[0], c[1], key[0]), half[1], mixed(half[2], c[3], key[1]), half[3]};
  }
  Words32 next{};
  for (const std::uint8_t n : call.in_place->order) {
    const std::uint32_t multiplier = n < 2 ? m1 : m0;
    const std::uint32_t word = c[n < 2 ? 2 : 0];
    next[n] =
        n % 2 == 0 ? mixed(call.high(multiplier, word), c[n + 1], key[n / 2]) : multiplier * word;
    c[n] = (call.in_place->kept >> n & 1) != 0 ? c[n] : next[n];
  }
  return next;
}

Key<std::uint32_t> bumped(const PhiloxCall& call, Key<std::uint32_t> key) {
  if (call.key_toggles) {
    return {key[0] ^ call.key_step[0], key[1] ^ call.key_step[1]};
  }
  const std::uint32_t first = key[0] + call.key_step[0];
  return {first, key[1] + call.key_step[1] + (call.key_carries && first < key[0] ? 1 : 0)};
}

}  // namespace

PhiloxCall call_of(const Recipe& recipe, std::int64_t element, int part) {
  const detail::BlockPlan& plan = detail::block_plan_of(recipe);
  const detail::Source source = source_of(plan, position_of(recipe, element) * plan.parts + part);
  const auto [low, high] = source.counter;
  const std::uint64_t start = source.layout->offset;
  const bool wraps = detail::wraps(source.layout->rule);
  PhiloxCall call{{low_half(low), high_half(low), low_half(high), high_half(high)},
                  {low_half(plan.seed), high_half(plan.seed)},
                  source.output,
                  start,
                  wraps ? low_half(low - start) : low - start,
                  high,
                  plan.rounds};
  if (plan.variation) {
    Words32& c = call.counter;
    plan.variation->rewrite<std::uint32_t>({c.data(), &c[1], &c[2], &c[3]}, 1);
    call.output = plan.variation->outputs[call.output];
  }
  return call;
}

Draw draw_of(const PhiloxCall& call) {
  Words32 c = call.counter;
  Key<std::uint32_t> key = call.key;
  for (int round = 0; round < call.rounds; ++round) {
    c = in_order(round_of(call, in_order(c, call.read), key), call.written);
    key = bumped(call, key);
  }
  return {c, call.output};
}

}  // namespace samebits::conformance::inference
