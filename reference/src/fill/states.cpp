#include "fill/states.hpp"

#include <algorithm>
#include <vector>

#include "fill/stored_type.hpp"
#include "samebits/detail/interruption.hpp"
#include "scalar/curand.hpp"
#include "scalar/triton.hpp"
#include "vector/batch.hpp"
#include "vector/forms.hpp"

namespace samebits {
namespace {

using detail::StatePlan;

/// Threads that draw side by side, so that their values are stored near each other.
constexpr std::uint64_t kThreadsAtOnce = 256;

/// A thread, at the index of its next value.
struct PlacedThread {
  curand::State state;
  std::uint64_t index;
  std::uint64_t in_run;

  std::uint64_t take_index(const StatePlan& plan) {
    const std::uint64_t taken = index++;
    if (++in_run == plan.run) {
      in_run = 0;
      index += (plan.threads - 1) * plan.run;
    }
    return taken;
  }
};

/// The threads that have the runs `first_run` to `last_run - 1`. Each is at the block of its first
/// value from `first` on, or at its start if its function has no appetite of a fixed size.
std::vector<PlacedThread> placed_threads(const StatePlan& plan, std::uint64_t first_run,
                                         std::uint64_t last_run, std::uint64_t first,
                                         detail::Appetite appetite) {
  const auto thread_of = [&](std::uint64_t run) {
    return (plan.first_thread + run) % plan.threads;
  };
  const auto blocks_before = [&](std::uint64_t run) {
    const std::uint64_t values =
        run / plan.threads * plan.run + first - std::min(first, run * plan.run);
    return appetite.words == 0 ? 0 : values / appetite.values;
  };
  const auto words_before = [&](std::uint64_t run) {
    return blocks_before(run) * appetite.words +
           (plan.spent.empty() ? 0 : plan.spent[thread_of(run)]);
  };
  std::uint64_t shared = UINT64_MAX;
  for (std::uint64_t run = first_run; run < last_run; ++run) {
    shared = std::min(shared, words_before(run));
  }
  std::vector<PlacedThread> threads;
  curand::State start(plan.generator, plan.seed, 0, 0);
  for (std::uint64_t run = first_run; run < last_run; ++run) {
    const std::uint64_t subsequence = plan.subsequence + thread_of(run);
    if (run == first_run || thread_of(run) == 0 || subsequence == 0) {
      start = {plan.generator, plan.seed, subsequence, plan.offset};
      start.skip(shared);
    } else {
      start.skip_subsequences(1);
    }
    const std::uint64_t values = blocks_before(run) * appetite.values;
    const std::uint64_t own_run = values / plan.run * plan.threads + run % plan.threads;
    threads.push_back({start, own_run * plan.run + values % plan.run, values % plan.run});
    if (words_before(run) > shared) {
      threads.back().state.skip(words_before(run) - shared);
    }
  }
  return threads;
}

/// Calls `draw(thread)`, which takes some of its indices, until every thread is past `last`.
template <typename Draw>
void run_threads(const StatePlan& plan, std::uint64_t first, std::uint64_t last,
                 detail::Appetite appetite, Draw draw) {
  const std::uint64_t end = std::min((last - 1) / plan.run + 1, first / plan.run + plan.threads);
  for (std::uint64_t run = first / plan.run; run < end; run += kThreadsAtOnce) {
    std::vector<PlacedThread> threads =
        placed_threads(plan, run, std::min(run + kThreadsAtOnce, end), first, appetite);
    for (bool has_drawn = true; std::exchange(has_drawn, false);) {
      for (PlacedThread& thread : threads) {
        if (thread.index < last) {
          draw(thread);
          has_drawn = true;
        }
      }
    }
  }
}

template <typename Function>
void fill_with(const Function& function, const StatePlan& plan, std::uint64_t first,
               std::uint64_t last, std::byte* out, [[maybe_unused]] Target target) {
  using Value = typename Function::Value;  // NOLINT(readability-redundant-typename): Clang 14.
  constexpr detail::Appetite kAppetite = detail::appetite_of<Function>();
  vector::Planes<std::uint32_t> words{};
  vector::Planes<Value> values;
  vector::Planes<std::uint64_t> indices;
  std::size_t blocks = 0;
  const auto flush = [&] {
    bool is_done = false;
#if SAMEBITS_VECTOR
    is_done = vector::transform(target, plan.function, words, &values, {blocks, kAppetite.values});
#endif
    for (unsigned j = 0; j < kAppetite.values; ++j) {
      for (std::size_t i = 0; i < blocks; ++i) {
        if (indices[j][i] >= first && indices[j][i] < last) {
          const Block<std::uint32_t> block{words[0][i], words[1][i], words[2][i], words[3][i]};
          store_as<Value>(is_done ? values[j][i] : scalar::output(function, block, j),
                          out + (indices[j][i] - first) * sizeof(Value));
        }
      }
    }
    blocks = 0;
  };
  run_threads(plan, first, last, kAppetite, [&](PlacedThread& thread) {
    for (unsigned n = 0; n < kAppetite.words; ++n) {
      words[n][blocks] = thread.state.word();
    }
    for (unsigned j = 0; j < kAppetite.values; ++j) {
      indices[j][blocks] = thread.take_index(plan);
    }
    if (++blocks == vector::kBatchBlocks) {
      flush();
    }
  });
  flush();
}

void fill_from_bookmark(const detail::CurandPoisson& poisson, const StatePlan& plan,
                        std::uint64_t first, std::uint64_t last, std::byte* out) {
  std::unique_ptr<detail::Bookmark> mark = plan.bookmark.take();
  if (mark == nullptr || mark->index > first) {
    mark = std::make_unique<detail::Bookmark>();
    for (const PlacedThread& thread : placed_threads(plan, 0, plan.threads, 0, {0, 1})) {
      mark->states.push_back(thread.state);
    }
  }
  for (std::uint64_t& index = mark->index; index < last; ++index) {
    detail::interruption_point(1);
    const std::uint32_t count = mark->states[index / plan.run % plan.threads].poisson(poisson.rate);
    if (index >= first) {
      store_as<std::uint32_t>(count, out + (index - first) * sizeof count);
    }
  }
  plan.bookmark.put(std::move(mark));
}

void fill_with(const detail::CurandPoisson& poisson, const StatePlan& plan, std::uint64_t first,
               std::uint64_t last, std::byte* out, Target /*target*/) {
  if (goes_on_from_bookmark(plan, first, last)) {
    fill_from_bookmark(poisson, plan, first, last, out);
    return;
  }
  run_threads(plan, first, last, {0, 1}, [&](PlacedThread& thread) {
    const std::uint32_t count = thread.state.poisson(poisson.rate);
    if (const std::uint64_t index = thread.take_index(plan); index >= first) {
      store_as<std::uint32_t>(count, out + (index - first) * sizeof count);
    }
  });
}

}  // namespace

bool goes_on_from_bookmark(const StatePlan& plan, std::uint64_t first, std::uint64_t last) {
  // A range in the first few turns, or of few threads, is cheaper from the threads' start.
  constexpr std::uint64_t kFewTurns = 4;
  constexpr std::uint64_t kMostThreads = 1 << 22;
  return std::holds_alternative<detail::CurandPoisson>(plan.function) &&
         plan.threads <= kMostThreads && last / plan.run / plan.threads >= kFewTurns &&
         last - first >= std::min<std::uint64_t>(plan.threads, 1024);
}

void fill_from_states(const StatePlan& plan, std::uint64_t first, std::uint64_t last,
                      std::byte* out, Target target) {
  if (first < last) {
    std::visit(
        [&](const auto& function) {
          fill_with(function, plan, first + plan.skip, last + plan.skip, out, target);
        },
        plan.function);
  }
}

}  // namespace samebits
