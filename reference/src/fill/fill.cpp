#include "samebits/fill.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <span>
#include <utility>

#include "fill/inputs.hpp"
#include "fill/parallel.hpp"
#include "fill/range.hpp"
#include "recipes/row.hpp"
#include "samebits/detail/inputs.hpp"
#include "samebits/detail/region.hpp"
#include "samebits/detail/visit_bits.hpp"
#include "samebits/execution.hpp"
#include "vector/forms.hpp"

namespace samebits {
namespace {

using detail::Axis;
using detail::Region;

/// Values staged at a time for an output that is not packed. PyTorch puts a block's outputs up to
/// a million values apart, and a smaller stage would draw each block several times.
constexpr std::int64_t kStageValues = std::int64_t{1} << 21;

/// Drawing this many unwanted values costs about as much as starting a run after them.
constexpr std::int64_t kLongestGap = 32;

/// Starting a run costs about as much as drawing this many values, each from a block of its own.
constexpr std::int64_t kLongestGathered = 8;

std::int64_t count_of(std::span<const Axis> axes) {
  std::int64_t count = 1;
  for (const Axis& axis : axes) {
    count *= axis.extent;
  }
  return count;
}

/// How far value `index` of a box is from its corner, in the stream or in memory.
std::int64_t distance_of(std::int64_t index, std::span<const Axis> axes,
                         std::int64_t Axis::* unit) {
  std::int64_t distance = 0;
  auto axis = axes.rbegin();
  for (; index > 0 && index >= axis->extent; ++axis) {
    distance += index % axis->extent * (*axis).*unit;
    index /= axis->extent;
  }
  return index > 0 ? distance + index * (*axis).*unit : distance;
}

/// Moves values `first` to `last - 1` of the box `axes` to where they belong. `staged` holds the
/// stream from the first of them on.
void scatter(const std::byte* staged, std::int64_t size, std::int64_t first, std::int64_t last,
             std::span<const Axis> axes, std::byte* corner) {
  const Axis row = axes.back();
  const std::int64_t staged_from = distance_of(first, axes, &Axis::step);
  while (first < last) {
    const std::int64_t count = std::min(last - first, row.extent - first % row.extent);
    const std::byte* from = staged + (distance_of(first, axes, &Axis::step) - staged_from) * size;
    std::byte* to = corner + distance_of(first, axes, &Axis::stride) * size;
    for (std::int64_t i = 0; i < count; ++i) {
      std::memcpy(to + i * row.stride * size, from + i * row.step * size, size);
    }
    first += count;
  }
}

/// Fills the box `axes`, whose values lie close together in the stream.
void fill_run(const Recipe& recipe, std::int64_t first, std::span<const Axis> axes, std::byte* out,
              Execution execution, std::vector<std::byte>& stage) {
  const std::int64_t count = count_of(axes);
  if (axes.empty() || (axes.size() == 1 && axes[0].step == 1 && axes[0].stride == 1)) {
    fill_range(recipe, first, first + count, out, execution);
    return;
  }
  const auto size = static_cast<std::int64_t>(size_of(detail::tensor_of(recipe).dtype));
  const auto index_of = [&](std::int64_t i) { return first + distance_of(i, axes, &Axis::step); };
  const std::int64_t at_a_time = kStageValues / ((index_of(count - 1) - first) / count + 1);
  for (std::int64_t done = 0; done < count; done += at_a_time) {
    const std::int64_t end = std::min(done + at_a_time, count);
    const std::int64_t last = index_of(end - 1) + 1;
    stage.resize((last - index_of(done)) * size);
    fill_range(recipe, index_of(done), last, stage.data(), execution);
    scatter(stage.data(), size, done, end, axes, out);
  }
}

#if SAMEBITS_VECTOR
/// Draws a block for each value, which is the cheapest way to runs of a few values.
void gather_region(const detail::BlockPlan& plan, const Region& region, Execution execution) {
  const auto size = static_cast<std::int64_t>(size_of(plan.dtype));
  const auto gather = [&](std::uint64_t begin, std::uint64_t end) {
    std::array<std::uint64_t, vector::kBatchBlocks> indices{};
    std::array<std::byte*, vector::kBatchBlocks> places{};
    std::array<std::byte, vector::kBatchBlocks * sizeof(double)> staged{};
    for (; begin < end; begin += indices.size()) {
      const std::size_t count = std::min<std::uint64_t>(end - begin, indices.size());
      for (std::size_t i = 0; i < count; ++i) {
        const auto index = static_cast<std::int64_t>(begin + i);
        indices[i] = region.first + distance_of(index, region.axes, &Axis::step);
        places[i] = region.out + distance_of(index, region.axes, &Axis::stride) * size;
      }
      vector::gather(execution.target, plan, std::span(indices).first(count), staged.data());
      detail::visit_bits(size, [&]<typename Bits>(Bits) {
        for (std::size_t i = 0; i < count; ++i) {
          std::memcpy(places[i], &staged[i * sizeof(Bits)], sizeof(Bits));
        }
      });
    }
  };
  share_out(count_of(region.axes), kValuesPerThread / 16, execution.threads, gather);
}
#endif

void fill_region(const Recipe& recipe, const Region& region, Execution execution) {
  // The inner axes make a run of the stream, with short gaps at most; the outer ones count the
  // runs.
  std::size_t split = region.axes.size();
  std::int64_t run_length = 1;
  while (split > 0 && region.axes[split - 1].step - run_length <= kLongestGap) {
    const Axis& axis = region.axes[--split];
    run_length += (axis.extent - 1) * axis.step;
  }
  const auto outer = std::span(region.axes).first(split);
  const auto inner = std::span(region.axes).subspan(split);
#if SAMEBITS_VECTOR
  if (!outer.empty() && count_of(inner) <= kLongestGathered && detail::has_block_plan(recipe) &&
      detail::tensor_of(recipe).inputs.empty() && execution.target != Target::scalar) {
    gather_region(detail::block_plan_of(recipe), region, execution);
    return;
  }
#endif
  const auto size = static_cast<std::int64_t>(size_of(detail::tensor_of(recipe).dtype));

  // Threads share out the runs if those are short, and each run otherwise.
  const bool long_runs = run_length >= kStageValues || outer.empty();
  const Execution each_run{long_runs ? execution.threads : 1, execution.target};
  const std::uint64_t grain = kValuesPerThread / run_length + 1;
  share_out(count_of(outer), grain, long_runs ? 1 : execution.threads,
            [&](std::uint64_t begin, std::uint64_t end) {
              std::vector<std::byte> stage;
              for (auto run = static_cast<std::int64_t>(begin); std::cmp_less(run, end); ++run) {
                fill_run(recipe, region.first + distance_of(run, outer, &Axis::step), inner,
                         region.out + distance_of(run, outer, &Axis::stride) * size, each_run,
                         stage);
              }
            });
}

/// The element that is refused does not depend on the threads, since the earliest share's error
/// wins.
void check_region(const Recipe& recipe, const Region& region, unsigned threads) {
  const std::int64_t row = region.axes.back().step == 1 ? region.axes.back().extent : 1;
  share_out(count_of(region.axes), kValuesPerThread, threads,
            [&](std::uint64_t begin, std::uint64_t end) {
              for (auto i = static_cast<std::int64_t>(begin); std::cmp_less(i, end);) {
                const std::int64_t count =
                    std::min(static_cast<std::int64_t>(end) - i, row - i % row);
                const std::int64_t first = region.first + distance_of(i, region.axes, &Axis::step);
                check_inputs(recipe, first, first + count);
                i += count;
              }
            });
}

void fill_regions(const Recipe& recipe, const std::vector<Region>& regions, Execution execution) {
  execution.target = resolve(execution.target);
  detail::require_inputs(recipe);
  const std::vector<detail::Input>& inputs = detail::tensor_of(recipe).inputs;
  if (detail::has_whole_plan(recipe) && !regions.empty()) {
    check_inputs(recipe, 0, inputs.empty() ? 0 : inputs.front().view.count());
    // One value computes them all, which the threads would otherwise race to do.
    std::array<std::byte, sizeof(double)> value{};
    fill_range(recipe, 0, 1, value.data(), execution);
  } else if (std::ranges::any_of(inputs, [](auto& input) { return input.limits.has_value(); })) {
    for (const Region& region : regions) {
      check_region(recipe, region, execution.threads);
    }
  }
  for (const Region& region : regions) {
    fill_region(recipe, region, execution);
  }
}

bool fill_if_packed(const View& out, const Recipe& recipe, std::int64_t first,
                    Execution execution) {
  return out.is_packed() &&
         detail::fill_if_plain({out.data(), out.dtype(), out.count()}, recipe, first, execution);
}

}  // namespace

bool detail::fill_if_plain(const Packed& out, const Recipe& recipe, std::int64_t first,
                           Execution execution) {
  const Tensor& tensor = tensor_of(recipe);
  const bool plain = out.dtype == recipe.dtype() && out.data != nullptr && first >= 0 &&
                     out.count <= recipe.count() - first &&
                     is_row_major(recipe.shape(), tensor.steps) &&
                     state_of(recipe).row.inputs.empty();
  if (plain) {
    fill_range(recipe, first * tensor.parts, (first + out.count) * tensor.parts,
               static_cast<std::byte*>(out.data), {execution.threads, resolve(execution.target)});
  }
  return plain;
}

void fill(const View& out, const Recipe& recipe, Execution execution) {
  if (out.shape() != recipe.shape() || !fill_if_packed(out, recipe, 0, execution)) {
    fill_regions(recipe, detail::whole_regions(out, recipe), execution);
  }
}

void fill(const View& out, std::string_view recipe, const Parameters& parameters,
          Execution execution) {
  fill(out, Recipe(recipe, detail::parameters_for(out, recipe, parameters)), execution);
}

void fill_slice(const View& out, const Recipe& recipe, std::int64_t first, Execution execution) {
  if (!fill_if_packed(out, recipe, first, execution)) {
    fill_regions(recipe, detail::slice_regions(out, recipe, first), execution);
  }
}

void fill_shard(const View& out, const Recipe& recipe, const Dims& origin, Execution execution) {
  fill_regions(recipe, detail::shard_regions(out, recipe, origin), execution);
}

void fill(const View& out, const Recipe& recipe, const Inputs& inputs, Execution execution) {
  fill(out, detail::with_inputs(recipe, inputs), execution);
}

void fill(const View& out, std::string_view recipe, const Parameters& parameters,
          const Inputs& inputs, Execution execution) {
  fill(out, Recipe(recipe, detail::parameters_for(out, recipe, parameters)), inputs, execution);
}

void fill_slice(const View& out, const Recipe& recipe, std::int64_t first, const Inputs& inputs,
                Execution execution) {
  fill_slice(out, detail::with_inputs(recipe, inputs), first, execution);
}

void fill_shard(const View& out, const Recipe& recipe, const Dims& origin, const Inputs& inputs,
                Execution execution) {
  fill_shard(out, detail::with_inputs(recipe, inputs), origin, execution);
}

Parameters detail::parameters_for(const ConstView& out, std::string_view recipe,
                                  Parameters parameters) {
  if (!parameters.contains("count")) {
    parameters.try_emplace("shape", out.shape());
  }
  if (!recipe_row(recipe).traits.dtype_is_of_input) {
    parameters.try_emplace("dtype", out.dtype());
  }
  return parameters;
}

}  // namespace samebits
