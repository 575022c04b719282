#include "inference/kernel_search.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "diagnosis/unwritten.hpp"
#include "elements.hpp"
#include "inference/parameter_fit.hpp"
#include "inference/word_search.hpp"
#include "samebits/detail/interruption.hpp"

namespace samebits::conformance::inference {
namespace {

/// The elements from which a probe is chosen.
constexpr std::int64_t kNearby = 4096;
constexpr std::size_t kSampledOfAProbe = 24;
constexpr int kMostWordSearches = 4;
constexpr int kMostVerifications = 40;

/// How the parameters of a guess are found.
enum class Fitting : std::uint8_t {
  own,
  fitted,
  /// Fitted, with room for the roundings of a tensor that was scaled after it was stored.
  afterwards,
};

struct Stage {
  int mistakes;
  Fitting fitting;
};

/// The plainer first.
constexpr std::array<Stage, 8> kStages{{{0, Fitting::own},
                                        {1, Fitting::own},
                                        {0, Fitting::fitted},
                                        {1, Fitting::fitted},
                                        {0, Fitting::afterwards},
                                        {2, Fitting::own},
                                        {1, Fitting::afterwards},
                                        {2, Fitting::fitted}}};

int numbers_fitted(const Formula& fitted, const Formula& before) {
  return (fitted.scale != before.scale ? 1 : 0) + (fitted.shift != before.shift ? 1 : 0) +
         (fitted.variate != before.variate ? 2 : 0);
}

class KernelSearch {
 public:
  KernelSearch(const Recipe& recipe, const Specimen& specimen, Scope scope)
      : recipe_(recipe),
        specimen_(specimen),
        scope_(scope),
        model_(model_of(recipe)),
        fit_{{{recipe}, model_.formula}} {
    model_.formula = stored_as(model_.formula, specimen.data.dtype);
  }

  KernelFit run(std::int64_t first_wrong) && {
    if (first_wrong >= kNearby / 16) {
      add_probe(0, first_wrong);
    }
    add_probe(first_wrong, kNearby);
    fit_.has_words = has_words_of(probes_.back(), {words(), model_.formula});
    if (!fit_.has_words) {
      find_words(model_.formula);
    }
    if (scope_ != Scope::parameters) {
      const double wrong =
          specimen_.observe({words(), model_.formula}, first_wrong, 1).front().value.low;
      mistakes_ = formula_mistakes(model_.formula, wrong, outputs_used(recipe_));
    }
    do {
      words_changed_ = false;
      draw_sample();
      std::ignore = std::ranges::any_of(kStages, [&](Stage stage) { return try_stage(stage); });
    } while (words_changed_);
    fit_.tried *= word_search_ ? word_search_->tried() : 1;
    std::ranges::move(words().explanations(), std::back_inserter(fit_.explanations));
    return std::move(fit_);
  }

 private:
  const WordSource& words() const { return fit_.kernel.words; }
  bool is_opaque() const { return model_.formula.variate.shape == Shape::opaque; }

  void add_probe(std::int64_t first, std::int64_t count) {
    probes_.push_back(
        probe_of(specimen_.observe({words(), model_.formula}, first, std::min(count, kNearby))));
    const Probe& probe = probes_.back();
    std::ranges::transform(probe.in_a_row, std::back_inserter(sampled_), &Observation::index);
    std::ranges::transform(probe.values | std::views::take(kSampledOfAProbe),
                           std::back_inserter(sampled_), &Observation::index);
  }

  /// The latest first, since those have refuted the most.
  void draw_sample() {
    sample_.clear();
    for (const std::int64_t index : sampled_) {
      add_to_sample(index);
    }
  }

  void add_to_sample(std::int64_t index) {
    if (std::ranges::count(sample_, index, &Observation::index) == 0) {
      const Observations parts = specimen_.observe({words(), bases().front()}, index, 1);
      sample_.insert(sample_.begin(), parts.begin(), parts.end());
    }
  }

