#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "samebits/recipe.hpp"
#include "samebits/stats/distribution.hpp"

namespace samebits::conformance {

/// The integers of [low, high), exactly: a double would round those beyond 2^53.
struct IntegerRange {
  long double low;
  long double high;

  long double size() const { return high - low; }
};

class ElementLaws;

/// A distribution whose parameters have been read and checked.
struct Law {
  std::string name;
  stats::Distribution distribution;
  /// Set if its values are these integers, all equally likely.
  std::optional<IntegerRange> integers{};
  /// Set if each element has a law of its own. `distribution` then only says of what kind they are.
  std::shared_ptr<const ElementLaws> each{};
  std::vector<double> forbidden{};
};

/// Whether its range is that of the values' integer dtype.
bool spans_its_dtype(const Distribution& distribution);

/// `shape` is that of a call, to which the tensors are broadcast. Without it they are broadcast to
/// one another. Throws std::invalid_argument naming what is wrong.
Law law_of(const Distribution& distribution, DType dtype, const std::optional<Dims>& shape = {});

}  // namespace samebits::conformance
