#pragma once

// PyTorch's sums on a GPU. A sum of floats depends on its order: do not change any.

#include <cstdint>
#include <span>
#include <vector>

#include "samebits/detail/samplers.hpp"
#include "scalar/torch.hpp"

namespace samebits::scalar {

/// `x` as a tensor of `dtype` holds it. A double has enough digits that a sum or a quotient of two
/// such numbers, rounded by this, is the one that the GPU computes in the dtype.
inline double held_as(double x, DType dtype) {
  const auto single = static_cast<float>(x);
  if (dtype == DType::float32) {
    return single;
  }
  return dtype == DType::float64 ? x : narrowed(single, dtype);
}

/// sum(-1) as Reduce.cuh has it, of a row that starts `position` elements into a fresh tensor.
double row_sum(std::span<const double> row, std::uint64_t position, const detail::Reduction& order,
               DType dtype);

/// The sum by which renormRowsL1 (PyTorch 2.11) divides a row of multinomial's weights.
double block_sum(std::span<const double> row, DType dtype);

/// cumsum along one of several rows, a `chunk` at a time: tensor_kernel_scan_innermost_dim (PyTorch
/// 2.11).
std::vector<double> row_scan(std::span<const double> row, std::size_t chunk, DType dtype);

/// The least and the greatest value that each partial sum can have.
struct ScanBounds {
  std::vector<double> low;
  std::vector<double> high;
};

/// cumsum of a tensor that is one row, which is CUB's DeviceScan (3.0). Each tile looks back for
/// the first that has finished, so from the fourth tile on the sums depend on timing.
ScanBounds device_scan(std::span<const double> row, DType dtype);

}  // namespace samebits::scalar
