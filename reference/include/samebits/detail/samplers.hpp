#pragma once

// The functions of the plans that do not map one block to its values: their parameters and traits,
// and no arithmetic.

#include <array>
#include <cstddef>
#include <cstdint>
#include <variant>

#include "samebits/detail/transform.hpp"

namespace samebits::detail {

// The samplers of lane plans, which read as many words as they need.

/// Marsaglia and Tsang's gamma of scale 1, whose concentration is the input.
template <typename Real>
struct TorchGamma : Maps<std::uint32_t, Real, float> {
  static constexpr TransformTraits kTraits{
      Variate::curand_pair,
      Tolerance::none,
      {"math.log.float32", "sfu.sin.float32", "sfu.cos.float32", "cuda.pow.float32"}};
  static constexpr std::size_t kInputs = 1;
  /// The kernel holds the concentration in it, and gives no less than its least normal number.
  DType dtype = dtype_of<Real>;
};

/// cuRAND's Poisson count, whose rate is the input.
template <typename Real>
struct TorchPoisson : Maps<std::uint32_t, Real, float> {
  static constexpr TransformTraits kTraits{
      Variate::curand_uniform,
      Tolerance::none,
      {"cuda.exp.float32", "sfu.lg2.float32", "sfu.rsqrt.float32", "sfu.rcp.float32"}};
  static constexpr std::size_t kInputs = 1;
  /// The kernel holds the rate in it.
  DType dtype = dtype_of<Real>;
};

/// The successes in a number of trials. The inputs are that number and each one's probability.
template <typename Real>
struct TorchBinomial : Maps<std::uint32_t, Real> {
  static constexpr TransformTraits kTraits{
      Variate::word, Tolerance::none, {"math.log.float32", "cuda.log1p.float32"}};
  static constexpr std::size_t kInputs = 2;
  /// The kernel holds the inputs in it, and whatever it computes from them alone.
  DType dtype = dtype_of<Real>;
  /// Stirling's remainder comes from a table up to 9, or with this below 10. Only a number of
  /// trials that is no integer can tell.
  bool tabulates_below_10 = true;
};

// clang-format off
using LaneSampler = std::variant<
    TorchGamma<float>, TorchGamma<double>,
    TorchPoisson<float>, TorchPoisson<double>,
    TorchBinomial<float>, TorchBinomial<double>>;
// clang-format on

/// curand_poisson of the device API up to a rate of 4,000, which reads as many words as it needs.
struct CurandPoisson : Maps<std::uint32_t, std::uint32_t, float> {
  static constexpr TransformTraits kTraits = TorchPoisson<float>::kTraits;
  double rate = 1;
};

// clang-format off
/// What the threads of a state plan draw.
using StateFunction = std::variant<
    Bits<std::uint32_t>,
    CurandUniform, TorchUniform<double>, CurandShortDouble,
    CurandNormal<float>, CurandNormal<double>,
    CurandLogNormal, TorchLogNormal<double>,
    CurandAliasPoisson, CurandNormalPoisson<float>, CurandNormalPoisson<double>, CurandPoisson>;
// clang-format on

// The functions of whole plans.

/// Sorts the indices by the low `key_bits` bits of one source, and shuffles those that tie.
struct TorchRandperm {
  int key_bits = 64;
  /// The generator's state once the keys are drawn.
  std::uint64_t seed = 0;
  std::uint64_t offset = 0;
};

/// Draws again until each element is accepted. With one source, its normals must be within the
/// bounds. With two, each candidate of the first must have a density above the second's uniform.
struct TorchRejection {
  double low = 0;
  double high = 0;
  double mean = 0;
  double inverse_std = 1;
  /// The logarithm of the greatest density between the bounds, over that at the mean.
  double log_peak = 0;
};

/// multinomial without replacement: the categories whose weights over the source's exponentials
/// are the greatest, in falling order.
struct TorchRace {
  /// The weights are rounded to it, and the scores to the source's.
  DType weights = DType::float32;
  /// Whether the order of equal scores depends on timing, so that any tie is refused.
  bool ties_are_open = false;
};

/// multinomial with replacement: a search for each sample's uniform in the cumulative weights.
struct TorchInversion {
  /// The grid's height. Each of its threads serves every so many rows.
  static constexpr std::uint64_t kRowsAtOnce = 65535;
  DType weights = DType::float32;
  /// The weights are added in it.
  DType dtype = DType::float32;
  std::uint64_t seed = 0;
  std::uint64_t offset = 0;
  /// For each row.
  std::uint64_t threads = 0;
  /// The weights that are summed at a time, or 0 for the single row that CUB sums.
  std::uint32_t chunk = 0;
  /// Whether a uniform is a double of two words. Otherwise it is a float in any dtype.
  bool draws_doubles = false;
};

/// How PyTorch shares out the sum of a row.
struct Reduction {
  /// The elements that a thread loads at once.
  std::uint32_t vector = 1;
  /// A row has `blocks` blocks of `height` lines of `width` threads.
  std::uint32_t width = 1;
  std::uint32_t height = 1;
  std::uint32_t blocks = 1;
  /// Whether lines are added up before columns, and a warp by halves in place of neighbours.
  bool lines_first = true;
};

/// Each row of one source over its sum.
struct TorchDirichlet {
  Reduction sum;
};

/// Inversion that stops after as many steps as the greatest rate of each 2,048 allows, or above a
/// rate of 20 a corrected normal.
struct FlagGemsPoisson {
  std::uint64_t seed = 0;
  std::uint64_t offset = 0;
};

/// Sorts the indices by the source's keys, and past 2,048 of them shuffles each 512 again.
struct FlagGemsRandperm {
  /// Keys of 24 bits are sorted as if they had no sign.
  std::int64_t key_mask = -1;
  /// The generator's state once the keys are drawn.
  std::uint64_t seed = 0;
  std::uint64_t offset = 0;
};

/// multinomial without replacement, as TorchRace, but on float32 scores with a floor.
struct FlagGemsRace {
  DType weights = DType::float32;
  /// Without the floor, the scores are rounded to the weights' dtype.
  bool has_floor = true;
};

/// multinomial with replacement: a search for each sample's uniform in the cumulative weights.
struct FlagGemsInversion {
  static constexpr std::uint64_t kTile = 2048;
  DType weights = DType::float32;
  std::uint64_t seed = 0;
  std::uint64_t offset = 0;
  std::uint64_t samples = 0;
  /// A row is summed in so many chunks of whole tiles.
  std::uint64_t chunks = 1;
  /// Whether the uniform is moved up by 10^-4, and kept as far below 1.
  bool is_nudged = false;
};

using WholeFunction =
    std::variant<TorchRandperm, TorchRejection, TorchRace, TorchInversion, TorchDirichlet,
                 FlagGemsPoisson, FlagGemsRandperm, FlagGemsRace, FlagGemsInversion>;

}  // namespace samebits::detail
