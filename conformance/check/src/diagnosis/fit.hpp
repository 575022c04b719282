#pragma once

// Holding data of any size to a prediction of it, a chunk at a time.

#include <cstdint>
#include <cstring>
#include <functional>
#include <span>
#include <vector>

#include "elements.hpp"
#include "samebits/conformance/array_reader.hpp"
#include "samebits/conformance/detail/slice.hpp"
#include "samebits/conformance/output.hpp"
#include "samebits/conformance/requirement.hpp"
#include "samebits/detail/visit_bits.hpp"

namespace samebits::conformance {

/// The elements under examination, in row-major order.
struct Data {
  DType dtype;
  std::int64_t count;
  std::function<ArrayChunk(std::int64_t first, std::int64_t count)> read;
  /// Whether they are decimals too short to give every bit.
  bool printed = false;
};

/// `values` may have any strides, and must outlive the result.
Data data_of(const ConstView& values);
Data data_of(const ArrayReader& reader);

/// The index that a report gives to each element of the data.
struct Numbering {
  std::int64_t first = 0;
  /// As Slice::place_of.
  std::function<std::int64_t(std::int64_t)> place_of{};

  std::int64_t operator()(std::int64_t i) const { return first + (place_of ? place_of(i) : i); }
};

Numbering numbering_of(const Slice& slice);

/// What the data would be if some claim about it held.
struct Prediction {
  /// Elements `first` on, into a flat view.
  std::function<void(std::int64_t first, const View& out)> fill;
  /// Takes out of `suspects`, which are indices into a chunk that starts at element `first`, those
  /// that may differ as they do. Empty where only the exact bits will do.
  std::function<void(std::int64_t first, const ArrayChunk& chunk,
                     std::vector<std::int64_t>& suspects)>
      clear_allowed{};
};

Prediction prediction_of(const Data& expected);
Prediction prediction_of(const Recipe& recipe, const Slice& slice, Execution execution);
/// As that, but a whole plan's tensor is computed once for all the predictions of `recipe`.
Prediction prediction_sharing(const Recipe& recipe, const Slice& slice, Execution execution);

/// A stretch of the data beside the prediction's.
struct Stretch {
  std::int64_t first = 0;
  /// A decimal that the expected element prints as has that element's bits.
  ArrayChunk actual;
  ArrayChunk expected;

  bool is_exact() const;
  std::vector<std::int64_t> differences() const;
  /// The differences that the prediction does not allow.
  std::vector<std::int64_t> wrong(const Prediction& prediction) const;
};

Stretch stretch_of(const Prediction& prediction, std::int64_t first, ArrayChunk actual);

/// Gives `visit` the data from `first` on, until it returns false. Chunks start small, so that a
/// wrong claim costs little, and the next is read while `visit` works.
void for_each_chunk(const Data& data, std::int64_t first,
                    const std::function<bool(std::int64_t first, ArrayChunk chunk)>& visit);

/// Worst first.
enum class Fit : std::uint8_t { none, bounded, exact };

Fit fit_of(const Prediction& prediction, const Stretch& stretch);

/// A few short stretches of the data, on which most wrong predictions fail at almost no cost.
class Screen {
 public:
  /// The start, the end and some places between.
  explicit Screen(const Data& data);

  /// The stretch from this element on is then the first to be tried.
  void add(std::int64_t first);
  Fit fit(const Prediction& prediction) const;
  /// Holds the predictions to all the data in one pass, and adds the places where they fail.
  std::vector<Fit> verify(std::span<const Prediction> predictions);

 private:
  const Data& data_;
  std::vector<std::pair<std::int64_t, ArrayChunk>> probes_;
};

}  // namespace samebits::conformance
