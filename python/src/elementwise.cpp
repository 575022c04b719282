// The functions from arrays to arrays: primitives, Triton's random functions and conjugation.

#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <string_view>
#include <vector>

#include "arrays.hpp"
#include "gil.hpp"
#include "module.hpp"
#include "samebits/conj.hpp"
#include "samebits/detail/triton_primitives.hpp"
#include "samebits/detail/triton_release.hpp"
#include "samebits/primitive.hpp"
#include "samebits/triton.hpp"

namespace samebits::python {
namespace {

/// Calls `function(operands, results)` with their views, and without the GIL.
template <typename Function>
void with_views(const nb::list& operands, const nb::list& results, Function function) {
  std::vector<nb::object> owners;
  const auto views_of = [&](const nb::list& arrays, auto borrow, std::string_view name) {
    std::vector<decltype(borrow(arrays, name).view)> views;
    views.reserve(arrays.size());
    for (const nb::handle array : arrays) {
      const auto borrowed = borrow(array, name);
      owners.push_back(borrowed.owner);
      views.push_back(borrowed.view);
    }
    return views;
  };
  const std::vector<ConstView> read = views_of(operands, readable, "an operand");
  const std::vector<View> written = views_of(results, writable, "out");
  const WithoutGil unlocked;
  function(read, written);
}

using Operands = const std::vector<ConstView>&;
using Results = const std::vector<View>&;

void evaluate_primitive(const nb::list& operands, const nb::list& results, std::string_view name,
                        int rounds, unsigned threads) {
  with_views(operands, results, [&](Operands read, Results written) {
    evaluate(name, read, written, {.threads = threads}, rounds);
  });
}

void random_at(const nb::list& operands, const nb::list& results, const Recipe& recipe,
               unsigned threads) {
  with_views(operands, results, [&](Operands read, Results written) {
    triton::random(recipe, read.at(0), written, {.threads = threads});
  });
}

void box_muller(const nb::list& operands, const nb::list& results, std::string_view release,
                unsigned threads) {
  with_views(operands, results, [&](Operands read, Results written) {
    triton::pair_uniform_to_normal(read.at(0), read.at(1), written, release, {.threads = threads});
  });
}

void conjugate(nb::handle input, nb::handle output) {
  const Borrowed<ConstView> read = readable(input, "input");
  const Borrowed<View> written = writable(output, "out");
  const WithoutGil unlocked;
  conj(read.view, written.view);
}

nb::list primitive_rows() {
  nb::list rows;
  for (const Primitive& each : primitives()) {
    rows.append(nb::make_tuple(each.name, name_of(each.operand_dtype), name_of(each.result_dtype),
                               each.results));
  }
  return rows;
}

bool triton_computes(std::string_view release, std::string_view primitive, std::string_view dtype) {
  return detail::triton_computes(release, primitive_named(primitive, dtype_named(dtype)));
}

}  // namespace

void bind_elementwise(nb::module_& module) {
  using namespace nb::literals;
  module.def("evaluate", evaluate_primitive, "operands"_a, "results"_a, "name"_a, "rounds"_a,
             "threads"_a);
  module.def("triton_random", random_at, "operands"_a, "results"_a, "recipe"_a, "threads"_a);
  module.def("pair_uniform_to_normal", box_muller, "operands"_a, "results"_a, "release"_a,
             "threads"_a);
  module.def("conj", conjugate, "input"_a, "out"_a);
  module.def("primitives", primitive_rows);
  module.def("triton_computes", triton_computes, "release"_a, "primitive"_a, "dtype"_a);
  module.def("triton_is_too_new", detail::triton_is_too_new, "release"_a);
  module.def("triton_is_before", detail::triton_is_before, "release"_a, "other"_a);
}

}  // namespace samebits::python
