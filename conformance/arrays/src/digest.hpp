#pragma once

// What tells whether two runs gave the same bits.

#include <cstdint>

#include "samebits/detail/digest.hpp"
#include "samebits/view.hpp"

namespace samebits::conformance {

using detail::digest_term, detail::kGoldenGamma, detail::mix;

/// The digest of packed elements from index `first` on. Digests add modulo 2^64, so neither the
/// size of the pieces nor their order makes a difference, and one wrong element always changes the
/// sum.
std::uint64_t digest_of(const ConstView& packed, std::uint64_t first = 0);

}  // namespace samebits::conformance
