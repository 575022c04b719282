// The checks and the audit behind samebits.testing.

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "arrays.hpp"
#include "gil.hpp"
#include "module.hpp"
#include "parameters.hpp"
#include "samebits/conformance/check_array.hpp"
#include "samebits/conformance/live_audit.hpp"

namespace samebits::python {
namespace {

using conformance::ArrayCheck;
using conformance::AuditFinding;
using conformance::Call;
using conformance::FailingPart;
using conformance::Output;
using nb::literals::operator""_a;
using Words = std::pair<std::uint64_t, std::uint64_t>;
using Strings = std::vector<std::string>;

ArrayCheck check_recipe(nb::handle values, const std::string& recipe, const nb::dict& keywords,
                        const nb::dict& arrays, const std::string& require,
                        const std::optional<std::string>& slice) {
  const Borrowed<ConstView> held = readable(values, "actual");
  const Parameters parameters = parameters_from(keywords);
  const BorrowedInputs inputs(arrays);
  const WithoutGil unlocked;
  return conformance::check_array(
      held.view, recipe, parameters,
      {.require = conformance::requirement_named(require), .slice = slice, .inputs = inputs.views});
}

template <ArrayCheck (*check)(const ConstView&, const ConstView&)>
ArrayCheck check_pair(nb::handle values, nb::handle other) {
  const Borrowed<ConstView> first = readable(values, "actual");
  const Borrowed<ConstView> second = readable(other, "the second array");
  const WithoutGil unlocked;
  return check(first.view, second.view);
}

/// Lends an Output's memory to Python for one call. A sampler may keep its array, as the frames of
/// a traceback do, and then the memory stays Python's and the Output gets a copy.
class Loan {
 public:
  explicit Loan(Output& out) : out_(out), lent_(std::make_shared<Output>(std::move(out))) {}

  /// The offset of the first element, in bytes.
  std::size_t start() const {
    return static_cast<std::byte*>(lent_->view().data()) - lent_->storage().data();
  }

  nb::object memory() const {
    using Share = std::shared_ptr<Output>;
    const nb::capsule owner(std::make_unique<Share>(lent_).release(), [](void* share) noexcept {
      std::default_delete<Share>()(static_cast<Share*>(share));
    });
    const std::span<std::byte> storage = lent_->storage();
    return array_of(View(storage.data(), DType::uint8, {std::ssize(storage)}), owner);
  }

  void end() {
    if (lent_.use_count() == 1) {
      out_ = std::move(*lent_);
      return;
    }
    // With strides that are positive, the first element follows the guard band.
    const View& view = lent_->view();
    out_ = Output(view.dtype(), view.shape(), view.strides(), 0, start());
    std::ranges::copy(lent_->storage(), out_.storage().begin());
  }

