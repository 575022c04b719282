#include "recipes/torch_release.hpp"

#include <exception>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "recipes/same_plan.hpp"
#include "recipes/version.hpp"
#include "samebits/detail/names.hpp"
#include "samebits/detail/setting.hpp"

namespace samebits {
namespace {

using detail::kTorchReleases;
using detail::NotInRelease;

/// A row asked what a release does, and none was named.
struct ReleaseAsked {};

/// What one release makes of a call.
struct Attempt {
  std::string_view release;
  /// Empty if it refuses.
  std::optional<Planned> planned{};
  std::exception_ptr refusal{};
};

std::vector<Attempt> attempts_of(Arguments arguments,
                                 const std::function<Planned(const Arguments&)>& plan) {
  std::vector<Attempt> attempts;
  for (const std::string_view release : kTorchReleases) {
    arguments.set(kTorchVersion.name, release);
    try {
      attempts.push_back({release, plan(arguments)});
    } catch (const NotInRelease&) {
      continue;
    } catch (const detail::SettingNeeded&) {
      throw;
    } catch (const std::invalid_argument&) {
      attempts.push_back({release, std::nullopt, std::current_exception()});
    }
  }
  return attempts;
}

/// The releases that do not agree with the one before, in words.
template <typename Agree>
std::string changes_among(const std::vector<Attempt>& attempts, Agree agree) {
  std::vector<std::string_view> releases;
  for (std::size_t n = 1; n < attempts.size(); ++n) {
    const std::optional<Planned>& before = attempts[n - 1].planned;
    const std::optional<Planned>& after = attempts[n].planned;
    if (before && after ? !agree(*before, *after) : before || after) {
      releases.push_back(attempts[n].release);
    }
  }
  return joined(releases, std::identity{}, " and ");
}

}  // namespace

bool detail::torch_is_too_new(std::string_view version) {
  const std::optional<Version> parsed = parse_version(version);
  return parsed && is_past(*parsed, parse_version(kTorchReleases.back()).value());
}

std::string_view detail::torch_release(std::string_view version) {
  if (const auto* const named = std::ranges::find(kTorchReleases, version);
      named != kTorchReleases.end()) {
    return *named;
  }
  const std::optional<Version> parsed = parse_version(version);
  if (parsed < parse_version(kTorchReleases.front()) || torch_is_too_new(version)) {
    reject(kTorchVersion.name,
           "a version from " + std::string(kTorchReleases.front()) + " to " +
               std::string(kTorchReleases.back()) + ", which are those that samebits knows",
           version);
  }
  return *std::prev(std::ranges::upper_bound(kTorchReleases, parsed, {}, parse_version));
}

bool torch_has(const Arguments& arguments, TorchChange change) {
  if (!arguments.has(kTorchVersion.name)) {
    throw ReleaseAsked{};  // NOLINT(hicpp-exception-baseclass): no handler of errors may catch it.
  }
  return parse_version(arguments.text(kTorchVersion.name)) >= parse_version(change.since);
}

void require_torch(const Arguments& arguments, TorchChange change, std::string_view call) {
  if (!torch_has(arguments, change)) {
    throw NotInRelease(std::string(call) + " needs PyTorch " + std::string(change.since) +
                       " or later, not " + in_quotes(arguments.text(kTorchVersion.name)));
  }
}

void ask_for_release(std::string_view what, std::string_view releases) {
  throw detail::SettingNeeded(
      detail::kTorchSetting, std::string(what) + " changed in " + std::string(releases) +
                                 ": name the release with " + detail::Wording("--torch", "torch="));
}

Planned plan_in_any_release(const Arguments& arguments,
                            const std::function<Planned(const Arguments&)>& plan) {
  try {
    // A whole plan's sources may leave their own next offsets open.
    if (Planned planned = plan(arguments);
        !std::holds_alternative<detail::WholePlan>(planned.plan)) {
      return planned;
    }
  } catch (const ReleaseAsked&) {  // NOLINT(bugprone-empty-catch): the releases are compared below.
  } catch (const detail::SettingNeeded& needed) {
    if (&needed.setting() != &detail::kTorchSetting) {
      throw;
    }
  }
  const bool is_empty = arguments.count == 0;
  std::vector<Attempt> attempts = attempts_of(arguments, plan);
  if (const std::string changes = changes_among(
          attempts, [=](auto& a, auto& b) { return is_empty || same_plan(a.plan, b.plan); });
      !changes.empty()) {
    ask_for_release("what PyTorch draws for this call", changes);
  }
  if (!attempts.back().planned) {
    std::rethrow_exception(attempts.back().refusal);
  }
  Planned shared = *attempts.back().planned;
  shared.next_offset_changed_in =
      changes_among(attempts, [](auto& a, auto& b) { return a.next_offset == b.next_offset; });
  shared.next_offset_needs_gpu = std::ranges::any_of(
      attempts, [](const Attempt& each) { return each.planned->next_offset_needs_gpu; });
  return shared;
}

}  // namespace samebits
