#pragma once

// Laws that differ from element to element, or depend on the elements before. Each value is placed
// in its own law, between the chance of a smaller one and that of one no larger.

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "law_reader.hpp"
#include "sample/null_hypothesis.hpp"
#include "sample/position.hpp"

namespace samebits::conformance {

struct Placement {
  double below = 0;
  double up_to = 1;
  /// How far a sound sampler's arithmetic may move those.
  double slack = 0;
  std::optional<Stray> stray{};
  /// Whether a continuous law ends at the value.
  bool is_end = false;
};

struct PlacementRules {
  Precision precision;
  bool are_integers = false;
  bool closed = false;
  /// As in NullHypothesis.
  double rarest = 0;
  /// The slack costs as much again.
  bool wants_slack = false;
};

/// Is given a call's values in order, from index 0 on, and then those of any other call.
using Placer = std::function<Placement(std::uint64_t index, double value)>;

class ElementLaws {
 public:
  ElementLaws() = default;
  ElementLaws(const ElementLaws&) = delete;
  ElementLaws& operator=(const ElementLaws&) = delete;
  virtual ~ElementLaws() = default;

  virtual Placer placer(const PlacementRules& rules) const = 0;
  /// Elements whose laws are alike, and so may share a fault that the others cancel.
  virtual std::vector<Grouping> groupings() const = 0;
  /// Why it must be a mistake if no value is left to chance; empty if that is in order.
  virtual std::string why_never_certain() const { return {}; }
  /// Whether a value may have any of its format's bits.
  virtual bool is_continuous() const { return false; }
};

using LawAt = std::function<stats::Distribution(const std::vector<Column>&, std::uint64_t index)>;

/// Each of these throws std::invalid_argument naming an element whose parameters are wrong.
std::shared_ptr<const ElementLaws> laws_of_family(std::vector<Column> columns, LawAt law_at);
/// One permutation of 0 to `length` - 1 after another.
std::shared_ptr<const ElementLaws> laws_of_permutations(std::size_t length);
/// 0 with the chance p, and otherwise x / (1 - p).
std::shared_ptr<const ElementLaws> laws_of_dropout(Column x, Column p);
/// One of the two values of the format around x, such that the mean is x.
std::shared_ptr<const ElementLaws> laws_of_rounding(Column x);

}  // namespace samebits::conformance
