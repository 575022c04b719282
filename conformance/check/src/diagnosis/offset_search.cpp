// A few elements of the data are anchors. The rarest is drawn at every shift, the next only at the
// shifts that remain, and so on, so a search costs about one value for each shift.

#include "diagnosis/offset_search.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <numeric>
#include <ranges>

#include "elements.hpp"
#include "samebits/detail/inputs.hpp"
#include "samebits/detail/variation.hpp"
#include "samebits/fill.hpp"

namespace samebits::conformance {
namespace {

using Shifts = std::vector<std::int64_t>;

constexpr std::int64_t kShiftsAtOnce = std::int64_t{1} << 13;
/// How far a stream is slid by single values, where no offset does that.
constexpr std::int64_t kSlideReach = std::int64_t{1} << 16;
constexpr std::int64_t kHeadElements = 4096;
/// Enough to leave no shift but the right one.
constexpr double kAnchorBits = 40;
constexpr int kMostStreamsTried = 64;

struct Anchor {
  /// In the stream.
  std::uint64_t position;
  Interval values;
  double bits;
};

/// As early in the data as can be, where the block size and the GPU make no difference.
std::vector<Anchor> anchors_of(const Recipe& recipe, const Slice& slice, const Data& data,
                               const Rarity& rarity) {
  const Fit fit = has_bound(recipe) ? Fit::bounded : Fit::exact;
  const ArrayChunk head = data.read(0, std::min(data.count, kHeadElements));
  const Dims strides = row_major_strides(recipe.shape());
  const Numbering place_of{0, slice.place_of};
  std::vector<Anchor> anchors;
  double total = 0;
  for (std::int64_t i = 0; i < head.view().count() && total < kAnchorBits; ++i) {
    if (const double bits = rarity.bits(head, i, fit); bits >= 0.5) {
      const std::int64_t index = tensor_index(slice.start, slice.shape, strides, place_of(i));
      anchors.push_back({position_of(recipe, index) * detail::tensor_of(recipe).parts,
                         rarity.reach(head, i, fit), bits});
      total += bits;
    }
  }
  std::ranges::stable_sort(anchors, std::greater{}, &Anchor::bits);
  return anchors;
}

std::vector<double> values_of(const Recipe& stream, std::int64_t first, std::int64_t count,
                              Target target) {
  std::vector<std::byte> bytes(count * size_of(stream.dtype()));
  const View out(bytes.data(), stream.dtype(), {count});
  fill_slice(out, stream, first, {1, target});
  return widened(out);
}

/// One way to move along the stream.
struct Axis {
  /// The shifts that it has.
  std::int64_t least;
  std::int64_t most;
  /// The value at a position under each of some shifts, which ascend.
  std::function<std::vector<double>(std::uint64_t position, const Shifts&)> draw;
  std::function<void(Candidates&, std::int64_t shift)> add;
};

/// Moves every counter, as the offsets of Triton, FlagGems and PyTorch do.
Axis by_counter(const Recipe& recipe, std::int64_t reach, Target target) {
  const bool narrow = has_narrow_offsets(recipe);
  const auto draw = [=](std::uint64_t position, const Shifts& shifts) {
    const detail::Source source = source_of(detail::block_plan_of(recipe), position);
    const bool wraps = detail::wraps(source.layout->rule);
    const std::uint64_t own_bits = wraps ? UINT32_MAX : UINT64_MAX;
    const std::uint64_t offset_bits = narrow ? 0 : ~own_bits;
    // Block n of the bare stream has the counter n, and becomes the anchor's under shift n.
    const auto rewrite = [&]<typename Word>(const std::array<Word*, 4>& words, std::size_t count) {
      const std::uint64_t first = words[0][0];
      const auto [counter, lane] = source.counter;
      const std::uint64_t offset = source.layout->offset;
      count = std::min<std::size_t>(count, shifts.size() - first);
      for (std::size_t i = 0; i < count; ++i) {
        const std::int64_t shift = shifts[first + i];
        const std::uint64_t low = ((counter + shift) & own_bits) | ((offset + shift) & offset_bits);
        words[0][i] = static_cast<Word>(low);
        words[1][i] = sizeof(Word) == 4 ? detail::high_half(low) : 0;
        words[2][i] = detail::low_half(lane);
      }
    };
    detail::BlockPlan plan = detail::block_plan_of(recipe);
    plan.variation = std::make_shared<detail::Variation>(
        detail::Variation{{rewrite, rewrite}, {static_cast<std::uint8_t>(source.output), 1, 2, 3}});
    const std::int64_t count = std::ssize(shifts);
    return values_of(bare_stream(plan, {detail::CounterRule::carried, 0, 1, 1, 1}, count), 0, count,
                     target);
  };
  const auto unit = static_cast<std::int64_t>(offsets_per_counter(recipe));
  return {-reach / unit, reach / unit, draw, [=](Candidates& candidates, std::int64_t shift) {
            add_offset(candidates, recipe, word_of(recipe, "offset") + shift * unit);
          }};
}

/// Slides along `stream`, in which the recipe starts `before` values in.
auto sliding_along(const Recipe& stream, std::int64_t before, Target target) {
  constexpr std::int64_t kLongest = std::int64_t{1} << 58;
  const Recipe endless = bare_stream(detail::block_plan_of(stream),
                                     detail::block_plan_of(stream).pieces.front().layout, kLongest);
  return [=](std::uint64_t position, const Shifts& shifts) {
    const std::int64_t first =
        std::min(static_cast<std::int64_t>(position) + before + shifts.front(), kLongest);
    const std::int64_t count = shifts.back() - shifts.front() + 1;
    std::vector<double> values =
        values_of(endless, first, std::min(count, kLongest - first), target);
    // Nothing fits beyond the end of the longest tensor.
    values.resize(count, std::numeric_limits<double>::quiet_NaN());
    for (std::size_t i = 0; i < shifts.size(); ++i) {
      values[i] = values[shifts[i] - shifts.front()];
    }
    return values;
  };
}

/// cuRAND's offset counts values.
Axis by_value(const Recipe& recipe, std::int64_t reach, Target target) {
  const std::uint64_t offset = word_of(recipe, "offset");
  const auto before = static_cast<std::int64_t>(std::min<std::uint64_t>(offset, reach));
  Parameters parameters = recipe.parameters();
  parameters["offset"] = offset - before;
  return {-before, reach,
          sliding_along(detail::with_parameters(recipe, parameters), before, target),
          [=](Candidates& candidates, std::int64_t shift) {
            add_offset(candidates, recipe, offset + shift);
          }};
}

/// The right tensor, read from another index.
Axis by_index(const Recipe& recipe, const Slice& slice, std::int64_t reach, Target target) {
  const auto* first = std::get_if<std::int64_t>(&slice.start);
  const bool in_order =
      first != nullptr && detail::tensor_of(recipe).steps == row_major_strides(recipe.shape());
  return {in_order ? -std::min(*first, reach) : 0, reach, sliding_along(recipe, 0, target),
          [=](Candidates& candidates, std::int64_t shift) {
            detail::BlockPlan plan = detail::block_plan_of(recipe);
            detail::Layout& layout = plan.pieces.front().layout;
            // That is no slide, but another output of each element's own block.
            if (const std::uint64_t row = layout.lanes * layout.run;
                layout.outputs > layout.run && outputs_used(recipe) == 1 && shift % row == 0 &&
                shift / row < layout.outputs) {
              return;
            }
            layout.skip += shift;
            candidates.push_back(
                {{Cause::wrong_offset,
                  fmt::format("this is the right stream, but each value is the one {} {}",
                              std::abs(shift), shift > 0 ? "further on" : "before"),
                  {{"index_shift", std::to_string(shift)}}},
                 detail::with_plan(recipe, plan)});
          }};
}

/// The shifts from `first` to `last` - 1 at which all the anchors fit.
Shifts matching_shifts(const Axis& axis, std::span<const Anchor> anchors, std::int64_t first,
                       std::int64_t last) {
  first = std::max(first, axis.least);
  Shifts shifts(std::max<std::int64_t>(std::min(last, axis.most + 1) - first, 0));
  std::iota(shifts.begin(), shifts.end(), first);
  for (auto anchor = anchors.begin(); anchor != anchors.end() && !shifts.empty(); ++anchor) {
    const std::vector<double> values = axis.draw(anchor->position, shifts);
    const auto [low, high] = anchor->values;
    std::size_t kept = 0;
    for (std::size_t i = 0; i < shifts.size(); ++i) {
      shifts[kept] = shifts[i];
      kept +=
          static_cast<std::size_t>(low <= values[i]) & static_cast<std::size_t>(values[i] <= high);
    }
    shifts.resize(kept);
  }
  std::erase(shifts, 0);
  return shifts;
}

}  // namespace

Recipe bare_stream(detail::BlockPlan plan, const detail::Layout& layout, std::int64_t count) {
  plan.pieces = {{0, static_cast<std::uint64_t>(count), layout}};
  return bare_stream(std::move(plan), count);
}

Recipe bare_stream(detail::Plan plan, std::int64_t count) {
  detail::tensor_of(plan).parts = 1;
  detail::tensor_of(plan).steps = {1};
  return detail::with_plan(Recipe("triton.randint", {{"seed", 0}, {"count", count}}),
                           std::move(plan));
}

std::int64_t search_offsets(const Recipe& recipe, const Slice& slice, const Data& data,
                            const Rarity& rarity, std::int64_t reach, Target target,
                            const TryStream& try_stream) {
  const std::vector<Anchor> anchors = anchors_of(recipe, slice, data, rarity);
  if (anchors.empty() || reach == 0 || offsets_per_counter(recipe) == 0) {
    return 0;
  }
  const bool counts_values = recipe.traits().system == System::curand;
  std::vector<Axis> axes{(counts_values ? by_value : by_counter)(recipe, reach, target)};
  if (!counts_values && detail::block_plan_of(recipe).pieces.size() == 1) {
    axes.push_back(by_index(recipe, slice, std::min(reach, kSlideReach), target));
  }

  int streams_tried = 0;
  for (std::int64_t near = 0; near <= reach; near += kShiftsAtOnce) {
    for (const Axis& axis : axes) {
      Shifts shifts = matching_shifts(axis, anchors, near, near + kShiftsAtOnce);
      std::ranges::copy(matching_shifts(axis, anchors, -near - kShiftsAtOnce, -near),
                        std::back_inserter(shifts));
      for (const std::int64_t shift : shifts) {
        Candidates found;
        axis.add(found, shift);
        if (!found.empty() && try_stream(found.front(), 4 * static_cast<double>(std::abs(shift)))) {
          return reach;
        }
        if (++streams_tried == kMostStreamsTried) {
          return near;
        }
      }
    }
  }
  return reach;
}

}  // namespace samebits::conformance
