#include "check_data.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>
#include <ranges>
#include <stdexcept>

#include "bounds/intervals.hpp"
#include "check_dtype.hpp"
#include "check_releases.hpp"
#include "diagnosis/explanation.hpp"
#include "elements.hpp"
#include "files/formats.hpp"
#include "samebits/detail/inputs.hpp"
#include "samebits/detail/triton_release.hpp"

namespace samebits::conformance {
namespace {

using reports::Outcome;
using reports::Status;

/// The data's bits, taken as another type of their size.
Data relabelled(const Data& data, DType dtype) {
  return {dtype, data.count, [=](std::int64_t first, std::int64_t count) {
            return ArrayChunk{dtype, data.read(first, count).bytes, {}};
          }};
}

/// The releases that take 64-bit offsets differ in the very width of their words.
std::optional<Outcome> judge_other_width(const Sample& sample, const JudgeOptions& options) {
  const auto& [claim, slice, data] = sample;
  for (const detail::TritonRelease& release : detail::triton_releases()) {
    const Parameters flags{{"triton", release.first}, {"offset-bits", 64}};
    const std::optional<Claim> other = with_dtype(claim, data.dtype, flags);
    if (!other) {
      continue;
    }
    Outcome outcome = judge_recipe(other->recipe, slice, data, options);
    if (outcome.status == Status::pass) {
      outcome.status = Status::fail;
      outcome.comparison->mismatches = outcome.comparison->compared;
      const std::string version(release.first);
      const Explanation explanation{
          Cause::other_release,
          fmt::format("these are the {} words of Triton {}'s stream for 64-bit offsets",
                      name_of(data.dtype), version),
          {{"triton", version}},
          flags};
      conclude(outcome, {&explanation, 1}, Layer::recipe);
      return outcome;
    }
  }
  return std::nullopt;
}

bool is_any(const detail::Setting& setting, const Parameters& flags) {
  const auto given = flags.find(setting.name);
  if (given == flags.end() || given->second.text() != "any") {
    return false;
  }
  if (std::ranges::any_of(setting.figures, [&](auto figure) { return flags.contains(figure); })) {
    throw detail::ParameterError(
        fmt::format("with any {}, give neither ", setting.name) +
        detail::spelled(fmt::format("{}", fmt::join(setting.figures, " nor "))));
  }
  return true;
}

/// Judges values that have the recipe's type.
Outcome judge(const Sample& sample, const JudgeOptions& options, const Reopen& reopen) {
  Outcome outcome = judge_releases(sample, options);
  explain_by_dtype(outcome, sample, options, reopen);
  return outcome;
}

}  // namespace

Claim claim_of(std::string_view recipe, Parameters flags) {
  Parameters parameters = flags;
  Launches launches = Launches::own;
  const detail::Setting* open_release = nullptr;
  for (const detail::Setting* setting : detail::settings_of(recipe)) {
    const std::string name(setting->name);
    if (setting->search == detail::Search::launches && is_any(*setting, flags)) {
      launches = Launches::any;
      parameters[name] = setting->candidates().front();
    } else if (setting->search == detail::Search::releases &&
               (is_any(*setting, flags) || !setting->is_given(flags))) {
      open_release = setting;
    }
  }
  const auto made = [&]() -> Claim {
    try {
      const Recipe stream(recipe, parameters);
      return {flags, stream, launches, open_release};
    } catch (const detail::SettingNeeded& needed) {
      const detail::Setting& open = needed.setting();
      const Recipe stream(
          recipe,
          detail::changed(parameters, {{std::string(open.name), open.candidates().front()}}));
      return {flags, stream, &open == &detail::kGpuSetting ? Launches::real_gpus : Launches::any,
              open_release};
    }
  };
  if (open_release != nullptr) {
    // The newest release that takes the call stands for them all.
    const std::vector<Value> releases = open_release->candidates();
    for (const Value& release : std::views::reverse(releases)) {
      try {
        parameters[std::string(open_release->name)] = release;
        return made();
      } catch (const std::invalid_argument&) {
        parameters[std::string(open_release->name)] = releases.back();
      }
    }
  }
  return made();
}

Claim claim_of(std::string_view recipe, Parameters flags, const Inputs& inputs) {
  Claim claim = claim_of(recipe, std::move(flags));
  claim.recipe = detail::with_inputs(claim.recipe, inputs);
  return claim;
}

std::optional<Claim> with_flags(const Claim& claim, const Parameters& changes) {
  const Parameters flags = detail::changed(claim.flags, changes);
  try {
    const Inputs inputs = detail::inputs_of(claim.recipe);
    return inputs.empty() ? claim_of(claim.recipe.name(), flags)
                          : claim_of(claim.recipe.name(), flags, inputs);
  } catch (const std::invalid_argument&) {
    return std::nullopt;
  }
}

std::optional<Claim> with_dtype(const Claim& claim, DType dtype, Parameters changes) {
  changes["dtype"] = dtype;
  const std::optional<Claim> changed = with_flags(claim, changes);
  return changed && changed->recipe.dtype() == dtype ? changed : std::nullopt;
}

bool is_sized(const Parameters& parameters) {
  return parameters.contains("count") || parameters.contains("shape");
}

Slice slice_of(const Recipe& recipe, const CheckOptions& options) {
  return options.slice ? parse_slice(*options.slice, recipe) : whole(recipe);
}

bool can_round(DType held, const Recipe& recipe) {
  return part_dtype(held) == DType::float64 && size_of(held) > size_of(recipe.dtype()) &&
         parts_of(held) == parts_of(recipe.dtype()) && !is_integer(recipe.dtype()) &&
         has_bound(recipe);
}

Data rounded(const Data& data, DType dtype) {
  const auto read = [=](std::int64_t first, std::int64_t count) {
    ArrayChunk wide = data.read(first, count);
    std::vector<std::byte> bytes(count * size_of(dtype));
    std::byte* next = bytes.data();
    for (const double value : widened(wide.view())) {
      const std::uint64_t bits = nearest_bits(value, part_dtype(dtype));
      std::memcpy(next, &bits, part_size(dtype));
      next += part_size(dtype);
    }
    return ArrayChunk{dtype, std::move(bytes), std::move(wide.intervals)};
  };
  return {dtype, data.count, read, data.printed};
}

std::optional<Outcome> judge_in_any_dtype(const Sample& sample, const JudgeOptions& options,
                                          const Reopen& reopen) {
  const auto& [claim, slice, data] = sample;
  const DType dtype = claim.recipe.dtype();
  if (data.dtype == dtype) {
    return judge(sample, options, reopen);
  }
  const bool is_open = !claim.flags.contains("dtype");
  if (const std::optional<Claim> typed = is_open ? with_dtype(claim, data.dtype) : std::nullopt) {
    return judge({*typed, slice, data}, options, reopen);
  }
  if (holds_bits(data.dtype, dtype, {})) {
    return judge({claim, slice, relabelled(data, dtype)}, options, reopen);
  }
  if (!can_round(data.dtype, claim.recipe) || options.require != Requirement::bounded) {
    return is_open ? judge_other_width(sample, options) : std::nullopt;
  }
  Outcome outcome = judge({claim, slice, rounded(data, dtype)}, options, reopen);
  outcome.reason +=
      fmt::format("; the {} values were rounded to {}", name_of(data.dtype), name_of(dtype));
  return outcome;
}

}  // namespace samebits::conformance
