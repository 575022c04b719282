#include "check_releases.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "diagnosis/explanation.hpp"
#include "diagnosis/releases.hpp"

namespace samebits::conformance {
namespace {

using reports::Outcome;
using ReleasedClaim = SharedStream<Claim>;

/// Releases that agree on a large GPU may differ on one whose threads each draw several blocks.
bool agree_at_every_launch(const Claim& a, const Claim& b) {
  if (a.launches != b.launches || !detail::same_values(a.recipe, b.recipe)) {
    return false;
  }
  if (a.launches == Launches::own) {
    return true;
  }
  const std::optional<Claim> small_a = with_flags(a, detail::kGpuSetting.example());
  const std::optional<Claim> small_b = with_flags(b, detail::kGpuSetting.example());
  return !small_a || !small_b || detail::same_values(small_a->recipe, small_b->recipe);
}

std::vector<ReleasedClaim> claims_by_release(const Claim& claim) {
  if (claim.open_release == nullptr) {
    return {{claim, {}}};
  }
  return streams_by_release<Claim>(
      *claim.open_release, [&](const Parameters& flags) { return with_flags(claim, flags); },
      agree_at_every_launch);
}

Fit fit_of_claim(const Claim& claim, const Sample& sample, Execution execution) {
  return fit_of_launches(claim.recipe, claim.launches, sample.slice, sample.data, execution);
}

Outcome judge_claim(const Claim& claim, const Sample& sample, const JudgeOptions& options) {
  return judge_launches(claim.recipe, claim.launches, sample.slice, sample.data, options);
}

/// How many of the first elements are not the claim's.
std::size_t wrong_at_start(const Claim& claim, const Sample& sample, Execution execution) {
  const Prediction prediction = prediction_of(claim.recipe, sample.slice, execution);
  const ArrayChunk start = sample.data.read(0, std::min<std::int64_t>(sample.data.count, 4096));
  return stretch_of(prediction, 0, start).wrong(prediction).size();
}

/// The first cause that is found in any release, trying the closest first.
Outcome diagnose_in_each(const std::vector<ReleasedClaim>& claims, const Sample& sample,
                         const JudgeOptions& options) {
  const detail::Setting& setting = *sample.claim.open_release;
  std::multimap<std::size_t, const ReleasedClaim*> closest_first;
  for (const ReleasedClaim& each : claims) {
    closest_first.emplace(wrong_at_start(each.stream, sample, options.execution), &each);
  }
  std::optional<Outcome> unexplained;
  for (const auto& [wrong, each] : closest_first) {
    Outcome outcome = judge_claim(each->stream, sample, options);
    const std::string releases = in_words(setting, each->releases);
    if (outcome.cause != Cause::unknown) {
      outcome.reason += fmt::format("; the stream is that of {} {}", setting.title, releases);
      outcome.diagnosis.particulars[std::string(setting.name)] = releases;
      return outcome;
    }
    if (!unexplained) {
      outcome.reason += fmt::format("; no release of {} fits, and the differences are from {}",
                                    setting.title, releases);
      unexplained = std::move(outcome);
    }
  }
  return unexplained.value();
}

}  // namespace

Outcome judge_releases(const Sample& sample, const JudgeOptions& options) {
  const std::vector<ReleasedClaim> claims = claims_by_release(sample.claim);
  const detail::Setting* const setting = sample.claim.open_release;
  if (setting == nullptr || claims.size() == 1) {
    return judge_claim(claims.front().stream, sample, options);
  }
  Fit best = Fit::none;
  const Claim* chosen = nullptr;
  Releases fitting;
  for (const auto& [claim, releases] : claims) {
    const Fit fit = fit_of_claim(claim, sample, options.execution);
    if (fit > best) {
      best = fit;
      chosen = &claim;
      fitting.clear();
    }
    if (fit == best) {
      fitting.insert(releases.begin(), releases.end());
    }
  }
  if (chosen == nullptr) {
    return diagnose_in_each(claims, sample, options);
  }
  Outcome outcome = judge_claim(*chosen, sample, options);
  const std::string releases = in_words(*setting, fitting);
  outcome.reason += fmt::format("; they fit {} {}", setting->title, releases);
  outcome.diagnosis.particulars[std::string(setting->name)] = releases;
  return outcome;
}

Fit fit_of_releases(const Sample& sample, Execution execution) {
  Fit best = Fit::none;
  for (const ReleasedClaim& each : claims_by_release(sample.claim)) {
    best = std::max(best, fit_of_claim(each.stream, sample, execution));
  }
  return best;
}

}  // namespace samebits::conformance
