#pragma once

// The transforms, as parameters only. The scalar form, the vector form and the CUDA kernels each
// have an overload for every one, so a form that lacks one does not compile.

#include <cstdint>
#include <variant>

#include "samebits/detail/maps.hpp"
#include "samebits/detail/torch_transform.hpp"

namespace samebits::detail {

template <typename Word>
struct Bits : Maps<Word, Word> {};

/// How a Triton release turns a word into a float.
enum class UniformRule : std::uint8_t {
  /// The low 23 bits as a fraction.
  mantissa,
  /// The folded word times 2^-31, which can round to 1.
  folded_to_one,
  /// The folded word times a scale that keeps it below 1. The only rule for 64-bit words.
  folded,
};

template <typename Word>
struct TritonUniform : Maps<Word, float> {
  UniformRule rule = UniformRule::folded;
};

template <typename Word>
struct TritonNormal : Maps<Word, float> {
  UniformRule rule = UniformRule::folded;
  /// As in Triton 1.x: the special function unit's logarithm, sine and cosine, and the IEEE root.
  bool approximate = false;
};

struct FlagGemsCauchy : Maps<std::uint32_t, float> {
  float median = 0;
  float sigma = 1;
};

/// Triton's uniform, scaled. Nothing keeps it from rounding up to `low + range`.
struct FlagGemsUniform : Maps<std::uint32_t, float> {
  float low = 0;
  float range = 1;
};

/// What dropout keeps: 1 where Triton's uniform is above `p`, else 0.
struct FlagGemsMask : Maps<std::uint32_t, std::uint32_t> {
  float p = 0;
};

// clang-format off
using Transform = std::variant<
    Bits<std::uint32_t>, Bits<std::uint64_t>,
    TritonUniform<std::uint32_t>, TritonUniform<std::uint64_t>,
    TritonNormal<std::uint32_t>, TritonNormal<std::uint64_t>,
    FlagGemsCauchy, FlagGemsUniform, FlagGemsMask,
    CurandUniform,
    CurandNormal<float>, CurandNormal<double>,
    TorchLogNormal<float>, TorchLogNormal<double>,
    TorchUniform<float>, TorchUniform<double>,
    TorchCauchy<float>, TorchCauchy<double>,
    TorchExponential<float>, TorchExponential<double>,
    TorchBernoulli<float>, TorchBernoulli<double>,
    TorchMask,
    TorchRandint<std::uint32_t>, TorchRandint<std::uint64_t>>;
// clang-format on

}  // namespace samebits::detail
