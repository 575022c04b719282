#pragma once

#include <variant>

namespace samebits::stats {

/// On [low, high).
struct Uniform {
  double low = 0;
  double high = 1;
};

struct Normal {
  double mean = 0;
  double std = 1;
};

struct Cauchy {
  double median = 0;
  double sigma = 1;
};

struct Exponential {
  double rate = 1;
};

/// `mean` and `std` are those of the logarithm. The defaults are those of PyTorch's log_normal_.
struct LogNormal {
  double mean = 1;
  double std = 2;
};

/// 1 with probability `p`, else 0.
struct Bernoulli {
  double p = 0.5;
};

/// The integers of [low, high), equally likely. The ends are doubles so that `high` can be 2^64;
/// to test a narrow range beyond 2^53, subtract `low` from the integers first.
struct Randint {
  double low = 0;
  double high = 2;
};

/// Counts whose mean is `rate`, which is at most 10^9.
struct Poisson {
  double rate = 1;
};

using Distribution =
    std::variant<Uniform, Normal, Cauchy, Exponential, LogNormal, Bernoulli, Randint, Poisson>;

/// Whether all its values are integers.
bool is_discrete(const Distribution& distribution);

/// Throws std::invalid_argument, naming the parameter, if one is outside its domain.
void validate(const Distribution& distribution);

}  // namespace samebits::stats
