#include "inference/affine_fit.hpp"

#include <algorithm>
#include <cmath>

namespace samebits::conformance::inference {

void AffineFit::add(Interval x, Interval y) {
  if (!std::isfinite(x.high - x.low) || std::isnan(y.high - y.low)) {
    return;
  }
  const Pair next{x, y};
  for (const Pair& earlier : pairs_) {
    eliminate_shift(next, earlier);
    eliminate_shift(earlier, next);
  }
  pairs_.push_back(next);
}

Interval AffineFit::shifts_at(double scale) const {
  Interval shifts{-kUnbounded, kUnbounded};
  for (const auto& [x, y] : pairs_) {
    shifts.low = std::max(shifts.low, y.low - scale * x.high);
    shifts.high = std::min(shifts.high, y.high - scale * x.low);
  }
  return shifts;
}

void AffineFit::eliminate_shift(const Pair& a, const Pair& b) {
  const double run = a.x.high - b.x.low;
  const double rise = a.y.low - b.y.high;
  if (run > 0) {
    scales_.low = std::max(scales_.low, rise / run);
  } else if (run < 0) {
    scales_.high = std::min(scales_.high, rise / run);
  } else if (rise > 0) {
    scales_.high = -kUnbounded;
  }
}

}  // namespace samebits::conformance::inference
