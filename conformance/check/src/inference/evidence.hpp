#pragma once

// Whether a kernel that fits the data does so by more than chance.

#include "inference/kernel_search.hpp"

namespace samebits::conformance::inference {

/// Minus the logarithm of the chance that one of the guesses tried would fit as well as `fit` does,
/// if the values were in a random order.
double bits_against_chance(const KernelFit& fit, const Specimen& specimen);

/// The bits against chance if the values were `expected`'s, with errors as large and as many.
/// Data that is nearly right fits many kernels, and only its errors can tell them apart.
double bits_against_noise(const KernelFit& fit, const Specimen& specimen,
                          const Prediction& expected, std::int64_t first_wrong);

}  // namespace samebits::conformance::inference
