#include "pictures_json.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "json_field.hpp"
#include "samebits/reports/detail/untrusted.hpp"

namespace samebits::reports {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::size_t kSlots = 256;
constexpr std::array<std::string_view, 3> kAxes{"operand", "word", "value"};

/// Without the ".0" of a whole number.
Json number(double value) {
  const bool is_whole = std::abs(value) < 0x1p53 && value == std::trunc(value);
  return is_whole ? Json(static_cast<std::int64_t>(value)) : Json(value);
}

/// Four or more equal items in a row become [item, how many].
Json packed(const std::vector<Json>& items) {
  Json runs = Json::array();
  for (auto run = items.begin(); run != items.end();) {
    const auto end = std::find_if(run, items.end(), [&](const Json& item) { return item != *run; });
    if (end - run < 4) {
      runs.push_back(*run++);
    } else {
      runs.push_back(Json::array({*run, end - run}));
      run = end;
    }
  }
  return runs;
}

/// What `read` makes of each item.
template <typename Read>
auto unpacked(const JsonField& runs, std::size_t most, Read read) {
  std::vector<std::invoke_result_t<Read, JsonField>> items;
  for (const JsonField& run : runs.list([](JsonField each) { return each; })) {
    const bool is_run = run.json().is_array();
    const std::uint64_t count = is_run ? run.pair().second.count() : 1;
    if (count > most - items.size()) {
      runs.refuse(fmt::format("must have at most {} items", most));
    }
    items.insert(items.end(), count, std::invoke(read, is_run ? run.pair().first : run));
  }
  return items;
}

Json json_of(const ElementMap& map) {
  Json json{{"marks", map.of_repeats ? "repeats" : "mismatches"},
            {"begin", std::to_string(map.begin)},
            {"end", std::to_string(map.end)},
            {"first", std::to_string(map.first)}};
  if (map.row_length > 0) {
    json["row_length"] = map.row_length;
  }
  for (const std::vector<std::uint64_t>& counts : map.levels) {
    json["levels"].push_back(packed({counts.begin(), counts.end()}));
  }
  return json;
}

ElementMap map_from(const JsonField& json) {
  const JsonField levels = json.at("levels");
  if (levels.json().size() > kMaxMapLevels) {
    levels.refuse(fmt::format("must have at most {} items", kMaxMapLevels));
  }
  return {
      .begin = json.at("begin").digits(10),
      .end = json.at("end").digits(10),
      .first = json.at("first").digits(10),
      .levels = levels.list([](const JsonField& runs) {
        return unpacked(runs, ElementMap::kCells, &JsonField::count<std::uint64_t>);
      }),
      .row_length = json.optional_at("row_length", &JsonField::count<std::uint64_t>).value_or(0),
      .of_repeats = json.at("marks").text() == "repeats"};
}

Json json_of(const SampleShape& shape) {
  Json json{{"law", shape.law}, {"count", shape.count}, {"band", shape.band}};
  std::ranges::transform(shape.gaps, std::back_inserter(json["gaps"] = Json::array()), number);
  for (const auto& [in_law, in_sample] : shape.quantiles) {
    json["quantiles"].push_back(Json::array({number(in_law), number(in_sample)}));
  }
  for (const auto& [in_law, value] : shape.landmarks) {
    json["landmarks"].push_back(Json::array({number(in_law), value}));
  }
  if (!shape.quantiles.empty()) {
    json.update({{"lowest", shape.lowest}, {"highest", shape.highest}});
  }
  return json;
}

SampleShape shape_from(const JsonField& json) {
  const auto quantile_from = [](const JsonField& point) {
    return Quantile{point.pair().first.finite(), point.pair().second.finite()};
  };
  const auto landmark_from = [](const JsonField& point) {
    return Landmark{point.pair().first.finite(), point.pair().second.text()};
  };
  return {json.at("law").text(),
          json.at("count").count(),
          json.at("band").finite(),
          json.at("gaps").list(&JsonField::finite),
          json.list_at("quantiles", quantile_from),
          json.list_at("landmarks", landmark_from),
          json.text_at("lowest"),
          json.text_at("highest")};
}

Json json_of(const ErrorProfile& profile) {
  Json json{{"axis", kAxes.at(static_cast<std::size_t>(profile.axis))}};
  if (profile.bound) {
    json["bound"] = number(*profile.bound);
  }
  std::vector<Json> slots(kSlots);
  for (const auto& [slot, ulps] : profile.largest) {
    slots[slot] = number(ulps);
  }
  json["largest"] = packed(slots);
  return json;
}

ErrorProfile profile_from(const JsonField& json) {
  const auto* const axis = std::ranges::find(kAxes, json.at("axis").text());
  ErrorProfile profile{.axis = static_cast<ErrorProfile::Axis>(axis - kAxes.begin()),
                       .bound = json.optional_at("bound", &JsonField::finite)};
  const std::vector<double> slots =
      unpacked(json.at("largest"), kSlots, [](const JsonField& ulps) { return ulps.number(); });
  for (std::size_t slot = 0; slot < slots.size(); ++slot) {
    if (!std::isnan(slots[slot])) {
      profile.largest[static_cast<std::uint8_t>(slot)] = slots[slot];
    }
  }
  return profile;
}

}  // namespace

Json pictures_json(const Pictures& pictures) {
  Json json = Json::object();
  if (pictures.map) {
    json["map"] = json_of(*pictures.map);
  }
  if (pictures.shape) {
    json["shape"] = json_of(*pictures.shape);
  }
  if (pictures.errors) {
    json["errors"] = json_of(*pictures.errors);
  }
  return json;
}

Pictures pictures_from(const JsonField& json) {
  Pictures pictures{json.optional_at("map", map_from), json.optional_at("shape", shape_from),
                    json.optional_at("errors", profile_from)};
  try {
    require_drawable(pictures);
  } catch (const std::invalid_argument& error) {
    json.refuse(fmt::format("cannot be drawn: {}", error.what()));
  }
  return pictures;
}

void require_room_for_pictures(const JsonField& cases) {
  const nlohmann::json::json_pointer levels_path("/pictures/map/levels");
  const nlohmann::json::json_pointer profile_path("/pictures/errors");
  std::size_t levels = 0;
  std::size_t profiles = 0;
  for (const nlohmann::json& each : cases.json()) {
    levels += each.contains(levels_path) ? each.at(levels_path).size() : 0;
    profiles += each.contains(profile_path) ? 1 : 0;
  }
  if (levels > kMaxReportMapLevels) {
    cases.refuse(fmt::format("have maps of more than {} levels in all", kMaxReportMapLevels));
  }
  if (profiles > kMaxReportProfiles) {
    cases.refuse(fmt::format("have more than {} profiles of errors", kMaxReportProfiles));
  }
}

}  // namespace samebits::reports