 private:
  Output& out_;
  std::shared_ptr<Output> lent_;
};

/// It borrows `draw`, and takes the GIL for each call.
conformance::Sampler sampler_of(nb::handle draw, nb::handle declined) {
  return [=](Output& out, Generator& generator, std::string_view configuration) {
    Call request{out.view().dtype(), out.view().shape(), generator.state(), out.view().strides(),
                 std::string(configuration)};
    const WithGil locked;
    try {
      Loan loan(out);
      const auto [seed, offset] =
          nb::cast<Words>(call(draw, loan.memory(), loan.start(), std::move(request)));
      loan.end();
      generator.set_state({seed, 0});
      generator.reserve(offset);  // Rounds up, as PyTorch's generator does.
    } catch (const nb::python_error& error) {
      if (error.matches(declined)) {
        throw conformance::Unsupported(nb::str(error.value()).c_str());
      }
      throw;
    }
  };
}

std::tuple<reports::Outcome, std::vector<AuditFinding>, Strings> audit_sampler(
    nb::handle draw, nb::handle default_generator, const std::string& name,
    const nb::dict& keywords, const nb::dict& arrays, nb::handle cdf, const Strings& dtypes,
    const Strings& configurations, const std::optional<std::vector<Call>>& calls,
    const Strings& waivers, bool closed, double false_alarms, std::int64_t sample_size,
    std::uint64_t largest_offset, const std::vector<double>& forbid, const std::string& format) {
  const BorrowedInputs tensors(arrays);
  Distribution distribution{name, parameters_from(keywords), tensors.views};
  if (!cdf.is_none()) {
    distribution.cdf = [cdf](std::span<const double> points) {
      const WithGil locked;
      return nb::cast<std::vector<double>>(call(cdf, std::vector(points.begin(), points.end())));
    };
  }
  const auto default_state = [default_generator] {
    const WithGil locked;
    const auto [seed, offset] = nb::cast<Words>(call(default_generator));
    return Generator::State{seed, offset};
  };
  conformance::SamplerTraits traits{{}, configurations, default_state, largest_offset};
  std::ranges::transform(dtypes, std::back_inserter(traits.dtypes), dtype_named);
  const conformance::LiveAuditOptions options{false_alarms, waivers, closed, sample_size, 0,
                                              forbid,       format};
  const nb::object declined = nb::module_::import_("samebits._core").attr("Unsupported");
  const conformance::Sampler sampler = sampler_of(draw, declined);

  const WithoutGil unlocked;
  const conformance::AuditResult audit =
      calls ? conformance::audit_calls(sampler, distribution, *calls, traits, options)
            : conformance::audit_sampler(sampler, distribution, traits, options);
  return {audit.outcome(), audit.findings, audit.notes};
}

void bind_call(nb::module_& module) {
  nb::class_<Call>(module, "Call")
      .def(
          "__init__",
          [](Call* self, const std::string& dtype, Dims shape, const std::optional<Words>& state,
             Dims strides, std::string configuration) {
            std::construct_at(self, Call{dtype_named(dtype), std::move(shape), std::nullopt,
                                         std::move(strides), std::move(configuration)});
            if (state) {
              self->state = Generator::State{state->first, state->second};
            }
          },
          "dtype"_a, "shape"_a, "state"_a.none(), "strides"_a, "configuration"_a)
      .def_prop_ro("dtype", [](const Call& call) { return std::string(name_of(call.dtype)); })
      .def_ro("shape", &Call::shape)
      .def_prop_ro("state",
                   [](const Call& call) {
                     return call.state ? std::optional(Words{call.state->seed, call.state->offset})
                                       : std::nullopt;
                   })
      .def_ro("strides", &Call::strides)
      .def_ro("configuration", &Call::configuration);
}

}  // namespace

void bind_testing(nb::module_& module) {
  nb::class_<FailingPart>(module, "FailingPart")
      .def_ro("first", &FailingPart::first)
      .def_ro("count", &FailingPart::count)
      .def_ro("tensor_index", &FailingPart::tensor_index)
      .def_ro("shows_cause", &FailingPart::shows_cause);
  nb::class_<ArrayCheck>(module, "ArrayCheck")
      .def_ro("outcome", &ArrayCheck::outcome)
      .def_ro("part", &ArrayCheck::part);
  module.def("check_recipe", check_recipe, "values"_a, "recipe"_a, "keywords"_a, "inputs"_a,
             "require"_a, "slice"_a.none());
  module.def("check_expected", check_pair<conformance::check_array>, "values"_a, "expected"_a);
  module.def("check_conj", check_pair<conformance::check_array_conj>, "values"_a, "input"_a);

  const nb::exception<conformance::Unsupported> unsupported(module, "Unsupported");
  unsupported.attr("__module__") = "samebits.testing";
  unsupported.attr("__doc__") = "A sampler raises it to decline a call, which then goes unchecked.";
  bind_call(module);
  nb::class_<AuditFinding>(module, "Finding")
      .def_ro("cause", &AuditFinding::cause)
      .def_ro("reason", &AuditFinding::reason)
      .def_ro("calls", &AuditFinding::calls);
  module.def(
      "usual_dtype",
      [](std::string_view name) { return std::string(name_of(conformance::usual_dtype(name))); },
      "distribution"_a);
  module.def("audit_sampler", audit_sampler, "draw"_a, "default_generator"_a, "distribution"_a,
             "parameters"_a, "tensors"_a, "cdf"_a.none(), "dtypes"_a, "configurations"_a,
             "calls"_a.none(), "waivers"_a, "closed"_a, "false_alarms"_a, "sample_size"_a,
             "largest_offset"_a, "forbid"_a, "format"_a);
}

}  // namespace samebits::python
