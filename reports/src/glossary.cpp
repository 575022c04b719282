#include <algorithm>
#include <array>
#include <utility>

#include "account.hpp"

namespace samebits::reports {
namespace {

constexpr Gloss kError{"Some cases could not be run",
                       "The backend crashed, hung or raised an error, so nothing was judged.",
                       "Repeat one case by itself, and read its message."};

/// Those of Layer come first, in its order.
constexpr std::array kLayers = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"umulhi", "Wide integer multiply"},
    {"philox", "Counters to random words"},
    {"uniform", "Words to floats in [0, 1)"},
    {"sfu", "The GPU's fast approximations"},
    {"math", "log, sin, sqrt and others"},
    {"transform", "Uniforms to other distributions"},
    {"recipe", "Whole tensors, bit for bit"},
    {"distribution", "Statistics of large samples"},
    {"conj", "Complex conjugation"},
    {"audit", "Soundness, whatever the stream"},
    {"waivers", "Accepted failures"},
});

}  // namespace

Gloss gloss_of(const Outcome& outcome) {
  if (outcome.status == Status::error) {
    return kError;
  }
  const auto row = std::ranges::find(causes(), outcome.cause, &CauseInfo::name);
  return (row == causes().end() ? info_of(Cause::unknown) : *row).gloss;
}

std::string_view name_of(Layer layer) { return kLayers.at(static_cast<std::size_t>(layer)).first; }

std::string_view meaning_of_layer(std::string_view layer) {
  const auto* const row = std::ranges::find(kLayers, layer, &decltype(kLayers)::value_type::first);
  return row == kLayers.end() ? "" : row->second;
}

}  // namespace samebits::reports
