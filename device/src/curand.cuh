#pragma once

// The transforms that cuRAND (10.4) has beside those that PyTorch uses.

#include <cstdint>
#include <span>

#include "scratch.cuh"
#include "torch.cuh"

namespace samebits::cuda {

struct UploadedPoisson : detail::Maps<std::uint32_t, std::uint32_t> {
  static constexpr detail::TransformTraits kTraits = detail::CurandAliasPoisson::kTraits;
  const detail::AliasColumn* table;
  std::uint32_t columns;
};

/// Calls `use` with what a kernel can take in place of the transform.
template <typename Transform, typename Use>
void with_kernel_form(const Transform& transform, Stream /*stream*/, Use use) {
  use(transform);
}

template <typename Use>
void with_kernel_form(const detail::CurandAliasPoisson& poisson, Stream stream, Use use) {
  const Scratch<detail::AliasColumn> table(*poisson.table, stream);
  use(UploadedPoisson{{}, table.data(), static_cast<std::uint32_t>(poisson.table->size())});
}

__device__ inline float output(const detail::CurandLogNormal& log_normal, const Words32& block,
                               unsigned j) {
  return expf(output(log_normal.normal, block, j));
}

__device__ inline double output(const detail::CurandShortDouble& /*uniform*/, const Words32& block,
                                unsigned j) {
  return __fma_rn(block[j], 0x1p-32, 0x1p-32);
}

__device__ inline std::uint32_t output(const UploadedPoisson& poisson, const Words32& block,
                                       unsigned j) {
  const double u = output(detail::CurandShortDouble{}, block, j);
  const detail::AliasColumn column =
      poisson.table[min(__double2uint_rd(u * poisson.columns), poisson.columns - 1)];
  return u < column.limit ? column.own : column.alias;
}

template <typename Real>
__device__ std::uint32_t output(const detail::CurandNormalPoisson<Real>& poisson,
                                const Words32& block, unsigned j) {
  const double z = output(detail::CurandNormal<Real>{}, block, j);
  return __double2uint_rz(__fma_rn(__dsqrt_rn(poisson.rate), z, poisson.rate) + 0.5);
}

}  // namespace samebits::cuda
