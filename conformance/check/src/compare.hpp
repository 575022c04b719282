#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "bounds/bound_for.hpp"
#include "samebits/conformance/output.hpp"
#include "samebits/conformance/requirement.hpp"
#include "samebits/reports/detail/causes.hpp"
#include "samebits/reports/report.hpp"

namespace samebits::reports {
class Archive;
}

namespace samebits::conformance {

using reports::Cause;

/// Compares answers with what was expected, bit for bit, in as many parts as the case likes.
class BitComparison {
 public:
  /// `expected` and `operands` are packed. `first` is the index to report for the first element.
  /// The elements that differ are then held to `bound`, if there is one.
  void add(const ConstView& expected, Output& actual, std::uint64_t first = 0,
           std::span<const ConstView> operands = {}, const Bound& bound = {});
  /// Compares a packed answer that has no guard bands.
  void add(const ConstView& expected, const ConstView& answer, std::uint64_t first = 0,
           std::span<const ConstView> operands = {}, const Bound& bound = {});
  /// Counts elements that are known to be equal.
  void add_equal(std::uint64_t count) { comparison_.compared += count; }
  /// Adds pictures of the same elements, from another source.
  void add_pictures(const reports::Pictures& pictures) { pictures_.merge(pictures); }
  /// Takes in a comparison of later elements.
  void merge(const BitComparison& later);

  std::uint64_t mismatches() const { return comparison_.mismatches; }
  /// A pass, or a failure with the cause that poison, guard bands and bounds show: `out-of-bounds`,
  /// `unwritten`, `inexact-math` or `unknown`.
  reports::Outcome outcome(Requirement require = Requirement::exact) const;

 private:
  friend void fields(const reports::Archive& json, BitComparison& x);

  reports::Outcome judged(Requirement require) const;

  reports::Comparison comparison_;
  /// The first that differ, whether or not they are within their bounds.
  std::vector<reports::Mismatch> first_inexact_;
  std::uint64_t unwritten_ = 0;
  std::uint64_t stray_bytes_ = 0;
  /// The map is of the elements beyond their bounds.
  reports::Pictures pictures_;
};

/// Whether it is a failure that wrong elements alone have caused.
bool has_wrong_elements(const reports::Outcome& outcome);

/// The outcome of a comparison in one part.
reports::Outcome compare(const ConstView& expected, Output& actual, std::uint64_t first = 0);

}  // namespace samebits::conformance
