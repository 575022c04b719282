// Candidates that deal the outputs of the right generator to the elements in another way.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <ranges>
#include <set>
#include <utility>

#include "diagnosis/candidates.hpp"
#include "inference/formula.hpp"
#include "samebits/detail/gpu_size.hpp"
#include "samebits/detail/variation.hpp"

namespace samebits::conformance {
namespace {

using detail::BlockPlan;
using detail::Layout;

/// Triton's limit.
constexpr std::uint64_t kLargestBlock = std::uint64_t{1} << 20;
constexpr std::int64_t kGroupThreads = detail::kThreadsPerBlock;
/// 2^21 threads, over six times the largest GPU in the table.
constexpr std::int64_t kMostGroups = 8192;
constexpr std::int64_t kFewGroups = 128;

void add_blocks(Candidates& candidates, const Recipe& recipe) {
  const auto count = static_cast<std::uint64_t>(recipe.count());
  for (std::uint64_t block = 1; block <= kLargestBlock; block *= 2) {
    const bool covers_all = block >= count;
    Explanation explanation{Cause::wrong_block,
                            fmt::format("these are the values of BLOCK {}{}", block,
                                        covers_all ? " or any larger one" : ""),
                            {{"block", std::to_string(block)}},
                            {{"block", block}}};
    if (block == 1 && !covers_all) {  // No autotuner chooses it, but many a loop has its order.
      explanation.cause = Cause::wrong_order;
      explanation.sentence = "each block's outputs lie side by side, as with BLOCK 1";
    }
    add_with_flags(candidates, recipe, std::move(explanation));
    if (covers_all) {
      return;
    }
  }
}

Parameters size_flags(std::int64_t groups) {
  const std::array<std::int64_t, 4> per_sm{8, 6, 4, 1};
  const std::int64_t fits = *std::ranges::find(per_sm, 0, [&](auto n) { return groups % n; });
  return {{"sm-count", groups / fits}, {"threads-per-sm", fits * kGroupThreads}};
}

void add_gpus(Candidates& candidates, const Recipe& recipe, std::int64_t most_groups) {
  std::map<std::int64_t, std::vector<std::string_view>> names;
  for (const NamedGpu& row : gpus()) {
    const auto threads = static_cast<std::int64_t>(detail::resident_threads(row.gpu));
    names[threads / kGroupThreads].push_back(row.name);
  }
  const std::int64_t enough =
      (recipe.count() * detail::tensor_of(recipe).parts - 1) / kGroupThreads + 1;
  const auto add = [&](std::int64_t groups) {
    const std::string threads = std::to_string(groups * kGroupThreads);
    Explanation explanation{Cause::other_gpu,
                            fmt::format("this is the order of a GPU that runs {}{} threads at once",
                                        groups == enough ? "at least " : "", threads),
                            {{"threads", threads}},
                            size_flags(groups)};
    if (const auto named = names.find(groups); named != names.end() && groups < enough) {
      explanation.particulars["gpu"] = fmt::format("{}", fmt::join(named->second, ", "));
      explanation.sentence += fmt::format(" ({})", explanation.particulars["gpu"]);
      explanation.flags = {{"gpu", named->second.front()}};
    }
    add_with_flags(candidates, recipe, std::move(explanation));
  };
  // Where several sizes fit, the plainest is named: no limit, then a GPU that exists.
  add(enough);
  for (const std::int64_t groups : std::views::keys(names)) {
    if (groups < enough) {
      add(groups);
    }
  }
  for (std::int64_t groups = std::min(enough - 1, most_groups); groups > 0; --groups) {
    if (!names.contains(groups)) {
      add(groups);
    }
  }
}

Recipe dealt(const Recipe& recipe, std::uint64_t lanes, std::uint32_t run, std::uint32_t outputs) {
  BlockPlan plan = detail::block_plan_of(recipe);
  for (detail::Piece& piece : plan.pieces) {
    piece.layout = {piece.layout.rule, piece.layout.offset, lanes, run, outputs, piece.layout.skip};
  }
  return detail::with_plan(recipe, plan);
}

/// How many values a block could give, even if the layout takes only the first.
std::uint32_t outputs_of(const BlockPlan& plan) {
  const std::uint32_t taken = plan.pieces.front().layout.outputs;
  const bool may_join_words = plan.transform.visit([]<typename Transform>(const Transform&) {
    return sizeof(typename Transform::Value) > sizeof(typename Transform::Word);
  });
  if (taken > 1) {
    return taken;
  }
  return may_join_words ? 2 : 4;
}

Explanation order(std::string sentence, std::string name) {
  return {Cause::wrong_order, std::move(sentence), {{"order", std::move(name)}}};
}

/// Such as sine before cosine, or the 0, 2, 1, 3 that two nested interleavings give.
void add_output_orders(Candidates& candidates, const Recipe& recipe, std::string_view how) {
  const std::uint32_t outputs = detail::block_plan_of(recipe).pieces.front().layout.outputs;
  detail::Variation variation;
  const auto used = std::span(variation.outputs).first(outputs);
  while (std::ranges::next_permutation(used).found) {
    BlockPlan plan = detail::block_plan_of(recipe);
    plan.variation = std::make_shared<detail::Variation>(variation);
    const std::string list = fmt::format("{}", fmt::join(used, ", "));
    const bool swaps_pairs = variation.outputs == std::array<std::uint8_t, 4>{1, 0, 3, 2};
    candidates.push_back(
        {order(fmt::format("each block's outputs {} in the order {}{}", how, list,
                           swaps_pairs && inference::model_of(recipe).formula.variate.shape ==
                                              inference::Shape::box_muller
                               ? ": Box-Muller's sine and cosine have changed places"
                               : ""),
               list),
         detail::with_plan(recipe, plan)});
  }
}

/// For the layouts whose counters count up by one.
void add_tilings(Candidates& candidates, const Recipe& recipe, std::uint32_t outputs) {
  const auto count = static_cast<std::uint64_t>(recipe.count());
  for (const std::uint64_t lanes : {(count + outputs - 1) / outputs, count / outputs}) {
    if (lanes > 1 && lanes <= INT32_MAX) {
      Explanation explanation = order(
          fmt::format("output 0 of all {} blocks comes first, then output 1, and so on", lanes),
          "planar");
      explanation.particulars["block"] = std::to_string(lanes);
      candidates.push_back({std::move(explanation), dealt(recipe, lanes, 1, outputs)});
    }
  }
  std::set<std::uint64_t> sizes;
  for (std::uint64_t n = 1; n <= 64; ++n) {
    sizes.insert(
        {n, 32 * n, std::min(std::uint64_t{1} << std::min<std::uint64_t>(n, 63), kLargestBlock)});
  }
  for (const std::uint64_t lanes : sizes) {
    if (lanes > 1 && lanes < 2 * count) {
      Explanation explanation = order(
          fmt::format(
              "these are the right blocks in BLOCK {0}'s order: output 0 of {0} blocks, then "
              "their output 1, and so on{1}",
              lanes,
              count % (outputs * lanes) == 0 ? "" : "; a partly filled last tile has other values"),
          "tiled");
      explanation.particulars["block"] = std::to_string(lanes);
      candidates.push_back({std::move(explanation), dealt(recipe, lanes, 1, outputs)});
    }
  }
}

/// For the layouts in which each thread has a subsequence.
void add_thread_orders(Candidates& candidates, const Recipe& recipe, const Layout& own) {
  constexpr std::uint64_t kUnlimited = std::uint64_t{1} << 30;
  const std::uint32_t outputs = own.outputs;
  candidates.push_back(
      {order("each block has a subsequence of its own, and its outputs lie side by side",
             "interleaved"),
       dealt(recipe, kUnlimited, outputs, outputs)});
  candidates.push_back({order("the blocks are those of one subsequence, in turn", "sequential"),
                        dealt(recipe, 1, outputs, outputs)});
  candidates.push_back(
      {order(fmt::format("each block's outputs lie {} elements apart", own.lanes), "tiled"),
       dealt(recipe, own.lanes, 1, outputs)});
  for (std::uint64_t lanes = 2;
       lanes <= kLargestBlock && recipe.traits().launch == Launch::irrelevant; lanes *= 2) {
    candidates.push_back(
        {order(fmt::format("the blocks are dealt from {} subsequences, not {}", lanes, own.lanes),
               "subsequences"),
         dealt(recipe, lanes, own.run, outputs)});
  }
  const std::uint64_t steps =
      (detail::block_plan_of(recipe).pieces.front().count - 1) / (own.lanes * outputs) + 1;
  if (steps * outputs <= INT32_MAX) {
    candidates.push_back(
        {order("each thread's values lie side by side", "by thread"),
         dealt(recipe, own.lanes, static_cast<std::uint32_t>(steps * outputs), outputs)});
  }
}

/// The tensor filled with its dimensions in another order, such as by columns.
void add_transposes(Candidates& candidates, const Recipe& recipe) {
  constexpr std::size_t kLargestRank = 5;
  const Dims& shape = recipe.shape();
  std::vector<std::size_t> dims(shape.size() <= kLargestRank ? shape.size() : 0);
  std::iota(dims.begin(), dims.end(), std::size_t{0});
  for (bool more = dims.size() > 1; more; more = std::ranges::next_permutation(dims).found) {
    BlockPlan plan = detail::block_plan_of(recipe);
    std::int64_t step = 1;
    for (const std::size_t dim : std::views::reverse(dims)) {
      plan.steps[dim] = std::exchange(step, step * shape[dim]);
    }
    Explanation explanation =
        order(fmt::format("the tensor is filled with its dimensions in the order {}",
                          fmt::join(dims, ", ")),
              "transposed");
    Explanation with_flags = explanation;
    with_flags.flags["strides"] = plan.steps;
    add_with_flags(candidates, recipe, std::move(with_flags));
    candidates.push_back({std::move(explanation), detail::with_plan(recipe, plan)});
  }
}

void add_launches_up_to(Candidates& candidates, const Recipe& recipe, std::int64_t most_groups) {
  const Launch launch = recipe.traits().launch;
  switch (launch) {
    case Launch::block:
    case Launch::autotuned_block:
      add_blocks(candidates, recipe);
      return;
    case Launch::gpu:
      // Each size costs a whole plan all of its tensor, so it is tried only on those with a name.
      add_gpus(candidates, recipe, detail::has_whole_plan(recipe) ? 0 : most_groups);
      return;
    case Launch::irrelevant:
      return;
  }
}

}  // namespace

unsigned outputs_used(const Recipe& recipe) {
  if (!detail::has_block_plan(recipe)) {
    return 1;
  }
  const detail::Piece& piece = detail::block_plan_of(recipe).pieces.front();
  const std::uint64_t each_lane = ((piece.count - 1) / (piece.layout.lanes * piece.layout.run) + 1);
  return static_cast<unsigned>(
      std::min<std::uint64_t>(piece.layout.outputs, each_lane * piece.layout.run));
}

void add_launches(Candidates& candidates, const Recipe& recipe) {
  add_launches_up_to(candidates, recipe, kMostGroups);
}

void add_common_launches(Candidates& candidates, const Recipe& recipe) {
  add_launches_up_to(candidates, recipe, kFewGroups);
}

void add_orders(Candidates& candidates, const Recipe& recipe) {
  const Layout own = detail::block_plan_of(recipe).pieces.front().layout;
  const std::uint32_t outputs = outputs_of(detail::block_plan_of(recipe));
  if (outputs_used(recipe) > 1) {
    add_output_orders(candidates, recipe, "come");
  }
  add_transposes(candidates, recipe);
  if (own.run != outputs) {
    const Recipe interleaved = dealt(recipe, own.lanes, outputs, outputs);
    candidates.push_back(
        {order(fmt::format("all {} outputs of each block lie side by side", outputs),
               "interleaved"),
         interleaved});
    add_output_orders(candidates, interleaved, "lie side by side");
  }
  if (own.rule == detail::CounterRule::subsequence) {
    add_thread_orders(candidates, recipe, own);
  } else {
    add_tilings(candidates, recipe, outputs);
  }
  for (std::uint32_t used = 1; used < own.outputs; used *= 2) {
    candidates.push_back(
        {order(fmt::format("only {} of each block's {} outputs is used before the next is drawn",
                           used == 1 ? "the first" : "the first pair", own.outputs),
               "fewer outputs"),
         dealt(recipe, own.lanes, std::min(own.run, used), used)});
  }
}

}  // namespace samebits::conformance
