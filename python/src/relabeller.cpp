// Gives tensors another device without moving their memory, through DLPack's exchange API. A replay
// does this around every operator, so it must be quick.

#include <array>
#include <cstdint>
#include <utility>

#include "dlpack.hpp"
#include "module.hpp"

namespace samebits::python {
namespace {

/// How DLPack's DLPackExchangeAPI begins.
struct ExchangeApi {
  std::array<std::uint32_t, 2> version;
  void* previous;
  void* allocate;
  int (*from_python)(PyObject*, VersionedTensor**);
  int (*to_python)(VersionedTensor*, PyObject**);
};

constexpr nb::dlpack::device kHost{1, 0};
constexpr std::int32_t kExtensionDevice = 12;
constexpr auto kComplex = static_cast<std::uint8_t>(nb::dlpack::dtype_code::Complex);

/// A device is an index of DLPack's extension device, or -1 for the CPU.
class Relabeller {
 public:
  /// `mend(tensor, alias, device)` has the last word on a complex tensor, which may be a lazy
  /// conjugate, and on one that DLPack cannot describe, whose alias is None.
  Relabeller(nb::type_object tensor_type, nb::callable mend)
      : type_(std::move(tensor_type)),
        mend_(std::move(mend)),
        api_(static_cast<const ExchangeApi*>(
            nb::cast<nb::capsule>(type_.attr("__dlpack_c_exchange_api__"))
                .data("dlpack_exchange_api"))) {}

  nb::object moved(nb::handle value, std::int32_t device) const {
    return mapped(value, [&](nb::handle tensor) { return alias(tensor, device); });
  }

  nb::tuple lent(nb::handle values) const {
    std::uint64_t devices = 0;
    const nb::object aliases = mapped(values, [&](nb::handle tensor) {
      if (const auto device = nb::cast<int>(tensor.attr("get_device")()); device >= 0) {
        devices |= std::uint64_t{2} << device;
        return alias(tensor, -1);
      }
      devices |= nb::cast<int>(tensor.attr("ndim")) > 0 ? 1 : 0;
      return nb::borrow(tensor);
    });
    return nb::make_tuple(aliases, devices);
  }

 private:
  /// `value`, with `change` applied to the tensors in its lists and tuples.
  template <typename Change>
  nb::object mapped(nb::handle value, const Change& change) const {
    if (PyType_IsSubtype(Py_TYPE(value.ptr()), reinterpret_cast<PyTypeObject*>(type_.ptr())) != 0) {
      return change(value);
    }
    const bool is_list = nb::isinstance<nb::list>(value);
    if (!is_list && !nb::isinstance<nb::tuple>(value)) {
      return nb::borrow(value);
    }
    nb::list changed;
    for (const nb::handle each : value) {
      changed.append(mapped(each, change));
    }
    return is_list ? nb::object(changed) : nb::tuple(changed);
  }

  nb::object alias(nb::handle tensor, std::int32_t device) const {
    VersionedTensor* described = nullptr;
    if (api_->from_python(tensor.ptr(), &described) != 0) {
      PyErr_Clear();
      return mend_(tensor, nb::none(), device);
    }
    const bool is_complex = described->tensor.dtype.code == kComplex;
    described->tensor.device = device < 0 ? kHost : nb::dlpack::device{kExtensionDevice, device};
    PyObject* imported = nullptr;
    if (api_->to_python(described, &imported) != 0) {
      throw nb::python_error();
    }
    const nb::object result = nb::steal(imported);
    return is_complex ? mend_(tensor, result, device) : result;
  }

  nb::type_object type_;
  nb::callable mend_;
  const ExchangeApi* api_;
};

}  // namespace

void bind_relabeller(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<Relabeller>(module, "Relabeller")
      .def(nb::init<nb::type_object, nb::callable>(), "tensor_type"_a, "mend"_a)
      .def("moved", &Relabeller::moved, "value"_a.none(), "device"_a,
           "`value` with its tensors on `device`.")
      .def("lent", &Relabeller::lent, "values"_a,
           "`values` with their tensors on the CPU, and a bit for each device that they were on: "
           "bit 0 for the CPU, whose scalars do not count.");
}

}  // namespace samebits::python
