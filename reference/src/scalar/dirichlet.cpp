#include <algorithm>
#include <cfloat>
#include <span>
#include <utility>

#include "samebits/detail/inputs.hpp"
#include "scalar/rows.hpp"
#include "scalar/torch_sums.hpp"

namespace samebits::scalar {
namespace {

/// The least normal number, and 1 less the machine epsilon.
std::pair<double, double> open_unit_interval(DType dtype) {
  switch (dtype) {
    case DType::float16:
      return {0x1p-14, 1 - 0x1p-10};
    case DType::bfloat16:
      return {FLT_MIN, 1 - 0x1p-7};
    case DType::float32:
      return {FLT_MIN, 1 - FLT_EPSILON};
    default:
      return {DBL_MIN, 1 - DBL_EPSILON};
  }
}

}  // namespace

// _s_dirichlet_cuda (PyTorch 2.11).
std::vector<double> compute(const detail::TorchDirichlet& dirichlet, const detail::WholePlan& plan,
                            Rows rows, Execution execution) {
  const Recipe gamma =
      detail::with_inputs(plan.sources.front(), {{"concentration", plan.inputs.front().view}});
  const std::uint64_t length = plan.row_length;
  const auto [least, greatest] = open_unit_interval(plan.dtype);
  std::vector<double> values = drawn_rows(gamma, rows, length, execution);
  for (std::size_t first = 0; first < values.size(); first += length) {
    const auto row = std::span(values).subspan(first, length);
    const double sum = row_sum(row, rows.first * length + first, dirichlet.sum, plan.dtype);
    for (double& value : row) {
      value = std::clamp(held_as(value / sum, plan.dtype), least, greatest);
    }
  }
  return values;
}

}  // namespace samebits::scalar
