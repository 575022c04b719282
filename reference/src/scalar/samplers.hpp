#pragma once

// The samplers of lane plans. `draw(sampler, state, inputs...)` is a lane's next value.
//
// A sampler must return whatever its inputs hold. Only those of the wanted values have been
// checked, and their neighbours are drawn too.

#include <limits>

#include "samebits/curand.hpp"
#include "samebits/detail/samplers.hpp"
#include "scalar/math.hpp"
#include "scalar/math64.hpp"
#include "scalar/torch.hpp"

namespace samebits::scalar {

template <typename Real>
Real draw(const detail::TorchGamma<Real>& gamma, curand::State& state, double concentration);

template <typename Real>
Real draw(const detail::TorchPoisson<Real>& poisson, curand::State& state, double rate);

template <typename Real>
Real draw(const detail::TorchBinomial<Real>& binomial, curand::State& state, double count,
          double prob);

/// The Poisson count of a large rate, from a standard normal. It is a uint32, so it stops at 2^32
/// - 1.
double poisson_from_normal(double rate, double z);

// CUDA's double functions by the names of its float ones, for the operands that the samplers have.

inline double log(double x) {
  return x == 0 ? -std::numeric_limits<double>::infinity() : f64::log_of_normal(x);
}
inline double log1p(double x) { return f64::log1p_of_negative(x); }
inline double pow(double x, double y) { return f64::pow_of_fraction(x, y); }

}  // namespace samebits::scalar
