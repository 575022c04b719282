#pragma once

// What one pass over the calls' values collects, in bounded memory.

#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "samebits/stats/detail/correlation.hpp"
#include "samebits/stats/detail/histogram.hpp"
#include "samebits/stats/detail/repeats.hpp"
#include "sample/chunks.hpp"
#include "sample/null_hypothesis.hpp"
#include "sample/position.hpp"

namespace samebits::conformance {

/// Values that no sound sampler returns.
struct Strays {
  std::uint64_t count = 0;
  /// Those that enter no other test: all but outliers and a uniform's excluded end.
  std::uint64_t missing = 0;
  std::uint64_t outliers = 0;
  stats::Place first{};
  long double value = 0;
  Stray kind{};
};

/// The first value that is exactly an end of a continuous law.
struct ReachedEnd {
  double value = 0;
  stats::Place first{};
};

inline constexpr std::size_t kMostIntegersKept = std::size_t{1} << 20;

/// A word of `bits` bits, reduced modulo the range, favours the first `cut` values.
struct Modulus {
  int bits = 0;
  double cut = 0;
  /// The chance of a value among those, with the bias.
  double biased_chance = 0;
  std::uint64_t count = 0;
};

/// The calls' values one after another. Of a long call it has only the start and the end.
class Excerpt {
 public:
  void append(std::span<const double> values, stats::Place first);

  /// Makes it NaN, which enters no test.
  void erase(std::size_t position) { values_[position] = std::numeric_limits<double>::quiet_NaN(); }

  std::span<const double> values() const { return values_; }
  stats::Place place_of(std::size_t position) const;
  /// The values that it has from the start of a call.
  std::span<const double> start_of(std::size_t call) const;

 private:
  struct Piece {
    stats::Place first;
    std::size_t position;
    std::size_t count;
  };

  std::vector<double> values_;
  std::vector<Piece> pieces_;
};

struct SampleStatistics {
  SampleStatistics(std::span<const CallOutput> calls, const NullHypothesis& hypothesis,
                   std::vector<Grouping> more_groupings = {});

  /// The number of values in each call, with a complex value's parts counted apart.
  std::vector<std::uint64_t> counts;
  std::uint64_t total = 0;

  Strays strays{};
  /// The least and the greatest finite value that is no stray, unless `ones` are counted.
  double least = std::numeric_limits<double>::infinity();
  double greatest = -std::numeric_limits<double>::infinity();
  /// The infinities of either sign that overflow can give.
  std::uint64_t infinities = 0;
  stats::Histogram histogram;
  std::vector<std::int64_t> lags;
  stats::Correlations serial;
  PositionCounts positions;
  std::optional<ReachedEnd> end{};
  Excerpt excerpt{};
  /// Only if the excerpt lacks some values.
  std::optional<stats::RunSketch> sketch{};

  /// For a randint: each modulus that could show, and how often each bit of value - low is set.
  std::vector<Modulus> moduli;
  std::vector<std::uint64_t> ones{};
  /// The first values less low, with every bit.
  std::vector<std::uint64_t> integers{};
};

}  // namespace samebits::conformance
