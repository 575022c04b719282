#pragma once

// The regularised incomplete gamma and beta functions, for parameters of any size.

namespace samebits::stats {

/// Their sum is 1, and each is precise where it is small.
struct Tails {
  double lower;
  double upper;
};

Tails incomplete_gamma(long double a, long double x);
Tails incomplete_beta(long double a, long double b, long double x);

}  // namespace samebits::stats
