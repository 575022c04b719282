#include "diagnosis/explanation.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "samebits/reports/detail/text.hpp"

namespace samebits::conformance {

std::string flags_text(const Parameters& flags) {
  std::vector<std::string> words;
  for (const auto& [name, value] : flags) {
    words.insert(words.end(), {fmt::format("--{}", name), value.text()});
  }
  return reports::shell_command(words);
}

void conclude(reports::Outcome& outcome, std::span<const Explanation> explanations, Layer layer) {
  if (explanations.empty()) {
    outcome.cause = name_of(Cause::unknown);
    return;
  }
  const Explanation& first = explanations.front();
  outcome.cause = name_of(first.cause);
  outcome.reason = fmt::format("{} of {} elements differ: {}", outcome.comparison->mismatches,
                               outcome.comparison->compared, first.sentence);
  reports::Diagnosis& diagnosis = outcome.diagnosis;
  diagnosis.layer = name_of(std::min(info_of(first.cause).layer.value_or(layer), layer));
  diagnosis.particulars = first.particulars;
  diagnosis.passes_with =
      first.recipe + (first.recipe.empty() ? "" : " ") + flags_text(first.flags);
  diagnosis.passing_recipe = first.recipe;
  for (const auto& [name, value] : first.flags) {
    diagnosis.passing_parameters[name] = value.text();
  }
  for (const Explanation& other : explanations) {
    if (other.cause != first.cause &&
        std::ranges::count(diagnosis.also_fits, name_of(other.cause)) == 0) {
      diagnosis.also_fits.emplace_back(name_of(other.cause));
    }
  }
}

}  // namespace samebits::conformance
