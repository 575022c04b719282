#pragma once

// The special function unit's tables, with each row packed into two words.

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <utility>

#include "scalar/sfu_tables.hpp"

namespace samebits::vector {

/// A sum has up to 41 bits, so without these it fits a lane.
inline constexpr int kFineBits = 10;
inline constexpr std::int32_t kFineMask = (1 << kFineBits) - 1;
/// An argument's leading bits are a row's number, and these are the polynomial's variable.
inline constexpr int kVariableBits = 17;

/// A table less the straight line `slope`·argument, which leaves each c1 within 16 bits.
template <std::size_t kRows>
struct PackedTable {
  consteval PackedTable(const std::array<scalar::SfuRow, kRows>& table, std::int32_t line)
      : slope(line), c0_fine(static_cast<std::int32_t>(table[0].c0 & kFineMask)) {
    for (std::size_t i = 0; i < kRows; ++i) {
      const std::int64_t c0 = table[i].c0 - slope * static_cast<std::int64_t>(i << kVariableBits);
      const std::int32_t c1 = table[i].c1 - slope;
      if ((c0 & kFineMask) != c0_fine || !std::in_range<std::int16_t>(c1) ||
          !std::in_range<std::int16_t>(table[i].c2)) {
        throw std::logic_error("a row does not fit the packing");
      }
      c0_coarse[i] = static_cast<std::int32_t>(c0 >> kFineBits);
      c1_and_c2[i] = table[i].c2 << 16 | (c1 & 0xFFFF);
      rows[i] =
          static_cast<std::uint64_t>(c1_and_c2[i]) << 32 | static_cast<std::uint32_t>(c0_coarse[i]);
    }
  }

  alignas(64) std::array<std::int32_t, kRows> c0_coarse{};
  alignas(64) std::array<std::int32_t, kRows> c1_and_c2{};
  /// Both of those, for one load.
  alignas(64) std::array<std::uint64_t, kRows> rows{};
  /// A power of two, or its negative.
  std::int32_t slope;
  /// All rows share these bits: they are part of the unit's rounding constant.
  std::int32_t c0_fine;
};

inline constexpr PackedTable kRcpRows(scalar::kRcpTable, -(1 << 15));
inline constexpr PackedTable kSqrtRows(scalar::kSqrtTable, 1 << 16);
inline constexpr PackedTable kRsqrtRows(scalar::kRsqrtTable, -(1 << 15));
inline constexpr PackedTable kLg2Rows(scalar::kLg2Table, 1 << 16);
inline constexpr PackedTable kEx2Rows(scalar::kEx2Table, 1 << 16);
inline constexpr PackedTable kSinRows(scalar::kSinTable, 1 << 15);

}  // namespace samebits::vector
