#include "diagnosis/expected.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <optional>

#include "diagnosis/permutation.hpp"
#include "diagnosis/shift.hpp"
#include "diagnosis/survey.hpp"
#include "diagnosis/symptoms.hpp"
#include "diagnosis/unwritten.hpp"
#include "elements.hpp"
#include "samebits/conj.hpp"

namespace samebits::conformance {
namespace {

constexpr std::int64_t kRaritySample = 4096;
/// A shorter array cannot show that a constant is unlikely among its values.
constexpr std::int64_t kFewestToShowRarity = 16;
constexpr int kShiftBits = 16;

/// How the differing floats differ, counting complex parts singly.
struct Differences {
  std::int64_t zeros = 0;
  std::int64_t nans = 0;
  std::int64_t others = 0;
  /// Whether the two are a finite number and an infinity or a NaN, in some place.
  bool leaves_the_numbers = false;
  /// Whether every imaginary part, and no real one, has the other sign.
  bool is_conjugate = true;
};

Differences differences_of(const Prediction& prediction, const Data& data) {
  Differences found;
  const std::size_t size = part_size(data.dtype);
  for_each_chunk(data, 0, [&](std::int64_t first, ArrayChunk chunk) {
    const Stretch stretch = stretch_of(prediction, first, std::move(chunk));
    const std::vector<double> actual = widened(stretch.actual.view());
    const std::vector<double> expected = widened(stretch.expected.view());
    for (std::size_t i = 0; i < actual.size(); ++i) {
      if (std::memcmp(&stretch.actual.bytes[i * size], &stretch.expected.bytes[i * size], size) ==
          0) {
        continue;
      }
      const bool are_nans = std::isnan(actual[i]) && std::isnan(expected[i]);
      std::int64_t& of_numbers = actual[i] == expected[i] ? found.zeros : found.others;
      ++(are_nans ? found.nans : of_numbers);
      found.leaves_the_numbers |=
          !are_nans && !(std::isfinite(actual[i]) && std::isfinite(expected[i]));
    }
    std::vector<std::byte> flipped(stretch.expected.bytes.size());
    conj(stretch.expected.view(), View(flipped.data(), data.dtype, stretch.actual.view().shape()));
    found.is_conjugate &= flipped == stretch.actual.bytes;
    return true;
  });
  return found;
}

/// Entry k counts the floats within 2^k ULPs, as in a report.
std::vector<std::uint64_t> ulp_histogram(Prediction prediction, const Data& data) {
  prediction.clear_allowed = [](std::int64_t, const ArrayChunk&,
                                std::vector<std::int64_t>& suspects) { suspects.clear(); };
  return survey_of(prediction, data, Requirement::exact).outcome.comparison.value().ulp_histogram;
}

/// What the floats' values tell. It says in `remark` what names no cause.
std::optional<Explanation> explain_floats(const Prediction& prediction, const Data& data,
                                          reports::Outcome& outcome, std::string& remark) {
  const Differences found = differences_of(prediction, data);
  if (found.others == 0 && found.zeros > 0) {
    if (found.nans > 0) {
      outcome.other_faults.push_back(
          {std::string(name_of(Cause::nan_bits)), "NaNs have another sign or payload"});
    }
    return Explanation{Cause::signed_zero, "the values are equal, but zeros have the other sign"};
  }
  if (found.is_conjugate) {
    return Explanation{Cause::not_conjugated, "these are the conjugates of the expected values"};
  }
  if (found.others == 0) {
    return Explanation{Cause::nan_bits, "all are NaNs with another sign or payload"};
  }
  if (found.nans > 0 || found.leaves_the_numbers) {
    return std::nullopt;
  }
  reports::Comparison& comparison = *outcome.comparison;
  comparison.ulp_histogram = ulp_histogram(prediction, data);
  const std::size_t widest = comparison.ulp_histogram.size() - 1;
  const std::string reach =
      fmt::format("{} ULP{}", std::uint64_t{1} << widest, widest > 0 ? "s" : "");
  // A bound spans about 2^4 values, and one rounding to a 16-bit type hides all but one of them.
  if (widest <= (part_size(data.dtype) == 2 ? 0U : 4U)) {
    return Explanation{Cause::inexact_math,
                       fmt::format("none by more than {}, as from other maths functions", reach)};
  }
  if (widest < 2 * part_size(data.dtype)) {
    remark = fmt::format(", none by more than {}", reach);
  }
  return std::nullopt;
}

std::optional<Explanation> find_shift(const Data& data, const Data& expected,
                                      const Rarity& rarity) {
  for (const bool is_ahead : {true, false}) {
    if (const auto shift = is_ahead ? lead_of(data, expected, rarity, kShiftBits)
                                    : lead_of(expected, data, rarity, kShiftBits)) {
      return Explanation{Cause::wrong_offset,
                         fmt::format("these are the expected values, {} places {}", *shift,
                                     is_ahead ? "earlier" : "later"),
                         {{"shift", std::to_string(is_ahead ? *shift : -*shift)}}};
    }
  }
  return std::nullopt;
}

/// What the elements' places tell.
std::optional<Explanation> explain_places(const Data& data, const Data& expected,
                                          const Survey& survey) {
  const Prediction prediction = prediction_of(expected);
  const Rarity rarity(expected.read(0, std::min(data.count, kRaritySample)).view());
  if (auto unwritten = find_unwritten(prediction, data, survey.first_wrong, rarity);
      unwritten && data.count >= kFewestToShowRarity) {
    return unwritten;
  }
  if (auto shift = find_shift(data, expected, rarity)) {
    return shift;
  }
  const std::int64_t first = survey.first_wrong;
  const Stretch start =
      stretch_of(prediction, first, data.read(first, std::min(kRaritySample, data.count - first)));
  if (survey.same_values &&
      permutation_evidence(rarity, start.actual, start.differences(),
                           survey.outcome.comparison->mismatches, Fit::exact) >= kEvidenceBits) {
    return another_order(prediction, data, first, {});
  }
  return find_leftovers(prediction, data, first);
}

}  // namespace

reports::Outcome judge_expected(const ConstView& values, const ConstView& expected) {
  const Data data = data_of(values);
  const Prediction prediction = prediction_of(data_of(expected));
  const Survey survey = survey_of(prediction, data, Requirement::exact);
  reports::Outcome outcome = survey.outcome;
  if (outcome.status == reports::Status::pass) {
    return outcome;
  }
  std::string remark;
  std::optional<Explanation> explanation;
  if (!is_integer(data.dtype)) {
    explanation = explain_floats(prediction, data, outcome, remark);
  }
  if (!explanation && remark.empty()) {
    explanation = explain_places(data, data_of(expected), survey);
  }
  if (explanation) {
    conclude(outcome, {&*explanation, 1}, Layer::recipe);
    outcome.diagnosis.layer.clear();  // An array does not say what made it.
  } else {
    outcome.cause = name_of(Cause::unknown);
    outcome.reason = fmt::format("{} of {} elements differ{}", outcome.comparison->mismatches,
                                 data.count, remark);
    const std::int64_t first = survey.first_wrong;
    const Stretch start = stretch_of(prediction, first,
                                     data.read(first, std::min(kRaritySample, data.count - first)));
    outcome.diagnosis.observations = {describe_errors(start, start.differences())};
  }
  return outcome;
}

}  // namespace samebits::conformance
