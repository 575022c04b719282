// One fault sets off several tests. So a test that fails beside another is run again with the
// other's fault allowed for, and no finding, waived or not, hides a second one.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "sample/picture.hpp"
#include "sample/tests.hpp"

namespace samebits::conformance {
namespace {

/// How often repeated runs are erased, and others sought in what is left.
constexpr int kRoundsOfErasing = 4;

/// The tests that rest on the order of the values.
struct Independence {
  Finding within;
  Finding between;
  Finding correlation;
  bool calls_are_equal = false;
  /// What a value is worth beside an independent one.
  double weight = 1;
  /// The excerpt without its repeated runs, if it has any, and what a value is worth there.
  std::vector<double> rest{};
  double weight_of_rest = 1;
};

bool misfits(const TestContext& context, const Shape& shape) {
  return context.fails(shape.fit) || context.fails(shape.tails) ||
         (shape.modulo && context.fails(*shape.modulo));
}

void keep_first_failure(const TestContext& context, Finding& kept, const Finding& other) {
  if (!context.fails(kept) && context.fails(other)) {
    kept = other;
  }
}

/// Takes the findings of the sample less its repeated runs into `found`, and returns that sample.
SampleStatistics search_the_rest(const TestContext& context, Repetition& found,
                                 double& weight_of_rest) {
  SampleStatistics rest = without_repeats(context, found.echoes);
  const TestContext again{rest, context.expected, context.significance_level};
  for (int round = 0; round < kRoundsOfErasing; ++round) {
    const Repetition more = judge_repetition(again);
    keep_first_failure(context, found.within, more.within);
    keep_first_failure(context, found.between, more.between);
    found.weight *= more.weight;
    weight_of_rest = more.weight;
    if (more.echoes.empty()) {
      found.scattered = more.scattered;
      found.scattered_between = more.scattered_between;
      return rest;
    }
    rest = without_repeats(again, more.echoes);
  }
  found.scattered = {};
  return rest;
}

/// Values that move slowly are now and then equal.
bool drifts(const TestContext& context, const Finding& serial, const Repetition& repetition) {
  return context.fails(serial) && serial.statistic > 0.9 &&
         repetition.within.statistic < static_cast<double>(context.observed.total) / 100;
}

/// What a correlated value is worth beside an independent one.
double weight_under(const TestContext& context, const Dependence& dependence) {
  if (context.fails(dependence.serial)) {  // As in a first-order autoregression.
    return (1 - dependence.serial.statistic) / (1 + dependence.serial.statistic);
  }
  return context.fails(dependence.finding) ? 1 / (1 + dependence.finding.statistic) : 1;
}

/// `fits` says that the hypothesis has the law's own masses.
Independence judge_independence(const TestContext& context, bool fits) {
  Repetition repetition = judge_repetition(context);
  Dependence dependence = judge_correlation(context);
  double weight_of_rest = 1;
  const std::optional<SampleStatistics> erased =
      repetition.echoes.empty()
          ? std::nullopt
          : std::optional(search_the_rest(context, repetition, weight_of_rest));
  const TestContext rest{erased ? *erased : context.observed, context.expected,
                         context.significance_level};
  if (erased && context.fails(dependence.finding)) {
    dependence = judge_correlation(rest);
    const auto left = std::ranges::count_if(erased->excerpt.values(),
                                            [](double value) { return !std::isnan(value); });
    dependence.finding.undecided = why_undecided(context, static_cast<double>(left));
  }

  Independence result{repetition.within, repetition.between, dependence.finding,
                      repetition.calls_are_equal, repetition.weight};
  keep_first_failure(context, repetition.scattered_between ? result.between : result.within,
                     repetition.scattered);
  if (fits && !context.fails(result.within) &&
      !stats::is_discrete(context.expected.law().distribution)) {
    // With the test of precision, it spends the share that a continuous law leaves to the modulus.
    Finding commonest = judge_commonest(rest);
    commonest.p = stats::smallest_of(2, commonest.p);
    commonest.detectable = result.within.detectable;
    keep_first_failure(context, result.within, commonest);
  }
  if (context.fails(result.within) && drifts(context, dependence.serial, repetition)) {
    result.within.explained_by = Cause::correlated;
  }
  const double weight = weight_under(context, dependence);
  result.weight *= weight;
  if (erased) {
    result.rest.assign(erased->excerpt.values().begin(), erased->excerpt.values().end());
    result.weight_of_rest = weight_of_rest * weight;
  }
  return result;
}

/// The law's chances of equal or related values say nothing of a sample that does not follow it.
Independence judge_independence_of_misfit(const TestContext& context,
                                          std::span<const CallOutput> calls) {
  const NullHypothesis fitted = context.expected.fitted_to(context.observed.excerpt.values());
  return judge_independence({SampleStatistics(calls, fitted), fitted, context.significance_level},
                            false);
}

/// A weight is an estimate, so up to half of it is left as a margin.
double with_margin(double weight) { return weight / (2 - weight); }

/// The shape of a sample whose values depend on one another.
Shape judge_shape_beside(const TestContext& context, const Independence& independence) {
  const stats::Histogram& whole = context.observed.histogram;
  const double weight = with_margin(independence.weight);
  if (!independence.rest.empty()) {
    stats::Histogram rest(context.expected.model());
    rest.add(independence.rest);
    const double weight_of_rest = with_margin(independence.weight_of_rest);
    Shape shape = judge_shape(context, rest, weight_of_rest);
    // The whole sample may yet show more, if it is worth more values.
    const bool is_lesser = static_cast<double>(rest.count()) * weight_of_rest <
                           static_cast<double>(whole.count()) * weight;
    if (misfits(context, shape) ||
        (shape.fit.undecided.empty() && !is_lesser && !context.observed.sketch)) {
      return shape;
    }
  }
  return judge_shape(context, whole, weight);
}

std::string what_could_be_shown(const SampleStatistics& observed, const Shape& shape,
                                const Independence& independence) {
  const double run = independence.within.detectable;
  return fmt::format(
      "{} values could have shown a CDF that is off by {:.2g}, a missing tail of mass {:.2g}, a "
      "correlation of {:.2g} and {}",
      observed.total, shape.fit.detectable, shape.tails.detectable,
      independence.correlation.detectable,
      2 * run > static_cast<double>(observed.total)
          ? "no repeats"
          : fmt::format("a repeated run of {} values", run));
}

}  // namespace

Finding least_likely(const std::vector<Finding>& findings) {
  Finding least = std::ranges::min(findings, {}, [](const Finding& each) { return each.p.log10; });
  least.p = stats::smallest_of(findings.size(), least.p);
  return least;
}

std::string call_name(std::uint64_t call, std::string_view noun) {
  constexpr std::array kOrdinals{"first", "second", "third", "fourth", "fifth"};
  return call < kOrdinals.size() ? fmt::format("the {}{}", kOrdinals.at(call), noun)
                                 : fmt::format("call {}", call + 1);
}

AuditFinding decided(std::string_view test, Cause cause, const Finding& finding,
                     const TestContext& context) {
  using reports::Status;
  AuditFinding outcome{{}, fmt::format("audit.{}", test)};
  outcome.audit = {context.observed.total, finding.statistic, finding.detectable,
                   finding.p.value,        finding.p.log10,   context.significance_level};
  if (finding.explained_by) {
    outcome.status = Status::skipped;
    outcome.reason = fmt::format("explained by the finding of {}", name_of(*finding.explained_by));
  } else if (context.fails(finding)) {
    outcome.status = Status::fail;
    outcome.cause = name_of(cause);
    outcome.reason = finding.reason;
    outcome.pictures.map = finding.map;
  } else if (!finding.undecided.empty()) {
    outcome.status = Status::error;
    outcome.reason = fmt::format("undecided: {}", finding.undecided);
  }
  if (test == "distribution"
          ? outcome.status != Status::skipped
          : outcome.cause == Cause::truncated_tail || outcome.cause == Cause::modulo_bias) {
    outcome.pictures.shape = shape_of(context.observed.histogram, context.expected.law(),
                                      context.significance_level / kTestsOfFit);
  }
  return outcome;
}

AuditResult verdict_of(const TestContext& context, std::span<const CallOutput> calls, Calls how) {
  Shape shape = judge_shape(context, context.observed.histogram);
  const bool fits = !misfits(context, shape);
  Independence independence =
      fits ? judge_independence(context, true) : judge_independence_of_misfit(context, calls);
  if (!fits && independence.weight < 1) {
    shape = judge_shape_beside(context, independence);
  }

  AuditResult verdict{{}, shape.notes};
  Finding position = judge_position(context, with_margin(independence.weight));
  Finding triples = judge_triples(
      context, independence.rest.empty() ? context.observed.excerpt.values() : independence.rest);
  const bool repeats = context.fails(independence.within) || context.fails(independence.between);
  std::optional<Finding> bits;
  if (context.expected.law().integers) {
    bits = judge_bits(context, fits && !repeats && context.observed.strays.count == 0);
  }
  Finding balance = judge_balance(context);
  for (Finding* finer : {&triples, &balance}) {
    if (context.fails(independence.correlation) && context.fails(*finer)) {
      finer->explained_by = Cause::correlated;
    }
  }
  if (context.observed.histogram.count() > 0) {
    verdict.notes.push_back(what_could_be_shown(context.observed, shape, independence));
  } else {
    for (Finding* untested : {&shape.tails, &independence.within, &independence.between,
                              &independence.correlation, &position, &triples, &balance}) {
      *untested = {.explained_by = Cause::out_of_range};
    }
  }
  const auto add = [&](std::string_view test, Cause cause, const Finding& finding) {
    verdict.findings.push_back(decided(test, cause, finding, context));
  };
  add("range", Cause::out_of_range, judge_range(context, shape));
  add("position", Cause::wrong_distribution, position);
  add("distribution", Cause::wrong_distribution, shape.fit);
  add("tails", Cause::truncated_tail, shape.tails);
  if (shape.modulo) {
    add("modulo", Cause::modulo_bias, *shape.modulo);
  }
  add("repeats", Cause::repeats, independence.within);
  if (calls.size() > 1) {
    const Cause of_seeds = independence.calls_are_equal ? Cause::seed_ignored : Cause::correlated;
    add("overlap", how == Calls::different_seeds ? of_seeds : Cause::stream_overlap,
        independence.between);
  }
  add("correlation", Cause::correlated, independence.correlation);
  add("triples", Cause::correlated, triples);
  add("balance", Cause::correlated, balance);
  if (bits) {
    add("bits", Cause::correlated, *bits);
  }
  return verdict;
}

}  // namespace samebits::conformance
