#pragma once

// The one place where a backend's answers for a primitive are judged.

#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "bounds/bounds.hpp"
#include "compare.hpp"
#include "diagnosis/explanation.hpp"
#include "samebits/conformance/detail/case.hpp"
#include "samebits/primitive.hpp"

namespace samebits::conformance {

/// False for float64's transcendental functions, which have only an error bound.
bool has_reference(std::string_view name, DType operand_dtype);

/// Packed arrays of one type and length: a primitive's operands, or its results.
class Columns {
 public:
  Columns(std::size_t columns, DType dtype, std::int64_t count);

  std::span<Output> outputs() { return outputs_; }
  const std::vector<View>& views() const { return views_; }
  std::vector<ConstView> const_views() const { return {views_.begin(), views_.end()}; }

 private:
  std::vector<Output> outputs_;
  std::vector<View> views_;
};

/// Requires the expected bits, as strictly as the trial says, or the error bound of a primitive
/// that has no reference.
class PrimitiveJudge {
 public:
  PrimitiveJudge(const Primitive& primitive, const Trial& trial);
  /// One that cannot ask, to hold what another has found.
  explicit PrimitiveJudge(const Primitive& primitive);

  /// Returns the backend's answer. `expected` may be empty if the primitive has no reference.
  /// `first` is the index to report for the first element.
  Columns ask(const PrimitiveRequest& request, std::span<const ConstView> expected,
              std::uint64_t first = 0);
  /// Counts results that a digest has shown to be the expected ones, which have this accuracy.
  void add_equal(std::uint64_t count, const Accuracy& accuracy);
  /// The backend's digest of a chunk was wrong, whatever it answers when asked again.
  void add_wrong_digest() { ++wrong_digests_; }
  /// Pictures the error of `results` against the operand, if there is one operand and a bound.
  void add_profile(const PrimitiveRequest& request, const ConstView& results);
  /// Pictures the errors for a judge that has seen one chunk of a sweep, and nothing else.
  void add_profile_of_chunk(std::uint64_t chunk);
  /// Takes in a judge of later indices.
  void merge(const PrimitiveJudge& later);

  /// The accuracy of the backend's results, where the primitive has a bound.
  const Accuracy& accuracy() const { return accuracy_; }
  std::uint64_t mismatches() const { return bits_.mismatches(); }
  reports::Outcome verdict() const;

 private:
  friend void fields(const reports::Archive& json, PrimitiveJudge& x);

  PrimitiveJudge(const Primitive& primitive, Backend* backend, Requirement require);
  void measure(const PrimitiveRequest& request, const ConstView& results, std::uint64_t first);
  /// The elements whose results break the bound at an operand that no recipe uses, if only the
  /// bounds are required. It counts them.
  std::vector<std::int64_t> excuse(const PrimitiveRequest& request, const ConstView& results);
  std::string remark_on_excused() const;
  /// Keeps the explanations that also account for another part of the answer.
  void narrow_explanations(const std::vector<Explanation>& of_part);
  reports::Outcome verdict_on_bound() const;

  Primitive primitive_;
  Backend* backend_;
  bool exact_;
  const ErrorBound* bound_;
  Requirement require_;
  Vendor vendor_;
  BitComparison bits_;
  std::uint64_t wrong_digests_ = 0;
  /// Unset until some part has been judged.
  std::optional<std::vector<Explanation>> explanations_;
  Accuracy accuracy_;
  /// The operands and result at the first violation, for people.
  std::string first_violation_;
  std::uint64_t excused_ = 0;
  /// The excused operand nearest to those that recipes use. A NaN counts as infinite.
  double nearest_excused_ = std::numeric_limits<double>::infinity();
};

}  // namespace samebits::conformance
