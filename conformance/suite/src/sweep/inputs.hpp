#pragma once

// A sweep's operands in arrays, and how many there are.

#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>

#include "digest.hpp"
#include "samebits/detail/sweep_operands.hpp"
#include "samebits/detail/visit_bits.hpp"
#include "samebits/dtype.hpp"
#include "samebits/primitive.hpp"
#include "samebits/view.hpp"

namespace samebits::conformance {

using detail::sweep::Draw, detail::sweep::kChunkBits, detail::sweep::sweep_tuple,
    detail::sweep::Tuple;

inline constexpr std::uint64_t kChunkSize = std::uint64_t{1} << kChunkBits;
/// How many operands a backend is sent at a time: too few for the reference to start threads.
inline constexpr std::uint64_t kRequestSize = std::uint64_t{1} << 17;

/// The number of indices in the sweep of `arity` operands of type `dtype`: 2^32 at most.
std::uint64_t sweep_size(DType dtype, std::size_t arity);

/// Fills a primitive's `operands`, packed arrays of one type and length, for the indices from
/// `first` on. Throws std::invalid_argument if there is no such sweep or the indices leave it.
void sweep_operands(std::string_view primitive, std::uint64_t first,
                    std::span<const View> operands);

/// Throws std::invalid_argument if there is no such sweep.
Draw draw_of(const Primitive& primitive);

/// After this many chunks the shapes of drawn tuples repeat.
inline constexpr std::size_t kShapes = 8;
inline constexpr std::size_t kMultiplyAddShapes = 32;

}  // namespace samebits::conformance
