#pragma once

// What tests need to know of a distribution.

#include <cstdint>

#include "samebits/stats/distribution.hpp"

namespace samebits::stats {

/// What a distribution's values are on: the real line, its logarithm, or the integers.
enum class Axis : std::uint8_t { linear, logarithmic, integers };

/// How the mass ends on one side.
enum class End : std::uint8_t {
  /// At an edge, where limited resolution can gather some of it.
  edge,
  /// It thins out.
  tail,
};

struct Traits {
  Axis axis;
  End lower;
  End upper;
  /// A sampler gives location + scale * a standard variate, on the axis.
  double location;
  double scale;
  /// Whether even the standard variate takes several rounded steps.
  bool is_composite = false;
  /// Whether the variate is a logarithm, whose operand's relative error becomes an absolute one.
  bool is_logarithm = false;
};
Traits traits_of(const Distribution& distribution);

/// Whether its usual samplers take the logarithm of a uniform, which is infinite at 0.
bool has_pole(const Distribution& distribution);

struct Interval {
  long double least;
  long double most;
};
/// An interval on the axis, beyond either end of which lies less than e^-depth of the mass.
Interval support_of(const Distribution& distribution, long double depth);

// x is a long double so that it can lie halfway between two doubles.

/// P(X <= x).
double probability_at_most(const Distribution& distribution, long double x);

/// P(X < x).
double probability_below(const Distribution& distribution, long double x);

/// The greatest chance that a table gives to one value of the interval. 0 for any other law.
double largest_atom(const Distribution& distribution, Interval interval);

/// Where the CDF reaches p, for 0 < p < 1. Only near enough to place the edge of a bin.
double quantile(const Distribution& distribution, double p);

}  // namespace samebits::stats
