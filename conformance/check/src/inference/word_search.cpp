#include "inference/word_search.hpp"

#include <algorithm>
#include <map>
#include <ranges>

#include "inference/dependence.hpp"
#include "samebits/detail/interruption.hpp"

namespace samebits::conformance::inference {
namespace {

constexpr std::size_t kProbeValues = 128;
constexpr std::ptrdiff_t kValuesInARow = 8;
/// A known formula needs fewer, and so reaches less far into a tile that may be another's.
constexpr std::size_t kValuesForFormula = 40;

using Calls = std::vector<PhiloxCall>;

Calls calls_of(const Probe& probe, const WordSource& words) {
  Calls calls;
  for (const Observation& each : probe.values) {
    calls.push_back(call_of(words.stream, each.element, each.part));
    for (const PhiloxMistake& mistake : words.mistakes) {
      mistake.make(calls.back());
    }
  }
  return calls;
}

/// Whether the probe's values come from `draw(i)`: by `formula`, or with `by_any` by any function.
template <typename DrawAt>
bool comes_from(const Probe& probe, const Formula& formula, bool by_any, DrawAt draw) {
  const std::size_t count = std::min(probe.values.size(), kValuesForFormula);
  if (std::ranges::all_of(std::views::iota(std::size_t{0}, count), [&](std::size_t i) {
        return allows(formula, draw(i), 0, probe.values[i].value);
      })) {
    return true;
  }
  if (!by_any) {
    return false;
  }
  std::vector<Draw> draws;
  draws.reserve(probe.values.size());
  for (std::size_t i = 0; i < probe.values.size(); ++i) {
    draws.push_back(draw(i));
  }
  return depends_on_a_word(probe.scores, draws, formula.variate.range);
}

bool has_words(const Probe& probe, const WordSource& words, const Formula& formula, bool by_any) {
  return comes_from(probe, formula, by_any, [&](std::size_t i) {
    return words.draw(call_of(words.stream, probe.values[i].element, probe.values[i].part));
  });
}

/// The reference's variates belong to the right words alone.
Formula for_any_words(Formula formula) {
  formula.is_exact = false;
  if (formula.variate.shape > Shape::linear) {
    formula.slack = std::max(formula.slack, 2 * formula.variate.epsilon);
  }
  return formula;
}

}  // namespace

Probe probe_of(const Observations& nearby) {
  Probe probe;
  std::vector<double> values;
  std::map<double, std::size_t> times_taken;
  for (const Observation& each : nearby) {
    // Of a mask's commoner side, as many are taken as of the other so far, and a few more.
    const std::size_t others = values.size() - times_taken[each.value.low];
    if (values.size() < kProbeValues && each.draw.output == nearby.front().draw.output &&
        !std::isnan(each.value.low) && times_taken[each.value.low] <= others + 4) {
      ++times_taken[each.value.low];
      probe.values.push_back(each);
      values.push_back(each.value.low);
    }
  }
  probe.scores = rank_scores(values);
  probe.in_a_row.assign(nearby.begin(),
                        nearby.begin() + std::min(kValuesInARow, std::ssize(nearby)));
  return probe;
}

bool has_words_of(const Probe& probe, const Kernel& kernel) {
  return kernel.formula.variate.shape != Shape::opaque &&
         has_words(probe, kernel.words, for_any_words(kernel.formula), true);
}

struct WordSearch::Attempt {
  std::span<const Probe> probes;
  Formula formula;
  std::span<const PhiloxMistake> mistakes;
  /// Whether the last probe may have another formula. Trying that costs 100 times more.
  bool by_any = false;
  bool tries_numerous = true;

