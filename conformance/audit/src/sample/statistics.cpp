#include "sample/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "elements.hpp"

namespace samebits::conformance {
namespace {

constexpr std::uint64_t kExcerptCount = std::uint64_t{1} << 22;

/// Neighbours, the usual tiles, a row, and a half or a quarter of the call.
std::vector<std::int64_t> serial_lags(const CallOutput& call) {
  const auto count = static_cast<std::int64_t>(count_of(call));
  const std::int64_t row = call.shape.empty() ? 1 : call.shape.back() * parts_of(call.dtype);
  std::vector<std::int64_t> lags{1, 2, 3, 4, 8, 16, 32, 64, 128, 256, 1024};
  for (const std::int64_t lag : {row, count / 2, count / 4}) {
    if (lag > 0 && lag < std::min(count, kAuditChunk) &&
        std::ranges::find(lags, lag) == lags.end()) {
      lags.push_back(lag);
    }
  }
  return lags;
}

std::vector<Grouping> groupings_for(std::span<const CallOutput> calls,
                                    std::vector<Grouping> groupings) {
  const CallOutput& call = calls.front();
  const std::int64_t row = call.shape.empty() ? 1 : call.shape.back() * parts_of(call.dtype);
  std::ranges::move(usual_groupings(count_of(call), row, calls.size()),
                    std::back_inserter(groupings));
  return groupings;
}

std::vector<Modulus> moduli_for(const Law& law, std::uint64_t count) {
  std::vector<Modulus> moduli;
  if (!law.integers) {
    return moduli;
  }
  const long double range = law.integers->size();
  for (int bits = 1; bits <= 64; ++bits) {
    const long double words = std::ldexp(1.0L, bits);
    const long double cut = std::fmod(words, range);
    const long double biased = cut * (std::floor(words / range) + 1) / words;
    const long double noise = std::sqrt(cut / range * (1 - cut / range) / count);
    if (words > range && biased - cut / range > noise) {
      moduli.push_back({bits, static_cast<double>(cut), static_cast<double>(biased)});
    }
  }
  return moduli;
}

void add_integer(std::uint64_t offset, SampleStatistics& observed) {
  if (observed.integers.size() < kMostIntegersKept) {
    observed.integers.push_back(offset);
  }
  for (std::size_t bit = 0; bit < observed.ones.size(); ++bit) {
    observed.ones[bit] += (offset >> bit) & 1U;
  }
}

/// The chunk's values less the origin, with NaN in place of each stray.
std::vector<double> screened(const ArrayChunk& chunk, stats::Place first,
                             const NullHypothesis& hypothesis, SampleStatistics& observed) {
  const ConstView view = chunk.view();
  std::vector<double> values = widened(view);
  const auto [above, below] = hypothesis.interior();
  const auto widen_range = [&](double value) {
    observed.least = std::min(observed.least, value);
    observed.greatest = std::max(observed.greatest, value);
  };
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (above < values[i] && values[i] < below) {
      widen_range(values[i]);
      continue;
    }
    const long double value = exact_part(view, i, values[i]);
    if (const std::optional<Stray> kind = hypothesis.objection_to(value)) {
      Strays& strays = observed.strays;
      if (strays.count++ == 0) {
        strays = {1, 0, 0, {first.stream, first.index + i}, value, *kind};
      }
      if (kind == Stray::outlier) {
        ++strays.outliers;
      } else if (kind != Stray::excluded_end || stats::is_discrete(hypothesis.law().distribution)) {
        ++strays.missing;
        values[i] = std::numeric_limits<double>::quiet_NaN();
      }
    } else if (std::isinf(values[i])) {
      ++observed.infinities;
    } else if (!observed.ones.empty()) {
      const auto offset = static_cast<std::uint64_t>(value - hypothesis.origin());
      add_integer(offset, observed);
      values[i] = static_cast<double>(offset);
    } else {
      widen_range(values[i]);
      if (!observed.end && hypothesis.is_end(values[i])) {
        observed.end = {values[i], {first.stream, first.index + i}};
      }
    }
  }
  return values;
}

void add(std::span<const double> values, stats::Place first, const NullHypothesis& hypothesis,
         SampleStatistics& observed) {
  observed.histogram.add(values);
  observed.serial.add(values);
  observed.positions.add(values, first.index, observed.counts[first.stream]);
  if (observed.sketch) {
    observed.sketch->add(values, first);
  }
  for (Modulus& modulus : observed.moduli) {
    const auto low = static_cast<double>(hypothesis.law().integers->low - hypothesis.origin());
    modulus.count += std::ranges::count_if(values, [&](double x) { return x < low + modulus.cut; });
  }

  const std::uint64_t count = observed.counts[first.stream];
  const std::uint64_t half = std::max<std::uint64_t>(kExcerptCount / observed.counts.size() / 2, 1);
  const std::uint64_t head = observed.sketch ? std::min(half, count) : count;
  const auto keep = [&](std::uint64_t from, std::uint64_t to) {
    from = std::max(from, first.index);
    to = std::min(to, first.index + values.size());
    if (from < to) {
      observed.excerpt.append(values.subspan(from - first.index, to - from), {first.stream, from});
    }
  };
  keep(0, head);
  keep(std::max(head, count - head), count);
}

}  // namespace

void Excerpt::append(std::span<const double> values, stats::Place first) {
  if (pieces_.empty() || pieces_.back().first.stream != first.stream ||
      pieces_.back().first.index + pieces_.back().count != first.index) {
    pieces_.push_back({first, values_.size(), 0});
  }
  pieces_.back().count += values.size();
  values_.insert(values_.end(), values.begin(), values.end());
}

stats::Place Excerpt::place_of(std::size_t position) const {
  const Piece& piece =
      *std::prev(std::ranges::upper_bound(pieces_, position, {}, &Piece::position));
  return {piece.first.stream, piece.first.index + position - piece.position};
}

std::span<const double> Excerpt::start_of(std::size_t call) const {
  const auto piece = std::ranges::lower_bound(pieces_, stats::Place{call, 0}, {}, &Piece::first);
  if (piece == pieces_.end() || piece->first.stream != call) {
    return {};
  }
  return values().subspan(piece->position, piece->count);
}

SampleStatistics::SampleStatistics(std::span<const CallOutput> calls,
                                   const NullHypothesis& hypothesis,
                                   std::vector<Grouping> more_groupings)
    : counts(calls.size()),
      total(total_count(calls)),
      histogram(hypothesis.model()),
      lags(serial_lags(calls.front())),
      serial(hypothesis.model(), lags),
      positions(hypothesis.model(), groupings_for(calls, std::move(more_groupings))),
      moduli(moduli_for(hypothesis.law(), total)) {
  std::ranges::transform(calls, counts.begin(), count_of);
  if (total > kExcerptCount) {
    sketch.emplace(hypothesis.model());
  }
  const Law& law = hypothesis.law();
  const DType dtype = calls.front().dtype;
  if (is_integer(dtype) && law.integers) {
    ones.resize(std::clamp(std::ilogb(std::max(law.integers->size() - 1, 1.0L)) + 1, 1, 64));
  }
  for_each_chunk(calls, [&](const ArrayChunk& chunk, stats::Place first) {
    add(screened(chunk, first, hypothesis, *this), first, hypothesis, *this);
    return true;
  });
}

}  // namespace samebits::conformance
