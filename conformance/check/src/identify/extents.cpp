#include "identify/extents.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>

#include "diagnosis/candidates.hpp"
#include "elements.hpp"
#include "samebits/detail/inputs.hpp"
#include "samebits/detail/setting.hpp"
#include "samebits/fill.hpp"

namespace samebits::conformance::inference {
namespace {

constexpr std::int64_t kLongestRow = std::int64_t{1} << 23;
constexpr std::int64_t kMostRows = std::int64_t{1} << 16;
constexpr std::int64_t kMostElements = std::int64_t{1} << 28;
/// For maths that is not the GPU's.
constexpr double kSlack = 0x1p-18;

Recipe reshaped(const Recipe& stream, const Dims& shape) {
  return detail::with_parameters(stream, detail::changed(stream.parameters(), {{"shape", shape}}));
}

/// The least number of items of `stride` elements whose last ones begin with the `wanted` values.
std::optional<std::int64_t> extent_of(const Recipe& stream, std::int64_t stride, std::int64_t shown,
                                      std::span<const Interval> wanted, Execution execution) {
  const std::int64_t most = stride == 1 ? kLongestRow : std::min(kMostRows, kMostElements / stride);
  const Recipe tall = reshaped(stream, {most, stride});
  for (std::int64_t done = shown, count = 1024; done < most; done = count, count *= 8) {
    count = std::min(count, most);
    const Output column(tall.dtype(), {count, 1});
    fill_shard(column.view(), tall, {0, 0}, execution);
    const std::vector<double> values = widened(column.view());
    const auto found =
        std::ranges::search(values | std::views::drop(shown + 1 - std::ssize(wanted)), wanted,
                            [](double x, Interval printed) {
                              const double slack = kSlack * std::fabs(x);
                              return printed.overlaps({x - slack, x + slack});
                            });
    if (!found.empty()) {
      return found.end() - values.begin();
    }
  }
  return std::nullopt;
}

std::optional<Dims> shape_of(const Recipe& stream, const Abridgement& printout,
                             const ArrayChunk& shown, Execution execution) {
  const Dims strides = row_major_strides(printout.shown);
  Dims whole = printout.shown;
  std::int64_t stride = 1;
  for (std::size_t dim = whole.size(); dim-- > 0; stride *= whole[dim]) {
    std::vector<Interval> after_gap;
    for (std::int64_t item = printout.gaps[dim].value_or(whole[dim]); item < whole[dim]; ++item) {
      const std::int64_t at = item * strides[dim];
      const double x = part_at(shown.view(), at);
      after_gap.push_back(shown.intervals.empty()
                              ? Interval{x, x}
                              : Interval{shown.intervals[at].low, shown.intervals[at].high});
    }
    const std::optional<std::int64_t> extent =
        after_gap.empty() ? whole[dim]
                          : extent_of(stream, stride, whole[dim], after_gap, execution);
    if (!extent) {
      return std::nullopt;
    }
    whole[dim] = *extent;
  }
  return whole;
}

}  // namespace

std::int64_t leading_count(const Abridgement& printout) {
  std::int64_t count = 1;
  for (std::size_t dim = printout.shown.size(); dim-- > 0; count *= printout.shown[dim]) {
    if (printout.gaps[dim]) {
      return count * *printout.gaps[dim];
    }
  }
  return count;
}

std::optional<Recipe> with_printed_shape(const Recipe& stream, const Abridgement& printout,
                                         const Data& shown, Execution execution) {
  if (!detail::has_block_plan(stream) || parts_of(shown.dtype) != 1) {
    return std::nullopt;
  }
  const ArrayChunk values = shown.read(0, shown.count);
  std::vector<Parameters> launches{{}};
  if (stream.traits().launch == Launch::gpu && !detail::kGpuSetting.is_given(stream.parameters())) {
    launches.clear();
    std::set<std::string> sizes;
    for (const Value& gpu : detail::kGpuSetting.candidates()) {
      if (sizes.insert(flags_text(detail::kGpuSetting.spelled_out(gpu))).second) {
        launches.push_back({{std::string(detail::kGpuSetting.name), gpu}});
      }
    }
  }
  for (const Parameters& launch : launches) {
    const Recipe there =
        detail::with_parameters(stream, detail::changed(stream.parameters(), launch));
    if (const std::optional<Dims> shape = shape_of(there, printout, values, execution)) {
      return reshaped(there, *shape);
    }
  }
  return std::nullopt;
}

}  // namespace samebits::conformance::inference
