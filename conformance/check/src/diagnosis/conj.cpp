#include "diagnosis/conj.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "compare.hpp"
#include "diagnosis/permutation.hpp"
#include "diagnosis/survey.hpp"
#include "diagnosis/unwritten.hpp"
#include "samebits/reports/detail/picture_data.hpp"

namespace samebits::conformance {
namespace {

std::vector<Explanation> explanations_of(const ConjProblem& problem, const Data& data,
                                         const Survey& survey) {
  Screen screen(data);
  screen.add(survey.first_wrong);
  std::vector<Hypothesis> survivors = hypotheses_of(problem, data);
  std::erase_if(survivors,
                [&](const Hypothesis& each) { return screen.fit(each.prediction) == Fit::none; });
  std::vector<Explanation> explanations;
  for (const Hypothesis& survivor : survivors) {
    const bool is_known =
        !explanations.empty() && explanations.back().cause == survivor.explanation.cause;
    if (!is_known && screen.fit(survivor.prediction) != Fit::none &&
        screen.verify({&survivor.prediction, 1}).front() != Fit::none) {
      explanations.push_back(survivor.explanation);
    }
  }
  if (explanations.empty() &&
      (survey.same_values ||
       (data.printed && fit_in_any_order(problem.expected, data) == Fit::exact))) {
    explanations.push_back(
        {Cause::wrong_stride,
         fmt::format("these are the right values in other places{}",
                     origin_of(problem.expected, data, survey.first_wrong, {}))});
  }
  if (explanations.empty()) {
    constexpr std::int64_t kSampleElements = 4096;
    const Output sample(data.dtype, {std::min(data.count, kSampleElements)});
    problem.expected.fill(0, sample.view());
    if (std::optional<Explanation> unwritten =
            find_unwritten(problem.expected, data, survey.first_wrong, Rarity(sample.view()))) {
      explanations.push_back(*std::move(unwritten));
    } else if (std::optional<Explanation> leftovers =
                   find_leftovers(problem.expected, data, survey.first_wrong)) {
      explanations.push_back(*std::move(leftovers));
    }
  }
  return explanations;
}

}  // namespace

reports::Outcome judge_conj(const ConjProblem& problem, const Data& data) {
  const Survey survey = survey_of(problem.expected, data, Requirement::exact);
  reports::Outcome outcome = survey.outcome;
  if (outcome.status == reports::Status::fail) {
    conclude(outcome, explanations_of(problem, data, survey), Layer::conj);
    set_shape(outcome.pictures, problem.shape);
  }
  return outcome;
}

reports::Outcome judge_conj(const ConstView& expected, Output& actual, std::span<Output> inputs,
                            Conjugate conjugate) {
  reports::Outcome outcome = compare(expected, actual);
  if (!has_wrong_elements(outcome)) {
    return outcome;
  }
  ConjInput parts;
  for (Output& input : inputs) {
    std::ranges::move(parts_in(input.storage(), input.view()), std::back_inserter(parts));
  }
  return judge_conj({expected.shape(), prediction_of(data_of(expected)),
                     std::vector(inputs.empty() ? 0 : 1, parts), conjugate},
                    data_of(actual.packed()));
}

}  // namespace samebits::conformance