  /// The last probe is where the words that are known fail.
  bool find_words(const Formula& formula) {
    if (is_opaque() || probes_.back().values.empty() || ++word_searches_ > kMostWordSearches ||
        (scope_ != Scope::anything && scope_ != Scope::parameters)) {
      return false;
    }
    const bool tries_all = scope_ == Scope::anything;
    if (!word_search_) {
      Candidates placements;
      add_common_launches(placements, recipe_);
      for (const AddCandidates add : {add_orders, add_common_offsets, add_truncated_offsets}) {
        if (tries_all) {
          add(placements, recipe_);
        }
      }
      word_search_.emplace(recipe_, std::move(placements),
                           tries_all ? philox_mistakes(recipe_) : std::vector<PhiloxMistake>{});
    }
    const std::optional<WordSource> found =
        word_search_->find(probes_, {words(), formula}, tries_all);
    fit_.has_words = found.has_value();
    fit_.kernel.words = found.value_or(words());
    return fit_.has_words;
  }

  /// The recipe's formula: on the reference's very variates, and on those of any sound maths.
  std::vector<Formula> bases() const {
    std::vector<Formula> formulas;
    if (model_.has_variates && words().mistakes.empty()) {
      formulas.push_back(model_.formula);
      formulas.back().is_exact = true;
      formulas.back().slack = 0;
    }
    if (scope_ != Scope::last_bits || formulas.empty()) {
      formulas.push_back(model_.formula);
    }
    return formulas;
  }

  /// Room for roundings would then let any mistake pass for what is only noise in the last bits.
  bool is_nearly_right() const {
    const Formula roomy = with_room_for_rounding(model_.formula);
    return 2 * std::ranges::count_if(sample_, [&](const auto& each) { return each.fits(roomy); }) >=
           std::ssize(sample_);
  }

  /// Returns whether the search is over, or must start again.
  bool try_stage(Stage stage) {
    const bool is_costly = stage.mistakes == 2 && !fit_.has_words &&
                           probes_.back().values.size() > 100 &&
                           model_.formula.variate.shape != Shape::integer;
    if (is_costly || (stage.fitting == Fitting::afterwards && is_nearly_right())) {
      return false;
    }
    bases_ = bases();
    if (stage.mistakes == 0) {
      return try_mistakes({}, stage.fitting);
    }
    for (auto first = mistakes_.begin(); first != mistakes_.end(); ++first) {
      detail::interruption_point(mistakes_.size());
      const auto try_with = [&](const FormulaMistake& second) {
        return first->step != second.step && !(first->is_numerous && second.is_numerous) &&
               try_mistakes({&*first, &second}, stage.fitting);
      };
      if (stage.mistakes == 1 ? try_mistakes({&*first}, stage.fitting)
                              : std::any_of(first + 1, mistakes_.end(), try_with)) {
        return true;
      }
    }
    return false;
  }

  bool try_mistakes(std::initializer_list<const FormulaMistake*> mistakes, Fitting fitting) {
    for (const Formula& base : bases_) {
      Formula formula = base;
      for (const FormulaMistake* mistake : mistakes) {
        mistake->make(formula);
      }
      if (fitting == Fitting::afterwards) {
        formula = with_room_for_rounding(formula);
      }
      if (formula.is_exact && formula.variate != base.variate) {
        continue;
      }
      ++fit_.tried;
      if (const std::optional<Formula> verified = verify(formula, fitting)) {
        conclude(*verified, formula, mistakes, fitting);
      }
      if (fit_.was_found || words_changed_ || verifications_ >= kMostVerifications) {
        return true;
      }
    }
    return false;
  }

  std::optional<Formula> verify(const Formula& guess, Fitting fitting) {
    while (!words_changed_ && verifications_ < kMostVerifications) {
      const std::optional<Formula> formula =
          fitting == Fitting::own ? std::optional(guess) : fit_parameters(guess, sample_);
      if (!formula || !fit_all(sample_, *formula)) {
        break;
      }
      ++verifications_;
      const Observations wrong = specimen_.counterexamples({words(), *formula});
      if (wrong.empty() || is_only_unwritten(*formula, wrong)) {
        return formula;
      }
      learn_from(wrong, *formula);
    }
    return std::nullopt;
  }

