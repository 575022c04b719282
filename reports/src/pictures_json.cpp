#include "pictures_json.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <nlohmann/json.hpp>
#include <stdexcept>

namespace samebits::reports {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::size_t kSlots = 256;
/// Enough for all 64-bit indices.
constexpr std::size_t kMostLevels = 15;
constexpr std::array<std::string_view, 3> kAxes{"operand", "word", "value"};

void require(bool holds, std::string_view field) {
  if (!holds) {
    throw std::invalid_argument(std::string("a picture has a bad ").append(field));
  }
}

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

std::vector<Json> unpacked(const Json& runs, std::size_t most, std::string_view field) {
  require(runs.is_array(), field);
  std::vector<Json> items;
  for (const Json& run : runs) {
    const std::size_t count = run.is_array() ? run.at(1).get<std::size_t>() : 1;
    const Json& item = run.is_array() ? run.at(0) : run;
    require(count <= most - items.size() && (item.is_null() || item.get<double>() >= 0), field);
    items.insert(items.end(), count, item);
  }
  return items;
}

std::uint64_t index_at(const Json& json, const char* field) {
  const auto& text = json.at(field).get_ref<const std::string&>();
  std::uint64_t index = 0;
  const char* const end = text.data() + text.size();
  const std::from_chars_result read = std::from_chars(text.data(), end, index);
  require(read.ec == std::errc{} && read.ptr == end, field);
  return index;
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

ElementMap map_from(const Json& json) {
  ElementMap map{.begin = index_at(json, "begin"),
                 .end = index_at(json, "end"),
                 .first = index_at(json, "first"),
                 .row_length = json.value("row_length", std::uint64_t{0}),
                 .of_repeats = json.at("marks") == "repeats"};
  require(map.begin <= map.first && map.first < map.end, "first");
  for (const Json& runs : json.at("levels")) {
    const std::vector<Json> counts = unpacked(runs, ElementMap::kCells, "level");
    require(map.levels.size() < kMostLevels && !counts.empty() &&
                std::ranges::all_of(counts, &Json::is_number_unsigned),
            "level");
    const std::size_t shift = ElementMap::kZoomBits * map.levels.size();
    require(counts.size() - 1 <= ((map.end - 1) >> shift) - (map.first >> shift), "level");
    std::ranges::transform(counts, std::back_inserter(map.levels.emplace_back()),
                           [](const Json& count) { return count.get<std::uint64_t>(); });
  }
  require(!map.levels.empty(), "level");
  return map;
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

SampleShape shape_from(const Json& json) {
  SampleShape shape{json.at("law"), json.at("count"), json.at("band"), json.at("gaps")};
  require(shape.count > 0 && shape.band > 0, "count or band");
  for (const Json& point : json.value("quantiles", Json::array())) {
    shape.quantiles.push_back({point.at(0), point.at(1)});
  }
  for (const Json& point : json.value("landmarks", Json::array())) {
    shape.landmarks.push_back({point.at(0), point.at(1)});
  }
  shape.lowest = json.value("lowest", "");
  shape.highest = json.value("highest", "");
  return shape;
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

ErrorProfile profile_from(const Json& json) {
  const auto* const axis = std::ranges::find(kAxes, json.at("axis").get<std::string>());
  require(axis != kAxes.end(), "axis");
  ErrorProfile profile{static_cast<ErrorProfile::Axis>(axis - kAxes.begin())};
  if (json.contains("bound")) {
    profile.bound = json.at("bound").get<double>();
  }
  const std::vector<Json> slots = unpacked(json.at("largest"), kSlots, "list of errors");
  for (std::size_t slot = 0; slot < slots.size(); ++slot) {
    if (!slots[slot].is_null()) {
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

Pictures pictures_from(const Json& json) {
  Pictures pictures;
  if (json.contains("map")) {
    pictures.map = map_from(json.at("map"));
  }
  if (json.contains("shape")) {
    pictures.shape = shape_from(json.at("shape"));
  }
  if (json.contains("errors")) {
    pictures.errors = profile_from(json.at("errors"));
  }
  return pictures;
}

}  // namespace samebits::reports
