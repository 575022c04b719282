// PyTorch's samplers of counts: poisson and binomial. Neither depends on the GPU's size.

#include "recipes/torch_release.hpp"
#include "recipes/torch_row.hpp"

namespace samebits {
namespace {

/// poisson_cuda_kernel (PyTorch 2.11): a thread for each element. It reserves 20 words, though a
/// count k at a rate below 64 reads k + 1.
template <typename Real>
Planned plan_poisson(const Arguments& arguments) {
  const std::uint64_t offset = generator_offset(arguments);
  const detail::TorchPoisson<Real> poisson{{}, arguments.dtype};
  return {detail::LanePlan{{arguments.dtype}, arguments.word("seed"), offset, poisson},
          {"poisson", {}},
          offset + 20};
}

/// binomial_cuda_kernel (PyTorch 2.11): each of a block's 128 threads draws every 128th element.
template <typename Real>
Planned plan_binomial(const Arguments& arguments) {
  const std::uint64_t offset = generator_offset(arguments);
  const detail::TorchBinomial<Real> binomial{
      {}, arguments.dtype, torch_has(arguments, kStirlingTableBelow10)};
  const std::uint64_t depth = torch_has(arguments, kEightAtOnce) ? 8 : 4;
  return {detail::LanePlan{{arguments.dtype}, arguments.word("seed"), offset, binomial, 128, depth},
          {"binomial", {}},
          offset + 44};
}

/// PyTorch cuts a tensor of more than 2^31 bytes into pieces, by the strides of its inputs.
std::int64_t longest_binomial(DType dtype) {
  return (std::int64_t{1} << 31) / static_cast<std::int64_t>(size_of(dtype));
}

constexpr std::array kSomeRates{3.5, 0.0, 50.0, 64.0, 0.01, 777.7, 4000.0, 12345.6, 1e10};
constexpr std::array kRates{
    InputRow{{"rate", "each element's mean", Kind::non_negative}, kSomeRates}};

// The lengths are coprime, so the cases have every pair.
constexpr std::array kSomeTrials{40.0, 5.0, 0.0, 20.5, 1000.0, -1.0, 50000.0};
constexpr std::array kSomeChances{0.3, 0.5, 0.0, 1.0, 0.9, 0.004, 0.55, 1.5, -0.5};
constexpr std::array kTrialsAndChances{
    InputRow{{"count", "each element's number of trials", Kind::real}, kSomeTrials},
    InputRow{{"prob", "each trial's probability of success", Kind::real}, kSomeChances}};

// clang-format off
constexpr std::array kCountRows = std::to_array<RecipeRow>({
    {"torch.poisson", "PyTorch's poisson", {}, kRates, kFloats,
     by_precision<plan_poisson<float>, plan_poisson<double>>,
     unaudited(Launch::irrelevant, at_most<kMaxThreads>)},
    {"torch.binomial", "PyTorch's binomial", {}, kTrialsAndChances, kFloats,
     by_precision<plan_binomial<float>, plan_binomial<double>>,
     unaudited(Launch::irrelevant, longest_binomial)},
});
// clang-format on

}  // namespace

std::span<const RecipeRow> torch_count_rows() { return kCountRows; }

}  // namespace samebits
