#include "identify/finding.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "check_data.hpp"
#include "check_support.hpp"
#include "diagnosis/candidates.hpp"
#include "diagnosis/releases.hpp"
#include "inference/streams.hpp"
#include "samebits/detail/inputs.hpp"

namespace samebits::conformance::inference {
namespace {

/// Such as "2.0 to 3.3", of the releases that give the stream's very plan.
std::string releases_of(const Recipe& stream, const detail::Setting& setting) {
  Releases same;
  const std::vector<Value> releases = setting.candidates();
  for (std::size_t n = 0; n < releases.size(); ++n) {
    Candidates other;
    add_with_flags(other, stream,
                   {Cause::other_release, "", {}, {{std::string(setting.name), releases[n]}}});
    if (!other.empty() && detail::same_values(other.front().recipe, stream)) {
      same.insert(n);
    }
  }
  return in_words(setting, same);
}

/// What `check` says of the data when it is left to find the GPU and the release itself.
std::optional<reports::Outcome> checked_openly(const Recipe& stream, const Specimen& specimen,
                                               const std::optional<std::string>& precision) {
  Parameters flags = stream.parameters();
  for (const detail::Setting* setting : detail::settings_of(stream.name())) {
    if (setting->search != detail::Search::none) {
      flags = detail::changed(flags, {{std::string(setting->name), "any"}});
    }
  }
  std::optional<reports::Outcome> outcome =
      judge_in_any_dtype({claim_of(stream.name(), flags), specimen.slice, specimen.data},
                         {Requirement::bounded, specimen.execution});
  if (outcome) {
    describe_comparison(*outcome, precision);
  }
  return outcome;
}

}  // namespace

reports::Outcome outcome_of_finding(std::span<const StreamMatch> matches, const Specimen& specimen,
                                    const std::optional<std::string>& precision) {
  StreamMatch best = matches.front();
  const Recipe& stream = best.stream;
  reports::Outcome outcome;
  const std::optional<reports::Outcome> checked =
      best.is_scaled ? std::nullopt : checked_openly(stream, specimen, precision);
  if (checked && checked->status == reports::Status::pass) {
    outcome = *checked;
    best.flags = best.flags.value_or(stated_parameters(stream));
    best.differences.clear();
  } else if (checked && stream.dtype() == specimen.data.dtype) {
    // A stream is found on a sample of large data, and the rest may differ.
    outcome = *checked;
    outcome.reason =
        fmt::format("{} from seed {} at offset {} gives most of the values, but {}", stream.name(),
                    word_of(stream, "seed"), word_of(stream, "offset"), outcome.reason);
    return outcome;
  } else if (specimen.data.count > kMostVerified) {
    outcome.reason = fmt::format("; that was verified on {} of the elements", kMostVerified);
  }
  Parameters flags = stated_parameters(stream);
  reports::Diagnosis& diagnosis = outcome.diagnosis;
  for (const detail::Setting* setting : detail::settings_of(stream.name())) {
    const std::string name(setting->name);
    if (setting->search != detail::Search::launches && !diagnosis.particulars.contains(name)) {
      diagnosis.particulars[name] = releases_of(stream, *setting);
      outcome.reason +=
          fmt::format("; they fit {} {}", setting->title, diagnosis.particulars[name]);
    }
  }
  diagnosis.particulars.insert({{"recipe", std::string(stream.name())},
                                {"seed", std::to_string(word_of(stream, "seed"))},
                                {"offset", std::to_string(word_of(stream, "offset"))}});
  diagnosis.particulars.insert(best.particulars.begin(), best.particulars.end());
  outcome.reason = fmt::format("these are the values of {} from seed {} at offset {}{}{}{}",
                               stream.name(), word_of(stream, "seed"), word_of(stream, "offset"),
                               best.differences, best.flags ? ": " : "", outcome.reason);
  diagnosis.generated_by = fmt::format("samebits generate {} {}", stream.name(), flags_text(flags));
  diagnosis.passing_recipe = stream.name();
  if (best.flags) {
    flags = *best.flags;
    diagnosis.passes_with = fmt::format("{} {}", stream.name(), flags_text(flags));
  }
  for (const auto& [name, value] : flags) {
    diagnosis.passing_parameters[name] = value.text();
  }
  std::set<std::string_view> others;
  for (const StreamMatch& match : matches) {
    if (match.stream.name() != stream.name() &&
        match.flags.has_value() == matches.front().flags.has_value()) {
      others.insert(match.stream.name());
    }
  }
  if (!others.empty()) {
    diagnosis.observations.push_back(
        fmt::format("these values also come from {}", fmt::join(others, ", ")));
  }
  return outcome;
}

}  // namespace samebits::conformance::inference
