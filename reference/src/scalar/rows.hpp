#pragma once

// The functions of whole plans. `compute(function, plan, rows, execution)` is the values of the
// rows.

#include <cstdint>
#include <vector>

#include "samebits/detail/plan.hpp"
#include "samebits/execution.hpp"

namespace samebits::scalar {

/// Rows `first` to `last - 1`.
struct Rows {
  std::uint64_t first;
  std::uint64_t last;
};

/// The rows of a source of floats, each of `length` elements.
std::vector<double> drawn_rows(const Recipe& source, Rows rows, std::uint64_t length,
                               Execution execution);

std::vector<std::uint64_t> compute(const detail::TorchRandperm& randperm,
                                   const detail::WholePlan& plan, Rows rows, Execution execution);
std::vector<std::uint64_t> compute(const detail::TorchRace& race, const detail::WholePlan& plan,
                                   Rows rows, Execution execution);
std::vector<std::uint64_t> compute(const detail::TorchInversion& inversion,
                                   const detail::WholePlan& plan, Rows rows, Execution execution);
std::vector<double> compute(const detail::TorchDirichlet& dirichlet, const detail::WholePlan& plan,
                            Rows rows, Execution execution);
std::vector<float> compute(const detail::FlagGemsPoisson& poisson, const detail::WholePlan& plan,
                           Rows rows, Execution execution);
std::vector<std::uint64_t> compute(const detail::FlagGemsRandperm& randperm,
                                   const detail::WholePlan& plan, Rows rows, Execution execution);
std::vector<std::uint64_t> compute(const detail::FlagGemsRace& race, const detail::WholePlan& plan,
                                   Rows rows, Execution execution);
std::vector<std::uint64_t> compute(const detail::FlagGemsInversion& inversion,
                                   const detail::WholePlan& plan, Rows rows, Execution execution);

}  // namespace samebits::scalar
