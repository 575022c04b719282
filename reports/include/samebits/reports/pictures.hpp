#pragma once

// The little data that a case's pictures are drawn from. schema/report.schema.json describes it.

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace samebits::reports {

/// Where the marked elements lie, at every scale, so that no block or stride is averaged away.
struct ElementMap {
  static constexpr std::size_t kCells = 512;
  static constexpr int kZoomBits = 4;

  /// The indices that were examined lie in [begin, end).
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  /// The lowest marked index.
  std::uint64_t first = 0;
  /// Level k counts the marks in cells of 16^k indices, for at most kCells cells from the one that
  /// holds `first`, less any empty ones at the end. Only the last level reaches every mark.
  std::vector<std::vector<std::uint64_t>> levels{};
  /// The tensor's last dimension, if it has several.
  std::uint64_t row_length = 0;
  /// Whether the marked elements repeat earlier ones. Otherwise they are wrong.
  bool of_repeats = false;

  /// Adds a level above the last one, which must exist.
  void zoom_out();
};

/// The place of a sample's value, as log10 of the odds that another value is lower.
struct Quantile {
  double in_law = 0;
  double in_sample = 0;
};

/// The law's value at such a place, in decimal.
struct Landmark {
  double in_law = 0;
  std::string value;
};

/// How a sample lies against its distribution.
struct SampleShape {
  std::string law;
  std::uint64_t count = 0;
  /// The distance between the CDFs at which the KS test fails.
  double band = 0;
  /// The sample's CDF less the law's, in percent of `band`, where that is largest in each of some
  /// equally likely ranges.
  std::vector<double> gaps{};
  /// From the lowest value to the highest, mostly in the tails. A discrete law has none of these.
  std::vector<Quantile> quantiles{};
  std::vector<Landmark> landmarks{};
  std::string lowest{};
  std::string highest{};
};

/// The largest error in each range of inputs.
struct ErrorProfile {
  enum class Axis : std::uint8_t {
    /// The operand of a primitive. Errors are from true maths.
    operand,
    /// The top byte of an integer operand.
    word,
    /// The expected value. Errors are from the reference.
    value,
  };

  Axis axis = Axis::operand;
  /// In ULPs, and at most 2^64, by the top byte of the input as a word or as a float32.
  std::map<std::uint8_t, double> largest{};
  /// If it is a fixed number of ULPs.
  std::optional<double> bound{};
};

struct Pictures {
  std::optional<ElementMap> map{};
  std::optional<SampleShape> shape{};
  std::optional<ErrorProfile> errors{};

  bool empty() const { return !map && !shape && !errors; }
  /// Takes in those of other elements of the same case. The order of merging makes no difference.
  void merge(const Pictures& other);
};

}  // namespace samebits::reports
