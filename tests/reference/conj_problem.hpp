// Conjugations on arbitrary layouts, with their answers worked out byte by byte.

#pragma once

#include <array>
#include <cstring>
#include <vector>

#include "reference/random_arrays.hpp"
#include "samebits/conj.hpp"

namespace samebits {

struct ConjProblem {
  /// One, or the two parts.
  std::vector<Operand> inputs;
  Operand output;
  Conjugate conjugate = Conjugate::yes;

  /// All of the output's bytes, with the gaps left as they are. For little-endian machines.
  std::vector<std::byte> expected() const {
    const bool complex = output.dtype == DType::complex64 || output.dtype == DType::complex128;
    const std::byte flip{complex && conjugate == Conjugate::yes ? std::byte{0x80} : std::byte{0}};
    std::vector<std::byte> bytes = output.bytes;
    for (std::int64_t index = element_count(output.shape); index-- > 0;) {
      std::int64_t position = output.position_of(index);
      for (const Operand& input : inputs) {
        std::memcpy(&bytes[position], &input.bytes[input.position_of(index)], input.size());
        position += input.size();
      }
      bytes[position - 1] ^= flip;
    }
    return bytes;
  }
};

/// Draws dtypes, ranks 0 to 5, dimension orders, gaps, directions, broadcasts and alignments.
class ConjProblems {
 public:
  explicit ConjProblems(std::uint64_t seed) : random_(seed) {}

  ConjProblem next() {
    constexpr std::array kReal{DType::uint8, DType::bfloat16, DType::float32, DType::float64};
    const bool complex = !random_.one_in(4);
    const bool wide = random_.one_in(2);
    const DType complex_dtype = wide ? DType::complex128 : DType::complex64;
    const DType dtype = complex ? complex_dtype : random_.pick(kReal);
    const DType part = complex ? kReal.at(wide ? 3 : 2) : dtype;

    const Dims extents = shape();
    ConjProblem problem{{}, operand(dtype, part, extents, false)};
    problem.conjugate = random_.one_in(4) ? Conjugate::no : Conjugate::yes;
    if (complex && random_.one_in(3)) {
      problem.inputs = {operand(part, part, extents, true), operand(part, part, extents, true)};
    } else {
      problem.inputs = {operand(dtype, part, extents, true)};
    }
    return problem;
  }

 private:
  // Up to two dimensions are long enough for tiles.
  Dims shape() {
    Dims extents(random_.below(6));
    for (std::size_t dim = 0; dim < extents.size(); ++dim) {
      extents[dim] = dim < 2 && !random_.one_in(4) ? 15 + random_.below(26) : 1 + random_.below(3);
    }
    random_.shuffle(extents);
    return extents;
  }

  Operand operand(DType dtype, DType part, const Dims& extents, bool is_input) {
    // The dimensions that an input broadcasts take no room.
    Dims held = extents;
    for (std::int64_t& extent : held) {
      extent = is_input && random_.one_in(8) ? 1 : extent;
    }
    Dims strides = draw_strides(random_, held);
    for (std::size_t dim = 0; dim < held.size(); ++dim) {
      strides[dim] = held[dim] == extents[dim] ? strides[dim] : 0;
    }
    const std::int64_t parts_off = random_.one_in(3) ? random_.below(4) : 0;
    return {dtype, extents, strides, parts_off * static_cast<std::int64_t>(size_of(part)),
            is_input ? 0 : 16};
  }

  Random random_;
};

}  // namespace samebits
