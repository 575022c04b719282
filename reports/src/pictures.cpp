#include "samebits/reports/pictures.hpp"

#include <algorithm>

namespace samebits::reports {
namespace {

std::uint64_t first_cell(const ElementMap& map, std::size_t level) {
  return map.first >> (ElementMap::kZoomBits * level);
}

/// Whether the last level of `low` has room for that of `high`.
bool reaches(const ElementMap& low, const ElementMap& high) {
  const std::size_t level = low.levels.size() - 1;
  return first_cell(high, level) - first_cell(low, level) <=
         ElementMap::kCells - high.levels.back().size();
}

void merge_into(ElementMap& low, ElementMap high) {
  if (high.first < low.first) {
    std::swap(low, high);
  }
  while (low.levels.size() != high.levels.size() || !reaches(low, high)) {
    (low.levels.size() < high.levels.size() ? low : high).zoom_out();
  }
  for (std::size_t level = 0; level < low.levels.size(); ++level) {
    std::vector<std::uint64_t>& counts = low.levels[level];
    std::uint64_t cell = first_cell(high, level) - first_cell(low, level);
    for (const std::uint64_t count : high.levels[level]) {
      if (cell >= ElementMap::kCells) {
        break;
      }
      if (count > 0) {
        counts.resize(std::max<std::size_t>(counts.size(), cell + 1));
        counts[cell] += count;
      }
      ++cell;
    }
  }
  low.begin = std::min(low.begin, high.begin);
  low.end = std::max(low.end, high.end);
}

void merge_into(ErrorProfile& profile, const ErrorProfile& other) {
  for (const auto& [slot, ulps] : other.largest) {
    profile.largest[slot] = std::max(profile.largest[slot], ulps);
  }
}

template <typename Picture>
void merge_optional(std::optional<Picture>& picture, const std::optional<Picture>& other) {
  if (picture && other) {
    merge_into(*picture, *other);
  } else if (other) {
    picture = other;
  }
}

}  // namespace

void ElementMap::zoom_out() {
  const std::uint64_t start = first_cell(*this, levels.size() - 1);
  std::vector<std::uint64_t> coarser;
  for (std::size_t n = 0; n < levels.back().size(); ++n) {
    const std::size_t cell = ((start + n) >> kZoomBits) - (start >> kZoomBits);
    coarser.resize(cell + 1);
    coarser[cell] += levels.back()[n];
  }
  levels.push_back(std::move(coarser));
}

void Pictures::merge(const Pictures& other) {
  merge_optional(map, other.map);
  merge_optional(errors, other.errors);
  // A sample is never drawn in parts.
  if (!shape) {
    shape = other.shape;
  }
}

}  // namespace samebits::reports
