#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "reference/recordings.hpp"

namespace samebits {

struct RecordedSlice {
  Json entry;
  std::string recipe;
  Parameters parameters;
  std::int64_t first;
  std::int64_t last;
};

/// The recordings of all recipes that hold from `least` to `most` elements.
inline std::vector<RecordedSlice> stream_recordings(std::int64_t least, std::int64_t most) {
  std::vector<RecordedSlice> slices;
  for (const std::string& stem : files_of_streams()) {
    for (const Json& entry : recorded_cases("conformance/vectors/" + stem + ".json")) {
      const Json& params = entry.at("params");
      const std::string slice = params.value("slice", params.at("count").dump().insert(0, "0:"));
      const std::int64_t first = std::stoll(slice);
      const std::int64_t last = std::stoll(slice.substr(slice.find(':') + 1));
      if (least <= last - first && last - first <= most) {
        slices.push_back({entry, entry.at("recipe"), recorded_parameters(entry), first, last});
      }
    }
  }
  return slices;
}

inline Recipe recipe_of(const RecordedSlice& slice) {
  return detail::with_repeated_inputs({slice.recipe, slice.parameters},
                                      recorded_inputs(slice.entry));
}

inline void expect_as_recorded(const RecordedSlice& slice, Execution execution = {}) {
  expect_as_recorded(recipe_of(slice), slice.entry, execution);
}

}  // namespace samebits
