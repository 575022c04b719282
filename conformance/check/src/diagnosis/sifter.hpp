#pragma once

// Which candidates account for data that fails. A fit counts only if it is too good for chance.

#include <cstdint>
#include <set>
#include <vector>

#include "diagnosis/candidates.hpp"
#include "diagnosis/rarity.hpp"
#include "diagnosis/survey.hpp"

namespace samebits::conformance {

class Sifter {
 public:
  struct Match {
    const Candidate* candidate;
    Fit fit;
  };

  /// `start` runs from the survey's first wrong element, and `wrong` are its wrong ones. It borrows
  /// all but `execution`.
  Sifter(const Slice& slice, const Data& data, Execution execution, const Survey& survey,
         const Rarity& rarity, const Stretch& start, const std::vector<std::int64_t>& wrong);

  /// What a stream must get right that the recipe does not, in bits: the wrong values, and where
  /// they start.
  double evidence(Fit fit) const;

  /// At most one candidate of each cause. They are among `tried_before` times as many guesses.
  std::vector<Match> matches(const Candidates& candidates, double tried_before);

 private:
  struct Survivor {
    const Candidate* candidate;
    Prediction prediction;
    /// The worst fit that would convince.
    Fit least;
  };

  /// Whether no value in `counted` is in the reach of element `i`, which then joins them.
  bool is_apart(std::int64_t i, std::set<double>& counted) const;
  /// Whether any value is near the data's. The bounds of a stream that sits on a pole allow
  /// anything.
  bool comes_near(const Prediction& prediction) const;
  std::vector<Survivor> convincing(const Candidates& candidates, double tried_before) const;

  const Slice& slice_;
  const Data& data_;
  Execution execution_;
  const Survey& survey_;
  const Rarity& rarity_;
  const Stretch& start_;
  const std::vector<std::int64_t>& wrong_;
  Screen screen_;
};

/// The stretch that evidence comes from.
inline constexpr std::int64_t kSampleElements = 4096;

}  // namespace samebits::conformance
