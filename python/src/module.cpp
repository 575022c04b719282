#include "module.hpp"

#include "samebits/version.hpp"

NB_MODULE(_core, module) {
  using namespace samebits::python;
  module.doc() = "The C++ libraries. Nothing here is public.";
  module.attr("__version__") = samebits::version().data();
  bind_arrays(module);
  bind_recipes(module);
  bind_generator(module);
  bind_elementwise(module);
  bind_worker(module);
  bind_testing_reports(module);
  bind_testing(module);
}
