// samebits.identify

#include "samebits/conformance/identify.hpp"

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "arrays.hpp"
#include "gil.hpp"
#include "module.hpp"
#include "parameters.hpp"
#include "samebits/reports/writers.hpp"

namespace samebits::python {

void bind_identify(nb::module_& module) {
  using nb::literals::operator""_a;
  module.def(
      "identify",
      [](nb::handle source, const std::vector<std::string>& recipes, const nb::dict& known,
         bool quick, nb::handle progress) {
        conformance::IdentifyOptions options{recipes, parameters_from(known), quick};
        options.read.dtype_flag = "dtype=";
        options.read.tensor_flag = options.read.column_flag = "";
        options.progress = [&](double fraction, std::string_view what) {
          const WithGil locked;
          call(progress, fraction, std::string(what));
        };
        if (nb::isinstance<nb::str>(source)) {
          const auto path = nb::cast<std::string>(source);
          const WithoutGil unlocked;
          return reports::json_text(conformance::identify(path, options));
        }
        const Borrowed<ConstView> held = readable(source, "values");
        const WithoutGil unlocked;
        return reports::json_text(conformance::identify(held.view, options));
      },
      "source"_a, "recipes"_a, "known"_a, "quick"_a, "progress"_a);
}

}  // namespace samebits::python
