#pragma once

#include <span>
#include <vector>

#include "diagnosis/explanation.hpp"
#include "diagnosis/fit.hpp"
#include "samebits/conj.hpp"
#include "samebits/reports/report.hpp"

namespace samebits::conformance {

/// The real or the imaginary parts of an input, as they lie in memory.
struct PartArray {
  /// Real numbers, with whatever else lies around and between the parts.
  Data memory;
  /// Both count real numbers.
  std::int64_t first;
  Dims strides;
};

/// One array for real input, and two for complex.
using ConjInput = std::vector<PartArray>;

struct ConjProblem {
  Dims shape;
  /// The right answer.
  Prediction expected;
  /// The ways in which the input may have lain in memory.
  std::vector<ConjInput> inputs;
  Conjugate conjugate = Conjugate::yes;
};

/// The parts of an array whose element (0, ..., 0) is at `first` in `memory`. `strides` count
/// elements of `dtype`.
ConjInput parts_in(const Data& memory, std::int64_t first, DType dtype, const Dims& strides);
/// Those of a view that lies within `memory`.
ConjInput parts_in(std::span<const std::byte> memory, const ConstView& view);

struct Hypothesis {
  Explanation explanation;
  Prediction prediction;
};

/// What each known fault of a conjugate would give, the most specific first.
std::vector<Hypothesis> hypotheses_of(const ConjProblem& problem, const Data& data);

/// Compares `data` with the conjugate and, if that fails, finds out why.
reports::Outcome judge_conj(const ConjProblem& problem, const Data& data);

/// The outcome of a case whose backend made `actual` of `inputs`. `expected` is packed. With no
/// inputs, their strides are not among the explanations.
reports::Outcome judge_conj(const ConstView& expected, Output& actual, std::span<Output> inputs,
                            Conjugate conjugate);

}  // namespace samebits::conformance
