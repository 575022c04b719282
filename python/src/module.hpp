#pragma once

// The parts of the module samebits._core, one to a source file.

#include <nanobind/nanobind.h>

namespace samebits::python {

namespace nb = nanobind;

void bind_arrays(nb::module_& module);
void bind_recipes(nb::module_& module);
void bind_generator(nb::module_& module);
void bind_curand(nb::module_& module);
void bind_elementwise(nb::module_& module);
void bind_relabeller(nb::module_& module);
void bind_worker(nb::module_& module);
void bind_identify(nb::module_& module);
void bind_testing(nb::module_& module);
void bind_testing_reports(nb::module_& module);

}  // namespace samebits::python
