#include "diagnosis/sifter.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "elements.hpp"

namespace samebits::conformance {

Sifter::Sifter(const Slice& slice, const Data& data, Execution execution, const Survey& survey,
               const Rarity& rarity, const Stretch& start, const std::vector<std::int64_t>& wrong)
    : slice_(slice),
      data_(data),
      execution_(execution),
      survey_(survey),
      rarity_(rarity),
      start_(start),
      wrong_(wrong),
      screen_(data) {
  screen_.add(survey.first_wrong);
}

double Sifter::evidence(Fit fit) const {
  double bits = std::log2(static_cast<double>(survey_.first_wrong + 1));
  std::set<double> counted;
  for (const std::int64_t i : wrong_) {
    // Values within each other's reach count once: a degenerate stream comes close to them all.
    if (fit == Fit::bounded && !is_apart(i, counted)) {
      continue;
    }
    // Any inexact code lands on one of the few values beside the right one.
    bits += survey_.fit == Fit::bounded ? 1 : rarity_.bits(start_.actual, i, fit);
  }
  return bits;
}

bool Sifter::is_apart(std::int64_t i, std::set<double>& counted) const {
  const auto [low, high] = rarity_.reach(start_.actual, i, Fit::bounded);
  const double x = part_at(start_.actual.view(), i * parts_of(data_.dtype));
  const auto next = counted.lower_bound(low);
  return !std::isnan(x) && (next == counted.end() || *next > high) && counted.insert(x).second;
}

bool Sifter::comes_near(const Prediction& prediction) const {
  const Stretch stretch = stretch_of(prediction, start_.first, start_.actual);
  return stretch.is_exact() || std::ranges::any_of(wrong_, [&](std::int64_t i) {
           const auto [low, high] = rarity_.reach(stretch.actual, i, Fit::bounded);
           const double x = part_at(stretch.expected.view(), i * parts_of(data_.dtype));
           return low <= x && x <= high;
         });
}

std::vector<Sifter::Survivor> Sifter::convincing(const Candidates& candidates,
                                                 double tried_before) const {
  std::map<Cause, double> tried;
  for (const Candidate& candidate : candidates) {
    ++tried[candidate.explanation.cause];
  }
  const double exact = evidence(Fit::exact);
  const double bounded = survey_.fit == Fit::none ? evidence(Fit::bounded) : 0;
  std::vector<Survivor> survivors;
  for (const Candidate& candidate : candidates) {
    const double needed =
        kEvidenceBits + std::log2(tried[candidate.explanation.cause] * tried_before);
    Survivor survivor{&candidate, prediction_of(candidate.recipe, slice_, execution_),
                      bounded >= needed ? Fit::bounded : Fit::exact};
    if (exact >= needed && screen_.fit(survivor.prediction) >= survivor.least &&
        comes_near(survivor.prediction)) {
      survivors.push_back(std::move(survivor));
    }
  }
  // Where one stream has the very bits, those that only come close explain nothing.
  const auto is_close = [&](const Survivor& each) {
    return screen_.fit(each.prediction) != Fit::exact;
  };
  if (!std::ranges::all_of(survivors, is_close)) {
    std::erase_if(survivors, is_close);
  }
  return survivors;
}

// Each pass verifies one survivor of each cause, and sharpens the screen where one fails.
std::vector<Sifter::Match> Sifter::matches(const Candidates& candidates, double tried_before) {
  std::vector<Match> found;
  std::vector<Survivor> survivors = convincing(candidates, tried_before);
  const std::int64_t most_passes = 2 + (std::int64_t{1} << 24) / (data_.count + kSampleElements);
  for (std::int64_t pass = 0; pass < most_passes && !survivors.empty(); ++pass) {
    std::set<Cause> causes;
    std::vector<Survivor> chosen;
    std::vector<Prediction> predictions;
    for (const Survivor& survivor : survivors) {
      if (causes.insert(survivor.candidate->explanation.cause).second) {
        chosen.push_back(survivor);
        predictions.push_back(survivor.prediction);
      }
    }
    const std::vector<Fit> fits = screen_.verify(predictions);
    for (std::size_t n = 0; n < chosen.size(); ++n) {
      const Candidate& candidate = *chosen[n].candidate;
      const bool holds = fits[n] >= chosen[n].least;
      if (holds) {
        found.push_back({&candidate, fits[n]});
      }
      std::erase_if(survivors, [&](const Survivor& each) {
        return holds ? each.candidate->explanation.cause == candidate.explanation.cause
                     : each.candidate == &candidate;
      });
    }
    std::erase_if(survivors,
                  [&](const Survivor& each) { return screen_.fit(each.prediction) < each.least; });
  }
  return found;
}

}  // namespace samebits::conformance
