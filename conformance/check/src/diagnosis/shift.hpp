#pragma once

// Finding one array's values further along in another, or in itself.

#include <optional>

#include "diagnosis/rarity.hpp"

namespace samebits::conformance {

/// The least shift, up to 2^`reach_bits`, by which `ahead` is `behind` without its first elements,
/// if that is no chance.
std::optional<std::int64_t> lead_of(const Data& ahead, const Data& behind, const Rarity& rarity,
                                    int reach_bits);

/// The least period of data that repeats itself from its start to its end.
std::optional<std::int64_t> period_of(const Data& data, const Rarity& rarity);

}  // namespace samebits::conformance
