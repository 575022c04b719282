// Candidates that draw other blocks than the recipe does.

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <stdexcept>
#include <utility>

#include "diagnosis/candidates.hpp"
#include "diagnosis/releases.hpp"
#include "diagnosis/signed_multiply.hpp"
#include "samebits/detail/inputs.hpp"
#include "samebits/detail/setting.hpp"
#include "samebits/detail/triton_release.hpp"
#include "samebits/detail/variation.hpp"

namespace samebits::conformance {
namespace {

using detail::BlockPlan;
using detail::high_half;
using detail::low_half;
using detail::Variation;
using Columns32 = std::array<std::uint32_t*, 4>;
using Columns64 = std::array<std::uint64_t*, 4>;

std::int64_t sign_extended(std::uint64_t word) { return static_cast<std::int32_t>(word); }

bool is_tritons(const Recipe& recipe) { return recipe.traits().system == System::triton; }

void add_signed_multiplies(Candidates& candidates, const Recipe& recipe) {
  for (const SignedOperands which : kSignedOperands) {
    BlockPlan plan = detail::block_plan_of(recipe);
    const std::uint64_t seed = plan.seed;
    // The rewrite does all the rounds, and leaves none to the sound Philox.
    const int rounds = std::exchange(plan.rounds, 0);
    plan.variation = std::make_shared<Variation>(
        Variation{{[=](const Columns32& words, std::size_t count) {
                     signed_philox(words, count, {low_half(seed), high_half(seed)}, rounds, which);
                   },
                   [=](const Columns64& words, std::size_t count) {
                     signed_philox(words, count, {seed, 0}, rounds, which);
                   }}});
    candidates.push_back(
        {signed_multiply(uses_philox4x64(plan) ? 64 : 32, which), detail::with_plan(recipe, plan)});
  }
}

/// `recipe` with the low 64 bits of each counter put through `change`.
template <typename Change>
Recipe with_counters(const Recipe& recipe, Change change) {
  BlockPlan plan = detail::block_plan_of(recipe);
  plan.variation = std::make_shared<Variation>(Variation{
      {[=](const Columns32& words, std::size_t count) {
         for (std::size_t i = 0; i < count; ++i) {
           const std::uint64_t low = change(std::uint64_t{words[1][i]} << 32 | words[0][i]);
           words[0][i] = low_half(low);
           words[1][i] = high_half(low);
         }
       },
       [=](const Columns64& words, std::size_t count) {
         std::transform(words[0], words[0] + count, words[0], change);
       }}});
  return detail::with_plan(recipe, plan);
}

Explanation truncated(std::string sentence, std::string high_bits, Parameters flags = {}) {
  return {Cause::offset_truncated,
          std::move(sentence),
          {{"high_bits", std::move(high_bits)}},
          std::move(flags)};
}

/// The counter keeps the bits of `mask`, which are the low 32 of `what`.
void add_wraps(Candidates& candidates, const Recipe& recipe, std::uint64_t mask,
               std::string_view what) {
  const std::uint64_t start = detail::block_plan_of(recipe).pieces.front().layout.offset;
  candidates.push_back({truncated(fmt::format("{} keeps only its low 32 bits", what), "dropped"),
                        with_counters(recipe, [=](std::uint64_t c) { return c & mask; })});
  candidates.push_back(
      {truncated(fmt::format("{} wraps at 32 bits and does not carry", what), "not carried"),
       with_counters(recipe, [=](std::uint64_t c) { return (c & mask) | (start & ~mask); })});
}

/// For a recipe whose own counter wraps, and data whose counter does not.
void add_carries(Candidates& candidates, const Recipe& recipe) {
  const std::string sentence = "the recipe's counter wraps at 32 bits, but the data's carries on";
  if (has_narrow_offsets(recipe)) {
    const std::uint64_t offset = word_of(recipe, "offset");
    for (const std::int64_t wide : {std::int64_t{low_half(offset)}, sign_extended(offset)}) {
      add_with_flags(candidates, recipe,
                     truncated(sentence, "carried", {{"offset-bits", 64}, {"offset", wide}}));
    }
  }
  BlockPlan plan = detail::block_plan_of(recipe);
  if (detail::Layout& layout = plan.pieces.front().layout;
      layout.rule == detail::CounterRule::low_word) {
    layout.rule = detail::CounterRule::carried;
    candidates.push_back({truncated(sentence, "carried"), detail::with_plan(recipe, plan)});
  }
}

void add_triton_releases(Candidates& candidates, const Recipe& recipe) {
  const auto releases = detail::triton_releases();
  const auto* const own = &detail::triton_release_of(recipe);
  for (const bool same_width : {true, false}) {
    std::string until = "on";
    for (const detail::TritonRelease& release : std::views::reverse(releases)) {
      Explanation explanation{
          Cause::other_release,
          fmt::format("this is the stream of Triton from {} {}", release.first, until),
          {{"triton", std::string(release.first)}},
          {{"triton", release.first}}};
      until = fmt::format("to before {}", release.first);
      if (!same_width) {
        const int bits = has_narrow_offsets(recipe) ? 64 : 32;
        explanation.sentence += fmt::format(", with {}-bit offsets", bits);
        explanation.flags["offset-bits"] = bits;
      }
      if (&release != own) {
        add_with_flags(candidates, recipe, std::move(explanation));
      }
    }
  }
}

/// Nothing if the recipe refuses the flags, or then has another dtype.
std::optional<Recipe> under_flags(const Recipe& recipe, const Parameters& flags) {
  try {
    Recipe changed = detail::with_parameters(recipe, detail::changed(recipe.parameters(), flags));
    return changed.dtype() == recipe.dtype() ? std::optional(std::move(changed)) : std::nullopt;
  } catch (const std::invalid_argument&) {
    return std::nullopt;  // Upstream refuses these too, so no data has come from them.
  }
}

void add_other_releases(Candidates& candidates, const Recipe& recipe,
                        const detail::Setting& setting) {
  const std::string name(setting.name);
  const auto make = [&](const Parameters& flags) { return under_flags(recipe, flags); };
  for (const auto& [other, releases] :
       streams_by_release<Recipe>(setting, make, detail::same_values)) {
    if (!detail::same_values(other, recipe)) {
      const std::string words = in_words(setting, releases);
      candidates.push_back({{Cause::other_release,
                             fmt::format("this is the stream of {} {}", setting.title, words),
                             {{name, words}},
                             {{name, other.parameters().at(name)}}},
                            other});
    }
  }
}

/// `wrong-rounds`, for a plan that has them.
template <typename Plan>
void add_rounds(Candidates& candidates, const Recipe& recipe) {
  const Plan& own = std::get<Plan>(detail::plan_of(recipe));
  for (int rounds = 0; rounds <= kMostRounds; ++rounds) {
    Plan plan = own;
    plan.rounds = rounds;
    candidates.push_back(
        {wrong_rounds(recipe, rounds, own.rounds), detail::with_plan(recipe, plan)});
  }
}

/// The masks of the other recipes of attention, each with the parameters that it takes.
void add_attention_backends(Candidates& candidates, const Recipe& recipe) {
  for (const RecipeInfo& other : recipes()) {
    if (!other.traits.of_matrices || other.traits.dispatches || other.name == recipe.name()) {
      continue;
    }
    Parameters parameters = recipe.parameters();
    std::erase_if(parameters, [&](const auto& entry) {
      return !takes(other, entry.first) && entry.first != "seed" && entry.first != "offset";
    });
    parameters["shape"] = recipe.shape();
    for (const ParameterInfo& each : other.parameters) {
      if (!each.example.empty() && !parameters.contains("gpu")) {
        parameters.try_emplace(std::string(each.name), each.example);
      }
    }
    try {
      // Made first: GCC 12 destroys an aggregate's members twice if a later one throws.
      const Recipe mask(other.name, parameters);
      candidates.push_back({{Cause::other_attention,
                             fmt::format("this is the mask of {}", other.name),
                             {{"recipe", std::string(other.name)}}},
                            mask});
    } catch (const std::invalid_argument&) {
      continue;  // That backend refuses the call, or needs a GPU to be named.
    }
  }
}

}  // namespace

void add_with_flags(Candidates& candidates, const Recipe& recipe, Explanation explanation) {
  if (std::optional<Recipe> changed = under_flags(recipe, explanation.flags)) {
    candidates.push_back({std::move(explanation), *std::move(changed)});
  }
}

std::uint64_t word_of(const Recipe& recipe, std::string_view parameter) {
  const Value::Variant& value = recipe.parameters().find(parameter)->second.variant();
  const auto* large = std::get_if<std::uint64_t>(&value);
  return large != nullptr ? *large : static_cast<std::uint64_t>(std::get<std::int64_t>(value));
}

std::uint64_t offsets_per_counter(const Recipe& recipe) {
  const auto counter_at = [&](std::uint64_t offset) {
    Parameters parameters = recipe.parameters();
    parameters["offset"] = offset;
    return detail::block_plan_of(Recipe(recipe.name(), parameters)).pieces.front().layout.offset;
  };
  constexpr std::uint64_t kFar = std::uint64_t{1} << 30;
  const std::uint64_t counters = counter_at(kFar) - counter_at(0);
  return counters == 0 ? 0 : kFar / counters;
}

bool has_narrow_offsets(const Recipe& recipe) {
  return is_tritons(recipe) && word_of(recipe, "offset-bits") == 32;
}

std::vector<AddCandidates> stream_faults_of(const Recipe& recipe) {
  if (detail::has_block_plan(recipe)) {
    return {add_truncated_seeds, add_philox_faults, add_truncated_offsets, add_releases};
  }
  if (std::holds_alternative<detail::TilePlan>(detail::plan_of(recipe))) {
    return {add_truncated_seeds, add_rounds<detail::TilePlan>};
  }
  return {add_truncated_seeds, add_releases};
}

void add_other_choices(Candidates& candidates, const Recipe& recipe) {
  for (const ParameterInfo& parameter : recipe_info(recipe.name()).parameters) {
    const std::string name(parameter.name);
    for (const std::string_view choice : parameter.choices) {
      add_with_flags(candidates, recipe,
                     {Cause::other_recipe,
                      fmt::format("this is the right seed's stream of the {} {}", name, choice),
                      {{name, std::string(choice)}},
                      {{name, choice}}});
    }
  }
}

std::vector<AddCandidates> common_faults_of(const Recipe& recipe) {
  std::vector<AddCandidates> faults = stream_faults_of(recipe);
  faults.insert(faults.end(), {add_common_launches, add_common_offsets, add_other_choices});
  if (detail::has_block_plan(recipe)) {
    faults.push_back(add_orders);
  }
  if (recipe.traits().of_matrices) {
    faults.push_back(add_attention_backends);
  }
  return faults;
}

void add_truncated_seeds(Candidates& candidates, const Recipe& recipe) {
  const std::uint64_t seed = word_of(recipe, "seed");
  for (const std::int64_t kept : {std::int64_t{low_half(seed)}, sign_extended(seed)}) {
    const std::string extension = kept < 0 ? "sign" : "zero";
    add_with_flags(candidates, recipe,
                   {Cause::seed_truncated,
                    fmt::format("only the seed's low 32 bits reach the key, {}-extended to {}",
                                extension, kept),
                    {{"seed", std::to_string(kept)}, {"extension", extension}},
                    {{"seed", kept}}});
  }
}

Explanation wrong_rounds(const Recipe& recipe, int rounds, int own) {
  Explanation explanation{Cause::wrong_rounds,
                          fmt::format("Philox runs {} rounds, not {}", rounds, own),
                          {{"rounds", std::to_string(rounds)}}};
  if (is_tritons(recipe) && detail::triton_release_of(recipe).any_rounds) {
    explanation.flags["rounds"] = rounds;
  }
  return explanation;
}

void add_philox_faults(Candidates& candidates, const Recipe& recipe) {
  add_signed_multiplies(candidates, recipe);
  add_rounds<BlockPlan>(candidates, recipe);
}

void add_truncated_offsets(Candidates& candidates, const Recipe& recipe) {
  const std::uint64_t offset = word_of(recipe, "offset");
  if (!has_narrow_offsets(recipe)) {
    const std::string sentence = "the offset keeps only its low 32 bits";
    if (is_tritons(recipe) && !uses_philox4x64(detail::block_plan_of(recipe))) {
      add_with_flags(
          candidates, recipe,
          truncated(sentence, "dropped", {{"offset-bits", 32}, {"offset", low_half(offset)}}));
    }
    add_with_flags(candidates, recipe,
                   truncated(sentence, "dropped", {{"offset", low_half(offset)}}));
    add_with_flags(candidates, recipe,
                   truncated(sentence + ", sign-extended", "sign-extended",
                             {{"offset", sign_extended(offset)}}));

    constexpr std::uint64_t kLowWord = UINT32_MAX;
    add_wraps(candidates, recipe, kLowWord, "the counter");
    if (const std::uint64_t unit = offsets_per_counter(recipe); unit > 1) {
      add_wraps(candidates, recipe, kLowWord / unit, "the offset");
    }
    candidates.push_back(
        {truncated("the counter is a signed 32-bit integer", "sign-extended"),
         with_counters(recipe, [](std::uint64_t c) -> std::uint64_t { return sign_extended(c); })});
  }
  add_carries(candidates, recipe);
}

void add_releases(Candidates& candidates, const Recipe& recipe) {
  if (is_tritons(recipe)) {
    add_triton_releases(candidates, recipe);
  }
  for (const detail::Setting* setting : detail::settings_of(recipe.name())) {
    if (setting->search == detail::Search::releases) {
      add_other_releases(candidates, recipe, *setting);
    }
  }
}

Explanation wrong_offset(const Recipe& recipe, std::uint64_t offset) {
  const std::uint64_t asked = word_of(recipe, "offset");
  const bool narrow = has_narrow_offsets(recipe);
  const std::int64_t shift =
      narrow ? sign_extended(offset - asked) : static_cast<std::int64_t>(offset - asked);
  // A little below 0 reads better as a negative number than as one near 2^32 or 2^64.
  const std::int64_t near_zero = narrow ? sign_extended(offset) : static_cast<std::int64_t>(offset);
  const bool negative = near_zero < 0 && near_zero > INT32_MIN / 2 && high_half(offset) != 0;
  const std::uint64_t word = narrow ? low_half(offset) : offset;
  const Value shown = negative ? Value(near_zero) : Value(word);
  return {Cause::wrong_offset,
          fmt::format("this is the right stream from offset {} ({:+})", shown.text(), shift),
          {{"offset", shown.text()}, {"shift", std::to_string(shift)}},
          {{"offset", shown}},
          shift};
}

void add_offset(Candidates& candidates, const Recipe& recipe, std::uint64_t offset) {
  add_with_flags(candidates, recipe, wrong_offset(recipe, offset));
}

void add_common_offsets(Candidates& candidates, const Recipe& recipe) {
  const std::uint64_t offset = word_of(recipe, "offset");
  // Ignored, cut short, counted in another unit, or already advanced by this very call.
  for (const std::uint64_t other : {std::uint64_t{0}, std::uint64_t{low_half(offset)}, offset * 4,
                                    offset / 4, detail::next_offset_or(recipe, offset)}) {
    if (other != offset) {
      add_offset(candidates, recipe, other);
    }
  }
}

}  // namespace samebits::conformance
