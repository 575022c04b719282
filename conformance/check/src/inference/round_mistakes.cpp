// Mistakes inside Philox: in its constants, its multiplication, its wiring and its key schedule.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "inference/mistakes.hpp"

namespace samebits::conformance::inference {
namespace {

using PhiloxMistakes = std::vector<PhiloxMistake>;
using Constants32 = detail::PhiloxConstants<std::uint32_t>;
using Constants64 = detail::PhiloxConstants<std::uint64_t>;

void add_in_round(PhiloxMistakes& mistakes, std::string_view step, std::string sentence,
                  std::function<void(PhiloxCall&)> make) {
  mistakes.push_back({{Cause::wrong_philox, std::move(sentence), {{"step", std::string(step)}}},
                      step,
                      std::move(make)});
}

/// What `text` becomes by one wrong digit, or by two neighbours that change places.
std::set<std::uint32_t> typos_of(const std::string& text, int base) {
  std::set<std::uint32_t> typos;
  const auto add = [&](const std::string& typed) {
    std::int64_t number = 0;
    std::from_chars(typed.data(), typed.data() + typed.size(), number, base);
    typos.insert(static_cast<std::uint32_t>(number));
  };
  for (std::size_t at = text.starts_with('-') ? 1 : 0; at < text.size(); ++at) {
    std::string typed = text;
    std::swap(typed[at], typed[std::min(at + 1, text.size() - 1)]);
    add(typed);
    add(std::string(text).erase(at, 1));
    for (const char digit : std::string_view("0123456789abcdef").substr(0, base)) {
      add(std::string(text).replace(at, 1, 1, digit));
    }
  }
  return typos;
}

/// The constants that stand beside these in the paper and in headers: those of Philox4x32 itself,
/// of 2x32 and of 4x64.
std::set<std::uint32_t> kindred_constants() {
  std::set<std::uint32_t> constants{0, 0xD256D193};
  for (const int n : {0, 1}) {
    constants.insert({Constants32::kMultiplier[n], Constants32::kKeyStep[n]});
    for (const std::uint64_t wide : {Constants64::kMultiplier[n], Constants64::kKeyStep[n]}) {
      constants.insert({detail::low_half(wide), detail::high_half(wide)});
    }
  }
  return constants;
}

void add_wrong_constants(PhiloxMistakes& mistakes, std::string_view name,
                         Key<std::uint32_t> PhiloxCall::* pair) {
  add_in_round(mistakes, name, fmt::format("Philox's two {}s have changed places", name),
               [=](PhiloxCall& call) { std::swap((call.*pair)[0], (call.*pair)[1]); });
  const std::set<std::uint32_t> kindred = kindred_constants();
  for (const int n : {0, 1}) {
    const std::uint32_t right = (PhiloxCall{}.*pair)[n];
    std::set<std::uint32_t> others = kindred;
    others.merge(typos_of(fmt::format("{:x}", right), 16));
    others.merge(typos_of(std::to_string(right), 10));
    others.merge(typos_of(std::to_string(static_cast<std::int32_t>(right)), 10));
    others.insert({right & INT32_MAX, static_cast<std::uint32_t>(static_cast<float>(right))});
    others.erase(right);
    for (const std::uint32_t other : others) {
      add_in_round(mistakes, name,
                   fmt::format("Philox's {} {} is 0x{:08X}, not 0x{:08X}", name, n, other, right),
                   [=](PhiloxCall& call) { (call.*pair)[n] = other; });
      mistakes.back().explanation.particulars["constant"] = fmt::format("{:08x}", other);
      mistakes.back().is_numerous = !kindred.contains(other);
    }
  }
}

/// The high half from 16-bit limbs. The middle terms are added in 32 bits if `kWraps`, and the low
/// term's carry is forgotten unless `kCarries`.
template <bool kWraps, bool kCarries>
std::uint32_t high_by_limbs(std::uint32_t a, std::uint32_t b) {
  const std::uint64_t middle = std::uint64_t{a >> 16} * (b & 0xFFFF) +
                               std::uint64_t{a & 0xFFFF} * (b >> 16) +
                               (kCarries ? (a & 0xFFFF) * (b & 0xFFFF) >> 16 : 0);
  return (a >> 16) * (b >> 16) + detail::low_half((kWraps ? middle & UINT32_MAX : middle) >> 16);
}

std::uint32_t high_without_carries(std::uint32_t a, std::uint32_t b) {
  return (a >> 16) * (b >> 16) + ((a >> 16) * (b & 0xFFFF) >> 16) +
         ((a & 0xFFFF) * (b >> 16) >> 16);
}

template <typename Real>
std::uint32_t high_in(std::uint32_t a, std::uint32_t b) {
  const Real high = static_cast<Real>(a) * static_cast<Real>(b) * Real{0x1p-32};
  return detail::low_half(static_cast<std::uint64_t>(high));
}

void add_wrong_products(PhiloxMistakes& mistakes) {
  using High = std::uint32_t (*)(std::uint32_t, std::uint32_t);
  const std::array<std::pair<std::string_view, High>, 8> forms{{
      {"is 0, as when the product has only 32 bits", [](auto, auto) { return 0U; }},
      {"is the product's low half", [](auto a, auto b) { return a * b; }},
      {"shifts by 31", [](auto a, auto b) { return detail::low_half(std::uint64_t{a} * b >> 31); }},
      {"is computed in float32", high_in<float>},
      {"is made of 16-bit limbs, with no carry between them", high_without_carries},
      {"is made of 16-bit limbs, without the lowest product", high_by_limbs<false, false>},
      {"is made of 16-bit limbs, whose middle sum overflows", high_by_limbs<true, true>},
      {"is made of 16-bit limbs, without the lowest product and the middle sum's carry",
       high_by_limbs<true, false>},
  }};
  for (const auto& [words, high] : forms) {
    add_in_round(mistakes, "umulhi", fmt::format("Philox's umulhi {}", words),
                 [high = high](PhiloxCall& call) { call.high = high; });
  }
  add_in_round(mistakes, "umulhi", "Philox's umulhi is computed in float64, which rounds a few",
               [](PhiloxCall& call) { call.high = high_in<double>; });
}

void add_wrong_wiring(PhiloxMistakes& mistakes) {
  constexpr std::array<std::string_view, 4> kHalves{"hi(M1 c2)", "lo(M1 c2)", "hi(M0 c0)",
                                                    "lo(M0 c0)"};
  for (const Order order : other_orders()) {
    add_in_round(mistakes, "products",
                 fmt::format("a round of Philox gives ({} ^ c1 ^ k0, {}, {} ^ c3 ^ k1, {}), where "
                             "the products' halves should be {}",
                             kHalves[order[0]], kHalves[order[1]], kHalves[order[2]],
                             kHalves[order[3]], fmt::join(kHalves, ", ")),
                 [=](PhiloxCall& call) { call.halves = order; });
    const std::string list = fmt::format("{}", fmt::join(order, ", "));
    add_in_round(mistakes, "results", "each round of Philox stores its words in the order " + list,
                 [=](PhiloxCall& call) { call.written = order; });
    add_in_round(mistakes, "operands", "each round of Philox reads its words in the order " + list,
                 [=](PhiloxCall& call) { call.read = order; });
    add_in_round(mistakes, "counter",
                 fmt::format("Philox gets the counter (c{})", fmt::join(order, ", c")),
                 [=](PhiloxCall& call) {
                   const Block<std::uint32_t> c = call.counter;
                   call.counter = {c[order[0]], c[order[1]], c[order[2]], c[order[3]]};
                 });
  }
  add_in_round(mistakes, "xor", "a round of Philox adds where it should xor",
               [](PhiloxCall& call) { call.adds = true; });
}

void add_overwrites(PhiloxMistakes& mistakes) {
  // Many orders come to one function, which one block tells.
  const auto block_under = [](std::optional<InPlace> in_place) {
    return draw_of({.counter = {1, 2, 3, 4}, .key = {5, 6}, .rounds = 3, .in_place = in_place})
        .block;
  };
  std::set seen{block_under(std::nullopt)};
  std::vector<Order> orders = other_orders();
  orders.insert(orders.begin(), kInOrder);
  for (std::uint8_t kept = 0; kept < 16; ++kept) {
    for (const Order order : orders) {
      if (seen.insert(block_under(InPlace{order, kept})).second) {
        add_in_round(mistakes, "products",
                     fmt::format("a round of Philox overwrites its words in place, in the order "
                                 "{}, and reads {} new ones",
                                 fmt::join(order, ", "), kept == 0 ? "the" : "some of the"),
                     [=](PhiloxCall& call) { call.in_place = {order, kept}; });
        mistakes.back().is_numerous = kept != 0;
      }
    }
  }
}

void add_wrong_schedules(PhiloxMistakes& mistakes) {
  const auto add = [&](std::string sentence, void (*make)(PhiloxCall&)) {
    add_in_round(mistakes, "key schedule", std::move(sentence), make);
  };
  add("the key is bumped before the first round, not only between rounds", [](PhiloxCall& call) {
    call.key = {call.key[0] + call.key_step[0], call.key[1] + call.key_step[1]};
  });
  add("the key is not bumped between rounds", [](PhiloxCall& call) { call.key_step = {}; });
  add("the key is bumped once, and every round uses that key", [](PhiloxCall& call) {
    call.key = {call.key[0] + call.key_step[0], call.key[1] + call.key_step[1]};
    call.key_step = {};
  });
  add("the key is bumped as one 64-bit integer, with a carry between its words",
      [](PhiloxCall& call) { call.key_carries = true; });
  add("the key is bumped with xor", [](PhiloxCall& call) { call.key_toggles = true; });
  add("the key is bumped downward",
      [](PhiloxCall& call) { call.key_step = {-call.key_step[0], -call.key_step[1]}; });
  add("the multipliers and the key's increments have changed places",
      [](PhiloxCall& call) { std::swap(call.multiplier, call.key_step); });
  add("each round xors the key's words in the other order", [](PhiloxCall& call) {
    std::swap(call.key[0], call.key[1]);
    std::swap(call.key_step[0], call.key_step[1]);
  });
  add("each round xors the key's first word into both halves", [](PhiloxCall& call) {
    call.key[1] = call.key[0];
    call.key_step[1] = call.key_step[0];
  });
}

}  // namespace

std::vector<Order> other_orders() {
  std::vector<Order> orders;
  for (Order order = kInOrder; std::ranges::next_permutation(order).found;) {
    orders.push_back(order);
  }
  return orders;
}

PhiloxMistakes round_mistakes() {
  PhiloxMistakes mistakes;
  add_in_round(mistakes, "key", "the key's halves are swapped: the seed's high half is word 0",
               [](PhiloxCall& call) { std::swap(call.key[0], call.key[1]); });
  add_wrong_schedules(mistakes);
  add_wrong_constants(mistakes, "multiplier", &PhiloxCall::multiplier);
  add_wrong_constants(mistakes, "key increment", &PhiloxCall::key_step);
  add_wrong_products(mistakes);
  add_wrong_wiring(mistakes);
  add_overwrites(mistakes);
  return mistakes;
}

}  // namespace samebits::conformance::inference
