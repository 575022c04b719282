// The JSON of a case's pictures, which is kept short: a report may have thousands.

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>

#include "json/archive.hpp"
#include "samebits/reports/detail/untrusted.hpp"

namespace samebits::reports {
namespace {

constexpr std::size_t kSlots = 256;

/// Without the ".0" of a whole number.
Archive::Json number(double value) {
  const bool is_whole = std::abs(value) < 0x1p53 && value == std::trunc(value);
  return is_whole ? Archive::Json(static_cast<std::int64_t>(value)) : Archive::Json(value);
}

/// Four or more equal items in a row become [item, how many].
Archive::Json packed(const std::vector<Archive::Json>& items) {
  Archive::Json runs = Archive::Json::array();
  for (auto run = items.begin(); run != items.end();) {
    const auto end = std::find_if(run, items.end(), [&](const auto& item) { return item != *run; });
    if (end - run < 4) {
      runs.push_back(*run++);
    } else {
      runs.push_back(Archive::Json::array({*run, end - run}));
      run = end;
    }
  }
  return runs;
}

template <typename Item>
std::vector<Item> unpacked(const JsonField& runs, std::size_t most) {
  std::vector<Item> items;
  for (const JsonField& run : runs.items()) {
    const bool is_run = run.json().is_array();
    const std::uint64_t count = is_run ? run.pair().second.count() : 1;
    if (count > most - items.size()) {
      runs.refuse(fmt::format("must have at most {} items", most));
    }
    Item item{};
    (is_run ? run.pair().first : run).read(item);
    items.insert(items.end(), count, item);
  }
  return items;
}

/// The name at a value's place among `names`. Another name reads as the place after the last.
template <typename T>
struct OneOf {
  T& value;
  std::vector<std::string_view> names;

  Archive::Json encoded() const { return names.at(static_cast<std::size_t>(value)); }
  void decode(const JsonField& json) const {
    value = static_cast<T>(std::ranges::find(names, json.text()) - names.begin());
  }
};

struct MapLevels {
  std::vector<std::vector<std::uint64_t>>& levels;

  Archive::Json encoded() const {
    Archive::Json json;
    for (const std::vector<std::uint64_t>& counts : levels) {
      json.push_back(packed({counts.begin(), counts.end()}));
    }
    return json;
  }
  void decode(const JsonField& json) const {
    if (json.json().size() > kMaxMapLevels) {
      json.refuse(fmt::format("must have at most {} items", kMaxMapLevels));
    }
    for (const JsonField& runs : json.items()) {
      levels.push_back(unpacked<std::uint64_t>(runs, ElementMap::kCells));
    }
  }
};

/// Null in each slot that has no error.
struct ErrorSlots {
  std::map<std::uint8_t, double>& largest;

  Archive::Json encoded() const {
    std::vector<Archive::Json> slots(kSlots);
    for (const auto& [slot, ulps] : largest) {
      slots[slot] = number(ulps);
    }
    return packed(slots);
  }
  void decode(const JsonField& json) const {
    const std::vector<double> slots = unpacked<double>(json, kSlots);
    for (std::size_t slot = 0; slot < slots.size(); ++slot) {
      if (!std::isnan(slots[slot])) {
        largest[static_cast<std::uint8_t>(slot)] = slots[slot];
      }
    }
  }
};

/// A finite number, a text, or a list of those, or of points that are pairs of those.
template <typename T>
struct Plotted {
  T& value;

  Archive::Json encoded() const {
    if constexpr (std::is_same_v<T, double>) {
      return number(value);
    } else if constexpr (std::is_same_v<T, std::string>) {
      return value;
    } else if constexpr (std::is_aggregate_v<T>) {
      auto& [x, y] = value;
      return Archive::Json::array({number(x), Plotted<decltype(y)>{y}.encoded()});
    } else {
      Archive::Json items = Archive::Json::array();
      for (auto& item : value) {
        items.push_back(Plotted<typename T::value_type>{item}.encoded());
      }
      return items;
    }
  }
  void decode(const JsonField& json) const {
    if constexpr (std::is_same_v<T, double>) {
      value = json.finite();
    } else if constexpr (std::is_same_v<T, std::string>) {
      value = json.text();
    } else if constexpr (std::is_aggregate_v<T>) {
      auto& [x, y] = value;
      x = json.pair().first.finite();
      Plotted<decltype(y)>{y}.decode(json.pair().second);
    } else {
      for (const JsonField& item : json.items()) {
        Plotted<typename T::value_type>{value.emplace_back()}.decode(item);
      }
    }
  }
};

}  // namespace

// NOLINTBEGIN(misc-use-anonymous-namespace): Archive finds them by their arguments' namespace.

static void fields(const Archive& json, ElementMap& x) {
  json.required("marks", OneOf<bool>{x.of_repeats, {"mismatches", "repeats"}});
  json.required("begin", Digits{x.begin});
  json.required("end", Digits{x.end});
  json.required("first", Digits{x.first});
  json.optional("row_length", x.row_length);
  json.required("levels", MapLevels{x.levels});
}

static void fields(const Archive& json, SampleShape& x) {
  json.required("law", x.law);
  json.required("count", x.count);
  json.required("band", Plotted<double>{x.band});
  json.required("gaps", Plotted<std::vector<double>>{x.gaps});
  if (json.has("quantiles", !x.quantiles.empty())) {
    json.required("quantiles", Plotted<std::vector<Quantile>>{x.quantiles});
    json.defaulted("lowest", x.lowest);
    json.defaulted("highest", x.highest);
  }
  if (json.has("landmarks", !x.landmarks.empty())) {
    json.required("landmarks", Plotted<std::vector<Landmark>>{x.landmarks});
  }
}

static void fields(const Archive& json, ErrorProfile& x) {
  json.required("axis", OneOf<ErrorProfile::Axis>{x.axis, {"operand", "word", "value"}});
  if (json.has("bound", x.bound)) {
    json.required("bound", Plotted<double>{*x.bound});
  }
  json.required("largest", ErrorSlots{x.largest});
}

// NOLINTEND(misc-use-anonymous-namespace)

void fields(const Archive& json, Pictures& x) {
  json.optional("map", x.map);
  json.optional("shape", x.shape);
  json.optional("errors", x.errors);
  try {
    require_drawable(x);
  } catch (const std::invalid_argument& error) {
    json.require(false, fmt::format("cannot be drawn: {}", error.what()));
  }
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
