#include "module.hpp"

#include <exception>
#include <stdexcept>

#include "samebits/detail/value.hpp"
#include "samebits/version.hpp"

namespace samebits::python {
namespace {

/// what() names a parameter as the command line does, and Python's user wrote a keyword.
void raise_in_keywords(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const std::invalid_argument& error) {
    const auto* const worded = dynamic_cast<const detail::ParameterError*>(&error);
    const nb::bytes text(worded != nullptr ? worded->in_keywords() : error.what());
    const nb::object message = text.attr("decode")("utf-8", "replace");
    const bool is_of_type = dynamic_cast<const detail::NotAnInteger*>(&error) != nullptr;
    PyErr_SetObject(is_of_type ? PyExc_TypeError : PyExc_ValueError, message.ptr());
  }
}

}  // namespace
}  // namespace samebits::python

NB_MODULE(_core, module) {
  using namespace samebits::python;
  nb::register_exception_translator(raise_in_keywords);
  // Python never frees what a daemon thread holds at exit, and that is no fault of the user's.
  nb::set_leak_warnings(false);
  module.doc() = "The C++ libraries. Nothing here is public.";
  module.attr("__version__") = samebits::version().data();
  bind_arrays(module);
  bind_recipes(module);
  bind_generator(module);
  bind_curand(module);
  bind_elementwise(module);
  bind_relabeller(module);
  bind_worker(module);
  bind_testing_reports(module);
  bind_identify(module);
  bind_testing(module);
}
