#pragma once

#include <vector>

#include "inference/formula.hpp"

namespace samebits::conformance::inference {

/// The positive scales, and the shifts, with which scale·x + shift meets y for pairs of intervals.
/// The shift is removed by Fourier-Motzkin elimination. Unrelated pairs leave no scale after three
/// or four.
class AffineFit {
 public:
  /// An unbounded x, or a NaN, says nothing.
  void add(Interval x, Interval y);

  bool is_feasible() const { return scales_.low <= scales_.high; }
  Interval scales() const { return scales_; }
  Interval shifts_at(double scale) const;

 private:
  struct Pair {
    Interval x;
    Interval y;
  };

  /// Keeps the scales at which one shift can lift `a` to its y and keep `b` within its own.
  void eliminate_shift(const Pair& a, const Pair& b);

  std::vector<Pair> pairs_;
  Interval scales_{0, kUnbounded};
};

}  // namespace samebits::conformance::inference
