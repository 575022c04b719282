#include "diagnosis/survey.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "compare.hpp"
#include "digest.hpp"
#include "elements.hpp"
#include "samebits/reports/detail/picture_data.hpp"

namespace samebits::conformance {
namespace {

/// A bound costs ten times a draw. Past this many wrong elements, the rest are only counted.
constexpr std::uint64_t kMostWrongJudged = std::uint64_t{1} << 16;

/// Their indices stay in the cache.
constexpr std::int64_t kMappedAtOnce = std::int64_t{1} << 16;

struct Differences {
  std::uint64_t count = 0;
  /// The sum of the actual elements' hashes, less that of the expected ones.
  std::uint64_t hash = 0;
  reports::Pictures pictures{};
};

template <typename Word, int kParts>
void add_differences(const Stretch& stretch, std::uint64_t first_index, Differences& found) {
  const auto folded = [](const std::byte* bytes, std::int64_t i) {
    const auto first = static_cast<std::uint64_t>(word_at<Word>(bytes, i * kParts));
    return kParts == 1 ? first : mix(first) + word_at<Word>(bytes, i * kParts + 1);
  };
  std::uint64_t hash = 0;
  const std::int64_t count = stretch.actual.view().count();
  const std::byte* const actual = stretch.actual.bytes.data();
  const std::byte* const expected = stretch.expected.bytes.data();
  constexpr std::size_t kSize = sizeof(Word) * kParts;
  std::vector<std::int64_t> differing(std::min(count, kMappedAtOnce));
  for (std::int64_t start = 0; start < count; start += kMappedAtOnce) {
    const std::int64_t end = std::min(count, start + kMappedAtOnce);
    std::size_t marks = 0;
    for (std::int64_t i = start; i < end; ++i) {
      differing[marks] = i;
      marks += std::memcmp(actual + i * kSize, expected + i * kSize, kSize) != 0 ? 1 : 0;
      hash += mix(folded(actual, i)) - mix(folded(expected, i));
    }
    found.count += marks;
    found.pictures.merge(
        {.map = reports::map_of(std::span(differing).first(marks), first_index, count)});
  }
  found.hash += hash;
}

}  // namespace

Survey survey_of(const Prediction& prediction, const Data& data, Requirement require,
                 std::uint64_t first_index) {
  BitComparison judged;
  Differences total;
  std::uint64_t wrong = 0;
  std::uint64_t digest = 0;
  for_each_chunk(data, 0, [&](std::int64_t first, ArrayChunk chunk) {
    digest += digest_of(chunk.view(), first_index + first);
    const Stretch stretch = stretch_of(prediction, first, std::move(chunk));
    if (!stretch.is_exact()) {
      detail::visit_bits(part_size(stretch.actual.dtype), [&]<typename Word>(Word) {
        const auto add = parts_of(stretch.actual.dtype) == 1 ? &add_differences<Word, 1>
                                                             : &add_differences<Word, 2>;
        add(stretch, first_index + first, total);
      });
    }
    if (wrong < kMostWrongJudged) {
      const auto clear_allowed = [&](const ConstView& /*answer*/,
                                     std::vector<std::int64_t>& suspects) {
        prediction.clear_allowed(first, stretch.actual, suspects);
      };
      judged.add(stretch.expected.view(), stretch.actual.view(), first_index + first, {},
                 prediction.clear_allowed ? Bound(clear_allowed) : Bound());
      const reports::Comparison so_far = *judged.outcome().comparison;
      wrong = so_far.mismatches - so_far.within_bounds;
    }
    return true;
  });

  Survey survey{judged.outcome(require)};
  survey.outcome.digest = digest;
  reports::Comparison& comparison = *survey.outcome.comparison;
  if (std::cmp_less(comparison.compared, data.count)) {
    comparison = {static_cast<std::uint64_t>(data.count), total.count, comparison.first_mismatches};
    survey.outcome.reason = fmt::format("{} of {} elements differ", total.count, data.count);
    survey.outcome.pictures = total.pictures;
  }
  if (std::optional<reports::ElementMap>& map = survey.outcome.pictures.map) {
    map->begin = first_index;
    map->end = first_index + data.count;
  }
  if (total.count > 0) {
    survey.fit = wrong == 0 ? Fit::bounded : Fit::none;
    survey.same_values = total.hash == 0;
  }
  if (!comparison.first_mismatches.empty()) {
    survey.first_wrong =
        static_cast<std::int64_t>(comparison.first_mismatches.front().index - first_index);
  }
  return survey;
}

}  // namespace samebits::conformance
