// PyTorch's generator. samebits.torch.Generator holds the lock.

#include "samebits/generator.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string_view.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <utility>

#include "module.hpp"
#include "parameters.hpp"

namespace samebits::python {

void bind_generator(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<Generator>(module, "Generator")
      .def(
          "__init__",
          [](Generator* self, std::uint64_t seed, std::optional<std::pair<int, int>> gpu,
             std::string_view torch) {
            std::construct_at(self, seed,
                              gpu ? std::optional(Gpu{gpu->first, gpu->second}) : std::nullopt,
                              torch);
          },
          "seed"_a, "gpu"_a.none(), "torch"_a)
      .def_prop_ro("seed", &Generator::seed)
      .def_prop_ro("offset", &Generator::offset)
      .def(
          "set_state",
          [](Generator& self, std::uint64_t seed, std::uint64_t offset) {
            self.set_state({seed, offset});
          },
          "seed"_a, "offset"_a)
      .def("rng_state",
           [](const Generator& self) {
             const auto state = self.get_rng_state();
             return nb::bytes(state.data(), state.size());
           })
      .def(
          "set_rng_state",
          [](Generator& self, const nb::bytes& state) {
            self.set_rng_state({static_cast<const std::uint8_t*>(state.data()), state.size()});
          },
          "state"_a)
      .def(
          "reserve",
          [](Generator& self, std::uint64_t increment) {
            const auto [seed, offset] = self.reserve(increment);
            return std::pair(seed, offset);
          },
          "increment"_a)
      .def(
          "next",
          [](Generator& self, std::string_view recipe, const nb::dict& keywords) {
            return self.next(recipe, parameters_from(keywords));
          },
          "recipe"_a, "keywords"_a);
}

}  // namespace samebits::python
