// A generator has a state for each of its threads, which take turns from one call to the next. Its
// offset stands for an earlier call of so many single words.

#include "recipes/curand_host.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <numeric>
#include <utility>

#include "recipes/torch_layout.hpp"

namespace samebits {
namespace {

using detail::Appetite;
using detail::StateFunction;

constexpr std::uint64_t kPhiloxThreads = 65536;
constexpr std::uint64_t kXorwowThreads = 4096;
/// A turn of Philox gives so many values of any kind.
constexpr std::uint64_t kPhiloxRun = 4;

Appetite appetite_of(const StateFunction& function) {
  return std::visit(
      []<typename Function>(const Function&) { return detail::appetite_of<Function>(); }, function);
}

struct EarlierCall {
  Appetite appetite;
  std::uint64_t count;
};

std::vector<EarlierCall> earlier_calls(const Arguments& arguments) {
  constexpr auto kKinds =
      std::to_array<std::pair<std::string_view, Appetite>>({{"bits", {1, 1}},
                                                            {"poisson", {1, 1}},
                                                            {"uniform", {1, 1}},
                                                            {"uniform.float64", {2, 1}},
                                                            {"normal", {2, 2}},
                                                            {"normal.float64", {4, 2}},
                                                            {"log_normal", {2, 2}},
                                                            {"log_normal.float64", {4, 2}}});
  std::vector<EarlierCall> calls;
  for (std::string_view rest = arguments.has("after") ? std::string_view(arguments.text("after"))
                                                      : "";
       !rest.empty();) {
    const std::string_view call = rest.substr(0, rest.find(','));
    rest.remove_prefix(std::min(call.size() + 1, rest.size()));
    const std::string_view name = call.substr(0, call.find(':'));
    const auto* const kind =
        std::ranges::find(kKinds, name, [](const auto& each) { return each.first; });
    const std::string_view digits = call.substr(std::min(name.size() + 1, call.size()));
    std::uint64_t count = 0;
    const auto [stop, error] = std::from_chars(digits.data(), digits.data() + digits.size(), count);
    if (kind == kKinds.end() || stop != digits.data() + digits.size() || error != std::errc{} ||
        count > kMaxCount) {
      arguments.reject("after",
                       "calls such as uniform:100,normal.float64:50, of bits, uniform, normal, "
                       "log_normal or poisson");
    }
    calls.push_back({kind->second, count});
  }
  return calls;
}

bool is_of_doubles(Appetite appetite) { return appetite.words > appetite.values; }

/// Where every turn has taken one block, a value's counter follows from its index.
detail::BlockPlan in_blocks(const StateFunction& function, const Arguments& arguments,
                            std::uint64_t offset) {
  constexpr std::uint64_t kRound = kPhiloxRun * kPhiloxThreads;
  const detail::Layout layout{detail::CounterRule::subsequence,
                              offset / kRound,
                              kPhiloxThreads,
                              kPhiloxRun,
                              is_of_doubles(appetite_of(function)) ? 2U : 4U,
                              offset % kRound};
  detail::BlockPlan plan{{arguments.dtype},
                         arguments.word("seed"),
                         kDefaultRounds,
                         {},
                         {{0, arguments.count, layout}}};
  std::visit(
      [&](const auto& each) {
        if constexpr (requires { plan.transform = each; }) {
          plan.transform = each;
        }
      },
      function);
  return plan;
}

/// A turn of XORWOW gives one value or one pair. One of Philox is paid for by the call that ends
/// it.
detail::StatePlan in_states(curand::Generator generator, const StateFunction& function,
                            const Arguments& arguments, std::vector<EarlierCall> calls) {
  const bool is_philox = generator == curand::Generator::philox;
  const std::uint64_t threads = is_philox ? kPhiloxThreads : kXorwowThreads;
  const std::uint64_t round = threads * (is_philox ? kPhiloxRun : 1);
  const std::uint64_t offset = arguments.word("offset");
  calls.insert(calls.begin(), {{1, 1}, offset % round});
  detail::StatePlan plan{{arguments.dtype},
                         generator,
                         arguments.word("seed"),
                         0,
                         offset / round * (round / threads),
                         std::vector<std::uint64_t>(threads),
                         threads};
  // At first, `spent` has each thread's excess over the one before.
  for (const auto& [appetite, count] : calls) {
    const std::uint64_t turns =
        is_philox ? (plan.skip + count) / kPhiloxRun : ceil_div(count, appetite.values);
    const std::uint64_t words = appetite.words * (is_philox ? kPhiloxRun / appetite.values : 1);
    const std::uint64_t end = plan.first_thread + turns;
    plan.spent[0] += end / threads * words;
    plan.spent[plan.first_thread] += words;
    plan.spent[end % threads] -= words;
    plan.first_thread = end % threads;
    plan.skip = is_philox ? (plan.skip + count) % kPhiloxRun : 0;
  }
  std::partial_sum(plan.spent.begin(), plan.spent.end(), plan.spent.begin());
  // A Poisson count keeps the second normal of its pair for the thread's next turn.
  const bool keeps_one = std::holds_alternative<detail::CurandNormalPoisson<float>>(function);
  plan.run = keeps_one ? 1 : appetite_of(function).values;
  plan.run = is_philox ? kPhiloxRun : plan.run;
  plan.function = function;
  return plan;
}

}  // namespace

detail::Plan curand_host_plan(curand::Generator generator, const StateFunction& function,
                              const Arguments& arguments) {
  const std::vector<EarlierCall> calls = earlier_calls(arguments);
  std::uint64_t offset = arguments.word("offset");
  if (generator == curand::Generator::xorwow && offset > 0 - kXorwowThreads) {
    arguments.reject("offset", "at most 2^64 - 4096 for xorwow, since cuRAND's sums then overflow");
  }
  bool has_wrapped = false;
  for (const EarlierCall& call : calls) {
    offset += call.count;
    has_wrapped |= offset < call.count;
  }
  const bool starts_round = offset % (kPhiloxRun * kPhiloxThreads) < kPhiloxRun;
  if (generator == curand::Generator::philox && !has_wrapped &&
      std::ranges::none_of(calls, is_of_doubles, &EarlierCall::appetite) &&
      (starts_round || !is_of_doubles(appetite_of(function)))) {
    return in_blocks(function, arguments, offset);
  }
  return in_states(generator, function, arguments, calls);
}

}  // namespace samebits
