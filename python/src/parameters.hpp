#pragma once

// Python's keyword arguments as parameters, and back.

#include <nanobind/nanobind.h>

#include "samebits/recipe.hpp"

namespace samebits::python {

namespace nb = nanobind;

/// `sm_count=132` becomes {"sm-count", 132}, and None leaves a parameter out. Values are integers,
/// floats, strings, sequences of integers and, for `dtype`, what dtype_from takes. Raises TypeError
/// for anything else.
Parameters parameters_from(const nb::dict& keywords);

/// The inverse. Dims become tuples.
nb::dict keywords_of(const Parameters& parameters);

}  // namespace samebits::python
