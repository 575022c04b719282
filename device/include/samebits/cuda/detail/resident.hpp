#pragma once

// What makes, digests and counts values that stay on the GPU. Every pointer is the GPU's, and the
// work is on the default stream.

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "samebits/detail/sweep_operands.hpp"
#include "samebits/dtype.hpp"

namespace samebits::cuda {

void set_bytes(std::byte* first, std::size_t count, std::byte value);

/// `arity` arrays, one after another, of the operands of `count` indices from `first` on.
void write_operands(std::byte* words, std::size_t word_size, detail::sweep::Draw draw, int arity,
                    std::uint64_t first, std::int64_t count);

/// Adds the digest of `count` words, whose indices start at `first`, to the 64 bits at `sum`.
void add_digest(const std::byte* words, std::size_t word_size, std::uint64_t first,
                std::int64_t count, std::byte* sum);

/// Packed integers or real numbers.
struct Resident {
  const std::byte* data;
  DType dtype;
  std::int64_t count;
};

/// Bin i starts at edges[i]. NaNs are left out.
struct Tally {
  std::vector<std::uint64_t> counts;
  double least;
  double greatest;
};

Tally tally(const Resident& values, std::span<const double> edges);

/// The `count` values in the bins that are `wanted`, in any order.
std::vector<double> fetch(const Resident& values, std::span<const double> edges,
                          std::span<const std::uint8_t> wanted, std::uint64_t count);

}  // namespace samebits::cuda
