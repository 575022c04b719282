#pragma once

// What FlagGems' rows share. A program draws BLOCK blocks and stores each of their four words as a
// row.

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "recipes/row.hpp"

namespace samebits {

/// Triton's limit on the elements of a block.
inline constexpr std::int64_t kMaxBlock = std::int64_t{1} << 20;

/// Where FlagGems picks BLOCK by the count, it takes 512 for up to 512 elements and else 1024. So
/// few elements lie in the first row of either tile, and the default is right at every count.
inline constexpr Parameter kBlock{
    "block", "the kernel's BLOCK, a power of two", Kind::integer, "1024", 1, kMaxBlock};
/// Where an autotuner picks it, or the release.
inline constexpr Parameter kOpenBlock{kBlock.name, kBlock.help, Kind::integer, "",
                                      1,           kMaxBlock,   "512"};

inline constexpr Parameter kFlagGemsVersion{"flaggems", "FlagGems' release, from 5.0.2 to 5.3.4",
                                            Kind::text};

inline constexpr std::array kFlagGemsFloats{DType::float32, DType::float16, DType::bfloat16,
                                            DType::float64};

/// Whether the release is `first` or later. Unset if none is named.
std::optional<bool> is_flaggems_from(const Arguments& arguments, std::string_view first);

/// Refuses a release before `first`, which leaves the operator to PyTorch.
void require_operator(const Arguments& arguments, std::string_view first);

/// The `block` that was given, or else `otherwise`. If that is 0, no more than `least` elements
/// are drawn without one.
std::uint64_t block_of(const Arguments& arguments, std::uint64_t otherwise = 0,
                       std::uint64_t least = 0);

detail::Layout tiles_of(const Arguments& arguments, std::uint64_t block);

/// The generator moves by `counters`, rounded up to a multiple of 4.
std::uint64_t offset_after(std::uint64_t offset, std::uint64_t counters);

/// It reserves a counter for each four values. A partly filled last tile uses more, so the next
/// call repeats values, as upstream's does.
Planned flaggems_plan(const Arguments& arguments, const detail::Transform& transform,
                      const detail::Layout& layout, Distribution distribution);

constexpr RecipeTraits flaggems_traits(Launch launch, bool audited = true,
                                       bool dtype_is_of_input = false,
                                       std::int64_t (*max_count)(DType) = at_most<>) {
  return {.system = System::flaggems,
          .launch = launch,
          .includes_upper_bound = false,
          .dtype_is_of_input = dtype_is_of_input,
          .audited = audited,
          .max_count = max_count,
          .of_matrices = false,
          .order = Order::of_output,
          .dispatches = false};
}

}  // namespace samebits
