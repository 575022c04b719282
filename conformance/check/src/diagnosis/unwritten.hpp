#pragma once

#include <optional>

#include "diagnosis/explanation.hpp"
#include "diagnosis/fit.hpp"
#include "diagnosis/rarity.hpp"

namespace samebits::conformance {

/// `unwritten`, if every wrong value is one constant that the memory can have held before.
std::optional<Explanation> find_unwritten(const Prediction& prediction, const Data& data,
                                          std::int64_t first_wrong, const Rarity& rarity,
                                          const Numbering& index_of = {});

/// Whether someone would fill memory with the value: a pattern of bytes, a NaN or a short decimal.
bool looks_chosen(const ArrayChunk& constant);

/// Whether no element from `first` on is right. False for more than 2^20 of them.
bool is_wrong_to_the_end(const Prediction& prediction, const Data& data, std::int64_t first);

/// `unwritten`, if a last partial tile holds unrelated values, as memory that was not cleared does.
/// Other faults can look the same, so this is for when no other explanation fits.
std::optional<Explanation> find_leftovers(const Prediction& prediction, const Data& data,
                                          std::int64_t first_wrong, const Numbering& index_of = {});

}  // namespace samebits::conformance
