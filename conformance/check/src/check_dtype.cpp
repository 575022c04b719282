#include "check_dtype.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "check_releases.hpp"
#include "diagnosis/explanation.hpp"
#include "elements.hpp"
#include "samebits/detail/names.hpp"

namespace samebits::conformance {
namespace {

/// The values as the stream of another dtype would have to have them.
struct Retyped {
  Sample sample;
  /// Only a bounded check rounds.
  bool is_rounded = false;
  /// An array in memory that has a wider type fails whatever the flags.
  bool flags_can_pass = true;
};

std::optional<Retyped> retyped_as(DType choice, const Sample& sample, const Reopen& reopen) {
  const std::optional<Claim> claim = with_flags(sample.claim, {{"dtype", choice}});
  if (!claim) {
    return std::nullopt;
  }
  const Data& data = sample.data;
  const DType dtype = claim->recipe.dtype();
  if (dtype == data.dtype) {  // A mask depends on a type that it does not have.
    return Retyped{{*claim, sample.slice, data}};
  }
  if (std::optional<Sample> reopened = reopen ? reopen(choice) : std::nullopt) {
    return Retyped{*std::move(reopened)};
  }
  if (is_exact_copy(data, dtype)) {
    return Retyped{{*claim, sample.slice, rounded(data, dtype)}, false, reopen != nullptr};
  }
  // Rounding to 16 bits would hide the errors of poor maths, and show a type that was never used.
  if (can_round(data.dtype, claim->recipe) && part_dtype(dtype) == DType::float32) {
    return Retyped{{*claim, sample.slice, rounded(data, dtype)}, true};
  }
  return std::nullopt;
}

/// Fit::none also where one of so many `choices` might fit by chance.
Fit convincing_fit(const Sample& sample, std::size_t choices, Execution execution) {
  const auto& [claim, slice, data] = sample;
  const Fit fit = fit_of_releases(sample, execution);
  const double needed = kEvidenceBits + std::log2(static_cast<double>(choices));
  return fit != Fit::none && has_evidence(data, rarity_of(claim.recipe), fit, needed) ? fit
                                                                                      : Fit::none;
}

}  // namespace

bool is_exact_copy(const Data& data, DType dtype) {
  if (is_integer(data.dtype) || is_integer(dtype) || parts_of(data.dtype) != parts_of(dtype) ||
      size_of(data.dtype) <= size_of(dtype)) {
    return false;
  }
  const Prediction there_and_back = prediction_of(rounded(rounded(data, dtype), data.dtype));
  return Screen(data).verify({&there_and_back, 1}).front() == Fit::exact;
}

void explain_by_dtype(reports::Outcome& outcome, const Sample& sample, const JudgeOptions& options,
                      const Reopen& reopen) {
  // The mask for another input has the same blocks, and so may have one of the named orders.
  // Inference can take another type for a mistake in one layer.
  constexpr std::array kVaguer{
      Cause::unknown,         Cause::wrong_order,    Cause::wrong_uniform, Cause::wrong_transform,
      Cause::wrong_parameter, Cause::wrong_rounding, Cause::other_recipe};
  if (std::ranges::none_of(kVaguer, [&](Cause cause) { return outcome.cause == cause; })) {
    return;
  }
  const std::vector<DType> choices =
      row_named(recipes(), sample.claim.recipe.name(), "recipe").dtypes;
  const auto given = sample.claim.flags.find("dtype");
  const DType own =
      given != sample.claim.flags.end() ? dtype_named(given->second.text()) : choices.front();
  Explanation explanation{Cause::wrong_dtype, ""};
  std::vector<std::string_view> fitting;
  for (const DType choice : choices) {
    const std::optional<Retyped> other =
        choice == own ? std::nullopt : retyped_as(choice, sample, reopen);
    const Fit fit =
        other ? convincing_fit(other->sample, choices.size(), options.execution) : Fit::none;
    if (fit == Fit::none) {
      continue;
    }
    fitting.push_back(name_of(choice));
    if (fitting.size() == 1 && other->flags_can_pass) {
      explanation.flags = {{"dtype", choice}};
      if ((fit == Fit::bounded || other->is_rounded) && options.require == Requirement::exact) {
        explanation.flags["require"] = "bounded";
      }
    }
  }
  if (fitting.empty()) {
    return;
  }
  explanation.particulars["dtype"] = fmt::format("{}", fmt::join(fitting, ", "));
  explanation.sentence = fmt::format("these are the recipe's values for {}, not those for {}",
                                     fmt::join(fitting, " or "), name_of(own));
  outcome.diagnosis = {};
  conclude(outcome, {&explanation, 1}, Layer::recipe);
}

}  // namespace samebits::conformance
