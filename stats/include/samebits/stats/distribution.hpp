#pragma once

#include <functional>
#include <limits>
#include <memory>
#include <span>
#include <variant>
#include <vector>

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

/// Counts whose mean is `rate`, which is at most 2^62.
struct Poisson {
  double rate = 1;
};

/// Its mean is concentration / rate.
struct Gamma {
  double concentration = 1;
  double rate = 1;
};

struct Beta {
  double alpha = 1;
  double beta = 1;
};

struct Binomial {
  double trials = 1;
  double p = 0.5;
};

/// `low` plus the failures before the first success. PyTorch and NumPy start at 1, and C++ at 0.
struct Geometric {
  double p = 0.5;
  double low = 1;
};

/// That of maxima.
struct Gumbel {
  double location = 0;
  double scale = 1;
};

struct Laplace {
  double location = 0;
  double scale = 1;
};

/// A normal, given that it lies in [low, high]. The defaults are those of PyTorch's trunc_normal_.
struct TruncatedNormal {
  double mean = 0;
  double std = 1;
  double low = -2;
  double high = 2;
};

/// A CDF that is linear between knots. Make one with categorical() or tabulate().
struct Tabulated {
  struct Knots {
    /// Ascending. The CDF is 0 at the first and 1 at the last.
    std::vector<double> x;
    std::vector<double> cdf;
    /// Whether its values are integers, which every knot then is too.
    bool is_discrete = false;
    /// No value lies outside these, which may be infinite.
    double low = 0;
    double high = 0;

    /// Whether the CDF jumps at x[n], since no double lies between that and the knot before.
    bool jumps_at(std::size_t n) const;
  };
  std::shared_ptr<const Knots> knots;
};

using Distribution =
    std::variant<Uniform, Normal, Cauchy, Exponential, LogNormal, Bernoulli, Randint, Poisson,
                 Gamma, Beta, Binomial, Geometric, Gumbel, Laplace, TruncatedNormal, Tabulated>;

/// The integers from 0, each with a chance in proportion to its weight. Throws
/// std::invalid_argument unless the weights are finite, none is negative and one is positive.
Tabulated categorical(std::span<const double> weights);

/// Gives P(X <= x) for each x.
using Cdf = std::function<std::vector<double>(std::span<const double> x)>;

/// Any law, to within 2^-27, and in the tails to a thousandth of their mass. It is one of integers
/// if the CDF is flat between them. `cdf` is asked only from `low` to `high`. Throws
/// std::invalid_argument if it is no CDF.
Tabulated tabulate(const Cdf& cdf, double low = -std::numeric_limits<double>::infinity(),
                   double high = std::numeric_limits<double>::infinity());

/// Whether all its values are integers.
bool is_discrete(const Distribution& distribution);
/// Whether some value has a chance of its own, as 0 has in a rectified normal.
bool has_atoms(const Distribution& distribution);

/// Throws std::invalid_argument, naming the parameter, if one is outside its domain.
void validate(const Distribution& distribution);

}  // namespace samebits::stats
