#include "diagnosis/recipe.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "compare.hpp"
#include "diagnosis/candidates.hpp"
#include "diagnosis/offset_search.hpp"
#include "diagnosis/permutation.hpp"
#include "diagnosis/shift.hpp"
#include "diagnosis/sifter.hpp"
#include "diagnosis/survey.hpp"
#include "diagnosis/symptoms.hpp"
#include "diagnosis/unwritten.hpp"
#include "elements.hpp"
#include "inference/inference.hpp"
#include "samebits/detail/setting.hpp"
#include "samebits/reports/detail/picture_data.hpp"

namespace samebits::conformance {
namespace {

/// A bound spans about 2^4 values.
constexpr double kBitsOfABound = 4;
/// After this many full searches in vain, the recipe's other cases get a short one.
constexpr int kMostFutileSearches = 1;
constexpr std::int64_t kMostWholeValues = std::int64_t{1} << 24;
constexpr std::int64_t kShortReach = std::int64_t{1} << 12;

/// The search for the cause of one failure.
class Inquiry {
 public:
  Inquiry(const Recipe& recipe, const Slice& slice, const Data& data, const JudgeOptions& options,
          const Survey& survey)
      : recipe_(recipe),
        slice_(slice),
        data_(data),
        options_(options),
        survey_(survey),
        prediction_(prediction_of(recipe, slice, options.execution)),
        rarity_(rarity_of(recipe)),
        start_(stretch_of(prediction_, survey.first_wrong,
                          data.read(survey.first_wrong,
                                    std::min(kSampleElements, data.count - survey.first_wrong)))),
        wrong_(survey.fit == Fit::bounded ? start_.differences() : start_.wrong(prediction_)),
        sifter_(slice, data, options.execution, survey, rarity_, start_, wrong_),
        log_(options.searches != nullptr ? *options.searches : own_log_) {}

  reports::Outcome outcome() {
    if (survey_.fit == Fit::bounded) {
      explain_inexact();
    } else {
      explain_wrong();
    }
    std::ranges::stable_sort(explanations_, {}, &Explanation::cause);
    reports::Outcome outcome = survey_.outcome;
    conclude(outcome, explanations_, Layer::recipe);
    outcome.diagnosis.offset_reach = reach_;
    for (const Explanation& fault : other_faults_) {
      outcome.other_faults.push_back({std::string(name_of(fault.cause)), fault.sentence});
    }
    for (const Cause cause : inference_.also_fits) {
      outcome.diagnosis.also_fits.emplace_back(name_of(cause));
    }
    if (explanations_.empty()) {
      const reports::Comparison& comparison = *outcome.comparison;
      outcome.reason = fmt::format("{} of {} elements differ{}, {}", comparison.mismatches,
                                   comparison.compared, wrong_range(), why_unknown());
      describe_symptoms(outcome.diagnosis);
    }
    return outcome;
  }

 private:
  /// Such as " (all of 1500 to 3000)", if the data is right up to some element and wrong from there
  /// on.
  std::string wrong_range() const {
    const std::int64_t first = survey_.first_wrong;
    if (first == 0 || first + 1 == data_.count || !is_wrong_to_the_end(prediction_, data_, first)) {
      return "";
    }
    const Numbering index_of = numbering_of(slice_);
    return fmt::format(" (all of {} to {})", index_of(first), index_of(data_.count - 1));
  }

  std::string why_unknown() const {
    if (survey_.fit == Fit::bounded) {
      return "each within its bound, but they are too few or too coarse to show why";
    }
    if (untried_ > 0) {
      return fmt::format(
          "and {} of the known faults were not tried, since each costs all of this large tensor",
          untried_);
    }
    if (!detail::has_block_plan(recipe_) || offsets_per_counter(recipe_) == 0) {
      return "and no known fault accounts for them all; this recipe's offsets cannot be searched";
    }
    if (reach_ < kShortReach) {
      return "and they are too few or too coarse to show why";
    }
    return fmt::format(
        "and no known fault accounts for them all; offsets were searched {} either way", reach_);
  }

  void describe_symptoms(reports::Diagnosis& diagnosis) const {
    diagnosis.observations = {describe_errors(start_, wrong_),
                              describe_law(start_.actual.view(), values_like(recipe_).view())};
    if (!inference_.remark.empty()) {
      diagnosis.observations.push_back(inference_.remark);
    }
    if (detail::has_block_plan(recipe_)) {
      const std::int64_t place = Numbering{0, slice_.place_of}(survey_.first_wrong);
      describe_source(
          diagnosis, recipe_,
          tensor_index(slice_.start, slice_.shape, row_major_strides(recipe_.shape()), place));
    }
  }

