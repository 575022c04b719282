#pragma once

// A guess at the kernel that made some data, and holding it to that data.

#include <optional>
#include <vector>

#include "diagnosis/fit.hpp"
#include "inference/mistakes.hpp"

namespace samebits::conformance::inference {

/// Which words a kernel gives each element.
struct WordSource {
  /// Deals out the counters.
  Recipe stream;
  /// Set if that is another layout or offset than the recipe's.
  std::optional<Explanation> placement{};
  std::vector<PhiloxMistake> mistakes{};

  Draw draw(PhiloxCall call) const;
  std::vector<Explanation> explanations() const;
};

struct Kernel {
  WordSource words;
  Formula formula;
};

/// One value of the data, which may be a part of a complex element.
struct Observation {
  /// The element's, in the data and in the tensor.
  std::int64_t index = 0;
  std::int64_t element = 0;
  int part = 0;
  /// Wider than a point if it was printed.
  Interval value{};
  Draw draw{};
  /// The reference's variate, if the kernel's Philox is right.
  double exact = 0;

  bool fits(const Formula& formula) const { return allows(formula, draw, exact, value); }
  Interval predicted(const Formula& formula) const {
    return value_of(formula, variate_of(formula, draw, exact));
  }
};

using Observations = std::vector<Observation>;

bool fit_all(const Observations& observations, const Formula& formula);

/// Data, and the part of a tensor that it is said to be.
struct Specimen {
  const Slice& slice;
  const Data& data;
  Execution execution{};
  /// Some elements that are known not to be the recipe's. Every guess is held to them.
  std::vector<std::int64_t> wrong_elements{};

  /// Those of the elements from `first` on that the data has, with the kernel's draws.
  Observations observe(const Kernel& kernel, std::int64_t first, std::int64_t count) const;
  /// The first few values that the kernel does not give. Of more than kMostVerified elements, only
  /// so many are looked at, in stretches that are evenly spread.
  Observations counterexamples(const Kernel& kernel) const;
  Prediction prediction_of(const Kernel& kernel) const;
};

/// A formula costs a hundred times a draw.
inline constexpr std::int64_t kMostVerified = std::int64_t{1} << 20;

}  // namespace samebits::conformance::inference
