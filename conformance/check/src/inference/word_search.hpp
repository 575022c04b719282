#pragma once

// Finding which words the values are made of, whether or not their formula is known.

#include <optional>
#include <vector>

#include "diagnosis/candidates.hpp"
#include "inference/kernel.hpp"

namespace samebits::conformance::inference {

/// Some values from one place in the data, all of which are the same output of their blocks.
struct Probe {
  Observations values;
  std::vector<double> scores;
  /// The first few of any output.
  Observations in_a_row;
};

/// From `nearby`, those like its first. No value fills more than half of it, so that the rare side
/// of a mask is there too.
Probe probe_of(const Observations& nearby);

/// Whether the probe's values are what the formula makes of the kernel's words or, failing that,
/// some other function of them.
bool has_words_of(const Probe& probe, const Kernel& kernel);

class WordSearch {
 public:
  /// `placements` are other layouts and offsets of the recipe.
  WordSearch(Recipe recipe, Candidates placements, std::vector<PhiloxMistake> mistakes);

  /// The words of all the probes, with the fewest mistakes: one, one more than `known` has, or two.
  /// The last probe is where `known` fails.
  std::optional<WordSource> find(std::span<const Probe> probes, const Kernel& known,
                                 bool tries_tiles);
  /// How many have been tried.
  double tried() const { return tried_; }

 private:
  struct Attempt;

  std::optional<WordSource> with_one_more(const WordSource& base, const Attempt& attempt);
  std::optional<WordSource> with_a_mistake(const WordSource& base, const Attempt& attempt);
  bool is_only_another_key(const WordSource& words, const Probe& probe) const;
  std::optional<WordSource> with_two(const Attempt& attempt);

  WordSource own_;
  Candidates placements_;
  std::vector<PhiloxMistake> mistakes_;
  /// For the place where the recipe's own words first failed.
  std::optional<std::vector<PhiloxMistake>> of_own_tiles_;
  double tried_ = 1;
};

}  // namespace samebits::conformance::inference