  /// Looks for mistakes layer by layer, and returns whether it found them all.
  bool infer_faults(inference::Scope scope) {
    // Any kernel would be one of too many guesses.
    if (!has_evidence(data_, rarity_, Fit::exact, 2 * kEvidenceBits)) {
      return false;
    }
    inference::Specimen specimen{slice_, data_, options_.execution};
    for (const reports::Mismatch& mismatch : survey_.outcome.comparison->first_mismatches) {
      specimen.wrong_elements.push_back(static_cast<std::int64_t>(mismatch.index) -
                                        numbering_of(slice_).first);
    }
    inference_ = infer(recipe_, specimen, survey_.first_wrong, scope, options_.require);
    if (inference_.faults.empty()) {
      return false;
    }
    explanations_.push_back(inference_.faults.front());
    other_faults_.assign(inference_.faults.begin() + 1, inference_.faults.end());
    return true;
  }

  /// Whether all the data is one value that looks drawn, where unwritten memory's looks chosen.
  bool is_one_drawn_value() const {
    const ArrayChunk first = data_.read(0, 1);
    const Prediction constant{[&](std::int64_t, const View& out) {
      for (std::int64_t i = 0; i < out.count(); ++i) {
        std::ranges::copy(first.bytes,
                          static_cast<std::byte*>(out.data()) + i * first.bytes.size());
      }
    }};
    return data_.count > 2 && rarity_.bits(first, 0, Fit::exact) >= kEvidenceBits &&
           (survey_.first_wrong == 1 || !looks_chosen(first)) &&
           Screen(data_).verify({&constant, 1}).front() == Fit::exact;
  }

  /// As one of a single round of Philox can.
  bool recipe_has_period(std::int64_t period) const {
    const auto expected_at = [&](std::int64_t first) {
      const std::int64_t count = std::min<std::int64_t>(64, data_.count - period);
      return stretch_of(prediction_, first, data_.read(first, count)).expected.bytes;
    };
    return expected_at(0) == expected_at(period);
  }

  /// The first period may have faults of its own.
  void explain_repeats(std::int64_t period) {
    explanations_.push_back(
        {Cause::repeats,
         fmt::format("the first {} again and again, as when the number of the program, the row or "
                     "the step does not reach the counter",
                     period == 1 ? "value comes" : fmt::format("{} values come", period)),
         {{"period", std::to_string(period)}}});
    Data first = data_;
    first.count = period;
    const reports::Outcome within = judge_recipe(
        recipe_, slice_, first, {Requirement::bounded, options_.execution, options_.searches});
    if (within.status == reports::Status::fail) {
      const Cause cause =
          within.cause == Cause::unknown ? Cause::unknown : reports::cause_named(within.cause);
      other_faults_.push_back({cause, "in the first period, " + within.reason});
    }
  }

  void add_explanation(Explanation explanation, Fit fit) {
    if (fit == Fit::bounded) {
      explanation.sentence += "; the maths is inexact too, but within its bounds";
      explanation.particulars["level"] = "bounded";
      if (!explanation.flags.empty() && options_.require == Requirement::exact) {
        explanation.flags["require"] = "bounded";
      }
    }
    explanations_.push_back(std::move(explanation));
  }

  bool try_all(const Candidates& candidates, double tried_before = 1) {
    const std::vector<Sifter::Match> matches = sifter_.matches(candidates, tried_before);
    for (const auto& [candidate, fit] : matches) {
      add_explanation(candidate->explanation, fit);
    }
    return !matches.empty();
  }

  /// Each candidate of a whole plan costs all its tensor, so a large one gets only the first few.
  Candidates affordable(Candidates candidates) {
    if (detail::has_whole_plan(recipe_)) {
      std::erase_if(candidates, [&](const Candidate& each) {
        return detail::same_values(each.recipe, recipe_);
      });
      const std::int64_t most =
          std::max<std::int64_t>(kMostWholeValues / std::max<std::int64_t>(recipe_.count(), 1), 1);
      untried_ = std::max<std::int64_t>(std::ssize(candidates) - most, 0);
      candidates.erase(candidates.end() - untried_, candidates.end());
    }
    return candidates;
  }

  void explain_inexact() {
    Candidates candidates;
    add_releases(candidates, recipe_);
    if (!try_all(candidates)) {
      infer_faults(inference::Scope::last_bits);
    }
    const ArrayChunk head = data_.read(0, std::min(data_.count, kSampleElements));
    double bits = 0;
    for (std::int64_t i = 0; i < head.view().count() && bits < kEvidenceBits; ++i) {
      const double exact = rarity_.bits(head, i, Fit::exact);
      bits += std::max(exact - kBitsOfABound, exact / 2);
    }
    if (bits >= kEvidenceBits) {
      explanations_.push_back({Cause::inexact_math,
                               "each is within its bound, so the uniforms are right and the maths "
                               "functions are not the GPU's",
                               {{"level", "bounded"}},
                               {{"require", "bounded"}}});
    }
  }