  /// For words that give the last probe's values.
  bool holds_elsewhere(const WordSource& words) const {
    const auto is_given = [&](const Observation& each) {
      return allows(formula, words.draw(call_of(words.stream, each.element, each.part)), 0,
                    each.value);
    };
    return (by_any || std::ranges::all_of(probes.back().in_a_row, is_given)) &&
           std::ranges::all_of(probes.first(probes.size() - 1), [&](const Probe& probe) {
             return has_words(probe, words, formula, true);
           });
  }
};

WordSearch::WordSearch(Recipe recipe, Candidates placements, std::vector<PhiloxMistake> mistakes)
    : own_{std::move(recipe)}, placements_(std::move(placements)), mistakes_(std::move(mistakes)) {}

std::optional<WordSource> WordSearch::with_a_mistake(const WordSource& base,
                                                     const Attempt& attempt) {
  const Probe& probe = attempt.probes.back();
  const Calls calls = attempt.mistakes.empty() ? Calls{} : calls_of(probe, base);
  detail::interruption_point(attempt.mistakes.size() * kProbeValues);
  for (const PhiloxMistake& mistake : attempt.mistakes) {
    // Two mistakes in one step could make anything of it, such as any other seed.
    if ((mistake.is_numerous && !attempt.tries_numerous) ||
        std::ranges::count(base.mistakes, mistake.step, &PhiloxMistake::step) > 0) {
      continue;
    }
    ++tried_;
    const auto draw = [&](std::size_t i) {
      PhiloxCall call = calls[i];
      mistake.make(call);
      return draw_of(call);
    };
    if (comes_from(probe, attempt.formula, attempt.by_any, draw)) {
      WordSource words = base;
      words.mistakes.push_back(mistake);
      if (attempt.holds_elsewhere(words)) {
        return words;
      }
    }
  }
  return std::nullopt;
}

std::optional<WordSource> WordSearch::with_one_more(const WordSource& base,
                                                    const Attempt& attempt) {
  for (const Candidate& placement : placements_) {
    ++tried_;
    WordSource words{placement.recipe, std::nullopt, base.mistakes};
    if (has_words(attempt.probes.back(), words, attempt.formula, attempt.by_any) &&
        attempt.holds_elsewhere(words)) {
      words.placement = placement.explanation;
      return words;
    }
  }
  return with_a_mistake(base, attempt);
}

/// Two mistakes that only change the key are no likelier than another seed.
bool WordSearch::is_only_another_key(const WordSource& words, const Probe& probe) const {
  const Observation& last = probe.values.back();
  PhiloxCall rekeyed = call_of(own_.stream, last.element, last.part);
  rekeyed.key = calls_of(probe, words).back().key;
  return draw_of(rekeyed).block == words.draw(call_of(words.stream, last.element, last.part)).block;
}

std::optional<WordSource> WordSearch::with_two(const Attempt& attempt) {
  Attempt common = attempt;
  common.tries_numerous = false;
  for (const PhiloxMistake& first : mistakes_) {
    if (!first.is_numerous) {
      if (auto words = with_one_more({own_.stream, std::nullopt, {first}}, common);
          words && !is_only_another_key(*words, attempt.probes.back())) {
        return words;
      }
    }
  }
  return std::nullopt;
}

std::optional<WordSource> WordSearch::find(std::span<const Probe> probes, const Kernel& known,
                                           bool tries_tiles) {
  std::vector<PhiloxMistake> of_tiles;
  if (const Observation& first = probes.back().values.front(); tries_tiles) {
    of_tiles = tile_mistakes(call_of(known.words.stream, first.element, first.part));
  }
  if (!of_own_tiles_) {
    of_own_tiles_ = std::exchange(of_tiles, {});
  }
  Attempt attempt{probes, for_any_words(known.formula), mistakes_};
  for (const bool by_any : {false, true}) {
    attempt.by_any = by_any;
    std::optional<WordSource> words = with_one_more(own_, attempt);
    if (!words && !known.words.explanations().empty()) {
      words = with_one_more(known.words, attempt);
    }
    const auto by_tiles = [&](const WordSource& base, std::span<const PhiloxMistake> mistakes) {
      return words ? words
                   : with_a_mistake(base, {probes, attempt.formula, mistakes, by_any, !by_any});
    };
    words = by_tiles(own_, *of_own_tiles_);
    words = by_tiles(known.words, of_tiles);
    if (words) {
      return words;
    }
  }
  attempt.by_any = false;
  return with_two(attempt);
}

}  // namespace samebits::conformance::inference
