#include "fill/range.hpp"

#include <cstring>

#include "fill/parallel.hpp"
#include "fill/states.hpp"
#include "scalar/lanes.hpp"
#include "scalar/stream.hpp"
#include "scalar/tiles.hpp"
#include "scalar/whole.hpp"
#include "vector/forms.hpp"

namespace samebits {
namespace {

using detail::BlockPlan;
using detail::Layout;
using detail::Window;

void fill_scalar(const BlockPlan& plan, const Window& window, std::byte* out, unsigned threads) {
  const std::size_t size = size_of(plan.dtype);
  share_out(window.last - window.first, kValuesPerThread / 16, threads,
            [&](std::uint64_t begin, std::uint64_t end) {
              const Window share{window.layout, window.first + begin, window.first + end,
                                 window.position + begin};
              scalar::fill(plan, share, out + begin * size);
            });
}

#if SAMEBITS_VECTOR
/// Threads share out blocks rather than values, so that no block is drawn twice.
void fill_vector(const BlockPlan& plan, const Window& window, std::byte* out, Execution execution) {
  const Layout& layout = *window.layout;
  const std::uint64_t grain = std::max<std::uint64_t>(kValuesPerThread / 4 / layout.repeat, 1);
  const auto draw = [&](std::uint64_t first_block, std::uint64_t last_block) {
    share_out(last_block - first_block, grain, execution.threads,
              [&](std::uint64_t begin, std::uint64_t end) {
                vector::fill(execution.target, plan, window, first_block + begin, first_block + end,
                             out);
              });
  };
  const Window dealt = vector::dealt_for(window);
  const std::uint64_t lanes = layout.lanes;
  const std::uint64_t row = lanes * layout.run;
  const std::uint64_t step_values = lanes * layout.outputs;
  if (layout.run >= layout.outputs) {
    draw(dealt.first / layout.outputs, (dealt.last - 1) / layout.outputs + 1);
  } else if (dealt.last - dealt.first >= row) {
    draw(dealt.first / step_values * lanes, ((dealt.last - 1) / step_values + 1) * lanes);
  } else {
    // Fewer runs than lanes: one range of lanes, or two if they wrap round.
    for (std::uint64_t at = dealt.first; at < dealt.last;) {
      const std::uint64_t count = std::min(dealt.last - at, row - at % row);
      const std::uint64_t block = at / step_values * lanes + at % row / layout.run;
      draw(block, block + (at % layout.run + count - 1) / layout.run + 1);
      at += count;
    }
  }
}
#endif

void fill_values(const BlockPlan& plan, std::uint64_t first, std::uint64_t last, std::byte* out,
                 Execution execution) {
  for_each_window(plan, first, last, [&](const Window& window) {
    std::byte* const window_out = out + (window.position - first) * size_of(plan.dtype);
#if SAMEBITS_VECTOR
    if (execution.target != Target::scalar) {
      fill_vector(plan, window, window_out, execution);
      return;
    }
#endif
    fill_scalar(plan, window, window_out, execution.threads);
  });
}

void fill_values(const detail::TilePlan& plan, std::uint64_t first, std::uint64_t last,
                 std::byte* out, Execution execution) {
  share_out(last - first, kValuesPerThread / 4, execution.threads,
            [&](std::uint64_t begin, std::uint64_t end) {
#if SAMEBITS_VECTOR
              if (execution.target != Target::scalar) {
                vector::fill(execution.target, plan, first + begin, first + end, out + begin);
                return;
              }
#endif
              scalar::fill(plan, first + begin, first + end, out + begin);
            });
}

void fill_values(const detail::LanePlan& plan, std::uint64_t first, std::uint64_t last,
                 std::byte* out, Execution execution) {
  // A share of less than a tile would run its lanes again from their start.
  const std::uint64_t grain = std::max(kValuesPerThread / 64, plan.width * plan.depth);
  share_out(last - first, grain, execution.threads, [&](std::uint64_t begin, std::uint64_t end) {
    std::byte* const share = out + begin * size_of(plan.dtype);
#if SAMEBITS_VECTOR
    // The vector form runs whole rows, which a few values do not repay.
    if (execution.target != Target::scalar && vector::fits_vectors(plan) &&
        end - begin > std::max<std::uint64_t>(plan.width / 4, 2)) {
      vector::fill(execution.target, plan, first + begin, first + end, share);
      return;
    }
#endif
    scalar::fill(plan, first + begin, first + end, share);
  });
}

void fill_values(const detail::StatePlan& plan, std::uint64_t first, std::uint64_t last,
                 std::byte* out, Execution execution) {
  // Each share starts its threads anew, which costs XORWOW as much as a hundred values.
  const std::uint64_t turn = plan.threads * plan.run;
  const std::uint64_t grain = std::max(kValuesPerThread / 64, turn < last - first ? 128 * turn : 0);
  const unsigned threads = goes_on_from_bookmark(plan, first, last) ? 1 : execution.threads;
  share_out(last - first, grain, threads, [&](std::uint64_t begin, std::uint64_t end) {
    fill_from_states(plan, first + begin, first + end, out + begin * size_of(plan.dtype),
                     execution.target);
  });
}

void fill_values(const detail::WholePlan& plan, std::uint64_t first, std::uint64_t last,
                 std::byte* out, Execution execution) {
  if (first < last) {
    const auto& values = plan.memo.get([&] { return scalar::values_of(plan, execution); });
    const std::size_t size = size_of(plan.dtype);
    std::memcpy(out, &std::as_bytes(std::span(values))[first * size], (last - first) * size);
  }
}

}  // namespace

void fill_range(const Recipe& recipe, std::uint64_t first, std::uint64_t last, std::byte* out,
                Execution execution) {
  std::visit([&](const auto& plan) { fill_values(plan, first, last, out, execution); },
             detail::plan_of(recipe));
}

}  // namespace samebits
