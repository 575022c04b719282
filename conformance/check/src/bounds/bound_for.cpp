#include "bounds/bound_for.hpp"

#include <algorithm>
#include <utility>

#include "bounds/bounds.hpp"
#include "bounds/intervals.hpp"
#include "elements.hpp"
#include "samebits/detail/parallel_for.hpp"
#include "samebits/primitive.hpp"

namespace samebits::conformance {
namespace {

using Suspects = std::vector<std::int64_t>;

/// The elements from the first suspect to the last, as a flat array.
ConstView stretch(const ConstView& array, std::span<const std::int64_t> suspects) {
  return {static_cast<const std::byte*>(array.data()) + suspects.front() * size_of(array.dtype()),
          array.dtype(), Dims{suspects.back() - suspects.front() + 1}};
}

/// A measurement counts violations but does not list them, so those that have some are halved.
void find_violations(const ErrorBound& bound, std::span<const ConstView> operands,
                     const ConstView& answer, std::span<const std::int64_t> suspects,
                     Suspects& violations) {
  if (suspects.empty()) {
    return;
  }
  std::vector<ConstView> stretches;
  stretches.reserve(operands.size());
  for (const ConstView& operand : operands) {
    stretches.push_back(stretch(operand, suspects));
  }
  const ConstView results = stretch(answer, suspects);
  const std::uint64_t count = measure_accuracy(bound, Vendor::other, stretches, results).violations;
  if (std::cmp_equal(count, results.count())) {
    violations.insert(violations.end(), suspects.begin(), suspects.end());
  } else if (count > 0) {
    find_violations(bound, operands, answer, suspects.first(suspects.size() / 2), violations);
    find_violations(bound, operands, answer, suspects.subspan(suspects.size() / 2), violations);
  }
}

}  // namespace

void clear_within_bounds(const Recipe& recipe, const Slice& slice, std::int64_t first,
                         const ConstView& values, std::span<const PrintedInterval> printed,
                         unsigned threads, Suspects& suspects) {
  constexpr std::size_t kShare = 2048;
  constexpr std::int64_t kCleared = -1;
  const std::int64_t parts = parts_of(values.dtype());
  const Dims strides = row_major_strides(recipe.shape());
  detail::parallel_for((suspects.size() + kShare - 1) / kShare, threads, [&](std::size_t number) {
    const std::span rest = std::span(suspects).subspan(number * kShare);
    const std::span share = rest.first(std::min(kShare, rest.size()));
    Suspects indices(share.size());
    if (const auto* start = std::get_if<std::int64_t>(&slice.start);
        start != nullptr && !slice.place_of) {
      std::ranges::transform(share, indices.begin(), std::bind_front(std::plus{}, *start + first));
    } else {
      std::ranges::transform(share, indices.begin(), [&](std::int64_t i) {
        const std::int64_t place = slice.place_of ? slice.place_of(first + i) : first + i;
        return tensor_index(slice.start, slice.shape, strides, place);
      });
    }
    const std::vector<Interval> allowed = allowed_intervals(recipe, indices);
    const auto clear_where = [share, parts](auto is_allowed) {
      for (std::size_t n = 0; n < share.size(); ++n) {
        const bool clears =
            parts == 1 ? is_allowed(n, share[n])
                       : is_allowed(2 * n, 2 * share[n]) && is_allowed(2 * n + 1, 2 * share[n] + 1);
        share[n] = clears ? kCleared : share[n];
      }
    };
    if (printed.empty()) {
      const std::vector<double> got = parts_at(values, share);
      clear_where(
          [&](std::size_t n, std::int64_t /*part*/) { return allowed[n].contains(got[n]); });
    } else {
      clear_where([&](std::size_t n, std::int64_t part) {
        return allowed[n].overlaps({printed[part].low, printed[part].high});
      });
    }
  });
  std::erase(suspects, kCleared);
}

Bound bound_for(const Recipe& recipe, const Start& start, unsigned threads) {
  if (!has_bound(recipe)) {
    return {};
  }
  return [recipe, start, threads](const ConstView& answer, Suspects& suspects) {
    clear_within_bounds(recipe, {start, answer.shape()}, 0, answer, {}, threads, suspects);
  };
}

Bound bound_for(std::string_view primitive, const std::vector<ConstView>& operands) {
  if (const UniformBound interval_at = find_uniform_bound(primitive)) {
    return [words = operands.at(0), interval_at](const ConstView& answer, Suspects& suspects) {
      std::vector<float> uniforms(words.count());
      evaluate("uniform.triton", {words}, {uniforms}, {1});
      std::erase_if(suspects, [&](std::int64_t i) {
        return interval_at(uniforms[i]).contains(part_at(answer, i));
      });
    };
  }
  const ErrorBound* bound = find_error_bound(primitive, operands.at(0).dtype());
  if (bound == nullptr || primitive.starts_with("uniform.")) {
    return {};
  }
  return [bound, operands](const ConstView& answer, Suspects& suspects) {
    Suspects violations;
    find_violations(*bound, operands, answer, suspects, violations);
    suspects = std::move(violations);
  };
}

}  // namespace samebits::conformance
