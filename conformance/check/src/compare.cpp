#include "compare.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <limits>
#include <stdexcept>
#include <utility>

#include "bounds/error_profile.hpp"
#include "elements.hpp"
#include "samebits/detail/visit_bits.hpp"
#include "samebits/reports/detail/picture_data.hpp"
#include "view_bytes.hpp"

namespace samebits::conformance {
namespace {

constexpr std::size_t kMismatchesKept = 8;
/// The indices of their mismatches stay in the cache.
constexpr std::int64_t kJudgedAtOnce = std::int64_t{1} << 16;
/// Larger arrays would each take fresh pages from the system.
constexpr std::size_t kMeasuredAtOnce = std::size_t{1} << 13;

bool same_bytes(std::span<const std::byte> a, std::span<const std::byte> b) {
  return a.empty() || std::memcmp(a.data(), b.data(), a.size()) == 0;
}

constexpr std::uint64_t kNoDistance = UINT64_MAX;

/// How many values of the type lie between two floats, taking -0 as the one below 0. None if they
/// differ and one is a NaN, whose magnitude is above `infinity`.
template <typename Bits>
std::uint64_t ulps_between(Bits a, Bits b, std::uint64_t infinity) {
  constexpr std::uint64_t kSign = std::uint64_t{1} << (8 * sizeof(Bits) - 1);
  const std::uint64_t x = a & (kSign - 1);
  const std::uint64_t y = b & (kSign - 1);
  if (std::max(x, y) > infinity && a != b) {
    return kNoDistance;
  }
  return ((a ^ b) & kSign) != 0 ? x + y + 1 : std::max(x, y) - std::min(x, y);
}

/// Returns the distances too. A complex element counts by its worse part. A NaN is at no distance
/// from anything, so an element that differs in one is not counted, and its distance is given as 0.
std::vector<std::uint64_t> count_ulps(const ConstView& expected, const ConstView& answer,
                                      std::span<const std::int64_t> indices,
                                      std::vector<std::uint64_t>& histogram) {
  const DType dtype = part_dtype(answer.dtype());
  const std::int64_t parts = parts_of(answer.dtype());
  const std::uint64_t infinity =
      is_integer(dtype) ? UINT64_MAX : nearest_bits(std::numeric_limits<double>::infinity(), dtype);
  const auto* wanted = static_cast<const std::byte*>(expected.data());
  const auto* got = static_cast<const std::byte*>(answer.data());
  std::vector<std::uint64_t> distances(indices.size());
  std::array<std::uint64_t, 64> counts{};
  detail::visit_bits(size_of(dtype), [&]<typename Bits>(Bits) {
    const auto apart = [&](std::int64_t at) {
      return ulps_between(word_at<Bits>(wanted, at), word_at<Bits>(got, at), infinity);
    };
    for (std::size_t n = 0; n < indices.size(); ++n) {
      const std::uint64_t ulps = parts == 1
                                     ? apart(indices[n])
                                     : std::max(apart(2 * indices[n]), apart(2 * indices[n] + 1));
      if (ulps != kNoDistance) {
        distances[n] = ulps;
        ++counts[std::min<std::size_t>(std::bit_width(ulps - 1), counts.size() - 1)];
      }
    }
  });
  for (std::size_t entry = 0; entry < counts.size(); ++entry) {
    if (counts[entry] > 0) {
      histogram.resize(std::max(histogram.size(), entry + 1));
      histogram[entry] += counts[entry];
    }
  }
  return distances;
}

}  // namespace

void BitComparison::add(const ConstView& expected, Output& actual, std::uint64_t first,
                        std::span<const ConstView> operands, const Bound& bound) {
  stray_bytes_ += actual.stray_bytes();
  add(expected, actual.packed(), first, operands, bound);
}

void BitComparison::add(const ConstView& expected, const ConstView& answer, std::uint64_t first,
                        std::span<const ConstView> operands, const Bound& bound) {
  const std::int64_t count = answer.count();
  if (expected.dtype() != answer.dtype() || expected.count() != count) {
    throw std::logic_error("a case compares arrays of different types or sizes");
  }
  comparison_.compared += count;
  const std::span<const std::byte> wanted = bytes_of(expected);
  const std::span<const std::byte> got = bytes_of(answer);
  if (same_bytes(wanted, got)) {
    return;
  }

  const std::size_t size = size_of(answer.dtype());
  std::vector<std::int64_t> wrong;
  const auto keep_first = [&](std::vector<reports::Mismatch>& kept) {
    for (std::size_t n = 0; n < wrong.size() && kept.size() < kMismatchesKept; ++n) {
      const std::int64_t i = wrong[n];
      kept.push_back({first + i, element_at(expected, i), element_at(answer, i)});
      for (const ConstView& operand : operands) {
        kept.back().operands.push_back(element_at(operand, i));
      }
    }
  };
  for (std::int64_t done = 0; done < count; done += kJudgedAtOnce) {
    wrong = differing(expected, answer, done, std::min(done + kJudgedAtOnce, count));
    const std::size_t mismatches = wrong.size();
    if (mismatches == 0) {
      continue;
    }
    comparison_.mismatches += mismatches;
    if (bound) {
      for (std::size_t n = 0; n < mismatches; n += kMeasuredAtOnce) {
        const std::span some =
            std::span(wrong).subspan(n, std::min(kMeasuredAtOnce, mismatches - n));
        const auto ulps = count_ulps(expected, answer, some, comparison_.ulp_histogram);
        if (operands.empty()) {
          pictures_.merge({.errors = profile_by_value(expected, some, ulps)});
        }
      }
      keep_first(first_inexact_);
      bound(answer, wrong);
      comparison_.within_bounds += mismatches - wrong.size();
    }
    keep_first(comparison_.first_mismatches);
    pictures_.merge({.map = reports::map_of(wrong, first, count)});
    unwritten_ += std::ranges::count_if(wrong, [&](std::int64_t at) {
      return std::cmp_equal(std::ranges::count(got.subspan(at * size, size), Output::kPoison),
                            size);
    });
  }
}

void BitComparison::merge(const BitComparison& later) {
  const auto append = [](auto& kept, const std::vector<reports::Mismatch>& more) {
    const std::size_t count = std::min(more.size(), kMismatchesKept - kept.size());
    std::copy_n(more.begin(), count, std::back_inserter(kept));
  };
  const reports::Comparison& other = later.comparison_;
  append(comparison_.first_mismatches, other.first_mismatches);
  append(first_inexact_, later.first_inexact_);
  comparison_.compared += other.compared;
  comparison_.mismatches += other.mismatches;
  comparison_.within_bounds += other.within_bounds;
  unwritten_ += later.unwritten_;
  stray_bytes_ += later.stray_bytes_;
  pictures_.merge(later.pictures_);
  std::vector<std::uint64_t>& histogram = comparison_.ulp_histogram;
  histogram.resize(std::max(histogram.size(), other.ulp_histogram.size()));
  for (std::size_t k = 0; k < other.ulp_histogram.size(); ++k) {
    histogram[k] += other.ulp_histogram[k];
  }
}

reports::Outcome BitComparison::outcome(Requirement require) const {
  reports::Outcome outcome = judged(require);
  outcome.pictures = pictures_;
  // The distances between unrelated values say nothing.
  if (pictures_.errors && pictures_.errors->axis == reports::ErrorProfile::Axis::value &&
      2 * comparison_.within_bounds < comparison_.mismatches) {
    outcome.pictures.errors.reset();
  }
  return outcome;
}

reports::Outcome BitComparison::judged(Requirement require) const {
  const auto failure = [&](Cause cause, std::string reason) {
    reports::Outcome outcome = reports::failure(cause, std::move(reason));
    outcome.comparison = comparison_;
    return outcome;
  };
  const auto share = [&](std::uint64_t count) {
    return fmt::format("{} of {} elements", count, comparison_.compared);
  };
  const std::string differ = share(comparison_.mismatches) + " differ";
  const std::uint64_t wrong = comparison_.mismatches - comparison_.within_bounds;
  if (stray_bytes_ > 0) {
    return failure(
        Cause::out_of_bounds,
        fmt::format("{} bytes beside the output were written, and {}", stray_bytes_, differ));
  }
  if (wrong == 0 && (comparison_.mismatches == 0 || require == Requirement::bounded)) {
    return {reports::Status::pass, "", "", comparison_};
  }
  if (wrong == 0) {
    reports::Outcome inexact = failure(
        Cause::inexact_math, differ + ", each within its bound: --require bounded accepts that");
    inexact.comparison->first_mismatches = first_inexact_;
    return inexact;
  }
  if (unwritten_ == wrong) {
    return failure(Cause::unwritten, share(wrong) + " were never written");
  }
  return failure(Cause::unknown, comparison_.ulp_histogram.empty()
                                     ? differ
                                     : fmt::format("{}, {} beyond their bounds", differ, wrong));
}

bool has_wrong_elements(const reports::Outcome& outcome) {
  return outcome.status == reports::Status::fail && outcome.cause != Cause::out_of_bounds &&
         outcome.comparison && outcome.comparison->mismatches > 0;
}

reports::Outcome compare(const ConstView& expected, Output& actual, std::uint64_t first) {
  BitComparison comparison;
  comparison.add(expected, actual, first);
  return comparison.outcome();
}

}  // namespace samebits::conformance