  void explain_wrong() {
    if (is_one_drawn_value() && !recipe_has_period(1)) {
      if (survey_.first_wrong == 1 || !infer_faults(inference::Scope::anything)) {
        explain_repeats(1);
      }
      return;
    }
    if (std::optional<Explanation> unwritten = find_unwritten(
            prediction_, data_, survey_.first_wrong, rarity_, numbering_of(slice_))) {
      explanations_.push_back(*std::move(unwritten));
      return;
    }
    Candidates candidates;
    for (const AddCandidates add : common_faults_of(recipe_)) {
      add(candidates, recipe_);
    }
    for (const std::uint64_t shift : log_.shifts) {
      add_offset(candidates, recipe_, word_of(recipe_, "offset") + shift);
    }
    try_all(affordable(candidates));
    const bool order_is_named =
        std::ranges::count(explanations_, Cause::wrong_order, &Explanation::cause) > 0;
    if (survey_.same_values && !order_is_named) {
      add_permutation(Fit::exact);
    }
    if (const auto period =
            explanations_.empty() && !slice_.place_of ? period_of(data_, rarity_) : std::nullopt;
        period && !recipe_has_period(*period)) {
      explain_repeats(*period);
    } else {
      explain_by_search();
    }
  }

  /// Each step costs more, or says less, than the one before, and runs if nothing fits yet.
  void explain_by_search() {
    const bool is_worth_a_search = log_.futile < kMostFutileSearches;
    if (explanations_.empty() && detail::has_block_plan(recipe_)) {
      search();
    }
    if (explanations_.empty()) {
      Candidates candidates;
      if (!detail::has_whole_plan(recipe_)) {  // It has none but the common ones.
        add_launches(candidates, recipe_);
      }
      try_all(candidates);
    }
    if (explanations_.empty() && (data_.printed || prediction_.clear_allowed)) {
      add_permutation(fit_in_any_order(prediction_, data_));
    }
    if (explanations_.empty() &&
        infer_faults(is_worth_a_search ? inference::Scope::anything : inference::Scope::formula)) {
      log_.futile -= is_worth_a_search && log_.futile > 0 ? 1 : 0;
    }
    if (explanations_.empty()) {
      if (std::optional<Explanation> leftovers =
              find_leftovers(prediction_, data_, survey_.first_wrong, numbering_of(slice_))) {
        explanations_.push_back(*std::move(leftovers));
      }
    }
  }

  void add_permutation(Fit fit) {
    const std::uint64_t moved = survey_.outcome.comparison->mismatches;
    // A whole plan's values depend on each other: every permutation has the same ones.
    if (fit != Fit::none && !detail::has_whole_plan(recipe_) &&
        permutation_evidence(rarity_, start_.actual, wrong_, moved, fit) >= kEvidenceBits) {
      add_explanation(another_order(prediction_, data_, survey_.first_wrong, numbering_of(slice_)),
                      fit);
    }
  }

  /// A stream from another offset may also have had another launch.
  bool try_shifted(const Candidate& shifted, double tried) {
    if (try_all({shifted}, tried)) {
      return true;
    }
    Candidates launches;
    if (!shifted.explanation.flags.empty()) {
      add_launches(launches, shifted.recipe);
    }
    for (Candidate& launch : launches) {
      Explanation both = shifted.explanation;
      both.sentence += fmt::format(", and {}", launch.explanation.sentence);
      both.particulars.merge(launch.explanation.particulars);
      both.flags.merge(launch.explanation.flags);
      launch.explanation = std::move(both);
    }
    return try_all(launches, tried);
  }

  void search() {
    // Beyond this, some offset would fit by chance.
    const double justified =
        std::exp2(std::floor(sifter_.evidence(Fit::exact) - kEvidenceBits - 2));
    const std::int64_t wanted = log_.futile < kMostFutileSearches ? kOffsetReach : kShortReach;
    const auto reach = static_cast<std::int64_t>(std::min(justified, static_cast<double>(wanted)));
    reach_ = search_offsets(recipe_, slice_, data_, rarity_, reach, options_.execution.target,
                            [&](const Candidate& shifted, double tried) {
                              const bool found = try_shifted(shifted, tried);
                              if (found && !shifted.explanation.flags.empty()) {
                                log_.shifts.insert(shifted.explanation.shift);
                              }
                              return found;
                            });
    log_.futile += explanations_.empty() && reach_ == kOffsetReach ? 1 : 0;
  }

  const Recipe& recipe_;
  const Slice& slice_;
  const Data& data_;
  const JudgeOptions& options_;
  const Survey& survey_;
  Prediction prediction_;
  Rarity rarity_;
  /// From the first wrong element on.
  Stretch start_;
  std::vector<std::int64_t> wrong_;
  Sifter sifter_;
  SearchLog own_log_;
  SearchLog& log_;
  /// Each accounts for all the data, together with all of `other_faults_`.
  std::vector<Explanation> explanations_;
  std::vector<Explanation> other_faults_;
  inference::Inference inference_;
  std::int64_t reach_ = 0;
  std::int64_t untried_ = 0;
};

}  // namespace

reports::Outcome judge_recipe(const Recipe& recipe, const Slice& slice, const Data& data,
                              const JudgeOptions& options) {
  const Survey survey = survey_of(prediction_of(recipe, slice, options.execution), data,
                                  options.require, numbering_of(slice).first);
  if (survey.outcome.status == reports::Status::pass) {
    return survey.outcome;
  }
  reports::Outcome outcome = Inquiry(recipe, slice, data, options, survey).outcome();
  set_shape(outcome.pictures, slice.shape);
  return outcome;
}

}  // namespace samebits::conformance