  bool is_only_unwritten(const Formula& formula, const Observations& wrong) {
    const std::int64_t first_wrong = wrong.front().index;
    const auto bits_of = [](const Observation& each) {
      return std::bit_cast<std::uint64_t>(each.value.low);
    };
    if (std::ranges::count(wrong, bits_of(wrong.front()), bits_of) < std::ssize(wrong) ||
        scope_ < Scope::formula || specimen_.data.count > kMostVerified || specimen_.data.printed) {
      return false;
    }
    const std::optional<Explanation> unwritten =
        find_unwritten(specimen_.prediction_of({words(), formula}), specimen_.data, first_wrong,
                       rarity_of(recipe_), numbering_of(specimen_.slice));
    if (unwritten) {
      fit_.explanations.push_back(*unwritten);
    }
    return unwritten.has_value();
  }

  void learn_from(const Observations& wrong, const Formula& formula) {
    for (const Observation& each : wrong) {
      sampled_.push_back(each.index);
      add_to_sample(each.index);
    }
    const Kernel kernel{words(), formula};
    const Probe probe = probe_of(specimen_.observe(kernel, wrong.front().index, kNearby));
    const auto right =
        std::ranges::count_if(probe.values, [&](const auto& each) { return each.fits(formula); });
    // Where most of the values fit, the rest are no fault of their words.
    if (4 * right < 3 * std::ssize(probe.values) && !has_words_of(probe, kernel)) {
      add_probe(wrong.front().index, kNearby);
      words_changed_ = find_words(formula);
    }
  }

  void conclude(const Formula& formula, const Formula& before_fitting,
                std::initializer_list<const FormulaMistake*> mistakes, Fitting fitting) {
    fit_.kernel.formula = formula;
    for (const FormulaMistake* mistake : mistakes) {
      fit_.explanations.push_back(mistake->explanation);
    }
    fit_.fitted = numbers_fitted(formula, before_fitting);
    if (fit_.fitted > 0) {
      const Explanation fitted = explain_parameters(formula, before_fitting);
      // A fit can take up a trace of a rounding that has been named already.
      if (fitted.cause != Cause::wrong_rounding ||
          std::ranges::count(fit_.explanations, fitted.cause, &Explanation::cause) == 0) {
        fit_.explanations.push_back(fitted);
      }
      fit_.by_parameters = formula;
    } else if (fitting == Fitting::own && mistakes.size() == 1) {
      const std::size_t known = fit_.explanations.size();
      fit_.by_parameters = verify(bases_.back(), Fitting::fitted);
      fit_.explanations.resize(known, {Cause::unknown, ""});
    }
    fit_.fitted += std::isfinite(formula.least) || std::isfinite(formula.greatest)
                       ? 1
                       : 0;  // A clamp is read off the data.
    fit_.was_found = true;
    words_changed_ = false;
  }

  const Recipe& recipe_;
  const Specimen& specimen_;
  Scope scope_;
  Model model_;
  KernelFit fit_;
  std::vector<Probe> probes_;
  std::optional<WordSearch> word_search_;
  std::vector<FormulaMistake> mistakes_;
  std::vector<Formula> bases_;
  /// The elements that every guess meets first, and their values.
  std::vector<std::int64_t> sampled_;
  Observations sample_;
  int word_searches_ = 0;
  int verifications_ = 0;
  bool words_changed_ = false;
};

}  // namespace

KernelFit search_kernel(const Recipe& recipe, const Specimen& specimen, std::int64_t first_wrong,
                        Scope scope) {
  return KernelSearch(recipe, specimen, scope).run(first_wrong);
}

}  // namespace samebits::conformance::inference
