// The state behind samebits.curand.

#include "samebits/curand.hpp"

#include <nanobind/stl/array.h>
#include <nanobind/stl/string_view.h>

#include "module.hpp"

namespace samebits::python {

void bind_curand(nb::module_& module) {
  using curand::State;
  using nb::literals::operator""_a;
  const auto init = [](State* state, std::string_view generator, std::uint64_t seed,
                       std::uint64_t subsequence, std::uint64_t offset) {
    new (state) State(curand::generator_named(generator), seed, subsequence, offset);
  };
  nb::class_<State>(module, "CurandState")
      .def("__init__", init, "generator"_a, "seed"_a, "subsequence"_a, "offset"_a)
      .def(nb::init<const State&>())
      .def("word", &State::word)
      .def("skip", &State::skip, "words"_a)
      .def("skip_subsequences", &State::skip_subsequences, "count"_a)
      .def("uniform", &State::uniform)
      .def("uniform_double", &State::uniform_double)
      .def("uniform2_double", &State::uniform2_double)
      .def("normal", &State::normal)
      .def("normal_double", &State::normal_double)
      .def("normal2", &State::normal2)
      .def("normal2_double", &State::normal2_double)
      .def("log_normal", &State::log_normal, "mean"_a, "std"_a)
      .def("log_normal_double", &State::log_normal_double, "mean"_a, "std"_a)
      .def("poisson", &State::poisson, "rate"_a);
}

}  // namespace samebits::python
