#include "inference/inference.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "diagnosis/candidates.hpp"
#include "diagnosis/rarity.hpp"
#include "inference/evidence.hpp"
#include "inference/other_stream.hpp"
#include "inference/parameter_fit.hpp"
#include "inference/streams.hpp"
#include "inference/unlisted.hpp"

namespace samebits::conformance::inference {
namespace {

/// Any value of a whole plan costs all its tensor.
constexpr std::int64_t kLargestWholePlan = 1 << 16;

class Inferrer {
 public:
  Inferrer(const Recipe& recipe, const Specimen& specimen, std::int64_t first_wrong,
           Requirement require)
      : recipe_(recipe),
        specimen_(specimen),
        first_wrong_(first_wrong),
        require_(require),
        expected_(prediction_of(recipe, specimen.slice, specimen.execution)) {}

  Inference run(Scope scope) const {
    const KernelFit fit = search_kernel(recipe_, specimen_, first_wrong_, scope);
    Inference inference{is_convincing(fit) ? fit.explanations : std::vector<Explanation>{}};
    std::ranges::stable_sort(inference.faults, {}, &Explanation::cause);
    if (!inference.faults.empty()) {
      add_flags(inference, fit);
    }
    if (scope == Scope::last_bits) {
      return inference;
    }
    // Another recipe is one mistake. One that is made in this recipe is the nearer.
    if (std::optional<Explanation> other =
            scope == Scope::anything ? find_other_recipe() : std::nullopt) {
      if (inference.faults.empty() || (inference.faults.size() > 1 && !other->recipe.empty())) {
        return {{*std::move(other)}};
      }
      if (!other->recipe.empty()) {
        inference.also_fits.push_back(Cause::other_recipe);
      }
    }
    if (inference.faults.empty() && !fit.was_found) {
      add_unlisted(inference, fit);
    }
    if (!inference.faults.empty()) {
      say_what_is_right(inference.faults.front(), fit);
    }
    return inference;
  }

 private:
  bool is_convincing(const KernelFit& fit) const {
    return fit.was_found && bits_against_chance(fit, specimen_) >= kEvidenceBits &&
           bits_against_noise(fit, specimen_, expected_, first_wrong_) >= kEvidenceBits;
  }

  void add_flags(Inference& inference, const KernelFit& fit) const {
    for (Explanation& fault : inference.faults) {
      fault.flags.clear();
    }
    Explanation& first = inference.faults.front();
    first.flags = passing_changes(recipe_, fit, specimen_, require_).value_or(Parameters{});
    if (first.flags.contains("require")) {
      first.particulars["level"] = "bounded";
    }
    if (!fit.by_parameters ||
        std::ranges::count(inference.faults, Cause::wrong_parameter, &Explanation::cause) > 0) {
      return;
    }
    inference.also_fits.push_back(Cause::wrong_parameter);
    // A mistake that the caller's own parameters could undo is more often theirs.
    if (fit.fitted == 0 && inference.faults.size() == 1 && !first.flags.empty()) {
      Explanation by_parameters = explain_parameters(*fit.by_parameters, model_of(recipe_).formula);
      if (by_parameters.cause == Cause::wrong_parameter && first.cause != Cause::wrong_rounding) {
        by_parameters.sentence += fmt::format("; the same values come if {}", first.sentence);
        by_parameters.flags = first.flags;
        inference.also_fits = {std::exchange(first, by_parameters).cause};
      }
    }
  }

  std::optional<Explanation> find_other_recipe() const {
    Parameters given = recipe_.parameters();
    given.erase("dtype");
    std::vector<Recipe> streams = streams_for(specimen_.data.dtype, given, recipes());
    // The same generator's state counts words in PyTorch and blocks elsewhere.
    const std::uint64_t offset = word_of(recipe_, "offset");
    for (const std::uint64_t other :
         offset == 0 ? std::vector<std::uint64_t>{} : std::vector{offset * 4, offset / 4}) {
      given["offset"] = other;
      std::ranges::move(streams_for(specimen_.data.dtype, given, recipes()),
                        std::back_inserter(streams));
    }
    std::vector<StreamMatch> matches;
    for (const Recipe& stream : streams) {
      if ((stream.name() == recipe_.name() && stream.dtype() == recipe_.dtype()) ||
          (detail::has_whole_plan(stream) && stream.count() > kLargestWholePlan)) {
        continue;
      }
      KernelFit fit = search_kernel(stream, specimen_, 0, Scope::parameters);
      fit.tried *= static_cast<double>(streams.size());
      if (is_convincing(fit)) {
        matches.push_back(match_of(stream, fit, specimen_, require_));
      }
    }
    if (matches.empty()) {
      return std::nullopt;
    }
    const auto [stream, flags, differences, particulars, is_scaled] =
        std::ranges::min(matches, {}, &StreamMatch::complexity);
    const std::uint64_t its_offset = word_of(stream, "offset");
    Explanation other{
        Cause::other_recipe,
        fmt::format("this is the right seed's stream of {}{}{}", stream.name(),
                    its_offset == offset ? "" : fmt::format(" at offset {}", its_offset),
                    differences),
        particulars, flags.value_or(Parameters{})};
    other.particulars["recipe"] = stream.name();
    other.recipe = flags ? stream.name() : "";
    return other;
  }

  void add_unlisted(Inference& inference, const KernelFit& fit) const {
    const std::vector<Explanation> of_words = fit.kernel.words.explanations();
    const Kernel kernel{fit.kernel.words, model_of(recipe_).formula};
    if (std::optional<Explanation> step = find_wrong_step(kernel, specimen_, first_wrong_)) {
      inference.faults = of_words;
      inference.faults.push_back(*std::move(step));
      inference.faults.front().flags.clear();
    } else if (fit.has_words && of_words.empty()) {
      inference.remark =
          "the values follow the right Philox words, so the key, the counters and the rounds are "
          "right there";
    } else if (!of_words.empty()) {
      std::vector<std::string_view> sentences;
      std::ranges::transform(of_words, std::back_inserter(sentences), &Explanation::sentence);
      inference.remark = fmt::format("some of the values, but not all, are explained if {}",
                                     fmt::join(sentences, ", and "));
    } else if (kernel.formula.variate.shape != Shape::opaque &&
               specimen_.data.count - first_wrong_ >= 512) {
      inference.remark =
          "the wrong values do not follow the right Philox words, nor those of any key, counter or "
          "round that was tried";
    }
  }

  void say_what_is_right(Explanation& first, const KernelFit& fit) const {
    if (first.cause > Cause::wrong_philox && first.cause < Cause::other_recipe &&
        fit.kernel.words.explanations().empty()) {
      first.sentence += "; Philox and the layout are right";
    }
    if (fit.was_found && specimen_.data.count > kMostVerified && first.flags.empty()) {
      first.sentence += fmt::format("; that was verified on {} of the elements", kMostVerified);
    }
  }

  const Recipe& recipe_;
  const Specimen& specimen_;
  std::int64_t first_wrong_;
  Requirement require_;
  Prediction expected_;
};

}  // namespace

Inference infer(const Recipe& recipe, const Specimen& specimen, std::int64_t first_wrong,
                Scope scope, Requirement require) {
  return Inferrer(recipe, specimen, first_wrong, require).run(scope);
}

}  // namespace samebits::conformance::inference
